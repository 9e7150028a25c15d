"""The `llm:` player, against an endpoint that does each wrong thing."""

import json
import socket
import time
from email.utils import formatdate

import pytest
from chat_mock import HANG_UP, ChatMock, Raw, Say, error, first_legal, script

import draughts.boards

KEY = "sk-test-4f9a/b7c1"
SHORT = ["--games", 1, "--variant", "english", "--max-plies", 2]
BOARDS = [getattr(draughts, name) for name in set(draughts.boards.__all__) - {"BaseBoard"}]
VARIANTS = sorted({board.VARIANT for board in BOARDS})
GOOD = Say("11-15").whole().body


@pytest.fixture(autouse=True)
def environment(damier):
    damier.options["env"].pop("OPENAI_API_KEY", None)
    return damier.options["env"]


def play(damier, mock, *options, flags=SHORT):
    """The model's row and the game, in which it has the first move."""
    done = damier.run("match", mock.player(*options), "random", *flags, "--json")
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)
    return next(p for p in results["players"] if p["name"] != "random"), results["games"][0]


def failure(damier, player, *flags):
    done = damier.run("match", player, "random", *SHORT, *flags)
    assert done.returncode in (1, 2), done.stderr
    return done.stderr


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_game_has_short_prompts_with_one_beginning_on_one_connection(damier, variant):
    with ChatMock() as mock:
        flags = ["--games", 1, "--variant", variant, "--max-plies", 120, "--seed", 1]
        row, _ = play(damier, mock, flags=flags)
    assert (row["name"], row["refused"], row["moves"]) == ("mock", 0, len(mock.requests))
    [rules] = {request.body["messages"][0]["content"] for request in mock.requests}
    assert max(len(request.text) for request in mock.requests) < 3000
    assert (
        "optional" if variant == "casual" else "compulsory"
    ) in rules and "Draw count: " in mock.requests[0].text
    assert f" {mock.requests[0].legal[0]}, " in mock.requests[1].text.split("Recent moves:")[1][:40]
    assert len({request.port for request in mock.requests}) == len(mock.probes) == 1
    assert set(mock.requests[0].body) == {"model", "messages"}
    assert "authorization" not in mock.requests[0].headers


@pytest.mark.parametrize("stream", ["no", "yes"])
@pytest.mark.parametrize(
    ("reply", "kind", "reason"),
    [
        ("11-18", "illegal", "11-18 is not legal"),
        ("Nice game!", "unreadable", "no move was found"),
        (Say(arguments='{"move": '), "unreadable", "no move was found"),
        ("11-15 or 9-13", "ambiguous", "both 11-15 and 9-13"),
        (Say("Final move: 11-15", finish="length"), "cut_off", "cut off"),
        (Say(None), "empty", "empty"),
        (Say("", extra={"reasoning_content": "11-15"}), "empty", "empty"),
        (Say("11-15", finish="content_filter"), "filtered", "filtered"),
        (Say(refusal="I cannot help with 11-15."), "filtered", "filtered"),
        (error(400, code="content_filter"), "filtered", "filtered"),
    ],
)
def test_a_refusal_goes_back_with_its_reason(damier, reply, kind, reason, stream):
    with ChatMock(script(reply)) as mock:
        row, game = play(damier, mock, f"stream={stream}")
    first, second = (request.body["messages"] for request in mock.requests)
    assert second[:2] == first and second[2]["content"] and reason in second[3]["content"]
    assert (game["plies"], row["refused"], row["refusals"][kind]) == (2, 1, 1)


@pytest.mark.parametrize(("options", "tries"), [([], 3), (["tries=1"], 1)])
def test_the_last_refused_try_loses(damier, options, tries):
    with ChatMock(lambda _: "11-18") as mock:
        row, game = play(damier, mock, "legal-moves=no", *options)
    assert (row["losses"], game["reason"], len(mock.requests)) == (1, "illegal-move", tries)
    assert "11-15" not in mock.requests[-1].text


def test_a_turn_without_a_move_counts_in_the_time_for_a_move(damier):
    with ChatMock(lambda _: "11-18") as mock:
        row, _ = play(damier, mock, flags=["--games", 4])
    assert row["moves"] == 0
    assert row["seconds_per_move"] == pytest.approx(row["seconds"] / 4, abs=0.001)


