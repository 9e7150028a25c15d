"""Environments for reinforcement learning.

>>> env = VecEnv("checkers", 1000, seed=1)
>>> observations, masks = env.reset()
>>> observations, masks, rewards, dones, info = env.step(env.sample())
>>> observations.shape, masks.shape
((1000, 128), (1000, 170))

`draughts.env.pettingzoo`, `draughts.env.gymnasium` and `draughts.env.sb3` have environments for
those libraries.
"""

from draughts.env._encoding import Encoding
from draughts.env._score import mean_score
from draughts.env._vector import VecEnv

__all__ = ["Encoding", "VecEnv", "mean_score"]
