"""A network learns from the engine's labels for the positions of its own games.

pip install '.[torch,onnx]'
python examples/engine_labels.py
damier rate onnx,simulations=100:pupil.onnx
"""

from __future__ import annotations

import argparse

import torch

import draughts
from draughts import nn
from draughts.env import VecEnv

GAMES, DEPTH, LEARNING_RATE = 1024, 2, 4e-3


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a network on the engine's labels.")
    parser.add_argument("--variant", default="checkers")
    parser.add_argument("--steps", type=int, default=1500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="pupil.onnx")
    options = parser.parse_args()
    # Threads gain little on so small a network, and crawl on a busy machine.
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    env, net = (
        VecEnv(options.variant, GAMES, seed=options.seed, max_plies=120),
        nn.MLP(options.variant),
    )
    optimizer = torch.optim.Adam(net.parameters())
    for done in range(options.steps):
        observations, masks = map(torch.from_numpy, env.observe())
        labels = draughts.analyse(env, depth=DEPTH, lines="all")
        policies, values = torch.from_numpy(labels.policy(0.2)), torch.from_numpy(labels.values)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / options.steps)
        optimizer.zero_grad()
        net.loss(observations, masks, policies, values).backward()
        optimizer.step()
        # It plays on by its own policy, and so learns what to do after its own mistakes.
        with torch.no_grad():
            env.step(nn.sample(nn.log_policy(net(observations)[0], masks).exp()))
        if done % 100 == 99:
            print(f"step {done + 1}: {nn.score(net, 'random'):.1%} against random", flush=True)
    net.export(options.out)
    print(draughts.rate(net.agent(), options.variant, seed=options.seed))


if __name__ == "__main__":
    main()
