"""Programs that misbehave, as real processes. Each loses its games, and the match goes on."""

import os
import signal
import subprocess
import sys
import time

import pytest

import peers

KIT = f"python3 {peers.ROOT}/examples/json/random_player.py"
MOVE = '{"type": "move", "from": 9, "to": 13}'
HUB = "read a; echo wait; read a; echo ready; "
SEND = "echo '(SEND-MOVE-TO-SERVER 9 13)'"
ESCAPE = "import os, time; os.setsid(); print(os.getpid(), file=open('pids', 'a')); time.sleep(99)"
LEAVE = f'echo $$ >> pids; sleep 99 & echo $! >> pids; python3 -c "{ESCAPE}" & '
STOP = "kill -STOP $PPID"
STOP_FOR_EVER = f"echo $$ >> pids; while {STOP}; do :; done"
STOP_FROM_AFAR = """python3 -c "
import os, signal
os.setsid()
print(os.getpid(), file=open('pids', 'a'), flush=True)
while True: os.kill($PPID, signal.SIGSTOP)
" """
KILL = "sleep 99 & echo $! >> pids; kill -KILL $PPID; sleep 99"

CASES = [
    ("json", "echo Oops >&2; exit 3", "crash", "exit status: 3); stderr: 'Oops'"),
    ("json", "read view; kill -SEGV $$", "crash", "SIGSEGV"),
    ("json", "exec >&-; sleep 99", "crash", "closed its output"),
    ("json", "read view; sleep 99", "time", "no answer in time"),
    ("json", "read view; printf half; sleep 99", "time", "'half' without a line end"),
    ("json", "while read view; do echo nope; done", "illegal-move", "3 times, last for 'nope'"),
    ("json", "yes babble", "illegal-move", "babble"),
    ("json", "read view; yes ''", "illegal-move", "more than 16 MiB"),
    ("json", "read view; yes x | tr -d '\\n'", "illegal-move", "over 1 MiB: 'xxx"),
    ("json", "yes noise >&2", "crash", "to stderr, the output limit; stderr: 'n"),
    ("json", "read view; printf 'a\\377\\n'; cat", "illegal-move", "not UTF-8: 'a\\xff'"),
    ("json", f"read view; printf '%s\\n' '{MOVE}' '{MOVE}'; sleep 99", "illegal-move", "twice"),
    ("json", f"{LEAVE} {KIT}", "crash", "left a process behind"),
    ("json", f"{LEAVE} {STOP}; {KIT}", "crash", "stopped its parent"),
    ("json", STOP_FOR_EVER, "crash", "stopped its parent"),
    ("json", STOP_FROM_AFAR, "crash", "stopped its parent"),
    ("json", KILL, "crash", "killed its parent"),
    ("json", "kill -TERM $PPID; kill -TSTP $PPID; exit 3", "crash", "exit status: 3"),
    ("json", "echo $$ >> pids; kill -STOP $$", "time", "no answer in time"),
    ("json", "sleep 99 & echo $! >> pids; kill -STOP 0", "time", "no answer in time"),
    ("json", "kill -KILL 0", "crash", "SIGKILL"),
    ("course", f"{STOP}; {SEND}", "crash", "stopped its parent"),
    ("course", KILL, "crash", "killed its parent"),
    ("hub", STOP_FOR_EVER, "crash", "stopped its parent"),
    ("course", "echo hello", "crash", "its last line: 'hello'"),
    ("course", "sleep 99", "time", "no answer in time"),
    ("course", "yes", "illegal-move", "more than 16 MiB"),
    ("course", "echo '(SEND-MOVE-TO-SERVER 9 18)'", "illegal-move", "legal moves: 9-13"),
    ("course", "echo '(SEND-MOVE-TO-SERVER 0 999)'", "illegal-move", "from 1 to 32"),
    ("course", f"{SEND}; {SEND}", "illegal-move", "twice"),
    ("course", f"{LEAVE} {SEND}", "crash", "left a process behind"),
    ("hub", "exit 1", "crash", "exit status: 1"),
    ("hub", f"{HUB} sleep 99", "time", "no answer in time"),
    ("hub", f"{HUB} yes info depth=1", "illegal-move", "more than 16 MiB"),
    ("hub", f"{HUB} read a; read a; echo done move=1-50; sleep 99", "illegal-move", "1-50"),
]


