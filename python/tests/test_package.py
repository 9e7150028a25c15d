import itertools
import json
import random
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import draughts
import peers

ROOT = peers.ROOT
VARIANTS = [
    "Standard",
    "American",
    "Frisian",
    "Frysk",
    "Russian",
    "Brazilian",
    "Antidraughts",
    "Breakthrough",
]


@pytest.mark.parametrize("variant", VARIANTS)
def test_random_games_agree_with_py_draughts(variant, python):
    arguments = (Path(__file__).with_name("observe.py"), f"{variant}Board", 12)
    theirs = python(*arguments, interpreter=peers.program("py-draughts")).splitlines()
    ours = python(*arguments).splitlines()
    assert len(ours) > 300
    for own, other in zip(ours, theirs, strict=True):
        assert json.loads(own) == json.loads(other)


# Each peer reads FENs, and prints the ends and the captures of every move, by our square indices.
PY_DRAUGHTS = """
import json, sys, draughts
for fen in sys.stdin:
    moves = draughts.AmericanBoard.from_fen(fen).legal_moves
    print(json.dumps([[m.square_list, m.captured_list] for m in moves]))
"""
PYDRAUGHTS = """
import json, re, sys, draughts
def name(number):
    return "abcdefgh"[(int(number[0]) - 1) % 8] + str(8 - (int(number[0]) - 1) // 8)
def indices(numbers):
    return [(number - 1) ^ 56 for number in numbers]
for fen in sys.stdin:
    moves = draughts.Board("turkish", re.sub(r"\\d+", name, fen.strip())).legal_moves()
    print(json.dumps([[indices(m.steps_move), indices(m.captures)] for m in moves]))
"""


def beside(peer, script, board_class, games, python):
    """Each position of seeded random games, with the routes and captures that a peer lists."""
    boards, rng = [], random.Random(1)
    for _ in range(games):
        board = board_class()
        while not board.game_over:
            boards.append(board.copy())
            board.push(rng.choice(board.legal_moves))
    fens = "".join(board.fen.split('"')[1] + "\n" for board in boards)
    lines = python("-c", script, interpreter=peers.program(peer), input=fens).splitlines()
    assert len(boards) > 300
    return zip(boards, map(json.loads, lines), strict=True)


def agrees(board, theirs):
    ours = [(move.square_list, move.captured_list) for move in board.legal_moves]
    ours, theirs = (
        {(route[0], route[-1], *sorted(captures)) for route, captures in moves}
        for moves in (ours, theirs)
    )
    return ours == theirs


def test_casual_games_agree_with_py_draughts(python):
    for board, theirs in beside("py-draughts", PY_DRAUGHTS, draughts.CasualBoard, 20, python):
        assert agrees(board, theirs), board.fen


def slides_through_a_piece(board, route, captures):
    standing = set(np.flatnonzero(board.position)) - {route[0]}
    for (start, end), victim in itertools.zip_longest(itertools.pairwise(route), captures):
        standing.discard(victim)
        low, high = sorted((start, end))
        if standing.intersection(range(low, high + 1, 8 if high - low >= 8 else 1)):
            return True
    return False


def test_turkish_games_agree_with_pydraughts_unless_its_king_slides_through_a_piece(python):
    with_kings = 0
    for board, theirs in beside("pydraughts", PYDRAUGHTS, draughts.TurkishBoard, 10, python):
        if not any(slides_through_a_piece(board, *move) for move in theirs):
            assert agrees(board, theirs), board.fen
            with_kings += 2 * board.turn.value in board.position
    assert with_kings > 30


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("first_agent", "Black wins"),
        ("greedy_agent", r"GreedyAgent win rate: (9\d|100)\."),
        ("neural_agent", r"Result: \d+-\d+-\d+"),
        ("mcts_agent", r"MctsAgent win rate: (9\d|100)\."),
        ("features_and_symmetry", "Same tensor: True\nSame mask: True"),
    ],
)
def test_examples_run(name, words, python):
    output = python(ROOT / "examples" / f"{name}.py")
    assert re.search(words, output) and "failed" not in output


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_snippets_of_the_manual_run(page, python, tmp_path):
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert snippets
    (tmp_path / "page.py").write_text("\n".join(snippets), "utf-8")
    assert "failed" not in python("page.py", cwd=tmp_path)


def test_every_submodule_of_py_draughts_is_there(python):
    script = """
from draughts import *
import draughts.utils, draughts.benchmark, draughts.engines.alpha_beta
from draughts.boards.base import BaseBoard, BoardFeatures, Color, Figure, Move
from draughts.boards.frysk import Board as Frysk
from draughts.models import EMPTY, FIGURE_REPR, KING, MAN
print(issubclass(Frysk, FrisianBoard), Board is StandardBoard, len(STANDARD_OPENINGS))
"""
    assert python("-c", script) == "True True 13\n"


def test_importing_loads_numpy_and_the_standard_library_alone(python):
    script = """
import sys, numpy
before = set(sys.modules)
import draughts
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    assert python("-c", script) == "draughts\n"


def test_a_million_calls_leak_nothing(python):
    script = """
import resource, sys, draughts
board = draughts.Board.from_fen("W:W32,33:B28,1")
def work(rounds):
    for index in range(rounds):
        twin = board.copy()
        twin.push(twin.legal_moves[0])
        twin.legal_moves, twin.pop(), twin.turn
        if index % 10 == 0:
            twin.features(), twin.to_tensor(), twin.fen
            try:
                twin.pop()
            except IndexError:
                pass
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak, sys.getallocatedblocks(), sys.getrefcount(draughts.Board)
(peak, blocks, references), after = work(1000), work(1_000_000)
print(after[0] < 1.05 * peak, after[1] < blocks + 100, after[2] == references)
"""
    assert python("-c", script) == "True True True\n"


def test_the_wheel_has_the_command(python, tmp_path):
    command = Path(sys.executable).with_name("damier")
    output = python("perft", 3, "--json", interpreter=command, cwd=tmp_path)
    assert json.loads(output)["nodes"] == 302
