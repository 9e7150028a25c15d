"""Game files, and the tree of a game's moves.

>>> (game,) = parse("1. 32-28 {the usual} 19-23 (1... 17-22) *")
>>> first = game.root.variations[0]
>>> first.comment, [node.text for node in first.variations]
('the usual', ['19-23', '17-22'])
"""

from __future__ import annotations

import copy
import os
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal

from draughts import _native
from draughts.boards import BaseBoard, _by_variant
from draughts.move import Move
from draughts.pdn._node import Node

__all__ = ["Game", "Node", "PdnError", "parse", "read", "write"]


class PdnError(ValueError, UserWarning):
    """A game that cannot be played through, with its file, line and number."""


class Game:
    """One game of a file. `str(game)` is clean PDN, with its comments and variations, and with
    all changes to its `tags` and to the tree under `root`."""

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
        self._tags_read, self.tags = tags, {}
        for name, value in tags:
            self.tags.setdefault(name, value)
        self.warnings = [f"{source}:{line}: game {self.number}: {text}" for line, text in notes]
        self.error = error and f"{source}:{error[0]}: game {self.number}: {error[1]}"

    @classmethod
    def from_board(cls, board: BaseBoard, tags: dict[str, str] | None = None) -> Game:
        """A game of the moves that were pushed on a board."""
        start, moves = copy.deepcopy(board), board.history
        for _ in moves:
            start.pop()
        game = cls(_native.PdnRecord(start), "")
        game.root.add_line(moves)
        game.tags = {"Result": _native.pdn_result(board)} | (tags or {})
        return game

    @property
    def root(self) -> Node:
        """The node of the starting position."""
        return Node(self, 0)

    def _edited(self) -> _native.PdnRecord:
        vars(self).pop("moves", None)
        return self._record

    def _new_board(self) -> BaseBoard:
        if self.variant is None:
            raise PdnError(self.error)
        return _by_variant[self.variant]()

    @cached_property
    def moves(self) -> list[Move]:
        """The main line, as far as it can be played."""
        return self._record.moves()

    def board(self) -> BaseBoard:
        """A new board at the end of the game, with its history."""
        board = self._new_board()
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
        # A tag that stood in the file twice keeps its later values.
        tags, unwritten = [], dict(self.tags)
        for name, value in self._tags_read:
            if name in self.tags:
                tags.append((name, unwritten.pop(name, value)))
        for name in unwritten:
            if not (name.isascii() and name.replace("_", "").isalnum()):
                raise ValueError(f"a tag's name has only letters, digits and _, not {name!r}")
        return self._record.text(
            [(name, str(value)) for name, value in [*tags, *unwritten.items()]]
        )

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
    reader = _native.PdnReader(os.fspath(path), "", variant, encoding, False)
    return _games(reader, os.fspath(path), _checked(errors))


def parse(
    text: str, variant: str | None = None, *, errors: Literal["warn", "raise", "keep"] = "warn"
) -> Iterator[Game]:
    """The same for a text."""
    return _games(_native.PdnReader(None, text, variant, "utf-8", False), "text", _checked(errors))


def write(path: str | os.PathLike[str], games: Iterable[Game]) -> None:
    """Write games in UTF-8. They may be read from that very file as they are written."""
    unfinished = f"{os.fspath(path)}.part"
    try:
        with open(unfinished, "w", encoding="utf-8", newline="\n") as file:
            file.writelines(map(str, games))
        os.replace(unfinished, path)
    finally:
        if os.path.exists(unfinished):
            os.remove(unfinished)


def _checked(errors: str) -> str:
    if errors not in ("warn", "raise", "keep"):
        raise ValueError(f"errors is 'warn', 'raise' or 'keep', not {errors!r}")
    return errors


def _games(reader: _native.PdnReader, source: str, errors: str) -> Iterator[Game]:
    while record := reader.next_record():
        game = Game(record, source)
        if game.error is None or errors == "keep":
            yield game
        elif errors == "raise":
            raise PdnError(game.error)
        else:
            warnings.warn(PdnError(game.error), stacklevel=2)
