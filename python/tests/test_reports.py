"""`--csv` and `--report`, read as a spreadsheet and a browser read them."""

import csv
import json

import pytest
from arena_host import eventually
from browser import DESKTOP, PHONE, Visitor, launch
from playwright.sync_api import expect, sync_playwright

import draughts

MARKUP = "</script><img src=x onerror=alert(1)>"
NAMES = ["Zoë Müller", "=1+1", MARKUP, "../../Ω & Co"]
# It plays three moves, and fails with a word that is its own.
FAILING = """
import json, sys
for line in sys.stdin:
    view = json.loads(line)
    if view["moveCount"] > 5:
        sys.exit(f"<b>{sys.argv[1]}</b>")
    if view.get("legalMoves"):
        print(json.dumps({"type": "move", **view["legalMoves"][0]}), flush=True)
"""


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(chromium, damier):
    """Opens a file of the folder `report`. It may load no other, and meet no error."""
    visitors = []

    def arrive(pattern="index.html", **options):
        (path,) = (damier.folder / "report").glob(pattern)
        visitor = Visitor(chromium, path.as_uri(), **options)
        visitors.append(visitor)
        visitor.page.on("request", lambda r: r.is_navigation_request() or visitor.errors.append(r))
        return visitor.open("")

    yield arrive
    for visitor in visitors:
        visitor.page.context.close()
    assert [error for visitor in visitors for error in visitor.errors] == []


