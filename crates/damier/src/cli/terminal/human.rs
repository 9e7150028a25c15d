//! A person as a player.

use std::{
    io,
    time::{Duration, Instant},
};

use damier_core::{
    Color, Game, Illegality, Move, MoveError, Position, Reason, Square,
    notation::{self, Style},
};
use damier_engine::{Engine, Limits, score};
use damier_players::{Player, Seat};
use damier_referee::{Action, Fault, Forfeit, Referee};

use super::{
    Screen,
    board::{self, Marks},
    entry::{Entry, Table, object, square_name},
    keyboard::{self, Typed},
};
use crate::cli::output::BOLD;

const HINT_TIME: Duration = Duration::from_millis(300);
/// A draw count is shown once it has no more than this many plies left.
const DRAW_WARNING: u32 = 20;

const HELP: &str = "\
  11-15, 15x22, c3-d4  a whole move; 15x24x31 where two captures have the same ends
  11, c3, 5 2          a piece (by number, name, or x y from the top left): shows its moves,
                       then name the target in the same way; an empty line puts it down
  moves                list the legal moves
  hint                 ask the engine
  undo                 take back your last move
  board, fen           show the position again, as a board or as text
  resign, quit         give up, or leave";

pub(in crate::cli) struct Human {
    screen: Screen,
    /// The plies that `undo` takes back: against a program, its reply too.
    undo_plies: usize,
}

impl Human {
    pub(in crate::cli) fn at_screen(against_person: bool) -> Human {
        Human { screen: Screen::Stdout, undo_plies: if against_person { 1 } else { 2 } }
    }

    pub(in crate::cli) fn in_match() -> Human {
        Human { screen: Screen::Stderr, undo_plies: 2 }
    }

    /// Asks until there is an action, or no more input or time.
    fn converse(&self, referee: &Referee) -> io::Result<Result<Action, Fault>> {
        let (screen, game, position) = (self.screen, referee.game(), referee.position());
        let deadline = referee.time_to_flag().map(|left| Instant::now() + left);
        let left_game = || Fault::new(Reason::Abandoned, "the person left the game");
        let mut entry = Entry::new(screen, position.variant());
        show(screen, referee)?;
        if game.history().len() < 2 {
            let example =
                notation::sorted(&game.legal_moves()).first().map(|&mv| position.notation(mv));
            let example = example.unwrap_or_default();
            screen.line(format_args!(
                "Type a move like {example}, a square to see its moves, or help."
            ))?;
        }
        loop {
            let line =
                match keyboard::ask(screen, &entry.prompt(&position.turn().to_string()), deadline)?
                {
                    Typed::Line(line) => line,
                    Typed::End => return Ok(Err(left_game())),
                    Typed::TooLate => return Ok(Err(Fault::new(Reason::Time, "no move in time"))),
                };
            match line.to_ascii_lowercase().as_str() {
                "help" | "?" => screen.line(format_args!("  {HELP}"))?,
                "moves" => screen.line(format_args!("Legal moves: {}", legal_moves(position)))?,
                "hint" => screen.line(hint(game))?,
                "board" => show(screen, referee)?,
                "fen" => screen.line(position)?,
                "resign" => return Ok(Ok(Action::Resign)),
                "quit" | "exit" => return Ok(Err(left_game())),
                "undo" if !referee.is_friendly() => object(screen, "moves stand in a match")?,
                "undo" if game.history().len() < self.undo_plies => {
                    object(screen, "you have no move to take back")?
                }
                "undo" => return Ok(Ok(Action::TakeBack(self.undo_plies))),
                _ => {
                    if let Some(mv) = entry.take(game, &line)? {
                        return Ok(Ok(Action::Move(mv)));
                    }
                }
            }
        }
    }
}

impl Player for Human {
    fn begin(&mut self, seat: &Seat, _: &Referee) -> Result<(), Fault> {
        if self.screen == Screen::Stderr {
            let [white, black] = seat.names;
            let _ = self
                .screen
                .line(format_args!("\nGame {}. White: {white}. Black: {black}.", seat.game));
        }
        Ok(())
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        self.converse(referee).unwrap_or_else(|error| Err(Fault::new(Reason::Abandoned, error)))
    }

    fn end(&mut self, referee: &Referee, _: Option<&Forfeit>) -> Result<(), Fault> {
        if self.screen == Screen::Stderr {
            let _ = show_end(self.screen, referee);
        }
        Ok(())
    }
}

impl Table for Game {
    fn pick_up(&self, square: Square) -> Result<(Position, Vec<Move>), String> {
        let position = *self.position();
        let legal = self.legal_moves();
        let moves: Vec<Move> = legal.iter().copied().filter(|mv| mv.from() == square).collect();
        let why = match position.piece_at(square) {
            _ if !moves.is_empty() => return Ok((position, moves)),
            None => Illegality::NoPiece.to_string(),
            Some(piece) if piece.color != position.turn() => Illegality::NotYourPiece.to_string(),
            Some(_) => why_stuck(&position, square),
        };
        let name = square_name(position.variant(), square);
        Err(format!("{name} cannot be played: {why}\n  legal moves: {}", legal_moves(&position)))
    }

    fn parse(&self, text: &str) -> Result<Move, MoveError> {
        self.parse_move(text)
    }
}

/// Why a piece of the side to move has no legal move: what is wrong with the best it could do.
fn why_stuck(position: &Position, square: Square) -> String {
    let possible = damier_core::FreeBoard::from(*position).moves_from(square);
    match possible
        .into_iter()
        .max_by_key(|mv| mv.captures().len())
        .map(|mv| position.clone().play(mv))
    {
        Some(Err(MoveError::Illegal { why, .. })) => why.to_string(),
        _ => "that piece is blocked".into(),
    }
}

fn legal_moves(position: &Position) -> String {
    notation::list_legal(position, Style::usual(position.variant())).join(", ")
}

fn hint(game: &Game) -> String {
    let limits = Limits { time: Some(HINT_TIME), hurry: true, ..Limits::default() };
    Engine::new(1).search(game, limits, &mut ()).map_or_else(String::new, |found| {
        format!(
            "Hint: {} ({})",
            game.position().notation(found.best()),
            score::describe(found.score)
        )
    })
}

/// Shows the board, the last move, the clocks and a draw that is near.
fn show(screen: Screen, referee: &Referee) -> io::Result<()> {
    let last = referee.game().history().last();
    let marks = Marks { last: last.map(|(_, mv)| mv), options: &[] };
    screen.line(board::draw(referee.position(), &marks, screen.has_colour()))?;
    if let Some((before, mv)) = last {
        let text = Style::usual(before.variant()).in_full(before, mv);
        screen.line(format_args!("{} played {BOLD}{text}{BOLD:#}.", before.turn()))?;
    }
    if let [Some(white), Some(black)] =
        [Color::White, Color::Black].map(|color| referee.clock(color))
    {
        let dial = |time: Duration| format!("{}:{:02}", time.as_secs() / 60, time.as_secs() % 60);
        screen.line(format_args!("Clocks: White {}, Black {}.", dial(white), dial(black)))?;
    }
    match referee.game().plies_until_draw() {
        Some(left @ ..=DRAW_WARNING) if referee.outcome().is_none() => {
            screen.line(format_args!("Plies until a draw: {left}."))
        }
        _ => Ok(()),
    }
}

/// Shows the last position and the result.
pub(in crate::cli) fn show_end(screen: Screen, referee: &Referee) -> io::Result<()> {
    let Some(outcome) = referee.outcome() else { return Ok(()) };
    if referee.game().outcome().is_some() || outcome.reason() == Reason::MaxPlies {
        show(screen, referee)?;
    }
    screen.line(format_args!("{BOLD}{outcome}.{BOLD:#}"))
}
