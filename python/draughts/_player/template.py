"""A process that has imported a player's module, and forks for each of its games."""

import contextlib
import gc
import os
import signal
import socket
import stat
import sys
import tempfile
import threading
from pathlib import Path
from typing import TextIO

from draughts._native import supervise_fork

_SELF = Path("/proc/self")


def open_files() -> set[int]:
    """The file descriptors of this process, where the system lists them."""
    if sys.platform != "linux":
        return set()
    listed = list((_SELF / "fd").glob("*"))
    return {int(link.name) for link in listed if link.is_symlink()}


def _only_collects_output(file: int) -> bool:
    is_readable = (_SELF / "fd" / str(file)).lstat().st_mode & stat.S_IRUSR
    return os.path.sameopenfile(file, 2) or (
        not is_readable and stat.S_ISREG(os.fstat(file).st_mode)
    )


def _has_children() -> bool:
    with contextlib.suppress(ChildProcessError):
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return True
    return False


def _has_native_threads() -> bool:
    """Libraries such as OpenBLAS end their threads for a fork, so they are counted after one."""
    if (child := os.fork()) == 0:
        os._exit(0)
    os.waitpid(child, 0)
    return len(os.listdir(_SELF / "task")) > 1


def obstacle(files_before: set[int]) -> str | None:
    """What the import has made that forks would lack or share, if anything."""
    if sys.platform != "linux" or not _SELF.exists():
        return "forks need Linux"
    if _has_children():
        return "it starts a process"
    if not all(map(_only_collects_output, open_files() - files_before)):
        return "it keeps a file or a socket open"
    if " rw-s " in (_SELF / "maps").read_text(errors="replace"):
        return "it maps shared memory"
    if any(type(found) is tempfile.TemporaryDirectory for found in gc.get_objects()):
        return "it makes a temporary folder"
    if threading.active_count() > 1 or _has_native_threads():
        return "it starts a thread"
    return None


def serve(views: TextIO, actions: TextIO) -> None:
    """Fork on request. This returns in each fork, with the game's pipes behind the same files."""
    sys.stderr.flush()
    print("template", file=actions, flush=True)
    for output in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), output)
    on_child = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(fileno=os.dup(views.fileno())) as requests:
        requests.setblocking(True)
        while files := socket.recv_fds(requests, 1, 4)[1]:
            if os.fork() == 0:
                break
            for file in files:
                os.close(file)
        else:
            os._exit(0)
    signal.signal(signal.SIGCHLD, on_child)
    stdin, stdout, stderr, lifeline = files
    os.dup2(stdin, views.fileno(), inheritable=False)
    os.dup2(stdout, actions.fileno(), inheritable=False)
    for output in (1, 2):
        os.dup2(stderr, output)
    for file in (stdin, stdout, stderr):
        os.close(file)
    supervise_fork(lifeline)
