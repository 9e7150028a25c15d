"""The time and memory to index 100,000 different games, and the time of a look-up.

Usage: python3 benches/explorer.py
"""

import json
import os
import random
import subprocess
import sys
import tempfile

import peers
from draughts import Board

GAMES, PLIES = 100_000, 100


def random_game(number: int) -> str:
    """As long as a master's game. Random games share few positions, which costs the most."""
    board = Board()
    moves: list[str] = []
    while len(moves) < PLIES and (legal := board.legal_moves):
        board.push(move := random.choice(legal))
        moves.append(str(move))
    tags = f'[Event "Open {number % 500}"]\n[White "W{number % 3000}"]\n[Black "B{number % 2999}"]'
    return f'{tags}\n[GameType "20"]\n{" ".join(moves)} {random.choice(["2-0", "1-1", "0-2"])}\n\n'


def main() -> None:
    random.seed(1)
    damier = peers.damier()
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".pdn") as file:
        file.writelines(map(random_game, range(GAMES)))
        file.flush()
        for flags in ([], ["--moves", "32-28 17-22"], ["--player", "W12"]):
            command = [str(damier), "explore", "--json", file.name, *flags]
            run = subprocess.Popen(command, stdout=subprocess.PIPE)
            found, usage = json.load(run.stdout or sys.stdin), os.wait4(run.pid, 0)[2]
            print(
                f"{' '.join(flags) or 'the start'}: {found['games']:,} games;"
                f" indexed in {found['seconds']['index']:.1f} s and {usage.ru_maxrss >> 10} MB,"
                f" found in {1000 * found['seconds']['search']:.2f} ms"
            )


if __name__ == "__main__":
    main()
