//! The arena's ratings, against simulated players whose strength is known.

use damier_referee::stats::{Glicko, Rating, expected_score};
use fastrand::Rng;

const LEVELS: [f64; 7] = [180.0, 500.0, 800.0, 1070.0, 1350.0, 1660.0, 1970.0];
const NEWCOMERS: usize = 300;

/// The half points of a player with this lead. Between equals, one game in five is drawn.
fn play(lead: f64, rng: &mut Rng) -> u8 {
    let expected = expected_score(lead);
    let half_of_draws = 0.4 * expected * (1.0 - expected);
    let luck = rng.f64();
    u8::from(luck < expected - half_of_draws) + u8::from(luck < expected + half_of_draws)
}

fn nearest_level(elo: f64) -> f64 {
    LEVELS.into_iter().min_by(|a, b| (a - elo).abs().total_cmp(&(b - elo).abs())).unwrap()
}

/// Checks the share of newcomers that are within 150 after 40 games, and that their intervals hold.
fn check(least_share: f64, opponent: impl Fn(f64, f64, usize) -> f64) {
    let mut rng = Rng::with_seed(1);
    for strength in [0.0, 350.0, 950.0, 1500.0, 2100.0] {
        let newcomer = |_| {
            let after = (0..40).fold(Glicko::default(), |own, game| {
                let level = opponent(strength, own.elo, game);
                Glicko::after_game([own, Glicko::fixed(level)], play(strength - level, &mut rng))[0]
            });
            after.rating()
        };
        let ratings: Vec<_> = (0..NEWCOMERS).map(newcomer).collect();
        let share = |within: fn(&Rating) -> f64| {
            let near = ratings.iter().filter(|own| (own.elo - strength).abs() <= within(own));
            near.count() as f64 / NEWCOMERS as f64
        };
        let near = share(|_| 150.0);
        let covered = share(|own| own.error);
        println!("{strength}: {near:.3} within 150, {covered:.3} within the interval");
        assert!(near >= least_share && covered >= 0.92, "{strength}: {near}, {covered}");
    }
}

#[test]
fn a_newcomer_who_follows_its_rating_finds_its_place() {
    check(0.95, |_, rating, _| nearest_level(rating));
}

#[test]
fn so_does_one_who_keeps_to_one_level() {
    check(0.95, |strength, _, _| nearest_level(strength));
}

#[test]
fn ill_matched_games_tell_less_and_the_interval_says_so() {
    check(0.8, |strength, _, _| strength + 300.0);
    check(0.8, |strength, _, _| strength - 300.0);
    check(0.65, |_, _, game| LEVELS[game % 7]);
}

#[test]
fn a_fixed_rating_never_moves() {
    let levels = [Glicko::fixed(500.0), Glicko::fixed(1970.0)];
    assert_eq!(Glicko::after_game(levels, 2), levels);
    assert_eq!(Glicko::after_game([Glicko::default(), levels[0]], 2)[1], levels[0]);
}

#[test]
fn games_among_newcomers_rank_them_but_do_not_place_them() {
    let mut rng = Rng::with_seed(2);
    let pair = (0..500)
        .fold([Glicko::default(); 2], |pair, _| Glicko::after_game(pair, play(200.0, &mut rng)));
    assert!((pair[0].elo - pair[1].elo - 200.0).abs() < 80.0, "{pair:?}");
    assert!(pair[0].rating().error > 900.0);
    let level = Glicko::fixed(500.0);
    let placed =
        (0..40).fold(pair[0], |own, _| Glicko::after_game([own, level], play(0.0, &mut rng))[0]);
    assert!((placed.elo - 500.0).abs() < 150.0, "{placed:?}");
}
