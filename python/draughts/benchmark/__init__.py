"""Matches between two engines or agents."""

from draughts.benchmark._match import Benchmark
from draughts.benchmark._openings import STANDARD_OPENINGS
from draughts.benchmark._stats import BenchmarkStats, GameResult
from draughts.boards import BaseBoard as BaseBoard
from draughts.boards import StandardBoard as StandardBoard
from draughts.engines import Engine as Engine
from draughts.models import Color as Color
from draughts.move import Move as Move

__all__ = ["STANDARD_OPENINGS", "Benchmark", "BenchmarkStats", "GameResult"]
