"""What `--ray` does without Ray: its messages, and the worker that runs on each node."""

import json
import os
import subprocess
import sys

import pytest
from arena_host import eventually

MATCH = ["match", "engine:level=2", "random", "--games", "6", "--seed", "4", "--json"]
# In place of `draughts._ray`'s cluster: it has the requests answered on this machine.
RELAY = """

from draughts import _ray

def serve(ray, runner):
    runner.send('{"cpus": 3}\\n')
    setup = runner.lines.get()
    runner.send(_ray.on_node(setup, False, '"check"'))
    while True:
        jobs = [runner.lines.get() for _ in range(3)]
        for job in reversed(jobs):
            runner.send(_ray.on_node(setup, False, job))

_ray._connect = lambda address, cleanup: exec(address_hook)
_ray._serve = serve
_ray.main()
"""


def wheel(folder, *arguments, relay=None):
    """Runs the wheel's command where Ray cannot be imported, so that none can start."""
    (folder / "ray.py").write_text("raise ImportError")
    python = sys.executable
    if relay is not None:
        (folder / "relay.py").write_text(f"address_hook = {relay!r}\n{RELAY}")
        python = folder / "python"
        own = f'[ "$2" = draughts._ray ] && set -- relay.py\nexec {sys.executable} "$@"\n'
        python.write_text(f"#!/bin/sh\n{own}")
        python.chmod(0o755)
    code = "import sys, draughts._native as n; sys.exit(n.run_command(sys.argv[2:], sys.argv[1]))"
    command = [sys.executable, "-c", code, python, "damier", *arguments]
    env = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=240)


def test_the_plain_binary_says_how_to_get_ray(damier):
    done = damier.run(*MATCH, "--ray")
    assert done.returncode == 2 and "pip install 'damier[ray]'" in done.stderr


def test_a_wheel_without_ray_says_how_to_get_it(tmp_path):
    done = wheel(tmp_path, *MATCH, "--ray", "--pdn", "games.pdn")
    assert done.returncode == 1
    assert done.stderr == "error: Ray is not installed: pip install 'damier[ray]'\n"
    assert not (tmp_path / "games.pdn").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["random", "random", "--ray", "head"], "HOST:PORT"),
        (["--ray", "engine:level=2", "random", "random"], "'engine:level=2' is not the address"),
        (["human", "random", "--ray"], "a person"),
    ],
)
def test_what_cannot_run_on_a_cluster_is_refused(tmp_path, arguments, words):
    done = wheel(tmp_path, "match", *arguments)
    assert done.returncode == 2 and words in done.stderr


def test_reports_in_any_order_give_the_games_of_a_local_run(tmp_path):
    local, relayed = wheel(tmp_path, *MATCH), wheel(tmp_path, *MATCH, "--ray", relay="")
    assert relayed.returncode == 0, relayed.stderr
    assert json.loads(relayed.stdout)["games"] == json.loads(local.stdout)["games"]


def test_a_lost_connection_is_an_error(tmp_path):
    done = wheel(tmp_path, *MATCH, "--ray", relay="import os; os._exit(1)")
    assert done.returncode == 1 and "the connection to Ray was lost" in done.stderr


def test_a_program_that_a_node_lacks_is_an_error_and_no_lost_game(tmp_path):
    (tmp_path / "bot").write_text("#!/bin/sh\ncat\n")
    (tmp_path / "bot").chmod(0o755)
    match = ["match", "json,name=ann:./bot", "random", "--ray"]
    done = wheel(tmp_path, *match, relay="import os; os.remove('bot')")
    assert (done.returncode, done.stdout) == (1, "")
    assert "ann cannot play" in done.stderr and "each node needs" in done.stderr


def test_a_worker_and_its_programs_end_with_the_runner(tmp_path):
    bot = "json:sh -c 'read view && echo $$ >> pids && exec sleep 600'"
    stop = (
        "import os, threading, time\n"
        "def stop(os=os, time=time):\n"
        "    while not os.path.exists('pids') or not os.path.getsize('pids'): time.sleep(0.02)\n"
        "    os._exit(1)\n"
        "threading.Thread(target=stop).start()"
    )
    done = wheel(tmp_path, "match", bot, "random", "--games=3", "--timeout=9m", "--ray", relay=stop)
    assert done.returncode == 1
    [pid] = (tmp_path / "pids").read_text().split()
    eventually(lambda: not os.path.exists(f"/proc/{pid}"))
