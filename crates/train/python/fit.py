"""Fits the engine's evaluation, which `engine/src/eval/shape.rs` describes, by gradient descent.

`damier-train` writes to the input: the job as a line of JSON, the integers of the tensors that it
names as given, the batches (`batch.rs`), and the held-out samples. The output is 32-bit floats: the
weights, and then the log-odds of each held-out sample.
"""

from __future__ import annotations

import json
import math
import signal
import sys
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

# The network learns by AdamW, and the terms, of which a sample touches few, by AdaGrad.
NETWORK_RATE = 0.006
TERM_RATE = 0.04
WEIGHT_DECAY = 0.05
WARM_UP_STEPS = 200
WINDOWS = 8
# The tensors that have a set of weights for each bucket. The buckets also learn a shared part.
BUCKETED = ("layer", "layer_bias", "output")


class Batch(NamedTuple):
    planes: Tensor
    terms: Tensor
    target: Tensor
    bucket: Tensor
    opening: Tensor
    lead: Tensor


def read(dtype: type[np.generic], *sizes: int) -> Any:
    array = np.empty(sizes, dtype)
    if sys.stdin.buffer.readinto(array.data) != array.nbytes:  # type: ignore[union-attr]
        sys.exit(1)
    return array


def read_batch(size: int, squares: int, device: torch.device) -> Batch:
    numbers = torch.from_numpy(read(np.float32, size, 5)).to(device)
    terms = torch.from_numpy(read(np.uint16, size, 1 + 2 * WINDOWS).astype(np.int64)).to(device)
    planes = np.unpackbits(read(np.uint8, size * 4 * math.ceil(squares / 8)), bitorder="little")
    target, bucket, opening = numbers[:, :3].unbind(1)
    inputs = torch.from_numpy(planes).view(size, -1).to(device)
    return Batch(inputs, terms, target, bucket.long(), opening, numbers[:, 3:])


def first_values(name: str, sizes: list[int]) -> Tensor:
    """Weights with which a new network can begin to learn, alike in every bucket."""
    if name in ("bias", "layer_bias"):
        return torch.full(sizes, 0.3)
    spread = {"input": 0.15, "layer": 0.15, "output": 0.05}[name]
    own = sizes[1:] if name in BUCKETED else sizes
    return torch.empty(own).uniform_(-spread, spread).expand(sizes).clone()


def clip(values: Tensor) -> Tensor:
    return functional.hardtanh(values, 0.0, 1.0)


