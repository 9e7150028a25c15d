"""Every shape of board, in the arena and between programs."""

import pytest
from arena_host import eventually

import peers

UNUSUAL = ["italian", "spanish", "turkish", "spantsiretti", "canadian"]
# The cells of the first and the last square, from the rule books.
CORNERS = {
    "checkers": (8, 8, (1, 0), (6, 7)),
    "italian": (8, 8, (0, 0), (7, 7)),
    "spanish": (8, 8, (7, 7), (0, 0)),
    "turkish": (8, 8, (0, 0), (7, 7)),
    "spantsiretti": (10, 8, (1, 0), (8, 7)),
    "canadian": (12, 12, (1, 0), (10, 11)),
}


def test_an_agents_view_agrees_with_the_diagram(host):
    agent = host.agent()
    for game in host.get("/api/games"):
        diagram = game["diagram"]
        cells = {one["number"]: (one["column"], one["row"]) for one in diagram["squares"]}
        shape = (diagram["width"], diagram["height"])
        if game["id"] in CORNERS:
            assert (*shape, cells[1], cells[len(cells)]) == CORNERS[game["id"]]
        match = agent.begin(agent.id, "random", gameId=game["id"])
        board = agent.state(match)["view"]["board"]
        assert [len(row) for row in board] == [shape[0]] * shape[1]
        pieces = {
            cell["position"]: (x, y)
            for y, row in enumerate(board)
            for x, cell in enumerate(row)
            if cell
        }
        assert pieces.items() <= cells.items() and len(pieces) == game["startFen"].count(",") + 2
        agent.act(match, 0, {"type": "resign"})


def test_tournaments_with_openings_are_rated_and_stored_on_every_board(host):
    form = {"openings": "random:4", "players": ["random", "engine:level=1"], "size": 2}
    made = [host.agent().post("/api/tournaments", form | {"gameId": name}) for name in UNUSUAL]
    paths = [f"/api/tournaments/{one['tournamentId']}" for one in made]
    eventually(lambda: all(host.get(path)["status"] == "finished" for path in paths), 120)
    matches = [
        f"/api/matches/{one['matchId']}" for path in paths for one in host.get(path)["games"]
    ]
    games = [host.get(path) for path in matches]
    assert [game["gameId"] for game in games[::2]] == UNUSUAL
    assert all(game["presetMoves"] == 4 < game["moveCount"] and game["rated"] for game in games)
    host.restart()
    assert [host.get(path) for path in matches] == games


@pytest.mark.parametrize("variant", [*UNUSUAL, "thai", "casual", "poddavki"])
def test_a_json_program_meets_a_hub_engine(variant, damier):
    program = f"json:python3 {peers.ROOT}/examples/json/random_player.py"
    players = (program, f"hub,depth=3:{damier.binary} hub")
    games, complaints = damier.match(*players, "--variant", variant, "--openings", "random:4")
    assert complaints == "" and len(games) == 2
    assert all(game["plies"] > 10 and game["message"] is None for game in games)


@pytest.mark.parametrize("variant", UNUSUAL)
def test_a_course_program_is_refused_another_board(variant, damier):
    program = f"course:python3 {peers.ROOT}/examples/course/random_player.py"
    done = damier.run("match", program, "random", "--variant", variant)
    assert done.returncode == 2 and f"usual 8x8 board, not that of {variant}" in done.stderr
