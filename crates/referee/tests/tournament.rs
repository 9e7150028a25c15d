//! Tournaments, handed made-up results.

use std::collections::HashSet;

use damier_core::{Color, Game, Outcome, Reason, Variant};
use damier_referee::{
    Fixture, Forfeit, GameJob, GameReport, GameResult, GameSummary, MoveReport,
    stats::Sprt,
    tournament::{Format, Participation, Settings, SettingsError, Tournament, derive_seed},
};
use fastrand::Rng;

fn settings(format: Format, players: usize, games: u64) -> Settings {
    Settings { format, players, games, seed: 1, ..Settings::default() }
}

fn swiss(players: usize, rounds: u32, games: u64) -> Settings {
    Settings { rounds: Some(rounds), ..settings(Format::Swiss, players, games) }
}

fn try_new(settings: Settings) -> Result<Tournament, SettingsError> {
    Tournament::new(settings, Box::new(|_| Game::new(Variant::Checkers)))
}

fn new(settings: Settings) -> Tournament {
    try_new(settings).unwrap()
}

/// A game of its own, in which the first mover scores this.
fn scored(job: &GameJob, half_points: u8) -> GameSummary {
    GameResult::new(half_points, Reason::NoMoves, 50, job.seeds[0]).into()
}

fn by_chance(job: &GameJob) -> GameSummary {
    scored(job, (derive_seed(job.seeds[0], 0) % 3) as u8)
}

fn lower_index_wins(job: &GameJob) -> GameSummary {
    scored(job, if job.fixture.players[0] < job.fixture.players[1] { 2 } else { 0 })
}

/// Plays with up to `jobs` games under way, which end in any order. Gives the jobs by id.
fn play(
    tournament: &mut Tournament,
    jobs: usize,
    result: impl Fn(&GameJob) -> GameSummary,
) -> Vec<GameJob> {
    let mut rng = Rng::with_seed(jobs as u64);
    let mut running = Vec::new();
    let mut played = Vec::new();
    loop {
        let room = jobs - running.len();
        running.extend(std::iter::from_fn(|| tournament.next()).take(room));
        if running.is_empty() {
            assert!(tournament.is_over());
            played.sort_by_key(|job: &GameJob| job.id);
            return played;
        }
        let job = running.swap_remove(rng.usize(..running.len()));
        tournament.record_summary(job.id, result(&job));
        played.push(job);
    }
}

fn fixtures(jobs: &[GameJob]) -> Vec<Fixture> {
    jobs.iter().map(|job| job.fixture).collect()
}

fn meeting(job: &GameJob) -> [usize; 2] {
    let [a, b] = job.fixture.players;
    [a.min(b), a.max(b)]
}

fn table(tournament: &Tournament) -> Vec<(usize, usize, f64)> {
    tournament.standings().iter().map(|own| (own.place, own.player, own.points)).collect()
}

#[test]
fn a_round_robin_and_a_gauntlet_share_out_the_first_move() {
    let jobs = play(&mut new(settings(Format::RoundRobin, 5, 3)), 4, by_chance);
    assert_eq!(jobs.iter().map(|job| job.fixture).collect::<HashSet<_>>().len(), 30);
    for player in 0..5 {
        assert_eq!(jobs.iter().filter(|job| job.fixture.players[0] == player).count(), 6);
    }
    let jobs = play(&mut new(settings(Format::Gauntlet, 3, 2)), 1, by_chance);
    let players: Vec<_> = jobs.iter().map(|job| job.fixture.players).collect();
    assert_eq!(players, [[0, 1], [1, 0], [0, 2], [2, 0]]);
}

#[test]
fn a_swiss_of_any_length_repeats_no_pairing_and_gives_nobody_two_byes() {
    for players in (2..=17).chain([30, 61]) {
        let most = usize::next_multiple_of(players, 2) - 1;
        for rounds in
            (1..=most).filter(|&rounds| players < 30 || rounds % 10 == 9 || rounds == most)
        {
            let seed = (100 * players + rounds) as u64;
            let mut tournament = new(Settings { seed, ..swiss(players, rounds as u32, 1) });
            let jobs = play(&mut tournament, 3, by_chance);
            let meetings: HashSet<_> = jobs.iter().map(meeting).collect();
            let case = format!("{players} players, {rounds} rounds");
            assert_eq!(
                (jobs.len(), meetings.len()),
                (rounds * (players / 2), jobs.len()),
                "{case}"
            );
            for own in tournament.standings() {
                assert!(own.byes <= 1 && own.games() + own.byes == rounds as u64, "{case}");
                let begun = jobs.iter().filter(|job| job.fixture.players[0] == own.player).count();
                let imbalance = (2 * begun as u64).abs_diff(own.games());
                assert!(imbalance <= if 2 * rounds <= players { 2 } else { 3 }, "{case}");
            }
        }
    }
}

