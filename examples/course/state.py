"""Reads the course protocol's state file, lists the legal moves of checkers, and prints one.

You always start on squares 1 to 12 and move towards 32. A move is a list of squares: where it
starts, then each square that it lands on.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


def neighbour(square: int, right: int, down: int) -> int:
    """The square that many columns and rows away, or 0 if that is off the board."""
    row, place = divmod(square - 1, 4)
    x, y = 2 * place + 1 - row % 2 + right, row + down
    return 4 * y + x // 2 + 1 if 0 <= x < 8 and 0 <= y < 8 else 0


@dataclass
class State:
    board: dict[int, str]
    """By square: "p" your man, "pk" your king, "o" and "ok" the opponent's, "e" empty."""
    move_count: int
    time_left: int
    """Seconds; 0 without a clock."""
    previous_move: list[int]

    @classmethod
    def read(cls, path: str) -> State:
        pairs = re.findall(r"\(setq (\S+) '?\(?([^()]*)", Path(path).read_text())
        values = {name: value.split() for name, value in pairs}
        return cls(
            board=dict(enumerate(values["the-board"], 1)),
            move_count=int(values["move-count"][0]),
            time_left=int(values["time-left"][0]),
            previous_move=[int(square) for square in values["opponent-prev-move"]],
        )

    def legal_moves(self) -> list[list[int]]:
        """The jumps if there are any, as jumping is compulsory; else the steps."""
        own = [square for square, piece in self.board.items() if piece.startswith("p")]
        jumps = [move for square in own for move in self._jumps([square], set())]
        ends = [(s, neighbour(s, *way)) for s in own for way in self._ways(s)]
        return jumps or [[start, end] for start, end in ends if self.board.get(end) == "e"]

    def _ways(self, square: int) -> list[tuple[int, int]]:
        backwards = [(-1, -1), (1, -1)] if self.board[square] == "pk" else []
        return [(-1, 1), (1, 1), *backwards]

    def _jumps(self, path: list[int], taken: set[int]) -> Iterator[list[int]]:
        ended = len(path) > 1
        for right, down in self._ways(path[0]):
            over, to = neighbour(path[-1], right, down), neighbour(path[-1], 2 * right, 2 * down)
            free = self.board.get(to) == "e" or to == path[0]
            if free and self.board[over].startswith("o") and over not in taken:
                ended = False
                yield from self._jumps([*path, to], taken | {over})
        if ended:
            yield path


def send(move: list[int]) -> None:
    """Print a move for the referee."""
    landings = " ".join(map(str, move[1:]))
    is_step = abs(move[1] - move[0]) <= 5
    print(f"(SEND-MOVE-TO-SERVER {move[0]} {landings if is_step else f'({landings})'})")
