"""Agents: the least that a player of your own needs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Protocol, runtime_checkable

from draughts.boards.base import BaseBoard
from draughts.engines.engine import Engine
from draughts.move import Move


@runtime_checkable
class Agent(Protocol):
    """Any object with a `select_move` method."""

    def select_move(self, board: BaseBoard) -> Move:
        """One of `board.legal_moves`."""
        ...


class BaseAgent(ABC):
    """An agent with a name, by default that of its class."""

    def __init__(self, name: str | None = None) -> None:
        self.name = name or type(self).__name__

    @abstractmethod
    def select_move(self, board: BaseBoard) -> Move:
        """One of `board.legal_moves`."""

    def as_engine(self) -> AgentEngine:
        """This agent behind the interface of an engine."""
        return AgentEngine(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name!r})"


class AgentEngine(Engine):
    """An agent behind the interface of an engine. Its evaluation is always 0."""

    nodes = inspected_nodes = 0

    def __init__(self, agent: Agent, name: str | None = None) -> None:
        if not isinstance(agent, Agent) or isinstance(agent, type):
            raise TypeError(f"expected an object with a select_move method, not {agent!r}")
        super().__init__(None, None, name or getattr(agent, "name", None) or type(agent).__name__)
        self.agent = agent

    def get_best_move(
        self, board: BaseBoard, with_evaluation: bool = False
    ) -> Move | tuple[Move, float]:
        """The agent's move."""
        move = self.agent.select_move(board)
        self.nodes = self.inspected_nodes = 1
        return (move, 0.0) if with_evaluation else move
