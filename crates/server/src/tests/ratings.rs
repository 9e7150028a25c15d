//! Rated games against the levels.

use damier_core::Position;
use damier_wire::http::Rating;

use super::*;
use crate::{config::DEFAULT_ABANDON_AFTER, levels};

const LEVEL: &str = "engine:level=3";

fn rated(first: &Player, second: &Player, clock: &str) -> Match {
    Match { rated: true, ..checkers(first, second, clock) }
}

pub(super) fn leaderboard(arena: &Arena) -> Vec<Rating> {
    store::ratings::best(arena.writer.db(), Variant::Checkers, 200, 0).unwrap()
}

#[test]
fn an_even_score_against_a_level_gives_its_rating() {
    let mut arena = Arena::new();
    let ann = arena.agent("ann");
    let fixed = levels::fixed_rating(Variant::Checkers, LEVEL).unwrap();
    for loser in [ann.id.as_str(), LEVEL].repeat(20) {
        let id = arena.create(&ann, rated(&ann, &built_in(LEVEL), "none")).unwrap();
        arena.resign(&id, loser);
        let [level, _] = arena.game(&id).ratings.unwrap();
        assert_eq!([level.before, level.after], [fixed as i32; 2]);
    }
    let [own] = &leaderboard(&arena.restart(MINUTE))[..] else { panic!("a level is listed") };
    assert_eq!((own.games, own.model.as_deref()), (40, Some("model of ann")));
    assert!((own.rating - fixed).abs() < 30.0, "{own:?}");
    assert!((100.0..130.0).contains(&own.rating_error), "{own:?}");
}

#[test]
fn no_way_of_leaving_keeps_a_loss_off_the_record() {
    let mut arena = Arena::new();
    let ann = arena.agent("ann");
    let [resigned, declined, ..] = ["none", "none", "1s", "30days"]
        .map(|clock| arena.create(&ann, rated(&ann, &built_in(LEVEL), clock)).unwrap());
    arena.act(&resigned, &ann.id, json!({"type": "resign", "reason": "abandoned"})).unwrap();
    let seen = arena.game(&declined);
    assert_eq!(refusal(arena.run(move |writer| writer.decline(&seen, &ann))), "already_begun");
    let mut arena = arena.restart(SECOND);
    arena.wait(DEFAULT_ABANDON_AFTER);
    assert_eq!(leaderboard(&arena)[0].losses, 4);
}

#[test]
fn only_the_caller_and_a_level_play_a_rated_match_and_only_from_the_start() {
    let mut arena = Arena::new();
    let ann = arena.agent("ann");
    let bob = arena.agent("bob");
    let level = built_in(LEVEL);
    let from = |game| Match {
        rated: true,
        ..Match::new(
            Referee::new(game, Default::default(), None),
            rated(&ann, &level, "none").seats,
        )
    };
    let mut opened = Game::new(Variant::Checkers);
    opened.play(opened.parse_move("9-13").unwrap()).unwrap();
    for game in [
        rated(&ann, &bob, "none"),
        rated(&ann, &ann, "none"),
        rated(&bob, &level, "none"),
        rated(&level, &level, "none"),
        rated(&ann, &built_in("engine:depth=1"), "none"),
        Match { seats: [Some(level.clone()), None], ..rated(&ann, &level, "none") },
        from(opened),
        from(Position::from_fen(Variant::Checkers, "B:W32:B1,2,3,4").unwrap().into()),
    ] {
        assert_eq!(refusal(arena.create(&ann, game)), "invalid_request");
    }
    let guest = Player::new(format!("{}1", Player::GUEST_PREFIX), "Guest 1".into());
    assert_eq!(refusal(arena.create(&guest, rated(&guest, &level, "none"))), "guest");
    assert_eq!(arena.registry.count(), 0);
}
