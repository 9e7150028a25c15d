"""The other side of an environment."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from draughts.boards import BaseBoard
from draughts.engines._players import Player, as_engine
from draughts.env._checks import as_array
from draughts.env._encoding import Encoding

Policy = Callable[[NDArray[np.float32], NDArray[np.bool_]], Any]
"""A function from a batch of observations and masks to an action for each."""
Opponent = Player | Policy


def is_policy(opponent: Opponent) -> bool:
    """Whether it takes batches. Raise TypeError if it is no opponent at all."""
    is_player = any(hasattr(opponent, name) for name in ("select_move", "get_best_move"))
    if isinstance(opponent, type) or not (
        is_player or isinstance(opponent, str) or callable(opponent)
    ):
        raise TypeError(
            "opponent is a player's text, an agent, an engine, or a function of"
            f" (observations, masks), not {opponent!r}"
        )
    return not is_player and callable(opponent)


def ask_policy(
    policy: Any,
    observations: NDArray[np.float32],
    masks: NDArray[np.bool_],
    games: NDArray[np.int64],
) -> NDArray[np.int64]:
    """Its actions, which are known to be legal."""
    actions = as_array(policy(observations, masks))
    if actions.shape != games.shape or actions.dtype.kind not in "iu":
        raise ValueError(
            f"it gave {actions.dtype} of the shape {actions.shape}, not {len(games)} integers"
        )
    is_legal = (actions >= 0) & (actions < masks.shape[1])
    is_legal &= masks[np.arange(len(games)), np.where(is_legal, actions, 0)]
    if not is_legal.all():
        row = is_legal.argmin()
        raise ValueError(f"its action {actions[row]} is not legal in game {games[row]}")
    return actions.astype(np.int64)


def ask_player(player: Any, board: BaseBoard, encoding: Encoding) -> int:
    """The action of its move. The board is its own to change."""
    before = board.copy()
    answer = as_engine(player).get_best_move(board)
    return encoding._action_of(before, answer[0] if isinstance(answer, tuple) else answer)
