"""An agent, an engine and a player's text, all as engines."""

from __future__ import annotations

import random
from typing import Any

from draughts import _native
from draughts._attributes import state_with
from draughts.boards.base import BaseBoard
from draughts.engines.agent import Agent, AgentEngine
from draughts.engines.engine import Engine
from draughts.move import Move

Player = Agent | Engine | str


class TextEngine(Engine):
    """A player as `damier match` names it. Its seed for a game comes from the `random` module."""

    def __init__(self, text: str) -> None:
        name, self.public_name = _native.player_names(text)
        super().__init__(None, None, name)
        self.text = text
        self._by_variant: dict[str, _native.Opponent] = {}

    def __getstate__(self) -> Any:
        return state_with(self, _by_variant={})

    def ready_for(self, variant: str) -> _native.Opponent:
        """Raise ValueError if it cannot play the variant."""
        if variant not in self._by_variant:
            self._by_variant[variant] = _native.Opponent(self.text, variant)
        return self._by_variant[variant]

    def get_best_move(
        self, board: BaseBoard, with_evaluation: bool = False
    ) -> Move | tuple[Move, float]:
        move = self.ready_for(board.VARIANT).choose(board, random.getrandbits(64), True)
        return (move, 0.0) if with_evaluation else move


def as_engine(player: Player, variant: str | None = None) -> Engine:
    """A text is checked at once if the variant is known."""
    if isinstance(player, str):
        engine = TextEngine(player)
        if variant is not None:
            engine.ready_for(variant)
        return engine
    if hasattr(player, "get_best_move") and not isinstance(player, type):
        return player  # type: ignore[return-value]
    return AgentEngine(player)  # type: ignore[arg-type]


def public_name(engine: Engine) -> str:
    """What an arena may call it: a command is no name to publish."""
    return engine.public_name if isinstance(engine, TextEngine) else engine.name
