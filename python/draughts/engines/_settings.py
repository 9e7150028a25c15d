"""The options of Damier's engine, checked and as the native search takes them."""

from __future__ import annotations

import functools
import operator
import os
from typing import Any, NamedTuple

from draughts import _native

Path = str | os.PathLike[str]

WIN = 1000.0
_HIGHEST_LEVEL = 8

_tables = functools.lru_cache(maxsize=4)(_native.Tables)


class DefaultDepth(int):
    """A depth that was not asked for, and so gives way to a level or to nodes."""


class Limits(NamedTuple):
    depth: int | None
    seconds: float | None
    nodes: int | None
    level: float | None


def limits(depth: Any, seconds: float | None, nodes: Any, level: float | None) -> Limits:
    """With no limit at all, the depth is 6."""
    is_bounded = nodes is not None or level is not None
    depth = None if depth is None else operator.index(depth)
    if seconds is not None and not seconds > 0:
        raise ValueError(f"time_limit is a positive number of seconds, not {seconds}")
    if depth is not None and (depth < 1 or (depth > _native.MAX_DEPTH and seconds is None)):
        raise ValueError(f"depth_limit is from 1 to {_native.MAX_DEPTH}, not {depth}")
    if nodes is not None and not 1 <= (nodes := operator.index(nodes)) < 2**63:
        raise ValueError(f"nodes is 1 or more, not {nodes}")
    if level is not None and not (1 <= level <= _HIGHEST_LEVEL - 1 or level == _HIGHEST_LEVEL):
        raise ValueError(f"level is from 1 to 8, with a fraction only below 7, not {level}")
    if level is not None and (depth is not None or nodes is not None):
        raise ValueError("give the engine a level, or a depth or nodes, not both")
    if depth is None and seconds is None and not is_bounded:
        depth = 6
    return Limits(depth and min(depth, _native.MAX_DEPTH), seconds, nodes, level)


def threads(count: Any) -> int:
    if not 1 <= operator.index(count) <= _native.MAX_THREADS:
        raise ValueError(f"threads is from 1 to {_native.MAX_THREADS}, not {count}")
    return operator.index(count)


@functools.lru_cache(maxsize=4)
def table_bytes(size: int | str | None) -> int | None:
    return None if size is None else _native.table_bytes(str(size))


@functools.lru_cache(maxsize=4)
def _weights(path: str, variant: str, _modified: int) -> _native.Weights:
    return _native.Weights(path, variant)


def weights(path: Path | None, variant: str) -> _native.Weights | None:
    """A file is read again once it has changed, as it does between rounds of training."""
    return _weights(os.path.abspath(path), variant, os.stat(path).st_mtime_ns) if path else None


def tables(folder: Path | None, variant: str) -> _native.Tables | None:
    return _tables(os.path.abspath(folder), variant) if folder else None


def in_men(score: int) -> float:
    if abs(score) <= _native.MAX_EVALUATION:
        return score / 100
    return (WIN - (_native.WIN - abs(score))) * (1 if score > 0 else -1)
