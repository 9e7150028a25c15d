"""Lines, positions and moves as the Hub protocol writes them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from draughts import _native
from draughts.boards.base import BaseBoard
from draughts.move import Move

_B = TypeVar("_B", bound=BaseBoard)

VARIANT_MAP = {
    "Standard (international) checkers": "normal",
    "Frisian": "frisian",
    "Frisian draughts": "frisian",
}
"""Hub's name for a board's `VARIANT_NAME`."""


@dataclass
class EngineInfo:
    """An `id` line."""

    name: str = ""
    version: str = ""
    author: str = ""
    country: str = ""


@dataclass
class EngineParam:
    """A `param` line."""

    name: str
    value: str
    param_type: str
    min_val: str | None = None
    max_val: str | None = None
    values: list[str] | None = None

    @classmethod
    def _from_line(cls, arguments: dict[str, str]) -> EngineParam:
        return cls(
            arguments["name"],
            arguments.get("value", ""),
            arguments.get("type", "string"),
            arguments.get("min"),
            arguments.get("max"),
            arguments["values"].split() if "values" in arguments else None,
        )


@dataclass
class SearchInfo:
    """An `info` line."""

    depth: int | None = None
    mean_depth: float | None = None
    score: float | None = None
    nodes: int | None = None
    time: float | None = None
    nps: float | None = None
    pv: str | None = None


@dataclass
class SearchResult:
    """A `done` line, and the `info` before it."""

    move: str
    ponder: str | None = None
    info: SearchInfo = field(default_factory=SearchInfo)


def parse_hub_line(line: str) -> tuple[str, dict[str, str]]:
    """A line's command, and its values by name; a flag has an empty one."""
    command, arguments = _native.read_hub_line(line)
    return command, dict(arguments)


def board_to_hub_position(board: BaseBoard) -> str:
    """The side to move, then one of `w W b B e` for each square of a 10x10 board."""
    if board.SQUARES_COUNT != 50:
        raise ValueError(f"Hub's notation only supports 10x10 boards, not {board.VARIANT}")
    return _native.write_hub_position(board)


def hub_position_to_board(position: str, board_class: type[_B]) -> _B:
    """The inverse of `board_to_hub_position`."""
    length = 1 + board_class.SQUARES_COUNT
    if len(position) != length:
        raise ValueError(f"a Hub position must be {length} chars, not {len(position)}")
    if position[0] not in "WB":
        raise ValueError(f"Invalid side to move {position[0]!r}: it is W or B")
    fen = _native.read_hub_position(board_class.VARIANT, position)
    if fen is None:
        raise ValueError(
            f"{position!r} is no position: squares are w, W, b, B or e,"
            " and no man stands on its crowning row"
        )
    return board_class.from_fen(fen)


def move_to_hub_notation(move: Move) -> str:
    """`32-28`, or a capture's two ends and then its captured squares: `32x14x28x19`."""
    squares = [move.square_list[0], move.square_list[-1], *move.captured_list]
    return ("x" if move.captured_list else "-").join(str(square + 1) for square in squares)


def parse_hub_move(
    move_str: str, legal_moves: Iterable[Move], board: BaseBoard | None = None
) -> Move:
    """The first of `legal_moves` that a text names. Captured squares may come in any order, or be
    left out. A `board` is named in the error when there is none.
    """
    text = move_str.strip()
    if not re.fullmatch(r"[0-9]+(-[0-9]+|(x[0-9]+)+)", text):
        raise ValueError(f"Invalid Hub move format: {text!r}; write it like 32-28 or 28x19x23")
    start, end, *captured = (int(number) - 1 for number in re.split("[-x]", text))
    moves = list(legal_moves)
    for move in moves:
        has_ends = (move.square_list[0], move.square_list[-1]) == (start, end)
        has_kind = "-" in text or move.captured_list
        if has_ends and has_kind and sorted(captured) in ([], sorted(move.captured_list)):
            return move
    where = "" if board is None else f" in {board.fen}"
    legal = ", ".join(map(move_to_hub_notation, moves))
    raise ValueError(f"No legal move matches {text}{where}\n  legal moves: {legal}")
