//! Decides which variant a game is of and where it starts, and has it replayed.

use damier_core::{Color, Game, Position, Setup, Variant, fen};

use crate::{
    GameResult, Item, Note, Options, Record,
    record::Spot,
    replay::{self, Failure, Line, Reading, Step},
    tags,
};

/// The variants that are tried for a game that names none, the commonest first. Those left out
/// have no move that one of these lacks.
const BY_NUMBERS: [Variant; 6] = [
    Variant::International,
    Variant::English,
    Variant::Frisian,
    Variant::Russian,
    Variant::Brazilian,
    Variant::Frysk,
];
const BY_NAMES: [Variant; 3] = [Variant::Russian, Variant::Brazilian, Variant::English];

/// One way to take a game, and how that went.
struct Attempt {
    reading: Reading,
    start: Position,
    /// What had to be assumed.
    assumptions: Vec<Note>,
    result: Result<Vec<Step>, Failure>,
}

impl Attempt {
    fn reach(&self) -> usize {
        self.result.as_ref().map_or_else(|failure| failure.steps.len(), |_| usize::MAX)
    }
}

/// Whether squares have names, not numbers: in the first move or, without one, in the FEN.
fn uses_names(record: &Record) -> bool {
    let first = record.body.iter().find_map(|item| {
        if let Item::Move(written) = item { Some(written.spots[0]) } else { None }
    });
    let is_file = |c: char| matches!(c, 'a' | 'c'..='h');
    let in_fen = || record.tag("FEN").is_some_and(|fen| fen.contains(is_file));
    first.map_or_else(in_fen, |spot| !matches!(spot, Spot::Number(_)))
}

/// Replays the main line in one variant, in each way that its files are known to be written.
fn attempt(record: &Record, line: &Line, variant: Variant) -> Result<Attempt, Note> {
    let at_fen = |message: String| Note { line: record.fen_line, message };
    let text = record.tag("FEN").filter(|text| !text.trim().is_empty());
    let mut setup = match text {
        Some(text) => fen::read(variant, text).map_err(|error| at_fen(error.to_string()))?,
        None => Setup::of(&Position::new(variant)),
    };
    if text.is_none() {
        setup.turn = tags::first_mover(record, variant);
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

/// Tries every variant, and takes the likeliest of those that fit or else the one that gets furthest.
fn guess(record: &Record, line: &Line, habit: &mut Option<Variant>) -> Result<Attempt, Note> {
    let candidates = if uses_names(record) { &BY_NAMES[..] } else { &BY_NUMBERS[..] };
    let (mut attempts, mut flaw) = (Vec::new(), None);
    for &variant in candidates {
        match attempt(record, line, variant) {
            Ok(attempt) => attempts.push(attempt),
            Err(note) => _ = flaw.get_or_insert(note),
        }
    }
    // A set-up that stays within 32 squares is hardly one for 50.
    let has_fen = record.tag("FEN").is_some();
    attempts.sort_by_key(|attempt| {
        let variant = attempt.reading.variant;
        (
            std::cmp::Reverse(attempt.reach()),
            Some(variant) != *habit,
            has_fen && variant.size() > 8,
            attempt.assumptions.len(),
        )
    });
    let fitting: Vec<_> = attempts
        .iter()
        .filter(|attempt| attempt.result.is_ok())
        .map(|attempt| attempt.reading.variant.name())
        .collect();
    let Some(mut best) = attempts.into_iter().next() else {
        return Err(flaw.unwrap_or(Note { line: record.line, message: String::new() }));
    };
    match fitting.as_slice() {
        [] => {}
        [_] => *habit = Some(best.reading.variant),
        [taken, others @ ..] => {
            let message =
                format!("no GameType: taken as {taken}, though it also fits {}", others.join(", "));
            best.assumptions.push(Note { line: record.line, message });
        }
    }
    Ok(best)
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

/// Replays a game that has been parsed. `habit` is the variant that an earlier one named, or that
/// alone fitted it.
pub(crate) fn play(
    record: &mut Record,
    options: &Options,
    habit: &mut Option<Variant>,
    stops: &dyn Fn() -> bool,
) {
    let named = match tags::declared_variant(record).filter(|_| !options.force_variant) {
        Some(Ok(variant)) => Some(variant),
        Some(Err(message)) => {
            record.unsupported = true;
            return record.fail(record.line, message);
        }
        None => options.variant.or_else(|| tags::named_variant(record.tag("Variant")?)),
    };
    *habit = named.or(*habit);
    let line = Line::at(&record.body, 0, stops);
    let found = match named {
        Some(variant) => attempt(record, &line, variant),
        None => guess(record, &line, habit),
    };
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
