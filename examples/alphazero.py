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
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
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
PLIES, SELF_PLAY_SIMULATIONS, PLAY_SIMULATIONS = 128, 24, 3200
EXPLORATION, SHARPNESS = 1.2, 12
# The search gets flatter priors than the network learns. Otherwise each round sharpens those of
# the last, until a sacrifice is never tried.
SOFTENING = 2
# Self-play draws its moves by their visits in so many plies, and in this share of the others.
OPENING_PLIES, EXPERIMENTS = 6, 0.08
# How far a value target follows the rest of the game, rather than its own search (TD-lambda).
HINDSIGHT = 0.8
# For each ply, so that a quick win is worth more than a slow one.
DISCOUNT = 0.997
BUFFER, BATCH, REUSE = 1_000_000, 1024, 4
FIRST_RATE, LAST_RATE = 3e-3, 1e-4
# Rounds from one test and checkpoint to the next.
TEST_INTERVAL = 10

# Observations, masks, the shares of the visits, and values.
Samples = list[Tensor]
# The number of workers, and the call that has one of them run `self_play`.
Crew = tuple[int, Callable[..., Future[Samples]]]


def device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"


class Net(nn.Module):
    """An MLP with a logit for each action, and the log-odds of winning."""

    def __init__(self, variant: str, weights: dict[str, Tensor] | None = None) -> None:
        super().__init__()
        self.encoding = Encoding(variant)
        inputs = self.encoding.observation_shape[0]
        self.layers = nn.Sequential(
            nn.Linear(inputs, 256), nn.ReLU(True), nn.Linear(256, 96), nn.ReLU(True)
        )
        self.policy, self.value = nn.Linear(96, self.encoding.num_actions), nn.Linear(96, 1)
        # What a piece is worth on its own needs no hidden layer.
        self.pieces = nn.Linear(inputs, 1)
        if weights:
            self.load_state_dict(weights)
        self.device = device()
        self.to(self.device)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        observations = observations.to(self.device)
        features = self.layers(observations)
        return self.policy(features), (self.value(features) + self.pieces(observations)).squeeze(1)

    @torch.inference_mode()
    def guide(self, observations: NDArray[Any], _masks: NDArray[Any]) -> tuple[Tensor, Tensor]:
        logits, odds = self.forward(torch.from_numpy(observations))
        return logits.div_(SOFTENING), (odds / 2).tanh()

    def weights(self) -> dict[str, Tensor]:
        return {name: tensor.to("cpu", copy=True) for name, tensor in self.state_dict().items()}


def draw(visits: NDArray[Any], dice: np.random.Generator) -> NDArray[Any]:
    """An action for each game, drawn by its visits."""
    totals = visits.cumsum(axis=1)
    return np.asarray((totals > dice.random((len(visits), 1)) * totals[:, -1:]).argmax(axis=1))


def self_play(variant: str, weights: dict[str, Tensor], games: int, seed: int) -> Samples:
    """A stretch of many games. It depends on its arguments alone, so any worker can repeat it."""
    env, dice = VecEnv(variant, games, seed=seed, threads=1), np.random.default_rng(seed)
    network = Net(variant, weights).guide
    search = MCTS(
        env,
        network,
        simulations=SELF_PLAY_SIMULATIONS,
        exploration=EXPLORATION,
        noise=0.25,
        seed=seed,
    )
    steps, (observations, masks) = [], env.reset()
    for _ in range(PLIES):
        seen, legal, (visits, _) = observations, masks, search.search()
        # So few visits hardly tell good moves from fair ones, so their values sharpen them.
        worth = np.nan_to_num(search.action_values(), nan=-1)
        shares = visits * np.exp(SHARPNESS * worth)
        shares /= shares.sum(axis=1, keepdims=True)
        best = shares.argmax(axis=1)
        explore = (env.plies < OPENING_PLIES) | (dice.random(games) < EXPERIMENTS)
        actions = np.where(explore, draw(visits, dice), best)
        observations, masks, rewards, dones, _ = env.step(actions)
        steps.append(
            (seen, legal, shares, worth[range(games), best], rewards, dones, actions == best)
        )
    seen, legal, shares, values, rewards, dones, was_best = map(np.stack, zip(*steps, strict=True))
    later = -values[-1]
    for ply in reversed(range(PLIES)):
        # What follows an experiment says nothing about the position before it.
        outcome = np.where(dones[ply], rewards[ply], -DISCOUNT * later)
        values[ply] = later = values[ply] + HINDSIGHT * was_best[ply] * (outcome - values[ply])
    columns = seen.astype(np.uint8), legal, (255 * shares).round().astype(np.uint8), values
    return [torch.from_numpy(column).flatten(0, 1) for column in columns]


