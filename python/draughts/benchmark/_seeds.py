"""Gives every game its own chance, whichever process plays it."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from draughts.engines import Engine

_Generator = random.Random | np.random.Generator | np.random.RandomState


def _owned(engines: Sequence[Engine]) -> list[_Generator]:
    """The generators that engines and their agents hold as attributes."""
    owners = [*engines, *(getattr(engine, "agent", None) for engine in engines)]
    values = (value for owner in owners for value in getattr(owner, "__dict__", {}).values())
    return [value for value in values if isinstance(value, _Generator)]


def draw_salts(engines: Sequence[Engine]) -> list[int]:
    """One number from each owned generator, so that the seed its owner chose still counts."""
    return [int(generator.random() * 2**32) for generator in _owned(engines)]


def seed_game(engines: Sequence[Engine], seed: int, salts: Sequence[int], game: int) -> None:
    """Seed the global generators and the owned ones for one game."""
    own = random.Random(f"{seed} {game}").getrandbits(32)
    random.seed(own)
    np.random.seed(own)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(own)
    for index, generator in enumerate(_owned(engines)):
        salt = salts[index] if index < len(salts) else seed
        own = random.Random(f"{salt} {game} {index}").getrandbits(32)
        if isinstance(generator, np.random.Generator):
            generator.bit_generator.state = type(generator.bit_generator)(own).state
        else:
            generator.seed(own)


@contextmanager
def global_generators_kept() -> Iterator[None]:
    """Leave the global generators as they were: a training loop around a benchmark uses them."""
    torch = sys.modules.get("torch")
    states = random.getstate(), np.random.get_state(), torch and torch.get_rng_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        if torch:
            torch.set_rng_state(states[2])
