"""The browser board, in a real Chromium against a real server."""

import re
import shlex
import signal
import subprocess
import sys

import pytest
from arena_host import Agent, move
from browser import DESKTOP, PHONE, play_out, played
from playwright.sync_api import expect

HTML = "<img src=x onerror=alert(1)>"
TWO_ROUTES = "B:W6,7,14,15,32:B2"


def test_a_whole_game_against_the_computer_begins_with_one_click(visit, host):
    ann = visit().open()
    ann.pick("Opponent", "engine:level=5")
    ann.press("Play")
    game = play_out(host, ann.match(), {"dark": ann})
    assert game["result"]["winner"] == "engine:level=5"
    with ann.page.expect_download() as download:
        ann.page.get_by_role("link", name="Download as PDN").click()
    assert '[White "engine:level=5"]' in download.value.path().read_text()
    ann.press("Rematch")
    ann.sees("Your move")
    assert host.get(f"/api/matches/{ann.match()}")["players"][0]["id"] == "engine:level=5"


def test_a_whole_game_between_two_people_by_a_link_and_a_rematch(visit, host):
    ann = visit().open()
    ann.choose("Friend", "Invited by a link")
    ann.pick("Variant", "frysk")
    ann.press("Play")
    match = ann.match()
    bob = visit(**PHONE)
    bob.page.goto(ann.page.locator("code").inner_text())
    bob.press("Join the game")
    ann.sees("Your move")
    assert play_out(host, match, {"light": ann, "dark": bob})["moveCount"] > 10
    ann.press("Rematch")
    bob.press("Accept the rematch")
    bob.sees("Your move")


def test_a_whole_game_between_computers_and_its_replay(visit, host):
    ann = visit().open()
    ann.choose("Watch")
    ann.pick("First player", "engine:level=5")
    ann.pick("Second player", "random")
    ann.press("Start the game")
    game = host.finished(ann.match(), seconds=120)
    ann.sees(game["result"]["text"])
    ann.open("/games").page.get_by_role("link", name="Damier level 5 v random").click()
    ann.press("First position")
    ann.holds(1, "Black man")
    ann.page.keyboard.press("ArrowRight")
    ann.holds(game["moves"][0]["from"], "empty")


def test_moves_by_dragging_by_keys_and_by_touch(visit, host):
    ann = visit().open()
    ann.choose("Friend")
    ann.page.wait_for_selector(".playable")
    ann.square(11).drag_to(ann.square(15))
    match = ann.match()
    ann.sees("White to move")
    ann.square(23).focus()
    for key in ("ArrowRight", "Enter", "ArrowDown", "Enter"):
        ann.page.keyboard.press(key)
    assert [step["text"] for step in played(host, match, 2)] == ["11-15", "22-18"]
    ann.holds(15, "Black man.*must capture")
    bob = visit(**PHONE)
    match = bob.begin(host)
    bob.page.wait_for_selector(".playable")
    bob.square(9).tap()
    bob.holds(13, "empty, legal target")
    bob.square(13).tap()
    assert played(host, match, 1)[0]["text"] == "9-13"


@pytest.mark.parametrize(
    ("squares", "button", "captures"),
    [((11, 18), "right", [7, 15]), ((9, 18), "left", [6, 14]), ((18, 11), "left", [7, 15])],
)
def test_a_multiple_jump_with_two_routes(visit, host, squares, button, captures):
    ann = visit()
    match = ann.begin(host, TWO_ROUTES)
    ann.click(2, squares[0], button=button)
    ann.square(squares[1]).click()
    assert played(host, match, 1)[0]["captures"] == captures


@pytest.mark.parametrize(
    ("variant", "origin", "target", "text", "cell", "shape"),
    [
        ("italian", 21, 17, "21-17", (1, 5), (8, 8)),
        ("spanish", 9, 13, "9-13", (7, 5), (8, 8)),
        ("turkish", 45, 37, "e3-e4", (4, 5), (8, 8)),
        ("spantsiretti", 30, 25, "i3-j4", (8, 5), (10, 8)),
        ("canadian", 48, 42, "48-42", (10, 7), (12, 12)),
    ],
)
def test_a_piece_is_dragged_on_each_board(visit, host, variant, origin, target, text, cell, shape):
    ann = visit()
    match = ann.begin(host, gameId=variant)
    ann.page.wait_for_selector(".playable .movable")
    board, square = ann.page.locator(".board").bounding_box(), ann.square(origin).bounding_box()
    side = board["width"] / shape[0]
    assert round(board["height"] / side) == shape[1]
    assert tuple(round((square[axis] - board[axis]) / side) for axis in "xy") == cell
    ann.square(origin).drag_to(ann.square(target))
    assert played(host, match, 1)[0]["text"] == text


