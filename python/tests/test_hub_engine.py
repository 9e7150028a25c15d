"""`damier hub` as a GUI drives it, mistakes included."""

import itertools
import os
import subprocess
from pathlib import Path

import pytest

START = "W" + "b" * 20 + "e" * 10 + "w" * 20


class Hub:
    def __init__(self, process):
        self.process = process

    def ask(self, *lines, until):
        """What the engine says to these lines, up to a command of its own; without `info`."""
        print(*lines, sep="\n", file=self.process.stdin, flush=True)
        heard = []
        while not heard or heard[-1].split()[0] != until:
            line = self.process.stdout.readline()
            assert line, heard
            if until == "info" or not line.startswith("info"):
                heard.append(line.strip())
        return heard

    def go(self, *lines):
        return self.ask(*lines, "level depth=2", "go think", until="done")


@pytest.fixture
def hub(damier):
    with damier.start("hub", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Hub(process)
        process.kill()


@pytest.mark.parametrize(
    "line",
    [
        'pos start moves="32-28 1-2"',
        "pos start moves=32-28 19-23",
        "pos pos=Wbbb",
        f"pos {START}",
        "pos fen=W:W28:B19",
        pytest.param('pos start moves="' + " " * (1 << 20) + '32-28"', id="too long"),
    ],
)
def test_a_refused_position_gets_no_move_until_a_good_one_comes(line, hub):
    assert [said.split()[0] for said in hub.go(line)] == ["error", "error", "done"]
    assert hub.go()[-1] == "done"
    [answer] = hub.go(f'pos pos={START} moves="32-28 19-23" unknown=1')
    assert answer.startswith("done move=28x19x23")


def test_an_unknown_variant_gets_no_move_until_a_known_one_comes(hub):
    heard = hub.go("set-param name=variant value=killer", "pos start")
    assert "unknown variant killer" in heard[0] and heard[1].startswith("error")
    assert heard[2:] == ["done"]
    [answer] = hub.go("set-param name=variant value=bt", "pos")
    assert answer.startswith("done move=")


@pytest.mark.parametrize("level", ["infinite", "depth=64"])
def test_an_unknown_command_neither_stops_a_search_nor_waits_for_it(level, hub):
    hub.ask("pos start", f"level {level}", "go think", until="info")
    assert hub.ask("frobnicate now=1", "", "ping", until="pong") == ["pong"]
    assert hub.ask("stop", until="done")[0].startswith("done move=")


def test_the_parameters_are_offered_and_bad_values_are_refused_by_name(hub):
    def values():
        params = [line.split() for line in hub.ask("hub", until="wait") if "param" in line]
        return {name[5:]: value[6:] for _, name, value, *_ in params if name != "name=variant"}

    assert values() == {"level": "8", "hash": "16", "threads": "1", "book": "no", "tables": '""'}
    settings = {"level": "3", "hash": "64", "threads": "2", "book": "yes"}
    lines = [f"set-param name={name} value={value}" for name, value in settings.items()]
    assert hub.ask(*lines, "init", until="ready") == ["ready"]
    for name, value in [("level", 9), ("hash", 999999999), ("hash", "x"), ("threads", 0)]:
        error, _ = hub.ask(f"set-param name={name} value={value}", "init", until="ready")
        assert error.startswith("error") and name in error
    assert values() == settings | {"tables": '""'}


def test_the_engine_plays_on_without_a_book_that_it_cannot_read(hub, damier):
    (damier.folder / "cut.book").write_bytes(b"DAMB\1\0")
    error, answer = hub.go("set-param name=book value=cut.book")
    assert "cut.book: the book is cut short" in error and answer.startswith("done move=")


def depths(hub, *lines):
    """The depths that a search reports."""
    print(*lines, sep="\n", file=hub.process.stdin, flush=True)
    heard = iter(hub.process.stdout.readline, "")
    infos = itertools.takewhile(lambda line: line.startswith("info"), heard)
    return [int(line.split()[1].removeprefix("depth=")) for line in infos]


def test_the_first_move_is_searched_in_full_unless_a_book_or_a_level_is_set(hub):
    search = ["pos start", "level depth=13 move-time=100"]
    assert depths(hub, *search, "go think") == list(range(1, 14))
    assert depths(hub, "set-param name=book value=true", *search, "go think") == []
    assert depths(hub, *search, "go analyze")[-1] == 13
    level = ["set-param name=book value=false", "set-param name=level value=6"]
    assert depths(hub, *level, *search, "go think") == [4]


def test_the_hash_is_the_memory_that_the_engine_maps(hub):
    def megabytes(size):
        hub.ask(f"set-param name=hash value={size}", "init", until="ready")
        status = Path(f"/proc/{hub.process.pid}/status").read_text()
        return int(status.split("VmSize:")[1].split()[0]) >> 10

    assert 250 < megabytes(300) - megabytes(1) < 260


def test_a_hash_that_the_process_may_not_have_is_refused(binary):
    command = ["sh", "-c", 'ulimit -v 400000; exec "$0" analyse --hash 512MB', binary]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and "refuses the memory for a hash of 512.0 MiB" in done.stderr


def test_the_hashes_of_all_jobs_must_fit_the_machine_together(damier):
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    player = f"engine:hash={memory >> 25}"
    done = damier.run("match", player, player, "--jobs", 64, "--games", 64)
    assert done.returncode == 2 and "with --jobs 64 the hash comes to" in done.stderr
