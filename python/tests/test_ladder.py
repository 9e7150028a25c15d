"""`serve --contest`: uploads that are built and played in the sandbox by a real server."""

import io
import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest
from arena_host import Agent, eventually, refusal
from browser import PHONE, Visitor, launch
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

SECRET = "opensesame"
FLAGS = ("--contest", "ladder", "--registration-secret", SECRET)
LONG = 200
BROKEN = b"int main() { return <b>misspelt</b>; }\n"


def bot(each_turn="pass"):
    """A program that plays its first legal move."""
    return f"""import json, os, sys, time
for line in sys.stdin:
    view = json.loads(line)
    if view["isYourTurn"]:
        {each_turn}
        print(json.dumps({{"type": "move", **view["legalMoves"][0]}}), flush=True)
""".encode()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


class Student(Agent):
    def __init__(self, host, name):
        super().__init__(host, host.post("/api/agents", {"name": name, "secret": SECRET}))

    def send(self, content, name="bot.py"):
        return self.call("PUT", f"/api/entries/{quote(name, safe='')}", content)

    def entries(self):
        return self.host.get("/api/entries", self.key)["entries"]

    def built(self):
        eventually(lambda: self.entries()[0]["status"] != "waiting", LONG)
        return self.entries()[0]

    def hand_in(self, content, name="bot.py"):
        status, body = self.send(content, name)
        assert status == 201, body
        return self.built()

    def row(self):
        return next(r for r in self.host.get("/api/ladder")["entries"] if r["agentId"] == self.id)

    def games(self):
        return (self.row()["rating"] or {"games": 0})["games"]

    def matches(self):
        return self.host.get(f"/api/matches?player={self.id}&limit=200")["matches"]


@pytest.fixture
def host(serve):
    return serve(*FLAGS)


def test_without_the_flag_nothing_is_taken_and_with_it_a_secret_is_needed(serve, damier):
    plain = serve()
    ann = plain.agent()
    for method, path in ("PUT", "entries/bot.py"), ("GET", "entries"), ("GET", "ladder"):
        assert refusal(ann.call(method, f"/api/{path}")) == (404, "no_ladder")
    assert 'href="/ladder" hidden' in plain.get("/")

    def refused(*flags):
        done = damier.run("serve", "--listen", "127.0.0.1:0", "--db", "other.db", *flags)
        assert done.returncode != 0
        return done.stderr

    assert "--registration-secret" in refused("--contest", "ladder")
    assert "--contest" in refused("--clock", "1m")
    serve(*FLAGS, "--db", "first.db")
    assert "another server" in refused(*FLAGS)
    (damier.folder / "builds").mkdir()
    assert "something else" in refused("--contest", ".", "--registration-secret", SECRET)
    damier.options["env"]["PATH"] = str(damier.folder)
    assert "bubblewrap" in refused(*FLAGS)


def test_entries_play_their_games_once_through_a_kill_and_a_new_one_starts_afresh(host, damier):
    ann, bob = Student(host, "Ann"), Student(host, "Bob")
    # It plays only if it has the lowest priority, and sees nothing of the server's.
    private = [str(damier.folder / name) for name in ("damier.db", "ladder/uploads")]
    careful = bot(f"assert os.nice(0) == 19 and not any(map(os.path.exists, {private}))")
    first = ann.hand_in(careful)
    assert (first["status"], first["current"]) == ("ok", True), first
    eventually(lambda: ann.games() >= 2, LONG)
    assert bob.send(zipped({"mine/bot.py": bot()}), "Bob's bot.ZIP")[0] == 201
    host.restart()
    eventually(lambda: min(ann.games(), bob.built()["current"] and bob.games()) >= 42, LONG)

    games = [host.get(f"/api/matches/{game['matchId']}") for game in ann.matches()]
    assert len(games) == 42
    assert all(game["rated"] and game["result"] for game in games)
    assert ann.entries()[0]["faults"] == []
    ids = [[player["id"] for player in game["players"]] for game in games]
    assert sorted(pair.index(ann.id) for pair in ids) == [0] * 21 + [1] * 21
    one, other = (game["moves"] for game, pair in zip(games, ids, strict=True) if bob.id in pair)
    assert one[:2] == other[:2]
    leaderboard = host.get("/api/leaderboard?gameId=checkers")["ratings"]
    assert ann.row()["rating"] in leaderboard

    assert ann.hand_in(BROKEN, "bot.c")["status"] == "build-failed"
    assert [entry["current"] for entry in ann.entries()] == [False, True]
    assert ann.games() == 42
    assert ann.hand_in(bot("time.sleep(0.02)"))["current"]
    assert ann.games() < 42
    assert [entry["current"] for entry in ann.entries()] == [True, False, False]
    assert host.get(f"/api/entries/{first['id']}/file", ann.key) == careful.decode()
    eventually(lambda: len(list((damier.folder / "ladder/builds").iterdir())) == 2)


