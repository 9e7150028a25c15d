"""Where a benchmark's games start."""

from collections.abc import Iterator
from itertools import count

from draughts import _native
from draughts.boards import BaseBoard, StandardBoard

_RANDOM_PLIES = 4
_LINES = (
    "",
    "32-28 18-23",
    "32-28 19-23 28x19 14x23",
    "32-28 17-22 28x17 11x22",
    "32-28 17-21",
    "32-28 16-21",
    "32-28 20-25",
    "33-28 18-23 31-27",
    "33-29 19-23 35-30",
    "33-29 17-22 39-33 11-17",
    "31-27 19-23",
    "34-29 19-23",
    "34-30 20-25",
)


def _after(board: BaseBoard, moves: list[str]) -> tuple[str, str]:
    for move in moves:
        board.push_uci(move)
    return " ".join(moves) or "Starting position", board.fen.split('"')[1]


STANDARD_OPENINGS: list[tuple[str, str]] = [_after(StandardBoard(), x.split()) for x in _LINES]
"""Common first moves of international draughts, as (name, FEN)."""


def default_openings(board_class: type[BaseBoard], seed: int) -> Iterator[tuple[str, str]]:
    """Openings without end and without repeats: the standard ones, then balanced random ones."""
    seen: set[str] = set()
    if board_class.VARIANT == "international":
        seen.update(fen for _, fen in STANDARD_OPENINGS)
        yield from STANDARD_OPENINGS
    repeats = 0
    for attempt in count():
        # A variant has only so many short openings, so they grow longer as they run out.
        plies = _RANDOM_PLIES + repeats // 20
        moves = _native.balanced_opening(board_class(), plies, (seed + attempt) % 2**64)
        name, fen = _after(board_class(), moves)
        if fen in seen:
            repeats += 1
        else:
            seen.add(fen)
            yield name, fen
