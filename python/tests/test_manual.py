"""The manual says what the product does."""

import json
import re
import shlex
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_tutorial_works_from_its_first_step_to_its_last(damier, host):
    hungry, careful, play = blocks("docs/tutorial.md", "python")
    (damier.folder / "bot.py").write_text(hungry + careful)
    lines = "".join(blocks("docs/tutorial.md", "sh")).replace("http://127.0.0.1:8032", host.url)
    *local, _serve, bridge = (shlex.split(line)[1:] for line in lines.splitlines())
    runs = [damier.run(*command, "--json") for command in local] + [damier.run(*bridge)]
    assert all(run.returncode == 0 and "loses" not in run.stderr for run in runs), runs
    _, weak, strong, match = (json.loads(run.stdout) for run in runs[:4])
    assert weak["rating"] < 300 < strong["rating"] - weak["rating"]
    assert match["players"][0]["points"] > 15
    (row,) = host.get("/api/leaderboard?gameId=checkers")["ratings"]
    assert row["name"] == "careful"

    script = [sys.executable, "-u", "-c", play.replace("8000", "0")]
    with subprocess.Popen(script, cwd=damier.folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"Damier" in direct.open(url).read()
        finally:
            server.send_signal(signal.SIGINT)


def test_the_view_in_the_manual_is_the_one_that_a_program_gets(damier):
    (shown,) = (block for block in blocks("docs/programs.md", "json") if "legalMoves" in block)
    view = json.loads(shown)
    program = "json,name=ann:sh -c 'head -n 1 > view.json'"
    damier.run("match", program, "random", "--games", "1", "--fen", view["fen"])
    assert json.loads((damier.folder / "view.json").read_text()) == view


def test_the_reference_is_that_of_the_docstrings(python):
    made = python(ROOT / "scripts/reference.py")
    assert made == (ROOT / "docs/python-reference.md").read_text("utf-8"), (
        "run scripts/reference.py"
    )


def test_every_link_leads_to_a_page_and_a_heading():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken
