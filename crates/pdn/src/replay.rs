//! Finds the legal moves that a game's text means.

use damier_core::{
    Illegality, Move, MoveError, MoveList, Position, Square, Variant, movegen,
    notation::{self, Style},
    route::{self, Path},
    rules, with_spec,
};
use smallvec::SmallVec;

use crate::record::{Item, Note, Spot, Written};

/// Moves that may be tried for each one written, before ambiguous captures count as unsettled.
const TRIES_PER_MOVE: usize = 16;

/// How the squares of a game are to be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reading {
    pub(crate) variant: Variant,
    /// Whether names are given with Black at the bottom.
    pub(crate) turned: bool,
}

impl Reading {
    #[inline]
    fn square(self, spot: Spot) -> Option<Square> {
        let (width, height) = (self.variant.size(), self.variant.height());
        match spot {
            Spot::Number(number) => self.variant.square(number),
            Spot::Name(file, rank) if self.turned => {
                self.variant.square_at((width - 1).checked_sub(file)?, rank.checked_sub(1)?)
            }
            Spot::Name(file, rank) => self.variant.square_at(file, height.checked_sub(rank)?),
            Spot::File(_) => None,
        }
    }

    fn path(self, spots: &[Spot]) -> Option<Path> {
        spots.iter().map(|&spot| self.square(spot)).collect()
    }

    fn is_at(self, square: Square, spot: Spot) -> bool {
        let (x, _) = self.variant.coordinates(square);
        let file = if self.turned { self.variant.size() - 1 - x } else { x };
        spot == Spot::File(file) || self.square(spot) == Some(square)
    }
}

/// The moves that some squares can mean.
#[derive(Default)]
struct Meanings {
    /// The likeliest first.
    moves: SmallVec<[Move; 2]>,
    /// Whether the first is what the squares spell out in full.
    exact: bool,
    /// Whether they were found only by letting squares of a route be left out.
    loose: bool,
}

#[inline]
fn meanings(reading: Reading, position: &Position, spots: &[Spot]) -> Meanings {
    let mut found = Meanings::default();
    let (first, last) = (spots[0], spots[spots.len() - 1]);
    let Some(to) = reading.square(last) else { return found };
    if let (2, Some(from)) = (spots.len(), reading.square(first)) {
        let board = rules::of(reading.variant).board;
        let step = with_spec!(reading.variant, S => movegen::step::<S>(position, board.index(from), board.index(to)));
        if let Some(step) = step {
            found.moves.push(step);
            return found;
        }
    }
    let mut legal = MoveList::default();
    movegen::generate_any(position, &mut legal);
    found.moves.extend(
        legal.iter().copied().filter(|mv| mv.to() == to && reading.is_at(mv.from(), first)),
    );
    if spots.len() == 2 && found.moves.len() < 2 {
        return found;
    }
    let path = reading.path(spots);
    let exact = path.as_ref().and_then(|path| route::follow(position, path));
    match found.moves.iter().position(|&mv| Some(mv) == exact) {
        Some(index) => {
            found.moves.swap(0, index);
            found.moves.truncate(if spots.len() > 2 { 1 } else { usize::MAX });
            found.exact = true;
        }
        None if spots.len() > 2 => {
            let passes = |mv: Move| {
                let route = route::of(position, mv);
                let between = &spots[1..spots.len() - 1];
                [&route.squares, &route.captures].into_iter().any(|squares| {
                    between
                        .iter()
                        .all(|&spot| squares.iter().any(|&square| reading.is_at(square, spot)))
                })
            };
            found.moves.retain(|mv| mv.is_capture() && passes(*mv));
            found.loose = true;
        }
        None => {}
    }
    found
}

/// A written move that has been given a meaning.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    /// Its index in the body.
    item: usize,
    position: Position,
    mv: Move,
    /// How many further items are hops of it.
    hops: usize,
    /// Which of its meanings this is, and how many it has.
    choice: (usize, usize),
    exact: bool,
    loose: bool,
}

impl Step {
    /// The position after the move.
    pub(crate) fn after(&self) -> Position {
        let mut position = self.position;
        position.play_unchecked(self.mv);
        position
    }

    /// Its line in the file.
    pub(crate) fn line(&self, body: &[Item]) -> u64 {
        if let Item::Move(written) = &body[self.item] { written.line } else { 0 }
    }

    /// Whether a new position is set up after it.
    pub(crate) fn precedes_setup(&self, body: &[Item]) -> bool {
        body[self.item..].iter().any(|item| matches!(item, Item::Setup(..)))
    }
}

/// Why a line cannot be played.
pub(crate) struct Failure {
    /// What could be played before.
    pub(crate) steps: Vec<Step>,
    item: usize,
    position: Position,
    ambiguous: bool,
}

/// One line of play in a body: the main line or a variation.
pub(crate) struct Line<'a> {
    body: &'a [Item],
    /// The indices of its moves and set-ups.
    items: Vec<usize>,
    /// Asked before each move; `true` gives the line up.
    stops: &'a dyn Fn() -> bool,
}

impl<'a> Line<'a> {
    /// The line that starts at an index and runs to the end of its variation.
    pub(crate) fn at(body: &'a [Item], start: usize, stops: &'a dyn Fn() -> bool) -> Line<'a> {
        let (mut items, mut depth) =
            (Vec::with_capacity(if start == 0 { body.len() } else { 8 }), 0);
        for (index, item) in body.iter().enumerate().skip(start) {
            match item {
                Item::Move(_) | Item::Setup(..) if depth == 0 => items.push(index),
                Item::Open => depth += 1,
                Item::Close if depth == 0 => break,
                Item::Close => depth -= 1,
                _ => {}
            }
        }
        Line { body, items, stops }
    }

    #[inline]
    fn written(&self, place: usize) -> Option<&'a Written> {
        match &self.body[*self.items.get(place)?] {
            Item::Move(written) => Some(written),
            _ => None,
        }
    }

    /// Gives the move at a place in the line one of its meanings. A move that starts where the one
    /// before it ended cannot be the opponent's, so it is a further hop.
    #[inline]
    fn step(
        &self,
        reading: Reading,
        position: &Position,
        place: usize,
        choice: usize,
    ) -> Option<Step> {
        let (written, mut hops) = (self.written(place)?, 0);
        let goes_on = |spots: &[Spot], hops| {
            self.written(place + hops + 1).filter(|next| spots.last() == next.spots.first())
        };
        let mut found = None;
        if goes_on(&written.spots, 0).is_some() {
            let mut spots = written.spots.to_vec();
            while let Some(next) = goes_on(&spots, hops).filter(|_| spots.len() < 64) {
                spots.extend(&next.spots[1..]);
                hops += 1;
            }
            found = Some(meanings(reading, position, &spots)).filter(|found| found.exact);
        }
        let hops = if found.is_some() { hops } else { 0 };
        let Meanings { moves, exact, loose } =
            found.unwrap_or_else(|| meanings(reading, position, &written.spots));
        let (item, mv) = (self.items[place], *moves.get(choice)?);
        Some(Step {
            item,
            position: *position,
            mv,
            hops,
            choice: (choice, moves.len()),
            exact: exact && choice == 0,
            loose,
        })
    }

    /// Plays the line. Where a move has several meanings, exactly one must let the rest be played.
    pub(crate) fn play(&self, reading: Reading, start: Position) -> Result<Vec<Step>, Failure> {
        let mut steps: Vec<Step> = Vec::with_capacity(self.items.len());
        let (mut solution, mut furthest): (Option<Vec<Step>>, Option<Failure>) = (None, None);
        let (mut position, mut place, mut choice) = (start, 0, 0);
        for _ in 0..=TRIES_PER_MOVE * (self.items.len() + 16) {
            if (self.stops)() {
                return Ok(Vec::new());
            }
            if let Some(step) = self.step(reading, &position, place, choice) {
                position.play_unchecked(step.mv);
                steps.push(step);
                (place, choice) = (place + 1 + step.hops, 0);
                continue;
            }
            match self.items.get(place).map(|&item| (item, &self.body[item])) {
                Some((_, Item::Setup(fen, _)))
                    if Position::from_fen(reading.variant, fen)
                        .map(|new| position = new)
                        .is_ok() =>
                {
                    place += 1;
                    continue;
                }
                Some((item, _)) if furthest.as_ref().is_none_or(|failure| item > failure.item) => {
                    furthest =
                        Some(Failure { steps: steps.clone(), item, position, ambiguous: false });
                }
                Some(_) => {}
                None => match solution {
                    Some(first) => return Err(ambiguity(first, Some(&steps))),
                    None if steps
                        .iter()
                        .all(|step| step.choice.0 + 1 == step.choice.1 || step.exact) =>
                    {
                        return Ok(steps);
                    }
                    None => solution = Some(steps.clone()),
                },
            }
            // An exact route that lets the game go on wins over any other meaning.
            let has_other = |step: &Step| {
                step.choice.0 + 1 < step.choice.1 && !(step.exact && solution.is_some())
            };
            let Some(fork) = steps.iter().rposition(has_other) else {
                return solution.ok_or_else(|| {
                    furthest.unwrap_or(Failure { steps, item: 0, position, ambiguous: false })
                });
            };
            let step = steps[fork];
            steps.truncate(fork);
            (position, place, choice) = (
                step.position,
                self.items.partition_point(|&item| item < step.item),
                step.choice.0 + 1,
            );
        }
        Err(ambiguity(solution.unwrap_or(steps), None))
    }
}

