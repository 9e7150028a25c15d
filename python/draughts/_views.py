"""Between JSON views and actions on one side, and boards and moves on the other."""

from __future__ import annotations

import contextlib
import copy
import functools
import inspect
import json
import math
from collections.abc import Callable, Iterable
from numbers import Integral, Real
from typing import Any

from draughts import _native
from draughts.boards import BaseBoard, _by_variant
from draughts.engines import AgentEngine, AlphaBetaEngine, Engine
from draughts.engines.alpha_beta import _WIN
from draughts.move import Move


class Follower:
    """Keeps a board, history and all, in step with the views of one game."""

    def __init__(self, variant: str, start: str, moves: Iterable[str] = ()) -> None:
        self._board = _by_variant[variant].from_fen(start)
        for move in moves:
            self._board.push(move)
        self._answer: dict[str, Any] | None = None

    def remember(self, action: dict[str, Any]) -> None:
        """Note the action that was sent."""
        self._answer = action

    def board_for(self, view: dict[str, Any]) -> BaseBoard:
        """A board of its own for the position of a view."""
        shown = type(self._board).from_fen(view["fen"])
        if self._board.fen != shown.fen:
            with contextlib.suppress(ValueError):
                for move in filter(None, (self._answer, view["lastMove"])):
                    squares = [move["from"] - 1, move["to"] - 1]
                    self._board.push(Move(squares, [square - 1 for square in move["captures"]]))
        if self._board.fen != shown.fen:
            self._board = shown
        self._answer = None
        return copy.deepcopy(self._board)


def action_for(engine: Engine, board: BaseBoard) -> dict[str, Any]:
    """Ask an engine or an agent for its move. Whether that is legal is for the referee to say."""
    return _action(engine, board.copy(), engine.get_best_move(board))


def reported_action_for(engine: Engine, board: BaseBoard) -> dict[str, Any]:
    """The same with the score, depth and nodes of an engine that gives them."""
    if not _evaluates(type(engine).get_best_move):
        return action_for(engine, board)
    before = board.copy()
    answer = engine.get_best_move(board, with_evaluation=True)
    action = _action(engine, before, answer)
    men = answer[-1] if isinstance(answer, tuple) else None
    if isinstance(men, Real) and not math.isnan(men):
        action["score"] = _hundredths(engine, float(men))
    for field, attribute in [("depth", "completed_depth"), ("nodes", "nodes")]:
        if isinstance(count := getattr(engine, attribute, None), Integral):
            action[field] = int(count)
    return action


@functools.cache
def _evaluates(get_best_move: Callable[..., object]) -> bool:
    is_agent = get_best_move is AgentEngine.get_best_move
    return not is_agent and "with_evaluation" in inspect.signature(get_best_move).parameters


def _hundredths(engine: Engine, men: float) -> float:
    most = _native.MAX_EVALUATION
    if isinstance(engine, AlphaBetaEngine) and most / 100 < abs(men) <= _WIN:
        return math.copysign(_native.WIN - (_WIN - abs(men)), men)
    return max(-most, min(100 * men, most))


def _action(engine: Engine, before: BaseBoard, answer: object) -> dict[str, Any]:
    move = answer[0] if isinstance(answer, tuple) else answer
    if not isinstance(move, Move | str):
        raise TypeError(f"{engine.name} returned {move!r}, not a Move")
    try:
        before.push(move)
        move = before.pop()
    except ValueError:
        if isinstance(move, str):
            raise
    squares, captures = move.square_list, [square + 1 for square in move.captured_list]
    return {"type": "move", "from": squares[0] + 1, "to": squares[-1] + 1, "captures": captures}


def chooser(engine: Engine) -> Callable[[str, str, list[str]], str]:
    """What an arena's client calls with a variant, a start and moves, for an action as JSON."""

    def choose(variant: str, start: str, moves: list[str]) -> str:
        board = _by_variant[variant].from_fen(start)
        for move in moves:
            board.push(move)
        return json.dumps(action_for(engine, board))

    return choose
