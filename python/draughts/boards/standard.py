"""International draughts."""

from draughts.boards._squares10 import *  # noqa: F403
from draughts.boards.base import BaseBoard, _variant
from draughts.models import Color as Color
from draughts.move import Move as Move


@_variant("international")
class StandardBoard(BaseBoard):
    """International draughts on 10x10: flying kings, and the longest capture is compulsory."""

    VARIANT_NAME = "Standard (international) checkers"
    GAME_TYPE = 20
    PDN_INTERNATIONAL_RESULT = True

    @property
    def is_25_moves_rule(self) -> bool:
        """Whether 50 plies have passed without a capture or a man's move."""
        return self._ran_out("KingMoves")

    @property
    def is_16_moves_rule(self) -> bool:
        """Whether a lone king has held out for 32 plies against three pieces."""
        return self._ran_out("LoneKingAgainstThree")

    @property
    def is_5_moves_rule(self) -> bool:
        """Whether a lone king has held out for 10 plies against one or two pieces."""
        return self._ran_out("LoneKingAgainstTwo")


Board = StandardBoard
