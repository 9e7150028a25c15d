"""Two agents in turn, for PettingZoo: `pip install pettingzoo`."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from draughts.env._encoding import Encoding
from draughts.env._episode import RENDER_MODES, Episode
from draughts.env._vector import MAX_PLIES
from draughts.models import Color

__all__ = ["DraughtsEnv", "env", "raw_env"]


class DraughtsEnv(AECEnv):
    """`player_0` moves first. An observation is a dict of `observation` and `action_mask`."""

    def __init__(
        self,
        variant: str = "checkers",
        *,
        observation: Literal["flat", "planes"] = "flat",
        actions: Literal["compact", "from_to"] = "compact",
        max_plies: int = MAX_PLIES,
        render_mode: str | None = None,
        fen: str | None = None,
        counts: bool = False,
    ) -> None:
        super().__init__()
        self.metadata = {
            "name": "draughts_v0",
            "render_modes": RENDER_MODES,
            "render_fps": 2,
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.encoding = encoding = Encoding(variant, observation, actions, counts)
        self._episode = Episode(encoding, max_plies, render_mode, fen)
        self.possible_agents = ["player_0", "player_1"]
        first = self._episode.board.turn
        self._sides = {"player_0": first, "player_1": Color(-first.value)}
        self.action_spaces = {agent: spaces.Discrete(encoding.num_actions) for agent in self._sides}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, encoding.observation_shape, np.float32),
                action_mask=spaces.Box(0, 1, (encoding.num_actions,), np.int8),
            )
            for agent in self._sides
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._episode.reset()
        self.agents = list(self.possible_agents)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._take_stock()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        observation, mask = self._episode.view(self._sides[agent])
        return {"observation": observation, "action_mask": mask}

    def step(self, action: Any) -> None:
        if self._episode.over:
            self._was_dead_step(action)
            return
        self._episode.act(action)
        self._take_stock()

    def _take_stock(self) -> None:
        episode = self._episode
        self.agent_selection = next(
            a for a, side in self._sides.items() if side == episode.board.turn
        )
        self.rewards = {agent: episode.reward(side) for agent, side in self._sides.items()}
        self.terminations = dict.fromkeys(self.agents, episode.terminated)
        self.truncations = dict.fromkeys(self.agents, episode.truncated)
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | NDArray[np.uint8] | None:
        return self._episode.render()

    def close(self) -> None:
        """There is nothing to release."""


raw_env = DraughtsEnv
"""The environment without a wrapper, under PettingZoo's usual name."""


def env(variant: str = "checkers", **options: Any) -> Any:
    """A `DraughtsEnv` in PettingZoo's usual check of the order of calls."""
    return OrderEnforcingWrapper(DraughtsEnv(variant, **options))
