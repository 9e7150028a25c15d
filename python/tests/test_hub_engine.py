"""`damier hub` as a GUI drives it, mistakes included."""

import subprocess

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
