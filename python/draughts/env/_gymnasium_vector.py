"""A `VecEnv` as Gymnasium's `VectorEnv`."""

from __future__ import annotations

import warnings
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from draughts import _native
from draughts.env._checks import one_of
from draughts.env._opponent import Opponent
from draughts.env._vector import Flags, Floats, VecEnv


def warn_of_illegal_action(action: int) -> None:
    warnings.warn(
        f"action {action} is not legal, and loses the game, as will any other such action."
        ' Keep to info["action_mask"]: in a vector environment, sample with'
        ' envs.action_space.sample(mask=tuple(info["action_mask"]))',
        RuntimeWarning,
        stacklevel=3,
    )


class DraughtsVectorEnv(VectorEnv[Floats, NDArray[np.int64], NDArray[Any]]):
    """What `gymnasium.make_vec` gives: many of `DraughtsEnv` at the speed of a `VecEnv`.

    The step after the end of a game ignores its action, and shows the new game.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        variant: str = "checkers",
        num_envs: int = 1,
        *,
        opponent: Opponent = "random",
        side: Literal["first", "second", "random"] = "first",
        illegal: Literal["lose", "raise"] = "lose",
        **options: Any,
    ) -> None:
        if opponent is None:
            raise TypeError("Gymnasium needs an opponent: for self-play, use VecEnv")
        self._env = VecEnv(variant, num_envs, opponent=opponent, side=side, **options)
        self._forfeits = one_of("illegal", illegal, "lose", "raise") == "lose"
        self._has_warned = False
        self.num_envs, self.encoding = self._env.num_envs, self._env.encoding
        self.single_observation_space = spaces.Box(0, 1, self._env.observation_shape, np.float32)
        self.single_action_space = spaces.Discrete(self._env.num_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._rows = np.arange(self.num_envs)
        self._masks = self._env.observe()[1]
        self._ended: Flags = np.zeros(self.num_envs, np.bool_)

    def _info(self, masks: Flags) -> dict[str, Any]:
        self._masks = masks
        return {
            "action_mask": masks.astype(np.int8),
            "_action_mask": np.ones(self.num_envs, np.bool_),
        }

    def reset(
        self, *, seed: int | list[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        if isinstance(seed, list):
            given = [own for own in seed if own is not None]
            seed = int(np.random.default_rng(given).integers(2**63)) if given else None
        super().reset(seed=seed)
        if options and "reset_mask" in options:
            chosen = np.asarray(options["reset_mask"], np.bool_)
            observations, masks, *_ = self._env._step(
                np.where(chosen, _native.RESIGN, _native.WAIT), True
            )
            self._ended &= ~chosen
        else:
            observations, masks = self._env.reset(seed)
            self._ended[:] = False
        return observations, self._info(masks)

    def step(
        self, actions: Any
    ) -> tuple[Floats, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        actions = self._env._read_actions(actions)
        known = actions.clip(0, self._env.num_actions - 1)
        illegal = ~((self._masks[self._rows, known] & (known == actions)) | self._ended)
        commands = np.where(self._ended, _native.WAIT, actions)
        if has_illegal := illegal.any():
            game = illegal.argmax()
            if not self._forfeits:
                raise ValueError(f"game {game}: action {actions[game]} is not legal")
            if not self._has_warned:
                self._has_warned = True
                warn_of_illegal_action(actions[game])
            commands[illegal] = _native.RESIGN
        observations, masks, rewards, self._ended, ends = self._env._step(commands, True)
        observations[ends["finished"]], masks[ends["finished"]] = ends["last_observations"], False
        info, truncated = self._info(masks), ends["truncated"]
        if has_illegal:
            info |= {"illegal_action": illegal, "_illegal_action": illegal.copy()}
        return observations, rewards.astype(np.float64), self._ended & ~truncated, truncated, info

    def action_masks(self) -> Flags:
        """The legal actions of each game."""
        return self._masks.copy()

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """As on a vector of single environments, for `action_masks` and for attributes."""
        if name == "action_masks":
            return tuple(self.action_masks())
        single = getattr(self, f"single_{name}", None)
        return (getattr(self, name) if single is None else single,) * self.num_envs

    get_attr = call
