"""What a run does with a language model: outages, budgets, resuming, and its results."""

import csv
import json
import signal
import subprocess
import threading

import pytest
from chat_mock import ChatMock, Say, error, first_legal, script

import draughts

SHORT = ["--games", 2, "--max-plies", 12]
SAVED = [*SHORT, "--pdn", "games.pdn"]
ONE_TURN = ["--games", 1, "--max-plies", 1]
DOWN = error(503, "overloaded")
HASTY = "retry-for=1ms"


def results(damier, *arguments, status=0):
    done = damier.run(*arguments, "--json")
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout), done.stderr


def second_try(request):
    return first_legal(request) if request.tries else "1-32"


def untimed(found):
    players = [{k: v for k, v in own.items() if "seconds" not in k} for own in found["players"]]
    return found | {"players": players}


def asked(requests):
    return [request.body["messages"] for request in requests]


@pytest.mark.parametrize("answered", [5, 15])
def test_an_outage_voids_the_game_and_no_answer_is_asked_twice(damier, answered):
    with ChatMock(script(*[second_try] * answered, then=DOWN)) as mock:
        match = ["match", mock.player(HASTY), "random"]
        found, said = results(damier, *match, *SAVED, status=1)
        assert "overloaded" in said and "--resume" in said and "overloaded" in found["stopped"]
        assert (found["games"][-1]["reason"], found["games"][-1]["winner"]) == ("void", None)
        model = found["players"][0]
        assert (model["losses"], model["prompt_tokens"]) == (0, 100 * answered)

        del mock.requests[answered:]
        mock.answer = second_try
        resumed, _ = results(damier, *match, *SAVED, "--resume", "--report", "pages")
        in_two_runs, mock.requests = mock.requests, []
        whole, said = results(damier, *match, *SHORT, "--seed", found["seed"])
    assert "without --pdn" in said
    assert untimed(resumed) == untimed(whole)
    assert asked(in_two_runs) == asked(mock.requests)
    assert not (damier.folder / "games.pdn.turns").exists()
    [page] = (damier.folder / "pages").glob("player-1*")
    assert page.read_text().count("<summary>Ply") == len(in_two_runs)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_run_keeps_the_refused_tries_of_its_last_turn(damier, how):
    waiting, killed = threading.Event(), threading.Event()

    def stall(_):
        waiting.set()
        killed.wait(60)
        return DOWN

    with ChatMock(script(*[second_try] * 5, stall, then=second_try)) as mock:
        match = ["match", mock.player(), "random", *SAVED]
        with damier.start(*match, stdout=subprocess.DEVNULL) as process:
            assert waiting.wait(60)
            process.send_signal(how)
        killed.set()
        [file] = (damier.folder / "games.pdn.turns").iterdir()
        file.write_text(file.read_text() + '\n{"version":1,"turn":{"pl')
        found, _ = results(damier, *match, "--resume")
    assert asked(mock.requests)[5] == asked(mock.requests)[6]
    model = found["players"][0]
    assert (model["moves"], model["refused"], len(mock.requests)) == (12, 12, 25)


def test_a_resumed_game_has_its_clock(damier):
    with ChatMock(script(first_legal, then=DOWN)) as mock:
        match = ["match", mock.player(HASTY), "random", *SAVED, "--clock", "1m"]
        results(damier, *match, status=1)
        [file] = (damier.folder / "games.pdn.turns").iterdir()
        lines = [json.loads(line) for line in file.read_text().splitlines() if line]
        lines[0]["turn"]["report"]["micros"] = 59_999_999
        file.write_text("\n".join(map(json.dumps, lines)))
        mock.answer = first_legal
        found, _ = results(damier, *match, "--resume")
    assert (found["games"][0]["reason"], found["games"][0]["plies"]) == ("time", 2)


def test_back_off_is_off_the_clock(damier):
    with ChatMock(script(error(429, headers={"Retry-After": 3}))) as mock:
        found, _ = results(damier, "match", mock.player(), "random", *ONE_TURN, "--clock", "2s")
    assert found["games"][0]["plies"] == 1 and 0 < found["players"][0]["seconds"] < 2


def test_other_games_stop_at_their_next_move(damier):
    with ChatMock(script(first_legal, first_legal, error(401, "revoked"))) as mock:
        match = ["match", mock.player(), "random", "--games", 20, "--jobs", 4]
        found, said = results(damier, *match, status=1)
    assert "revoked" in said and {game["reason"] for game in found["games"]} == {"void"}


