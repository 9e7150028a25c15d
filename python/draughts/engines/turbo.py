"""Damier's engine under a later name of py-draughts."""

import os
from typing import Any

from draughts import _native
from draughts.boards.base import BaseBoard
from draughts.boards.standard import StandardBoard as StandardBoard
from draughts.engines._settings import DefaultDepth
from draughts.engines.alpha_beta import AlphaBetaEngine
from draughts.engines.engine import Engine as Engine
from draughts.models import Color as Color
from draughts.move import Move as Move

_DEPTH = DefaultDepth(12)


class TurboEngine(AlphaBetaEngine):
    """`AlphaBetaEngine` with a deeper default, for `StandardBoard`."""

    def __init__(
        self,
        depth_limit: int | None = _DEPTH,
        time_limit: float | None = None,
        name: str | None = None,
        *,
        tables: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(depth_limit, time_limit, name, tables=tables, **options)

    def _check(self, board: BaseBoard) -> None:
        if isinstance(board, BaseBoard) and board.VARIANT != "international":
            raise ValueError("TurboEngine plays international draughts: use AlphaBetaEngine")


def perft_from_board(board: BaseBoard, depth: int) -> int:
    """The number of ways to play `depth` plies from a board of any variant, draws aside."""
    if not 0 <= depth <= _native.MAX_DEPTH:
        raise ValueError(f"depth is from 0 to {_native.MAX_DEPTH}, not {depth}")
    return _native.perft(board, depth)
