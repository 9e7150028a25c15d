"""Features of a position, and the one symmetry of draughts.

Turning the board by 180 degrees and swapping the colours gives the same game. Square i becomes
square N - 1 - i, so a tensor and a mask are simply reversed. A network that always sees the board
from the mover's side needs to learn only one colour.
"""

import numpy as np

from draughts import BaseBoard, Board, Color


def turned(board: BaseBoard) -> BaseBoard:
    return type(board)(-board.position[::-1], Color(-board.turn.value))


if __name__ == "__main__":
    board = Board()
    for move in ("32-28", "19-23", "28x19"):
        board.push_uci(move)
    print(board.features())
    print(turned(board).features())
    print("Same tensor:", np.array_equal(turned(board).to_tensor(), board.to_tensor()[:, ::-1]))
    masks = turned(board).legal_moves_mask(), board.legal_moves_mask()[::-1]
    print("Same mask:", np.array_equal(*masks))
