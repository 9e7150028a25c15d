import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from arena_host import Host
from browser import Visitor, launch
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]

# A shell's background job ignores Ctrl-C, and the programs that the tests interrupt would inherit
# that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def python():
    """Runs this interpreter with the given arguments, and returns what it printed."""

    def run(*arguments, interpreter=sys.executable, **options):
        command = [interpreter, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


class Damier:
    """The plain binary, run in a folder of its own with this environment's Python on the path."""

    def __init__(self, binary, folder):
        self.binary, self.folder = binary, folder
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        env = os.environ | {"PATH": path, "XDG_CONFIG_HOME": str(folder / "config")}
        self.options = {"cwd": folder, "text": True, "env": env}

    def start(self, *arguments, **options):
        return subprocess.Popen([self.binary, *map(str, arguments)], **self.options | options)

    def run(self, *arguments):
        command = [self.binary, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, timeout=240, **self.options)

    def match(self, *arguments):
        """The games of a match that must succeed, and what it said on stderr."""
        done = self.run("match", *arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["games"], done.stderr


@pytest.fixture(scope="session")
def binary():
    if given := os.environ.get("DAMIER_BINARY"):
        return given
    # With the same selection as `cargo test`, so that nothing is compiled twice.
    command = ["cargo", "test", "--workspace", "--no-run", "--quiet", "--message-format=json"]
    built = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    artifacts = [a for a in map(json.loads, built.stdout.splitlines()) if a.get("executable")]
    programs = {a["target"]["name"]: a["executable"] for a in artifacts if not a["profile"]["test"]}
    return programs["damier"]


@pytest.fixture
def damier(binary, tmp_path):
    return Damier(binary, tmp_path)


@pytest.fixture
def serve(damier):
    """Starts arenas with the given flags, and ends them after the test."""
    hosts = []

    def start(*flags, **options):
        hosts.append(Host(damier, *flags, **options))
        return hosts[-1]

    yield start
    for host in hosts:
        if not host.process.stdout.closed:
            host.kill()


@pytest.fixture
def host(serve):
    return serve()


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(chromium, host):
    """Makes visitors, none of whom may meet an error in the console."""
    visitors = []

    def arrive(url=host.url, **options):
        visitors.append(Visitor(chromium, url, **options))
        return visitors[-1]

    yield arrive
    for visitor in visitors:
        visitor.page.context.close()
    assert [error for visitor in visitors for error in visitor.errors] == []