/// The failure at the first move that two readings of a line disagree on.
fn ambiguity(mut steps: Vec<Step>, other: Option<&[Step]>) -> Failure {
    let differs = |(index, step): (usize, &Step)| match other {
        Some(other) => other.get(index).is_none_or(|theirs| theirs.mv != step.mv),
        None => step.choice.1 > 1,
    };
    let fork = steps.iter().enumerate().position(differs).unwrap_or(0);
    let Step { item, position, .. } = steps[fork];
    steps.truncate(fork);
    Failure { steps, item, position, ambiguous: true }
}

impl Failure {
    /// The error, with the move and the legal ones.
    pub(crate) fn explain(&self, body: &[Item], reading: Reading) -> Note {
        let (position, style) = (&self.position, Style::usual(reading.variant));
        let written = match &body[self.item] {
            Item::Move(written) => written,
            Item::Setup(fen, line) => {
                let error = Position::from_fen(reading.variant, fen).err();
                return Note {
                    line: *line,
                    message: error.map(|error| error.to_string()).unwrap_or_default(),
                };
            }
            _ => return Note { line: 0, message: "the game cannot be played".into() },
        };
        let (text, ply) = (written.to_string(), self.steps.len() + 1);
        let problem = if self.ambiguous {
            let routes = meanings(reading, position, &written.spots)
                .moves
                .into_iter()
                .map(|mv| style.in_full(position, mv));
            format!(
                "{text} is ambiguous, and later moves do not tell: it is {}",
                routes.collect::<Vec<_>>().join(" or ")
            )
        } else {
            let why = match reading
                .path(&written.spots)
                .map(|path| notation::resolve(position, &path, &text))
            {
                Some(Err(MoveError::Illegal { why, .. })) => why.to_string(),
                None if !matches!(written.spots[0], Spot::File(_)) => {
                    format!("{} has no such square", reading.variant)
                }
                _ => Illegality::Unreachable.to_string(),
            };
            let legal = notation::list_legal(position, style);
            format!(
                "{text} is not legal: {why}; legal moves: {}",
                if legal.is_empty() { "none".into() } else { legal.join(", ") }
            )
        };
        Note {
            line: written.line,
            message: format!("ply {ply}, {} to move: {problem}", position.turn()),
        }
    }
}

/// Writes a line's moves into the body, and gives the warnings for what had to be tolerated.
pub(crate) fn commit(body: &mut [Item], steps: &[Step]) -> Vec<Note> {
    let (mut notes, mut said) = (Vec::new(), [false; 4]);
    for step in steps {
        let Item::Move(written) = &mut body[step.item] else { continue };
        written.played = Some((step.position, step.mv));
        let quirks = [
            (
                matches!(written.spots[0], Spot::File(_)),
                "a move names its origin by the file alone",
            ),
            (step.hops > 0, "a capture is written hop by hop; the hops are joined"),
            (
                step.choice.1 > 1 && !step.exact,
                "a move has several readings; the one that later moves fit is taken",
            ),
            (step.loose, "a capture's route is not its landing squares"),
        ];
        for (said, (_, message)) in
            said.iter_mut().zip(quirks).filter(|(said, (found, _))| *found && !**said)
        {
            notes.push(Note { line: written.line, message: message.into() });
            *said = true;
        }
        if step.hops > 0 {
            let hops: Vec<_> = Line::at(body, step.item, &|| false)
                .items
                .into_iter()
                .skip(1)
                .take(step.hops)
                .collect();
            for hop in hops {
                if let Item::Move(hop) = &mut body[hop] {
                    hop.joined = true;
                }
            }
        }
    }
    notes
}

/// Plays every variation whose parent line has been played, and gives the warnings.
pub(crate) fn variations(
    body: &mut [Item],
    reading: Reading,
    start: Position,
    stops: &dyn Fn() -> bool,
) -> Vec<Note> {
    let mut notes = Vec::new();
    // For each open line, the position before its latest move.
    let mut forks = vec![Some(start)];
    for index in 0..body.len() {
        match (&body[index], forks.last_mut()) {
            (Item::Move(written), Some(fork)) if !written.joined => {
                *fork = written.played.map(|(position, _)| position)
            }
            (Item::Close, _) => _ = forks.pop(),
            (Item::Open, Some(&mut fork)) => {
                forks.push(fork);
                match fork.map(|position| Line::at(body, index + 1, stops).play(reading, position))
                {
                    Some(Ok(steps)) => notes.extend(commit(body, &steps)),
                    Some(Err(failure)) if notes.len() < 100 => {
                        let Note { line, message } = failure.explain(body, reading);
                        notes.push(Note {
                            line,
                            message: format!("a variation is kept as written: {message}"),
                        });
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
    notes
}
