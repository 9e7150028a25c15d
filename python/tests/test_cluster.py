"""`--ray` on a real cluster of two nodes: `scripts/test cluster`."""

import json
import os
import re
import signal

import pytest
from arena_host import eventually
from nodes import two_nodes

pytestmark = pytest.mark.skipif(
    "DAMIER_TEST_CLUSTER" not in os.environ, reason="scripts/test cluster runs these"
)

HEAD = "10.77.0.1:6379"
# It notes where it plays, and waits for as long as the file `hold` is there.
AGENT = """
import os, pathlib, random, time

class Agent:
    def __init__(self, refuse=None):
        if os.environ["NODE"] == refuse:
            raise RuntimeError("no weights here")

    def select_move(self, board):
        pathlib.Path("plays-on-" + os.environ["NODE"]).touch()
        while os.path.exists("hold"):
            time.sleep(0.05)
        return random.choice(board.legal_moves)
"""
HELD = ["match", "python:agent:Agent", "greedy", "--games", 6, "--seed", 3, "--timeout", "5m"]


def join(node, **options):
    node.start_ray(f"--address={HEAD}", "--num-cpus=1", **options)


def start_head(node):
    # The nodes share their home folder, and so the token.
    assert node.run("ray", "get-auth-token", "--generate").returncode == 0
    node.start_ray("--head", "--port=6379", "--num-cpus=1", "--include-dashboard=false")


@pytest.fixture
def nodes(tmp_path):
    (tmp_path / "agent.py").write_text(AGENT)
    with two_nodes(tmp_path) as nodes:
        yield nodes


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with two_nodes(tmp_path_factory.mktemp("cluster")) as (head, other):
        start_head(head)
        join(other)
        yield head, other


@pytest.fixture
def cluster(shared_cluster, tmp_path):
    (tmp_path / "agent.py").write_text(AGENT)
    for node in shared_cluster:
        node.folder = tmp_path
    return shared_cluster


def untimed(value):
    if isinstance(value, dict):
        return {key: untimed(each) for key, each in value.items() if key != "seconds"}
    return [untimed(each) for each in value] if isinstance(value, list) else value


