"""The host's key, over HTTP and in a real Chromium."""

import json
import os
import socket
import sqlite3
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
from arena_host import eventually, received, refusal
from browser import PHONE, Visitor, launch
from playwright.sync_api import expect, sync_playwright
from websockets.exceptions import ConnectionClosed

AGENTS = "/api/host/agents"


def printed_key(host):
    return host.process.stdout.readline().split()[-1]


@pytest.fixture
def key(host):
    return printed_key(host)


def test_the_key_is_printed_once_for_an_old_database_too_and_can_be_replaced(serve, damier):
    with closing(sqlite3.connect(damier.folder / "damier.db")) as db:
        db.executescript(Path(__file__).with_name("arena-1.sql").read_text())
    host = serve("--log-level", "debug")
    first = printed_key(host)
    host.restart()
    assert host.get(AGENTS, first)["agents"]
    host.process.terminate()
    assert host.process.stdout.read() == ""
    host.kill()
    host = serve("--new-host-key")
    second = printed_key(host)
    assert [host.call("GET", AGENTS, key=key)[0] for key in (first, second)] == [401, 200]
    stored = b"".join(file.read_bytes() for file in damier.folder.iterdir() if file.is_file())
    assert first.encode() not in stored and second.encode() not in stored


def test_a_closed_stdout_does_not_stop_the_server(damier):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    reader, writer = os.pipe()
    os.close(reader)
    server = damier.start("serve", "--listen", f"127.0.0.1:{port}", stdout=writer)
    os.close(writer)

    def has_a_host():
        with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
            try:
                connection.request("GET", "/api/agents/guest_host/matches")
            except ConnectionRefusedError:
                return False
            return connection.getresponse().status == 200

    try:
        eventually(has_a_host)
        assert has_a_host()
    finally:
        server.kill()
        server.wait()


def test_only_the_host_gives_orders_and_none_about_itself(host, key):
    ann, _, match = host.pair()
    paths = host.get("/api/openapi.json")["paths"]
    routes = [(verb, path) for path in paths if "/host/" in path for verb in paths[path]]
    assert len(routes) >= 6
    for verb, path in routes:
        path = path.replace("{id}", match if "matches" in path else ann.id)
        assert host.call(verb.upper(), path)[0] == 401
        assert refusal(ann.call(verb.upper(), path)) == (403, "not_the_host")
    me = host.get("/api/agents/me", key)
    for verb, end in [("DELETE", ""), ("POST", "/key"), ("POST", "/name")]:
        for target, status in [(me["id"], 400), ("agent_0", 404)]:
            assert host.call(verb, f"{AGENTS}/{target}{end}", {"name": "x"}, key)[0] == status
    assert host.call("POST", f"/api/host/matches/{match}/forfeit", {"loser": "x"}, key)[0] == 400
    assert host.call("POST", "/api/host/matches/0/void", key=key)[0] == 404
    assert refusal(host.call("POST", "/api/agents", {"name": me["name"]})) == (400, "name_reserved")


def test_agents_are_listed_in_pages_and_searched(host, key):
    for name in ("Émile", "100%", "emil"):
        host.agent(name)
    first = host.get(f"{AGENTS}?limit=2", key)
    second = host.get(f"{AGENTS}?limit=2&before={first['next']}", key)
    assert [one["name"] for one in first["agents"] + second["agents"]] == ["emil", "100%", "Émile"]
    assert second["next"] is None
    for text, name in [("%C3%A9MIL", "Émile"), ("%25", "100%")]:
        assert [one["name"] for one in host.get(f"{AGENTS}?search={text}", key)["agents"]] == [name]


