"""Each guard of the sandbox, tried by a small program on files and listeners that the test made."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
NOBODY = 65534
BOT = """
import json, os, socket, subprocess, sys, threading, time

def attempt(action):
    try:
        return action()
    except OSError:
        return None

def turn(number):
{}

for number, view in enumerate(v for v in map(json.loads, sys.stdin) if v["isYourTurn"]):
    print("FOUND", json.dumps(turn(number)), file=sys.stderr, flush=True)
    print(json.dumps({{"type": "move", **view["legalMoves"][0]}}), flush=True)
"""

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")


class Teacher:
    """A user with a home folder, in which the programs lie."""

    def __init__(self, binary, home, user):
        self.binary, self.home, self.user = binary, home, user
        self.env = {"HOME": str(home), "PATH": f"{home}/bin:/usr/bin:/bin", "TOKEN": "hush"}

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)
        return path

    def bot(self, name, body):
        self.write(f"{name}/bot.py", BOT.format(textwrap.indent(textwrap.dedent(body), "    ")))
        return f"json,name={name}:python3 {name}/bot.py"

    def run(self, *arguments):
        if self.user:
            subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", self.home], check=True)
        who = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if self.user else {}
        command = [self.binary, *map(str, arguments)]
        options = {"cwd": self.home, "env": self.env, "text": True, "timeout": 120}
        return subprocess.run(command, capture_output=True, **options, **who)

    def match(self, *arguments, games=1, plies=2):
        shutil.rmtree(self.home / "logs", ignore_errors=True)
        options = ["--games", games, "--max-plies", plies, "--log", "logs", "--json"]
        done = self.run("match", *arguments, *options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["games"]

    def found(self, name="ann"):
        logs = "".join(log.read_text() for log in sorted(self.home.glob(f"logs/*-{name}.log")))
        lines = (line.partition("! FOUND ")[2] for line in logs.splitlines())
        return [json.loads(line) for line in lines if line]

    def probe(self, body):
        """What a program finds in the sandbox, and then outside it."""
        bot = self.bot("ann", body)
        for flags in (["--sandbox"], []):
            assert self.match(bot, "random", *flags)[0]["message"] is None
            yield self.found()[0]


@pytest.fixture(scope="module")
def public_binary(binary):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield shutil.copy(binary, folder)


@pytest.fixture(params=["this user", "another user"])
def teacher(request, public_binary):
    is_other = request.param == "another user"
    if is_other and os.geteuid() != 0:
        pytest.skip("the tests are not run by root anyway")
    with tempfile.TemporaryDirectory() as home:
        yield Teacher(public_binary, Path(home).resolve(), is_other)


def test_it_reads_its_own_files_and_no_others(teacher):
    teacher.write("ann/book.txt", "own")
    paths = ["ann/book.txt", teacher.write("bob/bot.py", "bob"), teacher.write(".ssh/id", "key")]
    inside, outside = teacher.probe(
        f"return [attempt(lambda: open(path).read()) for path in {list(map(str, paths))}]"
    )
    assert (inside, outside) == (["own", None, None], ["own", "bob", "key"])


def test_a_file_among_its_arguments_is_not_brought_in(teacher):
    secret = teacher.write("marks/all.txt", "A")
    bot = teacher.bot("ann", "return attempt(lambda: open(sys.argv[1]).read())")
    teacher.match(f"{bot} {secret}", "random", "--sandbox")
    assert teacher.found() == [None]


def test_a_program_in_the_home_folder_gets_its_file_alone(teacher):
    teacher.write("marks.txt", "A")
    teacher.write("bot.py", BOT.format("    return os.listdir('.')"))
    teacher.match("json,name=ann:python3 bot.py", "random", "--sandbox")
    assert teacher.found() == [["bot.py"]]


def test_it_writes_to_a_copy_that_no_other_game_sees(teacher):
    book, rival = teacher.write("ann/book.txt", "own"), teacher.write("bob/bot.py", "bob")
    large = teacher.write("ann/weights.bin", "w" * 5_000_000)
    bot = teacher.bot(
        "ann",
        """
        for path in ("ann/book.txt", "bob/bot.py", "ann/weights.bin", "/.original/book.txt"):
            attempt(lambda: os.write(os.open(path, os.O_WRONLY | os.O_APPEND), b"!"))
        return open("ann/book.txt").read(), os.path.getsize("ann/weights.bin")
        """,
    )
    teacher.match(bot, "random", "--sandbox", games=2)
    assert teacher.found() == [["own!", 5_000_000]] * 2
    assert (book.read_text(), rival.read_text(), large.stat().st_size) == ("own", "bob", 5_000_000)


def test_it_runs_the_toolchains_on_the_path_and_cannot_change_them(teacher):
    teacher.write("tools/pyvenv.cfg", "")
    teacher.write("tools/marks.txt", "A")
    library = teacher.write("tools/lib/word", "hello")
    teacher.write("tools/bin/greet", f"#!/bin/sh\ncat {library}\n")
    teacher.env["PATH"] += f":{teacher.home}/tools/bin:{teacher.home}"
    inside, outside = teacher.probe(
        f"""
        said = subprocess.check_output("greet", text=True)
        return said, os.access("{library}", os.W_OK), os.path.exists("tools/marks.txt")
        """
    )
    assert (inside, outside) == (["hello", False, False], ["hello", True, True])


def test_it_sees_no_environment_and_no_other_process(teacher):
    inside, outside = teacher.probe(
        f"""
        ids = [name for name in os.listdir("/proc") if name.isdigit()]
        own = [open(f"/proc/{{id}}/environ").read() for id in (os.getppid(), "self")]
        return "hush" in str(own), "{os.getpid()}" in ids
        """
    )
    assert (inside, outside) == ([False, False], [True, True])


def test_it_has_no_network(teacher):
    name = f"\0damier-test-{os.getpid()}"
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as local:
        local.bind(name)
        local.listen()
        inside, outside = teacher.probe(
            f"""
            tcp = socket.socket().connect_ex({tcp.getsockname()})
            return tcp == 0, socket.socket(socket.AF_UNIX).connect_ex({name!r}) == 0
            """
        )
    assert (inside, outside) == ([False, False], [True, True])


@pytest.mark.parametrize(
    ("body", "within", "past", "cap"),
    [
        ("kept = b'x' * ({} << 20)", 100, 300, "the memory limit of 200.0 MiB"),
        ("open('/tmp/junk', 'wb').write(bytes({} << 20))", 30, 100, "the disk limit of 64.0 MiB"),
        ("[open(f'ann/{{n}}', 'w').close() for n in range({})]", 100, 20_000, "the disk limit"),
        ("[subprocess.Popen(['sleep', '9']) for _ in range({})]", 20, 150, "128 processes"),
        ("sys.stderr.write('x\\n' * ({} << 19))", 1, 20, "the output limit"),
    ],
)
def test_passing_a_cap_loses_the_game_and_names_it(teacher, body, within, past, cap):
    def play(amount):
        bot = teacher.bot("ann", body.format(amount) + "\ntime.sleep(0.2)")
        return teacher.match(bot, "random", "--sandbox", "--memory", "200MB")[0]

    assert play(within)["message"] is None
    game = play(past)
    assert game["winner"] == 1 and cap in game["message"]


def test_the_memory_of_its_processes_adds_up_and_shared_pages_count_once(teacher):
    def message(before, after):
        body = f"""
        kept = b'x' * ({before} << 20)
        for _ in range(3):
            if os.fork() == 0:
                more = b'y' * ({after} << 20)
                time.sleep(1)
                os._exit(0)
        [os.wait() for _ in range(3)]
        """
        flags = ["--sandbox", "--memory", "200MB"]
        return teacher.match(teacher.bot("ann", body), "random", *flags)[0]["message"]

    assert message(100, 0) is None
    assert "memory limit" in message(0, 100)


def test_it_has_one_core_and_cannot_take_more(teacher):
    inside, outside = teacher.probe(
        """
        attempt(lambda: os.sched_setaffinity(0, range(os.cpu_count())))
        return len(os.sched_getaffinity(0))
        """
    )
    assert inside == 1 and outside >= len(os.sched_getaffinity(0))


@pytest.mark.parametrize("more", [[], ["--keep-alive"]])
def test_it_gets_no_time_on_its_opponents_turn(teacher, more):
    ann = teacher.bot(
        "ann",
        """
        if not os.path.exists("ann/ticks"):
            ticks = open("ann/ticks", "wb", buffering=0)
            if os.fork() == 0:
                attempt(os.setsid)
                for _ in range(300):
                    ticks.write(b".")
                    time.sleep(0.01)
                os._exit(0)
        return os.path.getsize("ann/ticks")
        """,
    )
    bob = teacher.bot("bob", "time.sleep(0.4)")
    teacher.match(ann, bob, "--sandbox", *more, games=2, plies=4)
    inside = teacher.found()
    teacher.match(ann, bob, plies=4)
    assert len(inside) == 4 and inside[1] < teacher.found()[1] / 2


def test_a_program_that_is_stopped_as_it_forks_goes_on(damier):
    resign = """json:sh -c 'read view; echo "{\\"type\\": \\"resign\\"}"; cat >&2'"""
    flags = ["--games", 150, "--timeout", "5s", "--sandbox"]
    games, _ = damier.match(resign, "random", *flags)
    assert {game["reason"] for game in games} == {"resignation"}


def test_without_bubblewrap_it_says_what_to_install(teacher):
    teacher.env["PATH"] = str(teacher.home)
    done = teacher.run("match", "json:/bin/cat", "random", "--sandbox")
    assert done.returncode == 1 and "apt install bubblewrap" in done.stderr


def test_every_protocol_plays_in_it(damier):
    shutil.copytree(EXAMPLES / "course", damier.folder / "course")
    subprocess.run(["javac", "RandomPlayer.java", "State.java"], cwd=damier.folder / "course")
    players = [
        "course,dir=course:java RandomPlayer",
        f"json:node {EXAMPLES}/json/random_player.mjs",
        f"python:{EXAMPLES}/first_agent.py:RandomAgent",
        f"hub,depth=1:{damier.binary} hub",
    ]
    flags = ["--format", "gauntlet", "--max-plies", 6, "--sandbox"]
    games, _ = damier.match("random", *players, *flags)
    assert [(game["plies"], game["message"]) for game in games] == [(6, None)] * 8
    assert not list((damier.folder / "course").glob("[0-9]*"))


def test_an_honest_jvm_collects_its_garbage_under_the_cap(damier):
    (damier.folder / "Bot.java").write_text(
        """class Bot { static byte[] junk; public static void main(String[] a) throws Exception {
            System.in.read();
            for (int i = 0; i < 20000; i++) junk = new byte[100000];
            System.out.println("{\\"type\\": \\"resign\\"}");
            System.in.readAllBytes(); } }"""
    )
    subprocess.run(["javac", "Bot.java"], cwd=damier.folder, check=True)
    games, _ = damier.match(
        "json:java Bot", "random", "--games", 1, "--sandbox", "--memory", "256m"
    )
    assert games[0]["reason"] == "resignation"


@pytest.mark.parametrize(
    ("flags", "said"),
    [(["--memory", "1GB"], "needs --sandbox"), (["--sandbox", "--memory", "512"], "like 512MB")],
)
def test_a_bad_memory_is_refused(damier, flags, said):
    done = damier.run("match", f"json:{sys.executable}", "random", *flags)
    assert done.returncode == 2 and said in done.stderr