#[test]
fn a_swiss_pairs_like_scores_and_gives_the_bye_to_the_last() {
    let mut tournament = new(swiss(16, 4, 2));
    play(&mut tournament, 5, lower_index_wins);
    let points: Vec<_> = table(&tournament).iter().map(|row| row.2 as u8).collect();
    assert_eq!(points, [8, 6, 6, 6, 6, 4, 4, 4, 4, 4, 4, 2, 2, 2, 2, 0]);
    assert_eq!(table(&tournament)[0].1, 0);

    let mut tournament = new(swiss(9, 2, 2));
    let jobs = play(&mut tournament, 1, lower_index_wins);
    let bye = tournament.results().schedule().stages().nth(1).unwrap().byes[0];
    assert!(jobs[..8].iter().any(|job| meeting(job)[1] == bye), "it has lost its first round");
    assert_eq!(table(&tournament).iter().find(|row| row.1 == bye).unwrap().2, 2.0);
}

#[test]
fn impossible_settings_are_refused() {
    let refusal = |settings| try_new(settings).err().unwrap().to_string();
    assert!(refusal(swiss(6, 6, 2)).contains("1 to 5 rounds"));
    assert!(refusal(swiss(5, 0, 2)).contains("1 to 5 rounds"));
    assert!(refusal(Settings { format: Format::Gauntlet, ..swiss(5, 2, 2) }).contains("Swiss"));
    assert_eq!("Round Robin".parse(), Ok(Format::RoundRobin));
    assert!("knockout".parse::<Format>().unwrap_err().to_string().contains("gauntlet"));
}

#[test]
fn the_games_depend_neither_on_their_order_nor_on_a_restart() {
    for settings in [swiss(9, 4, 3), swiss(8, 7, 1), settings(Format::RoundRobin, 4, 3)] {
        let mut whole = new(settings);
        let jobs = play(&mut whole, 1, by_chance);
        for stop in 0..jobs.len() {
            let mut resumed = new(settings);
            for job in &jobs[..stop] {
                resumed.restore(job.fixture, Some(by_chance(job)));
            }
            assert_eq!(fixtures(&play(&mut resumed, 7, by_chance)), fixtures(&jobs[stop..]));
            assert_eq!(resumed.standings(), whole.standings());
        }
    }
}

#[test]
fn a_late_entrant_changes_no_game_that_has_been_played() {
    let before = play(&mut new(settings(Format::RoundRobin, 3, 3)), 1, by_chance);
    let mut fresh = new(settings(Format::RoundRobin, 4, 3));
    let mut resumed = new(*fresh.settings());
    before.iter().for_each(|job| resumed.restore(job.fixture, Some(by_chance(job))));
    let added = play(&mut resumed, 2, by_chance);
    assert!(added.len() == 9 && added.iter().all(|job| meeting(job)[1] == 3));
    play(&mut fresh, 2, by_chance);
    assert_eq!(resumed.standings(), fresh.standings());

    let before = play(&mut new(swiss(8, 2, 2)), 1, by_chance);
    let mut resumed = new(swiss(9, 4, 2));
    before.iter().for_each(|job| resumed.restore(job.fixture, Some(by_chance(job))));
    let all = [before, play(&mut resumed, 2, by_chance)].concat();
    assert_eq!((all.len(), all.iter().map(meeting).collect::<HashSet<_>>().len()), (32, 16));
    assert_eq!(resumed.standings().iter().find(|own| own.player == 8).unwrap().byes, 1);
}

#[test]
fn ties_are_broken_as_stated_or_shared() {
    let mut level = new(settings(Format::RoundRobin, 3, 2));
    play(&mut level, 1, |job| scored(job, 2));
    assert_eq!(table(&level), [(1, 0, 2.0), (1, 1, 2.0), (1, 2, 2.0)]);

    // 2 and 3 have two points and 0 and 1 have one; 3 has beaten 2, and 1 has beaten 0.
    let winners = [[3, 2], [2, 0], [2, 1], [3, 1], [0, 3], [1, 0]];
    let mut broken = new(settings(Format::RoundRobin, 4, 1));
    play(&mut broken, 1, |job| scored(job, 2 * u8::from(winners.contains(&job.fixture.players))));
    let rows: Vec<_> = broken
        .standings()
        .iter()
        .map(|own| (own.place, own.player, own.sonneborn_berger))
        .collect();
    assert_eq!(rows, [(1, 3, 3.0), (2, 2, 2.0), (3, 0, 2.0), (4, 1, 1.0)]);
}

