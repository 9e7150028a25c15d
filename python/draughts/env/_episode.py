"""What the environments of one game share: a board, a limit on its length, and pictures of it."""

from __future__ import annotations

from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from draughts._diagram import diagram
from draughts.env._checks import one_of, whole
from draughts.env._encoding import Encoding
from draughts.models import Color

RENDER_MODES = ["ansi", "human", "rgb_array"]
_CELL = 48
_LIGHT, _DARK, _CROWN = (240, 217, 181), (181, 136, 99), (225, 170, 40)
_WHITE, _BLACK = (251, 246, 234), (43, 39, 36)


class Episode:
    def __init__(
        self, encoding: Encoding, max_plies: int, render_mode: str | None, fen: str | None = None
    ) -> None:
        self.encoding, self._fen = encoding, fen
        self._max_plies = whole("max_plies", max_plies, 2, 2**31)
        self._render_mode = render_mode and one_of("render_mode", render_mode, *RENDER_MODES)
        self.reset()
        if self.over:
            raise ValueError(f"the game is over in {fen}")

    def reset(self) -> None:
        board = self.encoding._new_board()
        self.board, self._plies = board if self._fen is None else board.from_fen(self._fen), 0
        self.forfeited = False

    @property
    def terminated(self) -> bool:
        return self.forfeited or self.board.game_over

    @property
    def truncated(self) -> bool:
        return self._plies >= self._max_plies and not self.terminated

    @property
    def over(self) -> bool:
        return self.terminated or self.truncated

    def act(self, action: SupportsIndex) -> None:
        if self.over:
            raise ValueError("the game is over: call reset")
        self.play(self.encoding.decode(self.board, action))

    def play(self, move: Any) -> None:
        self.board.push(move)
        self._plies += 1

    def reward(self, side: Color) -> float:
        winner = self.board.outcome.winner if self.board.outcome else None
        return 0.0 if winner is None else 1.0 if winner == side else -1.0

    def view(self, side: Color) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
        """A side's observation, and its mask, which is empty unless it is to move."""
        observation, mask = self.encoding.encode(self.board)
        if side != self.board.turn:
            observation = self.encoding.swap_observations(observation)
        return observation, (mask & (side == self.board.turn and not self.over)).astype(np.int8)

    def render(self) -> str | NDArray[np.uint8] | None:
        if self._render_mode == "human":
            print(self.board, end="\n\n")
        elif self._render_mode:
            return str(self.board) if self._render_mode == "ansi" else self._picture()
        return None

    def _picture(self) -> NDArray[np.uint8]:
        width, height, _, cells = diagram(self.board.VARIANT)
        radius = np.hypot(*(np.mgrid[:_CELL, :_CELL] + 0.5 - _CELL / 2)) / _CELL
        picture = np.full((height, width, _CELL, _CELL, 3), _LIGHT, np.uint8)
        for (x, y, _, dark), figure in zip(cells, self.board.position, strict=True):
            cell = picture[y, x]
            cell[:] = _DARK if dark else _LIGHT
            if figure:
                cell[radius < 0.38] = _WHITE if figure < 0 else _BLACK
            if abs(figure) == 2:
                cell[radius < 0.17] = _CROWN
        return picture.swapaxes(1, 2).reshape(height * _CELL, width * _CELL, 3)
