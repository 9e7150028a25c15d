"""Where a variant's squares lie, as the core says."""

import functools
from typing import NamedTuple

from draughts import _native


class Cell(NamedTuple):
    """A playable square: its column and row from the top left, with White at the bottom."""

    x: int
    y: int
    name: str
    dark: bool


class Diagram(NamedTuple):
    """A board, with a cell for each square index."""

    width: int
    height: int
    has_names: bool
    """Whether moves may be written with the names of its cells."""
    cells: tuple[Cell, ...]


@functools.cache
def diagram(variant: str) -> Diagram:
    width, height, has_names, cells = _native.diagram(variant)
    return Diagram(width, height, has_names, tuple(map(Cell._make, cells)))
