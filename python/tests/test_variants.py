"""What every board class does, whatever its geometry."""

import pickle
import random
from xml.etree import ElementTree

import numpy as np
import pytest

import draughts
from draughts import Color, FreeBoard, Move, _native, svg
from draughts.boards import _by_variant
from draughts.env import VecEnv
from draughts.env.pettingzoo import env
from draughts.mcts import MCTS

FIGURES = (-1, -2, 1, 2)
every_class = pytest.mark.parametrize("board_class", _by_variant.values())


def test_every_variant_has_a_class_that_is_exported():
    assert sorted(_by_variant) == sorted(_native.variants())
    for board_class in _by_variant.values():
        assert getattr(draughts, board_class.__name__) is board_class
        assert board_class.__name__ in set(draughts.__all__) & set(draughts.boards.__all__)


@every_class
def test_all_forms_of_a_position_agree_along_a_game(board_class):
    board, rng = board_class(), random.Random(1)
    while not board.game_over and len(board.history) < 150:
        figures, moves = list(board), board.legal_moves
        assert figures == [board[index] for index in range(board.SQUARES_COUNT)]
        planes = np.array([[figure == kind for figure in figures] for kind in FIGURES])
        assert np.array_equal(board.to_tensor(Color.WHITE), planes)
        assert list(vars(board.features()).values())[:4] == list(planes.sum(axis=1))
        twin = board_class(turn=board.turn)
        for name, plane in zip(
            ["white_men", "white_kings", "black_men", "black_kings"], planes, strict=True
        ):
            assert getattr(board, name) == sum(1 << int(i) for i in np.flatnonzero(plane))
            setattr(twin, name, getattr(board, name))
        assert twin.fen == board.fen == board_class(figures, board.turn).fen
        assert set(np.flatnonzero(board.legal_moves_mask())) == set(map(board.move_to_index, moves))
        move = rng.choice(moves)
        assert Move.from_uci(str(move), pickle.loads(pickle.dumps(moves))) == move
        board.push(str(move))
        assert board.history[-1] == move
        if move.is_promotion and not move.captured_list:
            row = board.PROMO_WHITE if board.turn == Color.BLACK else board.PROMO_BLACK
            assert row >> move.square_list[-1] & 1
    back = pickle.loads(pickle.dumps(board))
    assert (type(back), back.key, back.history) == (board_class, board.key, board.history)
    assert FreeBoard(board).fen == board.fen


@every_class
def test_pictures_show_each_piece_on_the_cell_of_the_text_board(board_class):
    board, game = board_class(), env(board_class.VARIANT, render_mode="rgb_array")
    rows = board.friendly_form.reshape(board.shape)
    assert [len(line.split()) for line in repr(board).splitlines()] == [len(row) for row in rows]
    for side, seen in [(Color.WHITE, rows), (Color.BLACK, np.rot90(rows, 2))]:
        drawn = np.zeros_like(rows)
        for piece in ElementTree.fromstring(svg.board(board, orientation=side)).findall("{*}g"):
            at = piece.get("transform").removeprefix("translate(").rstrip(")").split()
            x, y = (int((float(each) - svg.MARGIN) / svg.SQUARE_SIZE) for each in at)
            drawn[y, x] = -1 if piece[0].get("fill") == svg.DEFAULT_COLORS["piece white"] else 1
        assert np.array_equal(drawn, seen)
    game.reset()
    middles = game.render()[24::48, 24::48, 0].astype(int)
    assert np.array_equal((middles < 60) * 1 - (middles > 245), rows)


@pytest.mark.parametrize(
    ("variant", "shape", "first", "last", "top_row"),
    [
        ("italian", (8, 8), "a8", "h1", "1 . 2 . 3 . 4 ."),
        ("spanish", (8, 8), "h1", "a8", "32 . 31 . 30 . 29 ."),
        ("turkish", (8, 8), "a8", "h1", "1 2 3 4 5 6 7 8"),
        ("spantsiretti", (8, 10), "b8", "i1", ". 1 . 2 . 3 . 4 . 5"),
    ],
)
def test_squares_lie_where_the_rule_books_have_them(variant, shape, first, last, top_row):
    board = _by_variant[variant]()
    assert (board.shape, board.SQUARE_NAMES[0], board.SQUARE_NAMES[-1]) == (shape, first, last)
    assert str(board).splitlines()[0].split()[shape[1] :] == top_row.split()


def test_a_refusal_spells_captures_as_moves_do():
    with pytest.raises(ValueError, match="legal moves: 29x15"):
        draughts.ThaiBoard.from_fen("W:WK29:B18").push("29-25")


@pytest.mark.parametrize("variant", _by_variant)
def test_a_search_with_a_network_visits_legal_actions_alone(variant):
    games = VecEnv(variant, 2, seed=1, observation="planes", random_plies=20)
    search = MCTS(games, lambda _, masks: (1.0 * masks, np.zeros(len(masks))), simulations=20)
    for _ in range(10):
        visits, _ = search.search()
        assert (visits.sum(axis=1) >= 20).all() and not visits[~games.observe()[1]].any()
        games.step(visits.argmax(axis=1))
