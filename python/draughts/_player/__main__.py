"""Usage: python -m draughts._player MODULE CLASS [KEY=VALUE ...]

A line of input describes a game, and is answered once the agent is ready, so that imports are not
charged to its clock. Views and actions follow, and then perhaps another game. The first line may
ask instead for a template: a process that imports the module, and forks for each game.
"""

import ast
import importlib
import json
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO

from draughts import AgentEngine, Engine
from draughts._player import seeding, template
from draughts._views import Follower, reported_action_for


def _literal(text: str) -> object:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def _import(module: str) -> ModuleType:
    if module.endswith(".py"):
        sys.path.insert(0, str(Path(module).resolve().parent))
        module = Path(module).stem
    return importlib.import_module(module)


def _make_engine(module: ModuleType, name: str, options: list[str], variant: str) -> Engine:
    keywords = {key: _literal(value) for key, _, value in (o.partition("=") for o in options)}
    if module.__name__ == "draughts.onnx":
        try:
            model = module.OnnxAgent(**keywords)
            model._ready_for(variant)
        except ValueError as error:
            # The file is at fault, so a traceback would only hide the cause.
            sys.exit(str(error))
        return AgentEngine(model)
    player: Any = getattr(module, name)(**keywords)
    return player if isinstance(player, Engine) else AgentEngine(player)


def _take_pipes() -> tuple[TextIO, TextIO]:
    """Keep stdin and stdout for the referee, and send the agent's own prints to stderr."""
    views, actions = open(os.dup(0), encoding="utf-8"), open(os.dup(1), "w")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return views, actions


def _play(engine: Engine, game: dict[str, Any], views: TextIO, actions: TextIO) -> None:
    follower = Follower(game["variant"], game["start"], game["moves"])
    for view in map(json.loads, views):
        if view["result"] is not None:
            return
        if view["isYourTurn"]:
            action = reported_action_for(engine, follower.board_for(view))
            follower.remember(action)
            print(json.dumps(action), file=actions, flush=True)


def main() -> None:
    views, actions = _take_pipes()
    game = json.loads(views.readline())
    seeding.seed_modules(game["seed"])
    answer = "ready"
    if game.get("template"):
        files = template.open_files()
        with seeding.Generators() as generators:
            module = _import(sys.argv[1])
        if obstacle := template.obstacle(files):
            answer = f"ready: {obstacle}"
        else:
            template.serve(views, actions)
            game = json.loads(views.readline())
            generators.seed(game["seed"])
    else:
        module = _import(sys.argv[1])
    engine = _make_engine(module, sys.argv[2], sys.argv[3:], game["variant"])
    while True:
        print(answer, file=actions, flush=True)
        _play(engine, game, views, actions)
        if not (line := views.readline()):
            return
        game = json.loads(line)
        seeding.seed_modules(game["seed"])


if __name__ == "__main__":
    main()
