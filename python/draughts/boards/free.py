"""A board for studying positions."""

from __future__ import annotations

from typing import Any, SupportsIndex

from draughts import _native
from draughts._attributes import set_slot_values, slot_values
from draughts.boards.base import BaseBoard
from draughts.boards.standard import StandardBoard
from draughts.models import Figure
from draughts.move import Move


class FreeBoard:
    """A board on which any piece may move or take at any time, but only as that piece can.

    No capture is compulsory, a multiple capture may stop after any jump, and men are crowned.
    """

    def __init__(self, board: BaseBoard | None = None) -> None:
        """Start from a board's variant and pieces; by default those of `Board()`."""
        board = StandardBoard() if board is None else board
        if not isinstance(board, BaseBoard):
            raise TypeError(f"expected a board, not {type(board).__name__}")
        self._class = type(board)
        self._pieces = _native.FreeBoard(board.VARIANT, board.fen)

    def to_board(self) -> BaseBoard:
        """An ordinary board with these pieces. The side that did not move last is to move."""
        return self._class.from_fen(self._pieces.fen())

    @property
    def fen(self) -> str:
        """The position, as `BaseBoard.fen` gives it."""
        return self.to_board().fen

    def put(self, square: SupportsIndex, figure: SupportsIndex) -> None:
        """Put a `Figure` on a square, in place of what stands there."""
        self._pieces.replace(square, figure)

    def remove(self, square: SupportsIndex) -> Figure:
        """Empty a square and return what stood there."""
        return Figure(self._pieces.replace(square, Figure.EMPTY))

    def clear(self) -> None:
        """Take every piece off."""
        for square in range(self._class.SQUARES_COUNT):
            self.remove(square)

    def moves_from(self, square: SupportsIndex) -> list[Move]:
        """All that the piece on a square can do."""
        return self._pieces.moves_from(square)

    def push(self, move: Move | str) -> None:
        """Make a move. Raise ValueError if the piece cannot."""
        self._pieces.push(move)

    def __getitem__(self, square: SupportsIndex) -> int:
        return self.to_board()[square]

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return vars(self) | {"_pieces": self._pieces.fen()}, slot_values(self)

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        in_dict, in_slots = state
        pieces = _native.FreeBoard(in_dict["_class"].VARIANT, in_dict["_pieces"])
        vars(self).update(in_dict, _pieces=pieces)
        set_slot_values(self, in_slots)

    def __repr__(self) -> str:
        return repr(self.to_board())

    def __str__(self) -> str:
        return str(self.to_board())

    def _repr_svg_(self) -> str:
        return self.to_board()._repr_svg_()
