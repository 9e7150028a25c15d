"""The main paths in Debian's Firefox, which Playwright cannot drive, by WebDriver BiDi."""

import json
import shutil
import subprocess

import pytest
from arena_host import eventually, received
from browser import played
from websockets.sync.client import connect

pytestmark = pytest.mark.browsers
# No name resolves, so that the browser's own services stay off the network.
PREFERENCES = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'


class Firefox:
    def __init__(self, link):
        self.link = link
        self.call("session.new", capabilities={})
        self.tab = {"context": self.call("browsingContext.getTree")["contexts"][0]["context"]}
        self.call(
            "browsingContext.setViewport", **self.tab, viewport={"width": 1280, "height": 900}
        )

    def call(self, method, **params):
        self.link.send(json.dumps({"id": 1, "method": method, "params": params}))
        return received(self.link).get("result", {})

    def open(self, url):
        self.call("browsingContext.navigate", **self.tab, url=url, wait="complete")

    def find(self, path):
        locator = {"type": "xpath", "value": path}
        search = {**self.tab, "locator": locator}
        return eventually(lambda: self.call("browsingContext.locateNodes", **search).get("nodes"))[
            0
        ]

    def click(self, path):
        origin = {"type": "element", "element": {"sharedId": self.find(path)["sharedId"]}}
        steps = [
            {"type": "pointerMove", "x": 0, "y": 0, "origin": origin},
            *({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")),
        ]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self.call("input.performActions", **self.tab, actions=[mouse])

    def press(self, name):
        self.click(f"//*[self::button or self::a][.='{name}'][not(@disabled)]")

    def sees(self, text):
        self.find(f"//main[contains(., '{text}')]")

    def move(self, origin, target):
        self.find("//*[contains(@class, 'playable')]//*[contains(@class, 'movable')]")
        for square in (origin, target):
            self.click(f"//*[@data-square='{square}']")


@pytest.fixture
def firefox(tmp_path):
    if not shutil.which("firefox-esr"):
        pytest.skip("needs firefox-esr")
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text(PREFERENCES)
    command = ["firefox-esr", "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            note = profile / "WebDriverBiDiServer.json"
            port = json.loads(eventually(lambda: note.exists() and note.read_text(), 120))[
                "ws_port"
            ]
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=60) as link:
                yield Firefox(link)
        finally:
            process.terminate()


def test_a_game_a_take_back_and_its_analysis(firefox, host):
    firefox.open(host.url)
    firefox.move(9, 13)
    (game,) = eventually(lambda: host.get("/api/matches")["matches"])
    played(host, game["matchId"], 2)
    firefox.press("Hint")
    firefox.sees("Hint: ")
    firefox.press("Take back")
    firefox.find("//*[@data-square='9'][contains(@aria-label, 'Black man')]")
    firefox.move(11, 15)
    assert played(host, game["matchId"], 2)[0]["text"] == "11-15"
    firefox.press("Analyse")
    firefox.sees("Accuracy")
    firefox.sees("Depth")
    firefox.open(f"{host.url}/games")
    firefox.sees("Damier level 2")