@pytest.mark.parametrize("is_removed", [False, True])
def test_an_old_key_stops_in_polls_and_sockets(host, key, is_removed):
    _, bob, match = host.pair()
    poll = HTTPConnection("127.0.0.1", host.port, timeout=20)
    headers = {"Authorization": f"Bearer {bob.key}"}
    poll.request("GET", f"/api/matches/{match}/state?wait=true", headers=headers)
    with closing(poll), host.socket(f"/ws/game/{match}", bob.key) as link:
        assert received(link)["type"] == "connected"
        if is_removed:
            assert host.call("DELETE", f"{AGENTS}/{bob.id}", key=key)[0] == 204
        else:
            new = host.post(f"{AGENTS}/{bob.id}/key", key=key)["apiKey"]
        assert json.load(poll.getresponse())["error"] == "unauthorized"
        with pytest.raises(ConnectionClosed) as closed:
            received(link)
        assert closed.value.rcvd.code == 1008
    assert bob.call("GET", "/api/agents/me")[0] == 401
    assert bob.id not in [agent["id"] for agent in host.get("/api/agents")["agents"]]
    if not is_removed:
        assert host.get(f"/api/matches/{match}/state", new)["status"] == "waiting"


def test_the_host_runs_a_class_from_the_pages(host, key, tmp_path):
    ann, bob, cyd, dan = agents = [host.agent(name) for name in ("ann", "bob", "cyd", "dan")]
    spare, event = (ann.post("/api/tournaments", {})["tournamentId"] for _ in range(2))
    path = f"/api/tournaments/{event}"
    for agent in agents:
        agent.post(f"{path}/join")
    with sync_playwright() as playwright:
        teacher = Visitor(launch(playwright), host.url, **PHONE).open("/host")
        page = teacher.page

        def check(name):
            assert teacher.barriers() == []
            assert page.evaluate("document.documentElement.scrollWidth") == 375
            page.screenshot(path=tmp_path / f"{name}.png", full_page=True)

        def confirm(button, text=""):
            page.once("dialog", lambda dialog: dialog.accept(text))
            teacher.press(button)

        page.get_by_label("The host's key").fill(ann.key)
        teacher.press("Sign in")
        teacher.sees("This is not the host's key.")
        page.get_by_label("The host's key").fill(f" {key} ")
        teacher.press("Sign in")
        page.once("dialog", lambda dialog: dialog.dismiss())
        teacher.press("Remove: ann")
        confirm("Rename: bob", "Ann")
        teacher.sees("is taken")
        confirm("Rename: bob", "<b>Robert</b>")
        teacher.sees("<b>Robert</b>")
        assert host.get("/api/agents/me", bob.key)["name"] == "<b>Robert</b>"
        confirm("Reset key: cyd")
        assert host.get("/api/agents/me", page.locator("code").inner_text())["id"] == cyd.id
        check("agents")
        page.get_by_label("Search by name").fill("DA")
        expect(page.locator("tbody tr")).to_have_count(1)
        confirm("Remove: dan")
        teacher.sees("No agent was found.")
        assert [agent.call("GET", "/api/agents/me")[0] for agent in (ann, dan)] == [200, 401]

        teacher.open(f"/tournament/{spare}")
        confirm("Delete the tournament")
        page.wait_for_url("**/tournaments")
        assert host.call("GET", f"/api/tournaments/{spare}")[0] == 404
        teacher.open(f"/tournament/{event}")
        confirm("Start the tournament")
        teacher.sees("0 of 6 games played")
        check("tournament")
        page.get_by_role("link", name="live", exact=True).first.click()
        match = teacher.match()
        teacher.sees("Forfeit White")
        check("game")
        confirm("Forfeit White")
        assert host.finished(match)["result"]["winnerColor"] == "dark"
        expect(teacher.status).to_contain_text("wins")
        confirm("Void the game")
        teacher.sees("No result")
        assert [line["points"] for line in host.get(path)["standings"]] == [0, 0, 0]
        teacher.open(f"/tournament/{event}")
        teacher.pick("Player", cyd.id)
        confirm("Take the player out")
        teacher.sees("cyd (left)")
        confirm("Cancel the tournament")
        teacher.sees("cancelled")

        teacher.open("/host").press("Sign out")
        assert key not in page.evaluate("JSON.stringify(localStorage)")
        assert [error for error in teacher.errors if "status of 4" not in error] == []
