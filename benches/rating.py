"""Whether two ratings foretell the score between players that are no rungs of the scale."""

import itertools
import json
import os
import time
from typing import Any

import peers

GAMES = 300
damier = peers.damier()


def py_draughts(engine: str, depth: int) -> str:
    python = peers.program("py-draughts")
    return f"json,name={engine} {depth}:{python} benches/py_draughts_player.py {engine} {depth}"


def run(*arguments: str, variant: str) -> Any:
    options = f"--variant {variant} --seed 1 --jobs {os.cpu_count()} --keep-alive --json"
    return json.loads(peers.output(damier, *arguments, *options.split()))


def compare(variant: str, *players: str) -> None:
    """Rates the players, and has each meet the next."""
    ratings = [run("rate", player, "--error", "50", variant=variant) for player in players]
    for at, (first, second) in enumerate(itertools.pairwise(ratings)):
        options = ["--games", str(GAMES), "--openings", "random:4"]
        lead = run("match", *players[at : at + 2], *options, variant=variant)["players"][0]
        print(
            f"{variant}: {first['player']} ({first['rating']:.0f}) against {second['player']}"
            f" ({second['rating']:.0f}): foretold {first['rating'] - second['rating']:+.0f},"
            f" played {lead['elo']:+.0f} ± {lead['elo_error']:.0f}",
            flush=True,
        )


compare("checkers", "greedy", *(f"mcts:simulations={count}" for count in (10, 30, 100, 300)))
simple, turbo = py_draughts("SimpleEngine", 1), py_draughts("TurboEngine", 1)
compare("international", "mcts:simulations=100", simple, turbo, "mcts:simulations=300")
for variant in ("checkers", "international"):
    began = time.perf_counter()
    games = run("rate", "engine:level=7", "--error", "50", variant=variant)["games"]
    print(f"{variant}: level 7 to ± 50 in {games} games and {time.perf_counter() - began:.0f} s")
