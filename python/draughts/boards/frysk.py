"""Frysk."""

from draughts.boards.base import _variant
from draughts.boards.frisian import FrisianBoard


@_variant("frysk")
class FryskBoard(FrisianBoard):
    """Frisian draughts with five men a side."""

    VARIANT_NAME = "Frysk!"
    GAME_TYPE = 40


Board = FryskBoard
