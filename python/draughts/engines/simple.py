"""Damier's engine under a later name of py-draughts."""

from draughts.engines.alpha_beta import AlphaBetaEngine


class SimpleEngine(AlphaBetaEngine):
    """The same as `AlphaBetaEngine`."""
