"""One agent against a built-in player, for Gymnasium: `pip install gymnasium`.

`gymnasium.make("draughts.env.gymnasium:Draughts-v0", variant="russian", opponent="greedy")`
"""

from __future__ import annotations

import warnings
from typing import Any, Literal, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from draughts import _native
from draughts.env._checks import integer, one_of
from draughts.env._encoding import Encoding
from draughts.env._table import RENDER_MODES, Table
from draughts.env._vector import MAX_PLIES

__all__ = ["DraughtsEnv"]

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
    ValueError and changes nothing.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        variant: str = "checkers",
        *,
        opponent: str = "random",
        side: Literal["first", "second", "random"] = "first",
        observation: Literal["flat", "planes"] = "flat",
        actions: Literal["compact", "from_to"] = "compact",
        illegal: Literal["lose", "raise"] = "lose",
        max_plies: int = MAX_PLIES,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = render_mode
        self.encoding = Encoding(variant, observation, actions)
        self._table = Table(self.encoding, max_plies, render_mode)
        self._forfeits = one_of("illegal", illegal, "lose", "raise") == "lose"
        self._has_warned = False
        self._opponent = _native.Opponent(opponent, variant)
        self._side, self._color = (
            one_of("side", side, "first", "second", "random"),
            self._table.board.turn,
        )
        self.observation_space = gymnasium.spaces.Box(
            0, 1, self.encoding.observation_shape, np.float32
        )
        self.action_space = self._actions = _LegalActions(self.encoding.num_actions)
        self._actions.legal = self._table.view(self._color)[1]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._table.reset()
        if self._side == "second" or (self._side == "random" and self.np_random.integers(2)):
            self._reply()
        self._color = self._table.board.turn
        return self._show()

    def step(self, action: SupportsIndex) -> tuple[_Observation, float, bool, bool, dict[str, Any]]:
        table = self._table
        action = integer("an action", action)
        if self._forfeits and not table.over and action not in self.encoding.moves(table.board):
            self._warn_once(action)
            table.forfeited = True
            observation, info = self._show()
            return observation, -1.0, True, False, info | {"illegal_action": True}
        table.act(action)
        if not table.over:
            self._reply()
        observation, info = self._show()
        return observation, table.reward(self._color), table.terminated, table.truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that sb3-contrib's MaskablePPO looks for."""
        return self._table.view(self._color)[1].astype(np.bool_)

    def render(self) -> Any:
        return self._table.render()

    def _warn_once(self, action: int) -> None:
        if not self._has_warned:
            self._has_warned = True
            warnings.warn(
                f"action {action} is not legal, and loses the game, as will any other such action."
                ' Keep to info["action_mask"]: in a vector environment, sample with'
                ' envs.action_space.sample(mask=tuple(info["action_mask"]))',
                RuntimeWarning,
                stacklevel=3,
            )

    def _reply(self) -> None:
        seed = int(self.np_random.integers(2**63))
        try:
            self._table.play(self._opponent.choose(self._table.board, seed))
        except BaseException:
            # Or the next action would move for the opponent.
            self._table.forfeited = True
            raise

    def _show(self) -> tuple[_Observation, dict[str, Any]]:
        observation, self._actions.legal = self._table.view(self._color)
        if self.render_mode == "human":
            self.render()
        return observation, {"action_mask": self._actions.legal.copy()}


gymnasium.register("Draughts-v0", entry_point=f"{__name__}:DraughtsEnv")
