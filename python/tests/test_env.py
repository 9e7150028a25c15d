"""`VecEnv` against boards that are moved one by one."""

import multiprocessing
import pickle
import sys

import numpy as np
import pytest

from draughts import (
    Board,
    CasualBoard,
    CheckersBoard,
    Color,
    FrisianBoard,
    SpanishBoard,
    TurkishBoard,
)
from draughts.boards import _by_variant
from draughts.env import Encoding, VecEnv
from draughts.mcts import MCTS


def seen_by(board, side, planes=False):
    """An observation, worked out from the board's own list of figures."""
    figures = board.position * side.value
    cells = np.array([figures == figure for figure in (1, 2, -1, -2)], np.float32)
    cells = cells[:, ::-1] if side == Color.BLACK else cells
    if not planes:
        return cells.ravel()
    rows = board.friendly_form.reshape(board.shape) * side.value
    rows = np.rot90(rows, 2) if side == Color.BLACK else rows
    return np.array([rows == figure for figure in (1, 2, -1, -2)], np.float32)


def play(env, steps):
    return [env.step(env.sample()) for _ in range(steps)]


def same(runs, others):
    return all(
        np.array_equal(a, b)
        for one, other in zip(runs, others, strict=True)
        for a, b in zip(one[:4], other[:4], strict=True)
    )


@pytest.mark.parametrize("variant", _by_variant)
@pytest.mark.parametrize("observation", ["flat", "planes"])
def test_games_follow_the_rules_of_a_board(variant, observation):
    env = VecEnv(variant, 3, seed=1, observation=observation, max_plies=150)
    boards, planes = [_by_variant[variant]() for _ in range(3)], observation == "planes"
    (observations, masks), ends = env.reset(), 0
    for _ in range(320):
        actions, movers = env.sample(), [board.turn for board in boards]
        assert list(env.turns) == [side.value for side in movers]
        for board, seen, mask, action in zip(boards, observations, masks, actions, strict=True):
            assert np.array_equal(seen, seen_by(board, board.turn, planes))
            assert mask.sum() == len(board.legal_moves) and mask[action]
            board.push(env.encoding.decode(board, action))
        observations, masks, rewards, dones, info = env.step(actions)
        assert list(dones) == [board.game_over or len(board.history) == 150 for board in boards]
        assert list(info["finished"]) == list(np.flatnonzero(dones)) and not rewards[~dones].any()
        for index, last in zip(info["finished"], info["last_observations"], strict=True):
            board, boards[index] = boards[index], _by_variant[variant]()
            winner = board.outcome and board.outcome.winner
            assert rewards[index] == (0 if not winner else 1 if winner == movers[index] else -1)
            assert info["truncated"][index] == (not board.game_over)
            assert np.array_equal(last, seen_by(board, board.turn, planes))
            ends += 1
    assert ends >= 6 and env.board(0).fen == boards[0].fen


@pytest.mark.parametrize("actions", ["compact", "from_to"])
@pytest.mark.parametrize(
    ("variant", "fen"),
    [
        ("international", "W:WK28,K33,K39,K44,K47,K48,36:B1,2,K5,K6,K16"),
        ("frisian", "B:WK46,K50,41,45:BK1,K2,K3,K4,K5,6"),
        ("english", "B:WK32:BK1,K2,K3,K4,K9,K10,K11,K12,K17,K18,K19,K20"),
        ("turkish", "W:WK57,K50,K43,K36:B14,15"),
        ("canadian", "W:WK39,K46,K67,K72:B1,2,K6"),
    ],
)
def test_positions_with_very_many_moves(variant, fen, actions):
    env = VecEnv(variant, 30, seed=1, fen=fen, actions=actions, max_plies=9)
    masks = env.reset()[1]
    assert masks[0].sum() > 32
    for _ in range(30):
        boards, chosen = [env.board(index) for index in range(30)], env.sample()
        for board, mask, action in zip(boards, masks, chosen, strict=True):
            assert set(np.flatnonzero(mask)) == set(env.encoding.moves(board))
            board.push(env.encoding.decode(board, action))
        _, masks, _, dones, _ = env.step(chosen)
        assert all(env.board(index).fen == boards[index].fen for index in np.flatnonzero(~dones))


