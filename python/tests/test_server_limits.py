"""What the arena refuses."""

import socket

import pytest
from arena_host import move, refusal

FORWARDED = {"X-Forwarded-For": "192.0.2.1"}


def test_nothing_sent_runs_a_command_or_names_a_file(host, tmp_path):
    agent, mark = host.agent(), tmp_path / "mark"
    programs = [f"{kind}:touch {mark}" for kind in ("json", "hub", "course", "json,name=a")]
    engines = [f"engine:{o}" for o in (f"tables={tmp_path}", "threads=8", "depth=40", "level=9")]
    for player in [*programs, *engines, "python:os:getcwd", "human", ""]:
        for path in ("/api/matches", "/api/tournaments"):
            answer = agent.call("POST", path, {"players": [player, "random"]})
            assert refusal(answer) == (400, "invalid_player"), player
    assert not mark.exists()
    assert host.get("/api/matches")["matches"] == []


@pytest.mark.parametrize(
    ("path", "body", "status", "hint"),
    [
        ("agents", {"name": "x" * 65}, 400, "64"),
        ("agents", {"name": " "}, 400, "name"),
        ("agents", {"name": "a\nb"}, 400, "name"),
        ("agents", {"name": 7}, 400, "name"),
        ("agents", {"name": "x" * 70_000}, 413, "65536"),
        ("matches", {"players": ["random"]}, 400, "two"),
        ("matches", {"players": ["random"] * 2, "gameId": "chess"}, 400, "frisian"),
        ("matches", {"players": ["random"] * 2, "clock": "soon"}, 400, "5m"),
        ("matches", {"players": ["random"] * 2, "fen": "W:W99:B1"}, 400, "99"),
        ("analysis", {"milliseconds": 60_000}, 400, "2000"),
        ("positions", {"moves": ["9-13"] * 2001}, 400, "2000"),
        ("positions", {"moves": ["11-15", "22-18", "9-13"]}, 400, "compulsory"),
        ("tournaments", {"gamesPerPair": 101}, 400, "100"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_names_what_is_allowed(host, path, body, status, hint):
    answer = host.agent().call("POST", f"/api/{path}", body)
    assert answer[0] == status and hint in answer[1]["details"]


def test_a_host_can_require_a_secret(serve):
    host = serve("--registration-secret", "sesame")
    for path in ("/api/agents", "/api/guests"):
        for wrong in ({}, {"secret": "open"}):
            assert host.call("POST", path, {"name": "ann"} | wrong)[0] == 403
        assert host.call("POST", path, {"name": "ann", "secret": "sesame"})[0] == 201


def test_default_limits_hold_back_only_clients_from_elsewhere(host):
    near, far, wish = host.agent(), host.agent(), {"players": [host.agent().id, "random"]}
    assert {near.call("POST", "/api/matches", wish)[0] for _ in range(300)} == {201}
    answers = [host.call("POST", "/api/matches", wish, far.key, FORWARDED) for _ in range(21)]
    assert [refusal(answer) for answer in answers] == [(201, None)] * 20 + [(429, "too_many_games")]
    assert any(host.call("GET", "/api/games", headers=FORWARDED)[0] == 429 for _ in range(5000))


def test_a_host_can_change_the_limits(serve):
    host = serve("--rate-limit", "5", "--max-open-games", "1")
    dark, _, match = host.pair()
    wish = {"players": [dark.id, "random"]}
    assert refusal(dark.call("POST", "/api/matches", wish)) == (429, "too_many_games")
    dark.act(match, 0, {"type": "resign"})
    assert dark.call("POST", "/api/matches", wish)[0] == 201
    assert (429, "rate_limited") in [refusal(dark.call("GET", "/api/health")) for _ in range(60)]


def test_slow_clients_and_thinking_engines_stall_no_game(host):
    dark, _, match = host.pair()
    thinking = [dark.begin("engine", "engine", gameId="international") for _ in range(4)]
    stalled = [socket.create_connection(("127.0.0.1", host.port)) for _ in range(100)]
    for connection in stalled:
        connection.sendall(b"POST /api/agents HTTP/1.1\r\nContent-Length: 99\r\n\r\n{")
    assert dark.act(match, 0, move(9, 13))[0] == 200
    dark.play_out(dark.begin(dark.id, "greedy"))
    assert all(host.get(f"/api/matches/{game}")["status"] == "running" for game in thinking)
    for connection in stalled:
        connection.close()
