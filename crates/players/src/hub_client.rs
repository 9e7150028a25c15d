//! The GUI's side of a conversation with a Hub engine.

use std::time::Instant;

use damier_core::{Game, Move, Reason, text::excerpt};
use damier_process::Process;
use damier_referee::{Fault, Refusals};
use damier_wire::hub::{self, Info, Introduction, Level, Message};

use crate::outside::fault;

pub(crate) const QUIT: &[u8] = b"quit\n";

/// Speaks Hub to a running engine.
pub struct HubClient<'a>(pub &'a mut Process);

/// An engine's answer to a search.
#[derive(Clone, Debug)]
pub struct Answer {
    /// Its move, unless that is not legal.
    pub best: Result<Move, Fault>,
    /// The kind of refusal, if it is not.
    pub refusals: Refusals,
    /// What it said of its search.
    pub info: Info,
}

impl HubClient<'_> {
    /// Sends text and reads up to the line with a command, which it returns. `hear` sees the others.
    fn exchange(
        &mut self,
        text: &str,
        until: &str,
        deadline: Instant,
        mut hear: impl FnMut(&Message),
    ) -> Result<String, Fault> {
        self.0.send(text.as_bytes(), deadline).map_err(fault)?;
        let mut complaint = None;
        loop {
            let line = self.0.line(deadline).map_err(|mut error| {
                error.detail.extend(complaint.iter().map(|said| format!("; it had said '{said}'")));
                fault(error)
            })?;
            let message = Message::parse(&line);
            match message.command {
                command if command == until => return Ok(line),
                "error" if until == "done" => {
                    return Err(Fault::new(Reason::Crash, format!("said '{}'", excerpt(&line))));
                }
                "error" => complaint = Some(excerpt(&line)),
                _ => hear(&message),
            }
        }
    }

    /// Asks the engine who it is and what parameters it has.
    pub fn greet(&mut self, deadline: Instant) -> Result<Introduction, Fault> {
        let mut introduction = Introduction::default();
        self.exchange("hub\n", "wait", deadline, |message| introduction.update(message))?;
        Ok(introduction)
    }

    /// Applies [`Introduction::settings`] and waits until the engine is ready.
    pub fn init(&mut self, settings: &str, deadline: Instant) -> Result<(), Fault> {
        self.exchange(&format!("{settings}init\n"), "ready", deadline, |_| {}).map(drop)
    }

    /// Tells the engine to forget earlier searches.
    pub fn new_game(&mut self, deadline: Instant) -> Result<(), Fault> {
        self.0.send(b"new-game\n", deadline).map_err(fault)
    }

    /// Waits for a sign of life.
    pub fn ping(&mut self, deadline: Instant) -> Result<(), Fault> {
        self.exchange("ping\n", "pong", deadline, |_| {}).map(drop)
    }

    /// Refuses a move that nobody asked for.
    pub fn has_answered_once(&mut self) -> Result<(), Fault> {
        while let Some(line) = self.0.ready_line().map_err(fault)? {
            if Message::parse(&line).command == "done" {
                let detail = format!("answered twice: '{}'", excerpt(&line));
                return Err(Fault::new(Reason::IllegalMove, detail));
            }
        }
        Ok(())
    }

    /// Has the engine search a game's position under all of `levels`.
    pub fn think(
        &mut self,
        game: &Game,
        levels: &[Level],
        deadline: Instant,
    ) -> Result<Answer, Fault> {
        self.has_answered_once()?;
        let mut info = Info::default();
        let search = hub::write_search(game, levels);
        let line = self.exchange(&search, "done", deadline, |message| info.update(message))?;
        let text = Message::parse(&line).get("move").unwrap_or_default();
        let mut refusals = Refusals::default();
        let best = hub::read_move(game.position(), text).map_err(|why| {
            refusals = why.refusal();
            Fault::new(Reason::IllegalMove, format!("said '{}': {why}", excerpt(&line)))
        });
        Ok(Answer { best, refusals, info })
    }

    /// Asks the engine to exit, and gives it a second.
    pub fn quit(&mut self) -> Result<(), Fault> {
        let _ = self.0.send(QUIT, Instant::now());
        self.0.finish(|_| {}).map_err(fault)
    }
}
