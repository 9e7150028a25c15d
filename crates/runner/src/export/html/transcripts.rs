//! What a language model was asked and answered, for its own page.

use damier_referee::Exchange;
use maud::{Markup, html};

use super::player::Shown;

/// The most bytes of transcripts on a page.
const MAX_BYTES: usize = 8 << 20;

fn exchange(exchange: &Exchange) -> Markup {
    html! {
        details {
            summary { "Ply " (exchange.ply + 1) @if exchange.refusal.is_some() { ", refused" } }
            p.quiet { "Prompt" } pre { (exchange.prompt) }
            p.quiet { "Reply" } pre { (exchange.reply) }
            @if let Some(refusal) = &exchange.refusal { p.quiet { "Refused" } pre { (refusal) } }
        }
    }
}

fn game(game: &Shown) -> Markup {
    let begins = game.report.game.start().turn() == game.color;
    let own = game.report.transcript.iter().filter(|own| own.ply.is_multiple_of(2) == begins);
    html! {
        details { summary { "Game " (game.played.id + 1) } @for own in own { (exchange(own)) } }
    }
}

pub(super) fn render(games: &[Shown]) -> Markup {
    let mut bytes = 0;
    let fits = |text: &Markup| {
        bytes += text.0.len();
        bytes <= MAX_BYTES
    };
    let shown: Vec<_> = games.iter().map(game).take_while(fits).collect();
    html! {
        section #transcripts .card.stack {
            h2 { "Transcripts" }
            p.quiet {
                "Of " (shown.len()) " of these " (games.len()) " games. "
                "Long texts and long games are cut short; --log has more."
            }
            @for game in shown { (game) }
        }
    }
}
