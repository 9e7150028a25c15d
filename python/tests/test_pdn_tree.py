"""Reading, editing and writing the tree of a game."""

import pytest

from draughts import Board, pdn

TEXT = "{start} 1. 32-28! $14 {usual} 19-23 ({or} 1... 17-22?! 2. 28x17 (2. 37-32)) 2. 28x19 *"


def outline(node):
    notes = node.text, node.marks, node.nags, node.starting_comment, node.comment
    return notes, [outline(child) for child in node.variations]


def reread(game):
    (again,) = pdn.parse(str(game), errors="keep")
    return again


def test_a_tree_is_read_and_written_without_loss():
    (game,) = pdn.parse(TEXT, errors="keep")
    (first,) = game.root.variations
    assert (game.root.comment, first.marks, first.nags) == ("start", "!", (14,))
    aside = first.variations[1]
    assert (aside.starting_comment, aside.marks, aside.parent) == ("or", "?!", first)
    assert outline(reread(game).root) == outline(game.root)


def test_edits_reach_the_file(tmp_path):
    board = Board()
    board.push("32-28")
    game = pdn.Game.from_board(board, {"Event": 'the "club"'})
    last = game.root.add_line(["31-27", "19-23"])
    last.comment, last.marks = "solid", "!?"
    last.parent.promote()
    game.root.add_variation("34-30").remove()
    with pytest.raises(ValueError, match="32-20"):
        game.root.add_line(["33-29", "32-20"])
    pdn.write(tmp_path / "out.pdn", [game])
    (again,) = pdn.read(tmp_path / "out.pdn")
    assert [node.text for node in again.root.variations] == ["31-27", "32-28"]
    assert outline(again.root) == outline(game.root) and again.tags["Event"] == 'the "club"'
    assert again.board().fen == last.board().fen


def test_a_comment_cannot_add_moves():
    (game,) = pdn.parse("1. 32-28 *")
    game.root.variations[0].comment = "} 19-23 {"
    assert len(reread(game).moves) == 1
