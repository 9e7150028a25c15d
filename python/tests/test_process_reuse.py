"""Python players that are imported once, and programs that are kept alive."""

import re
import resource

import pytest
from test_misbehaviour import alive, wait_until

AGENT = """
import os, random, signal, subprocess, sys, time
import numpy as np
def note(file, text=None):
    with open(file, "a") as out:
        print(os.getpid() if text is None else text, file=out)
note("imports")
print("importing")
SEEN = []
{top}
class Agent:
    def __init__(self):
        assert not SEEN
        note("pids")
        {init}
    def select_move(self, board):
        SEEN.append(board)
        {move}
        return random.choice(board.legal_moves)
"""
JSON = """
import json, os, sys, time
print(os.getpid(), file=open("pids", "a"), flush=True)
for view in map(json.loads, sys.stdin):
    if view["isYourTurn"]:
        {move}
        print(json.dumps(view["legalMoves"][0] | dict(type="move")), flush=True)
    else:
        {end}
"""


def agent(damier, top="", init="", move=""):
    (damier.folder / "mine.py").write_text(AGENT.format(top=top, init=init, move=move))
    return "python,name=mine:mine:Agent"


def program(damier, move="", end="pass"):
    (damier.folder / "bot.py").write_text(JSON.format(move=move, end=end))
    return "json,name=bot:python3 bot.py"


def lines(damier, name):
    text = (damier.folder / name).read_text()
    (damier.folder / name).unlink()
    return text.splitlines()


def faults(games):
    return [game["reason"] if game["message"] else None for game in games]


def test_a_module_is_imported_once_and_no_game_sees_another(damier):
    top = "import atexit; atexit.register(note, 'exits'); OUT = open('out', 'a')"
    player = agent(damier, top, init="print('made', file=OUT)")
    games, _ = damier.match(player, "random", "--games", 12, "--jobs", 3, "--log", "logs")
    assert faults(games) == [None] * 12 and not alive(damier.folder)
    assert len(lines(damier, "imports")) == 1
    assert len(lines(damier, "exits")) == len(lines(damier, "out")) == 12
    assert all("! importing" in log.read_text() for log in (damier.folder / "logs").iterdir())


@pytest.mark.parametrize(
    ("top", "why"),
    [
        ("import threading; threading.Timer(1, int).start()", "starts a thread"),
        ("import _thread; _thread.start_new_thread(time.sleep, (99,))", "starts a thread"),
        ("BOOK = open('mine.py')", "keeps a file"),
        ("CAT = subprocess.Popen('true')", "starts a process"),
        ("import mmap; SHARED = mmap.mmap(-1, 8)", "shared memory"),
        ("import tempfile; WORK = tempfile.TemporaryDirectory()", "temporary folder"),
    ],
)
def test_a_module_that_forks_would_break_is_imported_for_each_game(top, why, damier):
    player = agent(damier, top)
    games, _ = damier.match(player, "random", "--games", 2, "--jobs", 2, "--log", "logs")
    assert faults(games) == [None] * 2 and len(lines(damier, "imports")) == 3
    assert all(why in log.read_text() for log in (damier.folder / "logs").iterdir())


@pytest.mark.parametrize("top", ["", "random.seed(1); np.random.seed(2)"])
def test_a_fork_draws_what_a_fresh_process_would(top, damier):
    def draws(more):
        init = "note('draws', (random.random(), np.random.rand(), MINE.random()))"
        player = agent(damier, f"MINE = random.Random(3); {top}\n{more}", init)
        damier.match(player, "random", "--games", 4, "--seed", 5, "--jobs", 1, "--max-plies", 4)
        return lines(damier, "draws")

    forked = draws("")
    assert forked == draws("BOOK = open('mine.py')")
    assert len(set(forked)) == (1 if top else 5)


@pytest.mark.parametrize(
    "generator", ["random.Random()", "np.random.default_rng()", "np.random.RandomState()"]
)
def test_a_generator_without_a_seed_differs_from_game_to_game(generator, damier):
    player = agent(damier, f"MINE = {generator}", "note('draws', MINE.random())")
    damier.match(player, "random", "--games", 4, "--max-plies", 4)
    assert len(lines(damier, "imports")) == 1 and len(set(lines(damier, "draws"))) == 5


@pytest.mark.parametrize(
    ("move", "reason", "words"),
    [
        ("1 / 0", "crash", "exit status: 1); stderr: 'ZeroDivisionError"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "crash", "SIGSEGV"),
        ("time.sleep(99)", "time", "no answer in time"),
        ("os.kill(os.getppid(), signal.SIGSTOP)", "crash", "stopped its parent"),
        ("os.kill(os.getppid(), signal.SIGKILL); time.sleep(9)", "crash", "killed its parent"),
        (
            "note('pids', subprocess.Popen(['sleep', '99'], start_new_session=True).pid)",
            "crash",
            "left a process behind",
        ),
    ],
)
def test_a_forks_fault_loses_its_own_game_alone(move, reason, words, damier):
    player = agent(damier, move=f"if len(SEEN) == 1 and not board.history: {move}")
    games, _ = damier.match(player, "random", "--games", 2, "--move-time", "1s")
    assert faults(games) == [reason, None] and words in games[0]["message"]
    assert len(lines(damier, "imports")) == 1 and not alive(damier.folder)


