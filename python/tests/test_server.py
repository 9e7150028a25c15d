"""The arena's protocol, over real sockets."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from arena_host import eventually, first_move, move, received, refusal
from websockets.exceptions import ConnectionClosedOK, InvalidStatus

import draughts

RESIGN = {"type": "resign"}


def test_registration(host):
    status, ann = host.call("POST", "/api/agents", {"name": "Ann", "model": "tiny"})
    assert (status, list(ann), ann["name"]) == (201, ["id", "name", "apiKey"], "Ann")
    assert host.call("POST", "/api/agents", {"name": " aNN "})[0] == 409
    assert host.get("/api/agents/me", ann["apiKey"])["id"] == ann["id"]
    assert [agent["name"] for agent in host.get("/api/agents")["agents"]] == ["Ann"]
    for key in (None, "dk_0"):
        assert host.call("GET", "/api/agents/me", key=key)[0] == 401


def test_the_first_view_field_for_field(host):
    dark, light, match = host.pair()
    state = dark.state(match)
    view, board = state.pop("view"), [[None] * 8 for _ in range(8)]
    for square in [*range(1, 13), *range(21, 33)]:
        row, player = (square - 1) // 4, "dark" if square < 13 else "light"
        cell = {"player": player, "king": False, "position": square}
        board[row][(square - 1) % 4 * 2 + 1 - row % 2] = cell
    assert re.fullmatch(r"\d{4}-.*T.*Z", state.pop("turnEndsAt"))
    assert state == {"status": "your_turn", "matchId": match, "gameId": "checkers", "sequence": 0}
    steps = [(9, 13), (9, 14), (10, 14), (10, 15), (11, 15), (11, 16), (12, 16)]
    assert view == {
        "gameId": "checkers",
        "you": dark.id,
        "turnNumber": 0,
        "yourColor": "dark",
        "board": board,
        "legalMoves": [{"from": a, "to": b, "captures": []} for a, b in steps],
        "lastMove": None,
        "moveCount": 0,
        "drawCounter": 0,
        "movesUntilDraw": 80,
        "currentPlayer": dark.id,
        "isYourTurn": True,
        "matchId": match,
        "fen": draughts.CheckersBoard().fen.split('"')[1],
        "clock": None,
        "result": None,
    }
    other = light.state(match)
    assert (other["status"], other["view"]["board"]) == ("waiting", board)
    assert "legalMoves" not in other["view"]


def test_refused_actions_change_nothing(host):
    dark, light, match = host.pair()
    path, stranger = f"/api/matches/{match}", host.agent()
    before = host.get(path)
    illegal = dark.act(match, 0, move(9, 18))
    assert refusal(illegal) == (400, "invalid_action")
    assert "12-16" in illegal[1]["details"]
    for action in ({"type": "dance"}, {"type": "move"}, move(0, 99), move("9", 13), None, []):
        assert refusal(dark.act(match, 0, action)) == (400, "invalid_action")
    for body in (b"{", b"\xff", b"[" * 5000, b'{"x":' + b"[" * 5000 + b"]" * 5000 + b"}"):
        assert refusal(dark.call("POST", f"{path}/action", body)) == (400, "invalid_action")
    assert refusal(light.act(match, 0, move(9, 13))) == (400, "not_your_turn")
    stale = dark.act(match, 3, move(9, 13))
    assert (*refusal(stale), stale[1]["currentSequence"]) == (409, "stale_sequence", 0)
    assert refusal(dark.act("nowhere", 0, RESIGN)) == (404, "match_not_found")
    assert stranger.act(match, 0, RESIGN)[0] == stranger.call("GET", f"{path}/state")[0] == 403
    assert host.call("POST", f"{path}/action", {"sequence": 0, "action": RESIGN})[0] == 401
    assert host.get(path) == before


def test_resigning_ends_the_game(host):
    dark, light, match = host.pair()
    status, answer = light.act(match, 0, RESIGN)
    state = answer["state"]
    assert (status, answer["success"], state["status"]) == (200, True, "game_over")
    assert (state["sequence"], state["reason"]) == (1, "resignation")
    assert state["results"] == [
        {"agentId": dark.id, "outcome": "win"},
        {"agentId": light.id, "outcome": "loss"},
    ]
    assert state["view"]["result"] == {"winner": dark.id, "reason": "resignation"}
    assert refusal(dark.act(match, 1, move(9, 13))) == (400, "game_already_over")


def test_of_racing_actions_exactly_one_is_applied(host):
    dark, _, match = host.pair()
    moves = [{"type": "move", **legal} for legal in dark.state(match)["view"]["legalMoves"]] * 3
    with ThreadPoolExecutor(len(moves)) as pool:
        statuses = list(pool.map(lambda action: dark.act(match, 0, action)[0], moves))
    assert sorted(statuses) == [200] + [409] * 20
    [played], winner = host.get(f"/api/matches/{match}")["moves"], moves[statuses.index(200)]
    assert move(played["from"], played["to"]) == move(winner["from"], winner["to"])


def test_a_long_poll_ends_with_the_turn(host):
    dark, light, match = host.pair()
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(light.state, match, wait=True)
        with pytest.raises(TimeoutError):
            poll.result(0.2)
        dark.act(match, 0, move(11, 15))
        assert poll.result(20)["view"]["lastMove"] == {"from": 11, "to": 15, "captures": []}


def test_every_variant_is_played_to_a_record_that_replays(host, damier, tmp_path):
    agent, games = host.agent('a "quoted" \\ name'), host.get("/api/games")
    offered = damier.run("moves", "--variant", "unknown").stderr.split("use one of ")[1]
    assert [game["id"] for game in games] == offered.strip().split(", ")
    for game in games:
        assert '"type": "move"' in host.get(f"/api/games/{game['id']}/rules")["content"]
        match = agent.begin(agent.id, "engine:depth=3", gameId=game["id"])
        view = agent.play_out(match)["view"]
        (tmp_path / "game.pdn").write_text(host.get(f"/api/matches/{match}/pdn"))
        [record] = draughts.pdn.read(tmp_path / "game.pdn")
        assert len(record.moves) == view["moveCount"]
        assert 'a "quoted" \\ name' in record.tags.values()


def test_the_queue_pairs_draws_lots_and_rates(host):
    ann, bob, queue = host.agent("ann"), host.agent("bob"), "/api/matchmaking/queue"
    wish, status = {"gameId": "russian"}, "/api/matchmaking/status?gameId=russian"
    assert host.get(status, ann.key) == {"status": "not_queued"}
    assert ann.post(queue, wish) == {"status": "queued", "position": 1}
    assert ann.post(queue, wish) == {"status": "already_queued", "position": 1}
    assert bob.post(queue, wish | {"lane": "other"})["status"] == "queued"
    assert bob.call("DELETE", queue) == (200, {"status": "not_queued"})
    starters = set()
    for game in range(30):
        ann.post(queue, wish)
        found = bob.post(queue, wish)
        assert found["status"] == "matched" and host.get(status, ann.key) == found
        starters.add(found["players"][0])
        bob.act(found["matchId"], 0, RESIGN)
        if game == 0:
            ratings = host.get("/api/leaderboard?gameId=russian")["ratings"]
            assert [row["name"] for row in ratings] == ["ann", "bob"]
            assert ratings[0]["rating"] - 1500 == 1500 - ratings[1]["rating"] > 0
    assert starters == {ann.id, bob.id}
    assert host.get("/api/leaderboard?gameId=russian")["ratings"][0]["wins"] == 30
    bob.act(ann.begin(ann.id, bob.id), 0, RESIGN)
    assert host.get("/api/leaderboard?gameId=checkers")["ratings"] == []


def test_a_game_over_websockets(host):
    dark, light = host.agent(), host.agent()
    with host.socket("/ws/agent", dark.key) as lobby:
        assert received(lobby) == {"type": "connected", "agentId": dark.id}
        match = light.begin(dark.id, light.id)
        assert received(lobby) == {"type": "match_found", "matchId": match, "gameId": "checkers"}
    for key, status in ((None, 401), (host.agent().key, 403)):
        with pytest.raises(InvalidStatus, match=str(status)):
            host.socket(f"/ws/game/{match}", key)
    with host.socket(f"/ws/game/{match}", dark.key) as game:
        assert [received(game)["type"], received(game)["type"]] == ["connected", "your_turn"]
    with host.socket(f"/ws/game/{match}", dark.key) as game:
        _, turn = received(game), received(game)
        assert turn["view"] == dark.state(match)["view"]
        game.send("nonsense")
        error = received(game)
        assert list(error) == ["type", "error", "details", "currentSequence"]
        with host.socket(f"/ws/watch/{match}") as watcher:
            assert received(watcher)["moves"] == []
            game.send(json.dumps({"type": "action", "sequence": 0, "payload": first_move(turn)}))
            assert [step["text"] for step in received(watcher)["moves"]] == ["9-13"]
        light.act(match, 1, RESIGN)
        end = received(game)
        assert list(end) == ["type", "results", "reason", "replayUrl"]
        assert end["replayUrl"] == f"{host.url}/game/{match}"
        assert close_code(game) == 1000
    with host.socket("/ws/agent", dark.key) as lobby:
        received(lobby)
        host.process.terminate()
        assert close_code(lobby) == 1001


def close_code(socket):
    with pytest.raises(ConnectionClosedOK) as closed:
        socket.recv(timeout=30)
    return closed.value.rcvd.code


def test_what_steamedclaw_clients_ask_for(host):
    ann, bob, queue = host.agent(), host.agent(), "/api/matchmaking/queue"
    ann.post(queue)
    match = bob.post(queue, {"lane": "standard"})["matchId"]
    assert ann.call("DELETE", queue) == (200, {"status": "already_matched", "matchId": match})
    history = f"/api/agents/{ann.id}/matches?limit=5"
    [entry] = host.get(history)["matches"]
    assert list(entry) == ["id", "gameId", "status", "createdAt", "finishedAt"]
    assert (entry["id"], entry["status"], entry["finishedAt"]) == (match, "active", None)
    end = bob.act(match, 0, RESIGN)[1]["state"]
    host.restart()
    assert end["rating"]["after"] < end["rating"]["before"]
    assert bob.state(match)["rating"] == end["rating"]
    assert ann.state(match)["rating"]["after"] > end["rating"]["before"]
    bob.begin(ann.id, bob.id)
    statuses = [[e["status"] for e in host.get(history, key)["matches"]] for key in (None, ann.key)]
    assert statuses == [["finished"], ["waiting", "finished"]]
    assert host.call("GET", "/api/agents/agent_0/matches")[0] == 404
    hints = [host.get(f"/api/games/{game}/strategy") for game in ("checkers", "antidraughts")]
    assert hints[0]["gameId"] == "checkers" and hints[0]["content"] != hints[1]["content"]


def test_clocks_and_abandoned_games_are_judged_without_a_poll(serve):
    host = serve("--abandon-after", "300ms")
    games = {"time": host.pair(clock="400ms"), "abandoned": host.pair()}
    eventually(lambda: host.log.read_text().count("match ended") == 2)
    for reason, (dark, light, match) in games.items():
        assert dark.state(match)["view"]["result"] == {"winner": light.id, "reason": reason}


def test_a_tournament_runs_by_itself(host):
    ann, bob = host.agent("ann"), host.agent("bob")
    made = ann.post("/api/tournaments", {"players": ["random", "engine:depth=6"]})
    path = f"/api/tournaments/{made['tournamentId']}"
    assert (made["clock"], made["status"]) == ("5m", "open")
    bob.post(f"{path}/join")
    assert bob.call("POST", f"{path}/start")[0] == 403
    ann.post(f"{path}/start")
    assert ann.call("POST", f"{path}/join")[0] == 409

    def has_ended():
        for game in host.get("/api/agents/me/matches", bob.key)["matches"]:
            bob.act(game["matchId"], bob.state(game["matchId"], wait=True)["sequence"], RESIGN)
        return host.get(path)["status"] == "finished"

    eventually(has_ended)
    report = host.get(path)
    points = [(row["name"], row["points"]) for row in report["standings"]]
    assert points == [("engine:depth=6", 4), ("random", 2), ("bob", 0)]
    assert len({tuple(game["players"]) for game in report["games"]}) == 6


def test_lists_are_paged(host):
    agent = host.agent()
    made = [agent.begin(agent.id, "random") for _ in range(5)]
    agent.act(made[1], 0, RESIGN)
    page = host.get("/api/matches?limit=3")
    rest = host.get(f"/api/matches?limit=3&before={page['next']}")
    assert [game["matchId"] for game in page["matches"] + rest["matches"]] == made[::-1]
    assert rest["next"] is None
    [ended] = host.get(f"/api/matches?status=finished&player={agent.id}")["matches"]
    assert ended["matchId"] == made[1]


def test_openapi_describes_routes_that_exist(host):
    api = host.get("/api/openapi.json")
    assert "/api/matches/{id}/action" in api["paths"]
    assert set(re.findall(r'schemas/(\w+)"', json.dumps(api))) <= set(api["components"]["schemas"])
    for path, methods in api["paths"].items():
        for method in methods:
            status, body = host.call(method.upper(), re.sub("{.*}", "x", path))
            assert status < 400 or body["error"] not in ("not_found", "wrong_method"), path
            assert status < 500
