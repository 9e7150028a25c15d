"""Pictures of boards and pieces."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from typing import SupportsIndex
from xml.etree.ElementTree import Element, SubElement, tostring

from draughts._diagram import diagram
from draughts.boards import BaseBoard, StandardBoard
from draughts.boards.free import FreeBoard
from draughts.models import Color, Figure
from draughts.move import Move

__all__ = ["DEFAULT_COLORS", "Arrow", "SvgWrapper", "board", "piece"]

SQUARE_SIZE = 45
MARGIN = 20
CROWN_PATH = "M-10 6L-12 -6L-5 -1L0 -9L5 -1L12 -6L10 6Z"

DEFAULT_COLORS = {
    "square light": "#efdcb8",
    "square dark": "#a97c52",
    "square light lastmove": "#d8d67a",
    "square dark lastmove": "#a9a248",
    "margin": "#2e2a26",
    "coord": "#e8e2d8",
    "arrow green": "#1c7a30b0",
    "arrow red": "#b02020b0",
    "arrow yellow": "#e09a00b0",
    "arrow blue": "#1848a8b0",
    "piece white": "#fbf8f0",
    "piece black": "#2b2724",
    "piece white stroke": "#6a6052",
    "piece black stroke": "#000000",
    "crown white": "#b8860b",
    "crown black": "#f0c840",
}


class SvgWrapper(str):
    """SVG text that a notebook shows as a picture."""

    def _repr_svg_(self) -> str:
        return self


class Arrow:
    """An arrow between two square indices, in green, red, yellow, blue or any CSS colour."""

    def __init__(self, tail: int, head: int, *, color: str = "green") -> None:
        self.tail, self.head, self.color = tail, head, color

    def __repr__(self) -> str:
        return f"Arrow({self.tail}, {self.head}, color={self.color!r})"


def _add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    names = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    child = SubElement(parent, tag, names)
    child.text = text
    return child


def _canvas(width: int, height: int, size: int | None) -> Element:
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    if size is not None:
        root.attrib.update(
            width=str(size), height=str(size if width == height else size * height / width)
        )
    return root


def _add_piece(root: Element, value: int, x: float, y: float, colors: Mapping[str, str]) -> None:
    if value == Figure.EMPTY:
        return
    side = "white" if value < 0 else "black"
    group = _add(root, "g", transform=f"translate({x} {y})")
    _add(group, "circle", r=17, fill=colors[f"piece {side}"], stroke=colors[f"piece {side} stroke"])
    if abs(value) == Figure.KING:
        _add(group, "path", d=CROWN_PATH, fill=colors[f"crown {side}"])
    else:
        _add(group, "circle", r=11, fill="none", stroke="#888888", stroke_opacity=0.5)


def _add_arrow(root: Element, tail: complex, head: complex, color: str) -> None:
    if tail == head:
        _add(root, "circle", cx=head.real, cy=head.imag, r=19, fill="none", stroke=color)
        return
    length, heading = abs(head - tail), (head - tail) / abs(head - tail)
    outline = [3.5j, length - 18 + 3.5j, length - 18 + 11j, length]
    corners = [tail + heading * p for p in outline + [p.conjugate() for p in outline[2::-1]]]
    _add(
        root, "polygon", points=" ".join(f"{p.real:.1f},{p.imag:.1f}" for p in corners), fill=color
    )


def piece(
    piece_value: SupportsIndex, *, size: int | None = None, colors: Mapping[str, str] | None = None
) -> SvgWrapper:
    """A picture of one `Figure`."""
    root, middle = _canvas(SQUARE_SIZE, SQUARE_SIZE, size), SQUARE_SIZE / 2
    palette = {**DEFAULT_COLORS, **(colors or {})}
    _add_piece(root, Figure(operator.index(piece_value)), middle, middle, palette)
    return SvgWrapper(tostring(root, "unicode"))


def board(
    board: BaseBoard | FreeBoard | None = None,
    *,
    size: int | None = None,
    coordinates: bool = True,
    colors: Mapping[str, str] | None = None,
    lastmove: Move | None = None,
    arrows: Iterable[Arrow | tuple[int, int]] = (),
    fill: Mapping[int, str] | None = None,
    squares: Iterable[int] | None = None,
    orientation: Color = Color.WHITE,
    legend: bool = True,
) -> SvgWrapper:
    """A picture of a board, or of an empty 10x10 one, with `orientation` at the bottom.

    `coordinates` adds files and ranks, and `legend` the number of each square. `fill` colours
    squares by index, `squares` marks them with a cross, and `colors` overrides `DEFAULT_COLORS`.
    """
    if isinstance(board, FreeBoard):
        board = board.to_board()
    files, ranks, _, cells = diagram((StandardBoard if board is None else board).VARIANT)
    figures = [0] * len(cells) if board is None else list(board)
    palette, margin = {**DEFAULT_COLORS, **(colors or {})}, MARGIN * coordinates
    width, height = files * SQUARE_SIZE + 2 * margin, ranks * SQUARE_SIZE + 2 * margin
    flipped = Color(orientation) == Color.BLACK

    def centre(square: SupportsIndex) -> complex:
        index = operator.index(square)
        if not 0 <= index < len(figures):
            raise IndexError(f"square index {index} is out of range: use 0 to {len(figures) - 1}")
        at = complex(cells[index].x + 0.5, cells[index].y + 0.5) * SQUARE_SIZE + margin * (1 + 1j)
        return complex(width, height) - at if flipped else at

    def paint(square: SupportsIndex, color: str) -> None:
        corner = centre(square) - complex(SQUARE_SIZE, SQUARE_SIZE) / 2
        box = {"width": SQUARE_SIZE, "height": SQUARE_SIZE, "fill": color}
        _add(root, "rect", None, x=corner.real, y=corner.imag, **box)

    root = _canvas(width, height, size)
    root.set("font-family", "sans-serif")
    _add(root, "rect", width=width, height=height, fill=palette["margin"])
    inner = {"width": width - 2 * margin, "height": height - 2 * margin}
    _add(root, "rect", None, x=margin, y=margin, **inner, fill=palette["square light"])
    route = lastmove.square_list if lastmove else []
    for index, cell in enumerate(cells):
        shade = "square dark" if cell.dark else "square light"
        paint(index, palette[f"{shade} lastmove" if index in route else shade])
    for index, color in (fill or {}).items():
        paint(index, color)
    if coordinates:
        letters = {centre(index).real: cell.name[0] for index, cell in enumerate(cells)}
        digits = {centre(index).imag: cell.name[1:] for index, cell in enumerate(cells)}
        style = {"font_size": 12, "text_anchor": "middle", "fill": palette["coord"]}
        for x, y in zip_longest(sorted(letters), sorted(digits)):
            if x is not None:
                _add(root, "text", letters[x], x=x, y=height - 6, **style)
            if y is not None:
                _add(root, "text", digits[y], x=margin / 2, y=y + 4, **style)
    for index, figure in enumerate(figures):
        at = centre(index)
        _add_piece(root, figure, at.real, at.imag, palette)
        if legend:
            ink = "square light" if cells[index].dark else "square dark"
            style = {"font_size": 8, "fill": palette[ink]}
            _add(root, "text", str(index + 1), x=at.real - 21.5, y=at.imag - 15, **style)
    for at in map(centre, () if squares is None else squares):
        cross = f"M{at.real - 9} {at.imag - 9}l18 18m0 -18l-18 18"
        _add(root, "path", d=cross, stroke=palette["arrow red"], stroke_width=4)
    for arrow in (each if isinstance(each, Arrow) else Arrow(*each) for each in arrows):
        color = palette.get(f"arrow {arrow.color}", arrow.color)
        _add_arrow(root, centre(arrow.tail), centre(arrow.head), color)
    return SvgWrapper(tostring(root, "unicode"))
