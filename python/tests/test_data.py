"""Shards and PDN files as batches."""

import pickle

import numpy as np
import pytest

from draughts import Board
from draughts.data import Dataset


@pytest.fixture
def shards(damier):
    flags = ["--out", "data", "--variant", "english", "--positions", 1500, "--nodes", 100]
    assert damier.run("selfplay", *flags).returncode == 0
    return damier.folder / "data"


def rows(batches):
    return [
        (*seen, action)
        for batch in batches
        for seen, action in zip(batch.observations, batch.actions, strict=True)
    ]


def test_each_epoch_has_every_position_once_in_a_new_order(shards):
    plain, shuffled = Dataset(shards, 400, shuffle=False), Dataset(shards, 256, seed=1)
    copy = pickle.loads(pickle.dumps(shuffled))
    first, second = rows(shuffled), rows(shuffled)
    assert len(first) == plain.positions == 1500 and len(plain) == 4
    assert first != second and sorted(first) == sorted(second) == sorted(rows(plain))
    assert rows(copy) == first
    batch = plain[0]
    assert batch.masks[np.arange(400), batch.actions].all()
    assert np.corrcoef(batch.values, batch.results)[0, 1] > 0.3


def test_a_pdn_file_gives_what_a_board_shows(tmp_path):
    path, moves = tmp_path / "game.pdn", ["32-28", "19-23", "28x19"]
    path.write_text('[GameType "20"]\n1. 32-28 19-23 2. 28x19 2-0')
    data, board = Dataset(path, shuffle=False, observation="planes"), Board()
    (batch,) = data
    for row, move in enumerate(moves):
        observations, masks = data.encoding.encode_many([board])
        np.testing.assert_array_equal(batch.observations[row], observations[0])
        np.testing.assert_array_equal(batch.masks[row], masks[0])
        assert str(data.encoding.decode(board, batch.actions[row])) == move
        board.push(move)
    assert list(batch.results) == [1, -1, 1] and np.isnan(batch.scores).all()


def test_a_cut_shard_and_another_variant_are_named(shards):
    other = shards.parent / "other.pdn"
    other.write_text('[GameType "20"]\n1. 32-28 *')
    with pytest.raises(ValueError, match=r"other\.pdn"):
        Dataset([shards, other])
    shard = next(shards.glob("*.shard"))
    shard.write_bytes(shard.read_bytes()[:-5])
    with pytest.raises(ValueError, match=shard.name):
        Dataset(shards)
