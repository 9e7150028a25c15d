"""A real `damier serve`, and clients that know nothing but its protocol."""

import http.client
import json
import subprocess
import time
from itertools import count

from websockets.sync.client import connect

NUMBERS = count()


def eventually(condition, seconds=30):
    """Waits for a condition, and returns its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


class Host:
    def __init__(self, damier, *flags, **options):
        self.damier, self.flags, self.port = damier, flags, 0
        self.log = damier.folder / "server.log"
        self.start(**options)

    def start(self, **options):
        """Starts the server, on the port and the database that it had before."""
        listen = ("--listen", f"127.0.0.1:{self.port}")
        with self.log.open("a") as log:
            options = {"stdout": subprocess.PIPE, "stderr": log} | options
            self.process = self.damier.start("serve", *listen, *self.flags, **options)
        line = self.process.stdout.readline()
        assert line, self.log.read_text()
        self.url = line.split()[-1]
        self.port = int(self.url.rsplit(":", 1)[1])

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def restart(self):
        self.kill()
        self.start()

    def call(self, method, path, body=None, key=None, headers=None):
        """The status and the body of an answer."""
        headers = (headers or {}) | ({"Authorization": f"Bearer {key}"} if key else {})
        body = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, body, headers)
            answer = connection.getresponse()
            is_json = answer.getheader("Content-Type") == "application/json"
            return answer.status, json.load(answer) if is_json else answer.read().decode()
        finally:
            connection.close()

    def get(self, path, key=None):
        status, body = self.call("GET", path, key=key)
        assert status == 200, body
        return body

    def post(self, path, body=None, key=None):
        status, body = self.call("POST", path, body, key)
        assert status in (200, 201), body
        return body

    def socket(self, path, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return connect(f"ws://127.0.0.1:{self.port}{path}", additional_headers=headers, proxy=None)

    def agent(self, name=None):
        return Agent(self, self.post("/api/agents", {"name": name or f"agent {next(NUMBERS)}"}))

    def pair(self, **wishes):
        """Two new agents, and a match in which the first is to move."""
        first, second = self.agent(), self.agent()
        return first, second, first.begin(first.id, second.id, **wishes)

    def finished(self, match, seconds=30):
        eventually(lambda: self.get(f"/api/matches/{match}")["result"], seconds)
        return self.get(f"/api/matches/{match}")


class Agent:
    def __init__(self, host, credentials):
        self.host, self.id, self.key = host, credentials["id"], credentials["apiKey"]

    def call(self, method, path, body=None):
        return self.host.call(method, path, body, self.key)

    def post(self, path, body=None):
        return self.host.post(path, body, self.key)

    def begin(self, *players, **wishes):
        return self.post("/api/matches", {"players": players, **wishes})["matchId"]

    def state(self, match, wait=False):
        return self.host.get(f"/api/matches/{match}/state{'?wait=true' * wait}", self.key)

    def act(self, match, sequence, action):
        body = {"sequence": sequence, "action": action}
        return self.call("POST", f"/api/matches/{match}/action", body)

    def play_out(self, match):
        while (state := self.state(match, wait=True))["status"] != "game_over":
            assert self.act(match, state["sequence"], first_move(state))[0] == 200
        return state


def move(origin, target):
    return {"type": "move", "from": origin, "to": target}


def first_move(state):
    return {"type": "move", **state["view"]["legalMoves"][0]}


def refusal(answer):
    return answer[0], answer[1].get("error")


def received(socket):
    return json.loads(socket.recv(timeout=30))
