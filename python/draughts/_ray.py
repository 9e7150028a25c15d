"""Carries games between the runner and a Ray cluster, for `--ray`.

The messages are lines of JSON, which `crates/runner/src/cluster/messages.rs` describes. Each game
is a task, which Ray runs again if its worker or node dies. The task hands it to a `damier worker`
process, which stays for later games. The end of the input ends it all.
"""

from __future__ import annotations

import contextlib
import json
import logging
import os
import queue
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future
from typing import Any, TextIO
from urllib.parse import urlsplit

from draughts import _native

# How often a game is begun again, before it is taken for the cause of its workers' deaths.
_RETRIES = 10
_CONNECT_SECONDS = 10
_CHECK = '"check"'


class ClusterError(Exception):
    """Something that the user has to mend."""


class Worker:
    """A `damier worker` process on a node. It ends when this process does."""

    def __init__(self) -> None:
        command = [sys.executable, "-m", "draughts", "worker"]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def ask(self, request: str) -> str:
        """Return the answer to a line. Raise ChildProcessError if the process dies."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        with contextlib.suppress(BrokenPipeError):
            print(request.strip(), file=requests, flush=True)
        answer: str = answers.readline()
        if not answer.endswith("\n"):
            raise ChildProcessError(f"`damier worker` ended with status {self._process.wait()}")
        if answer.startswith('{"error"'):
            self._process.communicate()
            raise ClusterError(json.loads(answer)["error"])
        return answer


# By setup, so that a game never reaches the players of another match.
_idle_workers: dict[str, Worker] = {}


def on_node(setup: str, needs_check: bool, request: str) -> str:
    """Have this process's worker answer a request."""
    worker = _idle_workers.pop(setup, None)
    if worker is None:
        worker = Worker()
        worker.ask(setup)
        if needs_check:
            worker.ask(_CHECK)
    answer = worker.ask(request)
    _idle_workers[setup] = worker
    return answer


def _task(version: str, setup: str, checked: list[str], request: str) -> tuple[str, str]:
    """Return the node's id and its answer. As part of `__main__`, this function travels by value,
    and so it can tell what a node lacks.
    """
    import ray

    node = ray.get_runtime_context().get_node_id()
    try:
        from draughts import _native

        if _native.__version__ != version:
            raise ImportError(f"it has version {_native.__version__}")
        from draughts import _ray
    except ImportError as error:
        problem = f"{sys.executable} lacks Damier {version} ({error}): pip install it there"
    else:
        try:
            return node, _ray.on_node(setup, request != _CHECK and node not in checked, request)
        except _ray.ClusterError as error:
            problem = str(error)
    raise ClusterError(f"on the node {ray.util.get_node_ip_address()}: {problem}")


def _reach(address: str) -> None:
    """Fail at once where nothing listens; Ray itself would try for minutes."""
    place = urlsplit(address if "://" in address else f"//{address}")
    try:
        socket.create_connection((place.hostname, place.port or 0), _CONNECT_SECONDS).close()
    except OSError as error:
        raise ClusterError(f"no Ray cluster answers at {address}: {error}") from None


def _connect(address: str, cleanup: contextlib.ExitStack) -> Any:
    """The `ray` module, with a cluster behind it."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local":
        # Despite its name, this keeps Ray to the loopback address on any system.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        # A token for this match alone; Ray would leave one in the home folder.
        os.environ |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
        # Players see the GPUs, as they do without Ray.
        os.environ["RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO"] = "0"
    try:
        import ray
    except ImportError:
        raise ClusterError("Ray is not installed: pip install 'damier[ray]'") from None

    options: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address == "local":
        folder = tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True)
        options["_temp_dir"] = cleanup.enter_context(folder)
        options |= {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    elif address != "auto":
        _reach(address)
    cleanup.callback(ray.shutdown)
    ray.init(address, **options)
    return ray


class _Runner:
    """The process at the other end of stdin and stdout."""

    def __init__(self) -> None:
        # Ray's processes must not hold these pipes, nor its messages get into them.
        requests = open(os.dup(0), encoding="utf-8")  # noqa: SIM115
        self._answers = open(os.dup(1), "wb")  # noqa: SIM115
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._writing = threading.Lock()
        self.lines: queue.SimpleQueue[str] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=[requests], daemon=True).start()

    def _read(self, requests: TextIO) -> None:
        for line in requests:
            self.lines.put(line)
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGINT)
        else:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    def send(self, line: str) -> None:
        with self._writing, contextlib.suppress(BrokenPipeError):
            self._answers.write(line.encode())
            self._answers.flush()

    def fail(self, error: BaseException) -> None:
        # Ray wraps an error of a task in the remote traceback.
        message = str(getattr(error, "cause", None) or error).strip() or type(error).__name__
        self.send(json.dumps({"error": message}) + "\n")


def _serve(ray: Any, runner: _Runner) -> None:
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    runner.send(json.dumps({"cpus": int(sum(node["Resources"]["CPU"] for node in nodes))}) + "\n")
    setup = runner.lines.get()
    task = ray.remote(max_retries=_RETRIES, retry_exceptions=[ChildProcessError])(_task)

    def check(node: str) -> Any:
        there = NodeAffinitySchedulingStrategy(node, soft=True)
        pinned = task.options(num_cpus=0, scheduling_strategy=there)
        return pinned.remote(_native.__version__, setup, [], _CHECK)

    checked = [node for node, _ in ray.get([check(node["NodeID"]) for node in nodes])]
    runner.send('"ready"\n')

    def report(done: Future[tuple[str, str]]) -> None:
        if error := done.exception():
            runner.fail(error)
        else:
            runner.send(done.result()[1])

    while True:
        game = task.remote(_native.__version__, setup, checked, runner.lines.get())
        game.future().add_done_callback(report)


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with contextlib.ExitStack() as cleanup, contextlib.suppress(KeyboardInterrupt):
        runner = _Runner()
        try:
            address = json.loads(runner.lines.get())["connect"]
            _serve(_connect(address, cleanup), runner)
        except Exception as error:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            runner.fail(error)


if __name__ == "__main__":
    main()
