//! Ratings of simulated players, whose true strength is known.

use damier_core::{Game, Reason, Variant};
use damier_referee::{
    Fixture, GameJob, GameResult,
    stats::{Rating, expected_score},
    tournament::{Adaptive, OUT_OF_REACH, RatingLimits, Settings, Tournament},
};

const TOP: f64 = 2400.0;
const RUNS: u64 = 1000;

fn rungs() -> Vec<f64> {
    (0..=16).map(|rung| TOP * f64::from(rung) / 16.0).collect()
}

#[derive(Clone, Copy, Debug, Default)]
struct Simulated {
    elo: f64,
    /// The share of draws between equals.
    draws: f64,
    /// An opening favours one side by up to this many Elo.
    opening_bias: f64,
}

impl Simulated {
    fn play(self, job: &GameJob, seed: u64) -> GameResult {
        let [first, second] = job.fixture.players;
        let lead = self.elo - rungs()[first.max(second) - 1];
        let bias = fastrand::Rng::with_seed(seed << 20 | job.fixture.pair).f64() * 2.0 - 1.0;
        let expected = expected_score(if first == 0 { lead } else { -lead });
        let expected = expected + bias * self.opening_bias / 350.0 * expected.min(1.0 - expected);
        let draws = 2.0 * self.draws * expected.min(1.0 - expected);
        let luck = fastrand::Rng::with_seed(job.seeds[0]).f64();
        let half_points =
            u8::from(luck < expected - draws / 2.0) + u8::from(luck < expected + draws / 2.0);
        GameResult::new(half_points, Reason::Adjudication, 1, job.id)
    }
}

struct Run {
    rating: Rating,
    fixtures: Vec<Fixture>,
}

/// Hands out up to `jobs` games at a time, and reports the last one first.
fn run(limits: RatingLimits, seed: u64, jobs: usize, play: impl Fn(&GameJob) -> GameResult) -> Run {
    let pairing = Adaptive::new(rungs(), limits);
    let settings = Settings { players: rungs().len() + 1, seed, ..Settings::default() };
    let openings = Box::new(|_| Game::new(Variant::Checkers));
    let mut tournament = Tournament::with_pairing(settings, Box::new(pairing.clone()), openings);
    while !tournament.is_over() {
        let batch: Vec<_> = std::iter::from_fn(|| tournament.next()).take(jobs).collect();
        batch.iter().rev().for_each(|job| tournament.record_summary(job.id, play(job).into()));
    }
    let rating = pairing.estimate(&pairing.encounters(tournament.results()));
    Run { rating, fixtures: tournament.results().games().map(|game| game.fixture).collect() }
}

fn games(games: u64) -> RatingLimits {
    RatingLimits { games: Some(games), error: None }
}

fn error(error: f64) -> RatingLimits {
    RatingLimits { games: None, error: Some(error) }
}

#[test]
fn the_interval_covers_95_percent_and_narrows_as_promised() {
    let kinds = [
        Simulated::default(),
        Simulated { draws: 0.4, ..Simulated::default() },
        Simulated { draws: 0.2, opening_bias: 150.0, ..Simulated::default() },
    ];
    for (limits, most_games, widest) in
        [(games(40), 40, 150.0), (error(100.0), 100, 100.0), (error(50.0), 300, 50.0)]
    {
        for kind in kinds {
            let is_covered = |seed: &u64| {
                let player = Simulated { elo: TOP * *seed as f64 / RUNS as f64, ..kind };
                let Run { rating, fixtures } = run(limits, *seed, 1, |job| player.play(job, *seed));
                assert!(rating.error <= widest, "{player:?}: {rating:?}");
                assert!(fixtures.len() <= most_games, "{player:?}: {} games", fixtures.len());
                (rating.elo - player.elo).abs() <= rating.error
            };
            let covered = (0..=RUNS).filter(is_covered).count() as f64 / (RUNS + 1) as f64;
            println!("{limits:?}, {kind:?}: {covered:.3}");
            // A thousand runs measure 95% to within 1.4%.
            assert!((0.935..=0.985).contains(&covered), "{limits:?}, {kind:?}: {covered}");
        }
    }
}

#[test]
fn neither_the_jobs_nor_the_limits_change_the_games() {
    let player = Simulated { elo: 700.0, draws: 0.2, ..Simulated::default() };
    let fixtures = |limits, jobs| run(limits, 1, jobs, |job| player.play(job, 1)).fixtures;
    let all = fixtures(games(300), 1);
    assert_eq!(all.len(), 300);
    assert_eq!(fixtures(games(300), 7), all);
    assert_eq!(fixtures(games(51), 2), all[..51]);
    assert!(all.starts_with(&fixtures(error(80.0), 3)));
}

#[test]
fn a_player_far_off_either_end_is_given_up_on() {
    for elo in [-3000.0, TOP + 3000.0] {
        let player = Simulated { elo, ..Simulated::default() };
        let Run { rating, fixtures } = run(error(50.0), 1, 1, |job| player.play(job, 1));
        assert!(fixtures.len() <= 50 && rating.error > 300.0, "{rating:?}");
        assert!(!(-OUT_OF_REACH..TOP + OUT_OF_REACH).contains(&rating.elo), "{rating:?}");
        assert_eq!(rating.elo.signum(), elo.signum());
    }
}

#[test]
fn repeated_and_void_games_narrow_nothing_and_end_the_run() {
    for reason in [Reason::Adjudication, Reason::Void] {
        let Run { rating, fixtures } = run(error(50.0), 1, 1, |_| GameResult::new(1, reason, 1, 0));
        assert!(fixtures.len() <= 50 && rating.error > 150.0, "{rating:?}");
    }
}
