"""The public names of py-draughts, and what they give, against py-draughts itself."""

import functools
import importlib
import json
import re

import pytest

import peers
from draughts import Board, HubEngine
from draughts.engines.hub import EngineInfo, EngineParam

LIST_NAMES = """
import draughts, importlib, inspect, pkgutil
found = pkgutil.walk_packages(draughts.__path__, "draughts.")
for path in ["draughts", *(module.name for module in found if "._" not in module.name)]:
    for name, value in vars(importlib.import_module(path)).items():
        home = getattr(value, "__module__", getattr(value, "__name__", "draughts"))
        if home.startswith("draughts") and not name.startswith("_"):
            print(f"{path}:{name}")
            if inspect.isclass(value) and home == path:
                print(*(f"{path}:{name}.{own}" for own in vars(value) if own[0] != "_"))
"""

# As docs/python.md lists them.
LEFT_OUT = re.compile(
    r"""
    draughts.server.*
    | .*:TYPE_CHECKING
    | .*\.(negamax|quiescence_search|model_config)
    | draughts.move:Move.halfmove_clock
    | draughts.boards.standard:endgame_limits
    | draughts.boards.frisian:(\w+_\w+)
    | draughts.engines.simple:(IID_DEPTH|QS_MAX_DEPTH|TT_MAX_SIZE)
    | draughts.engines.turbo:([A-Z0-9_]+|advance_clock|pattern_indices|perft)
    """,
    re.VERBOSE,
)

EVALUATE = """
import json, sys
import draughts.utils
from draughts import *
from draughts.boards import american, frisian, russian, standard
from draughts.engines import simple, turbo
from draughts.engines.hub import *
from draughts.utils import *

def with_clock(board, plies):
    board.halfmove_clock = plies
    return board

def squares(module):
    return {name: value for name, value in sorted(vars(module).items()) if name[1:].isdigit()}

double = Board.from_fen("W:W32:B19,28").legal_moves
twins = Board.from_fen("W:WK4:B13,20,32,37").legal_moves
results = {}
for expression in sys.argv[1:]:
    try:
        results[expression] = repr(eval(expression))
    except ValueError:
        results[expression] = "ValueError"
print(json.dumps(results))
"""

EXPRESSIONS = [
    "[(squares(module), module.SQUARES) for module in (american, frisian, russian, standard)]",
    "american.ROW, frisian.ROW, standard.ROW",
    "draughts.models.STARTING_POSITION, draughts.models.SquareT(3)",
    "simple.CHECKMATE, simple.INF, simple.MAN_VALUE, simple.KING_VALUE",
    "[turbo.perft_from_board(Board(), depth) for depth in range(4)]",
    "BaseBoard.GAME_TYPE, BaseBoard.SQUARES_COUNT, BaseBoard.ROW_IDX, BaseBoard.VARIANT_NAME",
    "GameResult(game_number=1).termination",
    "HubEngine('engine').info, HubEngine('engine').params, HubEngine('engine').process",
    "SearchResult('32-28'), EngineParam('a', '1', 'int')",
    *(f"Board.parse_square({text!r}, 50)" for text in ("7", "K7-9", "", "0", "9-7", "49-51", "k7")),
    *(
        f"with_clock({board}, {plies}).{rule}"
        for board, rule, limit in [
            ("RussianBoard.from_fen('W:WK29,K30,K31:BK3')", "is_3_kings_vs_1_rule", 30),
            ("FrisianBoard.from_fen('W:WK26,K28:BK46')", "is_draw", 14),
            ("Board.from_fen('W:WK26,K28:BK1')", "is_5_moves_rule", 10),
        ]
        for plies in (limit - 1, limit)
    ),
    *(
        f"parse_hub_line({line!r})"
        for line in ("", "wait", 'id name="Scan 3" version=3.1 flag', 'info pv="32-28 1')
    ),
    "board_to_hub_position(Board.from_fen('B:W31,K2:B1,K50'))",
    "board_to_hub_position(RussianBoard())",
    *(
        f"hub_position_to_board({text!r}, FrisianBoard).fen"
        for text in ("BWb" + "e" * 46 + "wB", "BW", "X" + "e" * 50)
    ),
    "sorted(map(move_to_hub_notation, double + twins + Board().legal_moves))",
    *(
        f"parse_hub_move({text!r}, double)"
        for text in ("32x14x19x28", "32x14x28x19", " 32x14", "32-14", "32x23x14", "32x14x19", "32")
    ),
    "parse_hub_move('4x15x13x37x20', twins), parse_hub_move('4x15x13x20x32', twins)",
    "parse_hub_move('32x28', Board().legal_moves)",
    *(
        f"{table}({squares})"
        for table in (
            "get_diagonal_moves",
            "get_short_diagonal_moves",
            "generate_king_attack_tables",
            "generate_man_attack_tables",
        )
        for squares in (32, 50)
    ),
    "[list(map(sorted, rays)) for rays in get_vertical_and_horizontal_moves(50).values()]",
]


def has(name):
    module, path = name.split(":")
    try:
        functools.reduce(getattr, path.split("."), importlib.import_module(module))
    except AttributeError:
        return False
    return True


def test_every_public_name_is_there(python):
    names = python("-c", LIST_NAMES, interpreter=peers.program("py-draughts")).split()
    wanted = [name for name in names if not LEFT_OUT.fullmatch(name)]
    assert len(wanted) > 400
    # The fields of a dataclass without slots are attributes of its instances alone.
    assert [name for name in wanted if not has(name) and "BoardFeatures." not in name] == []


def test_the_names_give_the_same_values(python):
    theirs = python("-c", EVALUATE, *EXPRESSIONS, interpreter=peers.program("py-draughts"))
    assert json.loads(python("-c", EVALUATE, *EXPRESSIONS)) == json.loads(theirs)


def test_straight_rays_start_at_the_nearest_square():
    from draughts.utils import get_short_vertical_and_horizontal_moves as nearest_two

    assert nearest_two(50)[24] == [[14, 4], [], [34, 44], [23, 22]]


def test_a_deep_perft_has_the_published_count():
    from draughts.engines.turbo import perft_from_board

    assert perft_from_board(Board(), 8) == 6_483_961


def test_a_man_on_its_last_row_is_refused_in_the_words_of_py_draughts():
    with pytest.raises(ValueError, match="promotion square"):
        Board.from_fen("W:W3:B20")


def test_a_hub_engine_tells_who_it_is():
    lines = [
        'id name="A b" version=1 colour=red',
        'param name=variant value=normal type=enum values="normal frisian"',
        "param name=tt-size value=24 type=int min=16 max=30",
        "param name=bare",
        "wait",
        "ready",
    ]
    with HubEngine(["sh", "-c", 'printf "%s\\n" "$@"; grep -q quit', "sh", *lines]) as engine:
        assert engine.process is not None
    assert engine.process is None
    assert engine.info == EngineInfo("A b", "1")
    assert engine.params == {
        "variant": EngineParam("variant", "normal", "enum", values=["normal", "frisian"]),
        "tt-size": EngineParam("tt-size", "24", "int", "16", "30"),
        "bare": EngineParam("bare", "", "string"),
    }
