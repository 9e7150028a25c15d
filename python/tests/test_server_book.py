"""The opening book in the arena."""

from arena_host import Agent


def test_the_full_engine_plays_from_its_book_against_a_guest_only(host):
    def time_of_first_move(player, engine):
        match = player.begin(engine, player.id, clock="5m")
        return 300_000 - player.state(match, wait=True)["view"]["clock"]["opponent"]

    guest = Agent(host, host.post("/api/guests", {}))
    assert time_of_first_move(guest, "engine") == time_of_first_move(guest, "engine:level=8") == 0
    assert time_of_first_move(guest, "engine:depth=12") > 0
    assert time_of_first_move(host.agent(), "engine") > 0
