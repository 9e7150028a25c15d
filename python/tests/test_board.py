import copy
import dataclasses
import gc
import multiprocessing
import operator
import pickle
import weakref
from xml.etree import ElementTree

import numpy as np
import pytest

import draughts
from draughts import (
    AmericanBoard,
    BaseBoard,
    Board,
    CheckersBoard,
    Color,
    EnglishBoard,
    Figure,
    FreeBoard,
    FrisianBoard,
    Move,
    RussianBoard,
    svg,
)

TWINS = "W:WK4:B13,20,32,37"


def played(board, moves):
    for move in moves.split():
        board.push_uci(move)
    return board


class Annotated(Board):
    __slots__ = ("slot",)

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.notes, self.slot = [], 7


class Index:
    """Like a torch scalar, an integer by `__index__` alone."""

    def __init__(self, value):
        self.value = value

    def __index__(self):
        return self.value


def test_english_boards_differ_in_who_starts_and_all_must_capture():
    assert AmericanBoard().turn is Color.WHITE
    assert EnglishBoard().turn is CheckersBoard().turn is Color.BLACK
    assert list(map(str, played(AmericanBoard(), "22-18 11-15").legal_moves)) == ["18x11"]


def test_a_move_has_its_route_and_never_changes():
    (move,) = Board.from_fen("W:W32:B19,28").legal_moves
    assert (move.square_list, move.captured_list) == ([31, 22, 13], [27, 18])
    assert (str(move), repr(move), len(move)) == ("32x23x14", "Move: 32->23->14", 3)
    assert move == Move([31, 13]) == pickle.loads(pickle.dumps(move)) != "32x14"
    assert hash(move) == hash(Move([31, 13]))
    assert Move([31, 22], [27], [1]) + Move([22, 13], [18], [1]) == move
    assert Move([0, 6, 12, 3]) != Move([0, 12, 6, 3])
    assert Board.from_fen("W:W6:B40").legal_moves[0].is_promotion
    with pytest.raises(AttributeError):
        move.is_promotion = True


def test_captures_that_share_an_index_stay_apart():
    board = Board.from_fen(TWINS)
    first, second = (move for move in board.legal_moves if board.move_to_index(move) == 164)
    assert first != second
    assert sorted(board.index_to_move(164).captured_list) == [12, 19, 31]
    assert board.legal_indices().tolist() == np.flatnonzero(board.legal_moves_mask()).tolist()
    for move in (first, second):
        assert Move.from_uci(str(move), board.legal_moves) == move
        board.push(pickle.loads(pickle.dumps(move)))
        assert board.pop() == move


def test_any_route_of_a_capture_is_accepted():
    for text in ("2x13x22x11x2", "2x11x22x13x2"):
        board = Board.from_fen("W:WK2:B7,8,17,18")
        assert Move.from_uci(text, board.legal_moves) == board.legal_moves[0]
        assert played(board, text).result == "1-0"


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, "cannot move that way", lambda b: b.push(Move([30, 20]))),
        (ValueError, "off the board", lambda b: b.push(Move([30, 70]))),
        (ValueError, "variant russian", lambda b: b.push(RussianBoard().legal_moves[0])),
        (ValueError, "legal moves: 31-26", lambda b: b.push_uci("31-22")),
        (ValueError, "ambiguous", lambda b: Board.from_fen(TWINS).push(Move([3, 14]))),
        (TypeError, "expected a Move", lambda b: b.push(None)),
        (TypeError, "missing", lambda b: b.push()),
        (TypeError, "one argument", lambda b: b.to_tensor(side=Color.WHITE)),
        (IndexError, "no move", lambda b: b.pop()),
        (ValueError, "legal indices", lambda b: b.index_to_move(-1)),
        (ValueError, "legal indices", lambda b: b.index_to_move(10**30)),
        (TypeError, "integer", lambda b: b.index_to_move(1525.0)),
        (ValueError, "off this board", lambda b: b.move_to_index(Move([3, 50]))),
        (IndexError, "0 to 49", lambda b: b[99]),
        (TypeError, "Color.WHITE", lambda b: b.to_tensor(-1)),
        (TypeError, "Color.WHITE", lambda b: setattr(b, "turn", "white")),
        (ValueError, "0 to 65535", lambda b: setattr(b, "halfmove_clock", -1)),
        (ValueError, "'51'", lambda b: b.from_fen("W:W51:B1")),
        (TypeError, "from_fen", lambda b: Board("W:W31:B1")),
        (ValueError, "50 squares", lambda b: Board([1] * 60)),
        (ValueError, "not a Figure", lambda b: Board([3] * 50)),
        (TypeError, "Color.WHITE", lambda b: Board(turn=-1)),
        (TypeError, "no variant", lambda b: BaseBoard()),
        (ValueError, "two squares", lambda b: Move([])),
    ],
)
def test_bad_input_raises_and_leaves_the_board(error, words, call):
    board = Board()
    with pytest.raises(error, match=words):
        call(board)
    assert (board.fen, board.history) == (Board().fen, [])


