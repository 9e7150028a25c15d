//! The statistics against simulated matches whose true ratings are known.

use damier_referee::stats::{Sprt, Tally, Verdict, expected_score, lead, ratings};
use fastrand::Rng;

/// Adds a pair of games with the expected score of a lead. The opening favours one colour, which
/// ties the two games together, and `drawish` is the share of the possible draws that happen.
fn play_pair(tally: &mut Tally, elo: f64, drawish: f64, rng: &mut Rng) {
    let score = expected_score(elo);
    let tilt = rng.f64() * score.min(1.0 - score) * 0.8;
    let [first, second] = [score + tilt, score - tilt].map(|score| {
        let (draw, roll) = (drawish * 2.0 * score.min(1.0 - score), rng.f64());
        u8::from(roll < score - draw / 2.0) + u8::from(roll < score + draw / 2.0)
    });
    tally.add(Some(first), Some(second));
}

fn tally(pairs: u32, elo: f64, drawish: f64, rng: &mut Rng) -> Tally {
    let mut tally = Tally::default();
    (0..pairs).for_each(|_| play_pair(&mut tally, elo, drawish, rng));
    tally
}

fn share(runs: u32, mut trial: impl FnMut() -> bool) -> f64 {
    f64::from((0..runs).map(|_| u32::from(trial())).sum::<u32>()) / f64::from(runs)
}

#[test]
fn a_score_of_three_quarters_is_191_elo() {
    let found = lead(&Tally { pairs: [0, 0, 5000, 0, 5000], singles: [0; 3] });
    assert!((found.elo - 190.85).abs() < 0.05, "{found:?}");
    // The scores of the pairs have a deviation of 1/4, and the curve a slope of 926.5 Elo there.
    assert!((found.error - 1.96 * 0.25 / 100.0 * 926.5).abs() < 0.01, "{found:?}");
}

#[test]
fn the_interval_of_a_lead_covers_95_times_in_100() {
    let mut rng = Rng::with_seed(1);
    let table = [
        (200, 0.0, 0.0, 0.965),
        (200, 40.0, 0.9, 0.97),
        (100, 300.0, 0.5, 0.97),
        (10, 100.0, 0.5, 0.995),
        (10, 600.0, 0.0, 1.0),
    ];
    for (pairs, elo, drawish, most) in table {
        let covered = share(4000, || {
            let found = lead(&tally(pairs, elo, drawish, &mut rng));
            (found.elo - elo).abs() <= found.error
        });
        println!("{pairs} pairs, {elo} Elo: {covered}");
        assert!((0.935..=most).contains(&covered), "{pairs} pairs, {elo} Elo: {covered}");
    }
}

#[test]
fn the_intervals_of_a_round_robin_cover_too() {
    let (truth, mut rng) = ([-350.0, -100.0, -20.0, 0.0, 170.0, 300.0], Rng::with_seed(2));
    for player in 0..truth.len() {
        let covered = share(1500, || {
            let pairings = (0..truth.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
            let tallies: Vec<_> = pairings
                .map(|(a, b)| (a, b, tally(15, truth[a] - truth[b], 0.4, &mut rng)))
                .collect();
            let found = ratings(truth.len(), &tallies)[player];
            (found.elo - truth[player]).abs() <= found.error
        });
        println!("player {player}: {covered}");
        assert!((0.93..=0.975).contains(&covered), "player {player}: {covered}");
    }
}

#[test]
fn the_sequential_test_errs_5_times_in_100() {
    let mut rng = Rng::with_seed(3);
    for (elo1, drawish) in [(10.0, 0.9), (30.0, 0.0), (100.0, 0.5)] {
        let sprt = Sprt { elo0: 0.0, elo1 };
        for (elo, wrong) in [(0.0, Verdict::H1), (elo1, Verdict::H0)] {
            let errors = share(2000, || {
                let mut tally = Tally::default();
                while sprt.verdict(&tally).is_none() {
                    play_pair(&mut tally, elo, drawish, &mut rng);
                }
                sprt.verdict(&tally) == Some(wrong)
            });
            println!("0,{elo1} at {elo}: {errors}");
            assert!((0.01..=0.06).contains(&errors), "0,{elo1} at {elo}: {errors}");
        }
    }
}
