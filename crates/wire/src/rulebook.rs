//! A variant's rules in words, written from the data that the referee plays by.

use damier_core::{
    Position, Variant,
    rules::{self, Count, Criterion, DeadEnding, Goal, King, Removal, Rules},
};
use damier_referee::default_max_plies;

use crate::view::shade;

/// Grows when a change to the text matters to an agent.
pub const VERSION: &str = "1";

/// Whether a side must capture, and which captures it may choose from.
fn duty(rules: &Rules) -> String {
    let tests = rules.priority.iter().map(|criterion| match criterion {
        Criterion::MostPieces => "take the most pieces",
        Criterion::HighestValue => "take the highest value: a king is worth just under two men",
        Criterion::ByKing => "capture with a king rather than a man",
        Criterion::MostKings => "take the most kings",
        Criterion::KingsEarliest => "take a king earliest",
    });
    let choice = match tests.collect::<Vec<_>>().join("; if equal, ") {
        tests if tests.is_empty() => "You choose among captures.".into(),
        tests => format!("You must {tests}."),
    };
    let duty = if rules.must_capture { "compulsory, and" } else { "optional, but once begun it" };
    format!("Capturing is {duty} goes on while the piece can jump. {choice}")
}

/// How the game is played and won, in a few sentences.
pub fn summary(variant: Variant) -> Vec<String> {
    let rules = rules::of(variant);
    let (board, first, men) = (rules.board, variant.first_mover(), rules.pieces_at_start() / 2);
    let (steps, ways) = match rules {
        _ if rules.men_step_sideways() => ("forwards or sideways", "in the same directions"),
        Rules { straight_captures: true, .. } => ("diagonally forwards", "in all eight directions"),
        Rules { men_capture_back: true, .. } => ("diagonally forwards", "forwards and backwards"),
        _ => ("diagonally forwards", "forwards only"),
    };
    let crowning =
        match (rules.crowns_in_passing, rules.men_capture_back || rules.men_step_sideways()) {
            (true, _) => "that reaches the far row becomes a king, and goes on capturing as one",
            (_, true) => "that ends its move on the far row becomes a king",
            _ => "that reaches the far row becomes a king, which ends its move",
        };
    let kings = match rules.king {
        King::Short => "one step, backwards too",
        King::Flying => "any distance, backwards too",
        King::StopsBehind => {
            "any distance, backwards too, but land just behind a piece that they take"
        }
    };
    let mut lines = vec![
        format!("{}×{} board, {men} men each. {first} moves first.", board.width, board.height),
        format!("Men step {steps}, and capture by jumping, {ways}."),
        duty(rules),
    ];
    if rules.men_step_sideways() {
        lines.push("All squares are used, and nothing moves diagonally.".into());
    }
    if !rules.men_take_kings {
        lines.push("A man cannot capture a king.".into());
    }
    lines.extend(match rules.removal {
        Removal::AtTheEnd => None,
        Removal::AtOnce => Some("Each piece leaves the board as it is jumped.".into()),
        Removal::AtOnceWithoutTurningBack => Some(
            "Each piece leaves the board as it is jumped, and the next jump may not lead straight back.".into(),
        ),
    });
    if rules.goal != Goal::Crown {
        lines.push(format!("A man {crowning}. Kings move {kings}."));
    }
    if rules.king_move_limit {
        lines.push(
            "While you have a man, one king may make only three plain moves in a row.".into(),
        );
    }
    let goal = match rules.goal {
        Goal::Block => "You win when your opponent has no piece or no move.",
        Goal::BeBlocked => "You win when you have no piece or no move.",
        Goal::Crown => "You win by reaching the far row, or when your opponent has no move.",
    };
    lines.push(goal.into());
    lines
}

