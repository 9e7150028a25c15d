"""The Python package's calls beside py-draughts and dame-rs.

Usage: .venv/bin/python benches/python_calls.py PERCALL [rounds]

PERCALL is the timing script `percall.py`, which runs on any `draughts` package. Damier must be
installed as a release build. The best time of each call over the rounds is printed.
"""

import json
import sys

import peers

# dame-rs has other names for the same calls; this runs the same script on them.
DAME = """
import sys, types, dame
source = open(sys.argv[1]).read()
for old, new in [
    ("move.square_list[0], move.square_list[-1], sorted(move.captured_list)",
     "move.from_square, move.to_square, sorted(move.captured)"),
    ("Board.from_fen", "Board"), ("board.fen", "board.fen()"),
    ("board.game_over", "board.is_game_over()"),
    ("(b.turn.name, b.position.tolist())", "b.fen()"),
    ("copy, to_tensor,", "copy,"), ("legal_moves_mask, features, fen,", "fen,"),
]:
    source = source.replace(old, new)
sys.modules["draughts"] = dame
sys.argv = sys.argv[1:]
exec(source)
"""
IMPORT = (
    "import numpy, time; t = time.perf_counter(); import draughts; print(time.perf_counter() - t)"
)


def main() -> None:
    script, rounds = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 3
    commands = {
        "Damier": [sys.executable, script],
        "py-draughts": [peers.program("py-draughts"), script],
        "dame-rs": [peers.program("dame-rs"), "-c", DAME, script],
    }
    best: dict[str, dict[str, float]] = {name: {} for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            report = json.loads(peers.output(*command, "2"))
            del report["meta"]
            for call, nanoseconds in report.items():
                best[name][call] = min(nanoseconds, best[name].get(call, nanoseconds))
    print(f"{'ns a call':22}{'Damier':>8}{'py-draughts':>20}{'dame-rs':>18}")
    for call, own in best["Damier"].items():
        others = (best[name].get(call) for name in ("py-draughts", "dame-rs"))
        cells = (f"{ns:10.0f} ({ns / own:5.1f} x)" if ns else "" for ns in others)
        print(f"{call:22}{own:8.0f}{''.join(cells)}")
    seconds = min(float(peers.output(sys.executable, "-c", IMPORT)) for _ in range(5))
    print(f"import draughts: {1e3 * seconds:.1f} ms beyond NumPy")


if __name__ == "__main__":
    main()
