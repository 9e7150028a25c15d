"""`Benchmark` as a driver of the tournament that `damier match` plays."""

import json

import pytest

from draughts import (
    AlphaBetaEngine,
    Benchmark,
    BenchmarkStats,
    Board,
    CheckersBoard,
    Color,
    GameResult,
)


class First:
    def select_move(self, board):
        return board.legal_moves[0]


def run(board_class=CheckersBoard, **options):
    return Benchmark(AlphaBetaEngine(3), First(), board_class, verbose=False, **options).run()


@pytest.mark.parametrize(("swap", "distinct"), [(True, 2), (False, 1)])
def test_repeated_games_count_once_in_the_interval(swap, distinct):
    same = {"openings": [CheckersBoard().fen], "swap_colors": swap, "verbose": False}
    few, many = (
        Benchmark(First(), First(), CheckersBoard, games, **same).run() for games in (distinct, 30)
    )
    assert (many.games, many.distinct_games) == (30, distinct)
    assert many.elo_interval == few.elo_interval
    assert f"Repeated games: {30 - distinct}" in str(many) and "Repeated" not in str(few)


def test_the_interval_is_that_of_the_command(damier):
    done = damier.run("match", "greedy", "random", "--games", 40, "--seed", 1, "--json")
    report = json.loads(done.stdout)
    results = []
    for number, game in enumerate(report["games"], 1):
        colors = {game["first"]: Color.WHITE, game["second"]: Color.BLACK}
        color, winner = colors[0], colors.get(game["winner"])
        results.append(GameResult(number, winner, e1_color=color))
    stats = BenchmarkStats("greedy", "random", results)
    greedy = next(player for player in report["players"] if player["name"] == "greedy")
    assert stats.distinct_games == 40
    ends = greedy["elo"] - greedy["elo_error"], greedy["elo"] + greedy["elo_error"]
    assert stats.elo_interval == pytest.approx(ends, abs=0.2)


@pytest.mark.parametrize("board_class", [Board, CheckersBoard])
def test_the_first_engine_has_white_first_whoever_begins(board_class):
    swapped = run(board_class, games=3, max_moves=5, seed=1).results
    assert [game.e1_color for game in swapped] == [Color.WHITE, Color.BLACK, Color.WHITE]
    assert {(game.moves, game.reason) for game in swapped} == {(5, "max-plies")}
    fixed = run(board_class, games=3, max_moves=5, seed=1, swap_colors=False).results
    assert [(game.game_number, game.e1_color) for game in fixed] == [
        (number, Color.WHITE) for number in (1, 2, 3)
    ]
    assert len({game.opening for game in fixed}) == 3


def test_a_subclass_of_the_board_may_end_games_sooner():
    class Short(CheckersBoard):
        plies = 0

        def push(self, move):
            super().push(move)
            self.plies += 1

        @property
        def game_over(self):
            return self.plies >= 7

    assert [game.moves for game in run(Short, games=2, seed=1).results] == [7, 7]


def test_no_games_and_no_limit():
    assert run(games=0).distinct_games == 0
    assert run(games=1, max_moves=10**30).results[0].termination in ("checkmate", "draw")
