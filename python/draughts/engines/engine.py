"""The interface of an engine."""

from __future__ import annotations

from abc import ABC, abstractmethod

from draughts.boards.base import BaseBoard
from draughts.move import Move


class Engine(ABC):
    """Something that picks a move, within a depth in plies and a time in seconds."""

    def __init__(
        self, depth_limit: int | None = 6, time_limit: float | None = None, name: str | None = None
    ) -> None:
        self.depth_limit = depth_limit
        self.time_limit = time_limit
        self.name = name or type(self).__name__

    @abstractmethod
    def get_best_move(
        self, board: BaseBoard, with_evaluation: bool = False
    ) -> Move | tuple[Move, float]:
        """The move to play and, if asked for, its value in men for the side to move."""
