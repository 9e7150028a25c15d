"""Play on an arena, the server of `damier serve`.

>>> from draughts import AlphaBetaEngine, arena
>>> arena.play(AlphaBetaEngine(), "http://127.0.0.1:8032", against="random")  # doctest: +SKIP
[Result(match_id='4be1c07a9d52e3f6', opponent='random', outcome='win', reason='no-moves')]
"""

from __future__ import annotations

import contextlib
import signal
import threading
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from draughts import _native
from draughts._views import chooser
from draughts.engines._players import Player, as_engine, public_name

__all__ = ["Result", "play", "register"]


class Result(NamedTuple):
    """How a game ended. `outcome` is "win", "draw", "loss" or, if it does not count, "void"."""

    match_id: str
    opponent: str
    outcome: str
    reason: str


def register(url: str, name: str, *, secret: str | None = None) -> str:
    """Register a name, and return the key with which to `play` under it."""
    return _native.Client(url, None, name, False, secret).key


class _Terminated(BaseException):
    """SIGTERM has arrived."""


@contextlib.contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Let the block clean up before SIGTERM ends the process, unless the program handles it."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return

    def unwind(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        raise _Terminated

    signal.signal(signal.SIGTERM, unwind)
    try:
        yield
    except _Terminated:
        signal.raise_signal(signal.SIGTERM)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def play(
    agent: Player,
    url: str,
    *,
    variant: str = "checkers",
    games: int | None = None,
    against: str | None = None,
    rated: bool = False,
    match: str | None = None,
    tournament: str | None = None,
    key: str | None = None,
    secret: str | None = None,
) -> list[Result]:
    """Play `games` rated games from the queue, by default one, and return their results.

    `agent` is an agent, an engine or a player's text. `against` asks for games with an agent's id
    or a built-in player; with `rated`, which needs a level such as "engine:level=3", they count.
    `match` plays a match or accepts an invitation, and `tournament` joins one and plays until it
    ends. Without a `key`, a new agent is registered under the agent's name with a few digits after
    it.

    While it is in the queue, the agent also plays the challenges of others. They wait during a
    rated game, are not among the results, and are forfeited if the agent raises an exception.

    A restart of the server is waited out. An exception from the agent is raised here, and leaves
    its game open. A refusal is a ValueError, and no answer at the start a ConnectionError.
    """
    if rated and against is None:
        raise ValueError("rated goes with against, which names a level")
    wishes = {"rated" if rated else "against": against, "match": match, "tournament": tournament}
    modes = [(kind, value) for kind, value in wishes.items() if value is not None]
    if len(modes) > 1:
        raise ValueError("give only one of against, match and tournament")
    if games is not None and games < 1:
        raise ValueError(f"games is 1 or more, not {games}")
    engine = as_engine(agent, variant if match is None and tournament is None else None)

    if games is None and tournament is None:
        games = 1
    client = _native.Client(url, key, public_name(engine), True, secret)
    mode = modes[0] if modes else ("queue", "")
    with _unwinding_on_sigterm():
        results = [Result(*game) for game in client.play(mode, variant, games, chooser(engine))]
    wanted = games if against is not None else int(match is not None)
    if len(results) < (wanted or 0):
        warnings.warn("the game was declined or withdrawn", stacklevel=2)
    return results
