"""The browser board of `damier serve`, opened on a position and engines from Python."""

from __future__ import annotations

import contextlib
import copy
import json
import tempfile
import time
import urllib.error
import urllib.request
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from draughts import _native
from draughts._views import chooser
from draughts.boards import BaseBoard
from draughts.engines import Engine
from draughts.engines._players import Player, as_engine, public_name

# The least milliseconds between two moves when engines play each other, so that people can follow.
_PACE = 500


def _call(url: str, body: object = None, key: str = "") -> Any:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Authorization": f"Bearer {key}"})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return json.load(answer)
    except urllib.error.HTTPError as error:
        raise ValueError(json.load(error)["details"]) from None


class Server:
    """A game in the browser from `board`. A colour without an engine is played by the visitor.

    An engine may also be an agent, or a player's text such as "engine:level=3".
    """

    def __init__(
        self,
        board: BaseBoard,
        white_engine: Player | None = None,
        black_engine: Player | None = None,
    ) -> None:
        self.board = board
        self.white_engine = white_engine
        self.black_engine = black_engine

    def run(self, *, host: str = "127.0.0.1", port: int = 8000, **_: object) -> None:
        """Print the URL and serve until Ctrl-C. Then the game's moves are on `board`.

        Other keywords, which py-draughts hands to its web server, are ignored. An exception from
        an engine is raised here.
        """
        with contextlib.ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            arena = _native.Arena(
                f"[{host}]:{port}" if ":" in host else f"{host}:{port}", folder / "db"
            )
            stack.callback(arena.close)
            guest = _call(f"{arena.url}/api/guests", {})
            seats, playing = self._seat(arena.url, guest["id"], stack)
            match = self._begin(arena.url, guest["apiKey"], seats)
            arena.set_home(f"/game/{match}#id={guest['id']}&apiKey={guest['apiKey']}")
            stack.callback(self._catch_up, f"{arena.url}/api/matches/{match}")
            with contextlib.suppress(KeyboardInterrupt):
                print(f"Damier is at {arena.url}", flush=True)
                while not (failed := [engine for engine in playing if engine.done()]):
                    time.sleep(0.05)
                failed[0].result()

    def _seat(
        self, url: str, guest: str, stack: contextlib.ExitStack
    ) -> tuple[list[str], list[Future[Any]]]:
        """Connect the engines as agents. Gives the ids of White and Black, and the runs."""
        pool = stack.enter_context(ThreadPoolExecutor())
        players = [self.white_engine, self.black_engine]
        pause = 0 if None in players else _PACE / 1000
        ids = {id(None): guest}
        playing: list[Future[Any]] = []
        for player in players:
            if player is None or id(player) in ids:
                continue
            engine = as_engine(player, self.board.VARIANT)
            name = public_name(engine)
            try:
                client = _native.Client(url, None, name, False, None)
            except ValueError:
                # The name is the other engine's, or looks like a built-in player's.
                client = _native.Client(url, None, f"Python {name}"[:50], True, None)
            stack.callback(client.close)
            ids[id(player)] = _call(f"{url}/api/agents/me", key=client.key)["id"]

            def choose(variant: str, start: str, moves: list[str], engine: Engine = engine) -> str:
                time.sleep(pause)
                return chooser(engine)(variant, start, moves)

            playing.append(pool.submit(client.play, ("wait", ""), "checkers", None, choose))
        return [ids[id(player)] for player in players], playing

    def _begin(self, url: str, key: str, seats: list[str]) -> str:
        start = copy.deepcopy(self.board)
        moves = [str(start.pop()) for _ in self.board.history][::-1]
        players = seats if start.turn.name == "WHITE" else seats[::-1]
        wish = {"gameId": start.VARIANT, "fen": start.fen, "moves": moves, "players": players}
        return str(_call(f"{url}/api/matches", wish, key)["matchId"])

    def _catch_up(self, record: str) -> None:
        for step in _call(record)["moves"][len(self.board.history) :]:
            self.board.push(step["text"])
