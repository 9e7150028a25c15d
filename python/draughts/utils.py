"""Tables of neighbours, by square index, for boards of 32 or 50 squares.

Damier's own move generator is native and does not use them.
"""

from typing import NamedTuple

_Rays = dict[int, list[list[int]]]

# Steps in rows and columns. Up is towards square 1.
_UP_DIAGONALS = ((-1, 1), (-1, -1))
_DOWN_DIAGONALS = ((1, 1), (1, -1))
_STRAIGHT = ((-2, 0), (0, 2), (2, 0), (0, -2))


class AttackEntry(NamedTuple):
    """A man's step and its jump in one direction; -1 where it has none."""

    target: int
    jump_over: int
    land_on: int


def _rays(squares: int, steps: tuple[tuple[int, int], ...], length: int = 9) -> _Rays:
    size = {32: 8, 50: 10}.get(squares)
    if size is None:
        raise ValueError(f"a board has 32 or 50 squares, not {squares}")
    dark = [(row, column) for row in range(size) for column in range(size) if (row + column) % 2]

    def ray(row: int, column: int, down: int, right: int) -> list[int]:
        cells = ((row + far * down, column + far * right) for far in range(1, length + 1))
        return [dark.index(cell) for cell in cells if cell in dark]

    return {index: [ray(*cell, *step) for step in steps] for index, cell in enumerate(dark)}


def get_diagonal_moves(position_length: int) -> _Rays:
    """The squares up-right, up-left, down-right and down-left of each square, nearest first."""
    return _rays(position_length, _UP_DIAGONALS + _DOWN_DIAGONALS)


def get_short_diagonal_moves(position_length: int) -> _Rays:
    """The nearest two on each diagonal."""
    return _rays(position_length, _UP_DIAGONALS + _DOWN_DIAGONALS, 2)


def get_vertical_and_horizontal_moves(position_length: int) -> _Rays:
    """The squares above, right of, below and left of each square, nearest first."""
    return _rays(position_length, _STRAIGHT)


def get_short_vertical_and_horizontal_moves(position_length: int) -> _Rays:
    """The nearest two in each straight direction."""
    return _rays(position_length, _STRAIGHT, 2)


def generate_king_attack_tables(position_length: int) -> _Rays:
    """The same as `get_diagonal_moves`."""
    return get_diagonal_moves(position_length)


def _attacks(ahead: _Rays, behind: _Rays) -> dict[int, list[AttackEntry]]:
    def entry(ray: list[int], target: int) -> AttackEntry:
        return AttackEntry(target, *ray) if len(ray) == 2 else AttackEntry(target, -1, -1)

    return {
        index: [entry(ray, ray[0]) for ray in ahead[index] if ray]
        + [entry(ray, -1) for ray in behind[index] if len(ray) == 2]
        for index in ahead
    }


def generate_man_attack_tables(
    position_length: int,
) -> tuple[dict[int, list[AttackEntry]], dict[int, list[AttackEntry]]]:
    """What a white man can do from each square, and what a black one can: forwards, then back."""
    up = _rays(position_length, _UP_DIAGONALS, 2)
    down = _rays(position_length, _DOWN_DIAGONALS, 2)
    return _attacks(up, down), _attacks(down, up)