@pytest.mark.parametrize(
    ("variant", "fen", "moves"),
    [
        ("english", "W:WK29:BK4", "29-25 4-8 25-29 8-4"),
        ("turkish", "W:W49,56:B9,16", "49-50 9-10 50-49 10-9"),
    ],
)
def test_a_repetition_ends_a_game(variant, fen, moves):
    env = VecEnv(variant, fen=fen)
    for text in moves.split() * 2:
        action = next(
            a for a, move in env.encoding.moves(env.board(0)).items() if str(move) == text
        )
        _, _, rewards, dones, info = env.step([action])
    assert (rewards[0], dones[0], info["truncated"][0]) == (0, True, False)


@pytest.mark.parametrize(
    "board",
    [
        Board.from_fen("W:WK4:B13,20,32,37"),
        CheckersBoard.from_fen("B:W6,7,14,15,22,23:B2"),
        Board.from_fen("W:WK46,K50,K5:B7,8,9,10,17,18,19,20,27,28,29,30,37,38,39,40"),
        FrisianBoard.from_fen("W:WK46:B12,13,14,22,23,24,32,33,34"),
        CasualBoard.from_fen("B:W6,7,14,15,22,23:B2,4"),
        SpanishBoard.from_fen("B:W10,11,18,19,26,27:B31"),
        TurkishBoard.from_fen("W:WK57:B41,34,44,K59"),
    ],
)
def test_compact_actions_lose_no_capture_and_from_to_loses_the_twins(board):
    moves = Encoding(board.VARIANT).moves(board)
    assert set(moves.values()) == set(board.legal_moves) and len(moves) > 1
    assert set(Encoding(board.VARIANT, actions="from_to").moves(board)) == {
        index if board.turn == Color.WHITE else len(board.position) ** 2 - 1 - index
        for index in np.flatnonzero(board.legal_moves_mask())
    }
    for action, move in moves.items():
        env = VecEnv(board.VARIANT, fen=board.fen, max_plies=1)
        (after := board.copy()).push(move)
        assert np.array_equal(
            env.step([action])[4]["last_observations"][0], seen_by(after, after.turn)
        )


@pytest.mark.parametrize("observation", ["flat", "planes"])
def test_the_colour_swap(observation):
    encoding = Encoding("international", observation)
    board, mirrored = Board.from_fen("W:W32,K40:B7,19"), Board.from_fen("B:W44,32:B19,K11")
    (seen, mask), (twin, twin_mask) = encoding.encode(board), encoding.encode(mirrored)
    assert np.array_equal(seen, twin) and np.array_equal(mask, twin_mask)
    assert np.array_equal(
        encoding.swap_observations(seen), seen_by(board, Color.BLACK, observation == "planes")
    )
    white, black = Board.from_fen("W:WK28:B1"), Board.from_fen("B:WK1:BK28")
    for action, move in encoding.moves(white).items():
        assert str(encoding.decode(black, encoding.swap_actions(action))) == str(move)
    assert pickle.loads(pickle.dumps(encoding)).observation_shape == seen.shape


@pytest.mark.parametrize(
    ("games", "opponent"),
    [(2500, None), (700, "random"), (9, "engine:depth=2"), (5, "mcts:simulations=9")],
)
def test_a_seed_gives_the_same_games_on_any_threads(games, opponent):
    one, three, other = (
        VecEnv("checkers", games, seed=seed, threads=threads, opponent=opponent)
        for seed, threads in ((4, 1), (4, 3), (5, 1))
    )
    first = play(one, 60)
    assert same(first, play(three, 60)) and not same(first, play(other, 60))
    other.reset(seed=4)
    assert same(first, play(other, 60))


def test_rewards_against_an_opponent_are_ours():
    env = VecEnv("checkers", 40, seed=1, opponent="engine:depth=3", side="second")
    steps = play(env, 60)
    results = np.concatenate([rewards[dones] for _, _, rewards, dones, _ in steps])
    assert set(env.turns) == {Color.WHITE.value} and len(results) > 40 and results.mean() < -0.9
    last = np.concatenate([step[4]["last_observations"] for step in steps])
    assert last[:, :64].sum() < last[:, 64:].sum() / 4


