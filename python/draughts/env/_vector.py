"""Many games in one call."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from draughts import _native
from draughts.boards import BaseBoard
from draughts.env._checks import as_array, one_of, packed, seed_or_fresh, whole
from draughts.env._encoding import Encoding

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

MAX_PLIES = 500
_MAX_ENVS = 1_000_000
_MAX_RANDOM_PLIES = 100


class VecEnv:
    """`num_envs` games that move together, in Rust and without the GIL.

    You move for both sides, unless there is an `opponent`: "random", "greedy", "engine:depth=4",
    "mcts:simulations=100" and so on. Then you have the `side` that moves "first" or "second", or
    one drawn at "random" for each game, and each step includes the reply.

    A game starts from `fen`, with `random_plies` played at random, and is cut off after
    `max_plies`. `observation` and `actions` choose the `Encoding`. A `seed` gives the same games on
    any number of `threads`, by default one for each core. Every call returns new arrays, which
    `torch.from_numpy` takes without a copy.
    """

    def __init__(
        self,
        variant: str = "checkers",
        num_envs: int = 1,
        *,
        seed: int | None = None,
        threads: int | None = None,
        observation: Literal["flat", "planes"] = "flat",
        actions: Literal["compact", "from_to"] = "compact",
        opponent: str | None = None,
        side: Literal["first", "second", "random"] = "random",
        max_plies: int = MAX_PLIES,
        fen: str | None = None,
        random_plies: int = 0,
    ) -> None:
        self.encoding = Encoding(variant, observation, actions)
        self.variant = self.encoding.variant
        self.observation_shape = self.encoding.observation_shape
        self.num_actions = self.encoding.num_actions
        self.num_envs = whole("num_envs", num_envs, 1, _MAX_ENVS)
        self.threads = _native.cores() if threads is None else whole("threads", threads, 1, 256)
        self._batch = _native.Batch(
            self.encoding._native,
            self.num_envs,
            self.threads,
            fen,
            (
                whole("random_plies", random_plies, 0, _MAX_RANDOM_PLIES),
                whole("max_plies", max_plies, 1 if opponent is None else 2, 2**31),
            ),
            None if opponent is None else _native.Opponent(opponent, variant),
            {"first": False, "second": True}.get(one_of("side", side, "first", "second", "random")),
        )
        self._batch.reset(seed_or_fresh(seed))

    def __repr__(self) -> str:
        return f"VecEnv({self.variant!r}, {self.num_envs})"

    def reset(self, seed: int | None = None) -> tuple[Floats, Flags]:
        """Begin every game anew, and return the observations and the masks of legal actions."""
        return self._batch.reset(None if seed is None else seed_or_fresh(seed))

    def observe(self) -> tuple[Floats, Flags]:
        """The observations and masks of the games as they stand."""
        return self._batch.observe()

    def step(self, actions: ArrayLike) -> tuple[Floats, Flags, Floats, Flags, dict[str, Any]]:
        """Play an action in each game: `(observations, masks, rewards, dones, info)`.

        A reward is 1, 0 or -1 for the side that acted. Where `dones` is true, a new game is shown.
        `info["finished"]` lists those games, and `info["last_observations"]` has a row for each.
        `info["truncated"]` says for every game whether it was cut off at `max_plies`.

        An illegal action raises ValueError with the game's index, and no game moves. If the
        opponent fails, that raises RuntimeError, and the games need a `reset`.
        """
        array = as_array(actions)
        if array.shape != (self.num_envs,):
            raise ValueError(
                f"actions has the shape {array.shape}, not ({self.num_envs},):"
                f" give one for each game from 0 to {self.num_envs - 1}"
            )
        if array.dtype.kind not in "iu":
            raise TypeError(f"game 0: an action is an integer, not {array[0]} of {array.dtype}")
        stepped = self._batch.step(packed(array, np.int64))
        info = {"finished": stepped[4], "last_observations": stepped[5], "truncated": stepped[6]}
        return stepped[0], stepped[1], stepped[2], stepped[3], info

    def sample(self) -> NDArray[np.int64]:
        """A random legal action for each game."""
        return self._batch.sample()

    @property
    def turns(self) -> NDArray[np.int8]:
        """Each game's side to move, as the value of its `Color`: -1 for White, 1 for Black."""
        return self._batch.turns()

    @property
    def plies(self) -> NDArray[np.int64]:
        """The plies that each game has had."""
        return self._batch.plies()

    def board(self, index: int) -> BaseBoard:
        """A copy of one game's position, with its draw counts."""
        index = whole("index", index, 0, self.num_envs - 1)
        return self._batch.board(index, self.encoding._new_board())
