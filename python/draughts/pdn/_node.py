"""The tree of a game's moves."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from draughts.boards import BaseBoard
from draughts.move import Move

if TYPE_CHECKING:
    from draughts.pdn import Game


class Node:
    """A position in a game, with the move that leads to it. `Game.root` is the first."""

    def __init__(self, game: Game, number: int) -> None:
        self.game, self._number = game, number

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and (self.game, self._number) == (other.game, other._number)

    def __hash__(self) -> int:
        return hash((self.game, self._number))

    def __repr__(self) -> str:
        return f"<Node {self.text or 'at the start'}{self.marks}>"

    @property
    def parent(self) -> Node | None:
        """The node before it; None for the root, and for one that was removed."""
        parent, _ = self.game._record.links(self._number)
        return None if parent is None else Node(self.game, parent)

    @property
    def variations(self) -> list[Node]:
        """A new list of its continuations, the main one first."""
        return [Node(self.game, child) for child in self.game._record.links(self._number)[1]]

    def mainline(self) -> Iterator[Node]:
        """The nodes of the main continuation after it."""
        node = self
        while variations := node.variations:
            yield (node := variations[0])

    @property
    def move(self) -> Move | None:
        """None for the root, for a new position in mid-game, and for a move that is not legal."""
        return self.game._record.step(self._number)[0]

    @property
    def text(self) -> str:
        """The move as it is written, legal or not, or the FEN of a new position."""
        return self.game._record.step(self._number)[1]

    def board(self) -> BaseBoard:
        """A new board at this node, with its history."""
        board = self.game._new_board()
        self.game._record.load_node(self._number, board)
        return board

    @property
    def comment(self) -> str:
        """The comments after the move; for the root, those before the first move."""
        return self.game._record.annotations(self._number)[1]

    @comment.setter
    def comment(self, text: str) -> None:
        self.game._record.set_comment(self._number, True, text)

    @property
    def starting_comment(self) -> str:
        """The comments before the move, as at the start of a variation."""
        return self.game._record.annotations(self._number)[0]

    @starting_comment.setter
    def starting_comment(self, text: str) -> None:
        self.game._record.set_comment(self._number, False, text)

    @property
    def marks(self) -> str:
        """Such as "!" or "?!"."""
        return self.game._record.annotations(self._number)[2]

    @marks.setter
    def marks(self, marks: str) -> None:
        self.game._record.set_marks(self._number, marks)

    @property
    def nags(self) -> tuple[int, ...]:
        """The numeric annotation glyphs, which a file writes like `$14`."""
        return tuple(self.game._record.annotations(self._number)[3])

    @nags.setter
    def nags(self, nags: Iterable[int]) -> None:
        self.game._record.set_nags(self._number, list(nags))

    def add_variation(self, move: Move | str, comment: str | None = None) -> Node:
        """The node of a move from here, which is added after the others unless it is there.

        Raise ValueError if the move is not legal.
        """
        node = Node(self.game, self.game._edited().add(self._number, move))
        if comment is not None:
            node.comment = comment
        return node

    def add_line(self, moves: Iterable[Move | str]) -> Node:
        """Add moves one after the other, all or none, and return the node of the last."""
        moves, board, node = list(moves), self.board(), self
        for move in moves:
            board.push(move)
        for move in moves:
            node = node.add_variation(move)
        return node

    def promote(self) -> None:
        """Make this move the main continuation of its parent."""
        self.game._edited().promote(self._number)

    def remove(self) -> None:
        """Take this move out of the game, with all that follows it."""
        if self._number == 0:
            raise ValueError("the root cannot be removed")
        self.game._edited().remove(self._number)
