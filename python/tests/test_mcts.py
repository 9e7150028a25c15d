"""Tree search, with playouts and with networks made of NumPy."""

import pickle

import numpy as np
import pytest

from draughts import Benchmark, CheckersBoard
from draughts.env import VecEnv
from draughts.mcts import MCTS, MCTSAgent


def material(observations, masks):
    lead = observations[:, :64].sum(axis=1) - observations[:, 64:].sum(axis=1)
    return np.where(masks, 0.0, -np.inf), np.tanh(lead / 3)


@pytest.mark.parametrize("network", [None, material])
def test_it_finds_a_win_and_counts_every_simulation(network):
    env = VecEnv("checkers", 3, fen="B:W29:BK18,K17", seed=1)
    search = MCTS(env, network, simulations=600, seed=1)
    visits, values = search.search()
    assert list(visits.sum(axis=1)) == [600] * 3 and not visits[~env.observe()[1]].any()
    assert (values > 0.7).all()
    assert np.array_equal(np.isnan(search.action_values()), visits == 0)
    assert (np.nanmax(search.action_values(), axis=1) > values).all()


@pytest.mark.parametrize("network", [None, material])
def test_it_beats_a_random_player(network):
    env = VecEnv("checkers", 20, seed=1, opponent="random")
    search, results = MCTS(env, network, simulations=60, seed=1), []
    while len(results) < 20:
        _, _, rewards, dones, _ = env.step(search.search()[0].argmax(axis=1))
        results += list(rewards[dones])
    assert np.mean(results) > 0.8


def test_priors_steer_it_and_noise_spreads_it():
    def stubborn(_, masks):
        return 30.0 * np.eye(masks.shape[1])[masks.argmax(axis=1)], np.zeros((len(masks), 1))

    env = VecEnv("international", 8)
    visits, _ = MCTS(env, stubborn, simulations=50).search()
    assert (visits[:, env.observe()[1][0].argmax()] == 50).all()
    noisy, _ = MCTS(env, stubborn, simulations=50, noise=0.9, seed=1).search()
    assert len(np.unique(noisy, axis=0)) == 8


def test_the_tree_is_reused_and_leaves_come_in_batches():
    env, sizes = VecEnv("checkers", 5), []
    search = MCTS(
        env, lambda *batch: sizes.append(len(batch[0])) or material(*batch), simulations=40
    )
    first, _ = search.search()
    assert sizes == [5] * 41
    env.step(first.argmax(axis=1))
    assert np.array_equal(search.search()[0].sum(axis=1), first.max(axis=1) - 1 + 40)
    search.clear()
    assert (search.search()[0].sum(axis=1) == 40).all()


def test_a_seed_gives_the_same_search_on_any_threads():
    searches = (
        MCTS(VecEnv("frisian", 9, threads=n), simulations=30, noise=0.3, seed=2) for n in (1, 3)
    )
    assert np.array_equal(*(search.search()[0] for search in searches))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda logits, values: values.put(2, np.nan), "game 2: .*value NaN"),
        (lambda logits, values: logits[3].fill(np.nan), "game 3: .*logit NaN"),
        (lambda logits, values: logits[1].fill(-np.inf), "game 1: .*every legal action"),
        (lambda logits, values: setattr(logits, "shape", (-1,)), r"games 0 to 3: .*not \(4, 170\)"),
        (lambda logits, values: 1 / 0, "games 0 to 3: .*ZeroDivisionError"),
    ],
)
def test_a_bad_network_names_the_game_and_spoils_nothing(spoil, message):
    def network(*batch):
        answer = material(*batch)
        spoil(*answer)
        return answer

    env = VecEnv("checkers", 4)
    search = MCTS(env, network, simulations=20)
    with pytest.raises((ValueError, RuntimeError), match=message):
        search.search()
    search.network = material
    assert not env.plies.any()
    assert np.array_equal(search.search()[0], MCTS(env, material, simulations=20).search()[0])


def test_the_agent_plays_boards():
    strong, weak = MCTSAgent(material, simulations=100), MCTSAgent(simulations=1, seed=1)
    assert Benchmark(strong, weak, CheckersBoard, 4, seed=1, verbose=False).run().e1_wins >= 3
    with pytest.raises(ValueError, match="no legal move"):
        strong.select_move(CheckersBoard.from_fen("B:W18:B"))


WIDE = "W:WK28,K33,K39,K44,K47,K48:B1,2,K5"


@pytest.mark.parametrize("fen", [None, WIDE])
def test_visits_follow_the_softmax_where_exploration_is_all(fen):
    env = VecEnv("international", 1, fen=fen)
    (mask,) = env.observe()[1]
    logits = np.random.default_rng(1).normal(size=(1, len(mask)))
    search = MCTS(env, lambda *_: (logits, [0.0]), simulations=3000, exploration=1e6)
    shares = mask * np.exp(logits[0])
    assert np.abs(search.search()[0][0] - 3000 * shares / shares.sum()).max() < 3


@pytest.mark.parametrize("variant", ["checkers", "russian", "international", "frisian"])
def test_a_reused_tree_holds_the_legal_moves_and_shows_real_positions(variant):
    def network(observations, masks):
        assert (observations.reshape(len(masks), 4, -1).sum(axis=1) <= 1).all()
        return np.zeros(masks.shape), np.zeros(len(masks))

    env = VecEnv(variant, 20, seed=1)
    search, masks = MCTS(env, network, simulations=80, exploration=1e6), env.observe()[1]
    for _ in range(120):
        assert np.array_equal(search.search()[0] > 0, masks)
        masks = env.step(env.sample())[1]


class Slotted(MCTSAgent):
    __slots__ = ("notes",)


def test_a_copy_of_an_agent_keeps_its_slots_and_drops_its_trees():
    agent = Slotted(simulations=10, seed=1)
    agent.notes = ["x"]
    move = agent.select_move(CheckersBoard())
    twin = pickle.loads(pickle.dumps(agent))
    assert (twin.notes, twin.select_move(CheckersBoard())) == (["x"], move)
