"""What every board has."""

from __future__ import annotations

import copy
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, SupportsIndex, TypeVar, cast

import numpy as np

from draughts import _native
from draughts._attributes import set_slot_values, slot_values
from draughts._diagram import diagram
from draughts.models import FIGURE_REPR, Color, Figure
from draughts.move import Move

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

__all__ = ["BaseBoard", "BoardFeatures", "Color", "Figure", "Move", "Outcome"]

_B = TypeVar("_B", bound="BaseBoard")

_PICKLE_VERSION = 1


@dataclass(frozen=True)
class BoardFeatures:
    """A summary of a position.

    `turn` is +1 for White and -1 for Black. `material_balance` is White's minus Black's, a king
    counting 2. `phase` is "opening" with pieces on 60% of the squares or more, "endgame" with 8
    pieces or fewer, and "midgame" between.
    """

    white_men: int
    white_kings: int
    black_men: int
    black_kings: int
    turn: int
    mobility: int
    material_balance: float
    phase: str


_native.set_features_class(BoardFeatures)


@dataclass(frozen=True)
class Outcome:
    """How a game ended: the winner, or None in a draw, and a reason such as "no-moves"."""

    winner: Color | None
    reason: str
    description: str

    def __str__(self) -> str:
        return self.description


class _Bitboard:
    """A writable int with bit i set where square index i holds one kind of piece."""

    def __init__(self, which: int) -> None:
        self._which = which

    def __get__(self, board: BaseBoard | None, owner: object = None) -> int:
        return cast(int, self) if board is None else _native.bitboard(board, self._which)

    def __set__(self, board: BaseBoard, value: SupportsIndex) -> None:
        _native.set_bitboard(board, self._which, value)


