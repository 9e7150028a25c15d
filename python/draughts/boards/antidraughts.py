"""Antidraughts."""

from draughts.boards.base import _variant
from draughts.boards.standard import StandardBoard
from draughts.models import Color as Color


@_variant("antidraughts")
class AntidraughtsBoard(StandardBoard):
    """International moves; the side that has no move wins."""

    VARIANT_NAME = "Antidraughts"
    GAME_TYPE = 20
    PDN_INTERNATIONAL_RESULT = False


Board = AntidraughtsBoard
