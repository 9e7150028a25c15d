"""Random generators. A fork inherits their states, and would play the same game every time."""

from __future__ import annotations

import gc
import random
import sys
from typing import Any

import numpy as np


def seed_modules(seed: int) -> None:
    """Seed the generators behind the functions of `random` and `numpy.random`."""
    random.seed(seed)
    np.random.seed(seed % 2**32)


class Generators:
    """Watches an import, to tell the generators that it seeds from those that it does not.

    In a fork the former go on from where the import left them, as they would after a new import.
    """

    def __init__(self) -> None:
        self._seeds: dict[Any, object] = {}
        self._originals: dict[Any, Any] = {
            owner: owner.seed for owner in (random, np.random, random.Random)
        }

    def __enter__(self) -> Generators:
        for owner in self._originals:
            owner.seed = self._recorder(owner)
        return self

    def _recorder(self, owner: Any) -> Any:
        def seed(*arguments: Any, **keywords: Any) -> Any:
            if self._originals[owner] is not owner.seed:
                generator, *given = arguments if owner is random.Random else (owner, *arguments)
                self._seeds[generator] = next(iter([*given, *keywords.values()]), None)
            return self._originals[owner](*arguments, **keywords)

        return seed

    def __exit__(self, *_: object) -> None:
        for owner, seed in self._originals.items():
            owner.seed = seed
        # `random` seeds itself anew in every fork.
        self._random_state = random.getstate()
        self._bit_generators = [found for found in gc.get_objects() if _is_unseeded(found)]

    def seed(self, seed: int) -> None:
        """Seed for a game all that the import did not."""
        if self._seeds.pop(random, None) is None:
            random.seed(seed)
        else:
            random.setstate(self._random_state)
        if self._seeds.pop(np.random, None) is None:
            np.random.seed(seed % 2**32)
        seeds = random.Random(f"generators {seed}")
        for generator, given in self._seeds.items():
            if given is None:
                generator.seed(seeds.getrandbits(64))
        for bits in self._bit_generators:
            bits.state = type(bits)(seeds.getrandbits(64)).state
        # Seeds that people choose are small, and those that the system draws are not.
        if (torch := sys.modules.get("torch")) and torch.initial_seed() >= 2**32:
            torch.manual_seed(seeds.getrandbits(63))


def _is_unseeded(found: Any) -> bool:
    """Whether an object is a generator of NumPy's that has drawn its 128 bits from the system."""
    if not issubclass(type(found), np.random.BitGenerator):
        return False
    entropy = getattr(found._seed_seq, "entropy", None)
    return isinstance(entropy, int) and entropy >= 2**64
