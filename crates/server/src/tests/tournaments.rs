//! Tournaments, from their settings to their standings.

use std::collections::HashSet;

use damier_core::Position;
use damier_referee::stats::Glicko;
use damier_wire::http::{self, Stage};

use super::{ratings::leaderboard, *};
use crate::{routes::tournaments::described, store::tournaments::Opening};

impl Arena {
    pub(super) fn entrants(&mut self, count: usize) -> Vec<Player> {
        (0..count).map(|number| self.agent(&format!("player {number:02}"))).collect()
    }

    /// Makes a tournament, with the first player as its creator, and starts it.
    pub(super) fn start(
        &mut self,
        form: Value,
        players: &[Player],
        openings: Vec<Opening>,
    ) -> Result<String> {
        let players = players.to_vec();
        let new = described(&serde_json::from_value(form).unwrap(), &players[0])?;
        self.run(move |writer| {
            writer.found(&new, &players, &openings, None)?;
            writer.start(&new.id, &players[0]).map(|()| new.id)
        })
    }

    fn leave(&mut self, id: &str, player: &Player) {
        let id = id.to_owned();
        let player = player.clone();
        self.run(move |writer| writer.withdraw(&id, &player.id, &player)).unwrap();
    }

    pub(super) fn report(&self, id: &str) -> http::Tournament {
        store::tournaments::get_whole(self.writer.db(), id).unwrap().report().unwrap()
    }

    /// Ends the first running game, which the player with the higher id loses. False if none runs.
    pub(super) fn end_a_game(&mut self, id: &str) -> bool {
        let games = self.report(id).games;
        let running: Vec<_> = games.iter().filter(|g| g.match_id.is_some() && !g.done).collect();
        let busy: HashSet<_> = running.iter().flat_map(|game| &game.players).collect();
        assert_eq!(busy.len(), 2 * running.len(), "somebody is in two games");
        let Some(game) = running.first() else { return false };
        self.resign(game.match_id.as_ref().unwrap(), game.players.iter().max().unwrap());
        true
    }

    pub(super) fn finish(&mut self, id: &str) -> http::Tournament {
        while self.end_a_game(id) {}
        let report = self.report(id);
        assert_eq!(report.summary.status, Stage::Finished);
        assert!(report.games.iter().all(|game| game.done));
        report
    }
}

fn points(report: &http::Tournament) -> Vec<f64> {
    report.standings.iter().map(|line| line.points).collect()
}

#[test]
fn a_gauntlet_pits_the_first_against_the_rest_who_share_a_place() {
    let mut arena = Arena::new();
    let players = arena.entrants(4);
    let id = arena.start(json!({"format": "Gauntlet"}), &players, Vec::new()).unwrap();
    let report = arena.finish(&id);
    assert!(report.games.iter().all(|game| game.players.contains(&players[0].id)));
    assert_eq!(points(&report), [6.0, 0.0, 0.0, 0.0]);
    assert_eq!(report.standings.iter().map(|line| line.place).collect::<Vec<_>>(), [1, 2, 2, 2]);
}

#[test]
fn a_swiss_keeps_its_past_through_restarts_and_withdrawals() {
    for leaver in 0..7 {
        let mut arena = Arena::new();
        let players = arena.entrants(7);
        let form = json!({"format": "swiss", "rounds": 4, "gamesPerPair": 1 + leaver % 2});
        let id = arena.start(form, &players, Vec::new()).unwrap();
        for step in 0.. {
            let before = arena.report(&id);
            if step == 4 {
                arena.leave(&id, &players[leaver]);
            } else if step % 3 == 2 {
                arena = arena.restart(MINUTE);
            } else if !arena.end_a_game(&id) {
                break;
            }
            let after = arena.report(&id);
            assert_eq!(json!(before.byes), json!(after.byes[..before.byes.len()]));
            assert!(before.games.iter().zip(&after.games).all(|(a, b)| a.players == b.players));
        }
        let report = arena.finish(&id);
        let games = report.summary.games_per_pair as usize;
        let meetings: HashSet<_> =
            report.games.iter().map(|g| (g.players.iter().min(), g.players.iter().max())).collect();
        assert_eq!((meetings.len(), report.games.len()), (12, 12 * games));
        assert_eq!(points(&report).iter().sum::<f64>(), ((12 + report.byes.len()) * games) as f64);
        assert_eq!(report.byes[0].round, 1);
        assert!(report.standings.iter().all(|line| line.byes <= 1));
        assert_eq!(report.tie_breaks[0], "Buchholz");
    }
}

