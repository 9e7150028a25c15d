"""The engine's lines, its labels for batches, and the endgame tables."""

import signal
import subprocess
import sys

import numpy as np
import pytest

import draughts
from draughts import AlphaBetaEngine, Board, EnglishBoard, tables
from draughts.env import VecEnv


def middle_games(count=24):
    env = VecEnv("international", count, seed=3, random_plies=20)
    return [env.board(game) for game in range(count)]


def test_lines_are_legal_and_the_best_comes_first():
    board = Board()
    lines = AlphaBetaEngine(5, hash=4).analyse(board, lines=3)
    assert [line.score for line in lines] == sorted((line.score for line in lines), reverse=True)
    assert len({str(line.moves[0]) for line in lines}) == 3
    for line in lines:
        copy = board.copy()
        for move in line.moves:
            copy.push(move)
        assert line.depth == 5 and len(copy.history) == len(line.moves) > 1


def test_a_limit_of_nodes_replaces_the_default_depth():
    (line,) = AlphaBetaEngine(nodes=100_000).analyse(EnglishBoard())
    assert line.depth > 6 and 20_000 < line.nodes < 110_000


@pytest.mark.parametrize("option", [{"level": 9}, {"nodes": 0}, {"threads": 0}, {"hash": "much"}])
def test_a_wrong_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        AlphaBetaEngine(**option)


def test_labels_depend_on_neither_order_nor_threads():
    boards = middle_games()
    one = draughts.analyse(boards, depth=4, lines="all", threads=1)
    two = draughts.analyse(boards[::-1], depth=4, lines="all", threads=2)
    for name in ("scores", "best", "nodes", "action_scores"):
        np.testing.assert_array_equal(getattr(one, name), getattr(two, name)[::-1])
    masks = one.encoding.encode_many(boards)[1]
    np.testing.assert_array_equal(~np.isnan(one.action_scores), masks)
    np.testing.assert_array_equal(np.nanmax(one.action_scores, axis=1), one.scores)
    np.testing.assert_allclose(one.policy().sum(axis=1), 1, rtol=1e-5)


def test_a_win_a_finished_game_and_a_stranger_in_a_batch():
    won, lost = Board.from_fen("W:W32:B28"), Board.from_fen("W:W32:B28")
    lost.push("32x23")
    labels = draughts.analyse([won, lost], lines="all")
    assert list(labels.scores) == [999, -1000] and labels.best[1] == -1
    assert str(labels.encoding.decode(won, labels.best[0])) == "32x23"
    assert not labels.policy()[1].any()
    with pytest.raises(ValueError, match=r"1.*english"):
        draughts.analyse([won, EnglishBoard()])


def test_ctrl_c_stops_the_labelling():
    program = "from draughts import *; print(flush=True); analyse([Board()] * 99, depth=40)"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as run:
        run.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            run.wait(1)
        run.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in run.communicate(timeout=30)[1]


def test_the_moves_of_the_tables_end_a_game_when_they_say():
    board = EnglishBoard.from_fen("B:WK32:BK1,K2")
    result, plies = tables.probe(board)
    many = tables.probe_many([EnglishBoard(), board])
    assert result == 1 and np.isnan(many.results[0]) and list(many.plies) == [-1, plies]
    for _ in range(plies):
        board.push(tables.best_move(board))
    assert not board.legal_moves and tables.probe(EnglishBoard()) is None
