//! The host's orders.

use damier_core::Color;
use damier_wire::http::{self, Stage};

use super::{ratings::leaderboard, *};
use crate::agents::{HOST_ID, HOST_NAME};

const LEVEL: &str = "engine:level=3";

impl Arena {
    fn order<T: Send + 'static>(
        &mut self,
        id: &str,
        work: fn(&mut Writer, &str) -> Result<T>,
    ) -> Result<T> {
        let id = id.to_owned();
        self.run(move |writer| work(writer, &id))
    }

    fn rated_game(&mut self, agent: &Player, loser: &str) -> String {
        let game = Match { rated: true, ..checkers(agent, &built_in(LEVEL), "none") };
        let id = self.create(agent, game).unwrap();
        self.resign(&id, loser);
        id
    }
}

fn host() -> Player {
    Player::new(HOST_ID.into(), HOST_NAME.into())
}

fn running(report: &http::Tournament) -> Vec<String> {
    report.games.iter().filter(|game| !game.done).filter_map(|game| game.match_id.clone()).collect()
}

#[test]
fn a_voided_game_leaves_the_rating_and_the_counts_as_they_were() {
    let mut arena = Arena::new();
    let ann = arena.agent("ann");
    let line = |arena: &Arena| {
        leaderboard(arena).first().map(|own| (own.rating, [own.wins, own.draws, own.losses]))
    };
    let first = arena.rated_game(&ann, LEVEL);
    let before = line(&arena);
    for loser in [LEVEL, &ann.id] {
        let id = arena.rated_game(&ann, loser);
        assert_ne!(line(&arena).unwrap().0, before.unwrap().0);
        for _ in 0..2 {
            arena.order(&id, Writer::void).unwrap();
            assert_eq!(line(&arena), before);
        }
        assert_eq!(arena.reason(&id), Some(Reason::Void));
        assert!(!arena.game(&id).rated && arena.game(&id).ratings.is_none());
    }
    arena.order(&first, Writer::void).unwrap();
    assert_eq!(line(&arena), None);
}

#[test]
fn a_rating_that_began_after_a_game_is_not_touched_by_voiding_it() {
    let mut arena = Arena::new();
    let ann = arena.agent("ann");
    let early = arena.rated_game(&ann, LEVEL);
    arena.wait(SECOND);
    let id = arena.start(json!({}), &[ann, built_in(LEVEL)], Vec::new()).unwrap();
    arena.finish(&id);
    arena.order(&early, Writer::void).unwrap();
    let games: Vec<_> = leaderboard(&arena).iter().map(|line| line.games).collect();
    assert_eq!(games, [2, 2]);
}

#[test]
fn voiding_any_game_changes_the_standings_and_no_pairing() {
    for (format, games) in [("swiss", 1), ("swiss", 2), ("round-robin", 1)] {
        let mut arena = Arena::new();
        let players = arena.entrants(7);
        let form = json!({"format": format, "gamesPerPair": games});
        let id = arena.start(form, &players, Vec::new()).unwrap();
        let schedule = |report: &http::Tournament| {
            let games = report.games.iter().map(|game| (&game.players, &game.match_id));
            json!([games.collect::<Vec<_>>(), report.byes])
        };
        let void_the_first = |mut arena: Arena| {
            let before = arena.report(&id);
            let game = before.games.iter().find(|game| game.points.is_some()).unwrap();
            arena.order(game.match_id.as_ref().unwrap(), Writer::void).unwrap();
            let arena = arena.restart(MINUTE);
            let after = arena.report(&id);
            assert_eq!(schedule(&after), schedule(&before));
            for line in &before.standings {
                let now = after.standings.iter().find(|now| now.agent_id == line.agent_id);
                let has_won = game.players.iter().min() == Some(&line.agent_id);
                assert_eq!(now.unwrap().points, line.points - f64::from(u8::from(has_won)));
            }
            arena
        };
        while arena.end_a_game(&id) && arena.end_a_game(&id) {
            arena = void_the_first(arena);
        }
        let report = void_the_first(arena).finish(&id);
        assert!(report.games.iter().all(|game| game.match_id.is_some()));
    }
}

