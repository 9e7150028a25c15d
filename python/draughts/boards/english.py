"""English draughts."""

from draughts.boards.base import BaseBoard, _variant


@_variant("english")
class EnglishBoard(BaseBoard):
    """English draughts, or American checkers, on 8x8. Black (1-12) starts."""

    VARIANT_NAME = "English draughts"
    GAME_TYPE = 21


Board = EnglishBoard