def alive(folder):
    pids = (folder / "pids").read_text().split() if (folder / "pids").exists() else []
    states = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(pids)], capture_output=True)
    return [state for state in states.stdout.split() if not state.startswith(b"Z")]


@pytest.mark.parametrize(("kind", "script", "reason", "words"), CASES)
def test_a_fault_loses_the_game_with_its_reason_and_text(kind, script, reason, words, damier):
    (damier.folder / "bad.sh").write_text(script)
    options = ["--timeout", "1s" if reason == "time" else "30s", "--games", 1, "--log", "logs"]
    options += ["--variant", "international"] * (kind == "hub")
    games, complaints = damier.match(f"{kind},name=bad:sh bad.sh", "random", *options)
    assert (games[0]["winner"], games[0]["reason"]) == (1, reason), complaints
    assert complaints.startswith(f"game 1: bad loses ({reason})") and words in complaints
    assert words in next((damier.folder / "logs").iterdir()).read_text()[-2000:]
    assert not alive(damier.folder)


def test_the_match_goes_on_after_a_program_stops_its_parent(damier):
    games, _ = damier.match(f"json:sh -c '{STOP}; sleep 99'", "random", "--games", 20, "--jobs", 4)
    assert [(game["winner"], game["reason"]) for game in games] == [(1, "crash")] * 20


@pytest.mark.parametrize("kind", ["json", "course", "hub"])
def test_a_program_inherits_no_secret(kind, damier):
    secrets = {"DAMIER_KEY": "hidden", "DAMIER_REGISTRATION_SECRET": "hidden"}
    damier.options["env"] |= secrets | {"HARMLESS": "shown"}
    damier.match(f"{kind}:sh -c 'env > seen'", "random", "--games", 1)
    seen = (damier.folder / "seen").read_text()
    assert "HARMLESS=shown" in seen and not any(name in seen for name in secrets)


def test_a_program_that_never_reads_holds_up_nothing(damier):
    games, _ = damier.match("json:sleep 99", "random", "greedy", "--clock", "200ms", "--jobs", 4)
    assert [game["reason"] for game in games if 0 in (game["first"], game["second"])] == [
        "time"
    ] * 4
    assert len(games) == 6


def test_the_referee_stays_small_under_floods(damier, python):
    script = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
    floods = ["json:cat /dev/zero", "json:sh -c 'cat /dev/zero >&2'", "course:sh -c yes"]
    peak = int(
        python("-c", script, damier.binary, "match", *floods, "--jobs", 6, cwd=damier.folder)
    )
    assert peak / (1 << (20 if sys.platform == "darwin" else 10)) < 100


def test_programs_that_cannot_start_are_all_reported_before_any_game(damier):
    (damier.folder / "broken.py").write_text("def (")
    players = ["json:./missing", "course:./broken.py", "python:broken:Agent", "random"]
    done = damier.run("match", *players, "--pdn", "games.pdn")
    assert (done.returncode, done.stdout) == (2, "")
    assert all(words in done.stderr for words in ("No such file", "denied", "SyntaxError"))
    assert [path.name for path in damier.folder.iterdir()] == ["broken.py"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("kind", ["json", "course"])
def test_no_process_outlives_a_match_that_is_killed(kind, ending, damier):
    (damier.folder / "bad.sh").write_text(f"sleep 0.3; {LEAVE} sleep 99")
    referee = damier.start("match", f"{kind}:sh bad.sh", "random", start_new_session=True)
    wait_until(lambda: len(alive(damier.folder)) == 3)
    os.killpg(referee.pid, ending)
    assert referee.wait() == -ending
    wait_until(lambda: not alive(damier.folder))
    wait_until(
        lambda: {*damier.folder.iterdir()} == {damier.folder / n for n in ("bad.sh", "pids")}
    )


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