def test_a_template_that_is_lost_is_replaced(damier):
    move = "if not board.history: os.kill(TEMPLATE, signal.SIGKILL)"
    player = agent(damier, "TEMPLATE = os.getpid()", move=move)
    games, _ = damier.match(player, "random", "--games", 4, "--jobs", 1)
    assert faults(games) == [None] * 4 and len(lines(damier, "imports")) > 1


def test_no_fork_outlives_a_match_that_is_killed(damier):
    player = agent(damier, "note('pids')", move="note('moving'); time.sleep(99)")
    referee = damier.start("match", player, "random", "--jobs", 2)
    wait_until((damier.folder / "moving").exists)
    referee.kill()
    referee.wait()
    wait_until(lambda: not alive(damier.folder))


def test_a_python_agent_is_kept_with_its_state_until_a_fault(damier):
    player = agent(damier, move="note('seen', len(SEEN)); assert len(SEEN) != 7")
    options = ("--games", 6, "--jobs", 1, "--max-plies", 4, "--keep-alive")
    games, _ = damier.match(player, "random", *options)
    assert faults(games) == [None, None, None, "crash", None, None]
    assert lines(damier, "seen") == list("12345671234") and not alive(damier.folder)


@pytest.mark.parametrize(
    ("move", "end", "processes"),
    [
        ("", "pass", 1),
        ("", "break", 6),
        ("", "time.sleep(0.05); break", 6),
        ("", """print('{"type": "resign"}', flush=True)""", 6),
        ("assert view['matchId'] != '3'", "pass", 2),
    ],
)
def test_a_json_program_is_kept_while_it_can_go_on(move, end, processes, damier):
    options = ("--games", 6, "--jobs", 1, "--keep-alive", "--log", "logs")
    games, _ = damier.match(program(damier, move, end), "random", *options)
    assert faults(games) == [None, None, "crash" if move else None, None, None, None]
    assert all(game["reason"] != "resignation" for game in games) and not alive(damier.folder)
    # The check before the first game may get as far as to write its number.
    assert len(lines(damier, "pids")) in (processes, processes + 1)
    for number, log in enumerate(sorted((damier.folder / "logs").iterdir()), 1):
        assert set(re.findall(r'"matchId":"(\d)"', log.read_text())) == {str(number)}


def test_a_hub_engine_is_kept_and_told_of_each_game(damier):
    engine = f"hub,depth=2:sh -c 'echo $$ >> pids; exec {damier.binary} hub'"
    options = ("--games", 4, "--jobs", 1, "--keep-alive", "--log", "logs", "--clock", "40/1m")
    games, _ = damier.match(engine, "random", *options)
    assert faults(games) == [None] * 4 and not alive(damier.folder)
    assert len(lines(damier, "pids")) == 2, "one for the check, and one for the games"
    for log in (path.read_text() for path in (damier.folder / "logs").iterdir()):
        assert log.count("> new-game") == 1 and "> level moves=39 time=" in log


def test_sixty_programs_are_kept_within_the_limit_on_open_files(damier):
    script = """while read -r v; do case $v in *Moves*) echo '{"type":"resign"}';; esac; done"""
    (damier.folder / "bot.sh").write_text(f"echo $$ >> pids; {script}")
    players = [f"json,name=p{number}:sh bot.sh" for number in range(60)]
    damier.options["preexec_fn"] = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
    options = ("--format", "swiss", "--rounds", 8, "--games", 2, "--jobs", 6, "--keep-alive")
    games, _ = damier.match(*players, *options)
    assert [game["reason"] for game in games] == ["resignation"] * 480
    assert not alive(damier.folder) and len(lines(damier, "pids")) < 400


def test_a_log_holds_nothing_that_the_opponent_printed(damier):
    secret = "json,name=other:sh -c 'read v; echo secret >&2; echo secret; echo secret; cat'"
    damier.match(program(damier), secret, "--games", 2, "--log", "logs")
    for log in (damier.folder / "logs").iterdir():
        assert ("secret" in log.read_text()) == ("other" in log.name)


def test_a_python_engine_reports_its_search(damier):
    options = ("--games", 1, "--fen", "B:W32:B1,2,23,K24", "--log", "logs")
    damier.match("python,depth_limit=9:draughts:AlphaBetaEngine", "random", *options)
    (log,) = (damier.folder / "logs").iterdir()
    assert re.search(r'"score": 299\d\d(\.0)?, "depth": \d+, "nodes": \d+', log.read_text())
