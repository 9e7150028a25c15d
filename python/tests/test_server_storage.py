"""Nothing that the arena has acknowledged is lost."""

import fcntl
import http.client
import json
import random
import resource
import shutil
import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from arena_host import eventually, first_move, move, refusal


def stored_moves(host, match):
    return [move(step["from"], step["to"]) for step in host.get(f"/api/matches/{match}")["moves"]]


def test_kill_9_under_load_loses_no_acknowledged_move(host):
    acknowledged, stop = [], threading.Event()

    def keep_playing(agent, rng):
        match = None
        while not stop.is_set():
            try:
                match = match or agent.begin(agent.id, agent.id, gameId="international")
                state = agent.state(match)
                if state["status"] == "game_over":
                    match = None
                    continue
                chosen = rng.choice(state["view"]["legalMoves"])
                status, body = agent.act(match, state["sequence"], {"type": "move", **chosen})
                assert status == 200, body
                acknowledged.append((match, state["sequence"], move(chosen["from"], chosen["to"])))
            except (OSError, http.client.HTTPException, json.JSONDecodeError):
                time.sleep(0.01)

    with ThreadPoolExecutor(16) as pool:
        players = [pool.submit(keep_playing, host.agent(), random.Random(n)) for n in range(16)]
        try:
            for _ in range(12):
                eventually(lambda goal=len(acknowledged) + 150: len(acknowledged) > goal)  # noqa: B008
                host.restart()
        finally:
            stop.set()
    assert [player.result() for player in players] == [None] * 16
    stored = {match: stored_moves(host, match) for match in {game for game, _, _ in acknowledged}}
    assert all(stored[match][sequence] == played for match, sequence, played in acknowledged)


def test_downtime_is_charged_to_no_clock_and_built_in_players_go_on(host):
    dark, light, match = host.pair(clock="3s")
    dark.act(match, 0, move(9, 13))
    bots = dark.begin("random", "random", pace=20)
    host.kill()
    time.sleep(3.1)
    host.start()
    assert light.act(match, 1, move(22, 18))[0] == 200
    assert host.finished(bots)["moveCount"] > 10


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_gives_an_error_and_no_false_acknowledgement(serve):
    host = serve(stderr=subprocess.DEVNULL)
    dark, _, match = host.pair()
    unlimited = resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE, (4096, unlimited[1]))
    assert refusal(dark.act(match, 0, move(9, 13))) == (503, "storage_failed")
    assert host.call("POST", "/api/agents", {"name": "late"})[0] == 503
    assert host.call("GET", "/api/health")[0] == 503
    assert dark.state(match)["sequence"] == 0
    resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE, unlimited)
    assert dark.act(match, 0, move(11, 15))[0] == 200
    assert host.get("/api/health")["status"] == "ok"
    host.restart()
    assert stored_moves(host, match) == [move(11, 15)]