@pytest.mark.parametrize("integer", [np.int64, np.uint16, Index])
def test_anything_with_an_index_is_an_integer(integer):
    board = Board()
    assert str(board.index_to_move(index=integer(1525))) == "31-26"
    assert board[integer(49)] == Figure.WHITE_MAN
    board.halfmove_clock = integer(5)
    board.push(move=Move([integer(30), integer(25)]))
    assert board.pop() == Move([30, 25])
    assert board.halfmove_clock == 5


def test_copy_drops_the_history_and_deepcopy_and_pickle_keep_it():
    board = played(Annotated.from_fen("W:WK47,K48:BK1,K2"), "47-41 1-6 41-47 6-1 " * 2)
    board.notes.append("x")
    for shallow in (board.copy(), copy.copy(board)):
        assert (type(shallow), shallow.fen, shallow.halfmove_clock) == (Annotated, board.fen, 8)
        assert (shallow._moves_stack, shallow.game_over, shallow.notes) == ([], False, ["x"])
    for deep in (copy.deepcopy(board), pickle.loads(pickle.dumps(board))):
        assert (deep.outcome.reason, deep.notes, deep.slot) == ("repetition", ["x"], 7)
        assert deep.notes is not board.notes
        assert [str(deep.pop()) for _ in range(8)][-1] == "47-41"
    assert len(board.history) == 8


def test_the_frisian_king_limit_survives_every_copy():
    board = played(FrisianBoard.from_fen("W:WK50,36:BK1,15"), "50-44 1-7 44-39 7-2 39-33 2-8")
    for twin in (board.copy(), pickle.loads(pickle.dumps(board))):
        assert (list(map(str, twin.legal_moves)), twin.key) == (["36-31"], board.key)
    assert FrisianBoard.from_fen(board.fen).key != board.key


def test_a_pickle_of_format_1_opens():
    board = Board()
    board.__setstate__((1, [("W:W31:B1", 0, 0, "31-27"), ("B:W27:B1", 0, 0, None)], {}, {}))
    assert (board.fen, board.history) == ('[FEN "B:W27:B1"]', [Move([30, 26])])


def test_boards_travel_to_other_processes():
    board = played(RussianBoard(), "c3-d4 f6-e5")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(operator.attrgetter("history"), [board]) == board.history


def test_the_history_can_be_replaced():
    board = played(Board(), "32-28 19-23 28x19")
    twin = board.copy()
    twin._moves_stack = board._moves_stack
    assert [str(twin.pop()) for _ in range(3)] == ["28x19", "19-23", "32-28"]
    assert twin.fen == Board().fen
    board._moves_stack = []
    assert board.history == []


def test_bitboards_are_writable_and_an_invalid_board_raises_at_its_next_use():
    board = Board.from_fen("W:W31:B1")
    board.white_kings |= 1 << 30
    with pytest.raises(ValueError, match="30 holds two pieces"):
        board.copy()
    board.white_men = 0
    board.turn = Color.BLACK
    assert board.fen == '[FEN "B:WK31:B1"]'


