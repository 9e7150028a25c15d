"""Positions to learn from: the shards of `damier selfplay`, and PDN files.

>>> for batch in Dataset("data", batch_size=4096):  # doctest: +SKIP
...     print(batch.observations.shape, batch.values.mean())
"""

from __future__ import annotations

import functools
import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from draughts import _native
from draughts._analyse import in_men
from draughts.env import Encoding
from draughts.env._checks import integer, seed_or_fresh, whole
from draughts.env._vector import Flags, Floats
from draughts.pdn import PdnError

__all__ = ["Batch", "Dataset"]

_Path = str | os.PathLike[str]
_MAX_BATCH = 1 << 20


class Batch(NamedTuple):
    """Arrays with a row for each position, all as the side to move sees it."""

    observations: Floats
    masks: Flags
    actions: NDArray[np.int64]
    """The engine's best move, or the move that was played."""
    values: Floats
    """From -1 to 1: what the engine's searches expect, or in a PDN file the result."""
    results: Floats
    """How the game ended: 1, 0 or -1, and NaN in a PDN game without a result."""
    scores: Floats
    """The engine's score in men; NaN in a PDN file."""


def _files_in(given: _Path) -> list[Path]:
    path = Path(given).absolute()
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.iterdir() if file.suffix.lower() in (".shard", ".pdn"))
    if not files:
        raise ValueError(f"{given} holds no .shard file and no .pdn file")
    return files


class Dataset:
    """The positions of files, or of all shards and PDN files in folders, as a sequence of batches.

    A batch is read from the files when it is asked for, so memory does not grow with them. With
    `shuffle`, the order follows from `seed` and `epoch`, which goes up with each `for` loop. For
    torch, use `DataLoader(dataset, batch_size=None)` with any number of workers, and raise `epoch`
    yourself.

    `variant` applies to PDN games that do not name theirs. A file of another variant than the
    rest, and a cut or damaged shard, raise ValueError with its name. A game that cannot be played
    through is left out with a `PdnError` warning.
    """

    def __init__(
        self,
        paths: _Path | Iterable[_Path],
        batch_size: int = 1024,
        *,
        shuffle: bool = True,
        seed: int | None = None,
        variant: str | None = None,
        observation: Literal["flat", "planes"] = "flat",
        actions: Literal["compact", "from_to"] = "compact",
    ) -> None:
        self.batch_size = whole("batch_size", batch_size, 1, _MAX_BATCH)
        self.shuffle, self.seed, self.epoch = shuffle, seed_or_fresh(seed), 0
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        self._source = [file for path in given for file in _files_in(path)], variant
        if not self._source[0]:
            raise ValueError("paths is empty: give a file or a folder")
        if skipped := self._files.skipped:
            others = f" (and {len(skipped) - 1} more games)" if skipped[1:] else ""
            warnings.warn(PdnError(f"left out: {skipped[0]}{others}"), stacklevel=2)
        self.encoding = Encoding(self._files.variant, observation, actions)
        self.positions: int = self._files.count

    @functools.cached_property
    def _files(self) -> _native.Positions:
        return _native.Positions(*self._source)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_files"}

    def __repr__(self) -> str:
        return f"<Dataset: {self.positions:,} positions of {self.encoding.variant}>"

    def __len__(self) -> int:
        return -(-self.positions // self.batch_size)

    def _batch(self, index: int, epoch: int) -> Batch:
        seed = (self.seed + epoch * 0x9E3779B97F4A7C15) % 2**64 if self.shuffle else None
        start = index * self.batch_size
        arrays = self._files.batch(self.encoding._native, start, start + self.batch_size, seed)
        return Batch._make([*arrays[:-1], in_men(arrays[-1])])

    def __getitem__(self, index: SupportsIndex) -> Batch:
        if not -len(self) <= (number := integer("an index", index)) < len(self):
            raise IndexError(f"there is no batch {index}: use 0 to {len(self) - 1}")
        return self._batch(number % len(self), self.epoch)

    def __iter__(self) -> Iterator[Batch]:
        epoch = self.epoch
        self.epoch += 1
        return (self._batch(index, epoch) for index in range(len(self)))
