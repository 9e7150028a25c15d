"""Two networks to start from, and what training loops share, for PyTorch: `pip install torch`.

Both networks give a logit for each action and a value, and fit `MCTS`, `MCTSAgent` and `onnx:FILE`.
"""

from __future__ import annotations

import copy
import os
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from draughts import _native, onnx
from draughts.env import Encoding, VecEnv, mean_score
from draughts.env._vector import Flags, Floats
from draughts.mcts import MCTSAgent, Network

__all__ = [
    "MLP",
    "Net",
    "ResNet",
    "best_device",
    "lambda_returns",
    "log_policy",
    "plot_ratings",
    "sample",
    "score",
]

# Far below any logit, and finite, so that no gradient is NaN.
_ILLEGAL = -1e4


def best_device() -> str:
    """A GPU if torch finds one, and else the processor."""
    return "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"


def log_policy(logits: Tensor, masks: Tensor) -> Tensor:
    """The log-probabilities of the actions, of which only the legal ones have a share."""
    return logits.masked_fill(~masks.to(logits.device), _ILLEGAL).log_softmax(dim=1)


def sample(shares: Tensor) -> Tensor:
    """An action for each row of probabilities; several times as fast as `torch.multinomial`."""
    sums = shares.cumsum(dim=1)
    draws = (1 - torch.rand_like(sums[:, :1])) * sums[:, -1:]
    return torch.searchsorted(sums, draws).squeeze(1)


def lambda_returns(
    values: Tensor,
    rewards: Tensor,
    dones: Tensor,
    later: Tensor,
    trace: Tensor | float,
    discount: float = 1.0,
) -> Tensor:
    """The TD(λ) return of each move of self-play, in which the sides take turns.

    The arrays have a row for each ply and a column for each game. `later` has the values of the
    positions after the last ply. `trace` is λ, for all moves or for each.
    """
    returns, traces = torch.empty_like(values), torch.as_tensor(trace).expand_as(values)
    for ply in reversed(range(len(values))):
        returns[ply] = torch.where(dones[ply], rewards[ply], -discount * later)
        later = values[ply].lerp(returns[ply], traces[ply])
    return returns


def score(net: Net, opponent: str, games: int = 200) -> float:
    """The share of the points that a network's likeliest moves take, from varied openings."""
    encoding, network = net.encoding, net.snapshot()
    env = VecEnv(
        encoding.variant,
        games,
        opponent=opponent,
        observation=encoding.observation,
        counts=encoding.counts,
        random_plies=2,
        seed=0,
    )

    def likeliest() -> Tensor:
        observations, masks = env.observe()
        return log_policy(network(observations, masks)[0], torch.from_numpy(masks)).argmax(dim=1)

    return mean_score(env, likeliest)