class BaseBoard(_native.Board):
    """A game in progress: a position, the moves that led to it, and the draw clocks.

    Text counts squares from 1, and every integer counts them from 0.
    """

    __slots__ = ()

    VARIANT: ClassVar[str]
    """The variant's name on the command line."""
    VARIANT_NAME: ClassVar[str] = "Abstract"
    GAME_TYPE: ClassVar[int] = -1
    SQUARES_COUNT: ClassVar[int] = 50
    STARTING_COLOR: ClassVar[Color] = Color.WHITE
    STARTING_POSITION: ClassVar[NDArray[np.int8]] = np.zeros(0, np.int8)
    SQUARE_NAMES: ClassVar[list[str]] = []
    PROMO_WHITE: ClassVar[int] = 0
    PROMO_BLACK: ClassVar[int] = 0
    ROW_IDX: ClassVar[dict[int, int]] = {}
    COL_IDX: ClassVar[dict[int, int]] = {}
    PDN_INTERNATIONAL_RESULT: ClassVar[bool] = False
    shape: tuple[int, int] = (10, 10)

    white_men = _Bitboard(0)
    white_kings = _Bitboard(1)
    black_men = _Bitboard(2)
    black_kings = _Bitboard(3)

    def __init__(
        self, starting_position: Iterable[SupportsIndex] | None = None, turn: Color | None = None
    ) -> None:
        """Start from one `Figure` for each square, or from the variant's own start."""
        if isinstance(starting_position, str | bytes):
            raise TypeError("a board is made from Figure values: use from_fen for a FEN")
        if starting_position is not None or turn is not None:
            figures = None if starting_position is None else list(map(_figure, starting_position))
            _native.set_up(self, figures, turn)

    @property
    def halfmove_clock(self) -> int:
        """The plies since the last capture or man's step forward."""
        return _native.halfmove_clock(self)

    @halfmove_clock.setter
    def halfmove_clock(self, plies: SupportsIndex) -> None:
        _native.set_halfmove_clock(self, plies)

    @property
    def history(self) -> list[Move]:
        """A new list of the moves pushed so far."""
        return _native.history(self)

    @property
    def _moves_stack(self) -> list[Move]:
        return _native.history(self)

    @_moves_stack.setter
    def _moves_stack(self, moves: Iterable[Move]) -> None:
        _native.set_history(self, list(moves))

    @property
    def key(self) -> int:
        """A 64-bit hash of all that decides the legal moves, the same in every process."""
        return _native.key(self)

    @property
    def outcome(self) -> Outcome | None:
        """The winner and the reason, or None while the game runs."""
        found = _native.outcome(self)
        return found and Outcome(*found)

    @property
    def result(self) -> str:
        """One of "1-0" (White won), "0-1", "1/2-1/2" and, while the game runs, "-"."""
        found = _native.outcome(self)
        return "-" if found is None else _RESULTS[found[0]]

    @property
    def is_draw(self) -> bool:
        """Whether the game is over and nobody has won."""
        found = _native.outcome(self)
        return found is not None and found[0] is None

    @property
    def is_threefold_repetition(self) -> bool:
        """Whether this position has stood three times. Not every variant draws that."""
        return _native.repetitions(self) >= 3

    @property
    def pdn(self) -> str:
        """The game as PDN. Where Black starts, "1-0" there is a win for Black."""
        result = "*" if self.result == "-" else self.result
        if self.PDN_INTERNATIONAL_RESULT or self.GAME_TYPE == 20:
            result = {"1-0": "2-0", "0-1": "0-2", "1/2-1/2": "1-1"}.get(result, result)
        elif self.GAME_TYPE == 21 or self.STARTING_COLOR == Color.BLACK:
            result = {"1-0": "0-1", "0-1": "1-0"}.get(result, result)
        tags = {"GameType": str(self.GAME_TYPE), "Variant": self.VARIANT_NAME, "Result": result}
        return _native.write_pdn(self, list(tags.items()), result)

    @classmethod
    def from_pdn(cls: type[_B], pdn: str) -> _B:
        """The first game of a PDN text, with its history, whatever its GameType says."""
        record = _native.PdnReader(None, pdn, cls.VARIANT, "utf-8", True).next_record()
        if record is None:
            raise ValueError("the text holds no game")
        _, _, tags, _, _, error = record.facts()
        if error:
            raise ValueError(f"line {error[0]}: {error[1]}")
        board = cls()
        if record.moves() or "FEN" in dict(tags):
            record.load(board)
        return board

    @staticmethod
    def parse_square(sq: str, max_square: int) -> list[dict[str, int | bool]]:
        """The pieces that an entry of a FEN, such as "7" or "K7-9", stands for."""
        found = re.fullmatch(r"(K?)([0-9]+)(?:-([0-9]+))?", sq)
        squares = range(int(found[2]), int(found[3] or found[2]) + 1) if found else range(0)
        if not squares or squares[0] < 1 or squares[-1] > max_square:
            kind = "square range" if "-" in sq else "square"
            raise ValueError(f"Invalid {kind} in FEN: {sq!r}; squares are 1 to {max_square}")
        return [{"king": sq.startswith("K"), "square": square} for square in squares]

    def _ran_out(self, count: str) -> bool:
        return count in _native.exhausted_counts(self)

    @staticmethod
    def is_capture(move: Move) -> bool:
        """Whether a move takes a piece."""
        return len(move) > 1

    @property
    def _pos(self) -> NDArray[np.int8]:
        return self.position

    @property
    def friendly_form(self) -> NDArray[np.int64]:
        """The `Figure` on every cell, row by row, with 0 on those that are not played on."""
        return self._spread(self.position).ravel()

    def _spread(self, values: ArrayLike) -> NDArray[np.int64]:
        """A value for each square, as rows and columns."""
        width, height, _, cells = diagram(self.VARIANT)
        grid = np.zeros((height, width), np.int64)
        grid[[cell.y for cell in cells], [cell.x for cell in cells]] = values
        return grid

    def __getitem__(self, index: SupportsIndex) -> int:
        return _native.figure_at(self, index)

    def __iter__(self) -> Iterator[int]:
        return map(int, self.position)

    def __repr__(self) -> str:
        rows = self.friendly_form.reshape(self.shape).tolist()
        return "".join("".join(f" {FIGURE_REPR[cell]}" for cell in row) + "\n" for row in rows)

    def __str__(self) -> str:
        numbers, lines = self._spread(range(1, self.SQUARES_COUNT + 1)).tolist(), []
        for row, in_row in zip(BaseBoard.__repr__(self).splitlines(), numbers, strict=True):
            cells = (f"{number:2}" if number else "." for number in in_row)
            lines.append(f"{row}     {' '.join(cells)}")
        return "\n".join(lines)

    def _repr_svg_(self) -> str:
        from draughts import svg

        return svg.board(self, size=400, lastmove=next(reversed(self.history), None))

    def __copy__(self: _B) -> _B:
        return self.copy()

    def __deepcopy__(self: _B, memo: dict[int, Any]) -> _B:
        twin = memo[id(self)] = _native.copy_with_history(self)
        twin._set_attributes(*copy.deepcopy(self._attributes(), memo))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        state = (_PICKLE_VERSION, _native.save(self), *self._attributes())
        return _blank, (type(self),), state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        if state[0] != _PICKLE_VERSION:
            raise ValueError("this board was pickled by a later version of Damier")
        _native.restore(self, state[1])
        self._set_attributes(*state[2:])

    def _attributes(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """What users and subclasses have added: in `__dict__`, and in slots."""
        return vars(self), slot_values(self)

    def _set_attributes(self, in_dict: dict[str, Any], in_slots: dict[str, Any]) -> None:
        vars(self).update(in_dict)
        set_slot_values(self, in_slots)

    def _copy_slots_to(self, twin: BaseBoard) -> None:
        """Native code calls this for each copy of a board whose class has slots."""
        set_slot_values(twin, slot_values(self))


_RESULTS = {Color.WHITE: "1-0", Color.BLACK: "0-1", None: "1/2-1/2"}


def _blank(board_class: type[_B]) -> _B:
    """Pickles name this function."""
    return board_class.__new__(board_class)


def _figure(value: Any) -> int:
    """An integer, also from an array of floats such as `np.zeros(50)`."""
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return int(value) if is_whole else operator.index(value)


def _variant(name: str, *, white_starts: bool = False) -> Callable[[type[_B]], type[_B]]:
    """Rebuild a class as the native one of a variant, and give it the variant's constants."""

    def rebuild(template: type[_B]) -> type[_B]:
        made = cast("type[_B]", _native.board_class(template.__bases__[0], name, white_starts))
        for attribute, value in vars(template).items():
            setattr(made, attribute, value)
        made.__name__ = made.__qualname__ = template.__name__

        if "GAME_TYPE" not in vars(template):
            made.VARIANT_NAME = name.capitalize()
            made.GAME_TYPE, made.PDN_INTERNATIONAL_RESULT = _native.game_type(name)

        start, (width, height, has_names, cells) = made(), diagram(name)
        made.VARIANT, made.SQUARES_COUNT, made.shape = name, len(cells), (height, width)
        made.STARTING_COLOR, made.STARTING_POSITION = start.turn, start.position
        made.ROW_IDX = {index: cell.y for index, cell in enumerate(cells)}
        # This is py-draughts' table, which is not the column in a diagram.
        made.COL_IDX = {index: index % width for index in range(len(cells))}
        made.PROMO_WHITE, made.PROMO_BLACK = (
            sum(1 << index for index, y in made.ROW_IDX.items() if y == row)
            for row in (0, height - 1)
        )
        made.SQUARE_NAMES = [cell.name for cell in cells] if has_names else []
        return made

    return rebuild
