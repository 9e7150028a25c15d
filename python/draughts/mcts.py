"""Monte Carlo tree search (PUCT) in Rust, guided by your network or by random playouts.

>>> from draughts.env import VecEnv
>>> env = VecEnv("checkers", 64, seed=1)
>>> visits, values = MCTS(env, simulations=100, seed=1).search()
>>> observations, masks, rewards, dones, info = env.step(visits.argmax(axis=1))

A network is a function of a batch of `(observations, masks)`, both NumPy arrays. It returns
`(logits, values)` as arrays or torch tensors: a logit for each action, of which only the legal ones
are read, and a value from -1 to 1 for the side to move.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from draughts import _native
from draughts._attributes import state_with
from draughts.boards import BaseBoard
from draughts.engines import BaseAgent
from draughts.env import Encoding, VecEnv
from draughts.env._checks import packed, seed_or_fresh, whole
from draughts.env._vector import Flags, Floats
from draughts.move import Move

__all__ = ["MCTS", "MCTSAgent", "Network"]

Network = Callable[[Floats, Flags], tuple[Any, Any]]

_MAX_SIMULATIONS = 1_000_000


def _new_trees(
    encoding: Encoding,
    exploration: float,
    noise: float,
    alpha: float,
    seed: int | None,
    threads: int,
) -> _native.BatchedMcts:
    if not (0 <= exploration < math.inf and 0 <= noise <= 1 and 0 < alpha < math.inf):
        raise ValueError("exploration is 0 or more, noise from 0 to 1, and alpha above 0")
    return _native.BatchedMcts(
        encoding._native, exploration, noise, alpha, seed_or_fresh(seed), threads
    )


def _named(games: Any) -> str:
    return f"game {games[0]}" if len(games) == 1 else f"games {games[0]} to {games[-1]}"


def _run(trees: _native.BatchedMcts, network: Network | None) -> tuple[Floats, Floats]:
    if network is None:
        trees.play_out()
    while network is not None and len((leaves := trees.leaves())[0]):
        games, observations, masks = leaves
        try:
            logits, values = network(observations, masks)
            logits, values = packed(logits, np.float32), packed(values, np.float32)
        except Exception as error:
            raise RuntimeError(f"{_named(games)}: the network failed: {error!r}") from error
        if logits.shape != masks.shape or values.shape not in ((len(games),), (len(games), 1)):
            raise ValueError(
                f"{_named(games)}: the network gave logits {logits.shape} and values"
                f" {values.shape}, not {masks.shape} and ({len(games)},)"
            )
        trees.expand(logits, values.ravel())
    return trees.by_action(True), trees.values()


class MCTS:
    """A search of all the games of a `VecEnv` at once, which never changes them.

    The network gets one leaf of each game in a call. `noise` is the share of Dirichlet(`alpha`)
    noise in the root's priors, and `exploration` the weight of priors against values.
    """

    def __init__(
        self,
        env: VecEnv,
        network: Network | None = None,
        *,
        simulations: int = 100,
        exploration: float = 1.5,
        noise: float = 0.0,
        alpha: float = 1.0,
        seed: int | None = None,
    ) -> None:
        self.network = network
        self.simulations = whole("simulations", simulations, 1, _MAX_SIMULATIONS)
        self._env = env
        self._trees = _new_trees(env.encoding, exploration, noise, alpha, seed, env.threads)

    def search(self) -> tuple[Floats, Floats]:
        """Add `simulations` to each game's tree: `(visits, values)`.

        `visits` has a count for each action, and `values` are for the side to move. After a step of
        the environment, the part of each tree that is still ahead is kept, with its counts.
        """
        simulations = whole("simulations", self.simulations, 1, _MAX_SIMULATIONS)
        self._trees.begin(self._env._batch, simulations)
        return _run(self._trees, self.network)

    def action_values(self) -> Floats:
        """The mean value of each action after the last search, and NaN where it was not tried."""
        return self._trees.by_action(False)

    def clear(self) -> None:
        """Forget the trees, as after a change to the network."""
        self._trees.clear()


class MCTSAgent(BaseAgent):
    """The same search as a player of boards. Its network must have been trained on `encoding`,
    which by default is `Encoding(variant)` for the board in hand."""

    def __init__(
        self,
        network: Network | None = None,
        *,
        simulations: int = 1000,
        encoding: Encoding | None = None,
        exploration: float = 1.5,
        seed: int | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.network = network
        self.simulations = whole("simulations", simulations, 1, _MAX_SIMULATIONS)
        self._options = (encoding, exploration, seed)
        self._searches: dict[str, tuple[Encoding, _native.BatchedMcts]] = {}

    def __getstate__(self) -> Any:
        return state_with(self, _searches={})

    def select_move(self, board: BaseBoard) -> Move:
        """The move with the most visits."""
        if board.VARIANT not in self._searches:
            given, exploration, seed = self._options
            encoding = given or Encoding(board.VARIANT)
            self._searches[board.VARIANT] = (
                encoding,
                _new_trees(encoding, exploration, 0, 1, seed, 1),
            )
        encoding, trees = self._searches[board.VARIANT]
        trees.begin_with(board, 1 if len(board.legal_moves) == 1 else self.simulations)
        return encoding.decode(board, _run(trees, self.network)[0].argmax())
