"""What a player can do in and after a game, and the arena's pages about players and tournaments."""

import re

import pytest
from arena_host import Agent, eventually, move, refusal
from browser import DESKTOP, PHONE, both_screens, played
from playwright.sync_api import expect


def friends(visit, screen=DESKTOP):
    """Two people at the start of a game of checkers, in which the first is to move."""
    ann = visit(**screen).open()
    ann.choose("Friend", "Invited by a link")
    ann.press("Play")
    match, bob = ann.match(), visit(**screen)
    bob.page.goto(ann.page.locator("code").inner_text())
    bob.press("Join the game")
    ann.sees("Your move")
    return ann, bob, match


@both_screens
def test_a_hint_and_a_take_back_against_the_computer(visit, host, screen):
    ann = visit(**screen)
    match = ann.begin(host, rival="engine:level=3")
    ann.click(9, 13)
    played(host, match, 2)
    ann.press("Hint")
    ann.sees(re.compile(r"Hint: \d+[-x]\d+"))
    ann.shoot("hint")
    ann.press("Take back")
    ann.holds(9, "Black man")
    host.restart()
    assert host.get(f"/api/matches/{match}")["moves"] == []
    ann.errors[:] = [error for error in ann.errors if "ERR_CONNECTION" not in error]


@both_screens
def test_two_people_ask_for_a_take_back_and_agree_a_draw(visit, host, screen):
    ann, bob, match = friends(visit, screen)
    assert ann.page.title().startswith("▶") and not bob.page.title().startswith("▶")
    ann.click(9, 13)
    bob.sees("Your move")
    ann.press("Take back")
    bob.press("Accept")
    bob.holds(9, "Black man")
    for answer in ("Decline", "Accept"):
        ann.press("Offer a draw")
        ann.press("Yes, offer a draw")
        bob.sees("Your opponent offers a draw.")
        bob.shoot("offer")
        bob.press(answer)
        ann.sees("has not agreed" if answer == "Decline" else "agree")
    assert host.finished(match)["result"]["reason"] == "agreement"


@pytest.mark.parametrize(("fen", "accepts"), [("B:WK32:BK1,K2", True), ("B:WK31,K32:BK1", False)])
def test_the_engine_takes_a_draw_unless_it_sees_more(host, fen, accepts):
    ann = Agent(host, host.post("/api/guests", {}))
    match = ann.begin(ann.id, "engine:level=3", fen=fen)
    assert bool(ann.post(f"/api/matches/{match}/offer", {"kind": "draw"})["result"]) == accepts


def test_agents_neither_make_nor_get_offers(host):
    ann, bob = Agent(host, host.post("/api/guests", {})), host.agent()
    match = ann.begin(bob.id, ann.id)
    bob.act(match, 0, move(9, 13))
    for player in (ann, bob):
        for kind in ("draw", "take-back"):
            answer = player.call("POST", f"/api/matches/{match}/offer", {"kind": kind})
            assert refusal(answer) == (403, "not_for_agents")


def test_a_move_entered_early_is_played_only_if_it_is_legal(visit, host):
    ann, bob = visit(), host.agent()
    match = ann.begin(host, rival=bob.id)
    for own, early, reply in (((9, 13), (11, 15), (21, 17)), (None, (12, 16), (22, 18))):
        if own:
            ann.click(*own)
        ann.sees("White to move")
        for number in early:
            ann.square(number).click()
        bob.act(match, bob.state(match, wait=True)["sequence"], move(*reply))
        played(host, match, 3)
    ann.sees("Your move")
    assert [step["text"] for step in played(host, match, 4)] == ["9-13", "21-17", "11-15", "22-18"]


def test_a_named_guest_plays_from_a_fen_with_sounds_until_they_are_off(visit, host):
    ann = visit()
    ann.page.add_init_script("window.notes = 0; OscillatorNode.prototype.start = () => notes++")
    ann.page.add_init_script("OscillatorNode.prototype.stop = () => {}")
    ann.open("/?variant=english&fen=B:WK31,K32:BK1,K2")
    ann.choose("Friend")
    ann.page.get_by_label("Your name").fill("Ann")
    ann.press("Play")
    match = ann.match()
    ann.click(1, 5)
    played(host, match, 1)
    ann.press("Sound")
    ann.click(32, 28)
    played(host, match, 2)
    assert ann.page.evaluate("notes") == 1
    assert host.get(f"/api/matches/{match}")["players"][0]["name"] == "Ann"


