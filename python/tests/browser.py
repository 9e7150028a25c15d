"""A person at a real Chromium."""

import os
import re
import shutil
from pathlib import Path

import pytest
from arena_host import eventually
from playwright.sync_api import expect

AXE = Path(__file__).resolve().parents[2] / "node_modules/axe-core/axe.min.js"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 720}, "has_touch": True, "is_mobile": True}
both_screens = pytest.mark.parametrize(
    "screen",
    [
        pytest.param(DESKTOP, id="desktop"),
        pytest.param(PHONE, id="phone", marks=pytest.mark.browsers),
    ],
)


def launch(playwright):
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    # No name resolves, so that the browser's own services stay off the network.
    flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    expect.set_options(timeout=20_000)
    return playwright.chromium.launch(executable_path=next(found, None), args=flags)


class Visitor:
    def __init__(self, browser, url, **options):
        self.url, self.errors = url, []
        self.page = browser.new_context(**DESKTOP | options).new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        self.status = self.page.locator(".status")

    def open(self, path="/"):
        self.page.goto(self.url + path)
        return self

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def choose(self, *names):
        for name in names:
            self.page.get_by_role("radio", name=name).check()

    def pick(self, label, value):
        self.page.get_by_role("combobox", name=label, exact=True).select_option(value)

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def square(self, number):
        return self.page.locator(f'[data-square="{number}"]')

    def holds(self, number, content):
        expect(self.square(number)).to_have_accessible_name(re.compile(f", {content}"))

    def click(self, origin, *squares, **options):
        self.page.wait_for_selector(".playable .movable")
        self.square(origin).click()
        for number in squares:
            self.square(number).click(**options)

    def shoot(self, name):
        """Checks that the page fits its screen, and saves a picture if DAMIER_SHOTS is a folder."""
        width = self.page.viewport_size["width"]
        if folder := os.environ.get("DAMIER_SHOTS"):
            self.page.screenshot(path=f"{folder}/{name}-{width}.png", full_page=True)
        assert self.page.evaluate("document.documentElement.scrollWidth") == width

    def barriers(self):
        """What axe-core finds wrong with the page's labels, structure and contrast."""
        self.page.evaluate(AXE.read_text(encoding="utf-8"))
        found = self.page.evaluate("axe.run({ preload: false })")["violations"]
        return [
            (rule["id"], node["html"], node["failureSummary"])
            for rule in found
            for node in rule["nodes"]
        ]

    def match(self):
        self.page.wait_for_url("**/game/*")
        return self.page.url.rsplit("/", 1)[1].split("?")[0]

    def begin(self, host, fen=None, rival=None, **wishes):
        """Opens a match as a new guest, who moves first."""
        me = host.post("/api/guests", {})
        wishes |= {"fen": fen, "players": [me["id"], rival or me["id"]]}
        match = host.post("/api/matches", wishes, me["apiKey"])["matchId"]
        self.open(f"/game/{match}#id={me['id']}&apiKey={me['apiKey']}")
        return match


def play_out(host, match, visitors):
    """Each colour that has a visitor makes its first legal move, square by square, to the end."""
    path = f"/api/matches/{match}"
    while not (game := host.get(path))["result"]:
        if visitor := visitors.get(game["turn"]):
            expect(visitor.page.locator(".moves button")).to_have_count(game["moveCount"])
            visitor.click(*game["legalMoves"][0]["routes"][0])
        eventually(lambda: host.get(path)["sequence"] > game["sequence"])
    for visitor in visitors.values():
        visitor.sees(game["result"]["text"])
    return game


def played(host, match, count):
    eventually(lambda: host.get(f"/api/matches/{match}")["moveCount"] >= count)
    return host.get(f"/api/matches/{match}")["moves"]
