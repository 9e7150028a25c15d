"""Matches between two engines or agents."""

from draughts.benchmark._match import Benchmark
from draughts.benchmark._openings import STANDARD_OPENINGS
from draughts.benchmark._stats import BenchmarkStats, GameResult

__all__ = ["STANDARD_OPENINGS", "Benchmark", "BenchmarkStats", "GameResult"]
