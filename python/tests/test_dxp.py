"""DamExchange in both directions: with Damier, with pydraughts, and with peers that misbehave."""

import contextlib
import json
import socket
import subprocess
import threading

import pytest

import peers

INTERNATIONAL = ["--variant", "international"]
ACCEPT = f"A{'peer':32}0"


class Line:
    """One end of a connection."""

    def __init__(self, connection):
        self.connection = connection
        connection.settimeout(60)

    def send(self, *messages):
        self.connection.sendall(b"".join(text.encode("latin-1") + b"\0" for text in messages))

    def hear(self):
        """The next message, or "" once the other end has closed."""
        heard = b""
        while (byte := self.connection.recv(1)) not in (b"", b"\0"):
            heard += byte
        return heard.decode()

    def ask(self, color, start="A", limits="001000"):
        self.send(f"R01{'tester':32}{color}{limits}{start}")
        return self.hear()[-1]


class Host:
    def __init__(self, process):
        self.process, self.lines = process, []
        self.address = self.report()["address"]
        self.port = int(self.address.split(":")[1])

    def report(self):
        return json.loads(self.process.stdout.readline())

    def connect(self):
        self.lines.append(Line(socket.create_connection(("127.0.0.1", self.port))))
        return self.lines[-1]


@pytest.fixture
def dxp(damier):
    """Starts `damier dxp` with the given flags."""
    hosts = []

    def start(*flags):
        listen = ["--listen", "127.0.0.1:0"]
        process = damier.start("dxp", *listen, "--json", *flags, stdout=subprocess.PIPE)
        hosts.append(Host(process))
        return hosts[-1]

    yield start
    for host in hosts:
        host.process.kill()
        host.process.communicate()
        for line in host.lines:
            line.connection.close()


@pytest.fixture
def follower():
    """Serves each connection with a function of its `Line`, and gives the player's text."""
    listener = socket.create_server(("127.0.0.1", 0))

    def serve(behave):
        while True:
            try:
                with listener.accept()[0] as connection:
                    behave(Line(connection))
            except OSError:
                if listener.fileno() < 0:
                    return

    def start(behave):
        threading.Thread(target=serve, args=[behave], daemon=True).start()
        return f"dxp:127.0.0.1:{listener.getsockname()[1]}"

    with listener:
        yield start


@pytest.mark.parametrize("variant", ["international", "frysk", "antidraughts"])
def test_both_ends_of_a_match_agree_on_every_game(variant, dxp, damier):
    host = dxp("--depth", 4, "--variant", variant)
    assert host.address.startswith("127.0.0.1:")
    players = [f"dxp,name=remote:{host.address}", "engine:depth=1"]
    options = ["--variant", variant, "--games", 4, "--openings", "random:3", "--log", "log"]
    games, complaints = damier.match(*players, *options)
    reports = [host.report() for _ in games]
    assert complaints == "" and len({report["address"] for report in reports}) == 1
    for game, report in zip(games, reports, strict=True):
        if game["winner"] is not None:
            assert (report["winner"] == report["color"]) == (game["winner"] == 0)
            assert len(report["moves"]) == game["plies"] - 3
    assert any(game["winner"] == 0 for game in games)
    log = min((damier.folder / "log").iterdir()).read_text()
    assert "> R01Damier" in log and "< M" in log and "\0" not in log


@pytest.mark.parametrize("time", [["--move-time", "5ms"], ["--clock", "1m"]])
def test_games_that_the_referee_cuts_short_leave_the_host_ready(time, dxp, damier):
    player = f"dxp:{dxp('--depth', 5).address}"
    options = ["--games", 6, "--jobs", 2, "--max-plies", 11, *time]
    games, _ = damier.match(player, player, *INTERNATIONAL, *options)
    assert {game["reason"] for game in games} == {"max-plies"}


