"""Reads the rounds of a run as JSON, and writes a PNG of their error and Elo."""

import json
import math
import sys
from itertools import accumulate

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator


def elo(score: float, games: int) -> float:
    """The difference that a score stands for, with a draw added so that it is finite."""
    share = (score * games + 0.5) / (games + 1)
    return 400 * math.log10(share / (1 - share))


def main() -> None:
    rounds = json.load(sys.stdin)
    numbers = [entry["round"] for entry in rounds]
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    left, right = figure.subplots(1, 2)
    left.plot(numbers, [entry["error_before"] for entry in rounds], "o--", label="before the fit")
    left.plot(numbers, [entry["error"] for entry in rounds], "o-", label="after it")
    left.set(title="Loss on held-out games", ylabel="root mean square error, in points")
    left.legend()
    gains = [elo(entry["score"], entry["test_games"]) * entry["kept"] for entry in rounds]
    right.plot([numbers[0] - 1, *numbers], [0, *accumulate(gains)], "o-")
    right.set(title="Strength", ylabel="Elo, summed over the tests")
    for axes in left, right:
        axes.set_xlabel("round")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
    figure.savefig(sys.stdout.buffer, format="png", dpi=110)


if __name__ == "__main__":
    main()
