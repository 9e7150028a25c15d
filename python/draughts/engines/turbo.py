"""Damier's engine under a later name of py-draughts."""

import os

from draughts.boards.base import BaseBoard
from draughts.engines.alpha_beta import AlphaBetaEngine


class TurboEngine(AlphaBetaEngine):
    """`AlphaBetaEngine` with a deeper default, for `StandardBoard`."""

    def __init__(
        self,
        depth_limit: int | None = 12,
        time_limit: float | None = None,
        name: str | None = None,
        *,
        tables: str | os.PathLike[str] | None = None,
    ) -> None:
        super().__init__(depth_limit, time_limit, name, tables=tables)

    def _check(self, board: BaseBoard) -> None:
        if isinstance(board, BaseBoard) and board.VARIANT != "international":
            raise ValueError("TurboEngine plays international draughts: use AlphaBetaEngine")
