"""Two machines for Ray: network namespaces that a veth pair joins, and that have no way out.

Ray asks outside addresses for its own, and for a cloud's metadata, so it runs nowhere else.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

from arena_host import eventually

BIN = Path(sys.executable).parent


def ip(*words):
    return subprocess.run(["ip", *words], check=True, capture_output=True, text=True).stdout


class Node:
    def __init__(self, address, folder):
        self.name, self.address, self.folder = f"damier-{uuid.uuid4().hex[:8]}", address, folder
        # Short, as Ray's sockets lie in it.
        self.temp = Path(tempfile.mkdtemp(prefix="n", dir="/tmp"))
        self.env = {
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder),
            "TMPDIR": str(self.temp),
            "NODE": address,
            "RAY_USAGE_STATS_ENABLED": "0",
        }
        self.started = []
        ip("netns", "add", self.name)
        ip("-n", self.name, "link", "set", "lo", "up")

    def start(self, *words, env=None, **options):
        assert "default" not in ip("-n", self.name, "route")
        command = ["ip", "netns", "exec", self.name, *map(str, words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"cwd": self.folder, "text": True, "start_new_session": True} | pipes | options
        self.started.append(subprocess.Popen(command, env=self.env | (env or {}), **options))
        return self.started[-1]

    def run(self, *words, **options):
        process = self.start(*words, **options)
        printed, said = process.communicate(timeout=400)
        return subprocess.CompletedProcess(words, process.returncode, printed, said)

    def start_ray(self, *flags, env=None):
        own = [f"--node-ip-address={self.address}", "--object-store-memory=100000000"]
        done = self.run("ray", "start", *own, *flags, env=env)
        assert done.returncode == 0, done.stdout + done.stderr

    def processes(self):
        """The command line of each process here, by its id."""
        found = {}
        for pid in map(int, ip("netns", "pids", self.name).split()):
            with contextlib.suppress(OSError):
                found[pid] = Path(f"/proc/{pid}/cmdline").read_text().replace("\0", " ").strip()
        return found

    def power_off(self):
        """End everything here at one instant, as far as anything here can tell."""

        def sweep():
            for number in (signal.SIGSTOP, signal.SIGKILL):
                for pid in self.processes():
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, number)
            return not self.processes()

        eventually(sweep, 30)

    def close(self):
        self.power_off()
        for process in self.started:
            process.communicate()
        ip("netns", "delete", self.name)
        shutil.rmtree(self.temp, ignore_errors=True)


@contextlib.contextmanager
def two_nodes(folder):
    with contextlib.ExitStack() as stack:
        nodes = [
            stack.enter_context(contextlib.closing(Node(f"10.77.0.{number}", folder)))
            for number in (1, 2)
        ]
        ends = [["eth0", "netns", node.name] for node in nodes]
        ip("link", "add", *ends[0], "type", "veth", "peer", "name", *ends[1])
        for node in nodes:
            ip("-n", node.name, "address", "add", f"{node.address}/24", "dev", "eth0")
            ip("-n", node.name, "link", "set", "eth0", "up")
        yield nodes
