"""Game files."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from draughts import _native
from draughts.boards import BaseBoard, _by_variant
from draughts.move import Move

__all__ = ["Game", "PdnError", "read"]


class PdnError(ValueError, UserWarning):
    """A game that cannot be played through, with its file, line and number."""


class Game:
    """One game of a file. `str(game)` is clean PDN, with its comments and variations."""

    number: int
    """Its place in the file, from 1."""
    line: int
    variant: str | None
    """Such as "international"; None if it has no position that Damier can read."""
    tags: dict[str, str]
    warnings: list[str]
    """What the reader had to tolerate."""
    error: str | None

    def __init__(self, record: _native.PdnRecord, source: str) -> None:
        self._record = record
        self.number, self.line, tags, self.variant, notes, error = record.facts()
        self.tags = {}
        for name, value in tags:
            self.tags.setdefault(name, value)
        self.warnings = [f"{source}:{line}: game {self.number}: {text}" for line, text in notes]
        self.error = error and f"{source}:{error[0]}: game {self.number}: {error[1]}"

    @cached_property
    def moves(self) -> list[Move]:
        """The main line, as far as it can be played."""
        return self._record.moves()

    def board(self) -> BaseBoard:
        """A new board at the end of the game, with its history."""
        if self.variant is None:
            raise PdnError(self.error)
        board = _by_variant[self.variant]()
        self._record.load(board)
        return board

    def boards(self) -> Iterator[BaseBoard]:
        """A board for the position before each move, and one for the last."""
        board = self.board()
        boards = [board.copy()]
        for _ in self.moves:
            board.pop()
            boards.append(board.copy())
        return reversed(boards)

    def __str__(self) -> str:
        return self._record.text()

    def __repr__(self) -> str:
        return f"<Game {self.number}: {self.variant}, {len(self.moves)} plies>"


def read(
    path: str | os.PathLike[str],
    variant: str | None = None,
    *,
    encoding: str | None = None,
    errors: Literal["warn", "raise", "keep"] = "warn",
) -> Iterator[Game]:
    """The games of a PDN file, read one at a time.

    `variant` applies to games without a GameType tag. A bad game is skipped with a `PdnError`
    warning; `errors="raise"` raises that, and `errors="keep"` yields the game with its `error`.
    """
    if errors not in ("warn", "raise", "keep"):
        raise ValueError(f"errors is 'warn', 'raise' or 'keep', not {errors!r}")
    return _games(
        _native.PdnReader(os.fspath(path), "", variant, encoding), os.fspath(path), errors
    )


def _games(reader: _native.PdnReader, source: str, errors: str) -> Iterator[Game]:
    while record := reader.next_record():
        game = Game(record, source)
        if game.error is None or errors == "keep":
            yield game
        elif errors == "raise":
            raise PdnError(game.error)
        else:
            warnings.warn(PdnError(game.error), stacklevel=2)
