"""The training examples. They need torch and Ray: `scripts/test learning`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from arena_host import eventually

from draughts.env import VecEnv

torch = pytest.importorskip("torch", reason="scripts/test learning runs these")
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
QUICK = ["--games", "16", "--test-games", "0", "--opponent", "random"]


class Games(torch.utils.data.IterableDataset):
    def __init__(self):
        self.env = VecEnv("checkers", 2048, threads=2)
        self.env.step(self.env.sample())

    def __iter__(self):
        return (self.env.step(self.env.sample())[0] for _ in range(3))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_torch_shares_the_arrays_and_its_workers_can_step():
    observations, _ = VecEnv().reset()
    assert torch.from_numpy(observations).data_ptr() == observations.ctypes.data
    options = {"num_workers": 2, "multiprocessing_context": "fork", "timeout": 60}
    assert len(list(torch.utils.data.DataLoader(Games(), batch_size=None, **options))) == 6


def test_reinforce_learns_to_beat_a_random_player(python):
    said = python(EXAMPLES / "reinforcement_learning.py", "--rounds", 25)
    first, *_, last = map(float, re.findall(r"([\d.]+)%", said))
    assert first < 70 < 85 < last


def test_alphazero_resumes_and_its_checkpoint_plays(python, damier, host):
    script, folder = EXAMPLES / "alphazero.py", damier.folder
    python(script, *QUICK, "--rounds", 1, cwd=folder)
    assert python(script, *QUICK, "--rounds", 2, cwd=folder).startswith("round 2")
    assert (folder / "alphazero/strength.png").read_bytes().startswith(b"\x89PNG")
    player = f"python,simulations=20:{script}:Player"
    games, complaints = damier.match(player, "random")
    assert len(games) == 2 and not complaints
    assert damier.run("bridge", host.url, player, "--against", "random").returncode == 0
    reason = host.get("/api/matches")["matches"][0]["result"]["reason"]
    assert reason in ("no-moves", "move-limit", "insufficient-material")


def test_self_play_on_ray_survives_the_death_of_a_worker(tmp_path):
    psutil = pytest.importorskip("psutil")
    alone = ["unshare", "-rn", sys.executable, "-c", LOOPBACK_ONLY]
    if subprocess.run([*alone, "true"]).returncode:
        pytest.skip("needs a network namespace")
    command = [*alone, sys.executable, EXAMPLES / "alphazero.py", *QUICK, "--rounds", "2", "--ray"]
    two = {"RAY_OVERRIDE_RESOURCES": '{"CPU": 2}'}
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | two) as run:

        def workers():
            try:
                family = psutil.Process(run.pid).children(recursive=True)
                busy = [one for one in family if "ray::self_play" in " ".join(one.cmdline())]
            except psutil.Error:
                return None
            return len(busy) == 2 and busy

        try:
            eventually(workers, 120)[0].kill()
            assert run.wait(240) == 0
        finally:
            run.terminate()
    state = torch.load(tmp_path / "alphazero/checkpoint.pt")
    assert (state["round"], len(state["buffer"][0])) == (2, 2 * 2 * 16 * 128)


# Brings the namespace's loopback up (SIOCSIFFLAGS), and then runs its arguments.
LOOPBACK_ONLY = """
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 0x41))
os.execvp(sys.argv[1], sys.argv[1:])
"""
