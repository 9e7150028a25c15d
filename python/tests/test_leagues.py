"""Environments that are saved, start anywhere, and take any opponent."""

import pickle

import gymnasium
import numpy as np
import pytest

import draughts
from draughts.env import VecEnv
from draughts.env.gymnasium import DraughtsVectorEnv

ID = "draughts.env.gymnasium:Draughts-v0"


def first_legal(observations, masks):
    return masks.argmax(axis=1)


@pytest.mark.parametrize("opponent", [None, "random", "engine:level=2", first_legal])
def test_a_pickled_environment_goes_on_identically(opponent):
    env = VecEnv("frisian", 8, seed=1, opponent=opponent, random_plies=3, counts=True)
    for _ in range(30):
        env.step(env.sample())
    copy = pickle.loads(pickle.dumps(env))
    for _ in range(120):
        np.testing.assert_equal(env.step(env.sample()), copy.step(copy.sample()))


def test_each_game_has_its_start():
    fens = ["B:W18:B14", "W:W30:B1"]
    env = VecEnv("english", 2, fen=fens)
    assert [env.board(game).fen for game in range(2)] == [
        draughts.EnglishBoard.from_fen(fen).fen for fen in fens
    ]
    assert list(env.step(env.sample())[2]) == [1, 0]
    with pytest.raises(ValueError, match="game 1"):
        VecEnv("english", 2, fen=[fens[0], "B:W99:B1"])


def test_a_batched_opponent_plays_as_on_a_board_and_can_be_replaced():
    env = VecEnv("checkers", 3, opponent=first_legal, side="first")
    board, actions = env.board(0), env.sample()
    board.push(env.encoding.decode(board, actions[0]))
    board.push(env.encoding.decode(board, first_legal(*env.encoding.encode_many([board]))[0]))
    env.step(actions)
    assert env.board(0).fen == board.fen
    env.opponent = draughts.AlphaBetaEngine(1)
    env.step(env.sample())
    assert list(env.plies) == [4, 4, 4]
    env.opponent = lambda observations, masks: masks.argmin(axis=1)
    with pytest.raises(RuntimeError, match="not legal in game 0"):
        env.step(env.sample())


def test_the_counts_tell_equal_boards_apart():
    for counts in (False, True):
        env = VecEnv("english", 1, fen="B:WK32:BK1", counts=counts)
        before = env.observe()[0].copy()
        for origin, target in ((1, 5), (32, 28), (5, 1), (28, 32)):
            moves = env.encoding.moves(env.board(0))
            env.step([next(a for a, move in moves.items() if str(move) == f"{origin}-{target}")])
        assert np.array_equal(env.observe()[0], before) != counts


def test_the_native_vector_steps_as_single_environments_do():
    native = gymnasium.make_vec(ID, 4, opponent=first_legal)
    single = gymnasium.make_vec(ID, 4, wrappers=[gymnasium.Wrapper], opponent=first_legal)
    assert isinstance(native.unwrapped, DraughtsVectorEnv)
    assert isinstance(single.unwrapped, gymnasium.vector.SyncVectorEnv)
    assert native.metadata["autoreset_mode"] == single.metadata["autoreset_mode"]
    shown, rng, ends = native.reset(seed=1), np.random.default_rng(1), 0
    np.testing.assert_equal(shown, single.reset(seed=1))
    for _ in range(150):
        masks = shown[-1]["action_mask"]
        actions = (masks * (1 + rng.random(masks.shape))).argmax(axis=1)
        shown = native.step(actions)
        np.testing.assert_equal(shown, single.step(actions))
        ends += shown[2].sum()
    assert ends > 4


def test_a_single_environment_takes_a_start_and_random_plies():
    env = gymnasium.make(ID, fen="B:W18:B14")
    assert env.step(env.reset()[1]["action_mask"].argmax())[1:3] == (1, True)
    env = gymnasium.make(ID, random_plies=4)
    assert len({env.reset(seed=seed)[0].tobytes() for seed in range(8)}) > 4


def test_a_benchmark_takes_a_players_text():
    stats = draughts.Benchmark("engine:level=5", "random", games=2).run()
    assert stats.e1_wins == 2
