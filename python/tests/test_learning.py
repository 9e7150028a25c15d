"""The training examples. They need torch and Ray: `scripts/test learning`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from arena_host import eventually

from draughts.data import Dataset
from draughts.env import VecEnv, mean_score
from draughts.onnx import OnnxAgent

torch = pytest.importorskip("torch", reason="scripts/test learning runs these")
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
QUICK = ["--games", "16", "--test-games", "0", "--rating-games", "2"]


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


def test_alphazero_goes_on_from_a_checkpoint_of_format_1(python, damier):
    show = ["git", "show", "e2b6476:examples/alphazero.py"]
    released = subprocess.run(show, cwd=EXAMPLES, capture_output=True)
    if released.returncode:
        pytest.skip("needs the git history")
    folder, path = damier.folder, damier.folder / "alphazero/checkpoint.pt"
    (folder / "released.py").write_bytes(released.stdout)
    python("released.py", "--games", 16, "--test-games", 2, "--rounds", 1, cwd=folder)
    old = torch.load(path)
    python(EXAMPLES / "alphazero.py", *QUICK, "--rounds", 2, cwd=folder)
    new = torch.load(path)
    assert (old["format"], new["format"], new["round"], new["scores"]) == (1, 2, 2, old["scores"])
    assert new["weights"].keys() == old["weights"].keys()
    for before, after in zip(old["buffer"], new["buffer"], strict=True):
        assert torch.equal(after[: len(before)], before)


def test_alphazero_trains_a_residual_net_for_another_variant(python, damier):
    flags = ["--variant", "russian", "--net", "resnet", "--games", 4, "--rounds", 1]
    python(EXAMPLES / "alphazero.py", *QUICK, *flags, cwd=damier.folder)
    games, complaints = damier.match("onnx:alphazero/model.onnx", "random", "--variant", "russian")
    assert len(games) == 2 and not complaints


@pytest.mark.parametrize(
    ("example", "length"), [("ppo", ("--rounds", 20)), ("engine_labels", ("--steps", 200))]
)
def test_an_example_exports_a_network_that_beats_a_random_player(python, damier, example, length):
    python(EXAMPLES / f"{example}.py", *length, "--out", "net.onnx", cwd=damier.folder)
    env = VecEnv("checkers", 100, opponent=OnnxAgent(damier.folder / "net.onnx"), seed=1)
    assert mean_score(env, env.sample) < 0.2


def test_a_data_loader_with_workers_gives_every_position(damier):
    assert (
        damier.run("selfplay", "--out", "data", "--positions", 900, "--nodes", 50).returncode == 0
    )
    data = Dataset(damier.folder / "data", 200)
    options = {"num_workers": 2, "multiprocessing_context": "spawn"}
    batches = list(torch.utils.data.DataLoader(data, batch_size=None, **options))
    assert torch.equal(batches[1].observations, torch.from_numpy(data[1].observations))
    assert sum(len(batch.actions) for batch in batches) == 900


@pytest.mark.parametrize("native", [False, True])
def test_maskable_ppo_trains_and_predicts(native):
    from sb3_contrib import MaskablePPO

    from draughts.env.gymnasium import DraughtsEnv
    from draughts.env.sb3 import DraughtsVecEnv

    single = DraughtsEnv(illegal="raise")
    env = DraughtsVecEnv("checkers", 8) if native else single
    model = MaskablePPO("MlpPolicy", env, n_steps=64, seed=1).learn(512)
    observation, _ = single.reset()
    action, _ = model.predict(observation, action_masks=single.action_masks())
    assert single.action_masks()[action] and model.num_timesteps == 512
    single.step(action)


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
    # Positions with a single legal move are left out.
    assert state["round"] == 2 and 0.6 < len(state["buffer"][0]) / (2 * 2 * 16 * 128) <= 1


# Brings the namespace's loopback up (SIOCSIFFLAGS), and then runs its arguments.
LOOPBACK_ONLY = """
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 0x41))
os.execvp(sys.argv[1], sys.argv[1:])
"""
