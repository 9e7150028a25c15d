"""The engine's labels for many boards."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from draughts import _native
from draughts.boards import BaseBoard
from draughts.engines import _settings
from draughts.env import Encoding, VecEnv
from draughts.env._checks import whole
from draughts.env._vector import Floats, native_games


@dataclasses.dataclass(frozen=True)
class Analyses:
    """What `analyse` has found, with a row for each board.

    A game that is over has the score 1000, 0 or -1000, the best action -1 and the depth 0.
    """

    scores: Floats
    """In men for the side to move; a win in n plies is 1000 - n."""
    values: Floats
    """The same as the result to expect, from -1 to 1: a target for a network's value."""
    best: NDArray[np.int64]
    """The action of the best move; `encoding.decode(board, action)` is the move."""
    depths: NDArray[np.int64]
    nodes: NDArray[np.int64]
    action_scores: Floats | None
    """With more than one line, each line's score at its action, and NaN at all others."""
    encoding: Encoding

    def policy(self, temperature: float = 0.1) -> Floats:
        """A target for a network's policy: the softmax of `action_scores`. The temperature is in
        men. A game that is over gets a row of zeros."""
        if self.action_scores is None:
            raise ValueError('a policy needs the scores of several moves: give lines="all"')
        if not temperature > 0:
            raise ValueError(f"temperature is above 0, not {temperature}")
        losses = np.nan_to_num(self.scores[:, None] - self.action_scores, nan=np.inf)
        weights = np.exp(-losses / np.float32(temperature))
        return np.asarray(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1), np.float32)


def in_men(scores: Floats) -> Floats:
    """From hundredths of a man."""
    decided = np.copysign(_settings.WIN - (_native.WIN - np.abs(scores)), scores)
    return np.where(np.abs(scores) > _native.MAX_EVALUATION, decided, scores / 100)


def analyse(
    boards: Iterable[BaseBoard] | VecEnv,
    *,
    depth: int | None = None,
    nodes: int | None = None,
    lines: int | Literal["all"] = 1,
    threads: int | None = None,
    hash: int | str | None = None,
    weights: _settings.Path | None = None,
    tables: _settings.Path | None = None,
    encoding: Encoding | None = None,
    progress: bool = True,
) -> Analyses:
    """Search each of many boards of one variant, or each game of a `VecEnv`, without the GIL.

    A search ends at `depth` or at `nodes`; with neither, at depth 6. So many of the best moves as
    `lines` says get a score. Each board is searched afresh, so its result depends on no other board
    and not on `threads`, by default one for each core. `hash` is for each thread. Actions are those
    of `encoding`, by default the environment's or the compact ones. A terminal shows the progress,
    and Ctrl-C stops it.

    >>> from draughts import Board
    >>> labels = analyse([Board(), Board.from_fen("W:W32:B28")], depth=4, lines="all")
    >>> float(labels.scores[1]), labels.policy().shape
    (999.0, (2, 570))
    """
    games, variant = native_games(boards, encoding.variant if encoding else None)
    if encoding is None:
        encoding = boards.encoding if isinstance(boards, VecEnv) else Encoding(variant)
    settings = (
        *_settings.limits(
            None if depth is None else whole("depth", depth, 1, _native.MAX_DEPTH),
            None,
            nodes,
            None,
        ),
        _native.cores() if threads is None else _settings.threads(threads),
        _settings.table_bytes(hash),
        _settings.weights(weights, variant),
        _settings.tables(tables, variant),
    )
    count = 2**31 if lines == "all" else whole("lines", lines, 1, 2**31)
    found = _native.analyse(games, encoding._native, settings, count, progress)
    scores, values, best, depths, visited, *by_action = found
    action_scores = in_men(by_action[0]) if by_action else None
    return Analyses(in_men(scores), values, best, depths, visited, action_scores, encoding)
