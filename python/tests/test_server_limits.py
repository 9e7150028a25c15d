"""What the arena refuses."""

import contextlib
import select
import socket

import pytest
from arena_host import eventually, move, refusal
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

FORWARDED = {"X-Forwarded-For": "192.0.2.1"}


def test_nothing_sent_runs_a_command_or_names_a_file(host, tmp_path):
    agent, mark = host.agent(), tmp_path / "mark"
    programs = [f"{kind}:touch {mark}" for kind in ("json", "hub", "course", "json,name=a")]
    options = (f"tables={tmp_path}", "threads=8", "depth=40", "level=9", "level=2.5")
    engines = [f"engine:{option}" for option in options]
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
    answers = [dark.call("GET", "/api/health") for _ in range(60)]
    refused = next(body for status, body in answers if status == 429)
    assert refused["error"] == "rate_limited" and 0 < refused["retryAfterMs"] <= 201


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


def test_nobody_can_pass_for_another(host):
    ann = host.agent("ann")
    host.agent("Bill 10")
    invisible = ["\u200b", "ann\u200b", "\u202enna", "a\u00adnn", "ann\u200d", "\u3164", "\u2800"]
    reserved = [
        "engine:level=8",
        "Guest 1234",
        "GUEST 0a1f",
        "RANDOM",
        "Damier level 8",
        "\u0435ngine",
    ]
    alike = ["\u0430nn", "\uff41\uff4e\uff4e", "ANN", "BiII 1O", "Bill\u00a0 10"]
    for names, status in ((invisible, 400), (reserved, 400), (alike, 409)):
        for name in names:
            assert host.call("POST", "/api/agents", {"name": name})[0] == status, ascii(name)
    for alias in ("random,name=ann", "greedy:name=engine:level=8"):
        for path in ("/api/matches", "/api/tournaments"):
            assert ann.call("POST", path, {"players": [alias, "random"]})[0] in (400, 409)
    persian, emoji = "\u0645\u06cc\u200c\u0631\u0648\u0645", "\U0001f469\u200d\U0001f4bb"
    for name in ("Ánn", "anna", "guest house", "engine-1a2b3", "李明", persian, emoji):
        assert host.call("POST", "/api/agents", {"name": name})[0] == 201, ascii(name)


def test_other_sites_pages_are_refused(host):
    for origin in ("https://other.example", "null", "http://127.0.0.1:1", "http://127.0.0.1"):
        headers = {"Origin": origin, "Content-Type": "text/plain"}
        assert refusal(host.call("POST", "/api/guests", {}, None, headers)) == (
            403,
            "foreign_origin",
        )
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://127.0.0.1:{host.port}/ws/watch/x", origin=origin, proxy=None)
    rebound = {"Host": "other.example", "Origin": "http://other.example"}
    for headers in (rebound, rebound | FORWARDED, rebound | {"X-Forwarded-Host": "localhost"}):
        assert refusal(host.call("GET", "/api/games", headers=headers)) == (403, "foreign_host")
    for name in (f"localhost:{host.port}", "[::1]:8032", "127.0.0.1"):
        headers = {"Host": name, "Origin": f"http://{name}"}
        assert host.call("POST", "/api/guests", {}, None, headers)[0] == 201


@pytest.mark.parametrize(
    ("flags", "headers", "takes_any_name"),
    [
        (["--trust-proxy"], FORWARDED | {"X-Forwarded-Proto": "https"}, True),
        (["--allow-host", "Arena.example"], {}, False),
        (["--trust-proxy", "--allow-host", "arena.example"], FORWARDED, False),
    ],
)
def test_an_arena_is_reached_by_its_name(serve, flags, headers, takes_any_name):
    host = serve(*flags)
    dark, _, match = host.pair()
    own = headers | {"Host": "arena.example", "Origin": "https://arena.example"}
    body = {"sequence": 0, "action": {"type": "resign"}}
    state = host.call("POST", f"/api/matches/{match}/action", body, dark.key, own)[1]["state"]
    scheme = headers.get("X-Forwarded-Proto", "http")
    assert state["replayUrl"] == f"{scheme}://arena.example/game/{match}"
    assert host.call("GET", "/api/games", headers=own | {"Origin": "https://x.example"})[0] == 403
    other = host.call("GET", "/api/games", headers=headers | {"Host": "x.example"})
    assert other[0] == (200 if takes_any_name else 403)


def test_unfinished_uploads_share_a_cap_and_hold_up_no_move(host):
    dark, _, match = host.pair()
    head = b"POST /api/pdn HTTP/1.1\r\nContent-Length: 1048576\r\n\r\n"
    uploads = []
    for _ in range(40):
        uploads.append(socket.create_connection(("127.0.0.1", host.port)))
        with contextlib.suppress(ConnectionError):
            uploads[-1].sendall(head + b" " * 1_048_000)
    eventually(lambda: len(select.select(uploads, [], [], 0)[0]) >= 8)
    assert dark.act(match, 0, move(9, 13))[0] == 200
    for upload in uploads:
        upload.close()
    eventually(lambda: host.call("POST", "/api/pdn", b"1. 11-15 *" + b" " * 50_000)[0] == 200)


def test_games_between_built_in_players_are_bounded(host):
    bots = [f"mcts:simulations={count}" for count in range(1, 65)]
    guest = host.post("/api/guests")["apiKey"]

    def found(players, key=guest):
        return host.call("POST", "/api/tournaments", {"players": bots[:players]}, key)

    assert refusal(found(64)) == (400, "tournament_too_large")
    first = found(50)[1]["tournamentId"]
    assert refusal(found(10)) == (429, "too_many_games")
    assert [found(50, host.agent().key)[0] for _ in range(4)] == [201, 201, 201, 429]
    assert host.call("DELETE", f"/api/tournaments/{first}", key=guest)[0] == 204
    assert found(10)[0] == 201
