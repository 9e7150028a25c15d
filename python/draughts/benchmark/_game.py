"""One game of a benchmark."""

from __future__ import annotations

import contextlib
import ctypes
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial

from draughts import _native
from draughts.benchmark._seeds import seed_game
from draughts.benchmark._stats import GameResult
from draughts.boards import BaseBoard
from draughts.engines import Engine
from draughts.models import Color

# How long a late move gets to end, so that it does not run on into the next game.
_STOP_SECONDS = 1.0


class _Late(BaseException):
    """Raised inside a move that has run out of time; `except Exception` does not catch it."""


def _within(seconds: float, think: Callable[[], object]) -> object:
    """Call `think` on a thread of its own, and stop it after `seconds`."""
    future: Future[object] = Future()
    # Keeps `_Late` from being sent to a thread that is already on its way out.
    ending = threading.Lock()

    def work() -> None:
        try:
            answer = think()
            with ending:
                future.set_result(answer)
        except BaseException as error:
            with contextlib.suppress(_Late), ending:
                if not future.done():
                    future.set_exception(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        if wait([future], min(seconds, threading.TIMEOUT_MAX)).done:
            return future.result()
    finally:
        with ending:
            if not future.done():
                target = ctypes.c_ulong(thread.ident or 0)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(target, ctypes.py_object(_Late))
        thread.join(_STOP_SECONDS)
    raise TimeoutError(f"no move within {seconds} s")


@dataclass(frozen=True)
class Job:
    """One game of the tournament: `text` is for the referee, and the rest for its result."""

    text: str
    number: int
    opening: str
    fen: str
    e1_color: Color


@dataclass(frozen=True)
class Worker:
    """Plays the jobs of a benchmark. Each process has a copy."""

    engines: tuple[Engine, Engine]
    board_class: type[BaseBoard]
    move_time: float | None
    seed: int
    salts: Sequence[int]

    def play(self, job: Job) -> GameResult:
        """Play one game. The engines see copies, so that nothing they do can reach the board."""
        seed_game(self.engines, self.seed, self.salts, job.number)
        board = self.board_class.from_fen(job.fen)
        referee = _native.Referee(job.text)
        game = GameResult(
            job.number, e1_color=job.e1_color, starting_color=board.turn, opening=job.opening
        )
        # A subclass of the board may end a game sooner than the rules do.
        while referee.outcome() is None and not board.game_over:
            self._take_turn(referee, board, game)
        game.final_fen = board.fen
        game.fingerprint = f"{referee.fingerprint():016x}"
        game.winner, game.reason = referee.outcome() or (None, "max-plies")
        if game.error is not None:
            game.termination = "error"
        elif outcome := board.outcome:
            game.winner, game.reason = outcome.winner, outcome.reason
            game.termination = "checkmate" if outcome.winner else "draw"
        else:
            game.termination = "max_moves"
        return game

    def _take_turn(self, referee: _native.Referee, board: BaseBoard, game: GameResult) -> None:
        first = board.turn == game.e1_color
        engine = self.engines[not first]
        think = partial(engine.get_best_move, _native.copy_with_history(board))
        started, reason = time.perf_counter(), "crash"
        try:
            move = think() if self.move_time is None else _within(self.move_time, think)
            seconds = time.perf_counter() - started
            nodes = int(getattr(engine, "nodes", 0) or getattr(engine, "inspected_nodes", 0))
            reason = "illegal-move"
            board.push(move[0] if isinstance(move, tuple) else move)  # type: ignore[arg-type]
            referee.follow(board)
        except (Exception, SystemExit) as error:
            game.error = f"{type(error).__name__}: {error}"
            referee.forfeit("time" if isinstance(error, TimeoutError) else reason)
            return
        game.moves += 1
        if first:
            game.e1_time, game.e1_nodes = game.e1_time + seconds, game.e1_nodes + nodes
        else:
            game.e2_time, game.e2_nodes = game.e2_time + seconds, game.e2_nodes + nodes
