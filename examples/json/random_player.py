"""A random player for the JSON protocol. It needs nothing but Python.

    damier match "json:python3 random_player.py" random

Each line of input is a view of the game; answer with one line when it is your turn. Print anything
else to stderr, where `--log DIR` keeps it.
"""

import json
import random
import sys
from typing import Any


def choose(view: dict[str, Any]) -> dict[str, Any]:
    """Pick a legal move, such as {"from": 9, "to": 13, "captures": []}. Your AI goes here."""
    moves: list[dict[str, Any]] = view["legalMoves"]
    return random.choice(moves)


for line in sys.stdin:
    view = json.loads(line)
    if view["isYourTurn"]:
        print(json.dumps({"type": "move", **choose(view)}), flush=True)
