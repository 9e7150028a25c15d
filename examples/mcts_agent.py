"""Monte Carlo tree search with random playouts, from top to bottom."""

from __future__ import annotations

import math
import random

from first_agent import RandomAgent

from draughts import BaseAgent, BaseBoard, Benchmark, CheckersBoard, Color, Move

EXPLORATION = 1.2
MAX_PLAYOUT = 200


class Node:
    """A position in the tree. `points` are those of `mover`, who made the move that led here."""

    def __init__(self, board: BaseBoard, mover: Color | None) -> None:
        self.mover = mover
        self.untried = [] if board.game_over else board.legal_moves
        random.shuffle(self.untried)
        self.children: dict[Move, Node] = {}
        self.visits, self.points = 0, 0.0

    def most_urgent(self) -> Move:
        def bound(move: Move) -> float:
            child = self.children[move]
            doubt = math.sqrt(math.log(self.visits) / child.visits)
            return child.points / child.visits + EXPLORATION * doubt

        return max(self.children, key=bound)


def playout(board: BaseBoard) -> Color | None:
    """The winner of a random game from here."""
    for _ in range(MAX_PLAYOUT):
        if board.game_over:
            break
        board.push(random.choice(board.legal_moves))
    return board.outcome.winner if board.outcome else None


class MctsAgent(BaseAgent):
    def __init__(self, simulations: int = 200) -> None:
        super().__init__()
        self.simulations = simulations

    def select_move(self, board: BaseBoard) -> Move:
        root = Node(board, None)
        for _ in range(self.simulations):
            self.simulate(root, board.copy())
        return max(root.children, key=lambda move: root.children[move].visits)

    def simulate(self, root: Node, board: BaseBoard) -> None:
        path = [root]
        while not path[-1].untried and path[-1].children:
            move = path[-1].most_urgent()
            board.push(move)
            path.append(path[-1].children[move])
        if path[-1].untried:
            move, mover = path[-1].untried.pop(), board.turn
            board.push(move)
            path.append(path[-1].children.setdefault(move, Node(board, mover)))
        winner = playout(board)
        for node in path:
            node.visits += 1
            node.points += 0.5 if winner is None else winner == node.mover


if __name__ == "__main__":
    print(Benchmark(MctsAgent(), RandomAgent(), CheckersBoard, 10, seed=1, verbose=False).run())