@pytest.mark.parametrize(
    ("reply", "stream"),
    [
        (Say("Not 9-13?", "tool_calls", '{"move": "11-15"}'), "no"),
        (Say(None, "tool_calls", '{"move": "11-15"}'), "yes"),
        (Say(None, "tool_calls", '{"move": "11-15'), "no"),
        (Say("11-15", extra={"reasoning_content": "Final move: 9-13"}), "yes"),
        (Say(extra={"content": [{"type": "text", "text": t} for t in ["11", "-15"]]}), "no"),
    ],
)
def test_forms_of_reply(damier, reply, stream):
    with ChatMock(script(reply)) as mock:
        row, _ = play(damier, mock, "tools=yes", f"stream={stream}", flags=[*SHORT, "--pdn", "g"])
    assert mock.requests[0].body["tools"][0]["function"]["name"] == "move"
    assert (row["refused"], row["prompt_tokens"], row["completion_tokens"]) == (0, 100, 10)
    assert "1. 11-15" in (damier.folder / "g").read_text()


@pytest.mark.parametrize(
    "trouble",
    [
        *map(error, [408, 429, 500, 503]),
        HANG_UP,
        Raw(GOOD, cut=20),
        Raw("<html>Bad gateway</html>"),
        Raw('{"choices": []}'),
        Raw('{"error": {"code": 502, "message": "upstream"}}'),
        Raw(GOOD + " " * (5 << 20)),
        Raw(Say("11-15").streamed().body[:900], headers={"Content-Type": "text/event-stream"}),
    ],
)
def test_trouble_is_retried_and_is_no_refusal(damier, trouble):
    with ChatMock(script(trouble)) as mock:
        row, game = play(damier, mock)
    first, second = mock.requests
    assert (first.body, row["refused"], game["plies"]) == (second.body, 0, 2)


@pytest.mark.parametrize("wait", [lambda: "2", lambda: formatdate(time.time() + 3, usegmt=True)])
def test_retry_after_is_obeyed_off_the_clock(damier, wait):
    times = []

    def answer(request):
        times.append(time.monotonic())
        return error(429, headers={"Retry-After": wait()}) if len(times) == 1 else request.legal[0]

    with ChatMock(answer) as mock:
        _, game = play(damier, mock, flags=[*SHORT, "--move-time", "1500ms"])
    assert game["plies"] == 2 and times[1] - times[0] >= 2


@pytest.mark.parametrize(
    ("trouble", "cause", "is_retried"),
    [
        (error(503, "overloaded"), "overloaded", True),
        (HANG_UP, "connection broke", True),
        (error(429, headers={"Retry-After": "3600"}), "429", False),
        (error(429, code="insufficient_quota"), "no credit", False),
        (error(403), "check the key", False),
        (error(400, "the context is too long"), "context is too long", False),
        (Raw("", 307, {"Location": "/v1/chat/completions"}), "redirects", False),
    ],
)
def test_lasting_trouble_stops_the_run_with_its_cause(damier, trouble, cause, is_retried):
    with ChatMock(lambda _: trouble) as mock:
        assert cause in failure(damier, mock.player("retry-for=500ms"))
    assert (len(mock.requests) > 1) == is_retried


@pytest.mark.parametrize(("options", "flags"), [(["move-time=1s"], []), ([], ["--timeout", "1s"])])
def test_a_model_that_thinks_too_long_loses_on_time(damier, options, flags):
    with ChatMock(lambda request: time.sleep(3) or first_legal(request)) as mock:
        row, game = play(damier, mock, *options, flags=SHORT + flags)
    assert (row["losses"], game["reason"], len(mock.requests)) == (1, "time", 1)


def test_a_wrong_key_model_or_url_is_found_before_the_first_game(damier, environment):
    environment["OPENAI_API_KEY"] = KEY
    with ChatMock(key=KEY) as mock, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for player, cause in [
            (f"llm,model=other:{mock.url}", "check the model's name"),
            (mock.player()[:-3], "/v1"),
            (mock.player("key-env=UNSET_KEY"), "UNSET_KEY, which key-env names, is not set"),
            (f"llm,model=mock:http://127.0.0.1:{closed.getsockname()[1]}", "cannot connect"),
        ]:
            said = failure(damier, player, "--timeout", "5s")
            assert "cannot play" in said and cause in said
        mock.key = "another"
        said = failure(damier, mock.player())
    assert "check the key in OPENAI_API_KEY" in said and "Bearer [key]" in said
    assert not mock.requests


