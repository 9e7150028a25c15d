"""Boards as arrays, and moves as numbers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from draughts import _native
from draughts.boards import BaseBoard, _by_variant
from draughts.env._checks import as_array, one_of, whole
from draughts.move import Move


class Encoding:
    """How a variant's positions and moves become numbers, always as the mover sees them.

    An observation holds 0 or 1 for the mover's men, its kings, the other's men and its kings, on a
    board that is turned for Black. It is `4 * squares` long, or with "planes" has the shape
    `(4, height, width)`. "compact" actions tell all moves apart; "from_to" is
    `from * squares + to`, counted from 0.

    `counts` adds four planes of numbers from 0 to 1. Two are the same on every cell: how far the
    nearest draw count has run, and how far the repetitions have. The others have the Frisian count
    of king moves on that king's square, for the mover and for the other side.
    """

    def __init__(
        self,
        variant: str = "checkers",
        observation: Literal["flat", "planes"] = "flat",
        actions: Literal["compact", "from_to"] = "compact",
        counts: bool = False,
    ) -> None:
        planes = one_of("observation", observation, "flat", "planes") == "planes"
        from_to = one_of("actions", actions, "compact", "from_to") == "from_to"
        self._native = _native.Encoding(variant, planes, from_to, bool(counts))
        self.observation, self.counts = observation, bool(counts)
        self._arguments = (variant, observation, actions, *[True] * self.counts)
        self.variant: str = self._native.variant
        self.observation_shape: tuple[int, ...] = tuple(self._native.shape)
        self.num_actions: int = self._native.actions

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoding, self._arguments

    def __repr__(self) -> str:
        return f"Encoding{self._arguments}"

    def _new_board(self) -> BaseBoard:
        return _by_variant[self.variant]()

    def encode(self, board: BaseBoard) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """A board's observation, and its mask of legal actions."""
        observations, masks = self._native.encode([board])
        return observations[0], masks[0]

    def encode_many(
        self, boards: Iterable[BaseBoard]
    ) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """The same with a row for each board."""
        return self._native.encode(boards)

    def moves(self, board: BaseBoard) -> dict[int, Move]:
        """A board's legal moves by their actions."""
        return dict(self._native.moves(board))

    def decode(self, board: BaseBoard, action: SupportsIndex) -> Move:
        """The move for an action. Raise ValueError if it is not legal."""
        moves, number = self.moves(board), whole("an action", action, 0, self.num_actions - 1)
        if number not in moves:
            raise ValueError(f"action {action} is not legal; the legal actions are {sorted(moves)}")
        return moves[number]

    def _action_of(self, board: BaseBoard, move: Move | str) -> int:
        """Raise ValueError if the move is not legal."""
        trial = board.copy()
        trial.push(move)
        played, moves = trial.pop(), self.moves(board)
        ends = played.square_list[0], played.square_list[-1]
        alike = [a for a, own in moves.items() if (own.square_list[0], own.square_list[-1]) == ends]
        return next((action for action in alike if moves[action] == played), alike[0])

    def swap_observations(self, observations: ArrayLike) -> NDArray[np.float32]:
        """Observations as the other side sees them: colours swapped, and the board turned."""
        array, shape = as_array(observations), self.observation_shape
        if array.shape[-len(shape) :] != shape:
            raise ValueError(f"an observation has the shape {shape}, and these {array.shape}")
        order = [2, 3, 0, 1, 4, 5, 7, 6] if self.counts else [2, 3, 0, 1]
        planes = array.reshape(-1, len(order), int(np.prod(shape)) // len(order))
        return planes[:, order, ::-1].reshape(array.shape).astype(np.float32)

    def swap_actions(self, actions: ArrayLike) -> NDArray[np.int64]:
        """Actions as the other side sees them. For masks that is `masks[..., ::-1]`."""
        array = as_array(actions)
        if array.dtype.kind not in "iu" or ((array < 0) | (array >= self.num_actions)).any():
            raise ValueError(f"actions are whole numbers from 0 to {self.num_actions - 1}")
        return self.num_actions - 1 - array.astype(np.int64)
