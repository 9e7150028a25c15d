"""The analysis board: its tree, engine, endings and collections."""

import re
from xml.etree import ElementTree

import pytest
from browser import both_screens
from playwright.sync_api import expect

from draughts import pdn

ANNOTATED = """[White "Ann"] [Black "Bob"] [GameType "20"]
1. 32-28! {the usual} 19-23 (1... 17-22?! $2 {sharp} 2. 28x17) 2. 28x19 14x23 *"""
# The first two reach one position in different orders.
GAMES = "".join(
    f'[White "{white}"]\n[Black "Zed"]\n[Date "{year}.01.01"]\n[GameType "20"]\n{moves}\n\n'
    for white, year, moves in [
        ("Ann", 1990, "1. 32-28 17-21 2. 34-30 21-26 2-0"),
        ("Bob", 2000, "1. 34-30 17-21 2. 32-28 21-26 1-1"),
        ("Cas", 2010, "1. 32-28 19-23 0-2"),
    ]
)


def paste(visitor, text):
    visitor.page.get_by_label("Paste a FEN").fill(text)
    visitor.press("Load")


def download(visitor, button):
    with visitor.page.expect_download() as file:
        visitor.press(button)
    return file.value.path().read_text()


def outline(node):
    return node.text, node.marks, node.nags, node.comment, [outline(n) for n in node.variations]


@both_screens
def test_a_tree_comes_in_is_edited_survives_a_reload_and_goes_out(visit, screen):
    ann, (game,) = visit(**screen).open("/analysis"), pdn.parse(ANNOTATED)
    paste(ann, str(game))
    ann.sees("sharp")
    (same,) = pdn.parse(download(ann, "Download PDN"))
    assert outline(same.root) == outline(game.root) and same.tags["White"] == "Ann"
    tree = ann.page.get_by_role("group", name="Moves")
    tree.get_by_role("button", name="32-28").click()
    ann.click(18, 23)
    ann.page.get_by_text("Comment and mark").click()
    ann.page.get_by_label("Comment", exact=True).fill("mine")
    ann.pick("Mark", "!?")
    ann.sees(re.compile(r"Depth \d\d"))
    ann.shoot("study")
    ann.press("Promote")
    tree.get_by_role("button", name="17-22").click()
    ann.press("Delete")
    ann.page.reload()
    ann.sees("mine")
    added = game.root.variations[0].add_variation("18-23", "mine")
    added.marks = "!?"
    added.parent.variations[1].remove()
    added.promote()
    (edited,) = pdn.parse(download(ann, "Download PDN"))
    assert outline(edited.root) == outline(game.root)
    ann.press("Link to the game")
    bob = visit()
    bob.page.goto(ann.page.locator("code", has_text="#pdn").inner_text())
    bob.sees("mine")
    ann.press("Undo")
    ann.sees("sharp")
    assert ElementTree.fromstring(download(ann, "Download diagram")).tag.endswith("svg")


def test_an_export_outlasts_a_late_review_but_not_a_move(visit):
    ann, held = visit().open("/analysis"), []
    ann.page.route("**/api/reviews", lambda route: held.append(route))
    with ann.page.expect_request("**/api/reviews"):
        paste(ann, ANNOTATED)
    ann.press("Link to the game")
    link = ann.page.locator("code", has_text="#pdn")
    expect(link).to_be_visible()
    held[0].continue_()
    ann.sees(re.compile(r"White \d+%"))
    expect(link).to_be_visible()
    ann.page.get_by_role("group", name="Moves").get_by_role("button", name="17-22").click()
    expect(link).to_be_hidden()


def test_the_engine_deepens_in_five_lines_that_can_be_played(visit):
    ann = visit().open("/analysis")
    ann.pick("Lines", "5")
    lines = ann.page.locator(".engine-lines p")
    expect(lines).to_have_count(5)
    ann.sees(re.compile(r"Depth 1\d…"))
    ann.press("Stop")
    ann.sees(re.compile(r"Depth \d+$"))
    lines.nth(4).get_by_role("button").nth(1).click()
    expect(ann.page.get_by_role("group", name="Moves").get_by_role("button")).to_have_count(2)


