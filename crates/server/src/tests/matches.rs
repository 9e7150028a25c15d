//! Clocks, deadlines and challenges.

use damier_core::Color;

use super::*;
use crate::config::{DEFAULT_ABANDON_AFTER, GUEST_PATIENCE};

const MILLISECOND: Duration = Duration::from_millis(1);

fn running(clock: &str) -> (Arena, String) {
    let mut arena = Arena::new();
    let ann = arena.agent("ann");
    let bob = arena.agent("bob");
    let id = arena.create(&ann, checkers(&ann, &bob, clock)).unwrap();
    arena.accept(&id, &bob);
    (arena, id)
}

/// The seconds of the first mover and of the other.
fn clocks(arena: &Arena, id: &str) -> [u64; 2] {
    let game = arena.game(id);
    game.order().map(|color| game.clock(color, arena.now().instant).unwrap().as_secs())
}

#[test]
fn a_clock_runs_on_its_turn_and_falls_at_zero() {
    let (mut arena, id) = running("5+3");
    arena.play(&id, 10 * SECOND);
    arena.wait(20 * SECOND);
    assert_eq!(clocks(&arena, &id), [293, 280]);
    arena.wait(280 * SECOND - MILLISECOND);
    assert_eq!(arena.reason(&id), None);
    arena.wait(MILLISECOND);
    assert_eq!(arena.reason(&id), Some(Reason::Time));
    assert_eq!(arena.game(&id).referee.outcome().unwrap().winner(), Some(Color::Black));
}

#[test]
fn periods_outlast_a_restart_and_downtime_costs_nothing() {
    let (mut arena, id) = running("2/1m");
    arena.play(&id, 10 * SECOND);
    arena.play(&id, 20 * SECOND);
    let mut arena = arena.restart(60 * MINUTE);
    assert_eq!(clocks(&arena, &id), [50, 40]);
    assert_eq!(arena.game(&id).referee.time_control().to_string(), "2/1m");
    arena.play(&id, 5 * SECOND);
    assert_eq!(clocks(&arena, &id), [105, 40]);
}

#[test]
fn silence_loses_a_game_without_a_clock() {
    let (mut arena, id) = running("none");
    arena.play(&id, DEFAULT_ABANDON_AFTER - MILLISECOND);
    arena.wait(DEFAULT_ABANDON_AFTER - MILLISECOND);
    assert_eq!(arena.reason(&id), None);
    arena.wait(MILLISECOND);
    assert_eq!(arena.reason(&id), Some(Reason::Abandoned));
}

#[test]
fn a_challenge_runs_no_clock_until_it_is_accepted() {
    let mut arena = Arena::new();
    let ann = arena.agent("ann");
    let bob = arena.agent("bob");
    let [taken, ignored] =
        [(); 2].map(|()| arena.create(&ann, checkers(&bob, &ann, "5s")).unwrap());
    arena.wait(MINUTE);
    arena.accept(&taken, &bob);
    arena.wait(2 * SECOND);
    assert_eq!([clocks(&arena, &taken), clocks(&arena, &ignored)], [[3, 5], [5, 5]]);
    arena.wait(DEFAULT_ABANDON_AFTER);
    assert_eq!(arena.reason(&taken), Some(Reason::Time));
    assert_eq!(arena.reason(&ignored), Some(Reason::Void));
}

#[test]
fn an_invitation_lapses_after_a_day_whatever_the_restarts() {
    let mut arena = Arena::new();
    let ann = arena.agent("ann");
    let invitation = Match { seats: [None, Some(ann.clone())], ..checkers(&ann, &ann, "none") };
    let id = arena.create(&ann, invitation).unwrap();
    let mut arena = arena.restart(GUEST_PATIENCE - MINUTE);
    arena.wait(SECOND);
    assert_eq!(arena.registry.count(), 1);
    arena.wait(MINUTE);
    assert_eq!(refusal(store::matches::get(arena.writer.db(), &id)), "match_not_found");
}

#[test]
fn only_a_fault_is_taken_for_a_resignations_reason() {
    for (given, reason) in [
        (json!("illegal-move"), Reason::IllegalMove),
        (json!("I am two men down"), Reason::Resignation),
        (json!("void"), Reason::Resignation),
        (json!({"score": -3}), Reason::Resignation),
    ] {
        let (mut arena, id) = running("none");
        let opening = json!({"type": "move", "from": 9, "to": 13, "reason": given});
        arena.act(&id, "agent_ann", opening).unwrap();
        assert_eq!(arena.reason(&id), None);
        arena.act(&id, "agent_ann", json!({"type": "resign", "reason": given})).unwrap();
        assert_eq!(arena.reason(&id), Some(reason));
    }
}
