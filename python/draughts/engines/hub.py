"""Outside engines that speak the Hub protocol."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from typing import Any, TypeVar

from draughts import _native
from draughts._attributes import state_with
from draughts.boards.base import BaseBoard
from draughts.engines._hub_notation import (
    VARIANT_MAP,
    EngineInfo,
    EngineParam,
    SearchInfo,
    SearchResult,
    board_to_hub_position,
    hub_position_to_board,
    move_to_hub_notation,
    parse_hub_line,
    parse_hub_move,
)
from draughts.engines.engine import Engine
from draughts.models import Color, Figure
from draughts.move import Move

__all__ = [
    "VARIANT_MAP",
    "BaseBoard",
    "Color",
    "Engine",
    "EngineInfo",
    "EngineParam",
    "Figure",
    "HubEngine",
    "Move",
    "SearchInfo",
    "SearchResult",
    "board_to_hub_position",
    "hub_position_to_board",
    "move_to_hub_notation",
    "parse_hub_line",
    "parse_hub_move",
]

_H = TypeVar("_H", bound="HubEngine")


class HubEngine(Engine):
    """An engine such as Scan, run as a process between `start` and `quit` or in a `with` block.

    `path` is the executable, which is run in its own folder with the argument `hub`, or else a
    whole command as text or as a list. A depth limit replaces the time limit. The engine is set to
    the variant of each board that it is given. Once it has started, `info` says who it is, and
    `params` what parameters it has.
    """

    nodes = inspected_nodes = 0

    def __init__(
        self,
        path: str | os.PathLike[str] | Sequence[str],
        time_limit: float = 1.0,
        depth_limit: int | None = None,
        init_timeout: float = 10.0,
    ) -> None:
        super().__init__(depth_limit, time_limit)
        self.path, self.init_timeout = path, init_timeout
        self._variant, self._started = "international", False
        self._hub: _native.Hub | None = None
        self.info = EngineInfo()
        self.params: dict[str, EngineParam] = {}

    @property
    def process(self) -> object | None:
        """None unless the engine runs."""
        return self._hub

    def _command(self) -> tuple[list[str], str | None]:
        import shlex
        import shutil

        if not isinstance(self.path, str | os.PathLike):
            return [os.fspath(word) for word in self.path], None
        text = os.fspath(self.path)
        if found := text if os.path.isfile(text) else shutil.which(text):
            return [os.path.abspath(found), "hub"], os.path.dirname(os.path.abspath(found))
        # On Windows a backslash is part of a path, and escapes nothing.
        return shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text), None

    def _launch(self, variant: str) -> _native.Hub:
        try:
            hub = _native.Hub(*self._command(), variant, self.init_timeout)
        except FileNotFoundError:
            raise FileNotFoundError(f"there is no engine at {self.path}") from None
        self.info = EngineInfo(**hub.id())
        self.params = {line["name"]: EngineParam._from_line(line) for line in hub.params()}
        return hub

    def _running(self) -> _native.Hub:
        if not self._started:
            raise RuntimeError("the engine is not started: call start() or use a with block")
        if self._hub is None:
            self._hub = self._launch(self._variant)
        return self._hub

    def start(self) -> None:
        """Start the process and wait until it is ready."""
        self._started = True
        try:
            self._running()
        finally:
            self._started = self._hub is not None

    def quit(self) -> None:
        """End the process."""
        hub, self._hub, self._started = self._hub, None, False
        if hub is not None:
            hub.quit()

    def new_game(self) -> None:
        """Tell the engine to forget earlier searches."""
        self._running().new_game(self.init_timeout)

    def set_variant(self, variant: str) -> None:
        """Restart for a variant, by Scan's name ("normal", "frisian") or by Damier's."""
        variant = "international" if variant == "normal" else variant
        if variant != self._variant:
            hub = self._launch(variant)
            self._variant, self._hub = variant, hub if self._started else None

    def ping(self) -> bool:
        """Whether the engine answers."""
        try:
            self._running().ping(self.init_timeout)
        except (RuntimeError, TimeoutError):
            self._hub = None
            return False
        return True

    def get_best_move(
        self, board: BaseBoard, with_evaluation: bool = False
    ) -> Move | tuple[Move, float]:
        """The engine's move. After an error, the next call starts the engine anew."""
        self._running()
        if not board.legal_moves:
            raise ValueError(f"there is no legal move in {board.fen}")
        self.set_variant(board.VARIANT)
        seconds = self.time_limit or 1.0
        timeout = math.inf if self.depth_limit else seconds + self.init_timeout
        try:
            move, score, self.nodes = self._running().think(
                board, self.depth_limit, seconds, timeout
            )
        except BaseException:
            self._hub = None
            raise
        self.inspected_nodes = self.nodes
        return (move, score) if with_evaluation else move

    def __enter__(self: _H) -> _H:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.quit()

    def __getstate__(self) -> Any:
        """A copy in another process starts an engine of its own."""
        return state_with(self, _hub=None)