def export(damier, *arguments, command="match"):
    files = ["--csv", "grades.csv", "--report", "report"]
    done = damier.run(command, *arguments, *files, "--seed", 1, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def gradebook(damier):
    with open(damier.folder / "grades.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def pages(damier):
    return {path.name: path.read_text("utf-8") for path in (damier.folder / "report").iterdir()}


def cells(visitor, rows):
    read = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return visitor.page.locator(rows).evaluate_all(read)


def half(points):
    return f"{points:g}".replace(".5", "½").replace("0½", "½" if points < 1 else "0½")


def failing(damier, name, secret):
    (damier.folder / "failing.py").write_text(FAILING)
    return f"json,name={name}:python failing.py {secret}"


def test_the_gradebook_has_a_row_for_each_player_and_no_formula(damier):
    result = export(damier, *(f"random,name={name}" for name in NAMES), "--games", 6)
    assert (damier.folder / "grades.csv").read_bytes().startswith(b'\xef\xbb\xbf"name",')
    rows = {row["name"]: row for row in gradebook(damier)}
    assert len(rows) == len(NAMES)
    for player in result["players"]:
        row = rows[player["name"].replace("=1", "'=1")]
        for field in ("place", "points", "wins", "draws", "losses", "moves", "refused"):
            assert float(row[field]) == player[field]
        assert float(row["elo"]) == pytest.approx(player["elo"], abs=0.51)


def test_the_index_agrees_with_the_games_and_names_stay_text(damier, visit):
    result = export(damier, *(f"random,name={name}" for name in NAMES), "--games", 6)
    ranking = sorted(range(4), key=lambda at: result["players"][at]["place"])
    ann = visit()
    standings = cells(ann, "#standings tbody tr")
    assert [row[1:3] for row in standings] == [
        [NAMES[at], half(result["players"][at]["points"])] for at in ranking
    ]

    def scored(own, other):
        games = [
            game for game in result["games"] if {game["first"], game["second"]} == {own, other}
        ]
        points = sum({own: 1, other: 0, None: 0.5}[game["winner"]] for game in games)
        return half(points) if games else ""

    expected = [[scored(own, other) for other in ranking] for own in ranking]
    assert [row[1:] for row in cells(ann, ".cross tbody tr")] == expected
    assert [sum(map(int, row[1:])) for row in cells(ann, "#pairs tbody tr")] == [9] * 4
    centres = [dot.bounding_box()["x"] for dot in ann.page.locator(".plot circle").all()]
    assert len(centres) == 4 and centres == sorted(centres, reverse=True)
    for name in NAMES:
        ann.open("").page.locator("#standings").get_by_role("link", name=name).click()
        expect(ann.page.locator("h1")).to_have_text(name)
        expect(ann.page.locator("#bottom")).to_have_text(name)
        assert ann.page.locator("img").count() == 0
    assert len(pages(damier)) == 5


def test_shared_places_and_repeated_games_are_named(damier, visit):
    export(damier, "random", "random", "--games", 100, "--max-plies", 1)
    ann = visit()
    assert [row[0] for row in cells(ann, "#standings tbody tr")] == ["1=", "1="]
    ann.sees("Places go by points, then by Sonneborn-Berger, then wins")
    ann.sees("Only 14 of the 100 games are distinct")
    ann.sees("--openings")


@pytest.mark.parametrize("variant", ["checkers", "international", "russian"])
def test_the_board_shows_each_position_of_the_game(damier, visit, variant):
    export(damier, "engine:level=2", "random", "--games", 2, "--variant", variant)
    kind = {"checkers": "Checkers", "international": "Standard", "russian": "Russian"}[variant]
    ann = visit("player-1-*")
    corners = []
    for _ in range(2):
        board = getattr(draughts, f"{kind}Board")()
        moves = cells(ann, "#moves tr")
        assert sum(bool(score and depth) for _, _, score, depth in moves) >= 5
        for text, *_ in moves:
            ann.page.keyboard.press("ArrowRight")
            board.push_uci(text.split()[1])
            read = "all => all.map(square => square.ariaLabel.split(', ')[1])"
            contents = ["White king", "White man", "empty", "Black man", "Black king"]
            shown = ann.page.locator(".square").evaluate_all(read)
            assert shown == [contents[piece + 2] for piece in board.position]
        assert board.game_over
        ann.press("Previous move")
        expect(ann.page.get_by_role("status")).to_have_text(moves[-2][0])
        ann.press("Start")
        ann.holds(1, "Black man")
        corners.append(ann.square(1).bounding_box()["y"] < ann.square(32).bounding_box()["y"])
        ann.page.keyboard.press("n")
    assert sorted(corners) == [False, True], "the player's own side is below"
    ann.page.reload()
    expect(ann.page.locator("#title")).to_have_text("Game 2")


def test_the_review_finds_the_move_that_gives_the_game_away(damier, visit):
    # Black's only man is taken after 14-18, and crowned after 14-17.
    start = ["--variant", "english", "--fen", "B:W23:B14", "--games", 12]
    export(damier, "random", "engine:level=4", *start)
    ann = visit("player-1-*")
    stories = [row[-1] for row in cells(ann, ".games tbody tr")]
    number = next(at for at, story in enumerate(stories, 1) if "turned at 1. 14-18" in story)
    assert "The engine prefers 14-17" in stories[number - 1]
    ann.page.get_by_role("link", name=f"Game {number}", exact=True).click()
    ann.press("Turning point")
    ann.holds(18, "Black man")


def test_a_fault_is_told_on_its_own_page_alone(damier, visit):
    export(damier, failing(damier, "ann", "ANNS"), failing(damier, "bob", "BOBS"), "random")
    for secret, page in [("ANNS", "player-1-ann.html"), ("BOBS", "player-2-bob.html")]:
        assert [name for name, text in pages(damier).items() if secret in text] == [page]
    ann = visit("player-1-*")
    ann.page.locator(".games tr:has(pre) a").first.click()
    expect(ann.page.locator("#story pre")).to_contain_text("<b>ANNS</b>")


def test_another_programs_scores_stay_on_its_own_page(damier, visit):
    export(damier, f"hub:{damier.binary} hub", "random", "--games", 1, "--move-time", "20ms")
    assert any(score for _, _, score, _ in cells(visit("player-1-*"), "#moves tr"))
    assert not any(row[2] or row[3] for row in cells(visit("player-2-*"), "#moves tr"))


def test_a_long_match_shows_the_same_share_of_its_games_with_any_jobs(damier, visit):
    arguments = ["random", "random", "--games", 2000, "--max-plies", 50]
    export(damier, *arguments, "--jobs", 3)
    first = pages(damier)
    export(damier, *arguments)
    assert pages(damier) == first
    ann = visit("player-1-*")
    ann.sees("This page shows 250 of 2000 games")
    assert {row[2] for row in cells(ann, ".games tbody tr")} == {"win", "draw", "loss"}


def test_a_second_report_removes_its_own_stale_pages_and_nothing_else(damier):
    export(damier, "random,name=ann", "random,name=bob", "random,name=cy", "--games", 2)
    kept = {"player-9-notes.html": "mine", "copy.html": pages(damier)["player-3-cy.html"]}
    for name, text in kept.items():
        (damier.folder / "report" / name).write_text(text, "utf-8")
    export(damier, "random,name=ann", "random,name=di", "--games", 2)
    after = pages(damier)
    assert after.keys() == {"index.html", "player-1-ann.html", "player-2-di.html", *kept}
    assert after.items() >= kept.items()
    assert [row["name"] for row in gradebook(damier)] in (["ann", "di"], ["di", "ann"])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--csv missing/grades.csv", "cannot write missing/grades.csv"),
        ("--csv site", "cannot write site"),
        ("--csv ./games.pdn", "two of the match's files"),
        ("--csv grades.csv --openings grades.csv", "grades.csv"),
        ("--report grades.csv", "cannot write grades.csv"),
        ("--report grades.csv/report", "cannot write grades.csv/report"),
        ("--csv grades.csv --report site", "no page of a Damier report"),
    ],
)
def test_what_cannot_be_written_is_refused_before_the_first_game(damier, flags, words):
    (damier.folder / "site").mkdir()
    own = [damier.folder / "site/index.html", damier.folder / "grades.csv"]
    for path in own:
        path.write_text("B:W23:B14")
    done = damier.run("match", "random", "random", "--pdn", "games.pdn", *flags.split())
    assert done.returncode != 0 and words in done.stderr
    assert {path for path in damier.folder.rglob("*") if path.is_file()} == set(own)
    assert [path.read_text() for path in own] == ["B:W23:B14"] * 2


