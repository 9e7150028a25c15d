import csv
import random
import time

import pytest

from draughts import (
    Agent,
    AgentEngine,
    AlphaBetaEngine,
    BaseAgent,
    Benchmark,
    Board,
    CheckersBoard,
    Color,
    EnglishBoard,
    FryskBoard,
    Move,
    SimpleEngine,
    TurboEngine,
)


class Dice(BaseAgent):
    def __init__(self, name=None):
        super().__init__(name)
        self.rng = random.Random(1)

    def select_move(self, board):
        return self.rng.choice(board.legal_moves)


class Scripted:
    def __init__(self, select_move):
        self.select_move = select_move


def games(stats):
    return [(game.opening, game.final_fen, game.winner) for game in stats.results]


def test_agents_become_engines():
    engine = Dice().as_engine()
    assert isinstance(Scripted(print), Agent) and not isinstance(object(), Agent)
    assert (engine.name, engine.inspected_nodes, repr(engine.agent)) == (
        "Dice",
        0,
        "Dice(name='Dice')",
    )
    move, value = engine.get_best_move(Board(), with_evaluation=True)
    assert (move in Board().legal_moves, value, engine.inspected_nodes) == (True, 0.0, 1)
    with pytest.raises(TypeError, match="select_move"):
        AgentEngine(object())


def test_the_engine_scores_a_win_and_refuses_nonsense():
    found = SimpleEngine(3).get_best_move(EnglishBoard.from_fen("W:WK27:B28"), with_evaluation=True)
    assert found == (Move([26, 31]), 999.0)
    for call in (
        lambda: AlphaBetaEngine().get_best_move(Board.from_fen("B:W19:B")),
        lambda: AlphaBetaEngine(depth_limit=0),
        lambda: AlphaBetaEngine(depth_limit=1000),
        lambda: TurboEngine(time_limit=-1),
        lambda: TurboEngine().get_best_move(EnglishBoard()),
    ):
        with pytest.raises(ValueError):
            call()


def test_a_subclass_is_searched_with_its_own_evaluation():
    class Wants(AlphaBetaEngine):
        def evaluate(self, board):
            return -board.turn.value * float(board[25] == -1)

    class Broken(AlphaBetaEngine):
        def evaluate(self, board):
            raise KeyError("mine")

    assert Wants(1).get_best_move(Board(), True) == (Move([30, 25]), 1.0)
    with pytest.raises(KeyError, match="mine"):
        Broken(4).get_best_move(Board())


def test_a_search_releases_the_gil_and_ctrl_c_stops_it(python):
    script = """
import os, signal, threading, draughts
threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    draughts.AlphaBetaEngine(depth_limit=60).get_best_move(draughts.Board())
except KeyboardInterrupt:
    print("stopped")
"""
    assert python("-c", script) == "stopped\n"


@pytest.mark.parametrize("board_class", [Board, CheckersBoard, FryskBoard])
def test_each_opening_is_new_and_played_with_both_colours(board_class, capsys):
    stats = Benchmark(AlphaBetaEngine(4), Dice(), board_class, games=30, seed=1).run()
    openings = [game.opening for game in stats.results]
    assert openings[::2] == openings[1::2] and len(set(openings)) == 15
    assert [game.e1_color for game in stats.results[:2]] == [Color.WHITE, Color.BLACK]
    assert stats.e1_win_rate > 0.9 and stats.elo_interval[0] < stats.elo_diff
    assert stats.avg_nodes_e1 > stats.avg_nodes_e2 == 1
    assert "Game 30/30: " in capsys.readouterr().out


def test_a_seed_gives_the_same_games_in_any_number_of_processes():
    def run(**options):
        start = [Board().fen]
        return games(Benchmark(Dice(), Dice(), games=8, openings=start, **options).run())

    state = random.getstate()
    assert run(seed=5) == run(seed=5, workers=2) != run(seed=6)
    assert random.getstate() == state
    assert len(set(run(workers=2))) == 8


def test_an_agent_that_cannot_be_pickled_gets_a_warning():
    with pytest.warns(RuntimeWarning, match="one process"):
        stats = Benchmark(Scripted(lambda b: b.legal_moves[0]), Dice(), games=2, workers=2).run()
    assert stats.games == 2


def spin(board):
    while True:
        pass


@pytest.mark.parametrize(
    ("select_move", "reason", "words"),
    [
        (lambda board: 1 / 0, "crash", "ZeroDivisionError"),
        (lambda board: exit(3), "crash", "SystemExit"),
        (lambda board: None, "illegal-move", "expected a Move"),
        (lambda board: Move([0, 49]), "illegal-move", "not legal"),
        (spin, "time", "no move within"),
        (lambda board: time.sleep(30), "time", "no move within"),
    ],
)
def test_a_fault_loses_the_game_and_is_reported(select_move, reason, words):
    faulty = AgentEngine(Scripted(select_move), name="Faulty")
    stats = Benchmark(faulty, Dice(), games=2, move_time=1 if reason == "time" else None).run()
    assert [(game.termination, game.reason) for game in stats.results] == [("error", reason)] * 2
    assert stats.e2_wins == 2
    assert f"Game 1: Dice (0 moves): Faulty failed in {Board().fen} with " in str(stats)
    assert words in str(stats)


def test_an_agent_that_changes_its_board_changes_nothing():
    def vandal(board):
        move = board.legal_moves[0]
        board.push(move)
        board.white_men = board.black_men = 0
        return move

    def run(agent):
        return games(Benchmark(Scripted(agent), AlphaBetaEngine(2), games=4, seed=1).run())

    assert run(vandal) == run(lambda board: board.legal_moves[0])


def test_statistics_are_written_out(tmp_path):
    stats = Benchmark(Dice("=1+1"), Dice("=1+1"), games=3, max_moves=10).run()
    assert (stats.e2_name, stats.draws, stats.elo_diff) == ("=1+1 #2", 3, 0)
    assert stats.model_dump()["results"][0]["termination"] == "max_moves"
    stats.to_csv(tmp_path / "x.csv")
    with stats.to_csv(tmp_path / "x.csv").open() as file:
        assert [row["engine1"] for row in csv.DictReader(file)] == ["'=1+1 #1"] * 2


def test_a_seed_varies_the_opening():
    def first(**options):
        return str(AlphaBetaEngine(4, **options).get_best_move(Board()))

    assert len({first(seed=seed) for seed in range(20)}) > 1
    assert first(seed=3) == first(seed=3) and first() == first()
