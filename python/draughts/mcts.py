"""Monte Carlo tree search (PUCT or Gumbel) in Rust, guided by your network or by random playouts.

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
from numpy.typing import NDArray

from draughts import _native
from draughts._attributes import state_with
from draughts.boards import BaseBoard
from draughts.engines import BaseAgent
from draughts.env import Encoding, VecEnv
from draughts.env._checks import packed, seed_or_fresh, whole
from draughts.env._vector import Flags, Floats
from draughts.move import Move

__all__ = ["MCTS", "GumbelMCTS", "MCTSAgent", "Network"]

Network = Callable[[Floats, Flags], tuple[Any, Any]]


def _new_trees(
    encoding: Encoding,
    puct: tuple[float, float, float, float],
    gumbel: tuple[int, float, float] | None,
    leaves: int,
    seed: int | None,
    threads: int,
) -> _native.BatchedMcts:
    exploration, noise, alpha, minimax = puct
    if not 0 <= minimax <= 1:
        raise ValueError(f"minimax is from 0 to 1, not {minimax}")
    if not (0 <= exploration < math.inf and 0 <= noise <= 1 and 0 < alpha < math.inf):
        raise ValueError("exploration is 0 or more, noise from 0 to 1, and alpha above 0")
    leaves = whole("leaves", leaves, 1, _native.MAX_LEAVES)
    return _native.BatchedMcts(encoding._native, puct, gumbel, leaves, seed_or_fresh(seed), threads)


def _named(games: Any) -> str:
    return f"game {games[0]}" if len(games) == 1 else f"games {games[0]} to {games[-1]}"


def _ask(network: Network, games: Any, observations: Floats, masks: Flags) -> tuple[Floats, Floats]:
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
    return logits, values.ravel()


def _run(trees: _native.BatchedMcts, network: Network | None) -> None:
    if network is None:
        trees.play_out()
    while network is not None and len((leaves := trees.leaves())[0]):
        trees.expand(*_ask(network, *leaves))


class MCTS:
    """A search of all the games of a `VecEnv` at once, which never changes them.

    The network gets up to `leaves` leaves of each game in a call. More than one keeps a GPU busy
    with few games, and makes each simulation a little less well chosen. `noise` is the share of
    Dirichlet(`alpha`) noise in the root's priors, and `exploration` the weight of priors against
    values. `minimax` is the share of a position's value that is its best move's, and not the mean
    of all: with 0.5, a short search sees a shot sooner.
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
        leaves: int = 1,
        minimax: float = 0.0,
    ) -> None:
        self.network = network
        self.simulations = whole("simulations", simulations, 1, _native.MAX_SIMULATIONS)
        self._env = env
        self._trees = _new_trees(
            env.encoding, (exploration, noise, alpha, minimax), None, leaves, seed, env.threads
        )

    def search(self) -> tuple[Floats, Floats]:
        """Add `simulations` to each game's tree: `(visits, values)`.

        `visits` has a count for each action, and `values` are for the side to move. After a step of
        the environment, the part of each tree that is still ahead is kept, with its counts.
        """
        return self._search("visits")

    def _search(self, statistic: str) -> tuple[Floats, Floats]:
        simulations = whole("simulations", self.simulations, 1, _native.MAX_SIMULATIONS)
        self._trees.begin(self._env._batch, simulations)
        _run(self._trees, self.network)
        return self._trees.by_action(statistic), self._trees.values()

    def actions(self) -> NDArray[np.int64]:
        """The action that the last search has chosen in each game."""
        return self._trees.actions()

    def choose(self) -> NDArray[np.int64]:
        """Search, and return the `actions`."""
        self.search()
        return self.actions()

    def action_values(self) -> Floats:
        """The mean value of each action after the last search, and NaN where it was not tried."""
        return self._trees.by_action("value")

    def clear(self) -> None:
        """Forget the trees, as after a change to the network."""
        self._trees.clear()


class GumbelMCTS(MCTS):
    """The search of Danihelka et al. (2022), which improves a policy even with few simulations.

    It draws up to `considered` moves by the policy, with Gumbel noise of the scale `noise`, and
    shares the simulations out among them by sequential halving. Learn from the policies of
    `search`, and play `actions`. `value_scale` is the weight of values against logits. With
    `noise=0` it plays its best. Below the root the search is that of `MCTS`.
    """

    def __init__(
        self,
        env: VecEnv,
        network: Network | None = None,
        *,
        simulations: int = 16,
        considered: int = 16,
        value_scale: float = 1.0,
        noise: float = 1.0,
        exploration: float = 1.5,
        seed: int | None = None,
        leaves: int = 1,
        minimax: float = 0.0,
    ) -> None:
        super().__init__(env, network, simulations=simulations)
        if not (0 <= value_scale <= 1e6 and 0 <= noise <= 1e6):
            raise ValueError("value_scale and noise are from 0 to a million")
        gumbel = whole("considered", considered, 1, 2**16), value_scale, noise
        self._trees = _new_trees(
            env.encoding, (exploration, 0, 1, minimax), gumbel, leaves, seed, env.threads
        )

    def search(self) -> tuple[Floats, Floats]:
        """Add `simulations` to each game's tree: `(policies, values)`.

        A policy has a share for each legal action, also for those that were not tried.
        """
        return self._search("policy")


class MCTSAgent(BaseAgent):
    """The same search as a player of boards. Its network must have been trained on `encoding`,
    which by default is `Encoding(variant)` for the board in hand. With `simulations=0` it plays
    the network's likeliest move."""

    _leaves, _minimax = 1, 0.0

    def __init__(
        self,
        network: Network | None = None,
        *,
        simulations: int = 1000,
        encoding: Encoding | None = None,
        exploration: float = 1.5,
        seed: int | None = None,
        name: str | None = None,
        leaves: int = 1,
        minimax: float = 0.0,
    ) -> None:
        super().__init__(name)
        self.network = network
        self.simulations = whole(
            "simulations", simulations, int(network is None), _native.MAX_SIMULATIONS
        )
        self._leaves = whole("leaves", leaves, 1, _native.MAX_LEAVES)
        self._minimax = minimax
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
                _new_trees(
                    encoding, (exploration, 0, 1, self._minimax), None, self._leaves, seed, 1
                ),
            )
        encoding, trees = self._searches[board.VARIANT]
        trees.begin_with(board, 1 if len(board.legal_moves) == 1 else self.simulations)
        if self.simulations == 0 and self.network is not None:
            observations, masks = encoding.encode_many([board])
            (logits,), _ = _ask(self.network, [0], observations, masks)
            legal = np.flatnonzero(masks)
            if np.isnan(logits[legal]).any():
                raise ValueError("the network gave the logit NaN for a legal action")
            return encoding.decode(board, legal[logits[legal].argmax()])
        _run(trees, self.network)
        return encoding.decode(board, trees.actions()[0])
