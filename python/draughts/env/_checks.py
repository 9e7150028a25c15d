"""Checks of arguments, with errors that say what is allowed."""

from __future__ import annotations

import operator
import secrets
from typing import Any, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import NDArray

_Number = TypeVar("_Number", bound=np.generic)


def integer(name: str, value: SupportsIndex) -> int:
    """An int from any integer scalar: Python's, NumPy's, or an array or tensor of no dimensions."""
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is a whole number, not {value!r}") from None


def whole(name: str, value: SupportsIndex, low: int, high: int) -> int:
    if not low <= (number := integer(name, value)) <= high:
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
    return np.asarray(values.numpy(force=True) if hasattr(values, "detach") else values)


def packed(values: Any, dtype: type[_Number]) -> NDArray[_Number]:
    """The same as Rust reads it: of one type, in one piece and aligned."""
    array = np.asarray(as_array(values), dtype, order="C")
    return array if array.flags.aligned else array.copy()
