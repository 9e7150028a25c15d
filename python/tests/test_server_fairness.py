"""Nobody can spoil another's game."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from arena_host import Agent, eventually, first_move, move, received, refusal

RESIGN = {"type": "resign"}
QUEUE = "/api/matchmaking/queue"
HEAVY = [
    "W:WK17,K46:B3,7,9,14,15,16,18,21,22,23,24,27,29,34,35,36,37,38,40,43,44,K47,K49",
    "W:WK21,K46,K50:B2,7,10,11,12,13,14,15,18,22,23,26,29,31,32,33,34,37,42,44",
]


def guest(host):
    return Agent(host, host.post("/api/guests"))


def own_matches(agent, query=""):
    return agent.host.get(f"/api/agents/me/matches{query}", agent.key)["matches"]


def record_of(agent):
    return agent.host.get(f"/api/matches?player={agent.id}")["matches"]


def ratings(host):
    return host.get("/api/leaderboard")["ratings"]


def play_one(host, match, agents):
    """Makes the next move of a match, and returns who made it."""
    mover = next(agent for agent in agents if agent.state(match)["status"] == "your_turn")
    state = mover.state(match)
    assert mover.act(match, state["sequence"], first_move(state))[0] == 200
    return mover


def test_a_challenge_binds_and_shows_nobody_who_has_not_accepted(host):
    ann, pest = host.agent("ann"), guest(host)
    rushed = pest.begin(ann.id, "random", clock="1ms")
    scripted = pest.begin(ann.id, pest.id, moves=["9-13", "22-18"], clock="1h")
    lost = pest.begin(pest.id, ann.id, fen="B:W14:B9")
    assert pest.act(lost, 0, move(9, 18))[1]["state"]["status"] == "game_over"
    time.sleep(0.2)
    host.restart()
    assert record_of(ann) == host.get("/api/matches")["matches"] == []
    assert "ann" not in host.get(f"/api/matches/{lost}/pdn")
    waiting = [
        (game["matchId"], game["accepted"], game["createdBy"]["id"]) for game in own_matches(ann)
    ]
    assert waiting == [(rushed, False, pest.id), (scripted, False, pest.id)]
    assert ann.state(scripted)["view"]["clock"]["you"] == 3_600_000
    with host.socket("/ws/agent", ann.key) as lobby:
        assert [received(lobby).get("matchId") for _ in range(3)] == [None, rushed, scripted]
    assert host.agent().call("DELETE", f"/api/invitations/{rushed}")[0] == 403
    assert ann.call("DELETE", f"/api/invitations/{rushed}")[0] == 204
    assert host.call("GET", f"/api/matches/{rushed}")[0] == 404
    ann.act(scripted, 2, move(10, 14))
    [shown] = record_of(ann)
    assert (shown["matchId"], shown["createdBy"]["id"]) == (scripted, pest.id)
    assert host.get(f"/api/matches/{scripted}")["presetMoves"] == 2
    assert pest.call("DELETE", f"/api/invitations/{scripted}")[0] == 409


def test_accepting_or_taking_challenges_starts_the_clock(serve):
    host = serve("--abandon-after", "3s")
    ann, bob, cat, pest = (host.agent() for _ in range(4))
    own_matches(bob, "?takesChallenges=true")
    games = [pest.begin(agent.id, pest.id, clock="50ms") for agent in (bob, ann, cat)]
    ann.post(f"/api/invitations/{games[1]}/accept")
    assert [host.finished(game)["result"]["reason"] for game in games] == ["time", "time", "void"]
    assert [len(record_of(agent)) for agent in (bob, ann, cat)] == [1, 1, 0]
    assert {result["outcome"] for result in pest.state(games[2])["results"]} == {"void"}


def test_a_flood_of_invitations_hides_no_other_and_no_rated_game(host):
    ann, bob, pest = host.agent(), host.agent(), guest(host)
    for _ in range(300):
        pest.post("/api/invitations", {"players": [pest.id, None], "invitee": ann.id})
    challenge = bob.begin(ann.id, bob.id)
    version = host.get("/api/agents/me/matches", ann.key)["version"]
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(own_matches, ann, f"?wait=true&version={version}")
        ann.post(QUEUE)
        rated = bob.post(QUEUE)["matchId"]
    shown = [game["matchId"] for game in poll.result()]
    assert len(shown) == 101 and {rated, challenge} <= set(shown)


def test_a_player_who_never_turned_up_moves_no_rating(serve):
    host = serve("--queue-clock", "2s")
    ann, bob = host.agent(), host.agent()
    for plies in (0, 1, 2):
        assert ratings(host) == []
        ann.post(QUEUE)
        match = bob.post(QUEUE)["matchId"]
        for _ in range(plies):
            play_one(host, match, (ann, bob))
        assert host.finished(match)["rated"] == (plies == 2)
    assert len(ratings(host)) == 2


def test_a_resignation_can_name_a_fault(host):
    dark, light, match = host.pair()
    state = dark.act(match, 0, RESIGN | {"reason": "crash"})[1]["state"]
    assert state["view"]["result"] == {"winner": light.id, "reason": "crash"}


def begin_tournament(host, entrants):
    creator = guest(host)
    path = f"/api/tournaments/{creator.post('/api/tournaments')['tournamentId']}"
    for agent in entrants:
        agent.post(f"{path}/join")
    return creator, path


def running_game(agents):
    [game] = own_matches(agents[0])
    for _ in range(2):
        play_one(agents[0].host, game["matchId"], agents)
    return game["matchId"]


@pytest.mark.parametrize("by_order", [False, True])
def test_an_entrant_leaves_or_is_taken_out(host, by_order):
    early, ann, bob = host.agent("early"), host.agent("ann"), host.agent("bob")
    creator, path = begin_tournament(host, [early, ann, bob])
    assert [row["name"] for row in early.post(f"{path}/leave")["standings"]] == ["ann", "bob"]
    creator.post(f"{path}/start")
    match = running_game([ann, bob])
    assert bob.call("POST", f"{path}/leave", {"player": ann.id})[0] == 403
    report = (creator if by_order else ann).post(f"{path}/leave", {"player": ann.id})
    table = [(row["name"], row["points"], row["withdrawn"]) for row in report["standings"]]
    assert (report["status"], table) == ("finished", [("bob", 2, False), ("ann", 0, True)])
    assert host.finished(match)["result"]["winner"] == bob.id
    assert [row["games"] for row in ratings(host)] == ([] if by_order else [1, 1])


def test_the_creator_cancels_and_is_free_to_make_another(serve):
    host = serve("--max-open-games", "1")
    ann, bob = host.agent(), host.agent()
    creator, path = begin_tournament(host, [ann, bob])
    creator.post(f"{path}/start")
    match = running_game([ann, bob])
    assert refusal(creator.call("POST", "/api/tournaments")) == (429, "too_many_games")
    assert ann.call("POST", f"{path}/cancel")[0] == ann.call("DELETE", path)[0] == 403
    assert creator.call("DELETE", path)[0] == 409
    assert creator.post(f"{path}/cancel")["status"] == "cancelled"
    host.restart()
    assert host.finished(match)["result"]["reason"] == "void"
    assert ratings(host) == own_matches(ann) == []
    assert {row["points"] for row in host.get(path)["standings"]} == {0}
    creator.post("/api/tournaments")


@pytest.mark.parametrize("fen", HEAVY)
def test_a_heavy_position_is_played_and_stored(host, fen):
    agent = host.agent()
    match = agent.begin(agent.id, "engine:level=3", gameId="frisian", fen=fen)
    assert refusal(agent.act(match, 0, move(1, 6))) == (400, "invalid_action")
    legal = host.post("/api/positions", {"gameId": "frisian", "fen": fen})["legalMoves"]
    assert len(agent.state(match)["view"]["legalMoves"]) == len(legal)
    agent.play_out(match)
    host.restart()
    assert host.get(f"/api/matches/{match}")["moves"][0]["text"] in {m["text"] for m in legal}


@pytest.mark.parametrize("seed", range(3))
def test_no_key_changes_a_game_that_it_is_not_in(host, seed):
    """Strangers send every route of the OpenAPI description the ids of other people's things."""
    rng = random.Random(seed)
    ann, bob = host.agent(), host.agent()
    creator, path = begin_tournament(host, [ann, bob])
    creator.post(f"{path}/start")
    finished = running_game([ann, bob])
    ann.act(finished, 2, RESIGN)
    games = [finished, running_game([ann, bob])]
    ann.post(QUEUE)
    games += [bob.post(QUEUE)["matchId"], ann.begin(bob.id, ann.id, clock="1h")]
    games.append(ann.begin(ann.id, "random", clock="1h"))

    def facts():
        records = [host.get(f"/api/matches/{game}") for game in games]
        waiting = {"dark": "light", "light": "dark"}
        clocks = [(record.pop("clock") or {}).get(waiting[record["turn"]]) for record in records]
        rated = [row for row in ratings(host) if row["agentId"] in (ann.id, bob.id)]
        return records, clocks, rated, host.get(path), record_of(ann), record_of(bob)

    def running_clock():
        return host.get(f"/api/matches/{games[-1]}")["clock"]["dark"]

    before, began, left = facts(), time.monotonic(), running_clock()
    strangers = [host.agent(), host.agent(), guest(host)]
    ids = [*games, path.rsplit("/", 1)[1], ann.id, bob.id]
    routes = [
        (method.upper(), route)
        for route, methods in host.get("/api/openapi.json")["paths"].items()
        for method in methods
        if method != "get" and route not in ("/api/analysis", "/api/reviews")
    ]
    accepted = set()
    for _ in range(600):
        stranger, (method, route) = rng.choice(strangers), rng.choice(routes)
        people = [ann.id, bob.id, stranger.id, "random", None]
        fields = {
            "players": rng.choices(people, k=2),
            "player": rng.choice(people),
            "invitee": rng.choice([None, None, ann.id]),
            "clock": rng.choice(["1ms", "1h", None]),
            "moves": rng.choice([[], ["9-13", "22-18"]]),
            "rated": rng.random() < 0.2,
            "name": f"stranger {rng.random()}",
            "sequence": rng.randrange(3),
            "action": rng.choice([RESIGN, move(9, 13), move(10, 14), RESIGN | {"reason": "time"}]),
        }
        fields = {name: value for name, value in fields.items() if rng.random() < 0.8}
        target = rng.choice(ids[:8] if rng.random() < 0.5 else ids)
        status, body = stranger.call(method, route.replace("{id}", target), fields)
        assert status < 500, body
        if status < 300:
            accepted.add(route)
            ids += [body[key] for key in ("matchId", "tournamentId") if body and body.get(key)]
    assert {"/api/matches", "/api/invitations", "/api/tournaments", QUEUE} <= accepted
    assert facts() == before
    assert 0 < left - running_clock() <= 1000 * (time.monotonic() - began) + 1
    eventually(lambda: ann.state(games[-1])["status"] == "your_turn")
