"""The bridge, `draughts.arena` and the curl example, against a real server."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from arena_host import eventually, first_move

from draughts import AlphaBetaEngine, arena

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


class First:
    def select_move(self, board):
        return board.legal_moves[0]


@pytest.mark.parametrize(
    ("player", "variant"),
    [
        (f"json:python3 {EXAMPLES}/json/random_player.py", "frisian"),
        (f"course:python3 {EXAMPLES}/course/random_player.py", "checkers"),
        (f"python:{EXAMPLES}/greedy_agent.py:GreedyAgent", "russian"),
    ],
    ids=["json", "course", "python"],
)
def test_the_bridge_plays_any_local_player(host, damier, player, variant):
    wish = ("--against", "engine:depth=4", "--variant", variant)
    done = damier.run("bridge", host.url, player, *wish)
    assert done.returncode == 0, done.stderr
    [game] = host.get("/api/matches")["matches"]
    assert (game["gameId"], game["result"]["reason"]) == (variant, "no-moves")
    assert str(EXAMPLES) not in str(game)


def test_the_bridge_rides_out_restarts(host, damier):
    agent = host.agent()
    match = agent.post("/api/invitations", {"players": [agent.id, None]})["matchId"]
    assert agent.state(match)["status"] == "not_started"
    bridge = damier.start("bridge", host.url, "engine:depth=4", "--match", match)
    try:
        for _ in range(3):
            state = agent.state(match, wait=True)
            assert agent.act(match, state["sequence"], first_move(state))[0] == 200
            host.restart()
        assert agent.play_out(match)["reason"] == "no-moves"
        assert bridge.wait(30) == 0
    finally:
        bridge.kill()


def test_python_agents_meet_in_the_queue(host):
    key = arena.register(host.url, "strong")
    with ThreadPoolExecutor() as pool:
        weak = pool.submit(arena.play, First(), host.url, games=2)
        strong = arena.play(AlphaBetaEngine(), host.url, games=2, key=key)
    assert [game.outcome for game in strong] == ["win", "win"]
    assert [game[1:] for game in weak.result()] == [("strong", "loss", "no-moves")] * 2


def test_a_python_agent_plays_a_tournament(host):
    made = host.agent().post("/api/tournaments", {"players": ["random", "greedy"], "size": 3})
    assert len(arena.play(First(), host.url, tournament=made["tournamentId"])) == 4
    path = f"/api/tournaments/{made['tournamentId']}"
    eventually(lambda: host.get(path)["status"] == "finished")


def test_an_agents_exception_is_raised_and_leaves_its_game_open(host):
    class Broken:
        def select_move(self, board):
            raise KeyError("bug")

    with pytest.raises(KeyError, match="bug"):
        arena.play(Broken(), host.url, against="random")
    assert [game["status"] for game in host.get("/api/matches")["matches"]] == ["running"]
    with pytest.raises(ValueError, match="not known"):
        arena.play(First(), host.url, key="dk_0")
    host.kill()
    with pytest.raises(ConnectionError):
        arena.play(First(), host.url)


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="needs curl and jq")
def test_the_curl_example_plays_a_whole_game(host):
    command = ["bash", EXAMPLES / "curl_game.sh", host.url]
    assert "[Result " in subprocess.check_output(command, text=True, timeout=240)
    assert host.get("/api/matches")["matches"][0]["status"] == "finished"
