"""English draughts with White to start."""

from draughts.boards._squares8 import *  # noqa: F403
from draughts.boards.base import BaseBoard, _variant
from draughts.models import Color as Color
from draughts.move import Move as Move


@_variant("english", white_starts=True)
class AmericanBoard(BaseBoard):
    """English draughts, but with White (21-32) to start, as in py-draughts."""

    VARIANT_NAME = "American checkers"
    GAME_TYPE = 21


Board = AmericanBoard
