//! The crate as a library: a caller's own bots, good and bad.

use std::{fs::File, time::Duration};

use damier::{
    Color, Entrant, Format, Game, Move, PlayError, Player, RatingLimit, Reason, Referee,
    Tournament, Variant, pdn, rate,
};

/// Plays at random, by its seed.
struct Seeded(u64);

impl Player for Seeded {
    fn new_game(&mut self, seed: u64) {
        self.0 = seed;
    }

    fn choose(&mut self, game: &Game, _: Option<Duration>) -> Move {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        game.legal_moves()[(self.0 >> 33) as usize % game.legal_moves().len()]
    }
}

struct Scripted(fn(&Game) -> Move);

impl Player for Scripted {
    fn choose(&mut self, game: &Game, _: Option<Duration>) -> Move {
        self.0(game)
    }
}

fn named(text: &str) -> Entrant {
    text.parse().unwrap()
}

#[test]
fn a_bot_that_cheats_panics_or_dawdles_loses() {
    let foreign: fn(&Game) -> Move = |_| Game::new(Variant::International).legal_moves()[0];
    let slow: fn(&Game) -> Move = |game| {
        std::thread::sleep(Duration::from_millis(300));
        game.legal_moves()[0]
    };
    for (script, reason) in
        [(foreign, Reason::IllegalMove), (|_| panic!("a bug"), Reason::Crash), (slow, Reason::Time)]
    {
        let clock = Duration::from_millis(if reason == Reason::Time { 200 } else { 60_000 });
        let referee = Referee::new(Variant::English).clock(clock, Duration::ZERO);
        let bot = Entrant::new("bad", move || Scripted(script));
        let played = referee.play(&named("random"), &bot).unwrap();
        assert_eq!(
            (played.outcome.winner(), played.outcome.reason()),
            (Some(Color::White), reason)
        );
    }
}

#[test]
fn a_tournament_is_the_same_on_two_threads_and_its_file_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("games.pdn");
    let entrants = [
        Entrant::new("mine", || Seeded(0)),
        named("greedy"),
        named("random"),
        named("engine:depth=3"),
    ];
    let swiss = Tournament::new(Referee::new(Variant::Russian).seed(7))
        .format(Format::Swiss { rounds: 2 })
        .games(4)
        .random_openings(2);
    let alone = swiss.play(&entrants).unwrap();
    assert_eq!(swiss.jobs(2).pdn(&path).play(&entrants).unwrap().standings, alone.standings);
    let saved: Vec<_> = pdn::read(File::open(path).unwrap()).map(Result::unwrap).collect();
    assert_eq!((saved.len(), alone.games.len()), (16, 16));
    for (record, played) in saved.iter().zip(&alone.games) {
        assert_eq!(record.tag("White"), Some(played.white.as_str()));
        assert_eq!(record.game.position(), played.game.position());
        assert_eq!(record.winner, played.outcome.winner());
    }
}

#[test]
fn a_bot_that_plays_at_random_is_rated_near_zero() {
    let bot = Entrant::new("mine", || Seeded(0));
    let found = rate(&bot, Referee::new(Variant::English), RatingLimit::Games(100)).unwrap();
    assert!(found.rating.abs() < 150.0 && found.games == 100 && found.faults == 0, "{found:?}");
}

#[test]
fn what_cannot_be_played_is_refused_with_its_cause() {
    let referee = Referee::new(Variant::English);
    let two = [named("random"), named("greedy")];
    let missing = referee.play(&two[0], &named("json:no-such-program")).unwrap_err();
    assert!(matches!(&missing, PlayError::Player(why) if why.contains("no-such-program")));
    let refusals = [
        (Tournament::new(referee).jobs(0).play(&two).map(drop), "jobs is from 1"),
        (Tournament::new(referee).play(&two[..1]).map(drop), "two"),
        (rate(&two[0], referee, RatingLimit::Error(f64::NAN)).map(drop), "error is from 5"),
        (referee.play_on(Game::new(Variant::Thai), &two[0], &two[1]).map(drop), "of thai"),
    ];
    for (refusal, cause) in refusals {
        assert!(
            matches!(&refusal, Err(PlayError::Setting(why)) if why.contains(cause)),
            "{refusal:?}"
        );
    }
}

#[test]
fn a_bad_game_in_a_file_names_its_line_and_the_next_is_read() {
    let file = "[GameType \"20\"]\n1. 32-21 *\n\n[GameType \"20\"]\n1. 32-28 *\n";
    let games: Vec<_> = pdn::read(file.as_bytes()).collect();
    assert!(matches!(games[..], [Err(pdn::Error::Game { line: 2, .. }), Ok(_)]), "{games:?}");
}
