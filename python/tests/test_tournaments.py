"""Tournaments with programs in them, through the command."""

import json
import shlex

import pytest

FIRST_MOVE = """
import json, sys
for view in map(json.loads, sys.stdin):
    if view["isYourTurn"]:
        wrong = len(sys.argv) > 1 and "error" not in view
        move = {"from": 1, "to": 1} if wrong else view["legalMoves"][0]
        print(json.dumps({"type": "move", **move}), flush=True)
"""


@pytest.fixture(autouse=True)
def programs(tmp_path):
    (tmp_path / "first.py").write_text(FIRST_MOVE)


def shell(name, script):
    return f"json,name={name}:sh -c {shlex.quote(script)}"


def report(damier, *arguments):
    done = damier.run("match", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def column(found, field):
    return [player[field] for player in found["players"]]


def test_a_sequential_test_of_repeated_games_stops_without_a_verdict(damier):
    players = ("json,name=a:python3 -S first.py", "json,name=b:python3 -S first.py")
    found, said = report(damier, *players, "--sprt", "0,10")
    assert (found["distinct_games"], found["sprt"]["accepted"]) == (2, None)
    assert len(found["games"]) < 100 and "--openings" in said
    assert min(column(found, "elo_error")) > 200
    text = damier.run("match", *players, "--games", 6).stdout
    assert "Only 2 of the 6 games are distinct" in text and "--openings" in text
    varied, said = report(damier, *players, "--games", 6, "--openings", "ballots")
    assert (varied["distinct_games"], said) == (6, "")


@pytest.mark.parametrize(
    "script", ["exit 3", "read view; sleep 99", "while read v; do echo x; done"]
)
def test_two_programs_that_cannot_play_score_nothing(damier, script):
    players = (shell("a", script), shell("b", "read view; exit 4"), "json:python3 -S first.py")
    found, _ = report(damier, *players, "--timeout", "3s", "--jobs", 6)
    assert column(found, "points") == [0, 0, 4]
    assert column(found, "place") == [2, 2, 1]
    assert column(found, "draws") == [0, 0, 0]
    for game in found["games"]:
        assert (game["reason"] == "void") == (2 not in (game["first"], game["second"]))
        assert game["message"]


def test_a_failing_program_is_retired_and_loses_to_everybody(damier, tmp_path):
    tiring = "echo >> runs; [ $(wc -l < runs) -le 3 ] && exec python3 -S first.py; exit 1"
    players = (shell("tiring", tiring), "random", "greedy", "engine:level=1")
    found, _ = report(damier, *players, "--games", 20, "--retire-after", 3, "--seed", 5)
    assert len((tmp_path / "runs").read_text()) < 10
    own = [game for game in found["games"] if 0 in (game["first"], game["second"])]
    assert len(own) == 60 and all(game["winner"] not in (0, None) for game in own)
    assert "retired after 3 faults" in own[-1]["message"]
    assert column(found, "retired") == [True, False, False, False]


def test_a_missing_program_can_be_left_out(damier):
    players = ("random", "json,name=gone:./missing", "greedy")
    refused = damier.run("match", *players)
    assert refused.returncode == 2 and "--skip-broken" in refused.stderr
    found, said = report(damier, *players, "--skip-broken")
    assert column(found, "name") == ["random", "greedy"]
    assert [player["name"] for player in found["skipped"]] == ["gone"] and "gone" in said
    assert damier.run("match", *players[:2], "--skip-broken").returncode == 2


def test_moves_refusals_and_time_are_counted(damier):
    players = ("json:python3 -S first.py wrong", "random")
    found, _ = report(damier, *players, "--max-plies", 11, "--openings", "ballots", "--seed", 1)
    assert (column(found, "moves"), column(found, "refused")) == ([8, 8], [8, 0])
    assert found["players"][0]["seconds"] > 0


def test_formats(damier):
    levels = [f"engine:level={level}" for level in (6, 1, 2, 3, 4)]
    gauntlet, _ = report(damier, *levels, "--format", "gauntlet")
    assert [g["first"] + g["second"] for g in gauntlet["games"]] == [1, 1, 2, 2, 3, 3, 4, 4]
    swiss = (*levels, "--format", "swiss", "--rounds", 3, "--games", 4, "--seed", 2)
    alone, together = (report(damier, *swiss, "--jobs", jobs)[0] for jobs in (1, 5))
    assert alone["games"] == together["games"] and len(alone["games"]) == 24
    assert len({frozenset((game["first"], game["second"])) for game in alone["games"]}) == 6
    assert sum(column(alone, "points")) == 24 + 3 * 4
    for wrong, hint in (("--rounds=6", "1 to 5 rounds"), ("--format=cup", "gauntlet")):
        done = damier.run("match", *levels, wrong, *["--format=swiss"] * ("rounds" in wrong))
        assert done.returncode == 2 and hint in done.stderr


def test_adjudication_shortens_games_and_keeps_their_results(damier):
    match = ("engine:depth=6", "engine:depth=1", "--games", 20, "--openings", "ballots")
    match = (*match, "--variant", "english", "--seed", 3)
    whole, short = (report(damier, *match, *flag)[0]["games"] for flag in ([], ["--adjudicate"]))
    ended = [(a, b) for a, b in zip(whole, short, strict=True) if b["reason"] == "adjudication"]
    assert len(ended) >= 10 and all(b["plies"] < a["plies"] for a, b in ended)
    assert sum(a["winner"] == b["winner"] for a, b in ended) >= len(ended) - 2


def test_tables_end_a_game_whose_result_they_know(damier):
    assert damier.run("match", "random", "random", "--tables", "tables").returncode == 2
    assert damier.run("tables", "build", "--variant", "english", "--pieces", 3).returncode == 0
    for fen, winners in (("W:WK29,K30:BK4", [0, 1]), ("W:WK32:BK1", [None, None])):
        options = ("--variant", "english", "--fen", fen, "--tables", "tables")
        games = report(damier, "random", "random", *options)[0]["games"]
        assert [(g["winner"], g["reason"], g["plies"]) for g in games] == [
            (winner, "adjudication", 1) for winner in winners
        ]
