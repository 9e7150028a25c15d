"""A policy network learns draughts from self-play, by REINFORCE.

pip install torch
python examples/reinforcement_learning.py
"""

from __future__ import annotations

import argparse
import time

import numpy as np
import torch
from torch import Tensor, nn

from draughts.env import VecEnv

GAMES, PLIES, BATCH = 256, 128, 2048
DISCOUNT, LEARNING_RATE = 0.97, 5e-4
# A reward for staying undecided, without which self-play soon sees only a handful of games.
ENTROPY_BONUS = 0.03
FIRST_TEMPERATURE, LAST_TEMPERATURE = 1.2, 0.8


class Policy(nn.Module):
    """An MLP from an observation to the log-probabilities of the legal actions."""

    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(inputs, 256),
            nn.ReLU(),
            nn.Linear(256, 128),
            nn.ReLU(),
            nn.Linear(128, actions),
        )

    def forward(self, observations: Tensor, masks: Tensor, temperature: float = 1.0) -> Tensor:
        logits: Tensor = self.layers(observations) / temperature
        return logits.masked_fill(~masks, -1e4).log_softmax(dim=1)


@torch.no_grad()
def self_play(policy: Policy, env: VecEnv, temperature: float) -> list[Tensor]:
    """Observations, masks, actions and returns of the moves whose game ended in this stretch."""
    steps = []
    observations, masks = env.observe()
    for _ in range(PLIES):
        seen = torch.from_numpy(observations), torch.from_numpy(masks)
        shares = policy(*seen, temperature).exp().cumsum(dim=1)
        draws = (1 - torch.rand(GAMES, 1)) * shares[:, -1:]
        actions = torch.searchsorted(shares, draws).squeeze(1)
        observations, masks, rewards, dones, _ = env.step(actions)
        steps.append((*seen, actions, torch.from_numpy(rewards), torch.from_numpy(dones)))
    *moves, all_rewards, all_dones = map(torch.stack, zip(*steps, strict=True))

    # The sides take turns, so a return changes its sign on each step back from the end.
    returns, later = torch.empty(PLIES, GAMES), torch.full((GAMES,), torch.nan)
    for ply in reversed(range(PLIES)):
        returns[ply] = later = torch.where(all_dones[ply], all_rewards[ply], -DISCOUNT * later)
    useful = ~returns.isnan() & (moves[1].sum(dim=2) > 1)
    return [column[useful] for column in (*moves, returns)]


@torch.no_grad()
def evaluate(policy: Policy, variant: str, games: int, seed: int) -> float:
    """The share of the points that the policy's likeliest moves take from a random player."""
    env = VecEnv(variant, games, seed=seed, opponent="random", threads=1)
    observations, masks = env.reset()
    results = np.full(games, np.nan)
    while np.isnan(results).any():
        actions = policy(torch.from_numpy(observations), torch.from_numpy(masks)).argmax(dim=1)
        observations, masks, rewards, dones, _ = env.step(actions)
        results = np.where(dones & np.isnan(results), rewards, results)
    return float(results.mean() + 1) / 2


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a policy by REINFORCE from self-play.")
    parser.add_argument("--variant", default="checkers")
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    # Threads gain little on so small a network, and crawl on a busy machine.
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    env = VecEnv(options.variant, GAMES, seed=options.seed, threads=1)
    policy = Policy(env.observation_shape[0], env.num_actions)
    optimizer = torch.optim.Adam(policy.parameters(), LEARNING_RATE)
    began = time.monotonic()

    for done in range(options.rounds):
        temperature = (
            FIRST_TEMPERATURE + (LAST_TEMPERATURE - FIRST_TEMPERATURE) * done / options.rounds
        )
        if done % 10 == 0:
            score = evaluate(policy, options.variant, 500, seed=done)
            print(f"{time.monotonic() - began:4.0f} s  temperature {temperature:.2f}  {score:.1%}")
        observations, masks, actions, returns = self_play(policy, env, temperature)
        for batch in torch.randperm(len(returns)).split(BATCH):
            log_shares = policy(observations[batch], masks[batch], temperature)
            chosen = log_shares.gather(1, actions[batch, None]).squeeze(1)
            entropy = -(log_shares.exp() * log_shares).sum(dim=1)
            optimizer.zero_grad()
            (-(chosen * returns[batch] + ENTROPY_BONUS * entropy).mean()).backward()
            optimizer.step()

    score = evaluate(policy, options.variant, 2000, seed=options.rounds)
    print(f"After {time.monotonic() - began:.0f} s: {score:.1%} against random in 2,000 games")


if __name__ == "__main__":
    main()