def test_random_plies_reach_every_opening():
    env = VecEnv("english", 20_000, seed=1, random_plies=2)
    observations, _ = env.reset()
    assert len(np.unique(observations, axis=0)) == 7 * 7 and set(env.plies) == {2}


@pytest.mark.parametrize("random_plies", [2, 3, 100])
@pytest.mark.parametrize(("side", "turn"), [("first", Color.BLACK), ("second", Color.WHITE)])
def test_a_game_begins_alive_and_on_our_turn_after_random_plies(random_plies, side, turn):
    env = VecEnv("english", 100, seed=1, opponent="random", side=side, random_plies=random_plies)
    for _ in range(40):
        assert set(env.turns) == {turn.value} and env.plies.min() >= min(random_plies, 20)
        assert not any(env.board(game).game_over for game in range(100))
        env.step(env.sample())


def test_bad_actions_name_the_game_and_move_none():
    env = VecEnv("russian", 3000, seed=1, threads=2)
    play(env, 5)
    (before, masks), legal = env.observe(), env.sample()
    for wrong in (masks[2999].argmin(), -1, 65535, 2**40):
        with pytest.raises(ValueError, match=rf"game 2999: action {wrong} is not legal"):
            env.step([*legal[:-1], wrong])
    with pytest.raises(ValueError, match=r"\(3000,\)"):
        env.step(legal[:, None])
    with pytest.raises(TypeError, match="float64"):
        env.step(legal / 1)
    assert np.array_equal(env.observe()[0], before)
    env.step(np.repeat(legal.astype(">i2"), 2)[::2])


@pytest.mark.parametrize(
    "options",
    [
        {"variant": "chess"},
        {"num_envs": 0},
        {"num_envs": 10**12},
        {"threads": 0},
        {"seed": -1},
        {"random_plies": -1},
        {"observation": "3d"},
        {"opponent": "human"},
        {"fen": "B:W18:B"},
        {"fen": "B:W18:B15", "opponent": "random"},
    ],
)
def test_bad_options_are_value_errors(options):
    with pytest.raises(ValueError):
        VecEnv(**options)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_does_not_hang():
    env = VecEnv("checkers", 4096, threads=2)
    play(env, 2)
    worker = multiprocessing.get_context("fork").Process(target=play, args=(env, 5), daemon=True)
    worker.start()
    worker.join(30)
    assert worker.exitcode == 0


def test_an_opponent_that_fails_raises_until_the_games_are_reset(damier, tmp_path):
    built = damier.run("tables", "build", "--variant", "checkers", "--pieces", 2, "--dir", "tables")
    assert built.returncode == 0, built.stderr
    tables, away = tmp_path / "tables", tmp_path / "away"
    env = VecEnv("checkers", 3, opponent=f"engine:depth=1,tables={tables}", side="first")
    actions = env.sample()
    tables.rename(away)
    with pytest.raises(RuntimeError, match=r"game 0: the opponent failed: .*tables"):
        env.step(actions)
    for call in (env.observe, env.sample, lambda: env.step(actions), MCTS(env).search):
        with pytest.raises(RuntimeError, match="call reset"):
            call()
    away.rename(tables)
    env.reset()
    env.step(actions)
    assert env.plies.tolist() == [2, 2, 2]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce RLIMIT_AS")
@pytest.mark.parametrize(
    "call",
    [
        "VecEnv('checkers', 1_000_000, threads=1)",
        "VecEnv('frisian', 50_000, actions='from_to', threads=1)",
        "MCTS(VecEnv('checkers', 1, threads=1), simulations=1_000_000).search()",
    ],
)
def test_running_out_of_memory_raises_memory_error(call, python):
    script = f"""
import resource
from draughts.env import VecEnv
from draughts.mcts import MCTS
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**25,) * 2)
try:
    {call}
except MemoryError:
    print(VecEnv("checkers", 2, threads=1).reset()[1].sum())
"""
    assert python("-c", script) == "14\n"
