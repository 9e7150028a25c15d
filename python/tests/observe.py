"""Prints what any `draughts` package says along seeded random games, one JSON line a position."""

import copy
import dataclasses
import json
import random
import sys

import numpy as np

import draughts


def identity(move):
    return [move.square_list[0], move.square_list[-1], sorted(move.captured_list)]


def report(board, moves):
    twin, indices = board.copy(), [board.move_to_index(move) for move in moves]
    return {
        "moves": [[*identity(move), sorted(move.captured_entities), len(move)] for move in moves],
        "fen": [board.fen, type(board).from_fen(board.fen).fen, twin.fen, len(twin._moves_stack)],
        "turn": board.turn.name,
        "clock": [board.halfmove_clock, twin.halfmove_clock],
        "arrays": [
            [str(array.dtype), array.shape, np.flatnonzero(array).tolist(), int(array.sum())]
            for array in (
                board.position,
                board.friendly_form,
                board.to_tensor(),
                board.to_tensor(draughts.Color.BLACK),
            )
        ],
        "bitboards": [board.white_men, board.white_kings, board.black_men, board.black_kings],
        "text": [repr(board), str(board).strip(), list(board)],
        "history": [identity(move) for move in copy.deepcopy(board)._moves_stack[-2:]],
        "indices": [indices, [identity(board.index_to_move(i))[:2] for i in indices]],
        "features": {**dataclasses.asdict(board.features()), "mobility": None},
    }


def main(name, games):
    board_class, rng = getattr(draughts, name), random.Random(1)
    constants = ["SQUARES_COUNT", "VARIANT_NAME", "SQUARE_NAMES", "PROMO_WHITE", "PROMO_BLACK"]
    constants += ["ROW_IDX", "COL_IDX"]
    print(json.dumps([getattr(board_class, constant) for constant in constants]))
    frisian = name in ("FrisianBoard", "FryskBoard")
    for _ in range(games):
        board = board_class()
        for _ in range(150):
            moves = list({str(identity(m)): m for m in board.legal_moves}.values())
            if name == "AmericanBoard":  # py-draughts makes captures optional
                moves = [move for move in moves if move.captured_list] or moves
            if frisian and board.halfmove_clock >= 1:  # it lacks the limit on king moves
                break
            moves.sort(key=identity)
            found = report(board, moves)
            if name != "AmericanBoard":
                found["mask"] = np.flatnonzero(board.legal_moves_mask()).tolist()
            if name == "StandardBoard":
                found["mobility"] = board.features().mobility
            if name == "StandardBoard" or not moves or not board.white_kings | board.black_kings:
                found["end"] = [board.game_over, board.result, board.is_draw]
            if name == "BreakthroughBoard" and board.game_over:  # it goes on listing moves
                print(json.dumps([board.fen, board.result]))
                break
            print(json.dumps(found))
            if not moves:
                break
            move = moves[int(rng.random() * len(moves))]
            board.push(move)
            assert board.pop() == move
            board.push_uci(str(move))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