def test_no_other_game_moves_the_rating_of_an_entry_and_a_shutdown_waits_for_none(host):
    ann, bob = Student(host, "Ann"), Student(host, "Bob")
    rated = {"players": [ann.id, "engine:level=1"], "rated": True}
    begun_before = ann.post("/api/matches", rated)["matchId"]
    assert ann.hand_in(bot('time.sleep(200 * ("Ann" in line))'))["current"]
    assert refusal(ann.call("POST", "/api/matches", rated)) == (409, "has_entry")
    ann.post("/api/matches", rated | {"gameId": "russian"})
    ann.play_out(begun_before)
    assert not host.finished(begun_before)["rated"]
    ann.post("/api/matchmaking/queue")
    queued = bob.post("/api/matchmaking/queue")["matchId"]
    assert not host.get(f"/api/matches/{queued}")["rated"]
    assert ann.row()["rating"] is None
    host.process.terminate()
    assert host.process.wait(30) == 0
    assert not (host.damier.folder / "damier.db-wal").exists()


def test_an_entry_that_keeps_failing_rests_and_only_its_owner_learns_why(host):
    ann, bob = Student(host, "Ann"), Student(host, "Bob")
    entry = ann.hand_in(bot('assert "Ann" not in line, "my private words"'))
    eventually(lambda: ann.row()["resting"], LONG)
    faults = ann.entries()[0]["faults"]
    assert len(faults) == 10
    assert all("my private words" in fault["detail"] for fault in faults)
    match = f"/api/matches/{faults[0]['matchId']}"
    for path in match, f"{match}/pdn", "/api/ladder", "/api/entries":
        assert "private" not in str(host.get(path, bob.key))
    assert bob.entries() == []
    assert refusal(bob.call("GET", f"/api/entries/{entry['id']}/file")) == (404, "entry_not_found")
    assert host.call("GET", "/api/entries")[0] == 401
    assert ann.hand_in(bot())["current"]
    eventually(ann.games, LONG)
    assert not ann.row()["resting"]


def test_the_host_sees_every_upload_and_can_rename_and_remove_an_entrant(host):
    key = host.process.stdout.readline().split()[-1]
    ann, bob = Student(host, "Ann"), Student(host, "Bob")
    entry = ann.hand_in(bot())
    assert [own["id"] for own in host.get("/api/entries", key)["entries"]] == [entry["id"]]
    assert host.get(f"/api/entries/{entry['id']}/file", key) == bot().decode()
    eventually(ann.games, LONG)
    host.post(f"/api/host/agents/{ann.id}/name", {"name": "Anna"}, key)
    before = ann.games()
    eventually(lambda: ann.games() > before, LONG)
    assert "Ann" not in {seat["name"] for game in ann.matches() for seat in game["players"]}
    assert host.call("DELETE", f"/api/host/agents/{ann.id}", key=key)[0] < 300
    played = len(ann.matches())
    assert bob.hand_in(bot())["current"]
    eventually(lambda: bob.games() >= 2, LONG)
    assert len(ann.matches()) == played
    assert [row["name"] for row in host.get("/api/ladder")["entries"]] == ["Bob"]


