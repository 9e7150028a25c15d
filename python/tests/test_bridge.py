"""Which games a bridge plays, its keys, its faults and its signals, against a real server."""

import json
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from arena_host import eventually

from draughts import arena

# It fails in the way that its first argument names, in views that hold the second.
FAULTY = """
import json, sys, time
for line in sys.stdin:
    view = json.loads(line)
    if not view["legalMoves"]:
        break
    if sys.argv[2] not in line:
        print(json.dumps({"type": "move", **view["legalMoves"][0]}), flush=True)
    elif sys.argv[1] == "crash":
        sys.exit(3)
    elif sys.argv[1] == "time":
        time.sleep(600)
    else:
        print("nonsense", flush=True)
"""


class First:
    def select_move(self, board):
        return board.legal_moves[0]


@pytest.fixture
def bridge(host, damier):
    """Starts bridges for an agent, and ends them after the test."""
    started = []

    def start(agent, player, *flags):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(
            damier.start("bridge", host.url, player, "--key", agent.key, *flags, **pipes)
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def faulty(damier):
    (damier.folder / "faulty.py").write_text(FAULTY)
    return "json:python3 faulty.py"


def listed(agent):
    return agent.host.get("/api/agents/me/matches", agent.key)["matches"]


def accepted(agent):
    return {game["matchId"] for game in listed(agent) if game["accepted"]}


def place(agent):
    return agent.host.get("/api/matchmaking/status", agent.key)["status"]


def meet_in_queue(agent, rival):
    eventually(lambda: place(agent) == "queued")
    return rival.post("/api/matchmaking/queue", {"gameId": "checkers"})["matchId"]


def output(process):
    out, err = process.communicate(timeout=120)
    assert process.returncode == 0, err
    return out


@pytest.mark.parametrize("flag", ["--tournament", "--match", "--against"])
def test_a_bridge_with_games_of_its_own_plays_no_others(host, bridge, flag):
    ann, pest = host.agent(), host.agent()
    challenges = {pest.begin(pest.id, ann.id) for _ in range(17)}
    form = {"players": ["random"], "size": 2, "gamesPerPair": 1}
    value = {
        "--tournament": lambda: pest.post("/api/tournaments", form)["tournamentId"],
        "--match": lambda: pest.post("/api/invitations", {"players": ["random", None]})["matchId"],
        "--against": lambda: "random",
    }[flag]()
    assert output(bridge(ann, "greedy", flag, value)).count(" against random ") == 1
    assert {game["matchId"] for game in listed(ann)} == challenges
    assert not accepted(ann)


def test_stalled_challenges_cost_a_queueing_bridge_nothing(host, bridge):
    ann, friend, rival = host.agent(), host.agent(), host.agent()
    process = bridge(ann, "greedy", "--games", 1)
    pest = host.agent()
    for _ in range(20):
        pest.begin(pest.id, ann.id)
    eventually(lambda: len(accepted(ann)) == 4)
    friend.play_out(friend.begin(friend.id, ann.id))
    for pest in [host.agent() for _ in range(4)]:
        for _ in range(4):
            pest.begin(pest.id, ann.id)
    eventually(lambda: len(accepted(ann)) == 16)
    match = meet_in_queue(ann, rival)
    assert rival.play_out(match)["reason"] not in ("abandoned", "time")
    assert f"{match}: " in output(process)
    assert place(ann) == "not_queued"


def test_faults_in_challenges_do_not_end_a_queueing_bridge(host, bridge, faulty):
    ann, pest, rival = host.agent(), host.agent(), host.agent()
    process = bridge(ann, f"{faulty} crash frisian", "--games", 1)
    for _ in range(4):
        assert pest.play_out(pest.begin(ann.id, pest.id, gameId="frisian"))["reason"] == "crash"
    rushed = pest.begin(ann.id, pest.id, clock="1ms")
    eventually(lambda: pest.call("GET", f"/api/matches/{rushed}/state")[0] == 404)
    assert rival.play_out(meet_in_queue(ann, rival))["reason"] != "crash"
    output(process)


def test_a_waiting_bridge_plays_on_under_4000_invitations(host, bridge):
    ann, pest, friend = host.agent(), host.agent(), host.agent()
    process = bridge(ann, "greedy", "--wait", "--games", 1)
    match = friend.begin(friend.id, ann.id)
    eventually(lambda: match in accepted(ann))
    form = {"players": [pest.id, None], "invitee": ann.id}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: pest.call("POST", "/api/invitations", form), range(4000)))
    friend.play_out(match)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, err, out.count(" against ")) == (0, "", 1)


def test_a_declined_challenge_is_said_and_is_no_error(host, bridge):
    ann, bob = host.agent(), host.agent()

    def decline():
        [game] = eventually(lambda: listed(bob))
        assert bob.call("DELETE", f"/api/invitations/{game['matchId']}")[0] == 204

    process = bridge(ann, "greedy", "--against", bob.id, "--games", 3)
    decline()
    assert "declined" in output(process)
    with ThreadPoolExecutor() as pool, pytest.warns(UserWarning, match="declined"):
        declined = pool.submit(decline)
        assert arena.play(First(), host.url, against=bob.id) == []
    declined.result()


