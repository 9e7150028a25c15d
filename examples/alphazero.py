"""AlphaZero: a network learns from its own tree search. Run it again to go on from its checkpoint.

pip install torch matplotlib
python examples/alphazero.py
damier match python:examples/alphazero.py:Player engine:depth=4 --games 20
"""

from __future__ import annotations

import argparse
import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from draughts.env import Encoding, VecEnv
from draughts.mcts import MCTS, MCTSAgent

FORMAT = 1
PLIES, SELF_PLAY_SIMULATIONS, PLAY_SIMULATIONS = 128, 32, 800
EXPLORING_PLIES = 30
# How far a value target follows the rest of the game, rather than its own search (TD-lambda).
HINDSIGHT = 0.85
BUFFER, BATCH, REUSE = 400_000, 512, 4
FIRST_RATE, LAST_RATE = 2e-3, 1e-4
TEST_INTERVAL = 10

# Observations, the shares of the visits, and values.
Samples = list[Tensor]


def device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"


class Net(nn.Module):
    """An MLP with a logit for each action, and a value."""

    def __init__(self, variant: str, weights: dict[str, Tensor] | None = None) -> None:
        super().__init__()
        self.encoding = Encoding(variant)
        inputs = self.encoding.observation_shape[0]
        self.layers = nn.Sequential(
            nn.Linear(inputs, 384), nn.ReLU(True), nn.Linear(384, 256), nn.ReLU(True)
        )
        self.policy, self.value = nn.Linear(256, self.encoding.num_actions), nn.Linear(256, 1)
        if weights:
            self.load_state_dict(weights)
        self.device = device()
        self.to(self.device)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        features = self.layers(observations.to(self.device))
        return self.policy(features), self.value(features).squeeze(1).tanh()

    @torch.inference_mode()
    def guide(self, observations: NDArray[Any], _masks: NDArray[Any]) -> tuple[Tensor, Tensor]:
        return self.forward(torch.from_numpy(observations))

    def weights(self) -> dict[str, Tensor]:
        return {name: tensor.cpu() for name, tensor in self.state_dict().items()}


def pick(visits: NDArray[Any], explore: NDArray[Any], dice: np.random.Generator) -> NDArray[Any]:
    """An action drawn by its visits where `explore` holds, and elsewhere the most visited."""
    totals = visits.cumsum(axis=1)
    drawn = (totals > dice.random((len(visits), 1)) * totals[:, -1:]).argmax(axis=1)
    return np.asarray(np.where(explore, drawn, visits.argmax(axis=1)))


def self_play(variant: str, weights: dict[str, Tensor], games: int, seed: int) -> Samples:
    """A stretch of many games. It depends on its arguments alone, so any worker can repeat it."""
    env, dice = VecEnv(variant, games, seed=seed, threads=1), np.random.default_rng(seed)
    network = Net(variant, weights).guide
    search = MCTS(env, network, simulations=SELF_PLAY_SIMULATIONS, noise=0.25, seed=seed)
    steps, observations = [], env.reset()[0]
    for _ in range(PLIES):
        seen, (visits, values) = observations, search.search()
        observations, _, rewards, dones, _ = env.step(
            pick(visits, env.plies < EXPLORING_PLIES, dice)
        )
        steps.append((seen, visits / visits.sum(axis=1, keepdims=True), values, rewards, dones))
    seen, shares, values, rewards, dones = map(np.stack, zip(*steps, strict=True))
    later = -values[-1]
    for ply in reversed(range(PLIES)):
        outcome = np.where(dones[ply], rewards[ply], -later)
        values[ply] = later = values[ply] + HINDSIGHT * (outcome - values[ply])
    columns = seen.astype(np.uint8), shares.astype(np.float16), values
    return [torch.from_numpy(column).flatten(0, 1) for column in columns]


def train(net: Net, optimizer: torch.optim.Optimizer, buffer: Samples, steps: int) -> None:
    for _ in range(steps):
        batch = torch.randint(len(buffer[0]), (BATCH,))
        observations, shares, targets = (part[batch].to(net.device).float() for part in buffer)
        logits, values = net(observations)
        loss = functional.cross_entropy(logits, shares) + 4 * functional.mse_loss(values, targets)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


def evaluate(net: Net, opponent: str, games: int, simulations: int) -> float:
    """The share of the points against a built-in player. Early moves are drawn by their visits."""
    env = VecEnv(net.encoding.variant, games, opponent=opponent, seed=0, max_plies=200, threads=1)
    search, dice = MCTS(env, net.guide, simulations=simulations), np.random.default_rng(0)
    results = np.full(games, np.nan)
    while np.isnan(results).any():
        _, _, rewards, dones, _ = env.step(pick(search.search()[0], env.plies < 6, dice))
        results = np.where(dones & np.isnan(results), rewards, results)
    return float(results.mean() + 1) / 2


def plot(scores: list[tuple[float, float]], opponent: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3), layout="constrained")
    axes = figure.subplots()
    axes.plot([minutes for minutes, _ in scores], [100 * score for _, score in scores], marker="o")
    axes.axhline(50, color="gray", linestyle=":")
    axes.set(xlabel="minutes", ylabel=f"% against {opponent}", ylim=(0, 100))
    figure.savefig(path)


