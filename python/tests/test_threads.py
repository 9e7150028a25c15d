"""Native calls on threads that are stopped, or that outlive the interpreter."""

import subprocess
import sys
import threading

import pytest

from draughts import AlphaBetaEngine, Benchmark, HubEngine
from draughts.mcts import MCTSAgent

# `linger` never returns, and asks for the GIL while `Slow` holds the interpreter in its exit.
DAEMON = """
import gc, sys, threading, time
from draughts import *

inside = threading.Event()

def linger(*_):
    inside.set()
    while True:
        time.sleep(0.001)

class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)

class Evaluating(AlphaBetaEngine):
    evaluate = linger

class Initializing(Board):
    __init__ = linger

class Index:
    __index__ = linger

class Collected:
    __del__ = linger

def collect_in(call):
    kept = []
    gc.collect()
    cycle = Collected()
    cycle.self = cycle
    del cycle
    while True:
        kept.append(call())

board = Board()
threading.Thread(target=lambda: {call}, daemon=True).start()
inside.wait()
sys.modules["slow"] = Slow()
"""


@pytest.mark.parametrize(
    "call",
    [
        "Evaluating().get_best_move(board)",
        "Initializing.from_fen(board.fen)",
        "board.index_to_move(Index())",
        "board[Index()]",
        "Move(map(linger, 'x'))",
        "Move.from_uci('32-28', map(linger, 'x'))",
        "collect_in(board.copy)",
        "collect_in(board.features)",
        "(inside.set(), AlphaBetaEngine(60).get_best_move(board))",
        "(inside.set(), HubEngine('sleep 60').start())",
    ],
)
def test_python_exits_cleanly_with_a_daemon_thread_in_a_native_call(call):
    command = [sys.executable, "-c", DAEMON.format(call=call)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")


def test_an_error_can_be_raised_while_python_exits(python):
    script = """
import os, sys, draughts
class Last:
    def __del__(self, board=draughts.Board(), write=os.write, error=IndexError):
        try:
            board.pop()
        except error:
            write(1, b"raised")
sys.modules["last"] = Last()
"""
    assert python("-c", script) == "raised"


class Counter(AlphaBetaEngine):
    def evaluate(self, board):
        return board.features().material_balance


@pytest.mark.parametrize(
    "slow",
    [
        Counter(60),
        AlphaBetaEngine(60),
        MCTSAgent(simulations=1_000_000),
        HubEngine(["sh", "-c", "echo wait; echo ready; sleep 600"], depth_limit=1),
    ],
    ids=["evaluate", "native", "mcts", "hub"],
)
def test_a_search_that_runs_out_of_time_is_stopped(slow):
    if isinstance(slow, HubEngine):
        slow.start()
    before = set(threading.enumerate())
    stats = Benchmark(slow, AlphaBetaEngine(1), games=1, move_time=0.1).run()
    assert stats.results[0].reason == "time"
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()
