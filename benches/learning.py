"""Steps and simulations a second, beside OpenSpiel and py-draughts. It needs a release build."""

import resource
import statistics
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import gymnasium

import peers
from draughts import AlphaBetaEngine, analyse
from draughts.env import VecEnv
from draughts.mcts import MCTS

SECONDS, ROUNDS = 1.0, 7
LOOP = f"""
began, count = time.perf_counter(), 0
while time.perf_counter() - began < {SECONDS}:
    count += work()
print(count / (time.perf_counter() - began))
"""
OPEN_SPIEL = """
import random, time, numpy, pyspiel
from open_spiel.python.observation import make_observation
game = pyspiel.load_game("checkers")
observer, actions = make_observation(game), game.num_distinct_actions()
def work():
    state, steps = game.new_initial_state(), 0
    while not state.is_terminal():
        observer.set_from(state, state.current_player())
        observation, legal = observer.tensor.copy(), state.legal_actions()
        mask = numpy.zeros(actions, bool)
        mask[legal] = True
        state.apply_action(random.choice(legal))
        steps += 1
    return steps
"""
PY_DRAUGHTS = """
import random, time, draughts
def work():
    board, steps = draughts.Board(), 0
    while not board.game_over:
        observation, mask = board.to_tensor(), board.legal_moves_mask()
        board.push(random.choice(board.legal_moves))
        steps += 1
    return steps
"""
# A playout from the start is all that this charges for a simulation, which favours the peer.
PY_DRAUGHTS_MCTS = """
import random, time, draughts
def work():
    board = draughts.Board()
    while not board.game_over:
        board.push(random.choice(board.legal_moves))
    return 1
"""


def rate(work: Callable[[], int]) -> float:
    began, count = time.perf_counter(), 0
    while time.perf_counter() - began < SECONDS:
        count += work()
    return count / (time.perf_counter() - began)


def peer(name: str, code: str) -> float:
    return float(peers.output(peers.program(name), "-I", "-c", code + LOOP))


def steps(variant: str, games: int, threads: int) -> float:
    env = VecEnv(variant, games, threads=threads)
    for _ in range(200):
        env.step(env.sample())
    return rate(lambda: len(env.step(env.sample())[0]))


def gymnasium_steps(**options: Any) -> float:
    envs = gymnasium.make_vec("draughts.env.gymnasium:Draughts-v0", 256, **options)
    infos = [envs.reset(seed=1)[1]]

    def work() -> int:
        infos[0] = envs.step(infos[0]["action_mask"].argmax(axis=1))[4]
        return envs.num_envs

    return rate(work)


def labels(threads: int | None) -> float:
    """Positions a second at depth 6; without threads, by a loop of `get_best_move`."""
    env, engine = VecEnv("international", 512, seed=1, random_plies=20), AlphaBetaEngine(6)
    boards = [env.board(game) for game in range(env.num_envs)]
    if threads is None:
        return rate(lambda: len([engine.get_best_move(board) for board in boards]))
    return rate(lambda: len(analyse(boards, depth=6, threads=threads, progress=False).best))


def playouts() -> float:
    return rate(lambda: int(MCTS(VecEnv("international"), simulations=1000).search()[0].sum()))


def network_share() -> None:
    """With MLPs of three sizes on one thread. This needs torch."""
    import torch

    torch.set_num_threads(1)
    for width in (128, 256, 512):
        layers = [torch.nn.Linear(*ends) for ends in pairwise([128, width, width, 171])]
        net = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
        with torch.inference_mode():
            print(f"two layers of {width}: {share_of(net, torch.from_numpy):.0%} in the network")


def share_of(net: Callable[[Any], Any], tensor: Callable[[Any], Any]) -> float:
    inside = [0.0]

    def timed(observations: Any, _masks: Any) -> Any:
        began = time.perf_counter()
        outputs = net(tensor(observations))
        answer = outputs[:, 1:].contiguous(), outputs[:, 0].tanh()
        inside[0] += time.perf_counter() - began
        return answer

    env = VecEnv("checkers", 256, threads=1)
    search, began = MCTS(env, timed, simulations=32), time.perf_counter()
    for _ in range(100):
        env.step(search.search()[0].argmax(axis=1))
    return inside[0] / (time.perf_counter() - began)


def memory() -> None:
    def peak() -> int:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024

    env = VecEnv("english", 4000)
    for done in range(1, 250_001):
        env.step(env.sample())
        if done in (2_500, 25_000, 250_000):
            print(f"{done * 4000:,} steps: {peak()} MB")
    for games in (100_000, 200_000, 400_000):
        env = VecEnv("english", 1)
        env = VecEnv("english", games)
        env.step(env.sample())
        print(f"{games:,} games: {peak()} MB")


def speed() -> None:
    pairs: dict[str, tuple[Callable[[], float], Callable[[], float]]] = {
        "checkers, to OpenSpiel": (
            lambda: steps("checkers", 1024, 1),
            lambda: peer("open-spiel", OPEN_SPIEL),
        ),
        "international, to py-draughts": (
            lambda: steps("international", 512, 1),
            lambda: peer("py-draughts", PY_DRAUGHTS),
        ),
        "two threads, to one": (
            lambda: steps("checkers", 16384, 2),
            lambda: steps("checkers", 16384, 1),
        ),
        "mcts, to py-draughts": (playouts, lambda: peer("py-draughts", PY_DRAUGHTS_MCTS)),
    }
    compare(pairs)


def python_surface() -> None:
    compare(
        {
            "labels, two threads to one": (lambda: labels(2), lambda: labels(1)),
            "labels, to a loop": (lambda: labels(1), lambda: labels(None)),
            "make_vec, to a vector of single environments": (
                lambda: gymnasium_steps(threads=1),
                lambda: gymnasium_steps(vectorization_mode="sync"),
            ),
        }
    )


def compare(pairs: dict[str, tuple[Callable[[], float], Callable[[], float]]]) -> None:
    for name, (ours, theirs) in pairs.items():
        runs = [(ours(), theirs()) for _ in range(ROUNDS)]
        own, other = map(statistics.median, zip(*runs, strict=True))
        # Two runs in a row meet the same load on the machine.
        ratios = sorted(first / second for first, second in runs)
        print(
            f"{name}: {own:,.0f} a second to {other:,.0f},"
            f" {statistics.median(ratios):.2f} times ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        )


if __name__ == "__main__":
    parts = {"speed": speed, "network": network_share, "memory": memory, "python": python_surface}
    parts[(sys.argv[1:] or ["speed"])[0]]()
