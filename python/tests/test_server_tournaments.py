"""Formats, openings, clocks and rated games, over HTTP."""

import pytest
from arena_host import eventually, refusal

from draughts import AlphaBetaEngine, arena

BOTS = ["random", "greedy", "engine:level=1", "engine:level=2", "engine:level=3"]


def played(host, form):
    """The report of a tournament of built-in players, and the records of its games."""
    made = host.agent().post("/api/tournaments", form | {"size": len(form["players"])})
    path = f"/api/tournaments/{made['tournamentId']}"
    host.restart()
    eventually(lambda: host.get(path)["status"] == "finished", 120)
    report = host.get(path)
    return report, [host.get(f"/api/matches/{game['matchId']}") for game in report["games"]]


@pytest.mark.parametrize(("openings", "plies"), [("ballots", 3), (" Random:4", 4)])
def test_a_swiss_plays_each_opening_with_both_colours(host, openings, plies):
    form = {"format": "swiss", "rounds": 3, "openings": openings, "clock": "5+3", "players": BOTS}
    report, games = played(host, form)
    assert (len(games), len(report["byes"]), report["clock"]) == (12, 3, "5m+3s")
    assert {(game["presetMoves"], game["rated"]) for game in games} == {(plies, True)}
    starts = [game["moves"][plies - 1]["fen"] for game in games]
    assert starts[::2] == starts[1::2] and len(set(starts)) > 1
    assert sum(row["points"] for row in report["standings"]) == 12 + 3 * 2


def test_games_from_given_positions_are_not_rated(host):
    fens = ["W:W14:B9", "B:W14:B9"]
    form = {"format": "gauntlet", "gamesPerPair": 4, "openings": fens, "players": BOTS[:3]}
    report, games = played(host, form)
    assert [game["startFen"] for game in games] == [fens[0]] * 4 + [fens[1]] * 4
    assert [(row["place"], row["points"]) for row in report["standings"]] == [
        (1, 4),
        (2, 2),
        (2, 2),
    ]
    assert host.get("/api/leaderboard")["ratings"] == []


def test_bad_settings_are_refused_with_their_cause(host, tmp_path):
    (tmp_path / "openings.txt").write_text("B:W14:B9\n")
    agent = host.agent()
    for form, cause in [
        ({"format": "knockout"}, "round-robin, gauntlet or swiss"),
        ({"format": "swiss", "rounds": -1}, "rounds"),
        ({"format": "swiss", "rounds": 4, "size": 4}, "1 to 3 rounds"),
        ({"openings": "openings.txt"}, "a list of FENs"),
        ({"openings": 4}, "a list of FENs"),
        ({"openings": "random:101"}, "up to 100"),
        ({"openings": "ballots", "gameId": "russian"}, "use random:N"),
        ({"openings": []}, "1 to 200"),
        ({"openings": ["B:W14:B9", "nonsense"]}, "opening 2"),
        ({"openings": ["B:W14:B"]}, "over before it begins"),
        ({"clock": "0/5m"}, "40/5m"),
    ]:
        status, body = agent.call("POST", "/api/tournaments", form)
        assert status == 400 and cause in body["details"], (form, body)
    assert host.get("/api/tournaments")["tournaments"] == []


def test_a_bridge_plays_a_clock_with_periods(host, damier):
    agent = host.agent()
    match = agent.begin(agent.id, "random", clock="2/1m")
    done = damier.run("bridge", host.url, "greedy", "--key", agent.key, "--match", match)
    assert done.returncode == 0, done.stderr
    clock = host.finished(match)["clock"]
    assert clock["control"] == "2/1m" and clock["dark"] > 120_000


def test_rated_games_against_a_level(host, damier):
    before = host.get("/api/leaderboard?gameId=checkers")["levels"]
    assert [level["agentId"] for level in before] == [f"engine:level={n}" for n in range(1, 9)]
    against = ("bridge", host.url, "random,name=ann", "--rated", "--against")
    assert damier.run(*against, "engine:level=1", "--games", 6).returncode == 0
    assert "a level" in damier.run(*against, "greedy").stderr
    arena.play(AlphaBetaEngine(), host.url, against="engine:level=2", rated=True)
    after = host.get("/api/leaderboard?gameId=checkers")
    [ann] = [row for row in after["ratings"] if row["name"] == "ann"]
    assert (len(after["ratings"]), after["levels"]) == (2, before)
    assert ann["games"] == 6 and ann["ratingError"] < 1000
    agent = host.agent()
    invitation = {"players": [agent.id, None], "rated": True}
    assert refusal(agent.call("POST", "/api/invitations", invitation)) == (400, "invalid_request")
