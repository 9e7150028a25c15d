"""Play on an arena, the server of `damier serve`.

>>> from draughts import AlphaBetaEngine, arena
>>> arena.play(AlphaBetaEngine(), "http://127.0.0.1:8032", against="random")  # doctest: +SKIP
[Result(match_id='4be1c07a9d52e3f6', opponent='random', outcome='win', reason='no-moves')]
"""

from __future__ import annotations

from typing import NamedTuple

from draughts import _native
from draughts._views import chooser
from draughts.engines import Agent, AgentEngine, Engine

__all__ = ["Result", "play", "register"]


class Result(NamedTuple):
    """How a game ended. `outcome` is "win", "draw" or "loss"."""

    match_id: str
    opponent: str
    outcome: str
    reason: str


def register(url: str, name: str, *, secret: str | None = None) -> str:
    """Register a name, and return the key with which to `play` under it."""
    return _native.Client(url, None, name, False, secret).key


def play(
    agent: Agent | Engine,
    url: str,
    *,
    variant: str = "checkers",
    games: int | None = None,
    against: str | None = None,
    match: str | None = None,
    tournament: str | None = None,
    key: str | None = None,
    secret: str | None = None,
) -> list[Result]:
    """Play `games` rated games from the queue, by default one, and return their results.

    `against` asks for unrated games with an agent's id or a built-in player, `match` plays a match
    or accepts an invitation, and `tournament` joins one and plays until it ends. Without a `key`, a
    new agent is registered under the agent's name with a few digits after it.

    A restart of the server is waited out. An exception from the agent is raised here, and leaves
    its game open. A refusal is a ValueError, and no answer at the start a ConnectionError.
    """
    wishes = {"against": against, "match": match, "tournament": tournament}
    errands = [(kind, value) for kind, value in wishes.items() if value is not None]
    if len(errands) > 1:
        raise ValueError("give only one of against, match and tournament")
    if games is not None and games < 1:
        raise ValueError(f"games is 1 or more, not {games}")
    engine = agent if isinstance(agent, Engine) else AgentEngine(agent)

    if games is None and tournament is None:
        games = 1
    client = _native.Client(url, key, engine.name, True, secret)
    errand = errands[0] if errands else ("queue", "")
    return [Result(*game) for game in client.play(errand, variant, games, chooser(engine))]
