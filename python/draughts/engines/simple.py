"""Damier's engine under a later name of py-draughts."""

from draughts.boards.base import BaseBoard as BaseBoard
from draughts.engines.alpha_beta import _WIN, AlphaBetaEngine
from draughts.engines.engine import Engine as Engine
from draughts.models import Color as Color
from draughts.move import Move as Move

CHECKMATE = _WIN
"""The score of a game that is won."""
INF = 10 * CHECKMATE
"""More than any score."""
MAN_VALUE = 1.0
"""The unit of scores."""
KING_VALUE = 2.5
"""A rule of thumb for an `evaluate` of your own; the engine's weights are learned."""


class SimpleEngine(AlphaBetaEngine):
    """The same as `AlphaBetaEngine`."""
