"""Levels 1 to 7 against those of release e2b6476: check.py DAMIER OLD_LEVEL [VARIANT...]."""

import json
import os
import shlex
import subprocess
import sys

GAMES = 2000
VARIANTS = (
    "checkers english international russian brazilian frisian frysk antidraughts breakthrough"
)

damier, old_level, *variants = sys.argv[1:]
failed = False
for variant in variants or VARIANTS.split():
    for level in range(1, 8):
        players = [f"engine:level={level}", f"json:{shlex.quote(old_level)} {variant} {level}"]
        options = f"--variant {variant} --games {GAMES} --openings random:4 --jobs {os.cpu_count()}"
        command = [damier, "match", *players, *options.split(), "--json"]
        games = json.loads(subprocess.check_output(command))["games"]
        points = sum({0: 1.0, None: 0.5, 1: 0.0}[game["winner"]] for game in games)
        faults = sum(game["message"] is not None for game in games)
        holds = len(games) == GAMES and not faults and 0.43 <= points / GAMES <= 0.57
        failed |= not holds
        verdict = "" if holds else f", {faults} faults: FAILED"
        print(f"{variant}, level {level}: {points / GAMES:.1%}{verdict}", flush=True)
sys.exit(failed)
