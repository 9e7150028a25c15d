"""AlphaZero: a network learns from its own tree search. Run it again to go on from its checkpoint.

pip install '.[torch,onnx]'
python examples/alphazero.py
damier rate onnx,simulations=100:alphazero/model.onnx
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
from torch import Tensor

import draughts
from draughts import nn
from draughts.env import VecEnv, mean_score
from draughts.mcts import MCTS, GumbelMCTS, MCTSAgent

FORMAT = 2
NETS: dict[str, dict[str, Any]] = {
    "mlp": {"widths": [384, 128]},
    "resnet": {"channels": 64, "blocks": 4},
}
PLIES, SELF_PLAY_SIMULATIONS, TEST_SIMULATIONS = 128, 16, 100
# The first plies, and this share of the others, are drawn with the search's noise. All the rest
# are its best moves: with noise in every move, the network learns the values of careless play.
OPENING_PLIES, EXPERIMENTS = 6, 0.15
TD_LAMBDA, DISCOUNT = 0.8, 0.997
# The search gets flatter priors than the network learns, or a sacrifice would never be tried.
SELF_PLAY_TEMPERATURE, TEMPERATURE = 2.0, 1.5
EXPLORATION, MINIMAX = 1.0, 0.5
BUFFER_BYTES, BATCH, REUSE = 400_000_000, 1024, 3
FIRST_RATE, LAST_RATE = 3e-3, 5e-5
# How often in a run it is tested and saved.
TESTS = 6

# Observations, masks, policies out of 255, and values.
Samples = list[Tensor]
# The number of workers, and the call that has one of them run `self_play`.
Workers = tuple[int, Callable[..., Future[Samples]]]


def build(state: dict[str, Any]) -> nn.Net:
    kind = nn.MLP if "widths" in state["net"] else nn.ResNet
    net: nn.Net = kind(state["variant"], **state["net"])
    if "weights" in state:
        net.load_state_dict(state["weights"])
    net.to(nn.best_device())
    return net


def self_play(state: dict[str, Any], games: int, seed: int) -> Samples:
    """A stretch of many games. It depends on its arguments alone, so any worker can repeat it."""
    net, rng = build(state), np.random.default_rng(seed)
    shape = net.encoding.observation
    env = VecEnv(state["variant"], games, seed=seed, threads=1, observation=shape, random_plies=2)
    search = GumbelMCTS(
        env,
        net.snapshot(SELF_PLAY_TEMPERATURE),
        simulations=SELF_PLAY_SIMULATIONS,
        considered=4,
        value_scale=0.5,
        exploration=EXPLORATION,
        minimax=MINIMAX,
        seed=seed,
    )
    steps, (observations, masks) = [], env.observe()
    for _ in range(PLIES):
        seen, legal, (policies, _) = observations, masks, search.search()
        action_values = search.action_values()
        best = np.where(np.isnan(action_values), -1, policies).argmax(axis=1)
        values = action_values[np.arange(games), best]
        explores = (env.plies < OPENING_PLIES) | (rng.random(games) < EXPERIMENTS)
        actions = np.where(explores, search.actions(), best)
        observations, masks, rewards, dones, _ = env.step(actions)
        # What follows an experiment says nothing about the position before it.
        traces = np.float32(TD_LAMBDA) * (actions == best)
        shares = (255 * policies + 0.5).astype(np.uint8)
        steps.append((seen.astype(np.uint8), legal, shares, values, rewards, dones, traces))
    *columns, values, rewards, dones, traces = (
        torch.from_numpy(np.stack(x)) for x in zip(*steps, strict=True)
    )
    returns = nn.lambda_returns(values, rewards, dones, -values[-1], traces, DISCOUNT)
    has_choice = columns[1].sum(dim=2, dtype=torch.int16) > 1
    return [column[has_choice] for column in (*columns, values.lerp(returns, traces))]


def remember(buffer: Samples, new: Samples) -> Samples:
    """Once the buffer is full, new samples replace random ones."""
    if sum(column.nbytes for column in buffer) < BUFFER_BYTES or len(new[0]) > len(buffer[0]):
        return [torch.cat(pair) for pair in zip(buffer, new, strict=True)]
    rows = torch.randperm(len(buffer[0]))[: len(new[0])]
    return [old.index_copy_(0, rows, part) for old, part in zip(buffer, new, strict=True)]


def train(net: nn.Net, optimizer: torch.optim.Optimizer, buffer: Samples, steps: int) -> None:
    for _ in range(steps):
        rows = torch.randint(len(buffer[0]), (BATCH,))
        seen, legal, shares, values = (column.index_select(0, rows) for column in buffer)
        optimizer.zero_grad()
        net.loss(seen, legal, shares / 255, values).backward()
        optimizer.step()


def score(net: nn.Net, opponent: str, games: int) -> float:
    variant, shape = net.encoding.variant, net.encoding.observation
    env = VecEnv(variant, games, opponent=opponent, observation=shape, random_plies=4, seed=0)
    network = net.snapshot(TEMPERATURE)
    search = MCTS(
        env, network, simulations=TEST_SIMULATIONS, exploration=EXPLORATION, minimax=MINIMAX
    )
    return mean_score(env, search.choose)


def agent(net: nn.Net, simulations: int, leaves: int = 1) -> dict[str, Any]:
    """The arguments of an `MCTSAgent`."""
    search = {
        "simulations": simulations,
        "leaves": leaves,
        "exploration": EXPLORATION,
        "minimax": MINIMAX,
    }
    return {
        "network": net.snapshot(TEMPERATURE),
        "encoding": net.encoding,
        "name": "alphazero",
    } | search


def load(path: Path) -> dict[str, Any]:
    state: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    if state.get("format") not in (1, FORMAT):
        raise ValueError(f"{path} is no checkpoint of format 1 or {FORMAT}")
    return {"net": {"widths": [256, 96]}, "ratings": []} | state | {"format": FORMAT}


class Player(MCTSAgent):
    """A checkpoint as the player `python:examples/alphazero.py:Player`."""

    def __init__(
        self, checkpoint: str = "alphazero/checkpoint.pt", simulations: int = 3200
    ) -> None:
        torch.set_num_threads(1)
        super().__init__(**agent(build(load(Path(checkpoint))), simulations))


@contextlib.contextmanager
def threads(workers: int) -> Iterator[Workers]:
    """Self-play on this machine. Both the search and the network run without the GIL."""
    with ThreadPoolExecutor(workers) as pool:
        yield workers, lambda *arguments: pool.submit(self_play, *arguments)


@contextlib.contextmanager
def cluster(address: str) -> Iterator[Workers]:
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


def run(options: argparse.Namespace, workers: Workers) -> None:
    path = options.dir / "checkpoint.pt"
    options.dir.mkdir(parents=True, exist_ok=True)
    state = {"format": FORMAT, "variant": options.variant, "net": NETS[options.net]}
    state |= {"round": 0, "minutes": 0.0, "ratings": []} | (load(path) if path.exists() else {})
    if state["variant"] != options.variant:
        raise ValueError(f"{path} is for {state['variant']}: give that --variant, or another --dir")
    torch.manual_seed(options.seed + state["round"])
    net = build(state)
    optimizer = torch.optim.AdamW(net.parameters(), FIRST_RATE, weight_decay=0.01, fused=True)
    if "optimizer" in state:
        optimizer.load_state_dict(state["optimizer"])

    def begin_round(number: int) -> list[Future[Samples]]:
        weights = {name: part.to("cpu", copy=True) for name, part in net.state_dict().items()}
        model = {"variant": state["variant"], "net": state["net"], "weights": weights}
        (count, submit), seed = workers, options.seed << 40 | number << 20
        return [submit(model, options.games, seed + worker) for worker in range(count)]

    def is_over() -> bool:
        return bool(state["minutes"] >= options.minutes or state["round"] >= options.rounds)

    began, tested = time.monotonic() - 60 * state["minutes"], state["minutes"]
    playing: list[Future[Samples]] = []
    while not is_over():
        parts = [part.result() for part in playing or begin_round(state["round"])]
        new = [torch.cat(columns) for columns in zip(*parts, strict=True)]
        if state["round"] + 1 < options.rounds:
            # The next round is played while this one is learned from.
            playing = begin_round(state["round"] + 1)
        state["buffer"] = remember(state["buffer"], new) if "buffer" in state else new
        progress = state["minutes"] / options.minutes
        optimizer.param_groups[0]["lr"] = FIRST_RATE + (LAST_RATE - FIRST_RATE) * progress
        train(net, optimizer, state["buffer"], REUSE * len(new[0]) // BATCH)
        state |= {"round": state["round"] + 1, "minutes": (time.monotonic() - began) / 60}
        line = f"round {state['round']}, {state['minutes']:.1f} min"
        if is_over() or state["minutes"] - tested > options.minutes / TESTS:
            tested, player = state["minutes"], MCTSAgent(**agent(net, TEST_SIMULATIONS, leaves=8))
            rating = draughts.rate(player, options.variant, games=options.rating_games)
            state["ratings"].append((tested, rating.rating, rating.rating_error))
            nn.plot_ratings(state["ratings"], options.variant, options.dir / "strength.png")
            state |= {"weights": net.state_dict(), "optimizer": optimizer.state_dict()}
            torch.save(state, path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
            line += f": {rating}"
        print(line, flush=True)

    if options.test_games:
        share = score(net, options.opponent, options.test_games)
        print(f"{share:.1%} against {options.opponent}, at {TEST_SIMULATIONS} simulations")
    net.export(options.dir / "model.onnx")
    print(f"The checkpoint, model.onnx and the plot of its strength are in {options.dir}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a network by AlphaZero's method.")
    parser.add_argument("--variant", default="checkers")
    parser.add_argument("--net", choices=NETS, default="mlp", help="for a new checkpoint")
    parser.add_argument("--minutes", type=float, default=15, help="with those of earlier runs")
    parser.add_argument("--rounds", type=int, default=10**6, help="stop after this round")
    parser.add_argument("--games", type=int, default=256, help="played at once by each worker")
    parser.add_argument("--workers", type=int, default=2, help="threads that play, without Ray")
    parser.add_argument("--rating-games", type=int, default=40, help="for each point of the plot")
    parser.add_argument("--opponent", default="engine:level=6", help="to play at the end")
    parser.add_argument("--test-games", type=int, default=400, help="against it")
    parser.add_argument("--dir", type=Path, default=Path("alphazero"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--ray", nargs="?", const="local", metavar="ADDRESS", help="spread self-play over Ray"
    )
    options = parser.parse_args()
    # The threads of torch gain little on so small a network, and crawl on a busy machine.
    torch.set_num_threads(1)
    try:
        with cluster(options.ray) if options.ray else threads(options.workers) as workers:
            run(options, workers)
    except ValueError as error:
        parser.exit(1, f"error: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "Stopped. Run it again to go on.\n")


if __name__ == "__main__":
    main()
