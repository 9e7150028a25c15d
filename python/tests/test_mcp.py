"""The MCP tools, through the official client: alone, on a remote arena, and at /mcp."""

import asyncio
import json
from contextlib import asynccontextmanager

import httpx2
import pytest
from arena_host import Agent, first_move, refusal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

import draughts

pytestmark = pytest.mark.anyio

FIVE = {"rules", "new_game", "state", "move", "resign"}
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


@pytest.fixture
def anyio_backend():
    return "asyncio"


def over_stdio(damier, *flags, **options):
    command = {"command": damier.binary, "args": ["mcp", *flags], "env": damier.options["env"]}
    return Client(StdioServerParameters(**command), **options)


@asynccontextmanager
async def over_http(host, key, **options):
    headers = {"Authorization": f"Bearer {key}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(f"{host.url}/mcp", http_client=http), **options) as client,
    ):
        yield client


@pytest.fixture
def connect(damier, serve):
    """Gives a client of one of the three kinds, and its arena."""

    def start(kind, analysis=False, **options):
        flags = ["--analysis"] * analysis
        if kind == "local":
            return over_stdio(damier, *flags, **options), None
        host = serve(*["--mcp-analysis"] * (analysis and kind == "http"))
        if kind == "remote":
            return over_stdio(damier, host.url, "--name", "assistant", *flags, **options), host
        return over_http(host, host.agent("assistant").key, **options), host

    return start


everywhere = pytest.mark.parametrize("kind", ["local", "remote", "http"])
on_arenas = pytest.mark.parametrize("kind", ["remote", "http"])


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.structured_content | {"shown": result.content[0].text}


