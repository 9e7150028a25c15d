"""Engines and agents."""

from draughts.engines.agent import Agent, AgentEngine, BaseAgent
from draughts.engines.alpha_beta import AlphaBetaEngine, Line
from draughts.engines.engine import Engine
from draughts.engines.hub import HubEngine
from draughts.engines.simple import SimpleEngine
from draughts.engines.turbo import TurboEngine

__all__ = [
    "Agent",
    "AgentEngine",
    "AlphaBetaEngine",
    "BaseAgent",
    "Engine",
    "HubEngine",
    "Line",
    "SimpleEngine",
    "TurboEngine",
]
