//! The entries of a contest that could not play: a list for the index, and a page for each.

use maud::{Markup, html};

use super::{INDEX, document, page_name};
use crate::Listed;

/// Each with the file of its page, in the order of the names that they show.
pub(super) fn pages(roster: &[Listed], players: usize) -> Vec<(String, &Listed)> {
    let mut unpaired: Vec<_> = roster.iter().filter(|listed| listed.player.is_none()).collect();
    unpaired.sort_by_key(|listed| listed.shown());
    (players..).zip(unpaired).map(|(at, listed)| (page_name(at, listed.shown()), listed)).collect()
}

/// It holds no message, as that may quote a program.
pub(super) fn list(pages: &[(String, &Listed)]) -> Markup {
    html! {
        @if !pages.is_empty() {
            section .card.stack {
                h2 { "Not paired" }
                ul {
                    @for (page, listed) in pages {
                        li { a href=(page) { bdi { (listed.shown()) } } " " span.tag { (listed.status.name()) } }
                    }
                }
            }
        }
    }
}

pub(super) fn render(listed: &Listed) -> Markup {
    let content = html! {
        div { h1 { bdi { (listed.shown()) } } p.quiet { "Not paired: " (listed.status.name()) } }
        section .card.stack { h2 { "Why" } pre { (listed.message.as_deref().unwrap_or_default()) } }
        @if !listed.log.is_empty() { section .card.stack { h2 { "Log" } pre { (listed.log) } } }
    };
    document(listed.shown(), html! { a href=(INDEX) { "All results" } }, content)
}