def test_an_ending_has_exact_results_and_can_be_played(visit, host):
    ann = visit().open("/analysis?variant=english&fen=B:WK32:BK1,K2")
    expect(ann.page.locator(".exact li")).to_have_text([re.compile(r"wins in \d+")] * 4)
    ann.page.get_by_role("link", name="Play from here").click()
    ann.press("Play")
    assert host.get(f"/api/matches/{ann.match()}")["startFen"] == "B:WK32:BK1,K2"


@pytest.mark.parametrize("text", ["FEN W:W21:B3", "“W:W21:B3”", "W:W21\n:B3", '[FEN "W:W21:B3"]'])
def test_a_fen_is_read_as_people_paste_it(visit, text):
    ann = visit().open("/analysis")
    paste(ann, text)
    expect(ann.page.locator("code")).to_have_text("W:W21:B3")


def test_wrong_input_is_named_and_costs_no_work(visit):
    ann = visit().open("/analysis")
    ann.click(9, 13)
    for text, cause in (("X:W21:B3", "side to move"), ("hello", "holds no moves")):
        paste(ann, text)
        ann.sees(cause)
        ann.holds(13, "Black man")
    ann.errors[:] = [error for error in ann.errors if "status of 4" not in error]


@both_screens
def test_the_explorer_follows_transpositions_and_filters(visit, tmp_path, screen):
    (tmp_path / "club.pdn").write_text(GAMES)
    ann = visit(**screen).open("/analysis")
    ann.page.locator("input[type=file]").set_input_files(tmp_path / "club.pdn")
    ann.sees("3 games")
    explorer = ann.page.locator(".explorer")
    expect(explorer.locator("tbody tr")).to_have_text([re.compile("32-282"), re.compile("34-301")])
    ann.shoot("explorer")
    for text in ("32-28", "17-21", "34-30"):
        explorer.get_by_role("button", name=text).click()
    expect(explorer.get_by_label("White won 1, 1 drawn, Black won 0")).to_be_visible()
    ann.page.reload()
    ann.page.get_by_text("Filter the games").click()
    ann.page.get_by_label("Year").fill("1995-2005")
    ann.page.keyboard.press("Enter")
    expect(explorer.get_by_label("White won 0, 1 drawn, Black won 0")).to_be_visible()
    explorer.get_by_role("button", name="Bob v Zed").click()
    ann.sees("Bob (White)")


def test_the_hosts_files_and_the_arenas_games_are_collections(damier, serve):
    (damier.folder / "club.pdn").write_text(GAMES)
    host = serve("--games", "club.pdn")
    host.finished(host.agent().begin("random", "greedy"))
    assert host.get("/api/collections/files/games?player=zed&result=win")["total"] == 1
    assert host.get("/api/collections/arena/games?player=greedy")["total"] == 1


def test_a_review_is_the_same_each_time(host):
    game = host.finished(host.agent().begin("random", "greedy"))
    question = {"gameId": "checkers", "moves": [step["text"] for step in game["moves"][:16]]}
    first = host.post("/api/reviews", question)
    host.post("/api/analysis", question)
    assert host.post("/api/reviews", question) == first and len(first["moves"]) == 16


def test_the_terminal_explores_and_draws(damier):
    (damier.folder / "club.pdn").write_text(GAMES)
    said = damier.run("explore", "club.pdn", "--moves", "1. 34-30 17-21 2. 32-28").stdout
    assert "2 of 3 games" in said and re.search(r"21-26 +2 +50% +50% +0%", said)
    done = damier.run("explore", "club.pdn", "--moves", "32-20")
    assert done.returncode == 2 and "32-20" in done.stderr
    assert damier.run("diagram", "--pdn", "club.pdn", "--out", "end.svg").returncode == 0
    assert ElementTree.parse(damier.folder / "end.svg").getroot().tag.endswith("svg")
