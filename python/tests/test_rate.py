"""`draughts.rate`."""

import dataclasses
import json
import random
import threading

import pytest

import draughts
from draughts import Move


class Randomly:
    def __init__(self):
        self.threads = set()

    def select_move(self, board):
        self.threads.add(threading.get_ident())
        return random.choice(board.legal_moves)


def test_a_random_agent_is_at_zero_and_its_games_follow_from_the_seed():
    agent, state = Randomly(), random.getstate()
    found = draughts.rate(agent, variant="russian", games=60, seed=1, jobs=2)
    assert abs(found.rating) < 1.5 * found.rating_error < 200
    assert (found.player, found.games, found.refused) == ("Randomly", 60, 0)
    assert agent.threads == {threading.get_ident()}
    assert random.getstate() == state
    assert draughts.rate(Randomly(), "russian", games=60, seed=1) == found


def test_a_players_text_is_rated_as_by_the_command(damier):
    found = draughts.rate("greedy", games=6, seed=2, jobs=2)
    said = damier.run("rate", "greedy", "--games", 6, "--seed", 2, "--json").stdout
    assert dataclasses.asdict(found) == json.loads(said)


def test_an_engine_is_far_above_random():
    found = draughts.rate(draughts.AlphaBetaEngine(2), games=12, seed=1)
    assert found.rating - found.rating_error > 500
    assert "Elo in checkers (level" in str(found)


def test_illegal_moves_are_refused_and_put_an_agent_below_the_scale():
    class Cheat:
        def select_move(self, board):
            return Move([0, 31])

    with pytest.warns(UserWarning, match="Cheat lost .* games by a fault"):
        found = draughts.rate(Cheat(), seed=1)
    assert (found.off_scale, found.moves, found.mean_loss) == ("below", 0, None)
    assert found.refused == found.faults == found.games
    assert found.refused_share == 1


@pytest.mark.parametrize("exception", [ZeroDivisionError, KeyboardInterrupt])
def test_an_exception_ends_the_run_at_once(exception):
    class Broken:
        calls = 0

        def select_move(self, board):
            Broken.calls += 1
            raise exception

    with pytest.raises(exception):
        draughts.rate(Broken())
    assert Broken.calls == 1


@pytest.mark.parametrize(
    ("player", "options", "message"),
    [
        ("nobody", {}, "unknown player"),
        ("human", {}, "terminal"),
        ("json:./no-such-program", {}, "cannot play"),
        ("random", {"variant": "chess"}, "unknown variant"),
        ("random", {"games": 0}, "games is from 1"),
        ("random", {"error": float("nan")}, "error is from"),
        ("random", {"jobs": -1}, "jobs is from 1"),
    ],
)
def test_bad_arguments_are_named(player, options, message):
    with pytest.raises(ValueError, match=message):
        draughts.rate(player, **options)
