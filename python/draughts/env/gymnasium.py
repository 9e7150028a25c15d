"""One agent against an opponent, for Gymnasium: `pip install gymnasium`.

`gymnasium.make("draughts.env.gymnasium:Draughts-v0", variant="russian", opponent="greedy")`
"""

from __future__ import annotations

import copy
from typing import Any, Literal, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from draughts import _native
from draughts.env._checks import integer, one_of, whole
from draughts.env._encoding import Encoding
from draughts.env._episode import RENDER_MODES, Episode
from draughts.env._gymnasium_vector import DraughtsVectorEnv, warn_of_illegal_action
from draughts.env._opponent import Opponent, ask_player, ask_policy, is_policy
from draughts.env._vector import MAX_PLIES, MAX_RANDOM_PLIES

__all__ = ["DraughtsEnv", "DraughtsVectorEnv"]

_Observation = NDArray[np.float32]


class _LegalActions(gymnasium.spaces.Discrete[np.int64]):
    """A discrete space whose samples are, by default, the actions that are legal now."""

    legal: NDArray[np.int8] | None = None

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if probability is not None:
            return super().sample(mask, probability)
        return super().sample(self.legal if mask is None else mask)


class DraughtsEnv(gymnasium.Env[_Observation, np.int64]):
    """A step is your move and the reply. Legal actions are in `info["action_mask"]`.

    Gymnasium requires that any action can be taken, so one that is not legal loses the game and
    sets `info["illegal_action"]`, the first time with a warning. With `illegal="raise"` it raises
    ValueError and changes nothing. The other options are those of `VecEnv`.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        variant: str = "checkers",
        *,
        opponent: Opponent = "random",
        side: Literal["first", "second", "random"] = "first",
        observation: Literal["flat", "planes"] = "flat",
        actions: Literal["compact", "from_to"] = "compact",
        illegal: Literal["lose", "raise"] = "lose",
        max_plies: int = MAX_PLIES,
        render_mode: str | None = None,
        fen: str | None = None,
        random_plies: int = 0,
        counts: bool = False,
    ) -> None:
        self.render_mode = render_mode
        self.encoding = Encoding(variant, observation, actions, counts)
        self._episode = Episode(self.encoding, max_plies, render_mode, fen)
        self._random_plies = whole("random_plies", random_plies, 0, MAX_RANDOM_PLIES)
        self._forfeits = one_of("illegal", illegal, "lose", "raise") == "lose"
        self._has_warned = False
        self._takes_batches = is_policy(opponent)
        is_text = isinstance(opponent, str)
        self._opponent = _native.Opponent(str(opponent), variant) if is_text else opponent
        self._side, self._color = (
            one_of("side", side, "first", "second", "random"),
            self._episode.board.turn,
        )
        self.observation_space = gymnasium.spaces.Box(
            0, 1, self.encoding.observation_shape, np.float32
        )
        self.action_space = self._actions = _LegalActions(self.encoding.num_actions)
        self._actions.legal = self._episode.view(self._color)[1]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Observation, dict[str, Any]]:
        super().reset(seed=seed)
        episode = self._episode
        is_second = self._side == "second" or (
            self._side == "random" and self.np_random.integers(2)
        )
        # An opening that ends the game is drawn again, one ply shorter.
        for random_plies in range(self._random_plies, -1, -1):
            episode.reset()
            for _ in range(random_plies):
                if not episode.over:
                    moves = episode.board.legal_moves
                    episode.play(moves[self.np_random.integers(len(moves))])
            if not episode.over and bool(is_second) == (random_plies % 2 == 0):
                self._reply()
            if not episode.over:
                self._color = episode.board.turn
                return self._show()
        raise ValueError("a game from this start can be over before your first move")

    def step(self, action: SupportsIndex) -> tuple[_Observation, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        action = integer("an action", action)
        if self._forfeits and not episode.over and action not in self.encoding.moves(episode.board):
            if not self._has_warned:
                self._has_warned = True
                warn_of_illegal_action(action)
            episode.forfeited = True
            observation, info = self._show()
            return observation, -1.0, True, False, info | {"illegal_action": True}
        episode.act(action)
        if not episode.over:
            self._reply()
        observation, info = self._show()
        return observation, episode.reward(self._color), episode.terminated, episode.truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that sb3-contrib's MaskablePPO looks for."""
        return self._episode.view(self._color)[1].astype(np.bool_)

    def render(self) -> Any:
        return self._episode.render()

    def _reply(self) -> None:
        seed, board = int(self.np_random.integers(2**63)), self._episode.board
        try:
            if isinstance(self._opponent, _native.Opponent):
                self._episode.play(self._opponent.choose(board, seed, False))
            elif self._takes_batches:
                shown = self.encoding.encode_many([board])
                self._episode.act(ask_policy(self._opponent, *shown, np.zeros(1, np.int64))[0])
            else:
                self._episode.act(ask_player(self._opponent, copy.deepcopy(board), self.encoding))
        except BaseException:
            # Or the next action would move for the opponent.
            self._episode.forfeited = True
            raise

    def _show(self) -> tuple[_Observation, dict[str, Any]]:
        observation, self._actions.legal = self._episode.view(self._color)
        if self.render_mode == "human":
            self.render()
        return observation, {"action_mask": self._actions.legal.copy()}


_ID = "Draughts-v0"
# What only a vector of single environments can do.
_SINGLE_OPTIONS = ("render_mode", "max_episode_steps", "disable_env_checker")


def _make_vector(num_envs: int, **options: Any) -> gymnasium.vector.VectorEnv[Any, Any, Any]:
    single = {name: options.pop(name) for name in _SINGLE_OPTIONS if name in options}
    if any(single.values()):
        return gymnasium.make_vec(_ID, num_envs, "sync", **single, **options)
    return DraughtsVectorEnv(num_envs=num_envs, **options)


class _SpecArguments(dict[str, Any]):
    """Has `make_vec` fall back to a vector of single environments when it is given `wrappers` or
    `vector_kwargs`. It refuses those for an id with a vector entry point, but first offers them as
    defaults to `pop` on its own copy of the spec's arguments."""

    spec: gymnasium.envs.registration.EnvSpec

    def pop(self, key: str, /, *default: Any) -> Any:
        value = super().pop(key, *default)
        if key in ("wrappers", "vector_kwargs") and value:
            self.spec.vector_entry_point = None
        return value


def _register() -> None:
    gymnasium.register(
        _ID, f"{__name__}:DraughtsEnv", vector_entry_point=f"{__name__}:_make_vector"
    )
    arguments = _SpecArguments()
    arguments.spec = gymnasium.spec(_ID)
    arguments.spec.kwargs = arguments


_register()
