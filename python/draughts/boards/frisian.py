"""Frisian draughts."""

from draughts.boards._squares10 import *  # noqa: F403
from draughts.boards.base import BaseBoard, _variant
from draughts.models import Color as Color
from draughts.move import Move as Move


@_variant("frisian")
class FrisianBoard(BaseBoard):
    """Frisian draughts on 10x10: captures also run along rows and columns."""

    VARIANT_NAME = "Frisian"
    GAME_TYPE = 40

    @property
    def is_25_moves_rule(self) -> bool:
        """Always false: Frisian draughts has no general move limit."""
        return self._ran_out("KingMoves")

    @property
    def is_16_moves_rule(self) -> bool:
        """Whether a lone king has held out for 14 plies against two kings."""
        return self._ran_out("TwoKingsAgainstOne")

    @property
    def is_5_moves_rule(self) -> bool:
        """Whether the game is drawn with one king against one."""
        return self.outcome is not None and self.outcome.reason == "insufficient-material"


Board = FrisianBoard