def test_pydraughts_plays_our_host_with_both_colours_and_takes_back(dxp, python):
    script = """
import random, sys
from draughts import BLACK, WHITE, Board
from draughts.engine import DXPEngine
random.seed(1)
options = {"engine-opened": True, "ip": "127.0.0.1", "port": int(sys.argv[1]), "max-moves": 0}
for color in WHITE, BLACK:
    engine, board = DXPEngine(None, options, initial_time=60), Board()
    # After a take-back to White's turn, pydraughts waits for a move even from a black follower.
    may_take_back = color == WHITE
    while not board.is_over():
        if board.turn == color:
            board.push(engine.play(board).move)
        elif len(board.move_stack) > 5 and may_take_back:
            accepted, board, _ = engine.takeback(2, board.turn)
            assert accepted and len(board.move_stack) < 4
            may_take_back = False
        else:
            board.push(random.choice(board.legal_moves()))
    print(board.winner() == color)
    engine.quit()
"""
    host = dxp("--depth", 6)
    won = python("-c", script, host.port, interpreter=peers.program("pydraughts"))
    assert won.split() == ["True", "True"]
    for color in "white", "black":
        report = host.report()
        assert (report["color"], report["winner"], report["reason"]) == (color, color, "no-moves")


# pydraughts only initiates games, so this follower is made of its codec and its rules.
PYDRAUGHTS_FOLLOWER = """
import random, socket
from draughts import Board
from draughts.engines.dxp_communication.dxp_classes import DamExchange
random.seed(1)
codec, listener = DamExchange(), socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
connection = listener.accept()[0]
listener.close()
send = lambda text: connection.sendall(text.encode() + b"\\0")
squares = lambda move: (move.steps_move[0], move.steps_move[-1], sorted(move.captures))
while text := b"".join(iter(lambda: connection.recv(1).strip(b"\\0"), b"")).decode():
    message = codec.parse(text)
    if message["type"] == "R":
        board, playing = Board(), True
        send("A" + "pydraughts".ljust(32) + "0")
        if message["fColor"] != "W":
            continue
    elif message["type"] == "M":
        sent = int(message["from"]), int(message["to"]), sorted(map(int, message["captures"]))
        board.push(next(move for move in board.legal_moves() if squares(move) == sent))
    elif message["type"] == "E":
        if playing:
            send("E00")
        continue
    if board.legal_moves():
        move = random.choice(board.legal_moves())
        board.push(move)
        send(codec.msg_chat("hello"))
        send(codec.msg_move(move.steps_move, move.captures, 0))
    else:
        playing = False
        send("E10")
"""


def test_our_player_plays_pydraughts_over_one_connection(damier):
    command = [peers.program("pydraughts"), "-c", PYDRAUGHTS_FOLLOWER]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=damier.folder) as peer:
        player = f"dxp:127.0.0.1:{int(peer.stdout.readline())}"
        games, complaints = damier.match(player, "engine:depth=4", *INTERNATIONAL)
    assert complaints == "" and peer.returncode == 0
    assert [(game["winner"], game["reason"]) for game in games] == [(1, "no-moves")] * 2


@pytest.mark.parametrize(
    ("messages", "reason", "cause"),
    [
        ([], "time", "no answer in time"),
        ([ACCEPT], "time", "no answer in time"),
        ([ACCEPT, None], "crash", "closed the connection"),
        ([ACCEPT[:-1] + "3"], "crash", "refused the game"),
        ([ACCEPT, "hello"], "illegal-move", "'hello', which is no DamExchange message"),
        ([ACCEPT, "M0000\xff"], "illegal-move", "not UTF-8"),
        ([ACCEPT, "M0000995100"], "illegal-move", "sent 'M0000995100'"),
        ([ACCEPT, ACCEPT], "illegal-move", "in place of a move"),
        ([ACCEPT, "E30"], "crash", "as its win"),
        ([ACCEPT, "B001W", "Cwell played", "E10"], "resignation", ""),
    ],
)
def test_a_follower_that_fails_loses_each_game_with_a_reason(
    messages, reason, cause, follower, damier
):
    def behave(line):
        while heard := line.hear():
            if heard.startswith("R"):
                line.send(*filter(None, messages))
                if None in messages:
                    return

    games, _ = damier.match(follower(behave), "random", *INTERNATIONAL, "--timeout", "700ms")
    assert [(game["winner"], game["reason"]) for game in games] == [(1, reason)] * 2
    assert all(cause in (game["message"] or "") for game in games)


