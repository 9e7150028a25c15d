"""Brazilian draughts."""

from draughts.boards.base import _variant
from draughts.boards.russian import RussianBoard
from draughts.move import Move as Move


@_variant("brazilian")
class BrazilianBoard(RussianBoard):
    """International moves on 8x8."""

    VARIANT_NAME = "Brazilian draughts"
    GAME_TYPE = 26


Board = BrazilianBoard