def load(path: Path) -> dict[str, Any]:
    state: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    if state.get("format") != FORMAT:
        raise ValueError(f"{path} is no checkpoint of format {FORMAT}")
    return state


class Player(MCTSAgent):
    """A checkpoint as a player, for `damier match`, `damier bridge` and `draughts.arena`."""

    def __init__(
        self, checkpoint: str = "alphazero/checkpoint.pt", simulations: int = PLAY_SIMULATIONS
    ) -> None:
        torch.set_num_threads(1)
        state = load(Path(checkpoint))
        net = Net(state["variant"], state["weights"])
        super().__init__(
            net.guide, simulations=simulations, encoding=net.encoding, name="alphazero"
        )


@contextlib.contextmanager
def cluster(address: str) -> Iterator[Any]:
    """Ray, on this machine ("local") or at an address, without its calls to the outside."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local":
        # Otherwise Ray finds its own address by way of a public DNS server.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    local = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    ray.init(address, **(local if address == "local" else {}))
    try:
        yield ray
    finally:
        ray.shutdown()


def gather(ray: Any, net: Net, options: argparse.Namespace, seed: int) -> Samples:
    """A round of self-play: here, or as Ray's tasks, which it runs again if a worker dies."""
    if ray is None:
        return self_play(options.variant, net.weights(), options.games, seed)
    task, weights = ray.remote(max_retries=5)(self_play), ray.put(net.weights())
    seeds = range(seed, seed + int(ray.cluster_resources()["CPU"]))
    parts = ray.get([task.remote(options.variant, weights, options.games, own) for own in seeds])
    return [torch.cat(columns) for columns in zip(*parts, strict=True)]


def run(options: argparse.Namespace, ray: Any) -> None:
    path = options.dir / "checkpoint.pt"
    options.dir.mkdir(parents=True, exist_ok=True)
    state = {"format": FORMAT, "variant": options.variant, "round": 0, "minutes": 0.0, "scores": []}
    state |= load(path) if path.exists() else {}
    if state["variant"] != options.variant:
        raise ValueError(f"{path} is for {state['variant']}: give that --variant, or another --dir")
    torch.manual_seed(options.seed + state["round"])
    net = Net(options.variant, state.get("weights"))
    optimizer = torch.optim.AdamW(net.parameters(), FIRST_RATE, weight_decay=0.01)
    if "optimizer" in state:
        optimizer.load_state_dict(state["optimizer"])
    began = time.monotonic() - 60 * state["minutes"]

    while state["minutes"] < options.minutes and state["round"] < options.rounds:
        new = gather(ray, net, options, options.seed << 40 | state["round"] << 20)
        old = state.get("buffer", [part[:0] for part in new])
        state["buffer"] = [
            torch.cat([*pair])[:BUFFER].clone() for pair in zip(new, old, strict=True)
        ]
        rate = FIRST_RATE + (LAST_RATE - FIRST_RATE) * state["minutes"] / options.minutes
        optimizer.param_groups[0]["lr"] = rate
        train(net, optimizer, state["buffer"], REUSE * len(new[0]) // BATCH)
        state["round"] += 1
        state["minutes"] = (time.monotonic() - began) / 60
        line = f"round {state['round']}, {state['minutes']:.1f} min"
        is_last = state["minutes"] >= options.minutes or state["round"] >= options.rounds
        if state["round"] % TEST_INTERVAL == 1 or is_last:
            state["scores"].append((state["minutes"], evaluate(net, options.opponent, 48, 100)))
            plot(state["scores"], options.opponent, options.dir / "strength.png")
            line += f": {state['scores'][-1][1]:.0%} against {options.opponent}, at 100 simulations"
        state |= {"weights": net.weights(), "optimizer": optimizer.state_dict()}
        torch.save(state, path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
        print(line, flush=True)

    if options.test_games:
        score = evaluate(net, options.opponent, options.test_games, PLAY_SIMULATIONS)
        print(f"{score:.1%} of {options.test_games} games, at {PLAY_SIMULATIONS} simulations")
    print(f"The checkpoint and the plot of its strength are in {options.dir}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a network by AlphaZero's method.")
    parser.add_argument("--variant", default="checkers")
    parser.add_argument("--minutes", type=float, default=15, help="with those of earlier runs")
    parser.add_argument("--rounds", type=int, default=10**6, help="stop after this round")
    parser.add_argument("--games", type=int, default=256, help="played at once by each worker")
    parser.add_argument("--opponent", default="engine:depth=4", help="to measure strength by")
    parser.add_argument("--test-games", type=int, default=100, help="against it, at the end")
    parser.add_argument("--dir", type=Path, default=Path("alphazero"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--ray", nargs="?", const="local", metavar="ADDRESS", help="spread self-play over Ray"
    )
    options = parser.parse_args()
    try:
        with cluster(options.ray) if options.ray else contextlib.nullcontext() as ray:
            run(options, ray)
    except ValueError as error:
        parser.exit(1, f"error: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "Stopped. Run it again to go on.\n")


if __name__ == "__main__":
    main()
