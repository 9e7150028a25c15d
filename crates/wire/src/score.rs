//! Programs' scores, on the scale of a [`MoveReport`](damier_referee::MoveReport).

/// A win in n plies is this less n.
const WIN: f64 = 30_000.0;
/// Hub writes a win in n plies as this less n hundredths,
const HUB_WIN: f64 = 100.0;
/// and all other scores below this.
const HUB_MAX_EVALUATION: f64 = 90.0;

/// A score that is given in hundredths of a man.
pub(crate) fn of_hundredths(score: f64) -> Option<i32> {
    (!score.is_nan()).then(|| score.clamp(-WIN, WIN).round() as i32)
}

/// A score that Hub gives in men.
pub(crate) fn of_hub(men: f64) -> Option<i32> {
    match men.abs() > HUB_MAX_EVALUATION {
        true => of_hundredths((WIN - 100.0 * (HUB_WIN - men.abs())).copysign(men)),
        false => of_hundredths(100.0 * men),
    }
}