@pytest.mark.parametrize(
    ("options", "time", "asked"),
    [
        ("", ["--clock", "5+3"], "005000"),
        ("", ["--move-time", "1s"], "005300"),
        ("", ["--clock", "15s"], "001300"),
        (",minutes=2,moves=75", [], "002075"),
    ],
)
def test_the_request_names_the_time_and_a_closed_connection_is_made_again(
    options, time, asked, follower, damier
):
    requests = []

    def behave(line):
        requests.append(line.hear())
        line.send(ACCEPT, "E10")
        while not line.hear().startswith("E"):
            pass

    player = follower(behave).replace("dxp", "dxp" + options)
    games, _ = damier.match(player, "random", *INTERNATIONAL, *time)
    assert [request[35:] for request in requests] == [f"W{asked}A", f"Z{asked}A"]
    assert {game["reason"] for game in games} == {"resignation"}


def test_a_player_that_cannot_play_is_reported_before_any_game(damier):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        player = f"dxp:127.0.0.1:{bound.getsockname()[1]}"
        for options, cause in [(INTERNATIONAL, "cannot connect"), ([], "only the 10x10 board")]:
            done = damier.run("match", player, "random", *options)
            assert done.returncode == 2 and cause in done.stderr


def test_a_person_takes_a_move_back_against_a_remote_engine(dxp, damier):
    host = dxp("--depth", 2)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    game = damier.start("play", f"dxp:{host.address}", *INTERNATIONAL, **pipes)
    assert game.communicate("31-26\nundo\n35-30\nresign\n", timeout=60)[1] == ""
    first, second = host.report(), host.report()
    assert first["moves"][0] == "31-26" and ":W30,31," in second["start"]
    assert second["reason"] == "resignation"


@pytest.mark.parametrize(
    ("messages", "reason", "cause"),
    [
        ([], "time", "no answer in time"),
        (None, "crash", "closed the connection"),
        (["M0000312200"], "illegal-move", "sent 'M0000312200'"),
        (["GET / HTTP/1.1"], "illegal-move", "no DamExchange message"),
        (["M" * (2 << 20)], "illegal-move", "over 1 MiB"),
    ],
)
def test_an_initiator_that_fails_loses_and_the_host_goes_on(messages, reason, cause, dxp):
    host = dxp("--depth", 2, "--timeout", "1s")
    line = host.connect()
    assert line.ask("Z") == "0"
    with contextlib.suppress(ConnectionError):
        line.connection.close() if messages is None else line.send(*messages)
    report = host.report()
    assert (report["winner"], report["reason"]) == ("black", reason) and cause in report["message"]
    if messages and len(messages[0]) < 127:
        assert cause in line.hear() and [line.hear(), line.hear()] == ["E31", ""]
    line = host.connect()
    assert line.ask("W") == "0" and line.hear().startswith("M")


def test_the_host_refuses_what_it_cannot_play_and_keeps_to_a_move_limit(dxp):
    host = dxp("--book", "yes")
    line = host.connect()
    line.send("R02" + " " * 40)
    assert line.hear()[-1] == "1"
    assert line.ask("W", start="BW" + "x" * 50) == "2"
    assert line.ask("W", limits="999001") == "0" and line.hear().startswith("M")
    line.send("B009W", "Cgood luck", "M0000162100")
    assert [line.hear(), line.hear()] == ["K2", "E00"]
    assert host.report()["message"] == "the move limit is reached"
    line.send("E01")
    assert line.hear() == ""


def test_the_host_turns_away_connections_past_its_limit(dxp):
    host = dxp("--depth", 1)
    assert all(host.connect().ask("Z") == "0" for _ in range(32))
    assert host.connect().hear()[-1] == "3"
