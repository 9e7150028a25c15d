"""Russian draughts."""

from draughts.boards._squares8 import *  # noqa: F403
from draughts.boards.base import BaseBoard, _variant
from draughts.models import Color as Color
from draughts.move import Move as Move


@_variant("russian")
class RussianBoard(BaseBoard):
    """Russian draughts on 8x8: flying kings, a free choice of capture, crowning in passing."""

    VARIANT_NAME = "Russian draughts"
    GAME_TYPE = 25

    @property
    def is_15_moves_rule(self) -> bool:
        """Whether 30 plies have passed without a capture or a man's move."""
        return self._ran_out("KingMoves")

    @property
    def is_3_kings_vs_1_rule(self) -> bool:
        """Whether a lone king has held out for 30 plies against three kings or more."""
        return self._ran_out("LoneKingAgainstKings")


Board = RussianBoard
