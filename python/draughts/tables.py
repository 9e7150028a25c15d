"""Exact results of endings: the small ones that are built in, and those of `damier tables build`.

Draw counts are ignored: a win may take more plies than the rules leave.

>>> from draughts import EnglishBoard
>>> probe(EnglishBoard.from_fen("B:WK32:BK1,K2")).result
1
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from draughts import _native
from draughts.boards import BaseBoard
from draughts.engines import _settings
from draughts.env._vector import Floats, VecEnv, native_games
from draughts.move import Move

__all__ = ["Probe", "Probes", "best_move", "probe", "probe_many"]


class Probe(NamedTuple):
    """The end of a game under best play."""

    result: int
    """1, 0 or -1 for the side to move."""
    plies: int | None
    """Until the game is won or lost; None in a draw."""


class Probes(NamedTuple):
    """The same for many boards."""

    results: Floats
    """NaN where no table has the position."""
    plies: NDArray[np.int64]
    """-1 there, and in a draw."""


def probe_many(
    boards: Iterable[BaseBoard] | VecEnv, folder: _settings.Path | None = None
) -> Probes:
    """Look up boards of one variant, or the games of a `VecEnv`, without the GIL."""
    games, variant = native_games(boards)
    return Probes(*_native.probe(games, variant, _settings.tables(folder, variant)))


def probe(board: BaseBoard, folder: _settings.Path | None = None) -> Probe | None:
    """Look up one board; None if no table has it."""
    (result,), (plies,) = probe_many([board], folder)
    return None if np.isnan(result) else Probe(int(result), None if plies < 0 else int(plies))


def best_move(board: BaseBoard, folder: _settings.Path | None = None) -> Move | None:
    """The quickest win, else a draw, else the slowest loss; None without a table or a move."""
    return _native.table_move(board, _settings.tables(folder, board.VARIANT))
