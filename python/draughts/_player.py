"""Runs a Python agent as a JSON program, for `python:module:Class`.

Usage: python -m draughts._player MODULE CLASS [KEY=VALUE ...]

The first line of input describes the game, and is answered once the agent is ready, so that
imports are not charged to its clock. Views and actions follow.
"""

import ast
import importlib
import json
import os
import random
import sys
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from draughts import AgentEngine, Engine
from draughts._views import Follower, action_for


def _literal(text: str) -> object:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def _load(module: str, name: str, options: list[str]) -> Engine:
    if module.endswith(".py"):
        sys.path.insert(0, str(Path(module).resolve().parent))
        module = Path(module).stem
    keywords = {key: _literal(value) for key, _, value in (o.partition("=") for o in options)}
    player: Any = getattr(importlib.import_module(module), name)(**keywords)
    return player if isinstance(player, Engine) else AgentEngine(player)


def _take_pipes() -> tuple[TextIO, TextIO]:
    """Keep stdin and stdout for the referee, and send the agent's own prints to stderr."""
    views, actions = open(os.dup(0), encoding="utf-8"), open(os.dup(1), "w")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return views, actions


def main() -> None:
    views, actions = _take_pipes()
    game = json.loads(views.readline())
    random.seed(game["seed"])
    np.random.seed(game["seed"] % 2**32)
    engine = _load(sys.argv[1], sys.argv[2], sys.argv[3:])
    follower = Follower(game["variant"], game["start"], game["moves"])
    print("ready", file=actions, flush=True)
    for view in map(json.loads, views):
        if view["isYourTurn"]:
            action = action_for(engine, follower.board_for(view))
            follower.remember(action)
            print(json.dumps(action), file=actions, flush=True)


if __name__ == "__main__":
    main()