#[test]
fn repeated_games_are_no_evidence() {
    let same_win = |job: &GameJob| {
        let half_points = if job.fixture.players[0] == 0 { 2 } else { 0 };
        GameResult::new(half_points, Reason::NoMoves, 50, 7).into()
    };
    let [mut once, mut often] = [2, 30].map(|games| new(settings(Format::RoundRobin, 2, games)));
    play(&mut once, 1, same_win);
    play(&mut often, 1, same_win);
    let (repetition, [first, _]) = (often.results().repetition(), &often.standings()[..]) else {
        panic!("two players")
    };
    assert_eq!((repetition.distinct, repetition.repeats), (2, 28));
    assert_eq!((first.wins, first.pentanomial), (30, [0, 0, 0, 0, 1]));
    assert_eq!(first.rating, once.standings()[0].rating);

    let sprt = Some(Sprt { elo0: 0.0, elo1: 10.0 });
    let tested = Settings { sprt, ..settings(Format::RoundRobin, 2, 100_000) };
    let mut repeating = new(tested);
    assert_eq!(play(&mut repeating, 1, same_win).len(), 42);
    assert!(
        repeating.test().unwrap().has_given_up() && repeating.test().unwrap().verdict().is_none()
    );
    let mut varied = new(tested);
    play(&mut varied, 1, lower_index_wins);
    assert!(varied.test().unwrap().verdict().is_some());
}

#[test]
fn a_retired_player_loses_to_everybody_alike() {
    // Player 0 wins its first two games, and then fails.
    let result = |job: &GameJob| match job.fixture.players.iter().position(|&player| player == 0) {
        Some(side) if job.id >= 2 => {
            let mut summary =
                GameSummary::from(GameResult::new(2 * side as u8, Reason::Crash, 0, 0));
            summary.faults[side] = Some("exited".into());
            summary
        }
        _ => lower_index_wins(job),
    };
    for jobs in [1, 5] {
        let retire_after = Some(3);
        let mut tournament = new(Settings { retire_after, ..settings(Format::RoundRobin, 4, 10) });
        let played = play(&mut tournament, jobs, result);
        assert!(jobs > 1 || played.iter().filter(|job| meeting(job)[0] == 0).count() == 5);
        assert_eq!(tournament.results().participation(0), Participation::Retired);
        assert_eq!(table(&tournament), [(1, 1, 30.0), (2, 2, 20.0), (3, 3, 10.0), (4, 0, 0.0)]);
    }
}

#[test]
fn a_driver_can_hold_games_back_and_withdraw_a_player() {
    let mut tournament = new(settings(Format::RoundRobin, 4, 2));
    let first = tournament.next().unwrap();
    let other = tournament.next_where(|players| players.iter().all(|&at| at > 1)).unwrap();
    assert_eq!((first.id, other.fixture.players), (0, [2, 3]));
    assert!(tournament.next_where(|_| false).is_none() && !tournament.is_over());
    tournament.record_summary(first.id, lower_index_wins(&first));
    tournament.record_summary(other.id, lower_index_wins(&other));
    tournament.withdraw(0);
    assert_eq!(play(&mut tournament, 2, lower_index_wins).len(), 5);
    assert_eq!(table(&tournament), [(1, 1, 5.0), (2, 2, 4.0), (3, 3, 2.0), (4, 0, 1.0)]);
}

#[test]
fn a_report_is_summed_up_and_survives_json() {
    let mut rng = Rng::with_seed(4);
    for &variant in Variant::ALL {
        let mut game = Game::new(variant);
        while let Some(&mv) =
            rng.choice(game.legal_moves().iter()).filter(|_| game.history().len() < 900)
        {
            game.play_unchecked(mv);
        }
        let plies = game.history().len();
        let first = variant.first_mover();
        let turn =
            |ply| MoveReport { refused: ply as u32 % 2, score: Some(-5), ..MoveReport::default() };
        let report = GameReport {
            transcript: Vec::new(),
            id: 3,
            fixture: Fixture { pair: 1, players: [1, 0] },
            outcome: game.outcome().unwrap_or(Outcome::draw(Reason::MaxPlies)),
            game,
            opening_plies: 3,
            turns: (3..plies).map(turn).collect(),
            forfeits: vec![Forfeit { color: Color::Black, detail: "said \"no\"".into() }],
        };
        let text = serde_json::to_string(&report).unwrap();
        let read: GameReport = serde_json::from_str(&text).unwrap();
        assert_eq!((read.outcome, &read.turns), (report.outcome, &report.turns));
        assert!(read.game.history().eq(report.game.history()));
        let GameSummary { result, efforts, faults } = read.summary();
        assert_eq!(result, report.summary().result);
        let second_moves = plies as u64 / 2 - 1;
        assert_eq!(efforts.map(|own| own.moves), [plies.div_ceil(2) as u64 - 2, second_moves]);
        assert_eq!(efforts.map(|own| own.refused), [0, second_moves]);
        assert!(faults[usize::from(first == Color::White)].is_some());
    }
}
