"""An agent that looks one reply ahead, measured against a random one."""

import random

from first_agent import RandomAgent

from draughts import BaseAgent, BaseBoard, Benchmark, Move


class GreedyAgent(BaseAgent):
    """Takes as much as it can, less what the opponent can take back."""

    def select_move(self, board: BaseBoard) -> Move:
        def gain(move: Move) -> float:
            board.push(move)
            loss = max((len(reply.captured_list) for reply in board.legal_moves), default=-99)
            board.pop()
            return len(move.captured_list) - loss + move.is_promotion + random.random() / 2

        return max(board.legal_moves, key=gain)


if __name__ == "__main__":
    print(Benchmark(GreedyAgent(), RandomAgent(), games=20, seed=1, verbose=False).run())
