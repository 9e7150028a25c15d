"""Many games in one call."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from draughts import _native
from draughts.boards import BaseBoard
from draughts.env._checks import as_array, one_of, packed, seed_or_fresh, whole
from draughts.env._encoding import Encoding
from draughts.env._opponent import Opponent, ask_player, ask_policy, is_policy

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Step = tuple[Floats, Flags, Floats, Flags, dict[str, Any]]
Starts = str | BaseBoard | Sequence[str | BaseBoard]

MAX_PLIES = 500
_MAX_ENVS = 1_000_000
MAX_RANDOM_PLIES = 100
_PICKLE_VERSION = 1


class VecEnv:
    """`num_envs` games that move together, in Rust and without the GIL.

    You move for both sides, unless there is an `opponent`: a player's text such as "random" or
    "engine:level=3", an agent, an engine, or a function from `(observations, masks)` to actions.
    Then you have the `side` that moves "first" or "second", or one drawn at "random" for each game,
    and each step includes the reply.

    A game starts from `fen`, which may be a list with one for each game. Then `random_plies` are
    played at random, and it is cut off after `max_plies`. `observation`, `actions` and `counts`
    choose the `Encoding`. A `seed` gives the same games on any number of `threads`, by default one
    for each core. Every call returns new arrays, which `torch.from_numpy` takes without a copy.
    A pickled or copied environment goes on as the original does.
    """

    opponent_games: NDArray[np.int64] = np.zeros(0, np.int64)
    """While an opponent's function runs, the game of each of its rows."""

    def __init__(
        self,
        variant: str = "checkers",
        num_envs: int = 1,
        *,
        seed: int | None = None,
        threads: int | None = None,
        observation: Literal["flat", "planes"] = "flat",
        actions: Literal["compact", "from_to"] = "compact",
        opponent: Opponent | None = None,
        side: Literal["first", "second", "random"] = "random",
        max_plies: int = MAX_PLIES,
        fen: Starts | None = None,
        random_plies: int = 0,
        counts: bool = False,
    ) -> None:
        self.encoding = Encoding(variant, observation, actions, counts)
        self.variant = self.encoding.variant
        self.observation_shape = self.encoding.observation_shape
        self.num_actions = self.encoding.num_actions
        self.num_envs = whole("num_envs", num_envs, 1, _MAX_ENVS)
        self.threads = _native.cores() if threads is None else whole("threads", threads, 1, 256)
        self._fens = self._read_starts(fen)
        self._plies = (
            whole("random_plies", random_plies, 0, MAX_RANDOM_PLIES),
            whole("max_plies", max_plies, 1 if opponent is None else 2, 2**31),
        )
        self._side = one_of("side", side, "first", "second", "random")
        self._opponent = opponent
        self._is_asked = not (opponent is None or isinstance(opponent, str))
        self._batch = self._new_batch()
        self.reset(seed_or_fresh(seed))

    def _read_starts(self, fen: Starts | None) -> list[str]:
        starts = [] if fen is None else [fen] if isinstance(fen, str | BaseBoard) else list(fen)
        if fen is not None and len(starts) not in (1, self.num_envs):
            raise ValueError(f"fen has {len(starts)} starts for {self.num_envs} games")
        for game, start in enumerate(starts):
            if not isinstance(start, str | BaseBoard):
                raise TypeError(f"game {game}: a start is a FEN or a board, not {start!r}")
            if isinstance(start, BaseBoard) and self.variant != start.VARIANT:
                raise ValueError(
                    f"game {game}: the board is of {start.VARIANT}, not of {self.variant}"
                )
        return [start if isinstance(start, str) else start.fen for start in starts]

    def _new_batch(self) -> _native.Batch:
        opponent = self._opponent
        if opponent is not None:
            is_policy(opponent)
        return _native.Batch(
            self.encoding._native,
            self.num_envs,
            self.threads,
            self._fens,
            self._plies,
            _native.Opponent(opponent, self.variant)
            if isinstance(opponent, str)
            else self._is_asked,
            {"first": False, "second": True}.get(self._side),
        )

    def __getstate__(self) -> tuple[Any, ...]:
        attributes = {name: value for name, value in vars(self).items() if name != "_batch"}
        return _PICKLE_VERSION, attributes, self._batch.save()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        if state[0] != _PICKLE_VERSION:
            raise ValueError("this environment was pickled by a later version of Damier")
        vars(self).update(state[1])
        self._batch = self._new_batch()
        self._batch.restore(state[2])

    @property
    def opponent(self) -> Opponent | None:
        """The other side. It can be replaced between steps, and the games go on."""
        return self._opponent

    @opponent.setter
    def opponent(self, opponent: Opponent) -> None:
        if self._opponent is None or opponent is None:
            raise ValueError("an environment keeps whether it has an opponent: make a new one")
        is_policy(opponent)
        if self._is_asked and not isinstance(opponent, str):
            self._opponent = opponent
            return
        version, attributes, games = self.__getstate__()
        changes = {"_opponent": opponent, "_is_asked": not isinstance(opponent, str)}
        changed = VecEnv.__new__(VecEnv)
        changed.__setstate__((version, attributes | changes, games))
        vars(self).update(vars(changed))

    def __repr__(self) -> str:
        return f"VecEnv({self.variant!r}, {self.num_envs})"

    def reset(self, seed: int | None = None, *, fen: Starts | None = None) -> tuple[Floats, Flags]:
        """Begin every game anew, and return the observations and the masks of legal actions.

        A `fen` replaces the starts of these games and of all later ones.
        """
        seed = None if seed is None else seed_or_fresh(seed)
        if fen is not None:
            self._batch.set_starts(fens := self._read_starts(fen))
            self._fens = fens
        shown = self._batch.reset(seed)
        while self._is_asked and (replied := self._let_opponent_move(*shown)):
            shown = replied[0], replied[1]
        return shown

    def _let_opponent_move(self, observations: Floats, masks: Flags) -> list[NDArray[Any]] | None:
        """A step of the games that wait for an opponent in Python, if there are any."""
        self.opponent_games = games = self._batch.awaiting_opponent()
        if not len(games):
            return None
        actions, opponent = np.full(self.num_envs, _native.WAIT), self._opponent
        place = f"games {games[0]} to {games[-1]}"
        try:
            if opponent is not None and is_policy(opponent):
                actions[games] = ask_policy(opponent, observations[games], masks[games], games)
            else:
                for game in games:
                    place = f"game {game}"
                    actions[game] = ask_player(opponent, self.board(game), self.encoding)
        except Exception as error:
            raise RuntimeError(f"{place}: the opponent failed: {error!r}") from error
        return self._batch.step(actions, True)

    def observe(self) -> tuple[Floats, Flags]:
        """The observations and masks of the games as they stand."""
        return self._batch.observe()

    def step(self, actions: ArrayLike) -> Step:
        """Play an action in each game: `(observations, masks, rewards, dones, info)`.

        A reward is 1, 0 or -1 for the side that acted. Where `dones` is true, a new game is shown.
        `info["finished"]` lists those games, and `info["last_observations"]` has a row for each.
        `info["truncated"]` says for every game whether it was cut off at `max_plies`.

        An illegal action raises ValueError with the game's index, and no game moves. If the
        opponent fails, that raises RuntimeError, and the games need a `reset`.
        """
        return self._step(self._read_actions(actions), False)

    def _read_actions(self, actions: ArrayLike) -> NDArray[np.int64]:
        array = as_array(actions)
        if array.shape != (self.num_envs,):
            raise ValueError(
                f"actions has the shape {array.shape}, not ({self.num_envs},):"
                f" give one for each game from 0 to {self.num_envs - 1}"
            )
        if array.dtype.kind not in "iu":
            raise TypeError(f"game 0: an action is an integer, not {array[0]} of {array.dtype}")
        return packed(array, np.int64)

    def _step(self, actions: NDArray[np.int64], some: bool) -> Step:
        """With `some`, an action may be `_native.WAIT` or `_native.RESIGN`."""
        if some:
            self._batch.check_ready()
        observations, masks, rewards, dones, finished, last, cut = self._batch.step(actions, some)
        while self._is_asked and (replied := self._let_opponent_move(observations, masks)):
            observations, masks = replied[:2]
            rewards, dones, cut = rewards + replied[2], dones | replied[3], cut | replied[6]
            order = np.argsort(finished := np.concatenate([finished, replied[4]]))
            finished, last = finished[order], np.concatenate([last, replied[5]])[order]
        info = {"finished": finished, "last_observations": last, "truncated": cut}
        return observations, masks, rewards, dones, info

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


def native_games(
    boards: Iterable[BaseBoard] | VecEnv, variant: str | None = None
) -> tuple[_native.Batch | list[BaseBoard], str]:
    """Games as native code takes them, and their variant: the given one, or that of the first."""
    if isinstance(boards, VecEnv):
        if variant not in (None, boards.variant):
            raise ValueError(f"the environment is of {boards.variant}, not of {variant}")
        boards._batch.check_ready()
        return boards._batch, boards.variant
    if isinstance(boards, BaseBoard | str):
        raise TypeError("boards is a list of boards: put a single one in a list")
    games = list(boards)
    return games, variant or (getattr(games[0], "VARIANT", "checkers") if games else "checkers")
