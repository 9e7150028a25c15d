"""Reading and replaying PDN, beside py-draughts on the same file, and the memory for a huge one.

Usage: python3 benches/pdn.py FILE

FILE holds games of international draughts in UTF-8, each starting with an Event tag.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import peers

PY_DRAUGHTS = """
import sys, time
from draughts import Board
started, plies = time.perf_counter(), 0
for game in open(sys.argv[1], encoding="utf-8").read().split("[Event ")[1:]:
    plies += len(Board.from_pdn("[Event " + game)._moves_stack)
print(plies / (time.perf_counter() - started))
"""


def check(damier: Path, text: bytes, size: int) -> tuple[float, float]:
    """Plies a second and peak megabytes for a file of `text` repeated to `size` bytes."""
    with tempfile.NamedTemporaryFile(suffix=".pdn") as file:
        file.writelines(text for _ in range(size // len(text) + 1))
        file.flush()
        started = time.perf_counter()
        run = subprocess.Popen(
            [damier, "pdn", "check", "--json", file.name], stdout=subprocess.PIPE
        )
        report = json.load(run.stdout or sys.stdin)
        seconds, usage = time.perf_counter() - started, os.wait4(run.pid, 0)[2]
    return report[0]["plies"] / seconds, usage.ru_maxrss / 1024


def main() -> None:
    damier, source = peers.damier(), Path(sys.argv[1]).resolve()
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".pdn") as clean:
        # py-draughts cannot read every file as it was saved, so both read a clean copy.
        print(peers.output(damier, "pdn", "convert", source), file=clean, flush=True)
        text = Path(clean.name).read_bytes()
        for _ in range(3):
            theirs = float(
                peers.output(peers.program("py-draughts"), "-c", PY_DRAUGHTS, clean.name)
            )
            ours, _ = check(damier, text, 50 << 20)
            print(f"{ours / 1e6:.2f} M plies/s; py-draughts {theirs:,.0f}; {ours / theirs:.0f} x")
    rate, megabytes = check(damier, text, 1 << 30)
    print(f"1 GB: {rate / 1e6:.2f} M plies/s in at most {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
