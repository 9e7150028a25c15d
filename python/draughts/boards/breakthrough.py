"""Breakthrough."""

from draughts.boards.base import _variant
from draughts.boards.standard import StandardBoard


@_variant("breakthrough")
class BreakthroughBoard(StandardBoard):
    """International moves; the first king wins."""

    VARIANT_NAME = "Breakthrough"
    GAME_TYPE = 20
    PDN_INTERNATIONAL_RESULT = False


Board = BreakthroughBoard
