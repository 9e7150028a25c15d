"""The engine's commands and options, as a user runs them."""

import json
from itertools import pairwise

import pytest

from draughts import AlphaBetaEngine, EnglishBoard

ENDING = "B:WK32:BK1,K2"


def test_tables_serve_the_commands_and_python(damier):
    assert damier.run("tables", "build", "--pieces", 3).returncode == 0
    probe = json.loads(damier.run("tables", "probe", "--fen", ENDING, "--json").stdout)
    assert probe["result"] == "win"
    said = damier.run("analyse", "--fen", ENDING, "--tables", "tables", "--depth", 1).stdout
    assert f"win in {(probe['plies'] + 1) // 2} for Black" in said
    engine = AlphaBetaEngine(1, tables=damier.folder / "tables")
    assert engine.get_best_move(EnglishBoard.from_fen(ENDING), True)[1] == 1000 - probe["plies"]
    players = ["engine:depth=1,tables=tables", f"hub,depth=1:{damier.binary} hub --tables tables"]
    games, _ = damier.match(*players, "--fen", ENDING, "--variant", "english")
    assert [(game["winner"], game["plies"]) for game in games] == [
        (side, probe["plies"]) for side in (0, 1)
    ]

    (table := damier.folder / "tables/english-0m2k-0m1k.dtb").write_bytes(table.read_bytes()[:-1])
    for command in (["tables", "probe", "--fen", ENDING], ["match", players[0], "random"]):
        done = damier.run(*command)
        assert done.returncode != 0 and table.name in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("tables build --pieces 6 --variant international", "2 to 5"),
        ("tables build --pieces 3 --variant frisian", "limit on a king's moves"),
        ("tables probe --fen B:WK32:BK1", "tables build"),
        ("match engine:weights=missing.bin random", "missing.bin"),
        ("match mcts:simulations=0 random", "1 to 1000000"),
    ],
)
def test_what_cannot_be_done_says_why(damier, arguments, cause):
    done = damier.run(*arguments.split())
    assert done.returncode in (1, 2) and cause in done.stderr


def test_several_lines(damier):
    found = json.loads(damier.run("analyse", "--depth", 5, "--lines", 3, "--json").stdout)
    assert len(found["lines"]) == 3
    assert found["lines"][0] == {"score": found["score"], "pv": found["pv"]}


def test_a_game_is_annotated_and_keeps_what_it_had(damier):
    text = '[GameType "20"] 1. 32-28! {mine} (1. 33-28) 17-22 2. 28x17 11x22 3. 33-28 22x33 4. '
    (damier.folder / "bad.pdn").write_text(text + "31-27 *")
    assert damier.run("analyse", "--pdn", "bad.pdn", "--annotate", "--depth", 4).returncode == 1
    rest = "39x28 19-23 5. 28x19 14x23 6. 34-29 23x34 7. 40x29 20-24 8. 29x20 15x24 9. 35-30 24x35"
    (damier.folder / "game.pdn").write_text(text + rest)
    done = damier.run("analyse", "--pdn", "game.pdn", "--annotate", "--depth", 8)
    assert "32-28!" in done.stdout and "{mine}" in done.stdout and "33-28" in done.stdout
    assert "35-30??" in done.stdout and done.stdout.count("Blunder") == 1
    (damier.folder / "annotated.pdn").write_text(done.stdout)
    assert (
        json.loads(damier.run("pdn", "check", "annotated.pdn", "--json").stdout)[0]["plies"] == 18
    )


def test_each_level_beats_the_one_below_and_tree_search_beats_chance(damier):
    ladder = ["random", *(f"engine:level={level}" for level in range(1, 8))]
    for weak, strong in [*pairwise(ladder), ("random", "mcts:simulations=100")]:
        games, _ = damier.match(strong, weak, "--games", 60, "--seed", 1)
        winners = [game["winner"] for game in games]
        assert winners.count(0) > 1.5 * winners.count(1), strong


def test_the_arena_has_tree_search_and_reads_no_file(host):
    agent = host.agent()
    assert host.finished(agent.begin("mcts:simulations=50", "random"))["moveCount"] > 10
    for player in (
        "engine:tables=.",
        "engine:weights=damier.db",
        "engine:book=damier.db",
        "engine:hash=1GB",
        "engine:nodes=9",
        "mcts:simulations=999999",
    ):
        assert agent.call("POST", "/api/matches", {"players": [player, "random"]})[0] == 400