def test_a_cancelled_tournament_ends_its_bridge(host, bridge):
    ann, creator = host.agent(), host.agent()
    tournament = creator.post("/api/tournaments", {})["tournamentId"]
    path = f"/api/tournaments/{tournament}"
    process = bridge(ann, "greedy", "--tournament", tournament)
    eventually(lambda: host.get(path)["standings"])
    creator.post(f"{path}/cancel")
    output(process)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("client", ["command", "python"])
def test_a_signal_leaves_the_queue(host, bridge, client, number):
    ann = host.agent()
    script = (
        "import sys; from draughts import AlphaBetaEngine, arena;"
        "arena.play(AlphaBetaEngine(), sys.argv[1], key=sys.argv[2])"
    )
    if client == "command":
        process = bridge(ann, "greedy")
    else:
        process = subprocess.Popen([sys.executable, "-c", script, host.url, ann.key])
    try:
        eventually(lambda: place(ann) == "queued")
        process.send_signal(number)
        assert (process.wait(30), place(ann)) == (-number, "not_queued")
    finally:
        process.kill()


def test_a_signal_just_after_pairing_moves_no_rating(serve, damier, faulty):
    host = serve("--abandon-after", "3s")
    ann, rival = host.agent("Ann"), host.agent()
    with damier.start("bridge", host.url, f"{faulty} time Ann", "--key", ann.key) as process:
        try:
            match = meet_in_queue(ann, rival)
        finally:
            process.terminate()
    assert rival.play_out(match)["reason"] == "abandoned"
    assert not host.finished(match)["rated"]


def test_another_bridge_of_the_same_agent_keeps_its_place_in_the_queue(host, bridge):
    ann = host.agent()
    bridge(ann, "greedy")
    eventually(lambda: place(ann) == "queued")
    output(bridge(ann, "greedy", "--match", ann.begin("random", ann.id)))
    assert place(ann) == "queued"


def test_a_named_players_key_is_kept(serve, damier):
    host = serve("--registration-secret", "heron")
    file = damier.folder / "config/damier/keys.json"

    def run(*flags):
        return damier.run("bridge", host.url, "greedy:name=Ann", "--against", "random", *flags)

    assert "--secret" in run().stderr
    assert [run("--secret", "heron").returncode, run().returncode] == [0, 0]
    kept = json.loads(file.read_text())
    [entry] = kept["keys"]
    assert (kept["version"], entry["url"], entry["name"]) == (1, host.url, "Ann")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    # A newer key, of another arena that had this URL.
    file.write_text(json.dumps(kept | {"keys": [entry, entry | {"key": "dk_0"}]}))
    assert run().returncode == 0
    file.write_text('{"version": 2}')
    done = run("--secret", "heron")
    assert done.returncode == 1
    assert all(part in done.stderr for part in ("version 2", "is taken", "--key"))
    assert file.read_text() == '{"version": 2}'


@pytest.mark.parametrize("flags", [(), ("--wait",)])
@pytest.mark.parametrize(
    "program", ["./missing", "python3 missing.py", "python3 faulty.py no trial"]
)
def test_a_program_that_cannot_move_does_not_join(host, damier, faulty, program, flags):
    done = damier.run("bridge", host.url, f"json,name=ann:{program}", *flags)
    assert (done.returncode, "ann cannot play" in done.stderr) == (2, True)
    host.agent("ann")


@pytest.mark.parametrize("reason", ["crash", "time", "illegal-move"])
def test_a_fault_is_recorded_with_its_reason(host, bridge, faulty, reason):
    ann = host.agent("Ann")
    process = bridge(ann, f"{faulty} {reason} Ann", "--against", "greedy", "--timeout", "4s")
    assert process.wait(60) == 1
    [game] = host.get("/api/matches")["matches"]
    assert game["result"]["reason"] == reason


def test_a_player_that_keeps_failing_is_not_queued_again(host, bridge, faulty):
    ann, rival = host.agent("Ann"), host.agent()
    process = bridge(ann, f"{faulty} crash Ann")
    for _ in range(3):
        rival.play_out(meet_in_queue(ann, rival))
    assert (process.wait(30), place(ann)) == (1, "not_queued")


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_challenge_that_breaks_a_python_agent_does_not_cost_it_the_rated_game(host):
    class Narrow(First):
        def select_move(self, board):
            assert board.VARIANT == "checkers"
            return super().select_move(board)

    ann, pest, rival = host.agent(), host.agent(), host.agent("rival")

    def others():
        try:
            assert pest.play_out(pest.begin(ann.id, pest.id, gameId="frisian"))["reason"] == "crash"
        finally:
            rival.play_out(meet_in_queue(ann, rival))

    with ThreadPoolExecutor() as pool:
        done = pool.submit(others)
        assert [game.opponent for game in arena.play(Narrow(), host.url, key=ann.key)] == ["rival"]
    done.result()
