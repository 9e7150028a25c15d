"""A board class for each variant."""

from draughts.boards.american import AmericanBoard
from draughts.boards.antidraughts import AntidraughtsBoard
from draughts.boards.base import BaseBoard
from draughts.boards.brazilian import BrazilianBoard
from draughts.boards.breakthrough import BreakthroughBoard
from draughts.boards.checkers import CheckersBoard
from draughts.boards.english import EnglishBoard
from draughts.boards.frisian import FrisianBoard
from draughts.boards.frysk import FryskBoard
from draughts.boards.russian import RussianBoard
from draughts.boards.standard import StandardBoard

__all__ = [
    "AmericanBoard",
    "AntidraughtsBoard",
    "BaseBoard",
    "BrazilianBoard",
    "BreakthroughBoard",
    "CheckersBoard",
    "EnglishBoard",
    "FrisianBoard",
    "FryskBoard",
    "RussianBoard",
    "StandardBoard",
]

_by_variant: dict[str, type[BaseBoard]] = {
    globals()[name].VARIANT: globals()[name]
    for name in __all__
    if name not in ("BaseBoard", "AmericanBoard")
}