def test_an_old_gradebook_outlasts_a_match_that_is_killed(damier):
    (damier.folder / "grades.csv").write_text("last term")
    flags = ["--games", 10**6, "--csv", "grades.csv", "--pdn", "games.pdn"]
    match = damier.start("match", "engine:level=3", "random", *flags)
    games = damier.folder / "games.pdn"
    eventually(lambda: games.exists() and games.stat().st_size)
    match.kill()
    match.wait()
    assert (damier.folder / "grades.csv").read_text() == "last term"


@pytest.mark.parametrize(("scheme", "screen"), [("light", DESKTOP), ("dark", PHONE)])
def test_pages_fit_the_screen_and_have_labels_and_contrast(damier, visit, scheme, screen):
    players = [failing(damier, "W" * 64, "x" * 200), "greedy", "random", "engine:level=2", "random"]
    export(damier, *players, "--format", "swiss", "--games", 2)
    for pattern in ("index.html", "player-1-*", "player-3-*"):
        ann = visit(pattern, color_scheme=scheme, **screen)
        assert ann.barriers() == [], pattern
        width = ann.page.evaluate("document.documentElement.scrollWidth")
        assert width <= screen["viewport"]["width"], pattern


def test_a_cross_table_of_sixty_fits_a_desktop(damier, visit):
    export(damier, *["random"] * 60, "--games", 2, "--max-plies", 6)
    ann = visit()
    assert [len(row) for row in cells(ann, ".cross tbody tr")] == [61] * 60
    assert ann.page.locator(".broad .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
