"""A player's rating, on the scale of `damier rate`."""

from __future__ import annotations

import dataclasses
import json
import operator
import secrets
import sys
import warnings
from typing import Any, Literal

from draughts import _native
from draughts._views import chooser
from draughts.benchmark._seeds import draw_salts, global_generators_kept, seed_game
from draughts.engines import Engine
from draughts.engines._players import Player, as_engine


@dataclasses.dataclass(frozen=True)
class Rating:
    """What `rate` has found, with the fields of `damier rate --json`."""

    player: str
    variant: str
    rating: float
    """Elo above `random`."""
    rating_error: float
    """Half the 95% interval."""
    nearest_level: int
    off_scale: Literal["below", "above"] | None
    """The end of the scale that the whole interval lies beyond, if any."""
    games: int
    distinct_games: int
    """The games that count: no repeats, and none that are void."""
    faults: int
    """The games that it lost by an illegal move, a crash or a time-out."""
    moves: int
    refused: int
    """Its answers that were not legal."""
    refused_share: float
    mean_loss: float | None
    """What a move gives away by the engine's judgement, in hundredths of a man."""
    seed: int
    opponents: list[dict[str, Any]] = dataclasses.field(repr=False)
    """For each rung that it met: `player`, `rating`, and its own `wins`, `draws` and `losses`."""
    refusals: dict[str, int] = dataclasses.field(default_factory=dict, repr=False)
    """The refused answers by kind, such as `illegal` and `unreadable`."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds_per_move: float | None = None
    """A language model's time for an average move."""

    def __str__(self) -> str:
        where = f"{self.off_scale} the scale" if self.off_scale else f"level {self.nearest_level}"
        return (
            f"{self.player}: {self.rating:.0f} ± {self.rating_error:.0f} Elo in {self.variant}"
            f" ({where}), from {self.games} games"
        )


class _Seated:
    """An engine as the native match calls it."""

    def __init__(self, engine: Engine, seed: int) -> None:
        self.choose = chooser(engine)
        self._engines = [engine]
        self._seed = seed
        self._salts = draw_salts(self._engines)

    def begin(self, game: int) -> None:
        seed_game(self._engines, self._seed, self._salts, game)


def rate(
    player: Player,
    variant: str = "checkers",
    *,
    games: int | None = None,
    error: float | None = None,
    seed: int | None = None,
    jobs: int = 1,
) -> Rating:
    """Rate an agent, an engine or a player's text, on a scale with `random` at 0.

    It stops after `games`, or once the 95% interval is plus or minus `error` Elo, whichever comes
    first; with neither, at an error of 100.

    An agent or an engine plays on the calling thread, one game at a time, and its exceptions are
    raised here. `jobs` is for a player's text, such as `"python:my_bot:MyAgent"`. If the
    endpoint of an `llm:` player fails for good, `ConnectionError` is raised with the cause.

    >>> rate("engine:level=2", games=40, seed=1).nearest_level
    2
    """
    seed = secrets.randbits(32) if seed is None else operator.index(seed) % 2**64
    request: dict[str, object] = {
        "variant": variant,
        "games": games,
        "error": error,
        "seed": seed,
        "jobs": jobs,
        "python": sys.executable,
    }
    if isinstance(player, str):
        found, fault = _native.rate(player, None, request)
    else:
        engine = as_engine(player)
        with global_generators_kept():
            found, fault = _native.rate(engine.name, _Seated(engine, seed), request)
    rating = Rating(**json.loads(found))
    if fault is not None:
        lost = f"{rating.player} lost {rating.faults} of {rating.games} games by a fault"
        warnings.warn(f"{lost}; the first: {fault}", stacklevel=2)
    return rating
