"""Gumbel search, batches of leaves, and a network in an ONNX file as a player."""

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper, save

from draughts import EnglishBoard
from draughts.env import Encoding, VecEnv
from draughts.mcts import MCTS, GumbelMCTS
from draughts.onnx import OnnxAgent

# 14-18 loses the last man, and 14-17 does not.
ONE_MOVE_LOSES = "B:W23:B14"


def uniform(observations, masks):
    return np.zeros(masks.shape, np.float32), np.zeros(len(masks), np.float32)


def test_gumbel_improves_on_a_uniform_policy_with_few_simulations():
    env = VecEnv("english", 16, fen=ONE_MOVE_LOSES)
    search = GumbelMCTS(env, uniform, simulations=8, seed=1)
    policies, _ = search.search()
    moves = {str(move): action for action, move in env.encoding.moves(env.board(0)).items()}
    np.testing.assert_allclose(policies.sum(axis=1), 1, rtol=1e-5)
    assert (policies[:, moves["14-17"]] > 0.9).all()
    assert (search.actions() == moves["14-17"]).all()


def test_gumbel_without_knowledge_draws_by_the_policy():
    env = VecEnv("english", 3000)
    legal = np.flatnonzero(env.observe()[1][0])

    def biased(observations, masks):
        logits, values = uniform(observations, masks)
        logits[:, legal[0]] = np.log(6)
        return logits, values

    actions = GumbelMCTS(env, biased, simulations=2, considered=2, seed=1).choose()
    assert (actions == legal[0]).mean() == pytest.approx(0.5, abs=0.04)


def test_one_tree_gives_batches_of_different_leaves():
    sizes = []

    def network(observations, masks):
        sizes.append(len(np.unique(observations, axis=0)))
        return uniform(observations, masks)

    visits, _ = MCTS(VecEnv("international", 1), network, simulations=400, leaves=16).search()
    assert max(sizes) == 16 and len(sizes) < 60 and 399 <= visits.sum() <= 400


def model(path, variant, favourite=0, /, **metadata):
    """A network of one layer that knows nothing, and likes one action."""
    encoding = Encoding(variant)
    inputs, actions = encoding.observation_shape[0], encoding.num_actions
    arrays = {
        "w": np.zeros((inputs, actions)),
        "b": np.eye(actions)[favourite],
        "v": np.zeros((inputs, 1)),
    }
    sizes = {"x": inputs, "logits": actions, "values": 1}
    x, *outputs = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", size])
        for name, size in sizes.items()
    )
    nodes = [
        helper.make_node("Gemm", ["x", "w", "b"], ["logits"]),
        helper.make_node("MatMul", ["x", "v"], ["values"]),
    ]
    weights = [numpy_helper.from_array(np.float32(a), name) for name, a in arrays.items()]
    graph = helper.make_graph(nodes, "net", [x], outputs, weights)
    made = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    helper.set_model_props(made, metadata)
    save(made, path)
    return path


def test_a_model_plays_its_favourite_unless_a_search_finds_that_it_loses(tmp_path):
    board = EnglishBoard.from_fen(ONE_MOVE_LOSES)
    moves = {str(move): action for action, move in Encoding("english").moves(board).items()}
    path = model(tmp_path / "net.onnx", "english", moves["14-18"])
    assert str(OnnxAgent(path).select_move(board)) == "14-18"
    assert str(OnnxAgent(path, 50, leaves=4).select_move(board)) == "14-17"


def test_a_model_plays_a_match_and_on_an_arena(damier, host):
    model(damier.folder / "net.onnx", "checkers")
    games, complaints = damier.match("onnx,simulations=8:net.onnx", "random")
    assert len(games) == 2 and not complaints
    assert damier.run("bridge", host.url, "onnx:net.onnx", "--against", "random").returncode == 0
    assert host.get("/api/matches")["matches"][0]["moveCount"] > 10


def test_a_wrong_model_is_refused_by_name(damier):
    model(damier.folder / "large.onnx", "international")
    model(damier.folder / "other.onnx", "checkers", variant="pool")
    (damier.folder / "text.onnx").write_text("no model")
    causes = {"large": "takes", "other": "model of pool", "text": "no ONNX", "none": "no such"}
    for name, cause in causes.items():
        done = damier.run("match", f"onnx:{name}.onnx", "random")
        assert done.returncode and f"{name}.onnx" in done.stderr and cause in done.stderr
