"""Play international draughts against the engine in the browser."""

import argparse

from draughts import AlphaBetaEngine, Board, Server

parser = argparse.ArgumentParser("python -m draughts.server", description=__doc__)
parser.add_argument("--host", default="127.0.0.1")
parser.add_argument("--port", type=int, default=8000)
parser.add_argument("--depth", type=int, default=6)
options = parser.parse_args()
try:
    server = Server(Board(), black_engine=AlphaBetaEngine(options.depth))
    server.run(host=options.host, port=options.port)
except (OSError, ValueError) as error:
    parser.exit(1, f"error: {error}\n")
