"""samuel (GuiCheckers) as a `json:` player. Run it in samuel's environment: DEPTH TIMES_FILE.

It appends the processor time of each move that had a choice to TIMES_FILE.
"""

import json
import os
import re
import sys
import time
from pathlib import Path

from samuel import engine

answers = os.fdopen(os.dup(1), "w")
os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
data = Path(sys.prefix) / "share" / "samuel" / "data"
engine.init(*(str(data / name) for name in ("opening.gbk", "2pc.cdb", "3pc.cdb", "4pc.cdb")))
engine.setlevel(3, int(sys.argv[1]), 30)


def occupied(fen: str) -> set[int]:
    return set(map(int, re.findall(r"\d+", fen)))


for line in sys.stdin:
    view = json.loads(line)
    if view["result"]:
        break
    moves = view["legalMoves"]
    if len(moves) > 1:
        engine.setposfromFEN(view["fen"] + ".")
        began = time.process_time()
        engine.cmove("1" if view["yourColor"] == "dark" else "2")
        with Path(sys.argv[2]).open("a") as times:
            print(time.process_time() - began, file=times)
        before, after = occupied(view["fen"]), occupied(engine.getFEN())
        moves = [m for m in moves if before - {m["from"], *m["captures"]} | {m["to"]} == after]
    print(json.dumps({"type": "move", **moves[0]}), file=answers, flush=True)
