"""Damier's engine."""

from __future__ import annotations

import functools
import math
import operator
import os
from typing import Literal, overload

from draughts import _native
from draughts.boards.base import BaseBoard
from draughts.engines.engine import Engine
from draughts.move import Move

_WIN = 1000.0
_tables = functools.lru_cache(maxsize=4)(_native.Tables)


class AlphaBetaEngine(Engine):
    """Damier's engine, for every variant. It searches to whichever limit comes first.

    Scores are in men for the side to move; a win in n plies is 1000 - n. The search runs without
    the GIL, unless a subclass overrides `evaluate`.
    """

    tables: str | os.PathLike[str] | None = None
    """A folder of endgame tables from `damier tables build`."""
    seed: int | None = None
    """With one, it picks among good moves in the first plies, and makes a forced move at once."""
    nodes = inspected_nodes = 0
    """The positions that the last search visited."""
    completed_depth = 0
    """The depth that the last search finished."""

    def __init__(
        self,
        depth_limit: int | None = 6,
        time_limit: float | None = None,
        name: str | None = None,
        *,
        tables: str | os.PathLike[str] | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(depth_limit, time_limit, name)
        self.tables = tables
        self.seed = seed
        self._limits()

    def _limits(self) -> tuple[int | None, float | None]:
        depth = None if self.depth_limit is None else operator.index(self.depth_limit)
        seconds = self.time_limit
        if seconds is not None and not seconds > 0:
            raise ValueError(f"time_limit is a positive number of seconds, not {seconds}")
        if depth is not None and (depth < 1 or (depth > _native.MAX_DEPTH and seconds is None)):
            raise ValueError(f"depth_limit is from 1 to {_native.MAX_DEPTH}, not {depth}")
        if depth is None and seconds is None:
            depth = 6
        return depth and min(depth, _native.MAX_DEPTH), seconds

    def _check(self, board: BaseBoard) -> None:
        """Refuse a board that this engine does not play."""

    def evaluate(self, board: BaseBoard) -> float:
        """The static value of a board. Override this to search with an evaluation of your own."""
        return _native.evaluate(board) / 100

    def compute_hash(self, board: BaseBoard) -> int:
        """The board's `key`."""
        return board.key

    @overload
    def get_best_move(self, board: BaseBoard, with_evaluation: Literal[False] = False) -> Move: ...
    @overload
    def get_best_move(
        self, board: BaseBoard, with_evaluation: Literal[True]
    ) -> tuple[Move, float]: ...
    @overload
    def get_best_move(
        self, board: BaseBoard, with_evaluation: bool = False
    ) -> Move | tuple[Move, float]: ...
    def get_best_move(
        self, board: BaseBoard, with_evaluation: bool = False
    ) -> Move | tuple[Move, float]:
        """Search a board. Raise ValueError if it has no legal move."""
        self._check(board)
        own = getattr(self.evaluate, "__func__", None) is AlphaBetaEngine.evaluate
        tables = _tables(os.path.abspath(self.tables), board.VARIANT) if self.tables else None
        seed = None if self.seed is None else operator.index(self.seed) % 2**64
        found = _native.search(board, *self._limits(), None if own else self.evaluate, tables, seed)
        move, score, self.nodes, self.completed_depth = found
        self.inspected_nodes = self.nodes
        return (move, _in_men(score)) if with_evaluation else move


def _in_men(score: int) -> float:
    if abs(score) <= _native.MAX_EVALUATION:
        return score / 100
    return math.copysign(_WIN - (_native.WIN - abs(score)), score)
