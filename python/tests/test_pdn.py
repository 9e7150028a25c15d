import json
import re

import pytest

import draughts
import peers
from draughts import AmericanBoard, Board, EnglishBoard, RussianBoard
from draughts.pdn import PdnError, read

SHARED = peers.ROOT.parent / "shared" / "pdn"
GAMES = """[White "A"]
[GameType "20"]
1. 32-28 19-23 2. 28x19 *

[GameType "20"]
1. 32-28
32-28 *

1. 11-15 22-18 1-0
"""
# It lists the first move twice where the second player starts, however that is written.
PYDRAUGHTS = """
import json, sys
from draughts.PDN import PDNReader
for game in PDNReader(filename=sys.argv[1]).games:
    doubled = game.tags.get("FEN", "").startswith("B") and game.variant != "english"
    print(json.dumps([game.variant, game.moves[doubled:]]))
"""


def test_games_are_read_lazily_and_a_bad_one_is_reported(tmp_path):
    (path := tmp_path / "games.pdn").write_text(GAMES)
    games = read(path)
    first = next(games)
    assert (first.tags["White"], list(map(str, first.moves))) == ("A", ["32-28", "19-23", "28x19"])
    assert [board.fen for board in first.boards()][::3] == [Board().fen, first.board().fen]
    with pytest.warns(PdnError, match=r"games.pdn:7: game 2: .*32-28 is not legal.*16-21"):
        (last,) = games
    assert (type(last.board()), last.tags) == (EnglishBoard, {"Result": "1-0"})
    assert [len(game.moves) for game in read(path, errors="keep")] == [3, 1, 2]
    with pytest.raises(PdnError):
        list(read(path, errors="raise"))
    with pytest.raises(FileNotFoundError, match="missing"):
        read(tmp_path / "missing")


@pytest.mark.parametrize("name", sorted(set(draughts.boards.__all__) - {"BaseBoard"}))
def test_every_board_reads_its_own_pdn(name, tmp_path):
    board = getattr(draughts, name)()
    assert type(board).from_pdn(board.pdn).fen == board.fen
    while not board.game_over and len(board.history) < 200:
        board.push(board.legal_moves[-1])
    (path := tmp_path / "game.pdn").write_text(board.pdn)
    for back in (type(board).from_pdn(board.pdn), next(read(path)).board()):
        assert (back.history, back.fen, back.VARIANT) == (board.history, board.fen, board.VARIANT)


def test_a_boards_pdn_has_its_result():
    board, english = Board.from_fen("W:W28:B23"), EnglishBoard.from_fen("B:W18:B15")
    board.push("28x19")
    english.push("15x22")
    assert board.pdn.endswith('[Result "2-0"]\n[FEN "W:W28:B23"]\n1. 28x19 2-0')
    assert english.result == "0-1" and '[Result "1-0"]' in english.pdn


def test_from_pdn_takes_the_boards_variant_and_refuses_nonsense():
    assert str(RussianBoard.from_pdn('[GameType "20"] 1. c3-d4!').history[0]) == "22-18"
    assert str(AmericanBoard.from_pdn("1. 22-18 11-15").history[0]) == "22-18"
    assert AmericanBoard.from_pdn('[Event "x"] *').fen == AmericanBoard().fen
    for text in ("hello world", "", "1. 32-21"):
        with pytest.raises(ValueError):
            Board.from_pdn(text)


@pytest.mark.skipif(not SHARED.exists(), reason="needs ../shared")
@pytest.mark.parametrize(
    ("name", "variant"),
    [
        ("international/nk2003-amsterdam", "standard"),
        ("english/British_Computer_Championship_2002", "english"),
        ("russian/three-styles", "russian"),
        ("lidraughts/frisian", "frisian"),
        ("lidraughts/brazilian", "brazilian"),
        ("standard/succeed/windragon", "standard"),
        ("standard/succeed/Cat.D1", "standard"),
        ("standard/succeed/variation", "standard"),
    ],
)
def test_pydraughts_reads_what_we_write(name, variant, damier, python):
    source = SHARED / f"{name}.pdn"
    # pydraughts ends a game at a result inside a comment.
    text = re.sub(
        r"{[^}]*\b(1-0|0-1|2-0|0-2|1-1)[^}]*}", "", damier.run("pdn", "convert", source).stdout
    )
    (clean := damier.folder / "clean.pdn").write_text(text)
    ours = damier.run("pdn", "convert", source, "--to", "jsonl").stdout.splitlines()
    theirs = python("-c", PYDRAUGHTS, clean, interpreter=peers.program("pydraughts")).splitlines()
    expected = [[variant, [move["text"] for move in json.loads(game)["moves"]]] for game in ours]
    assert list(map(json.loads, theirs)) == expected != []