class Model:
    """The evaluation in floating point."""

    def __init__(self, job: dict[str, Any], device: torch.device) -> None:
        self.specs = {spec["name"]: spec for spec in job["tensors"]}
        self.own: dict[str, Tensor] = {}
        for name, spec in self.specs.items():
            if name in job["given"] and math.prod(spec["sizes"]):
                values = torch.from_numpy(read(np.int16, *spec["sizes"])) / spec["unit"]
            else:
                values = first_values(name, spec["sizes"])
            self.own[name] = values.to(device).requires_grad_()
        self.shared = {
            name: torch.zeros_like(self.own[name][0]).requires_grad_() for name in BUCKETED
        }
        self.squares, _, self.hidden = self.specs["input"]["sizes"]
        self.buckets, _, self.layer = self.specs["layer"]["sizes"]
        # For each bit of the planes, its row of the inputs in the mover's view and in the other's.
        kind = torch.arange(4)[:, None]
        square = torch.arange(8 * math.ceil(self.squares / 8)).clamp(max=self.squares - 1)
        views = [4 * square + kind, 4 * (self.squares - 1 - square) + (kind ^ 1)]
        self.rows = torch.stack(views).flatten().to(device)
        self.signs = torch.tensor([1.0] * (1 + WINDOWS) + [-1.0] * WINDOWS, device=device)

    def tensor(self, name: str) -> Tensor:
        """The weights as the engine will have them. The gradient passes straight through."""
        values = self.own[name] + self.shared[name] if name in BUCKETED else self.own[name]
        if name != "layer":
            return values
        unit = self.specs[name]["unit"]
        return values + ((values * unit).round() / unit - values).detach()

    @torch.no_grad()
    def keep_in_range(self) -> None:
        for name, values in self.own.items():
            limit = self.specs[name]["limit"] / self.specs[name]["unit"]
            if name in BUCKETED:
                values.clamp_(-limit - self.shared[name], limit - self.shared[name])
            else:
                values.clamp_(-limit, limit)

    def network(self, batch: Batch, dtype: torch.dtype) -> Tensor:
        """The large products are taken in `dtype`."""
        size, planes = len(batch.planes), batch.planes.to(dtype)
        inputs = self.tensor("input").flatten(0, 1).index_select(0, self.rows)
        inputs = inputs.view(2, -1, self.hidden).to(dtype)
        bias = self.tensor("bias").to(dtype)
        if not self.layer:
            neurons = clip(torch.addmm(bias.repeat(2), planes, inputs.transpose(0, 1).flatten(1)))
            outputs = (neurons * neurons) @ self.tensor("output").T.to(dtype)
            return outputs.float().gather(1, batch.bucket[:, None])[:, 0]
        # Each half has the mover's neurons and the other side's in turn, as the second layer does.
        halves = zip(inputs.permute(1, 2, 0).chunk(2, 1), bias.chunk(2), strict=True)
        left, right = (
            clip(torch.addmm(start.repeat_interleave(2), planes, half.flatten(1)))
            for half, start in halves
        )
        sums = (left * right) @ self.tensor("layer").transpose(0, 1).flatten(1).to(dtype)
        chosen = torch.arange(size, device=planes.device) * self.buckets + batch.bucket
        buckets = functional.one_hot(batch.bucket, self.buckets).float()
        sums = sums.view(-1, self.layer).index_select(0, chosen).float()
        neurons = clip(sums + buckets @ self.tensor("layer_bias"))
        linear, square = (buckets @ self.tensor("output")).chunk(2, 1)
        return (neurons * (linear + square * neurons)).sum(1)

    def terms(self, batch: Batch) -> Tensor:
        weights = self.tensor("terms")
        sums = []
        for column in weights.unbind(1):
            chosen = column.index_select(0, batch.terms.flatten()).view_as(batch.terms)
            sums.append(chosen @ self.signs + batch.lead @ column[-2:])
        return torch.lerp(sums[0], sums[1], batch.opening)

    def log_odds(self, batch: Batch, dtype: torch.dtype = torch.float32) -> Tensor:
        return self.network(batch, dtype) + self.terms(batch)


def fit(model: Model, job: dict[str, Any], device: torch.device) -> None:
    network = [values for name, values in model.own.items() if name != "terms"]
    network = [values for values in [*network, *model.shared.values()] if values.numel()]
    optimizers = {
        torch.optim.AdamW(network, weight_decay=WEIGHT_DECAY, fused=True): NETWORK_RATE,
        torch.optim.Adagrad([model.own["terms"]], initial_accumulator_value=1.0): TERM_RATE,
    }
    # Half precision is several times as fast on the processors that have instructions for it.
    is_halved = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    dtype = torch.bfloat16 if is_halved else torch.float32
    for step in range(job["steps"]):
        batch = read_batch(job["batch"], model.squares, device)
        log_odds = model.log_odds(batch, dtype)
        loss = functional.binary_cross_entropy_with_logits(log_odds, batch.target, reduction="sum")
        loss.backward()
        pace = (1 - step / job["steps"]) * min(1, (step + 1) / WARM_UP_STEPS)
        for optimizer, rate in optimizers.items():
            optimizer.param_groups[0]["lr"] = rate * pace
            optimizer.step()
            optimizer.zero_grad()
        model.keep_in_range()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    job = json.loads(sys.stdin.buffer.readline())
    # Batches this small gain little from more threads, and one gives the same weights each time.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(job["seed"])
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    model = Model(job, device)
    fit(model, job, device)
    with torch.no_grad():
        held_out = read_batch(job["held_out"], model.squares, device)
        for values in *map(model.tensor, model.specs), model.log_odds(held_out):
            sys.stdout.buffer.write(values.detach().cpu().numpy().tobytes())


if __name__ == "__main__":
    main()
