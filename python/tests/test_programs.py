"""Outside programs that behave, as real processes."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import peers
from draughts import Board, HubEngine, RussianBoard

EXAMPLES = peers.ROOT / "examples"


def assert_no_forfeit(damier, *arguments):
    games, complaints = damier.match(*arguments)
    assert complaints == "" and all(game["plies"] > 10 for game in games)
    return games


@pytest.mark.parametrize(
    "player",
    [
        f"json:python3 {EXAMPLES}/json/random_player.py",
        f"json:node {EXAMPLES}/json/random_player.mjs",
        f"course:python3 {EXAMPLES}/course/random_player.py",
        f"python:{EXAMPLES}/greedy_agent.py:GreedyAgent",
        "python,depth_limit=2:draughts:AlphaBetaEngine",
    ],
)
def test_starter_kits_play_both_colours(player, damier):
    assert len(assert_no_forfeit(damier, player, "random", "--games", 4, "--jobs", 2)) == 4
    assert list(damier.folder.iterdir()) == []


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_the_java_kit_plays_both_colours(damier):
    subprocess.run(["javac", "-d", damier.folder, *EXAMPLES.glob("course/*.java")], check=True)
    assert_no_forfeit(damier, "course:java RandomPlayer", "random", "--jobs", 2)


def test_a_python_agent_plays_from_the_wheels_command_with_its_history(damier):
    (damier.folder / "mine.py").write_text("""
class Mine:
    def __init__(self, first):
        assert first == 3
    def select_move(self, board):
        print("history", len(board.history))
        return board.legal_moves[0]
""")
    damier.binary, damier.options["env"] = Path(sys.executable).with_name("damier"), {}
    options = ("--games", 1, "--openings", "random:2", "--variant", "frisian", "--log", "logs")
    assert_no_forfeit(damier, "python,first=3:mine:Mine", "random", *options)
    (log,) = (damier.folder / "logs").iterdir()
    assert re.findall(r"! history (\d+)", log.read_text())[:3] == ["2", "4", "6"]


def test_views_have_every_field_and_a_refusal_can_be_mended(damier):
    (damier.folder / "spy.py").write_text("""
import sys
answers = ['{"type": "move", "from": 2, "to": 6}', 'what', '{"type": "move", "from": 2, "to": 18}']
with open("views", "w") as views:
    for line in sys.stdin:
        views.write(line)
        print(answers.pop(0) if answers else '{"type": "resign"}', flush=True)