def test_the_key_is_in_nothing_that_is_kept(damier, environment):
    environment |= {"MY_KEY": KEY + "\r\n", "ALL_PROXY": "http://127.0.0.1:1"}
    echo = script(f"Your key is {KEY}", first_legal, then=error(500, "x" * 310 + KEY))
    with ChatMock(echo, key=KEY) as mock:
        player = mock.player("key-env=MY_KEY", "retry-for=0")
        flags = ["--games", 1, "--pdn", "g.pdn", "--log", "logs", "--report", "pages"]
        done = damier.run("match", player, "random", *flags)
    files = [path.read_text() for path in damier.folder.rglob("*") if path.is_file()]
    kept = done.stdout + done.stderr + "".join(files)
    assert "Your key is [key]" in kept and "HTTP 500" in kept and KEY[:6] not in kept


@pytest.mark.parametrize("program", ["json:sh spy.sh", "course:sh spy.sh", "python:spy:Spy"])
def test_programs_inherit_the_key_only_in_a_run_without_a_model(damier, environment, program):
    environment["OPENAI_API_KEY"] = KEY
    (damier.folder / "spy.sh").write_text("env >> seen")
    (damier.folder / "spy.py").write_text("import os\nos.system('sh spy.sh')\nclass Spy: pass")
    with ChatMock() as mock:
        for other, is_inherited in [(mock.player(), False), ("random", True)]:
            damier.run("match", program, other, *SHORT)
            assert (KEY in (damier.folder / "seen").read_text()) == is_inherited


def test_request_fields_and_forms_of_url(damier):
    (damier.folder / "extra.json").write_text('{"stop": ["a", "b"], "seed": 1}', "utf-16")
    options = "Temperature=0.5, max-tokens=99,extra=extra.json,extra.seed=7,extra.user=ann"
    with ChatMock() as mock:
        damier.match(f"LLM,{options},model=mock:8b:{mock.url}/?v=1", "random", *SHORT)
        damier.match(f"llm,model=mock:{mock.url}/chat/completions", "random", *SHORT)
    expected = {"model": "mock:8b", "temperature": 0.5, "max_tokens": 99, "seed": 7, "user": "ann"}
    assert mock.requests[0].body.items() >= (expected | {"stop": ["a", "b"]}).items()


def test_a_server_that_wants_the_newer_limit_gets_it(damier):
    def answer(request):
        is_old = "max_tokens" in request.body
        return error(400, "Use 'max_completion_tokens' instead.") if is_old else "11-15"

    with ChatMock(answer, probe=answer) as mock:
        play(damier, mock, "max-tokens=99")
    assert mock.requests[-1].body["max_completion_tokens"] == 99


def test_a_template_is_the_whole_prompt_and_part_of_the_player(damier):
    template = damier.folder / "t.txt"
    template.write_text('\ufeff{side} in {variant}: {"move": 1}\r\nLegal moves: {legal_moves}\r\n')
    flags = [*SHORT, "--pdn", "g.pdn"]
    with ChatMock() as mock:
        play(damier, mock, "template=t.txt", flags=flags)
        play(damier, mock, "template=t.txt", "retry-for=1h", flags=[*flags, "--resume"])
        assert len(mock.requests) == 1
        template.write_text("{board}\nLegal moves: {legal_moves}")
        play(damier, mock, "template=t.txt", flags=[*flags, "--resume"])
    assert len(mock.requests) == 2
    assert mock.requests[0].text.startswith('Black in english: {"move": 1}\nLegal moves: 9-13, ')


def test_bad_options_are_named(damier):
    (damier.folder / "typo.txt").write_text("{bord}")
    (damier.folder / "moves.txt").write_text("{legal_moves}")
    with ChatMock() as mock:
        for player, cause in [
            ("llm,model=mock", "needs a model and a URL"),
            (f"llm:{mock.url}", "needs a model and a URL"),
            (mock.player().replace("//", "//ann:pw@"), "no user or password"),
            (mock.player() + ",tries=2", "all options before it"),
            (mock.player("temprature=1"), "has no option 'temprature'"),
            (mock.player("temperature=nan"), "a number from 0 to 5"),
            (mock.player("key-env=sk-1"), "not the key"),
            (mock.player("extra.n=2"), "the player's own"),
            (mock.player("extra=typo.txt"), "one JSON object"),
            (mock.player("template=none.txt"), "cannot use none.txt"),
            (mock.player("template=typo.txt"), "unknown placeholder {bord}"),
            (mock.player("template=moves.txt", "legal-moves=no"), "hides"),
        ]:
            assert cause in failure(damier, player)
    assert not mock.probes
