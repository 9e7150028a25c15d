import random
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
BOARDS = sorted(set(draughts.boards.__all__) - {"BaseBoard"})
# Both peers read these.
OF_PEERS = ["AmericanBoard", "AntidraughtsBoard", "BrazilianBoard", "BreakthroughBoard"]
OF_PEERS += ["CheckersBoard", "EnglishBoard", "FrisianBoard", "FryskBoard", "RussianBoard"]
OF_PEERS += ["StandardBoard"]
# Each peer replays a file, and prints the last position of every game.
PYDRAUGHTS = """
import sys
from draughts import Board, Move
from draughts.PDN import PDNReader
# It does not know the game types of lidraughts.
LIDRAUGHTS = {"96": "breakthrough", "97": "frysk!", "98": "antidraughts"}
for game in PDNReader(filename=sys.argv[1]).games:
    fen = game.tags.get("FEN", "startpos")
    board = Board(game.variant or LIDRAUGHTS[game.tags["GameType"]], fen)
    # After a FEN with Black to move it lists the first move twice, in its own files too.
    for move in game.moves[fen.startswith("B"):]:
        board.push(Move(board, pdn_move=move))
    print(board.fen)
"""
PY_DRAUGHTS = """
import re, sys
import draughts
BOARDS = {20: "Standard", 21: "American", 25: "Russian", 26: "Brazilian", 40: "Frisian",
          96: "Breakthrough", 97: "Frysk", 98: "Antidraughts"}
for game in re.split(r"(?<=\\n\\n)(?=\\[)", open(sys.argv[1], encoding="utf-8").read()):
    name = BOARDS[int(re.search(r'GameType "(\\d+)', game)[1])]
    # Its American board starts with White, whatever the GameType.
    if name == "American" and "[FEN" not in game:
        game = '[FEN "B:W21-32:B1-12"]\\n' + game
    print(getattr(draughts, name + "Board").from_pdn(game).fen)
"""
REPLAY = {"pydraughts": PYDRAUGHTS, "py-draughts": PY_DRAUGHTS}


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


@pytest.mark.parametrize("name", BOARDS)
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


def random_board(name, seed, plies):
    board, rng = getattr(draughts, name)(), random.Random(seed)
    while not board.game_over and len(board.history) < plies:
        board.push(rng.choice(board.legal_moves))
    return board


def assert_replays(peer, path, boards, python):
    """The peer must reach the position of each board."""
    found = python("-c", REPLAY[peer], path, interpreter=peers.program(peer)).splitlines()
    theirs = [type(board).from_fen(fen).fen for board, fen in zip(boards, found, strict=True)]
    assert theirs == [board.fen for board in boards] != []


def starts(name, peer):
    """Two positions of a variant, one for each side to move, as far as the peer takes them."""
    fens = [random_board(name, 1, plies).fen for plies in (4, 5)]
    # pydraughts loses the second ply of an English game that has a FEN with Black to move.
    loses_a_ply = peer == "pydraughts" and getattr(draughts, name).GAME_TYPE == 21
    return [fen for fen in fens if not (loses_a_ply and '"B:' in fen)]


@pytest.mark.parametrize("peer", REPLAY)
def test_peers_replay_matches_and_their_conversions_in_every_variant(peer, damier, python):
    variants = {getattr(draughts, name).VARIANT: name for name in OF_PEERS}
    assert len(variants) == 9
    match = ["random", "engine:depth=1", "--games", 1, "--max-plies", 70, "--pdn", "match.pdn"]
    for variant, name in variants.items():
        for seed, start in enumerate([[], *(["--fen", fen] for fen in starts(name, peer))]):
            damier.match(*match, "--variant", variant, "--seed", seed, *start)
    path = damier.folder / "match.pdn"
    assert all(command in path.read_text() for command in ("[%eval ", "[%eval #", "[%emt "))
    boards = [game.board() for game in read(path, errors="raise")]
    assert_replays(peer, path, boards, python)
    assert damier.run("pdn", "convert", path).stdout == path.read_text()


@pytest.mark.parametrize("peer", REPLAY)
def test_peers_replay_a_boards_pdn(peer, tmp_path, python):
    boards = []
    for name in OF_PEERS:
        boards.append(random_board(name, 2, 40))
        for fen in starts(name, peer):
            boards.append(board := getattr(draughts, name).from_fen(fen))
            for _ in range(6):
                board.push(board.legal_moves[0])
    (path := tmp_path / "boards.pdn").write_text("\n\n".join(board.pdn for board in boards))
    assert_replays(peer, path, boards, python)


@pytest.mark.parametrize("peer", REPLAY)
def test_peers_replay_untidy_games_once_converted_or_annotated(peer, damier, python):
    (source := damier.folder / "old.pdn").write_text(
        '[GameType "25"] [FEN "W:W18,K28:B15,1."] 45. d4:f6 b8-a7 46. h2-g1 1:0\n'
        '[GameType "21"] Anna - Jan 1. 9-14 22-18* 2. 5-9! (2. 11-16) 24-20 1-1 (agreed)\n'
        '[GameType "23"] [Variant "American checkers"] 1. 22-18 11-15 2. 18x11 1-0\n'
        '[GameType "97"] 1. 46-41 1-6 *\n'
        '[GameType "20"] [FEN "W:WK47:B14,19,29,31,42"] 47x38x20x9x36 1-0\n'
    )
    boards = [game.board() for game in read(source, errors="raise")]
    for command in (["pdn", "convert"], ["analyse", "--annotate", "--depth", 2, "--pdn"]):
        (clean := damier.folder / "clean.pdn").write_text(damier.run(*command, source).stdout)
        assert_replays(peer, clean, boards, python)


@pytest.mark.skipif(not SHARED.exists(), reason="needs ../shared")
@pytest.mark.parametrize("peer", REPLAY)
@pytest.mark.parametrize(
    "name",
    [
        "international/nk2003-amsterdam",
        "english/British_Computer_Championship_2002",
        "russian/three-styles",
        "russian/ussr1947-cp866",
        "lidraughts/frisian",
        "lidraughts/frysk",
        "lidraughts/brazilian",
        "odd/star-move",
        "standard/succeed/windragon",
        "standard/succeed/Cat.D1",
        "standard/succeed/variation",
    ],
)
def test_peers_replay_real_games_that_we_write(name, peer, tmp_path, python):
    games = list(read(SHARED / f"{name}.pdn", errors="raise"))[:3]
    # pydraughts ends a game at a result inside a comment.
    text = re.sub(r"{[^}]*\b(1-0|0-1|2-0|0-2|1-1)[^}]*}", "", "".join(map(str, games)))
    (clean := tmp_path / "clean.pdn").write_text(text, encoding="utf-8")
    assert_replays(peer, clean, [game.board() for game in games], python)
