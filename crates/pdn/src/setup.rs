//! Decides which variant a game is of and where it starts, and has it replayed.

use damier_core::{Color, Game, Piece, Position, Setup, Variant, fen};

use crate::{
    GameResult, Item, Note, Options, Record,
    guess::{Habit, guess},
    record::Spot,
    replay::{self, Failure, Line, Reading, Step},
    tags,
};

/// One way to take a game, and how that went.
pub(crate) struct Attempt {
    pub(crate) reading: Reading,
    start: Position,
    /// What had to be assumed.
    pub(crate) assumptions: Vec<Note>,
    pub(crate) result: Result<Vec<Step>, Failure>,
}

impl Attempt {
    /// The moves that could be played; the most there is if all could.
    pub(crate) fn reach(&self) -> usize {
        self.result.as_ref().map_or_else(|failure| failure.steps.len(), |_| usize::MAX)
    }
}

/// Whether squares have names, not numbers: in the first move or, without one, in the FEN.
pub(crate) fn uses_names(record: &Record) -> bool {
    let first = record.body.iter().find_map(|item| {
        if let Item::Move(written) = item { Some(written.spots[0]) } else { None }
    });
    let is_file = |c: char| matches!(c, 'a' | 'c'..='j');
    let in_fen = || record.tag("FEN").is_some_and(|fen| fen.contains(is_file));
    first.map_or_else(in_fen, |spot| !matches!(spot, Spot::Number(_)))
}

fn with_colors_swapped(mut setup: Setup, variant: Variant) -> Setup {
    for square in variant.squares() {
        let piece = setup.piece_at(square);
        setup.set(square, piece.map(|piece| Piece { color: !piece.color, ..piece }));
    }
    setup.turn = !setup.turn;
    setup
}

fn swap_players(record: &mut Record) {
    for (name, _) in &mut record.tags {
        let renamed = [Color::White, Color::Black].into_iter().find_map(|color| {
            Some(format!("{}{}", tags::player(!color), name.strip_prefix(tags::player(color))?))
        });
        if let Some(renamed) = renamed {
            *name = renamed;
        }
    }
    record.warn(record.line, "the first mover is called Black; the colours are swapped");
}

/// Replays the main line in one variant, in each way that its files are known to be written.
pub(crate) fn attempt(record: &Record, line: &Line, variant: Variant) -> Result<Attempt, Note> {
    let at_fen = |message: String| Note { line: record.fen_line, message };
    let text = record.tag("FEN").filter(|text| !text.trim().is_empty());
    let mut setup = match text {
        Some(text) => fen::read(variant, text).map_err(|error| at_fen(error.to_string()))?,
        None => Setup::of(&Position::new(variant)),
    };
    if text.is_none() {
        setup.turn = tags::first_mover(record, variant);
    } else if tags::swaps_colors(record, variant) {
        setup = with_colors_swapped(setup, variant);
    }
    let mut assumptions = Vec::new();
    if setup.check().is_err() {
        setup.crown();
        assumptions.push(at_fen("a man stands on its crowning row; it is taken as a king".into()));
    }
    let is_english = variant.first_mover() == Color::Black;
    let side_is_open = text.map_or(is_english, |text| text.trim_start().starts_with('?'));
    let ways = [
        (true, false, setup.turn, None),
        (
            is_english && uses_names(record),
            true,
            setup.turn,
            Some("squares are named with Black at the bottom"),
        ),
        (
            side_is_open,
            false,
            !setup.turn,
            Some("the side that moves first is taken from the moves"),
        ),
    ];
    let mut best: Option<Attempt> = None;
    for (_, turned, turn, assumption) in ways.into_iter().filter(|way| way.0) {
        setup.turn = turn;
        let (reading, start) = (
            Reading { variant, turned },
            setup.check().map_err(|error| at_fen(error.to_string()))?,
        );
        let mut next = Attempt {
            reading,
            start,
            assumptions: assumptions.clone(),
            result: line.play(reading, start),
        };
        next.assumptions
            .extend(assumption.map(|message| Note { line: record.line, message: message.into() }));
        // One move fits by chance too easily to outweigh the plain way.
        if best.as_ref().is_none_or(|best| next.reach() > best.reach().max(1)) {
            best = Some(next);
        }
        if best.as_ref().is_some_and(|best| best.result.is_ok()) {
            break;
        }
    }
    best.ok_or_else(|| at_fen(String::new()))
}

/// The warning for a result that the rules deny, where the last move has won or lost the game.
fn contradiction(record: &Record, last: &Step) -> Option<Note> {
    let claimed = record.result()?;
    let outcome = Game::from(last.after()).outcome()?;
    outcome.winner().filter(|&winner| claimed != GameResult::Win(winner))?;
    let result = record.tag("Result")?.trim();
    Some(Note {
        line: last.line(&record.body),
        message: format!("the result {result} contradicts the board ({outcome})"),
    })
}

/// Replays a game that has been parsed.
pub(crate) fn play(
    record: &mut Record,
    options: &Options,
    habit: &mut Habit,
    stops: &dyn Fn() -> bool,
) {
    let declared = match tags::declared_variant(record).filter(|_| !options.force_variant) {
        Some(Ok(variant)) => Some(variant),
        Some(Err(message)) => {
            record.unsupported = true;
            return record.fail(record.line, message);
        }
        None => options.variant,
    };
    let tag = record.tag("Variant").unwrap_or_default();
    let mut named = declared.or_else(|| tags::named_variant(tag));
    let line = Line::at(&record.body, 0, stops);
    let mut found = match named {
        Some(variant) => attempt(record, &line, variant),
        None => guess(record, &line, habit),
    };
    let fits = |found: &Result<Attempt, Note>| found.as_ref().is_ok_and(|own| own.result.is_ok());
    if declared.is_none() && named.is_some() && !fits(&found) && tags::has_other_words(tag) {
        let guessed = guess(record, &line, habit);
        if fits(&guessed) {
            (found, named) = (guessed, None);
        }
    }
    if let Some(variant) = named {
        habit.learn(variant);
        if tags::swaps_colors(record, variant) {
            swap_players(record);
        }
    }
    let Attempt { reading, start, assumptions: mut notes, result } = match found {
        Ok(attempt) => attempt,
        Err(note) => return record.fail(note.line, note.message),
    };
    (record.variant, record.start) = (Some(reading.variant), Some(start));
    match result {
        Ok(steps) => {
            let last = steps.last().filter(|last| !last.precedes_setup(&record.body));
            notes.extend(last.and_then(|last| contradiction(record, last)));
            notes.extend(replay::commit(&mut record.body, &steps));
            notes.extend(replay::variations(&mut record.body, reading, start, stops));
        }
        Err(failure) => {
            let Note { line, message } = failure.explain(&record.body, reading);
            let doubt = format!(
                "no GameType, and the moves fit no variant that Damier has; as {}, ",
                reading.variant
            );
            record.fail(line, if named.is_some() { message } else { doubt + &message });
            replay::commit(&mut record.body, &failure.steps);
            notes.retain(|_| named.is_some());
        }
    }
    for Note { line, message } in notes {
        record.warn(line, message);
    }
}
