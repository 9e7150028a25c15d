"""Damier's engine."""

from __future__ import annotations

import operator
import os
import random
from typing import Literal, NamedTuple, overload

from draughts import _native
from draughts.boards.base import BaseBoard
from draughts.engines import _settings
from draughts.engines.engine import Engine
from draughts.move import Move

_WIN = _settings.WIN
_DEPTH = _settings.DefaultDepth(6)


class Line(NamedTuple):
    """A move that the engine has weighed, and the play that it expects after it."""

    score: float
    """In men for the side to move; a win in n plies is 1000 - n."""
    moves: list[Move]
    depth: int
    """The depth that the search finished."""
    nodes: int
    """The positions that the whole search visited."""


class AlphaBetaEngine(Engine):
    """Damier's engine, for every variant. It searches to whichever limit comes first.

    Scores are in men for the side to move; a win in n plies is 1000 - n. The search runs without
    the GIL, unless a subclass overrides `evaluate`. With `level` or `nodes` there is no limit on
    the depth unless one is given.
    """

    level: float | None = None
    """A strength from 1 to 8, in place of a depth. The random moves of a low one follow `seed`, or
    else the `random` module."""
    node_limit: int | None = None
    """The most positions to visit, which the constructor takes as `nodes`."""
    threads = 1
    """The threads of one search. With more than one, results vary from run to run."""
    hash: int | str | None = None
    """The size of the transposition table: megabytes, or a text such as "2GB"."""
    weights: str | os.PathLike[str] | None = None
    """A file of weights from `damier-train`."""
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
        depth_limit: int | None = _DEPTH,
        time_limit: float | None = None,
        name: str | None = None,
        *,
        tables: str | os.PathLike[str] | None = None,
        seed: int | None = None,
        level: float | None = None,
        nodes: int | None = None,
        threads: int = 1,
        hash: int | str | None = None,
        weights: str | os.PathLike[str] | None = None,
    ) -> None:
        if isinstance(depth_limit, _settings.DefaultDepth):
            depth_limit = int(depth_limit) if level is None and nodes is None else None
        super().__init__(depth_limit, time_limit, name)
        self.tables, self.seed, self.weights = tables, seed, weights
        self.level, self.node_limit, self.threads, self.hash = level, nodes, threads, hash
        self._resources()

    def _resources(
        self,
    ) -> tuple[int | None, float | None, int | None, float | None, int, int | None]:
        limits = _settings.limits(self.depth_limit, self.time_limit, self.node_limit, self.level)
        return *limits, _settings.threads(self.threads), _settings.table_bytes(self.hash)

    def _search(
        self, board: BaseBoard, seed: int | None, lines: int | None
    ) -> list[tuple[int, list[Move]]]:
        self._check(board)
        own = getattr(self.evaluate, "__func__", None) is AlphaBetaEngine.evaluate
        weights = _settings.weights(self.weights, board.VARIANT)
        settings = *self._resources(), weights, _settings.tables(self.tables, board.VARIANT)
        evaluate = None if own else self.evaluate
        found, self.nodes, self.completed_depth = _native.search(
            board, settings, evaluate, seed, lines
        )
        self.inspected_nodes = self.nodes
        return found

    def _check(self, board: BaseBoard) -> None:
        """Refuse a board that this engine does not play."""

    def evaluate(self, board: BaseBoard) -> float:
        """The static value of a board. Override this to search with an evaluation of your own."""
        return _native.evaluate(board, _settings.weights(self.weights, board.VARIANT)) / 100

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
        seed = None if self.seed is None else operator.index(self.seed) % 2**64
        if seed is None and self.level is not None:
            seed = random.getrandbits(64)
        score, (move,) = self._search(board, seed, None)[0]
        return (move, _settings.in_men(score)) if with_evaluation else move

    def analyse(self, board: BaseBoard, lines: int = 1) -> list[Line]:
        """The best moves, each with its score and line, the best first.

        Raise ValueError if the board has no legal move.

        >>> from draughts import Board
        >>> best, second = AlphaBetaEngine(depth_limit=8).analyse(Board(), lines=2)
        >>> best.depth, best.score >= second.score
        (8, True)
        """
        if operator.index(lines) < 1:
            raise ValueError(f"lines is 1 or more, not {lines}")
        found = self._search(board, None, min(lines, 2**31))
        effort = self.completed_depth, self.nodes
        return [Line(_settings.in_men(score), moves, *effort) for score, moves in found]
