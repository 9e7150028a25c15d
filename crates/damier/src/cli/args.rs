//! Arguments that several commands share.

use std::{fmt::Display, str::FromStr};

use damier_core::{Position, Variant, text::excerpt};

use super::usage;

/// The variant and the position.
#[derive(clap::Args)]
pub(super) struct Start {
    /// checkers, english (or american), international, russian, brazilian, frisian, frysk,
    /// antidraughts or breakthrough
    #[arg(long, default_value_t)]
    pub(super) variant: Variant,

    /// The position, like W:W21-31,K32:B1-12 [default: the variant's start]
    #[arg(long)]
    pub(super) fen: Option<String>,
}

impl Start {
    pub(super) fn position(&self) -> anyhow::Result<Position> {
        match &self.fen {
            Some(fen) => Position::from_fen(self.variant, fen).map_err(usage),
            None => Ok(Position::new(self.variant)),
        }
    }
}

/// A parser of whole numbers whose error says what is allowed.
pub(super) fn number<T>(
    what: &'static str,
    low: T,
    high: T,
) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: FromStr + PartialOrd + Display + Copy,
{
    move |text| {
        let number = text.trim().parse().ok().filter(|number| (low..=high).contains(number));
        number.ok_or_else(|| {
            format!("{what} is a number from {low} to {high}, not '{}'", excerpt(text))
        })
    }
}
