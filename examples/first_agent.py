"""The smallest agent, in one game against Damier's engine."""

import random

from draughts import AlphaBetaEngine, BaseBoard, Board, Color, Move


class RandomAgent:
    """Any class with this one method is an agent."""

    def select_move(self, board: BaseBoard) -> Move:
        return random.choice(board.legal_moves)


if __name__ == "__main__":
    board, agent, engine = Board(), RandomAgent(), AlphaBetaEngine(depth_limit=4)
    while not board.game_over:
        mine = board.turn == Color.WHITE
        board.push(agent.select_move(board) if mine else engine.get_best_move(board))
    print(board)
    print(f"{board.outcome}, after {len(board.history)} plies")