#[test]
fn the_host_forfeits_takes_out_and_cancels_and_no_rating_moves() {
    let mut arena = Arena::new();
    let players = arena.entrants(4);
    let id = arena.start(json!({}), &players, Vec::new()).unwrap();
    let game = running(&arena.report(&id)).remove(0);
    arena.play(&game, SECOND);
    arena.play(&game, SECOND);
    let forfeit = |writer: &mut Writer, id: &str| writer.forfeit(id, Color::Black);
    arena.order(&game, forfeit).unwrap();
    assert_eq!(arena.game(&game).referee.outcome().unwrap().winner(), Some(Color::White));
    assert_eq!(arena.report(&id).standings[0].agent_id, arena.game(&game).ids()[0]);
    assert_eq!(refusal(arena.order(&game, forfeit)), "already_ended");
    arena.order(&id, |writer, id| writer.withdraw(id, "agent_player 00", &host())).unwrap();
    arena.order(&id, |writer, id| writer.cancel(id, &host())).unwrap();
    let report = arena.report(&id);
    assert_eq!(report.summary.status, Stage::Cancelled);
    assert_eq!(report.standings.iter().filter(|line| line.withdrawn).count(), 1);
    assert!(leaderboard(&arena).is_empty());
}

#[test]
fn a_new_name_stands_in_past_present_and_future_games() {
    let mut arena = Arena::new();
    let players = arena.entrants(2);
    let id = arena.start(json!({"gamesPerPair": 3}), &players, Vec::new()).unwrap();
    arena.end_a_game(&id);
    let own = &players[0].id;
    assert_eq!(refusal(arena.order(own, |w, id| w.rename(id, "PLAYER 01"))), "name_taken");
    assert_eq!(refusal(arena.order(own, |w, id| w.rename(id, "arena  H0ST"))), "name_reserved");
    arena.order(own, |writer, id| writer.rename(id, "Player 00")).unwrap();
    arena.order(own, |writer, id| writer.rename(id, " Zoë ")).unwrap();
    let live = arena.game(&running(&arena.report(&id))[0]);
    assert!(live.seats.iter().flatten().any(|seat| seat.name == "Zoë"));
    assert_eq!(leaderboard(&arena)[0].name, "Zoë");
    let report = arena.finish(&id);
    assert_eq!(report.standings[0].name, "Zoë");
    for game in report.games {
        let game = arena.game(&game.match_id.unwrap());
        assert_eq!(game.seat(game.side_of(own).unwrap()).unwrap().name, "Zoë");
    }
}

#[test]
fn a_removed_player_leaves_only_its_finished_games() {
    let mut arena = Arena::new();
    let players = arena.entrants(4);
    let gone = players[0].clone();
    let past = arena.rated_game(&gone, LEVEL);
    let challenge = arena.create(&players[1], checkers(&players[1], &gone, "none")).unwrap();
    let id = arena.start(json!({}), &players, Vec::new()).unwrap();
    let mut games = running(&arena.report(&id)).into_iter();
    let game = games.find(|game| arena.game(game).side_of(&gone.id).is_ok()).unwrap();
    let enqueue = |arena: &mut Arena, player: &Player| {
        let player = player.clone();
        arena.run(move |writer| writer.enqueue(&player, Variant::Checkers, "standard".into(), None))
    };
    enqueue(&mut arena, &gone).unwrap();
    arena.order(&gone.id, Writer::remove_player).unwrap();
    assert_eq!(refusal(enqueue(&mut arena, &gone)), "agent_not_found");
    assert!(matches!(enqueue(&mut arena, &players[1]), Ok(crate::writer::Place::Queued)));
    assert!(arena.registry.feed(&challenge).is_none());
    assert_eq!(arena.reason(&game), Some(Reason::Void));
    assert_eq!(arena.reason(&past), Some(Reason::Resignation));
    let mut arena = arena.restart(MINUTE);
    let report = arena.finish(&id);
    let own = report.games.iter().filter(|game| game.players.contains(&gone.id));
    assert_eq!(own.filter(|game| game.match_id.is_some()).count(), 1);
    assert!(leaderboard(&arena).iter().all(|line| line.agent_id != gone.id));
    store::agents::check_name_is_free(arena.writer.db(), &gone.name).unwrap();
}
