"""Checks of arguments, with errors that say what is allowed."""

from __future__ import annotations

import operator
import secrets
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray


def whole(name: str, value: SupportsIndex, low: int, high: int) -> int:
    if not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} is a whole number, not {value!r}")
    if not low <= (number := operator.index(value)) <= high:
        raise ValueError(f"{name} is from {low:,} to {high:,}, not {value}")
    return number


def one_of(name: str, value: str, *allowed: str) -> str:
    if value not in allowed:
        raise ValueError(f"{name} is {' or '.join(map(repr, allowed))}, not {value!r}")
    return value


def seed_or_fresh(seed: int | None) -> int:
    return secrets.randbits(64) if seed is None else whole("seed", seed, 0, 2**64 - 1)


def as_array(values: Any) -> NDArray[Any]:
    """An array from a sequence, or from a torch tensor on any device."""
    return np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)
