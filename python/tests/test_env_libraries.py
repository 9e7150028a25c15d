"""The environments for PettingZoo and Gymnasium, by those libraries' own tests."""

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test

from draughts.boards import _by_variant
from draughts.env.pettingzoo import env

GYM = "draughts.env.gymnasium:Draughts-v0"


@pytest.mark.filterwarnings("ignore:Observation")
@pytest.mark.parametrize("variant", _by_variant)
def test_pettingzoo(variant):
    api_test(env(variant, observation="planes"), num_cycles=300)
    seed_test(lambda: env(variant), num_cycles=100)


def test_pettingzoo_renders_and_rewards_both_sides():
    render_test(env)
    game, returns = env("breakthrough"), {}
    game.reset()
    for agent in game.agent_iter():
        seen, returns[agent], terminated, _, _ = game.last()
        game.step(None if terminated else seen["action_mask"].argmax())
    assert sorted(returns.values()) == [-1, 1]


@pytest.mark.parametrize("variant", _by_variant)
def test_gymnasium(variant):
    check_env(gymnasium.make(GYM, variant=variant, opponent="greedy").unwrapped)


def test_gymnasium_plays_to_the_end_and_draws_the_board():
    game = gymnasium.make(
        GYM, opponent="engine:depth=4", side="second", illegal="raise", render_mode="rgb_array"
    )
    _, info = game.reset(seed=1)
    game.action_space.seed(1)
    picture = game.render()
    assert (
        picture.shape == (384, 384, 3) and picture[24, 72].max() < 60 < 230 < picture[360, 24].min()
    )
    with pytest.raises(ValueError, match="not legal"):
        game.step(info["action_mask"].argmin())
    while not (step := game.step(game.action_space.sample()))[2]:
        assert step[1] == 0
    assert step[1] == -1


def test_by_default_an_illegal_action_loses_in_gymnasium():
    game = gymnasium.make(GYM)
    _, reward, terminated, _, info = game.step(game.reset()[1]["action_mask"].argmin())
    assert (reward, terminated, info["illegal_action"]) == (-1, True, True)
