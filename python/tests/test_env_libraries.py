"""The environments for PettingZoo and Gymnasium, by those libraries' own tests."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test

from draughts.boards import _by_variant
from draughts.env.pettingzoo import env

GYM = "draughts.env.gymnasium:Draughts-v0"


@pytest.mark.filterwarnings("ignore:Observation")
@pytest.mark.parametrize("variant", _by_variant)
def test_pettingzoo(variant):
    api_test(env(variant, observation="planes"), num_cycles=100)
    seed_test(lambda: env(variant), num_cycles=30)


def test_pettingzoo_renders_and_rewards_both_sides():
    render_test(env)
    game, returns = env("breakthrough"), {}
    game.reset()
    for agent in game.agent_iter():
        seen, returns[agent], terminated, _, _ = game.last()
        game.step(None if terminated else seen["action_mask"].argmax())
    assert sorted(returns.values()) == [-1, 1]


@pytest.mark.filterwarnings("ignore:action .* is not legal")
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


def test_by_default_an_illegal_action_loses_in_gymnasium_with_one_warning():
    game = gymnasium.make(GYM)
    with pytest.warns(RuntimeWarning, match="not legal.*action_mask") as warned:
        for action in (0, 1, -1, 10**30):
            game.reset()
            _, reward, terminated, _, info = game.step(action)
            assert (reward, terminated, info["illegal_action"]) == (-1, True, True)
    assert len(warned) == 1


@pytest.mark.parametrize("scalar", [np.array, np.uint8, np.int32, int])
def test_any_integer_scalar_is_an_action(scalar):
    game, two = gymnasium.make(GYM), env()
    action = scalar(game.reset()[1]["action_mask"].argmax())
    assert game.step(action)[1:3] == (0, False)
    two.reset()
    two.step(action)
    assert two.agent_selection == "player_1"


@pytest.mark.parametrize("action", [2.5, None, "3", np.array([1, 2]), np.array(3.0)])
def test_what_is_no_integer_raises_and_loses_no_game(action):
    game = gymnasium.make(GYM).unwrapped
    game.reset()
    with pytest.raises(TypeError, match="an action is a whole number"):
        game.step(action)
    assert game.action_masks().sum() == 7


@pytest.mark.filterwarnings("error:action")
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_the_recipe_for_vector_environments_plays_legal_games(mode):
    envs = gymnasium.make_vec(GYM, 2, vectorization_mode=mode)
    _, info = envs.reset(seed=1)
    games = 0
    while games < 6:
        actions = envs.action_space.sample(mask=tuple(info["action_mask"]))
        _, _, terminated, _, info = envs.step(actions)
        assert "illegal_action" not in info
        games += terminated.sum()
    envs.close()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_of_an_environment_plays_on_like_the_original(duplicate):
    def rest(game):
        steps = [game.step(game.action_space.sample())]
        while not steps[-1][2]:
            steps.append(game.step(game.action_space.sample()))
        return [step[0].tolist() for step in steps]

    game = gymnasium.make(GYM, opponent="greedy", illegal="raise")
    game.reset(seed=1)
    game.action_space.seed(1)
    game.step(game.action_space.sample())
    assert rest(duplicate(game)) == rest(game)

    two = env()
    two.reset()
    twin = duplicate(two)
    twin.step(twin.last()[0]["action_mask"].argmax())
    assert (two.agent_selection, twin.agent_selection) == ("player_0", "player_1")


def test_an_opponent_that_fails_raises_and_ends_the_episode(damier, tmp_path):
    built = damier.run("tables", "build", "--variant", "checkers", "--pieces", 2, "--dir", "tables")
    assert built.returncode == 0, built.stderr
    game = gymnasium.make(GYM, opponent=f"engine:depth=1,tables={tmp_path / 'tables'}")
    game.reset()
    (tmp_path / "tables").rename(tmp_path / "away")
    with pytest.raises(RuntimeError, match="the opponent failed"):
        game.step(game.action_space.sample())
    with pytest.raises(ValueError, match="call reset"):
        game.step(game.action_space.sample())
