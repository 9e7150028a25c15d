"""From zips of the Python, Java and C++ starter kits to the report: contest.py [ENTRIES...]."""

import json
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import peers

KITS = [next((peers.ROOT / "examples/json").glob(f"*.{kind}")) for kind in ("py", "java", "cpp")]
damier = peers.damier()

for entries in map(int, sys.argv[1:] or ["30", "60"]):
    with tempfile.TemporaryDirectory() as folder:
        hand_ins = Path(folder, "handins")
        hand_ins.mkdir()
        for number in range(entries):
            with zipfile.ZipFile(hand_ins / f"student {number}.zip", "w") as hand_in:
                kit = KITS[number % len(KITS)]
                hand_in.write(kit, f"homework/{kit.name}")
        began = time.perf_counter()
        results = json.loads(peers.output(damier, "contest", "run", hand_ins, "--json"))
        seconds = time.perf_counter() - began
    rated = sum(entry["rating"] is not None for entry in results["entries"])
    faults = sum(game["message"] is not None for game in results["games"])
    print(f"{rated} entries rated, {len(results['games'])} games, {faults} faults: {seconds:.0f} s")