#[test]
fn a_forfeit_stands_when_its_winner_leaves_too() {
    let mut arena = Arena::new();
    let players = arena.entrants(4);
    let id = arena.start(json!({}), &players, Vec::new()).unwrap();
    arena.leave(&id, &players[3]);
    let mut arena = arena.restart(MINUTE);
    arena.leave(&id, &players[2]);
    assert_eq!(points(&arena.finish(&id)), [6.0, 4.0, 2.0, 0.0]);
}

#[test]
fn a_change_that_fails_leaves_the_tournament_as_it_was() {
    let mut arena = Arena::new();
    let players = arena.entrants(3);
    let id = arena.start(json!({}), &players, Vec::new()).unwrap();
    let trigger =
        "CREATE TRIGGER broken AFTER INSERT ON fixtures BEGIN SELECT RAISE(FAIL, ''); END";
    arena.writer.db().execute_batch(trigger).unwrap();
    let game = arena.report(&id).games[0].match_id.clone().unwrap();
    let failed = arena.act(&game, &players[0].id, json!({"type": "resign"}));
    assert_eq!(refusal(failed), "storage_failed");
    arena.writer.db().execute_batch("DROP TRIGGER broken").unwrap();
    assert_eq!(points(&arena.finish(&id)), [4.0, 2.0, 0.0]);
}

#[test]
fn each_opening_is_played_with_both_colours_on_the_tournaments_clock() {
    let mut arena = Arena::new();
    let players = arena.entrants(2);
    let fens = ["W:W30,31:B1,2", "B:W29,32:B3,4"];
    let opening = |fen| Opening::of(&Position::from_fen(Variant::Checkers, fen).unwrap().into());
    let form = json!({"gamesPerPair": 6, "clock": "40/5m"});
    let id = arena.start(form, &players, fens.map(opening).into()).unwrap();
    let mut arena = arena.restart(MINUTE);
    for (number, pairing) in arena.finish(&id).games.iter().enumerate() {
        let game = arena.game(pairing.match_id.as_ref().unwrap());
        assert_eq!(game.referee.position().fen(), fens[number / 2 % 2]);
        assert_eq!(game.ids()[game.turn() as usize], players[number % 2].id);
        assert_eq!(game.referee.time_control().to_string(), "40/5m");
    }
}

#[test]
fn impossible_settings_are_refused_before_the_first_game() {
    let mut arena = Arena::new();
    let players = arena.entrants(4);
    for form in [
        json!({"format": "knockout"}),
        json!({"rounds": 2}),
        json!({"format": "swiss", "rounds": 0}),
        json!({"format": "swiss", "rounds": 64}),
        json!({"format": "swiss", "rounds": 4, "size": 4}),
        json!({"format": "swiss", "rounds": 4}),
    ] {
        assert_eq!(refusal(arena.start(form, &players, Vec::new())), "invalid_request");
    }
    assert_eq!(arena.registry.count(), 0);
}

#[test]
fn a_creator_cannot_cancel_its_own_game_against_a_level_away() {
    let mut arena = Arena::new();
    let ann = arena.agent("ann");
    let players = [ann.clone(), built_in("engine:level=5")];
    let id = arena.start(json!({}), &players, Vec::new()).unwrap();
    arena.play(&arena.report(&id).games[0].match_id.clone().unwrap(), SECOND);
    arena.run(move |writer| writer.cancel(&id, &ann)).unwrap();
    let own = leaderboard(&arena).into_iter().find(|row| row.name == "ann").unwrap();
    assert_eq!((own.losses, arena.registry.count()), (1, 0));
}

#[test]
fn a_running_tournament_of_version_1_goes_on() {
    let folder = TempDir::new().unwrap();
    let db = rusqlite::Connection::open(folder.path().join("arena.db")).unwrap();
    db.execute_batch(include_str!("../store/1.sql")).unwrap();
    db.execute_batch(include_str!("running-1.sql")).unwrap();
    drop(db);
    let mut arena = Arena::open(folder, Moment::now());
    let id = store::tournaments::list(arena.writer.db(), i64::MAX, 1).unwrap().remove(0).id;
    let before = arena.report(&id);
    assert_eq!(before.games.iter().filter(|game| game.done).count(), 7);
    let newcomer = Glicko::default().rating().error.round();
    assert!(leaderboard(&arena).iter().all(|row| row.rating_error == newcomer));
    assert!(leaderboard(&arena).iter().all(|row| (1300.0..1700.0).contains(&row.rating)));
    let report = arena.finish(&id);
    assert_eq!((report.games.len(), points(&report).iter().sum::<f64>()), (9, 9.0));
    let is_kept = |(old, new): (&http::Pairing, &http::Pairing)| {
        old.match_id.is_none() || old.match_id == new.match_id
    };
    assert!(before.games.iter().zip(&report.games).all(is_kept));
    assert!(leaderboard(&arena).iter().all(|row| row.games == 6 && row.rating_error < newcomer));
}