@pytest.mark.parametrize("command", [["match", "random"], ["rate"]])
def test_a_budget_stops_the_run_cleanly_and_counts_this_run_alone(damier, command):
    with ChatMock() as mock:
        run = [command[0], mock.player(), *command[1:], *SAVED]
        found, said = results(damier, *run, "--max-tokens", 300)
        assert len(mock.requests) == 3 and "330" in found["stopped"] and "--resume" in said
        results(damier, *run, "--max-tokens", 200, "--resume")
        assert len(mock.requests) == 5
        found, _ = results(damier, *run, "--resume")
    model = found.get("players", [found])[0]
    assert "stopped" not in found and model["moves"] == len(mock.requests)
    assert model["completion_tokens"] == 10 * model["moves"] and model["mean_loss"] >= 0


def test_results_have_the_kinds_and_the_transcripts(damier):
    markup = "<script>alert(1)</script> é" * 1000
    wrong = ["1-32", markup, Say("I think", finish="length"), "", Say(finish="content_filter")]
    kinds = {"illegal": 1, "unreadable": 1, "ambiguous": 0, "cut_off": 1, "empty": 1, "filtered": 1}
    files = ["--csv", "r.csv", "--report", "pages", "--log", "logs"]
    with ChatMock(script(*wrong)) as mock:
        match = ["match", mock.player("tries=6"), "random", *ONE_TURN]
        found, _ = results(damier, *match, *files)
        mock.answer = script(*wrong)
        table = damier.run(*match).stdout
    model, other = found["players"]
    assert (model["refusals"], model["refused"], model["prompt_tokens"]) == (kinds, 5, 600)
    assert "mean_loss" in model and "mean_loss" not in other
    assert "1 illegal, 1 unreadable, 1 cut off, 1 empty, 1 filtered" in table and " 600 " in table
    with (damier.folder / "r.csv").open(encoding="utf-8-sig") as file:
        [row] = [row for row in csv.DictReader(file) if row["name"] == model["name"]]
    assert {kind: int(row[kind]) for kind in kinds} == kinds and row["completion_tokens"] == "60"
    own, others = [page.read_text() for page in sorted(damier.folder.glob("pages/player-*"))]
    assert "&lt;script&gt;alert" in own and "<script>alert" not in own and "bytes left out" in own
    assert "I think" in own and "I think" not in others
    [log] = (damier.folder / "logs").iterdir()
    assert markup in log.read_text() and "Legal moves" in log.read_text()


def test_a_resumed_game_keeps_its_log(damier):
    with ChatMock(script("my first answer", then=DOWN)) as mock:
        match = ["match", mock.player(HASTY), "random", *ONE_TURN, "--pdn", "g.pdn", "--log", "l"]
        results(damier, *match, status=1)
        mock.answer = first_legal
        results(damier, *match, "--resume")
    [log] = (damier.folder / "l").iterdir()
    assert "my first answer" in log.read_text()


def test_play_and_python_end_with_the_cause(damier):
    with ChatMock(lambda _: DOWN) as mock:
        done = damier.run("play", mock.player(HASTY), "--side", "second")
        assert done.returncode == 1 and "overloaded" in done.stderr and "wins" not in done.stdout
        with pytest.raises(ConnectionError, match="overloaded"):
            draughts.rate(mock.player(HASTY), games=2)


def test_a_bridge_ends_with_the_cause_and_does_not_resign(damier, host):
    with ChatMock(lambda _: DOWN) as mock:
        done = damier.run("bridge", host.url, mock.player(HASTY, "name=m"), "--against", "random")
    assert done.returncode == 1 and "overloaded" in done.stderr
    match_id = done.stdout.split("/game/")[1].split()[0]
    assert host.get(f"/api/matches/{match_id}")["result"] is None


def test_where_a_model_cannot_play(damier, host):
    with ChatMock() as mock:
        for arguments, words in [
            (["match", mock.player(), "random", "--ray"], "not --ray"),
            (["match", "greedy", "random", "--max-tokens", 5], "llm: players"),
            (["contest", "run", ".", "--benchmark", mock.player()], "built-in"),
            (["bridge", host.url, "random", "--against", mock.player()], "cannot play here"),
        ]:
            done = damier.run(*arguments)
            assert done.returncode != 0 and words in done.stderr
    assert not mock.requests