def test_keys_reach_every_square_of_the_turkish_board_from_blacks_side(visit, host):
    ann = visit()
    match = ann.begin(host, "B:W60,61:B20", gameId="turkish")
    ann.page.wait_for_selector(".playable .movable")
    ann.square(27).focus()
    for key in ("ArrowDown", "ArrowLeft", "Enter", "ArrowRight", "Enter"):
        ann.page.keyboard.press(key)
    assert played(host, match, 1)[0]["text"] == "d6-c6"


@pytest.mark.parametrize(
    ("variant", "fen", "squares", "captures"),
    [
        pytest.param("turkish", "W:WK41:B18,27,33,42", (41, 41), {18, 27, 33, 42}, id="a ring"),
        pytest.param("turkish", "W:WK41:B18,27,33,34", (41, 33), {18, 27, 33, 34}, id="freed"),
        pytest.param("thai", "W:WK18:B15,22", (18, 25), {15, 22}, id="there and back"),
    ],
)
def test_a_king_may_cross_its_own_route(visit, host, variant, fen, squares, captures):
    ann = visit()
    match = ann.begin(host, fen, gameId=variant)
    ann.click(*squares)
    [step] = played(host, match, 1)
    assert (step["to"], set(step["captures"])) == (squares[-1], captures)


def test_an_optional_capture_is_not_called_compulsory(visit, host):
    ann = visit()
    for variant, content in (("english", "Black man, must capture$"), ("casual", "Black man$")):
        ann.begin(host, "B:W8,32:B4", gameId=variant)
        ann.page.wait_for_selector(".playable .movable")
        ann.holds(4, content)


def test_the_variants_are_grouped_with_checkers_first(visit, host):
    picker = visit().open().page.get_by_role("combobox", name="Variant", exact=True)
    expect(picker).to_have_value("checkers")
    expect(picker.locator("optgroup option")).to_have_count(len(host.get("/api/games")))
    common = picker.locator("optgroup").first.locator("option")
    expect(common).to_have_text(["Checkers", "English", "International", "Russian"])


def test_a_refused_move_says_why_and_the_player_tries_again(visit, host):
    ann = visit()
    match = ann.begin(host, "B:W6,14,32:B2,4")
    ann.click(4, 8)
    ann.sees("Not legal: a capture is compulsory.")
    ann.click(2, 18)
    assert [step["captures"] for step in played(host, match, 1)] == [[6, 14]]


def test_a_loss_on_time_and_a_resignation(visit):
    ann = visit().open()
    ann.choose("Other")
    ann.page.get_by_label("Minutes each").fill("0.03")
    ann.page.get_by_label("Seconds added a move").fill("0")
    ann.press("Play")
    expect(ann.status).to_have_text("Damier level 2 wins")
    ann.sees(re.compile("White wins.*time"))
    expect(ann.page.get_by_label("Black's clock")).to_have_text("0:00.0")
    ann.open().press("Play")
    ann.press("Resign")
    ann.press("Yes, resign")
    ann.sees(re.compile("White wins.*resign"))


def test_a_reload_and_a_restart_lose_nothing(visit, host):
    ann, bob = visit(), host.agent()
    match = ann.begin(host, rival=bob.id)
    ann.click(9, 13)
    played(host, match, 1)
    ann.page.reload()
    ann.holds(13, "Black man, last move")
    host.kill()
    ann.sees("Reconnecting")
    host.start()
    bob.act(match, 1, move(22, 18))
    ann.click(10, 14)
    assert len(played(host, match, 3)) == 3
    ann.errors[:] = [error for error in ann.errors if "ERR_CONNECTION" not in error]


def test_an_outside_program_joins_with_the_command_that_is_shown(visit, damier):
    ann = visit().open()
    ann.pick("Opponent", "program")
    ann.choose("White")
    ann.press("Play")
    ann.page.get_by_label("Your program").fill(f"greedy:name={HTML}")
    with damier.start(*shlex.split(ann.page.locator("code").inner_text())[1:]) as bridge:
        ann.sees("Your move")
        ann.sees(HTML)
        ann.press("Resign")
        ann.press("Yes, resign")
    assert bridge.returncode == 0
    expect(ann.status).to_have_text(f"{HTML} wins")
    assert ann.page.locator("main img").count() == 0


def test_a_tournament_is_made_followed_and_rated(visit):
    ann = visit().open("/tournaments")
    ann.page.get_by_label("Name").fill(HTML)
    for name in ("Random", "Level 4"):
        ann.page.get_by_role("checkbox", name=name).check()
    ann.press("Create")
    ann.press("Start the tournament")
    ann.sees("finished")
    expect(ann.page.get_by_role("heading", level=1)).to_have_text(HTML)
    expect(ann.page.locator("tbody tr").first.locator("td")).to_have_text(
        ["1", "Damier level 4", "2", "—", "11", "0", "2"]
    )
    expect(ann.open("/leaderboard").page.locator("tbody tr").first).to_contain_text("level 4")


