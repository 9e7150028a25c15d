"""Damier: draughts and checkers for Python, with the interface of py-draughts.

>>> board = Board()
>>> board.push_uci("32-28")
>>> len(board.legal_moves)
9
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from draughts._native import __version__
from draughts.boards import *  # noqa: F403
from draughts.boards import StandardBoard, _classes
from draughts.boards.base import BoardFeatures, Outcome
from draughts.boards.free import FreeBoard
from draughts.engines import (
    Agent,
    AgentEngine,
    AlphaBetaEngine,
    BaseAgent,
    Engine,
    HubEngine,
    SimpleEngine,
    TurboEngine,
)
from draughts.models import Color, Figure
from draughts.move import Move

if TYPE_CHECKING:
    from draughts import arena, data, env, mcts, onnx, pdn, svg, tables
    from draughts._analyse import Analyses, analyse
    from draughts._rate import Rating, rate
    from draughts.benchmark import STANDARD_OPENINGS, Benchmark, BenchmarkStats, GameResult
    from draughts.server import Server

Board = StandardBoard

__all__ = [
    "STANDARD_OPENINGS",
    "Agent",
    "AgentEngine",
    "AlphaBetaEngine",
    "Analyses",
    "BaseAgent",
    "Benchmark",
    "BenchmarkStats",
    "Board",
    "BoardFeatures",
    "Color",
    "Engine",
    "Figure",
    "FreeBoard",
    "GameResult",
    "HubEngine",
    "Move",
    "Outcome",
    "Rating",
    "Server",
    "SimpleEngine",
    "TurboEngine",
    "__version__",
    "analyse",
    "arena",
    "data",
    "env",
    "mcts",
    "onnx",
    "pdn",
    "rate",
    "svg",
    "tables",
]
__all__ += list(_classes)

# These are imported on first use, so that `import draughts` stays quick.
_LAZY_MODULES = (
    "arena",
    "benchmark",
    "data",
    "env",
    "mcts",
    "onnx",
    "pdn",
    "server",
    "svg",
    "tables",
    "utils",
)
_LAZY_NAMES = {
    "STANDARD_OPENINGS": "benchmark",
    "Analyses": "_analyse",
    "Benchmark": "benchmark",
    "BenchmarkStats": "benchmark",
    "GameResult": "benchmark",
    "Rating": "_rate",
    "Server": "server",
    "analyse": "_analyse",
    "rate": "_rate",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _LAZY_MODULES:
            return import_module(f"draughts.{name}")
        if name in _LAZY_NAMES:
            return getattr(import_module(f"draughts.{_LAZY_NAMES[name]}"), name)
        raise AttributeError(f"module 'draughts' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY_MODULES, *_LAZY_NAMES})
