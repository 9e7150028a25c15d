"""The shards of `damier selfplay`, read as the manual says."""

import re
from pathlib import Path

import numpy as np

import draughts


def test_numpy_maps_a_shard_in_square_numbers(damier, tmp_path, monkeypatch):
    flags = ["--out", "data", "--variant", "international", "--positions", 3000, "--nodes", 100]
    assert damier.run("selfplay", *flags).returncode == 0
    monkeypatch.chdir(tmp_path)
    manual, names = (Path(__file__).parents[2] / "docs/training.md").read_text(), {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    records = names["records"]
    assert len(records) == 3000

    def squares(record, side):
        numbers = [n for n in range(1, 51) if int(record[side]) >> n - 1 & 1]
        return ",".join("K" * (int(record["kings"]) >> n - 1 & 1) + str(n) for n in numbers)

    for record in records:
        fen = f"{'WB'[record['turn']]}:W{squares(record, 'white')}:B{squares(record, 'black')}"
        routes = [move.square_list for move in draughts.Board.from_fen(fen).legal_moves]
        assert [(r[0] + 1, r[-1] + 1) for r in routes].count(tuple(record["best"])) == 1
    assert set(records["result"]) == {-1, 0, 1}
    assert np.corrcoef(records["score"].clip(-200, 200), records["result"])[0, 1] > 0.4
    assert np.corrcoef(records["target"], records["result"])[0, 1] > 0.4
