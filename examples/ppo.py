"""A network learns from games against itself, by proximal policy optimisation (PPO).

pip install '.[torch,onnx]'
python examples/ppo.py
damier match onnx:ppo.onnx engine:level=2 --games 100 --openings random:4
"""

from __future__ import annotations

import argparse

import torch
from torch import Tensor

import draughts
from draughts import nn
from draughts.env import VecEnv

GAMES, PLIES, EPOCHS, BATCH = 512, 32, 2, 1024
TD_LAMBDA, DISCOUNT, CLIP, ENTROPY_BONUS, LEARNING_RATE = 0.85, 0.99, 0.2, 0.02, 2e-3


@torch.no_grad()
def play(net: nn.Net, env: VecEnv) -> list[Tensor]:
    """Observations, masks, actions, their log-probabilities, values and returns."""
    steps, shown = [], env.observe()
    for _ in range(PLIES):
        observations, masks = map(torch.from_numpy, shown)
        logits, values = net(observations)
        log_shares = nn.log_policy(logits, masks)
        actions = nn.sample(log_shares.exp())
        stepped = env.step(actions)
        shown, ends = stepped[:2], map(torch.from_numpy, stepped[2:4])
        steps.append(
            (observations, masks, actions, log_shares[range(GAMES), actions], values, *ends)
        )
    *columns, rewards, dones = map(torch.stack, zip(*steps, strict=True))
    _, later = net(torch.from_numpy(shown[0]))
    returns = nn.lambda_returns(columns[-1], rewards, dones, later, TD_LAMBDA, DISCOUNT)
    return [column.flatten(0, 1) for column in (*columns, returns)]


def learn(net: nn.Net, optimizer: torch.optim.Optimizer, samples: list[Tensor]) -> None:
    for rows in torch.randperm(len(samples[0])).split(BATCH):
        observations, masks, actions, old, expected, returns = (x[rows] for x in samples)
        advantages = returns - expected
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
        logits, values = net(observations)
        log_shares = nn.log_policy(logits, masks)
        ratios = (log_shares.gather(1, actions[:, None])[:, 0] - old).exp()
        gain = torch.minimum(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
        entropy = -(log_shares.exp() * log_shares).sum(dim=1)
        optimizer.zero_grad()
        ((values - returns).square() - gain - ENTROPY_BONUS * entropy).mean().backward()
        optimizer.step()


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a policy by PPO from self-play.")
    parser.add_argument("--variant", default="checkers")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="ppo.onnx")
    options = parser.parse_args()
    # Threads gain little on so small a network, and crawl on a busy machine.
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    env, net = VecEnv(options.variant, GAMES, seed=options.seed, threads=1), nn.MLP(options.variant)
    optimizer = torch.optim.Adam(net.parameters())
    for done in range(options.rounds):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / options.rounds)
        samples = play(net, env)
        for _ in range(EPOCHS):
            learn(net, optimizer, samples)
        if done % 10 == 9:
            print(f"round {done + 1}: {nn.score(net, 'random'):.1%} against random", flush=True)
    net.export(options.out)
    print(draughts.rate(net.agent(), options.variant, seed=options.seed))


if __name__ == "__main__":
    main()
