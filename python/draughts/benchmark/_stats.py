"""A benchmark's results."""

from __future__ import annotations

import csv
import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from draughts import _native
from draughts.models import Color

_MAX_ELO = 800.0
_DERIVED = (
    *("games", "e1_wins", "e2_wins", "draws", "e1_win_rate", "elo_diff", "avg_moves"),
    *("avg_time_e1", "avg_time_e2", "avg_nodes_e1", "avg_nodes_e2", "elo_interval"),
    "distinct_games",
)


class _Model:
    def model_dump(self) -> dict[str, Any]:
        """The fields as a dict."""
        return asdict(self)  # type: ignore[call-overload, no-any-return]

    def model_dump_json(self, indent: int | None = None) -> str:
        """The fields as JSON, with each `Color` as its value."""
        return json.dumps(self.model_dump(), indent=indent, default=lambda color: color.value)


@dataclass
class GameResult(_Model):
    """One game. `termination` is "checkmate" (any win on the board), "draw", "max_moves" or
    "error"; `reason` is finer, as in `Outcome`. After an error, `final_fen` is the position in
    which the loser failed. Games with the same `fingerprint` are repeats of each other.
    """

    game_number: int
    winner: Color | None = None
    moves: int = 0
    e1_time: float = 0.0
    e2_time: float = 0.0
    e1_nodes: int = 0
    e2_nodes: int = 0
    e1_color: Color = Color.WHITE
    starting_color: Color = Color.WHITE
    opening: str = ""
    final_fen: str = ""
    termination: str = "unknown"
    error: str | None = None
    reason: str = ""
    fingerprint: str = ""

    @property
    def _half_points(self) -> int:
        return 1 if self.winner is None else 2 * (self.winner == self.e1_color)

    def _moves_of(self, engine: int) -> int:
        starts = (self.e1_color == self.starting_color) == (engine == 1)
        return (self.moves + starts) // 2