@both_screens
def test_the_move_that_lost_is_shown_and_tried_again(visit, host, screen):
    ann = visit(**screen)
    first = ann.begin(host, "B:W23:B14,K4", rival="engine:level=7")
    ann.click(14, 18)
    played(host, first, 2)
    ann.press("Resign")
    ann.press("Yes, resign")
    ann.press("Where did it turn?")
    ann.sees("Black played 14-18 here")
    ann.shoot("turning-point")
    ann.press("Try that move again")
    ann.page.wait_for_url(lambda url: first not in url)
    ann.sees("Your move")
    ann.holds(14, "Black man")


def test_a_rematch_is_one_offer_and_a_double_click_does_not_resign(visit, host):
    ann, bob, match = friends(visit)
    ann.page.get_by_role("button", name="Resign").dblclick()
    assert host.get(f"/api/matches/{match}")["result"] is None
    ann.press("Yes, resign")
    ann.press("Rematch")
    bob.press("Decline")
    ann.sees("The rematch was declined.")
    for person in (ann, bob):
        key = person.page.evaluate("JSON.parse(localStorage.guest).apiKey")
        host.post(f"/api/matches/{match}/rematch", key=key)
    assert len(host.get("/api/matches?status=running")["matches"]) == 1


def test_a_phone_held_sideways_shows_both_clocks(visit, host):
    ann = visit(**PHONE | {"viewport": {"width": 844, "height": 390}})
    ann.begin(host, gameId="international", clock="5m")
    for color in ("White", "Black"):
        expect(ann.page.get_by_label(f"{color}'s clock")).to_be_in_viewport(ratio=1)
    ann.shoot("sideways")


@both_screens
def test_games_are_filtered_and_a_player_has_a_page(visit, host, screen):
    agent = host.agent("Ann's program")
    for _ in range(3):
        agent.act(agent.begin(agent.id, "engine:level=1", rated=True), 0, {"type": "resign"})
    host.finished(agent.begin("random", "greedy"))
    ann = visit(**screen).open("/games")
    rows = ann.page.locator("tbody tr")
    expect(rows).to_have_count(4)
    ann.page.get_by_label("Player", exact=True).fill("ann's")
    ann.pick("Result", "loss")
    expect(rows).to_have_count(3)
    ann.page.reload()
    expect(rows).to_have_count(3)
    ann.shoot("games")
    ann.open(f"/player/{agent.id}").sees("0 won, 0 drawn, 3 lost")
    expect(ann.page.locator(".ratings circle")).to_have_count(3)
    ann.shoot("player")


@both_screens
def test_an_organiser_deals_with_an_absent_entrant_and_gets_the_files(visit, host, screen):
    ann = visit(**screen).open("/tournaments")
    ann.page.on("dialog", lambda dialog: dialog.accept())
    for name in ("Random", "Greedy"):
        ann.page.get_by_role("checkbox", name=name).check()
    ann.page.get_by_role("button", name="Create").dblclick()
    ann.page.wait_for_url("**/tournament/*")
    (made,) = host.get("/api/tournaments")["tournaments"]
    path, ghost = f"/api/tournaments/{made['tournamentId']}", host.agent("ghost")
    ghost.post(f"{path}/join", {})
    with host.socket("/ws/agent", ghost.key):
        ann.sees(re.compile("^connected"))
    ann.sees("not connected")
    ann.press("Start the tournament")
    ann.sees("Loser of a running game")
    ann.shoot("tournament")
    ann.pick("Player", ghost.id)
    ann.press("Take the player out")
    eventually(lambda: host.get(path)["status"] == "finished")
    assert "ghost" in host.get(f"{path}/csv") and "greedy" in host.get(f"{path}/pdn")
    ann.page.get_by_role("link", name="Report").click()
    ann.sees("ghost")