def test_shutdown_is_clean_and_no_key_is_kept(serve, tmp_path):
    host = serve("--log-level", "debug")
    _, light, match = host.pair()
    host.get(f"/api/games?key={light.key}")
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(light.state, match, wait=True)
        time.sleep(0.5)
        host.process.terminate()
        assert (poll.result(10)["status"], host.process.wait(10)) == ("waiting", 0)
    lines = [json.loads(line) for line in host.log.read_text().splitlines()]
    assert "stopped" in json.dumps(lines[-1])
    assert sorted(file.name for file in tmp_path.iterdir()) == ["damier.db", "server.log"]
    assert not any(light.key.encode() in file.read_bytes() for file in tmp_path.iterdir())


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="needs the sqlite3 command")
def test_the_manual_backs_up_every_night_and_restores(host, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/server.md").read_text()
    back_up, restore = (line for line in manual.splitlines() if line.startswith("rm -f"))
    dark, light, match = host.pair()
    for agent, sequence, played in ((dark, 0, move(9, 13)), (light, 1, move(22, 18))):
        agent.act(match, sequence, played)
        subprocess.run(back_up, shell=True, check=True, cwd=tmp_path)
    backup = (tmp_path / "backup.db").read_bytes()
    dark.act(match, 2, move(10, 14))
    host.kill()
    subprocess.run(restore, shell=True, check=True, cwd=tmp_path)
    host.start()
    assert stored_moves(host, match) == [move(9, 13), move(22, 18)]
    assert dark.act(match, 2, move(12, 16))[0] == 200
    assert (tmp_path / "backup.db").read_bytes() == backup


@pytest.mark.parametrize("name", [":memory:", "file:x.db", "file:x.db?mode=memory"])
def test_a_path_is_a_path(serve, tmp_path, name):
    host = serve("--db", name)
    dark, _, match = host.pair()
    dark.act(match, 0, move(9, 13))
    host.restart()
    assert stored_moves(host, match) == [move(9, 13)]
    assert {name, f"{name}.lock"} <= {file.name for file in tmp_path.iterdir()}


def test_the_lock_is_beside_the_database_whatever_it_is_called(host, damier, tmp_path):
    with (tmp_path / "damier.db").open() as database:
        fcntl.flock(database, fcntl.LOCK_EX | fcntl.LOCK_NB)
    (tmp_path / "link.db").symlink_to("damier.db")
    second = damier.run("serve", "--listen", "127.0.0.1:0", "--db", "link.db")
    assert second.returncode == 1 and "another server" in second.stderr


def test_a_job_that_fails_takes_no_other_with_it(host, tmp_path):
    with closing(sqlite3.connect(tmp_path / "damier.db")) as db:
        db.execute(
            "CREATE TRIGGER broken AFTER UPDATE OF reason ON matches"
            " BEGIN SELECT RAISE(FAIL, 'broken'); END"
        )
    agent, _, doomed = host.pair()
    with ThreadPoolExecutor(8) as pool:
        games = [host.pair() for _ in range(40)]
        failures = [pool.submit(agent.act, doomed, 0, {"type": "resign"}) for _ in range(4)]
        moves = []
        for dark, _, match in games:
            moves.append(pool.submit(dark.act, match, 0, move(9, 13)))
            failures.append(pool.submit(agent.act, doomed, 0, {"type": "resign"}))
    assert {answer.result()[0] for answer in failures} == {503}
    assert {answer.result()[0] for answer in moves} == {200}
    host.restart()
    assert host.get(f"/api/matches/{doomed}")["result"] is None
    assert all(stored_moves(host, match) == [move(9, 13)] for _, _, match in games)


def test_a_database_of_version_1_opens_whole(serve, tmp_path):
    with closing(sqlite3.connect(tmp_path / "damier.db")) as db:
        db.executescript((Path(__file__).parent / "arena-1.sql").read_text())
    host, key = serve(), "KEY_1"
    ann = host.get("/api/agents/me", key)
    running, *finished = host.get("/api/matches")["matches"]
    assert (ann["name"], len(finished)) == ("ann", 2)
    assert all(len(stored_moves(host, game["matchId"])) == game["moveCount"] for game in finished)
    assert host.get("/api/leaderboard")["ratings"][0]["name"] == "engine:depth=4"
    assert host.get("/api/tournaments")["tournaments"][0]["status"] == "finished"
    assert host.call("POST", "/api/agents", {"name": "\u0430nn"})[0] == 409
    path = f"/api/matches/{running['matchId']}"
    state = host.get(f"{path}/state?wait=true", key)
    assert host.post(f"{path}/action", {"sequence": 2, "action": first_move(state)}, key)["success"]


def test_a_database_that_cannot_be_used_is_left_alone(host, damier, tmp_path):
    (tmp_path / "notes.txt").write_text("not a database, but worth keeping\n" * 9)
    with closing(sqlite3.connect(tmp_path / "damier.db")) as db:
        db.execute("VACUUM INTO ?", [str(tmp_path / "new.db")])
    for name, statement in (("new", "PRAGMA user_version = 99"), ("other", "CREATE TABLE t (x)")):
        with closing(sqlite3.connect(tmp_path / f"{name}.db")) as db:
            db.execute(statement)
    for name in ("notes.txt", "new.db", "other.db", "damier.db"):
        before = (tmp_path / name).read_bytes()
        done = damier.run("serve", "--listen", "127.0.0.1:0", "--db", name)
        assert done.returncode == 1 and name in done.stderr
        assert (tmp_path / name).read_bytes() == before