def test_a_swiss_with_openings_and_periods_is_offered_and_shown(visit):
    ann = visit().open("/tournaments")
    ann.page.get_by_label("Format").select_option("swiss")
    ann.page.get_by_label("Rounds").fill("2")
    ann.page.get_by_label("Openings").select_option("random:4")
    ann.page.get_by_role("radio", name="Other").check()
    ann.page.get_by_label("Moves until").fill("40")
    for name in ("Random", "Greedy", "Level 2"):
        ann.page.get_by_role("checkbox", name=name).check()
    ann.press("Create")
    ann.press("Start the tournament")
    ann.sees("Swiss · 2 rounds · openings: random:4 · 40/10m+5s · finished")
    ann.sees("Buchholz, then Sonneborn-Berger, then wins")
    expect(ann.page.get_by_role("cell", name="bye")).to_have_count(2)


def test_the_leaderboard_shows_intervals_models_and_levels(visit, host):
    agent = Agent(host, host.post("/api/agents", {"name": "ann", "model": HTML}))
    agent.act(agent.begin(agent.id, "engine:level=1", rated=True), 0, {"type": "resign"})
    board = host.get("/api/leaderboard?gameId=checkers")
    [own], rows = board["ratings"], visit().open("/leaderboard").page.locator("tbody tr")
    expect(rows.first).to_contain_text(f"ann{HTML}{own['rating']:.0f} ± {own['ratingError']:.0f}")
    expect(rows.last).to_have_text(f"Damier level 1{board['levels'][0]['rating']:.0f}")


def test_analysis_of_a_file_a_fen_and_a_position_that_is_set_up(visit, tmp_path):
    pdn = tmp_path / "game.pdn"
    pdn.write_text(
        f'[GameType "21"]\n1. 9-13 22-18 2. 13-17 {{{HTML}}} 21x14 3. 10x17 18-15'
        " 4. 11x18 23x14 5. 17-22 25x18 6. 5-9 14x5 *"
    )
    ann = visit().open("/analysis")
    ann.page.locator("input[type=file]").set_input_files(pdn)
    expect(ann.page.locator(".graph .blunder").first).to_be_visible()
    ann.page.get_by_role("button", name="13-17").click()
    ann.sees(HTML)
    ann.page.reload()
    ann.holds(17, "Black man")
    ann.page.get_by_label("Paste a FEN").fill("b:w18:b15")
    ann.press("Load")
    ann.sees("Black wins in 1")
    ann.choose("Set up", "White king")
    ann.square(32).click()
    ann.holds(32, "White king")
    ann.page.get_by_role("radio", name="Move", exact=True).check()
    ann.click(32, 27)
    ann.holds(27, "White king")
    ann.choose("Analyse")
    expect(ann.page.locator(".engine-lines")).to_contain_text("15x")
    expect(ann.page.locator("code")).to_have_text("B:W18,K27:B15")


@pytest.fixture
def pages(host):
    """The path of each page, with something to show on it."""
    agent = host.agent("W" * 64)
    host.finished(finished := agent.begin("random", "random"))
    games = [f"/game/{match}" for match in (finished, agent.begin(agent.id, "random"))]
    return [
        "/",
        *games,
        "/analysis",
        "/games",
        f"/player/{agent.id}",
        "/host",
        "/leaderboard",
        "/tournaments",
    ]


@pytest.mark.parametrize(("scheme", "screen"), [("light", DESKTOP), ("dark", PHONE)])
def test_every_page_has_labels_and_enough_contrast(visit, pages, scheme, screen):
    ann = visit(color_scheme=scheme, reduced_motion="reduce", **screen)
    for path in pages:
        ann.open(path).page.wait_for_selector("main .card")
        assert ann.barriers() == [], path
    ann.page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert [rule for rule, *_ in ann.barriers()] == ["button-name"]


def test_every_page_is_small_fits_a_phone_and_has_a_strict_policy(visit, host, pages):
    for path in pages:
        page = visit(**PHONE).page
        answer = page.goto(host.url + path)
        page.wait_for_selector("main .card")
        assert "default-src 'none'" in answer.headers["content-security-policy"]
        assert page.evaluate("document.documentElement.scrollWidth") == 375, path
        sizes = page.evaluate("performance.getEntries().map(entry => entry.transferSize ?? 0)")
        assert 10_000 < sum(sizes) < (80_000 if path == "/" else 150_000)


def test_the_python_server_opens_the_same_board(visit):
    program = (
        "from draughts import *; board = Board(); board.push('32-28');"
        "Server(board, black_engine=AlphaBetaEngine(2)).run(port=0); print(len(board.history))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program], stdout=subprocess.PIPE, text=True
    ) as run:
        try:
            ann = visit(run.stdout.readline().split()[-1]).open()
            ann.sees("Your move")
            ann.holds(28, "White man")
            ann.page.close()
        finally:
            run.send_signal(signal.SIGINT)
        assert (run.stdout.read(), run.wait(20)) == ("2\n", 0)
