"""Runs a benchmark."""

from __future__ import annotations

import operator
import pickle
import random
import time
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count, cycle, islice
from typing import SupportsIndex

from draughts import _native
from draughts.benchmark._game import Job, Worker
from draughts.benchmark._openings import default_openings
from draughts.benchmark._seeds import draw_salts, global_generators_kept
from draughts.benchmark._stats import BenchmarkStats, GameResult
from draughts.boards import BaseBoard, StandardBoard
from draughts.engines import Engine
from draughts.engines._players import Player, as_engine
from draughts.models import Color

_worker: Worker


def _start_worker(pickled: bytes) -> None:
    global _worker
    _worker = pickle.loads(pickled)


def _play_in_worker(job: Job) -> GameResult:
    return _worker.play(job)


def _at_least(least: int, name: str, value: SupportsIndex) -> int:
    if operator.index(value) < least:
        raise ValueError(f"{name} is at least {least}, not {value}")
    return operator.index(value)


def _distinct_names(engines: tuple[Engine, Engine]) -> list[str]:
    names = [str(getattr(engine, "name", None) or type(engine).__name__) for engine in engines]
    if names[0] == names[1]:
        for index, engine in enumerate(engines):
            depth, seconds = (getattr(engine, x, None) for x in ("depth_limit", "time_limit"))
            limits = [f"d={depth}"] * (depth is not None) + [f"t={seconds}s"] * bool(seconds)
            names[index] += f" ({', '.join(limits)})" if limits else ""
    return names if names[0] != names[1] else [f"{names[0]} #1", f"{names[1]} #2"]


class Benchmark:
    """A match between two players: agents, engines, or texts such as "engine:level=3".

    Each opening is played twice, with the colours swapped. `openings` is a list of FENs; by
    default every pair of games has a new, balanced one. A game is drawn after `max_moves` plies.
    An engine that raises, returns no legal move or takes over `move_time` seconds loses that game.
    `seed` fixes the openings and all random choices, for any number of `workers` processes.
    """

    def __init__(
        self,
        engine1: Player,
        engine2: Player,
        board_class: type[BaseBoard] = StandardBoard,
        games: SupportsIndex = 10,
        openings: Iterable[str | tuple[str, str]] | None = None,
        swap_colors: bool = True,
        max_moves: SupportsIndex = 200,
        workers: SupportsIndex = 1,
        *,
        seed: SupportsIndex | None = None,
        move_time: float | None = None,
        verbose: bool = True,
    ) -> None:
        if not (isinstance(board_class, type) and issubclass(board_class, BaseBoard)):
            raise TypeError(f"board_class is a class such as StandardBoard, not {board_class!r}")
        if move_time is not None and not move_time > 0:
            raise ValueError(f"move_time is a positive number of seconds, not {move_time}")
        if isinstance(openings, str):
            raise TypeError("openings is a list of FENs, not one FEN")
        self.e1, self.e2 = (as_engine(player, board_class.VARIANT) for player in (engine1, engine2))
        self.e1_name, self.e2_name = _distinct_names((self.e1, self.e2))
        self.board_class, self.swap = board_class, swap_colors
        self.n_games = _at_least(0, "games", games)
        self.max_moves = _at_least(1, "max_moves", max_moves)
        self.workers = _at_least(1, "workers", workers)
        self.seed = None if seed is None else operator.index(seed)
        self.move_time, self.verbose = move_time, verbose
        self.openings = [
            (f"Custom {number}", opening) if isinstance(opening, str) else opening
            for number, opening in enumerate(() if openings is None else openings, 1)
        ]
        for name, fen in self.openings:
            try:
                board_class.from_fen(fen)
            except ValueError as error:
                raise ValueError(f"opening {name}: {error}") from None

    def run(self) -> BenchmarkStats:
        """Play the games, printing a line for each."""
        started, engines = time.perf_counter(), (self.e1, self.e2)
        seed = random.getrandbits(32) if self.seed is None else self.seed
        salts = draw_salts(engines) if self.seed is None else []
        worker = Worker(engines, self.board_class, self.move_time, seed, salts)
        stats = BenchmarkStats(self.e1_name, self.e2_name, seed=seed)
        bar = _native.Progress(self.n_games) if self.verbose else None
        try:
            with global_generators_kept():
                for game in self._play(worker, islice(self._jobs(seed), self.n_games)):
                    stats.results.append(game)
                    line = f"Game {game.game_number}/{self.n_games}: {stats._describe(game)}"
                    if bar:
                        bar.advance(partial(print, line, flush=True))
        finally:
            if bar:
                bar.close()
        stats.total_time = time.perf_counter() - started
        return stats

    def _jobs(self, seed: int) -> Iterator[Job]:
        """The tournament's jobs; without `swap`, only those in which the first engine is White."""
        source = cycle(self.openings) if self.openings else default_openings(self.board_class, seed)
        colors = [Color.WHITE, Color.BLACK] if self.swap else [Color.WHITE]
        tournament = _native.Tournament(self.n_games, self.max_moves)
        numbers = count(1)
        for pair, (name, fen) in enumerate(source):
            jobs = tournament.jobs(pair, self.board_class.from_fen(fen))
            for text, color in zip(jobs, colors, strict=False):
                yield Job(text, next(numbers), name, fen, color)

    def _play(self, worker: Worker, jobs: Iterator[Job]) -> Iterator[GameResult]:
        pickled = None
        if self.workers > 1:
            try:
                pickled = pickle.dumps(worker)
            except Exception as error:
                message = f"playing in one process, as an engine cannot be pickled: {error}"
                warnings.warn(message, RuntimeWarning, stacklevel=3)
        if pickled is None:
            yield from (worker.play(job) for job in jobs)
            return
        pool = ProcessPoolExecutor(self.workers, initializer=_start_worker, initargs=(pickled,))
        try:
            yield from pool.map(_play_in_worker, jobs)
        finally:
            pool.shutdown(cancel_futures=True)