""")
    options = ("--games", 1, "--fen", "B:W6,K7,14,15,32:B2", "--clock", "1m+1s")
    damier.match("json,name=spy:python3 spy.py", "random", *options)
    first, refused, _, later, last = map(json.loads, (damier.folder / "views").open())
    assert first.pop("board")[1][4] == {"player": "light", "king": True, "position": 7}
    assert first == {
        "gameId": "checkers",
        "you": "spy",
        "turnNumber": 0,
        "yourColor": "dark",
        "legalMoves": [
            {"from": 2, "to": 18, "captures": [6, 14]},
            {"from": 2, "to": 18, "captures": [7, 15]},
        ],
        "lastMove": None,
        "moveCount": 0,
        "drawCounter": 0,
        "movesUntilDraw": 80,
        "currentPlayer": "spy",
        "isYourTurn": True,
        "matchId": "1",
        "fen": "B:W6,K7,14,15,32:B2",
        "clock": {"you": 60000, "opponent": 60000},
        "result": None,
    }
    assert refused["error"] == "invalid_action" and "2x9x18, 2x11x18" in refused["details"]
    assert "K7" not in later["fen"], "the capture that takes a king is the one meant"
    assert (last["turnNumber"], last["moveCount"], "legalMoves" in last) == (3, 2, False)
    assert last["result"] == {"winner": "random", "reason": "resignation"}


@pytest.mark.parametrize(
    ("options", "answer", "board"),
    [
        ("", "(send-move-to-server 15 ( 22  31 ))", {1: "pk", 15: "p", 18: "o", 26: "ok"}),
        (
            ",flip=no,kings=P/O",
            "x (SEND-MOVE-TO-SERVER 18 (11 2))",
            {32: "P", 18: "p", 15: "o", 7: "O"},
        ),
    ],
)
def test_the_course_state_file_for_the_second_player(options, answer, board, damier):
    (damier.folder / "spy.sh").write_text(f"cp $1 state; echo thinking; printf '{answer}'")
    arguments = (f"course{options}:sh spy.sh", "--games", 1, "--fen", "W:W18,K32:BK7,15")
    games, _ = damier.match(arguments[0], "random", *arguments[1:], "--clock", "5m")
    assert (games[0]["winner"], games[0]["reason"]) == (0, "no-moves")
    cells = "".join(f"{board.get(square, 'e')} " for square in range(1, 33))
    assert (damier.folder / "state").read_text() == (
        "(setq whose-turn 'player)\n(setq move-count 0)\n(setq time-left 300)\n"
        f"(setq opponent-prev-move '())\n(setq the-board '({cells}))\n"
    )


def test_a_player_is_charged_for_its_own_time_only(damier):
    kit = f"{EXAMPLES}/json/random_player.py"
    slow = f"json:sh -c 'sleep 2; exec python3 {kit}'"
    options = ("--games", 1, "--clock", "20s", "--max-plies", 2, "--log", "logs")
    damier.match(slow, f"json:python3 {kit}", *options)
    log = next((damier.folder / "logs").glob("*white*")).read_text()
    clock = json.loads(re.search(r"> (.*)", log)[1])["clock"]
    assert clock["you"] == 20000 and clock["opponent"] < 18500


@pytest.mark.parametrize("time", [("--move-time", "5ms"), ("--clock", "3s+10ms")])
def test_an_engine_that_nobody_here_wrote_plays_by_hub(time, damier):
    dame = f"hub:{peers.program('dame-rs', 'dame')} hub"
    games = assert_no_forfeit(damier, dame, "random", "--variant", "international", *time)
    assert [game["winner"] for game in games] == [0, 0]
    refused = damier.run("match", dame, "random")
    assert refused.returncode == 2 and "does not play checkers" in refused.stderr


@pytest.mark.parametrize("variant", ["checkers", "russian", "frysk", "antidraughts"])
def test_our_engine_plays_by_hub(variant, damier):
    assert_no_forfeit(damier, f"hub,depth=4:{damier.binary} hub", "random", "--variant", variant)


def test_pydraughts_plays_a_game_with_our_hub_engine(binary, python):
    script = """
import sys
from draughts import Board
from draughts.engine import HubEngine, Limit
engine, board = HubEngine([sys.argv[1], "hub"]), Board()
engine.init()
limits = [Limit(depth=6), Limit(movetime=0.001), Limit(nodes=2000), Limit(time=1, inc=0.01)]
while not board.is_over() and len(board.move_stack) < 60:
    board.push(engine.play(board, limits[len(board.move_stack) % 4], ponder=False).move)
engine.quit()
print(len(board.move_stack))
"""
    assert int(python("-c", script, binary, interpreter=peers.program("pydraughts"))) > 30


def test_hub_engine_from_python(binary):
    with HubEngine(peers.program("dame-rs", "dame"), depth_limit=4) as engine:
        board = Board.from_fen("W:W32:B18,19,28")
        engine.new_game()
        assert engine.ping() and engine.get_best_move(board) in board.legal_moves
        with pytest.raises(ValueError, match="does not play russian"):
            engine.get_best_move(RussianBoard())
    with pytest.raises(RuntimeError, match="not started"):
        engine.get_best_move(board)
    with HubEngine(binary, time_limit=0.01) as engine:
        move, score = engine.get_best_move(RussianBoard.from_fen("W:W18:B15"), True)
        assert (str(move), score) == ("18x11", 99.99)


def test_hub_engine_raises_instead_of_stalling():
    with pytest.raises(FileNotFoundError):
        HubEngine("/no/such/engine").start()
    with pytest.raises(TimeoutError):
        HubEngine("sleep 60", init_timeout=0.2).start()
    quitter = ["sh", "-c", "read a; echo wait; read a; echo ready; read a; exit 3"]
    with HubEngine(quitter) as engine, pytest.raises(RuntimeError, match="exit status: 3"):
        engine.get_best_move(Board())