@dataclass
class BenchmarkStats(_Model):
    """All games of a benchmark, in order, and what follows from them."""

    e1_name: str
    e2_name: str
    results: list[GameResult] = field(default_factory=list)
    total_time: float = 0.0
    seed: int | None = None

    @property
    def games(self) -> int:
        """The number of games."""
        return len(self.results)

    def _count(self, half_points: int) -> int:
        return sum(game._half_points == half_points for game in self.results)

    @property
    def e1_wins(self) -> int:
        """The games that the first engine won."""
        return self._count(2)

    @property
    def e2_wins(self) -> int:
        """The games that the second engine won."""
        return self._count(0)

    @property
    def draws(self) -> int:
        """The drawn games."""
        return self._count(1)

    @property
    def e1_win_rate(self) -> float:
        """The first engine's score, a draw counting half."""
        return (self.e1_wins + self.draws / 2) / self.games if self.results else 0.5

    @property
    def elo_diff(self) -> float:
        """The first engine's lead in Elo, within 800 either way."""
        rate = min(max(self.e1_win_rate, 1e-9), 1 - 1e-9)
        return min(max(400 * math.log10(rate / (1 - rate)), -_MAX_ELO), _MAX_ELO)

    def _tournament(self) -> _native.Tournament:
        """The tournament with these results, which users may have filtered or joined."""
        tournament = _native.Tournament(self.games)
        pair, single = -1, None
        for index, game in enumerate(self.results):
            if single and single.opening == game.opening and single.e1_color != game.e1_color:
                single = None
            else:
                pair, single = pair + 1, game
            fingerprint = int(game.fingerprint, 16) if game.fingerprint else index
            tournament.record(pair, game.e1_color, game._half_points, fingerprint)
        return tournament

    @property
    def distinct_games(self) -> int:
        """The games that do not repeat an earlier one move for move."""
        return self._tournament().distinct_games()

    @property
    def elo_interval(self) -> tuple[float, float]:
        """The 95% interval of the lead. Two games from one opening count as one observation, and
        repeated games count once.
        """
        elo, error = self._tournament().lead()
        return min(elo - error, self.elo_diff), max(elo + error, self.elo_diff)

    @property
    def avg_moves(self) -> float:
        """The mean length of a game, in plies."""
        return sum(game.moves for game in self.results) / max(self.games, 1)

    def _per_move(self, engine: int, amounts: Iterable[float]) -> float:
        return sum(amounts) / max(sum(game._moves_of(engine) for game in self.results), 1)

    @property
    def avg_time_e1(self) -> float:
        """The first engine's seconds for a move."""
        return self._per_move(1, (game.e1_time for game in self.results))

    @property
    def avg_time_e2(self) -> float:
        """The second engine's seconds for a move."""
        return self._per_move(2, (game.e2_time for game in self.results))

    @property
    def avg_nodes_e1(self) -> float:
        """The first engine's nodes for a move."""
        return self._per_move(1, (game.e1_nodes for game in self.results))

    @property
    def avg_nodes_e2(self) -> float:
        """The second engine's nodes for a move."""
        return self._per_move(2, (game.e2_nodes for game in self.results))

    def model_dump(self) -> dict[str, Any]:
        """The fields and the derived figures as a dict."""
        return asdict(self) | {name: getattr(self, name) for name in _DERIVED}

    def _describe(self, game: GameResult) -> str:
        names = [self.e2_name, "Draw", self.e1_name]
        line = f"{names[game._half_points]} ({game.moves} moves)"
        if game.error is None:
            return line
        loser, error = names[2 - game._half_points], " ".join(game.error.split())
        return f"{line}: {loser} failed in {game.final_fen} with {error}"

    def __str__(self) -> str:
        low, high = self.elo_interval
        faults = sum(game.error is not None for game in self.results)
        repeats = self.games - self.distinct_games
        advice = "The interval counts them once: give more `openings`, or none"
        efforts = [
            (self.e1_name, self.avg_time_e1, self.avg_nodes_e1),
            (self.e2_name, self.avg_time_e2, self.avg_nodes_e2),
        ]
        lines = [
            f"{self.e1_name} vs {self.e2_name}: {self.games} games, seed {self.seed}",
            f"  Result: {self.e1_wins}-{self.e2_wins}-{self.draws} (W-L-D)",
            f"  {self.e1_name} win rate: {self.e1_win_rate:.1%}",
            f"  Elo difference: {self.elo_diff:+.0f} (95% interval {low:+.0f} to {high:+.0f})",
            *([f"  Repeated games: {repeats}. {advice}"] if repeats else []),
            *([f"  Games lost by a fault: {faults}"] if faults else []),
            f"  Average length: {self.avg_moves:.1f} moves; total time {self.total_time:.1f} s",
            *(f"  {who}: {1e3 * s:.2f} ms/move, {n:.0f} nodes/move" for who, s, n in efforts),
            "",
            *(f"  Game {game.game_number}: {self._describe(game)}" for game in self.results),
        ]
        return "\n".join(lines)

    def to_csv(self, path: str | Path = "benchmark_results.csv") -> Path:
        """Append one row to a file, after a header if the file is new."""
        row = {
            "timestamp": datetime.now().isoformat(),
            "engine1": _as_text(self.e1_name),
            "engine2": _as_text(self.e2_name),
            "games": self.games,
            "e1_wins": self.e1_wins,
            "e2_wins": self.e2_wins,
            "draws": self.draws,
            "e1_win_rate": f"{self.e1_win_rate:.3f}",
            "elo_diff": f"{self.elo_diff:.1f}",
            "avg_moves": f"{self.avg_moves:.1f}",
            "avg_time_e1_ms": f"{1e3 * self.avg_time_e1:.2f}",
            "avg_time_e2_ms": f"{1e3 * self.avg_time_e2:.2f}",
            "avg_nodes_e1": f"{self.avg_nodes_e1:.0f}",
            "avg_nodes_e2": f"{self.avg_nodes_e2:.0f}",
            "total_time_s": f"{self.total_time:.2f}",
        }
        path = Path(path)
        held = path.read_bytes() if path.exists() else b""
        with path.open("a", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(row))
            if not held:
                writer.writeheader()
            elif not held.endswith(b"\n"):
                file.write("\r\n")
            writer.writerow(row)
        return path


def _as_text(name: str) -> str:
    """A name that a spreadsheet will not run as a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name