def plot_ratings(
    points: Sequence[tuple[float, float, float]], variant: str, path: str | os.PathLike[str]
) -> None:
    """Plot minutes, ratings and their errors among the engine's levels. It needs matplotlib."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes, (minutes, ratings, errors) = figure.subplots(), zip(*points, strict=True)
    levels = _native.level_ratings(variant)
    axes.hlines(levels, 0, max(minutes), color="lightgray", linewidth=1)
    axes.errorbar(minutes, ratings, errors, marker="o", capsize=3)
    axes.secondary_yaxis("right").set_yticks(levels, [f"level {n + 1}" for n in range(len(levels))])
    axes.set(xlabel="minutes", ylabel=f"Elo above random in {variant}", xlim=(0, None))
    figure.savefig(path)


class Net(nn.Module):
    """A network for one `Encoding`. A subclass defines `heads`."""

    def __init__(self, encoding: Encoding) -> None:
        super().__init__()
        self.encoding = encoding

    def heads(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and the log-odds that the side to move wins."""
        raise NotImplementedError

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and values from -1 to 1."""
        logits, odds = self.heads(observations.to(next(self.parameters())))
        return logits.float(), (odds.float() / 2).tanh()

    def _fast_dtype(self) -> torch.dtype:
        """Half precision is twice as fast where there are instructions for it."""
        device = next(self.parameters()).device.type
        if device == "cpu":
            return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        return (
            torch.bfloat16 if device == "cuda" and torch.cuda.is_bf16_supported() else torch.float32
        )

    def loss(
        self,
        observations: Tensor,
        masks: Tensor,
        policies: Tensor,
        values: Tensor,
        value_weight: float = 10,
    ) -> Tensor:
        """The cross-entropies against target policies, or actions, and values from -1 to 1."""
        device, dtype = next(self.parameters()).device, self._fast_dtype()
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            logits, odds = self.heads(observations.to(device, dtype))
        logits = logits.float().masked_fill(~masks.to(device), _ILLEGAL)
        wins = functional.binary_cross_entropy_with_logits(
            odds.float(), (values.to(device) + 1) / 2
        )
        return functional.cross_entropy(logits, policies.to(device)) + value_weight * wins

    def snapshot(self, temperature: float = 1.0) -> Network:
        """A copy as it is now, for a search. A temperature above 1 flattens its priors."""
        frozen = copy.deepcopy(self).eval().to(self._fast_dtype())

        def network(observations: Floats, _masks: Flags) -> tuple[Tensor, Tensor]:
            with torch.inference_mode():
                logits, values = frozen(torch.from_numpy(observations))
                return logits if temperature == 1 else logits.div_(temperature), values

        return network

    def agent(self, simulations: int = 0, *, leaves: int = 1) -> MCTSAgent:
        """A snapshot as a player, for `draughts.rate` and the like."""
        name = type(self).__name__
        return MCTSAgent(
            self.snapshot(),
            simulations=simulations,
            encoding=self.encoding,
            leaves=leaves,
            name=name,
        )

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write it as the player `onnx:FILE`. It needs `pip install onnx onnxscript`."""
        onnx.export(self, path, self.encoding)


class MLP(Net):
    """Layers of these widths on flat observations. It learns fastest on a processor."""

    def __init__(self, variant: str = "checkers", widths: Sequence[int] = (256, 96)) -> None:
        super().__init__(Encoding(variant))
        (inputs,) = self.encoding.observation_shape
        layers = [(nn.Linear(*ends), nn.ReLU(True)) for ends in pairwise([inputs, *widths])]
        self.layers = nn.Sequential(*(part for layer in layers for part in layer))
        self.policy = nn.Linear(widths[-1], self.encoding.num_actions)
        self.value = nn.Linear(widths[-1], 1)
        # What a piece is worth on its own needs no hidden layer.
        self.pieces = nn.Linear(inputs, 1)

    def heads(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        features = self.layers(observations)
        return self.policy(features), (self.value(features) + self.pieces(observations)).squeeze(1)


def _convolution(inputs: int, outputs: int, size: int = 3) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class ResNet(Net):
    """A tower of residual blocks of convolutions on the board's planes, as in AlphaZero. It wants
    a GPU."""

    def __init__(self, variant: str = "checkers", channels: int = 64, blocks: int = 4) -> None:
        super().__init__(Encoding(variant, "planes"))
        planes, height, width = self.encoding.observation_shape
        self.stem = _convolution(planes, channels)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                _convolution(channels, channels), nn.ReLU(True), _convolution(channels, channels)
            )
            for _ in range(blocks)
        )
        self.neck = nn.Sequential(_convolution(channels, 8, 1), nn.ReLU(True), nn.Flatten())
        features = 8 * height * width
        self.policy = nn.Linear(features, self.encoding.num_actions)
        self.value = nn.Sequential(nn.Linear(features, 64), nn.ReLU(True), nn.Linear(64, 1))

    def heads(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        planes = self.stem(observations).relu()
        for block in self.blocks:
            planes = (planes + block(planes)).relu()
        features = self.neck(planes)
        return self.policy(features), self.value(features).squeeze(1)
