//! Each player's rating and its interval, on one axis.

use maud::{Markup, html};

use super::{elo, index::name, interval};
use crate::export::overview::Overview;

/// The most steps between the ticks, so that their labels fit on a phone.
const MAX_STEPS: f64 = 5.0;

/// An axis from one round number to another.
struct Axis {
    low: f64,
    high: f64,
    step: f64,
}

impl Axis {
    fn around(low: f64, high: f64) -> Axis {
        let least = ((high - low) / MAX_STEPS).max(1.0);
        let power = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= least);
        let step = power * step.unwrap_or(10.0);
        let low = (low / step).floor() * step;
        Axis { low, high: ((high / step).ceil() * step).max(low + step), step }
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        let steps = ((self.high - self.low) / self.step).round() as u8;
        (0..=steps).map(|index| self.low + f64::from(index) * self.step)
    }

    fn x(&self, elo: f64) -> String {
        format!("{:.2}%", 100.0 * (elo - self.low) / (self.high - self.low))
    }
}

pub(super) fn render(overview: &Overview) -> Markup {
    let mut rows: Vec<_> = overview.rows.iter().collect();
    rows.sort_by(|a, b| b.standing.rating.elo.total_cmp(&a.standing.rating.elo));
    let ratings = rows.iter().map(|row| row.standing.rating);
    let low = ratings.clone().map(|rating| rating.elo - rating.error).fold(f64::MAX, f64::min);
    let high = ratings.map(|rating| rating.elo + rating.error).fold(f64::MIN, f64::max);
    let axis = Axis::around(low, high);
    html! {
        p.quiet {
            @if !overview.is_ranking { "Elo on the fixed scale, where random play is 0" }
            @else if rows.len() == 2 { "Each player's lead over the other in Elo" }
            @else { "Elo against the average of these players" }
            ", with the 95% interval."
        }
        div.plot {
            div {
                svg aria-hidden="true" {
                    @for tick in axis.ticks() {
                        text x=(axis.x(tick)) y="60%" { (elo(overview, tick)) }
                    }
                }
            }
            @for row in rows {
                @let rating = row.standing.rating;
                div {
                    span.name { (name(overview, row)) }
                    svg aria-hidden="true" {
                        @for tick in axis.ticks() {
                            line.zero[tick == 0.0] x1=(axis.x(tick)) x2=(axis.x(tick)) y2="100%" {}
                        }
                        line.interval y1="50%" y2="50%"
                            x1=(axis.x(rating.elo - rating.error))
                            x2=(axis.x(rating.elo + rating.error)) {}
                        circle cx=(axis.x(rating.elo)) cy="50%" r="5" {}
                    }
                    span.value { (interval(overview, rating)) }
                }
            }
        }
    }
}
