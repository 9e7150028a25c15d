"""An engine of py-draughts as a JSON player of `international`. Arguments: NAME DEPTH."""

import json
import sys

import draughts

engine = getattr(draughts, sys.argv[1])(depth_limit=int(sys.argv[2]))
for view in map(json.loads, sys.stdin):
    if view["isYourTurn"]:
        move = engine.get_best_move(draughts.StandardBoard.from_fen(view["fen"]))
        origin, *_, target = (square + 1 for square in move.square_list)
        captures = [square + 1 for square in move.captured_list]
        action = {"type": "move", "from": origin, "to": target, "captures": captures}
        print(json.dumps(action), flush=True)