def train(net: Net, optimizer: torch.optim.Optimizer, buffer: Samples, steps: int) -> None:
    for _ in range(steps):
        batch = torch.randint(len(buffer[0]), (BATCH,))
        seen, legal, shares, values = (
            part.index_select(0, batch).to(net.device) for part in buffer
        )
        logits, odds = net(seen.float())
        loss = functional.cross_entropy(logits.masked_fill(~legal, -30), shares / 255)
        loss = loss + 10 * functional.binary_cross_entropy_with_logits(odds, (values + 1) / 2)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


def evaluate(net: Net, opponent: str, games: int, simulations: int) -> float:
    """The share of the points against a built-in player. From one start, most games would be the
    same, so they begin with random plies."""
    variant = net.encoding.variant
    env = VecEnv(
        variant, games, opponent=opponent, random_plies=3, max_plies=200, seed=0, threads=1
    )
    search = MCTS(env, net.guide, simulations=simulations, exploration=EXPLORATION)
    results = np.full(games, np.nan)
    while np.isnan(results).any():
        _, _, rewards, dones, _ = env.step(search.search()[0].argmax(axis=1))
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
            net.guide,
            simulations=simulations,
            exploration=EXPLORATION,
            encoding=net.encoding,
            name="alphazero",
        )


@contextlib.contextmanager
def threads(workers: int) -> Iterator[Crew]:
    """Self-play on this machine. Both the search and the network run without the GIL."""
    with ThreadPoolExecutor(workers) as pool:
        yield workers, lambda *arguments: pool.submit(self_play, *arguments)


@contextlib.contextmanager
def cluster(address: str) -> Iterator[Crew]:
    """Self-play as tasks of Ray, which runs them again if a worker dies. Ray is on this machine
    ("local") or at an address, without its calls to the outside."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local":
        # Otherwise Ray finds its own address by way of a public DNS server.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    local = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    ray.init(address, **(local if address == "local" else {}))
    try:
        task = ray.remote(max_retries=5)(self_play)
        workers = int(ray.cluster_resources()["CPU"])
        yield workers, lambda *arguments: task.remote(*arguments).future()
    finally:
        ray.shutdown()


def begin_round(
    crew: Crew, net: Net, options: argparse.Namespace, number: int
) -> list[Future[Samples]]:
    (workers, submit), weights = crew, net.weights()
    seed = options.seed << 40 | number << 20
    return [submit(options.variant, weights, options.games, seed + own) for own in range(workers)]


def run(options: argparse.Namespace, crew: Crew) -> None:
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
    playing: list[Future[Samples]] = []

    while state["minutes"] < options.minutes and state["round"] < options.rounds:
        parts = [
            part.result() for part in playing or begin_round(crew, net, options, state["round"])
        ]
        new = [torch.cat(columns) for columns in zip(*parts, strict=True)]
        if state["round"] + 1 < options.rounds:
            # The next round is played while this one is learned from.
            playing = begin_round(crew, net, options, state["round"] + 1)
        old = state.get("buffer", [part[:0] for part in new])
        state["buffer"] = [
            torch.cat([part, past[: max(BUFFER - len(part), 0)]])
            for part, past in zip(new, old, strict=True)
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
            state |= {"weights": net.weights(), "optimizer": optimizer.state_dict()}
            torch.save(state, path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
            line += f": {state['scores'][-1][1]:.0%} against {options.opponent} at 100 simulations"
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
    parser.add_argument("--games", type=int, default=512, help="played at once by each worker")
    parser.add_argument("--workers", type=int, default=2, help="threads that play, without Ray")
    parser.add_argument("--opponent", default="engine:depth=4", help="to measure strength by")
    parser.add_argument("--test-games", type=int, default=100, help="against it, at the end")
    parser.add_argument("--dir", type=Path, default=Path("alphazero"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--ray", nargs="?", const="local", metavar="ADDRESS", help="spread self-play over Ray"
    )
    options = parser.parse_args()
    # The threads of torch gain little on so small a network, and crawl on a busy machine.
    torch.set_num_threads(1)
    try:
        with cluster(options.ray) if options.ray else threads(options.workers) as crew:
            run(options, crew)
    except ValueError as error:
        parser.exit(1, f"error: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "Stopped. Run it again to go on.\n")


if __name__ == "__main__":
    main()