def results(node, *arguments):
    done = node.run("damier", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return untimed(json.loads(done.stdout))


def saved_games(path):
    text = re.sub(r"\[%emt [^]]*\]|\[Date [^]]*\]", "", path.read_text())
    return sorted(" ".join(game.split()) for game in text.split("[Event ")[1:])


def start_held(head, nodes, *flags, **options):
    """Starts a match, and waits until it is in the middle of a game on each of the nodes."""
    marks = [head.folder / f"plays-on-{node.address}" for node in nodes]
    (head.folder / "hold").touch()
    for mark in marks:
        mark.unlink(missing_ok=True)
    match = head.start("damier", *HELD, "--json", *flags, **options)
    eventually(lambda: match.poll() is not None or all(mark.exists() for mark in marks), 200)
    assert match.poll() is None, match.communicate()
    return match


def release(head, match):
    (head.folder / "hold").unlink()
    printed, said = match.communicate(timeout=300)
    assert match.returncode == 0, said
    return untimed(json.loads(printed))


def ours(node):
    return {pid: line for pid, line in node.processes().items() if "-m draughts" in line}


def test_the_games_and_files_are_those_of_a_local_run(cluster, tmp_path):
    head, _ = cluster
    players = ["engine:level=2", "mcts:simulations=20", "random", "python:agent:Agent"]
    match = ["match", *players, "--format", "swiss", "--openings", "random:4", "--seed", 7]
    match += ["--variant", "russian", "--adjudicate"]
    local = results(head, *match, "--pdn", "local.pdn")
    assert results(head, *match, "--pdn", "ray.pdn", "--ray", HEAD) == local
    assert len(saved_games(tmp_path / "ray.pdn")) == len(local["games"]) >= 8
    assert saved_games(tmp_path / "ray.pdn") == saved_games(tmp_path / "local.pdn")


def test_self_play_gives_the_shards_of_a_local_run(cluster, tmp_path):
    head, _ = cluster
    selfplay = ["selfplay", "--variant", "frisian", "--positions", 30_000, "--nodes", 20, "--out"]
    assert results(head, *selfplay, "ray", "--ray", HEAD) == results(head, *selfplay, "local")
    shard = "frisian-000000.shard"
    assert (tmp_path / "ray" / shard).read_bytes() == (tmp_path / "local" / shard).read_bytes()


def test_a_sequential_test_ends_as_it_does_locally(cluster):
    head, _ = cluster
    match = ["match", "engine:level=2", "random", "--sprt", "0,100", "--seed", 1]
    match += ["--openings", "random:4"]
    local = results(head, *match)["sprt"]
    assert local["accepted"] == "H1"
    assert results(head, *match, "--ray", HEAD, "--jobs", 5)["sprt"] == local


@pytest.mark.parametrize("victim", ["ray::_task", "-m draughts worker"])
def test_a_killed_worker_loses_no_game(cluster, victim):
    head, other = cluster
    local = results(head, *HELD)
    match = start_held(head, cluster, "--ray", HEAD)
    # A program's supervisor has the worker's command line, and is its child.
    found = {pid for pid, line in other.processes().items() if victim in line}
    workers = [pid for pid in found if parent_of(pid) not in found]
    assert workers
    for pid in workers:
        os.kill(pid, signal.SIGKILL)
    assert release(head, match) == local
    eventually(lambda: not ours(head) and not ours(other), 60)


def parent_of(pid):
    with open(f"/proc/{pid}/stat") as stat:
        return int(stat.read().rpartition(")")[2].split()[1])


def test_ctrl_c_leaves_nothing_on_the_cluster_and_the_match_resumes(cluster, tmp_path):
    head, other = cluster
    local = results(head, *HELD)
    results(head, *HELD[:3], "--games", 2, *HELD[5:], "--pdn", "games.pdn")
    resumed = ["--pdn", "games.pdn", "--resume", "--ray", HEAD]
    match = start_held(head, cluster, *resumed)
    os.killpg(match.pid, signal.SIGINT)
    assert "Traceback" not in match.communicate(timeout=60)[1]
    eventually(lambda: not ours(head) and not ours(other), 60)
    (tmp_path / "hold").unlink()
    assert results(head, *HELD, *resumed)["games"] == local["games"]
    assert len(saved_games(tmp_path / "games.pdn")) == 6


def test_a_player_that_cannot_start_on_a_node_is_an_error(cluster, tmp_path):
    head, other = cluster
    player = f"python,name=ann,refuse={other.address}:agent:Agent"
    done = head.run("damier", "match", player, "random", "--ray", HEAD, "--pdn", "games.pdn")
    assert done.returncode == 1
    assert f"on the node {other.address}: ann cannot play" in done.stderr
    assert "no weights here" in done.stderr and not list(tmp_path.glob("plays-on-*"))


def test_a_missing_token_is_an_error(cluster, tmp_path):
    match = ["match", "random", "random", "--ray", HEAD]
    done = cluster[0].run("damier", *match, env={"HOME": str(tmp_path)})
    assert done.returncode == 1 and "token" in done.stderr and "Traceback" not in done.stderr


def test_a_dead_node_loses_no_game(nodes):
    head, other = nodes
    local = results(head, *HELD)
    start_head(head)
    join(other)
    match = start_held(head, nodes, "--ray", HEAD)
    other.power_off()
    assert release(head, match) == local


def test_a_node_that_joins_late_without_damier_is_an_error(nodes, tmp_path):
    head, other = nodes
    start_head(head)
    match = start_held(head, [head], "--ray", HEAD, "--jobs", 2, "--pdn", "games.pdn")
    (tmp_path / "bare").mkdir()
    (tmp_path / "bare/draughts.py").write_text("raise ImportError('not on this node')")
    join(other, env={"PYTHONPATH": str(tmp_path / "bare")})
    said = match.communicate(timeout=200)[1]
    assert match.returncode == 1 and re.search(
        f"on the node {other.address}: .* lacks Damier", said
    )
    assert not (tmp_path / "games.pdn").exists() or not saved_games(tmp_path / "games.pdn")


@pytest.mark.parametrize("end", ["finish", "interrupt"])
def test_a_local_ray_listens_on_loopback_and_leaves_nothing(nodes, end):
    head, _ = nodes
    local = results(head, *HELD)
    match = start_held(head, [head], "--ray", env={"RAY_USAGE_STATS_ENABLED": "1"})
    listening = [line.split()[3] for line in head.run("ss", "-Hltn").stdout.splitlines()]
    assert listening and all(re.match(r"(\[::ffff:)?127\.|\[::1]", one) for one in listening)
    assert not any(one.endswith(":8265") for one in listening)
    [raylet] = [pid for pid, line in head.processes().items() if "/raylet/raylet " in line]
    with open(f"/proc/{raylet}/environ") as variables:
        assert "RAY_USAGE_STATS_ENABLED=0" in variables.read().split("\0")
    if end == "finish":
        assert release(head, match) == local
    else:
        os.killpg(match.pid, signal.SIGINT)
        assert match.communicate(timeout=60) == ("", "")
    eventually(lambda: not head.processes(), 60)
    assert not list(head.temp.iterdir()) and not (head.folder / ".ray").exists()


def test_ctrl_c_while_a_local_ray_starts_leaves_nothing(nodes):
    head, _ = nodes
    match = head.start("damier", *HELD, "--ray")
    eventually(lambda: any("gcs_server" in line for line in head.processes().values()), 120)
    os.killpg(match.pid, signal.SIGINT)
    eventually(lambda: not head.processes(), 60)
    assert not list(head.temp.iterdir())


def test_an_address_without_a_cluster_is_an_error(nodes):
    done = nodes[0].run("damier", "match", "random", "random", "--ray", "10.77.0.2:6379")
    assert done.returncode == 1 and "no Ray cluster answers at 10.77.0.2:6379" in done.stderr