/// Each way in which the game is drawn.
pub fn draws(variant: Variant) -> Vec<String> {
    let rules = rules::of(variant);
    let counted = rules.limits.iter().map(|limit| {
        let what = match limit.count {
            Count::KingMoves if rules.men_step_sideways() => {
                "without a capture or a man's step forwards"
            }
            Count::KingMoves => "without a capture or a man's move",
            Count::LoneKingAgainstThree => "of a lone king against three pieces with a king",
            Count::LoneKingAgainstTwo => "of a lone king against one or two pieces with a king",
            Count::LoneKingAgainstKings => "of a lone king against three kings or more",
            Count::LoneKingOnLongDiagonal => {
                "of a lone king alone on the long diagonal against three"
            }
            Count::FourOrFivePieces => {
                "with 4 or 5 pieces, a king each, and no capture or crowning"
            }
            Count::SixOrSevenPieces => {
                "with 6 or 7 pieces, a king each, and no capture or crowning"
            }
            Count::TwoKingsAgainstOne => "of two kings against one",
            Count::ThreeKingsAgainstOne => "of three kings against one",
            Count::ThreeKingsOnLongDiagonal => {
                "of three kings against one, from when one of the three is on the long diagonal"
            }
        };
        format!("After {} plies {what}.", limit.plies)
    });
    let dead = match rules.dead_ending {
        DeadEnding::PlayOn => None,
        DeadEnding::UnlessCapture => {
            Some("With one king each, unless the side to move can capture.")
        }
        DeadEnding::UnlessCaptureOrTrap => Some("With one king each, unless a capture is forced."),
        DeadEnding::AlsoWithMen => {
            Some("With one piece each, unless the side to move can capture.")
        }
    };
    let repetition = rules.repetition.map(|times| match times {
        3 => "When a position stands for the third time.".into(),
        _ => format!("When a position has stood {times} times."),
    });
    let length = default_max_plies(variant).map(|plies| format!("After {plies} plies in all."));
    counted.chain(dead.map(String::from)).chain(repetition).chain(length).collect()
}

/// The rules of play as plain text, with nothing about any protocol.
pub fn text(variant: Variant) -> String {
    let mut lines = summary(variant);
    lines.push("Black starts at the top of the board, and White at the bottom.".into());
    let draws = draws(variant);
    if !draws.is_empty() {
        lines.push(format!("A ply is one side's move. The game is drawn: {}", draws.join(" ")));
    }
    lines.join("\n") + "\n"
}

/// All that an agent needs to play, as Markdown.
pub fn markdown(variant: Variant) -> String {
    let list =
        |lines: Vec<String>| lines.iter().map(|line| format!("- {line}\n")).collect::<String>();
    let row = |y| {
        let name = |x| variant.square_at(x, y).map_or(".".into(), |square| square.to_string());
        (0..variant.size()).map(|x| format!("{:>3}", name(x))).collect::<String>() + "\n"
    };
    let draws = Some(list(draws(variant))).filter(|list| !list.is_empty());
    let example = Position::new(variant).legal_moves()[0];
    format!(
        include_str!("rulebook.md"),
        name = variant.name(),
        rules = list(summary(variant)),
        first = shade(variant.first_mover()),
        board = (0..variant.height()).map(row).collect::<String>(),
        draws = draws.as_deref().unwrap_or("- Never.\n"),
        from = example.from(),
        to = example.to(),
    )
}

/// A few hints on play, as Markdown.
pub fn strategy(variant: Variant) -> String {
    let rules = rules::of(variant);
    let mut hints = vec![
        "Before a move, work out every capture that your opponent would have after it.",
        match rules.must_capture {
            true => "Captures are compulsory, so a piece that you offer forces the reply.",
            false => "Captures are optional, so a piece that you offer forces nothing.",
        },
    ];
    hints.extend(match rules.goal {
        Goal::BeBlocked => [
            "Keep many moves at hand, and leave your opponent few.",
            "Give pieces away in a forced series that ends with your last one, not one by one.",
            "A lone king of yours is easily made to take all that your opponent has left.",
        ],
        Goal::Crown => [
            "One man that gets through wins, so count the steps of each race.",
            "Keep men on your back row, on both wings.",
            "Give up men to open a path that cannot be closed.",
        ],
        Goal::Block => [
            "Advance men in groups towards the centre, and keep some on your back row.",
            "Look for one piece given up to take two, or to reach the far row.",
            "Exchange pieces when you are ahead, and watch `movesUntilDraw`.",
        ],
    });
    if rules.straight_captures {
        hints.push("Pieces are also taken along rows and columns, so check those too.");
    }
    let list: String = hints.iter().map(|hint| format!("- {hint}\n")).collect();
    format!("# Playing {}\n\n{list}", variant.name())
}
