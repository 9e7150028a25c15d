"""A board class for each variant."""

from typing import TYPE_CHECKING

from draughts.boards.american import AmericanBoard as AmericanBoard
from draughts.boards.antidraughts import AntidraughtsBoard as AntidraughtsBoard
from draughts.boards.base import BaseBoard as BaseBoard
from draughts.boards.brazilian import BrazilianBoard as BrazilianBoard
from draughts.boards.breakthrough import BreakthroughBoard as BreakthroughBoard
from draughts.boards.checkers import CheckersBoard as CheckersBoard
from draughts.boards.english import EnglishBoard as EnglishBoard
from draughts.boards.frisian import FrisianBoard as FrisianBoard
from draughts.boards.frysk import FryskBoard as FryskBoard
from draughts.boards.russian import RussianBoard as RussianBoard
from draughts.boards.standard import StandardBoard as StandardBoard
from draughts.boards.variants import *  # noqa: F403

_classes: dict[str, type[BaseBoard]] = {
    name: value for name, value in globals().items() if isinstance(value, type)
}

_by_variant = {
    board.VARIANT: board for board in _classes.values() if board not in (BaseBoard, AmericanBoard)
}

# Type checkers cannot read a computed list, and without one they take every name above.
if not TYPE_CHECKING:
    __all__ = sorted(_classes)