def test_draws_have_their_names_and_a_loss_outranks_them():
    board = Board.from_fen("W:WK47,K48:BK1,K2")
    board.halfmove_clock = 49
    assert not board.is_25_moves_rule
    board.push("47-41")
    assert (board.is_25_moves_rule, board.is_draw, board.result) == (True, True, "1/2-1/2")
    board.push(board.legal_moves[0])
    lost = RussianBoard.from_fen("W:W:BK1")
    lost.halfmove_clock = 40
    assert (lost.result, str(lost.outcome)) == ("0-1", "Black wins: White has no moves")


def test_features_are_a_frozen_dataclass():
    features = Board.from_fen("B:W31,K32:B1").features()
    assert features == draughts.BoardFeatures(1, 1, 1, 0, -1, 2, 2, "endgame")
    with pytest.raises(dataclasses.FrozenInstanceError):
        features.turn = 1


def test_a_board_in_a_cycle_is_collected():
    board = Board()
    board.me, reference = board, weakref.ref(board)
    del board
    gc.collect()
    assert reference() is None


def test_the_free_board():
    board = FreeBoard(EnglishBoard.from_fen("B:W18,26:B15"))
    assert list(map(str, board.moves_from(14))) == ["15-19", "15x22", "15x22x31"]
    board.push(board.moves_from(14)[1])
    board.push("22-25")
    board.put(0, Figure.WHITE_MAN)
    assert board.remove(25) is Figure.WHITE_MAN
    with pytest.raises(ValueError, match="cannot move that way"):
        board.push("25-21")
    assert copy.deepcopy(board).fen == '[FEN "W:WK1:B25"]'


def test_pictures_are_xml_in_which_text_stays_text():
    board, trap = played(Board(), "32-28"), '"><script>'
    picture = svg.board(board, arrows=[(30, 26), svg.Arrow(1, 1)], fill={3: trap}, squares=[4])
    root = ElementTree.fromstring(picture._repr_svg_())
    assert len(root.findall("{*}g")) == 40
    assert trap in [element.get("fill") for element in root]
    assert svg.DEFAULT_COLORS["square dark lastmove"] in board._repr_svg_()
    assert ElementTree.fromstring(svg.piece(Figure.BLACK_KING)).find(".//{*}path") is not None


class OneSlot(Board):
    __slots__ = "notes"


class PrivateSlot(OneSlot):
    __slots__ = ("__secret", "unset")


class Study(FreeBoard):
    __slots__ = ("notes",)


@pytest.mark.parametrize(
    "duplicate", [Board.copy, copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_every_copy_keeps_slots_however_they_are_declared(duplicate):
    board = PrivateSlot()
    board.notes, board._PrivateSlot__secret, board.plain = ["x"], 5, 6
    twin = duplicate(board)
    assert (twin.notes, twin._PrivateSlot__secret, twin.plain) == (["x"], 5, 6)
    assert not hasattr(twin, "unset")


def test_an_evaluation_sees_the_slots_of_the_board():
    class Reader(draughts.AlphaBetaEngine):
        def evaluate(self, board):
            return board.slot

    assert Reader(1).get_best_move(Annotated(), with_evaluation=True)[1] == -7


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_of_a_free_board_keeps_its_attributes(duplicate):
    study = Study(RussianBoard())
    study.notes, study.plain = ["x"], 6
    twin = duplicate(study)
    study.clear()
    assert (twin.notes, twin.plain, twin.fen) == (["x"], 6, RussianBoard().fen)


def test_features_do_not_depend_on_a_name_that_is_mocked(python):
    script = """
from unittest import mock
import draughts
with mock.patch("draughts.boards.base.BoardFeatures"):
    during = draughts.Board().features()
print(type(during) is draughts.BoardFeatures, during == draughts.Board().features())
"""
    assert python("-c", script) == "True True\n"
