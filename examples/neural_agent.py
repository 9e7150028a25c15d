"""A small policy network in NumPy. It is untrained: the point is the way from board to move."""

import numpy as np
from first_agent import RandomAgent

from draughts import BaseAgent, BaseBoard, Benchmark, Board, Move


class NeuralAgent(BaseAgent):
    """One hidden layer, and one logit for each pair of start and end squares."""

    def __init__(self, squares: int = Board.SQUARES_COUNT, hidden: int = 64) -> None:
        super().__init__()
        self.rng = np.random.default_rng(0)
        self.first = self.rng.normal(0, 0.1, (4 * squares, hidden))
        self.second = self.rng.normal(0, 0.1, (hidden, squares * squares))

    def select_move(self, board: BaseBoard) -> Move:
        logits = np.maximum(board.to_tensor().ravel() @ self.first, 0) @ self.second
        logits[~board.legal_moves_mask()] = -np.inf
        weights = np.exp(logits - logits.max())
        return board.index_to_move(self.rng.choice(len(weights), p=weights / weights.sum()))


if __name__ == "__main__":
    print(Benchmark(NeuralAgent(), RandomAgent(), games=10, seed=1, verbose=False).run())
