"""Move generation beside dame-rs, and the speed of refereed games.

Usage: python3 benches/movegen.py [rounds]

Each round runs every program once, so that a busy spell hits all alike; medians are printed.
"""

import json
import re
import statistics
import sys
import time
from collections.abc import Callable

import peers

GAMES = 300_000


def leaves_a_second(report: str) -> float:
    found = json.loads(report)
    return float(found["nodes"] / found["seconds"])


def main() -> None:
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 3
    damier, dame = peers.damier(), peers.program("dame-rs", "dame")

    def peer() -> float:
        found = re.search(r"= (\d+) in ([\d.]+)s", peers.output(dame, "perft", "10"))
        assert found, "dame perft printed no count"
        return int(found[1]) / float(found[2])

    def perft(arguments: str) -> Callable[[], float]:
        return lambda: leaves_a_second(peers.output(damier, "perft", "--json", *arguments.split()))

    def every_move() -> float:
        command = "cargo bench --quiet -p damier-core --bench every_move"
        return leaves_a_second(peers.output(*command.split()))

    def games() -> float:
        started = time.perf_counter()
        peers.output(damier, "match", "random", "random", "--games", str(GAMES))
        return GAMES / (time.perf_counter() - started)

    jobs = {
        "international 11, every move made": every_move,
        "dame perft 10": peer,
        "international 11": perft("11 --variant international"),
        "international 11, 2 threads": perft("11 --variant international --threads 2"),
        "english 12": perft("12 --variant english"),
    }
    rates: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            rates[name].append(job())
    for name, own in rates.items():
        ratios = [a / b for a, b in zip(own, rates["dame perft 10"], strict=True)]
        print(
            f"{name:36}{statistics.median(own) / 1e6:7.1f} M leaves/s"
            f"{statistics.median(ratios):6.1f} x dame ({min(ratios):.1f} to {max(ratios):.1f})"
        )
    print(
        f"random against random: {statistics.median(games() for _ in range(rounds)):,.0f} games/s"
    )


if __name__ == "__main__":
    main()
