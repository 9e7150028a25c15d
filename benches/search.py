"""The engine's nodes a second beside dame-rs, its use of two threads, and its start-up."""

import json
import re
import statistics
import subprocess
import time

import peers

ROUNDS = 5
START = "W" + "b" * 20 + "e" * 10 + "w" * 20
damier = peers.damier()


def ours(threads: int) -> float:
    options = ["--variant", "international", "--threads", str(threads), "--json"]
    found = json.loads(peers.output(damier, "analyse", *options))
    return float(found["nodes"] / found["seconds"])


def dame() -> float:
    command = [peers.program("dame-rs", "dame"), "hub"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as hub:
        assert hub.stdin and hub.stdout
        print(
            f"hub\ninit\npos pos={START}\nlevel move-time=1\ngo think", file=hub.stdin, flush=True
        )
        said = ""
        while not (line := hub.stdout.readline()).startswith("done"):
            said += line
        hub.communicate("quit\n")
    nodes, seconds = re.findall(r"nodes=(\d+) time=([\d.]+)", said)[-1]
    return int(nodes) / float(seconds)


def first_move() -> float:
    began = time.perf_counter()
    peers.output(damier, "analyse", "--variant", "international", "--depth", "6", "--json")
    return time.perf_counter() - began


runs = [(dame(), ours(1), ours(2), first_move()) for _ in range(ROUNDS)]
peer, one, two, start = map(statistics.median, zip(*runs, strict=True))
print(f"dame-rs: {peer / 1e6:.2f} million nodes a second")
print(f"one thread: {one / 1e6:.2f} million, {one / peer:.2f} times dame-rs")
print(f"two threads: {two / 1e6:.2f} million, {two / one:.2f} times one")
print(f"from start-up to a move at depth 6: {1000 * start:.0f} ms")