def test_uploads_have_limits_and_their_names_are_only_text(host, damier):
    ann, bob = Student(host, "Ann"), Student(host, "Bob")
    guest = host.post("/api/guests", {"secret": SECRET})["apiKey"]
    assert refusal(host.call("PUT", "/api/entries/a.py", b"1", guest)) == (403, "guest")
    assert refusal(ann.send(b"1", "bot.exe")) == (400, "invalid_filename")
    assert ann.send(b"")[0] == ann.send(b"1", "a\n.py")[0] == 400
    too_long = {"Content-Length": str(8 * 2**20 + 1)}
    assert host.call("PUT", "/api/entries/a.zip", None, ann.key, too_long)[0] == 413
    for _ in range(20):
        entry = ann.hand_in(b"no zip", "../../up.zip")
        assert (entry["status"], entry["filename"]) == ("unreadable", "../../up.zip")
    assert refusal(ann.send(bot())) == (429, "rate_limited")
    assert [path.name for path in damier.folder.rglob("*.zip")] == ["entry.zip"] * 20

    host.kill()
    with closing(sqlite3.connect(damier.folder / "damier.db")) as db, db:
        db.execute("UPDATE uploads SET created = 0, bytes = ?", [128 * 2**20 // 20])
    host.start()
    assert refusal(ann.send(bot())) == (413, "quota_exceeded")
    slow = zipped({"damier.toml": 'build = "sleep 60"\nrun = "true"'})
    assert [bob.send(slow, "a.zip")[0] for _ in range(4)] == [201, 201, 201, 429]


def test_a_missing_tool_is_the_hosts_error_and_is_tried_again(serve, damier):
    tools = damier.folder / "tools"
    tools.mkdir()
    (tools / "bwrap").symlink_to(shutil.which("bwrap"))
    host = serve(*FLAGS, env=os.environ | {"PATH": str(tools)})
    ann = Student(host, "Ann")
    source = Path(__file__).parents[2] / "examples/json/random_player.mjs"
    entry = ann.hand_in(source.read_bytes(), source.name)
    assert entry["status"] == "host-error"
    assert "lacks node" in entry["message"]
    eventually(lambda: "cannot build an upload" in host.log.read_text())
    host.restart()
    eventually(lambda: ann.entries()[0]["current"], LONG)


def test_a_student_registers_and_uploads_in_the_browser_and_with_curl(host, damier):
    with sync_playwright() as playwright:
        chromium = launch(playwright)
        ann = Visitor(chromium, host.url).open()
        ann.page.get_by_role("link", name="Ladder").click()
        ann.page.get_by_label("Name", exact=True).fill("<i>Ann</i>")
        ann.page.get_by_label("Registration secret").fill(SECRET)
        assert ann.barriers() == []
        ann.press("Register")
        key = ann.page.get_by_text("dk_").inner_text()
        broken = {"name": "my bot.c", "mimeType": "text/plain", "buffer": BROKEN}
        ann.page.locator("[type=file]").set_input_files(broken)
        ann.press("Upload")
        expect(ann.page.get_by_text("Build failed").first).to_be_visible(timeout=1000 * LONG)
        ann.sees("<b>misspelt</b>")
        with ann.page.expect_download() as download:
            ann.press("Download")
        assert download.value.path().read_bytes() == BROKEN

        (damier.folder / "bot.zip").write_bytes(zipped({"bot.py": bot()}))
        curl = ann.page.get_by_text("curl -T").inner_text().replace("KEY", key)
        subprocess.run(f"{curl} --fail --noproxy '*'", shell=True, check=True, cwd=damier.folder)
        expect(ann.page.get_by_text("On the ladder")).to_be_visible(timeout=1000 * LONG)
        expect(ann.page.get_by_role("row", name="<i>Ann</i>")).to_be_visible()
        assert ann.barriers() == []
        ann.open("/ladder").sees("On the ladder")
        expect(ann.page.get_by_text(key)).to_have_count(0)

        phone = Visitor(chromium, host.url, **PHONE).open("/ladder")
        phone.page.get_by_label("Your key").fill(f" {key} ")
        phone.press("Sign in")
        phone.page.get_by_text("my bot.c").first.click()
        phone.sees("<b>misspelt</b>")
        assert phone.page.evaluate("document.documentElement.scrollWidth") <= 375
        assert ann.errors == phone.errors == []
