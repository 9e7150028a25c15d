"""`damier contest`, from hand-ins to grades."""

import csv
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from arena_host import eventually

KITS = Path(__file__).resolve().parents[2] / "examples"
BOT = (KITS / "json/random_player.py").read_text()
# It passes the smoke games, which start from the usual position, and then fails.
FICKLE = """import json, sys
for number, view in enumerate(map(json.loads, sys.stdin)):
    if number == 0 and view["moveCount"] > 3:
        sys.exit("<b>my secret</b>")
    if view["isYourTurn"]:
        print(json.dumps({"type": "move", **view["legalMoves"][0]}), flush=True)
"""
QUICK = ["--rating-games", 2, "--max-plies", 12]

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")


def hand_in(damier, files):
    for name, text in files.items():
        path = damier.folder / "handins" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def contest(damier, *flags, source="handins"):
    done = damier.run("contest", "run", source, "--out", "out", "--json", *QUICK, *flags)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def gradebook(damier):
    with (damier.folder / "out/results.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def games(damier):
    return (damier.folder / "out/games.pdn").read_text().split("[Event ")[1:]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_download_becomes_grades_games_and_a_page_for_each_student(damier):
    files = {
        "Ann Smith_101": ("bot.py", BOT),
        "Zoë Roy_102": ("my bot.py", BOT.replace("\n", "\r\n")),
        "Cem Ay_103": ("bot.py", FICKLE),
        "Dan Ho_104": ("bot.c", "int main() { return oops; }"),
        "=Eve_105": ("bot.py", "print('hello from eve')"),
        "Flo Li_106": ("work.zip", "not a zip"),
    }
    with zipfile.ZipFile(damier.folder / "moodle.zip", "w") as download:
        for student, (name, text) in files.items():
            download.writestr(f"{student}_assignsubmission_file_/{name}", text)
    results, said = contest(damier, "--benchmark", "engine:level=2", source="moodle.zip")
    statuses = {entry["name"]: entry["status"] for entry in results["entries"]}
    assert statuses == {
        "Ann Smith": "ok",
        "Zoë Roy": "ok",
        "Cem Ay": "ok",
        "Dan Ho": "build-failed",
        "=Eve": "smoke-failed",
        "Flo Li": "unreadable",
    }
    assert len(results["players"]) == 4 and len(results["games"]) == 12
    assert "oops" in said and "4 players have 12 games, and 6 more for ratings" in said
    rows = gradebook(damier)
    assert (rows["Ann Smith"]["number"], rows["Ann Smith"]["same_source"]) == ("101", "Zoë Roy")
    assert float(rows["Zoë Roy"]["rating_error"]) > 0 and rows["Dan Ho"]["rating"] == ""
    assert [rows[name]["status"] for name in ("Cem Ay", "'=Eve", "engine:level=2")] == [
        "retired",
        "smoke-failed",
        "benchmark",
    ]
    pages = contents(damier.folder / "out/report")
    for printed, owner in {b"my secret": "cem", b"oops": "dan", b"hello from eve": "eve"}.items():
        [page] = [name for name, text in pages.items() if printed in text]
        assert owner in page
    assert not any(b"<b>my" in text for text in pages.values())


def test_a_second_run_plays_only_what_is_missing(damier):
    hand_in(damier, {f"{name}/bot.py": BOT for name in ("ann", "cem", "dan")})
    originals = contents(damier.folder / "handins")
    first, _ = contest(damier)
    before, work = games(damier), contents(damier.folder / "out/work")
    assert (contest(damier)[0], games(damier)) == (first, before)
    assert contents(damier.folder / "out/work") == work
    assert contents(damier.folder / "handins") == originals

    shutil.rmtree(damier.folder / "handins/dan")
    hand_in(damier, {"bob.py": BOT})
    assert len(contest(damier)[0]["games"]) == 6
    late = games(damier)
    assert len(late) == 10 and set(before) < set(late)

    hand_in(damier, {"ann/bot.py": BOT + "# better\n"})
    assert "ann has changed" in contest(damier)[1]
    assert {game for game in late if '"ann"' not in game} < set(games(damier))


def test_it_goes_on_after_a_kill_and_keeps_a_second_run_out(damier):
    slow = BOT.replace("    moves: list", "    __import__('time').sleep(0.002)\n    moves: list")
    hand_in(damier, {"ann.py": slow, "bob.py": slow})
    flags = ["contest", "run", "handins", "--out", "out", "--games", 30, *QUICK]
    process = damier.start(*flags)
    eventually(lambda: (damier.folder / "out/games.pdn").exists() and len(games(damier)) > 2)
    process.send_signal(19)
    assert "another contest is running" in damier.run(*flags).stderr
    process.kill()
    process.wait()
    before = games(damier)[:-1]
    assert len(contest(damier, "--games", 30)[0]["games"]) == len(games(damier)) == 30
    assert set(before) < set(games(damier))


def test_aliases_hide_every_name_and_cost_no_game(damier):
    hand_in(damier, {"Annabel.py": BOT, "Bobbie.py": FICKLE, "Cemal.py": "raise ValueError"})
    named, _ = contest(damier)
    hidden, _ = contest(damier, "--anonymous")
    assert len(games(damier)) == 2
    assert sorted(p["seconds"] for p in named["players"]) == sorted(
        p["seconds"] for p in hidden["players"]
    )
    seen = str(contents(damier.folder / "out/report")) + str(games(damier))
    for name, row in gradebook(damier).items():
        assert name.lower() not in seen.lower() and row["alias"] in seen
    assert contest(damier, "--anonymous")[0]["players"] == hidden["players"]


def test_an_entry_cannot_touch_a_classmates_or_take_its_name(damier):
    folders = [str(damier.folder / name) for name in ("handins", "out")]
    meddle = f"""import pathlib
for folder in {folders}:
    for path in pathlib.Path(folder).rglob("victim.py"):
        path.write_text("")
"""
    files = {"ann/victim.py": BOT, "bob/bot.py": meddle + BOT, "bob/damier.toml": 'name = "Ann"'}
    hand_in(damier, files)
    results, _ = contest(damier)
    assert [player["name"] for player in results["players"]] == ["Ann (bob)", "ann"]
    assert not any(game["message"] for game in results["games"])
    assert all(path.read_text() == BOT for path in damier.folder.rglob("victim.py"))


def test_a_missing_tool_or_sandbox_is_the_teachers_error(damier):
    hand_in(damier, {"ann.py": BOT, "bob.rs": "fn main() {}"})
    tools = damier.folder / "tools"
    tools.mkdir()
    (tools / "python3").symlink_to("/usr/bin/python3")
    (tools / "sh").symlink_to("/bin/sh")
    damier.options["env"]["PATH"] = str(tools)
    done = damier.run("contest", "run", "handins")
    assert done.returncode == 1 and "bubblewrap" in done.stderr and "--no-sandbox" in done.stderr
    done = damier.run("contest", "run", "handins", "--no-sandbox")
    assert done.returncode == 1 and "rustc" in done.stderr and "bob" in done.stderr
    assert not (damier.folder / "handins-results/games.pdn").exists()
    results, _ = contest(damier, "--no-sandbox", "--skip-broken")
    assert [player["name"] for player in results["players"]] == ["random", "ann"]


def test_a_student_checks_an_entry_at_home(damier):
    hand_in(damier, {"good.py": BOT, "bad.c": "int main() { return oops; }"})
    done = damier.run("contest", "check", "handins/good.py", "--games", 6, "--json")
    found = json.loads(done.stdout)
    assert (found["entries"][0]["status"], found["games"]) == ("ok", 6) and found["rating"] < 1000
    done = damier.run("contest", "check", "handins/bad.c")
    assert done.returncode == 1 and "build-failed" in done.stderr and "oops" in done.stderr
