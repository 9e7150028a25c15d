"""Colours and pieces."""

from enum import Enum, IntEnum
from typing import NewType

import numpy as np

SquareT = NewType("SquareT", int)
"""A square's index, from 0."""


class Color(Enum):
    """A side. Its value is the sign of its pieces."""

    WHITE = -1
    BLACK = 1


class Figure(IntEnum):
    """What stands on a square."""

    BLACK_KING = 2
    BLACK_MAN = 1
    WHITE_KING = -2
    WHITE_MAN = -1
    EMPTY = 0
    KING = 2
    MAN = 1


EMPTY = 0
MAN = 1
KING = 2

STARTING_POSITION = np.array([1] * 12 + [0] * 8 + [-1] * 12, np.int8)
"""That of the 8x8 board."""

FIGURE_REPR: dict[int, str] = {
    Figure.BLACK_MAN: "b",
    Figure.WHITE_MAN: "w",
    Figure.EMPTY: ".",
    Figure.BLACK_KING: "B",
    Figure.WHITE_KING: "W",
}
