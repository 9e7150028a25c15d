"""A quick measure of a policy, from many games at once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from draughts.env._vector import VecEnv


def mean_score(env: VecEnv, act: Callable[[], Any]) -> float:
    """The share of the points that the actions from `act` take in each game's first episode.

    The environment needs an opponent. Later episodes do not count, as the short ones would weigh
    too much.

    >>> env = VecEnv("checkers", 100, opponent="engine:level=6", random_plies=2, seed=1)
    >>> mean_score(env, env.sample) < 0.1
    True
    """
    if env.opponent is None:
        raise ValueError("a score needs an environment with an opponent")
    results = np.full(env.num_envs, np.nan)
    while np.isnan(results).any():
        _, _, rewards, dones, _ = env.step(act())
        results = np.where(dones & np.isnan(results), rewards, results)
    return float(results.mean() + 1) / 2