async def refused(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content[0].text
    return result.content[0].text


@everywhere
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_whole_game_from_the_text_alone(connect, kind, mode):
    async with connect(kind, mode=mode)[0] as client:
        assert "new_game" in client.instructions
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert names == FIVE | (set() if kind == "local" else {"invite", "queue", "wait"})
        state = await call(client, "new_game", side="second", opponent="3")
        assert (state["you"], state["opponent"]) == ("White", "engine:level=3")
        board = draughts.CheckersBoard()
        while state["status"] == "your_turn":
            board.push_uci(state["last_move"])
            assert f"played {state['last_move']}" in state["shown"]
            legal = state["shown"].split("Legal moves: ")[1].split(", ")
            assert len(legal) == len(list(board.legal_moves))
            board.push_uci(legal[0])
            state = await call(client, "move", move=legal[0])
        assert state["result"]["text"] in state["shown"]
        assert (await call(client, "state"))["result"] == state["result"]
        assert "over" in await refused(client, "move", move="11-15")


@everywhere
async def test_mistakes_say_what_is_allowed(connect, kind, tmp_path):
    async with connect(kind)[0] as client:
        for tool, arguments in [("state", {}), ("resign", {}), ("move", {"move": "11-15"})]:
            assert "new_game" in await refused(client, tool, **arguments)
        assert "international" in await refused(client, "new_game", variant="chess")
        assert "first or second" in await refused(client, "new_game", side="red")
        assert "opponent" in await refused(client, "new_game", level=3)
        trace = tmp_path / "trace"
        files = [f"json:touch {trace}", f"engine:weights={trace}", f"llm,prompt={trace}:x"]
        for opponent in [*files, "human", "level 9", "engine:depth=40", "engine:threads=2"]:
            assert "cannot play here" in await refused(client, "new_game", opponent=opponent)
        assert not trace.exists()

        start = await call(client, "new_game", opponent=" Level 1")
        for text in ["11-18", "the middle one"]:
            assert ", ".join(start["legal_moves"]) in await refused(client, "move", move=text)
        assert "11-15" in await refused(client, "move")
        assert await call(client, "state") == start
        assert (await call(client, "move", move="11-15"))["plies"] == 2
        assert (await call(client, "resign"))["result"]["you"] == "loss"


@everywhere
async def test_every_variant_and_opponent(connect, kind):
    opponents = ["random", "greedy", "engine:depth=2", "mcts:simulations=20", "engine", "level 8"]
    async with connect(kind)[0] as client:
        tools = (await client.list_tools()).tools
        for index, variant in enumerate(tools[0].input_schema["properties"]["variant"]["enum"]):
            opponent = opponents[index] if index < len(opponents) else None
            state = await call(client, "new_game", variant=variant, opponent=opponent)
            rules = await call(client, "rules")
            assert rules["variant"] == variant
            assert state["board"] in rules["shown"]
            assert (await call(client, "move", move=state["legal_moves"][0]))["plies"] == 2
            await call(client, "resign")


@on_arenas
async def test_a_person_challenges_and_is_invited(connect, kind):
    connection, host = connect(kind)
    person = Agent(host, host.post("/api/guests", {}))
    async with connection as client:
        waiting = asyncio.create_task(call(client, "wait"))
        await asyncio.sleep(0.2)
        [listed] = host.get("/api/agents")["agents"]
        game = person.begin(person.id, listed["id"])
        assert person.act(game, 0, first_move(person.state(game)))[0] == 200
        state = await waiting
        assert (state["game"], state["status"]) == (game, "your_turn")
        state = await call(client, "move", move=state["legal_moves"][0])
        assert state["status"] == "opponents_turn"
        assert "wait" in await refused(client, "move", move="22-18")
        assert "resign" in await refused(client, "new_game")
        assert person.act(game, 2, {"type": "resign"})[0] == 200
        assert (await call(client, "wait", game=game))["result"]["you"] == "win"

        state = await call(client, "invite", variant="international")
        assert state["url"] == f"{host.url}/game/{state['game']}"
        assert (await call(client, "state"))["status"] == "no_opponent"
        waiting = asyncio.create_task(call(client, "wait", game=state["game"]))
        person.post(f"/api/invitations/{state['game']}/accept")
        assert "32-28" in (await waiting)["legal_moves"]


async def test_two_assistants_meet_in_the_queue_and_a_third_is_kept_out(damier, host):
    async with (
        over_stdio(damier, host.url) as one,
        over_http(host, host.agent().key) as other,
        over_http(host, host.agent().key) as third,
    ):
        assert (await call(third, "queue"))["status"] == "queued"
        assert (await call(third, "queue", leave=True))["status"] == "not_queued"
        assert (await call(one, "queue"))["status"] == "queued"
        state = await call(other, "queue")
        first, second = (other, one) if state["status"] == "your_turn" else (one, other)
        assert "new_game" in await refused(third, "state")
        for game in [state["game"], "../agents"]:
            for tool in ["state", "wait", "resign"]:
                assert "not a game of yours" in await refused(third, tool, game=game)
            assert "not a game of yours" in await refused(third, "move", game=game, move="11-15")
        await call(first, "move", move="11-15")
        assert (await call(second, "wait"))["last_move"] == "11-15"


async def test_wait_ends_by_itself(connect):
    async with connect("remote")[0] as client:
        assert (await call(client, "wait"))["status"] == "no_game"


async def test_several_games_must_be_told_apart(host):
    agent = host.agent()
    games = [agent.begin(agent.id, "random") for _ in range(2)]
    async with over_http(host, agent.key) as client:
        assert games[1] in await refused(client, "move", move="11-15")
        await call(client, "move", move="11-15", game=games[1])
    assert [agent.state(game)["sequence"] for game in games] == [0, 2]


@everywhere
async def test_analysis(connect, kind):
    fen = "B:W18:B1,2,14"
    async with connect(kind, analysis=True)[0] as client:
        found = await call(client, "analyse", fen=fen)
        assert found["best"] == "14x23"
        assert found["score"] > 20_000
        state = await call(client, "new_game")
        if kind == "local":
            assert (await call(client, "analyse"))["best"] in state["legal_moves"]
        else:
            for arguments in [{}, {"fen": fen}, {"variant": "russian"}]:
                assert "in progress" in await refused(client, "analyse", **arguments)


def test_the_guards_of_the_route(serve):
    host = serve("--rate-limit", "5")
    key = host.agent().key

    def post(body=PING, key=key, **headers):
        return host.call("POST", "/mcp", body, key, HEADERS | headers)

    assert post() == (200, {"jsonrpc": "2.0", "id": 1, "result": {}})
    assert post(key=None)[0] == post(key="dk_wrong")[0] == 401
    assert refusal(post(Origin="http://other.example")) == (403, "foreign_origin")
    assert refusal(post(Host="other.example")) == (403, "foreign_host")
    assert 400 <= post(b"{")[0] < 500
    assert post(b" " * 70_000)[0] == 413
    assert 429 in [post()[0] for _ in range(100)]


async def test_a_name_keeps_its_key(damier, serve):
    host = serve("--registration-secret", "sesame")
    done = damier.run("mcp", host.url, "--name", "ann")
    assert (done.returncode, done.stdout) == (1, "")
    assert "--secret" in done.stderr
    async with over_stdio(damier, host.url, "--name", "ann", "--secret", "sesame") as client:
        state = await call(client, "new_game")
    [kept] = json.loads((damier.folder / "config/damier/keys.json").read_text())["keys"]
    for flags in [("--name", "ann"), ("--key", kept["key"])]:
        async with over_stdio(damier, host.url, *flags) as client:
            assert await call(client, "state") == state
