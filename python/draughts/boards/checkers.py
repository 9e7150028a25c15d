"""Checkers."""

from draughts.boards.base import BaseBoard, _variant


@_variant("checkers")
class CheckersBoard(BaseBoard):
    """English draughts with draw rules that need no history. Black (1-12) starts."""

    VARIANT_NAME = "checkers"
    GAME_TYPE = 21


Board = CheckersBoard
