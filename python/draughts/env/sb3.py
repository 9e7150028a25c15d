"""A `VecEnv` for Stable-Baselines3 and sb3-contrib: `pip install sb3-contrib`.

`MaskablePPO("MlpPolicy", DraughtsVecEnv("checkers", 256, opponent="greedy")).learn(10**6)`
"""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common import vec_env

from draughts.env._opponent import Opponent
from draughts.env._vector import Flags, Floats, VecEnv

__all__ = ["DraughtsVecEnv"]


class DraughtsVecEnv(vec_env.VecEnv):
    """It takes the options of `draughts.env.VecEnv`, which is its `env`. An action that is not
    legal raises ValueError, so use an algorithm that masks them."""

    render_mode = None

    def __init__(
        self,
        variant: str = "checkers",
        num_envs: int = 1,
        *,
        opponent: Opponent = "random",
        **options: Any,
    ) -> None:
        if opponent is None:
            raise TypeError("Stable-Baselines3 needs an opponent: for self-play, give your policy")
        self.env = VecEnv(variant, num_envs, opponent=opponent, **options)
        self._masks, self._actions = self.env.observe()[1], None
        observations = spaces.Box(0, 1, self.env.observation_shape, np.float32)
        super().__init__(self.env.num_envs, observations, spaces.Discrete(self.env.num_actions))

    def reset(self) -> Floats:
        observations, self._masks = self.env.reset(self._seeds[0])
        self._reset_seeds()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Flags, list[dict[str, Any]]]:
        observations, self._masks, rewards, dones, ends = self.env.step(np.asarray(self._actions))
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for game, last in zip(ends["finished"], ends["last_observations"], strict=True):
            infos[game] = {
                "terminal_observation": last,
                "TimeLimit.truncated": bool(ends["truncated"][game]),
            }
        return observations, rewards, dones, infos

    def action_masks(self) -> Flags:
        """The legal actions of each game."""
        return self._masks

    def env_method(self, method_name: str, *_: Any, indices: Any = None, **__: Any) -> Any:
        """The games have one method, `action_masks`."""
        if method_name != "action_masks":
            raise AttributeError(f"the games have no method {method_name!r}, only action_masks")
        return self._masks if indices is None else self._masks[list(self._get_indices(indices))]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """Set an attribute of `env`, such as `opponent`, for all games."""
        setattr(self.env, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""
