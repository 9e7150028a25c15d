//! A program that reads views and writes actions, one JSON line each.

use std::time::{Duration, Instant};

use damier_core::{Color, Reason, notation::Style, text::excerpt};
use damier_process::{Process, Program};
use damier_referee::{Action, Fault, Forfeit, Referee};
use damier_wire::{
    action::{self, ActionMessage},
    view::View,
};
use serde::Serialize;
use serde_json::json;

use super::{
    Player, Seat,
    outside::{self, LaunchOptions, not_running},
};

/// This many refused actions in one turn lose the game.
const MAX_REFUSALS: u32 = 3;

#[derive(Serialize)]
struct Prompt<'a> {
    #[serde(flatten)]
    view: View,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<&'a str>,
}

/// A program in a game.
struct Seated {
    process: Process,
    color: Color,
    names: [String; 2],
    match_id: String,
}

impl Seated {
    fn show(
        &mut self,
        referee: &Referee,
        refusal: Option<&str>,
        deadline: Instant,
    ) -> Result<(), Fault> {
        let view = View::of(
            referee,
            self.color,
            self.names.each_ref().map(String::as_str),
            &self.match_id,
        );
        let prompt = Prompt { view, error: refusal.map(|_| "invalid_action"), details: refusal };
        let mut line = Vec::with_capacity(4096);
        let _ = serde_json::to_writer(&mut line, &prompt);
        line.push(b'\n');
        self.process.send(&line, deadline)
    }

    /// Refuses output that nobody asked for.
    fn expect_silence(&mut self, what: impl FnOnce() -> String) -> Result<(), Fault> {
        let fault = |text| Fault::new(Reason::IllegalMove, format!("{}: {text}", what()));
        self.process.unasked()?.map(fault).map_or(Ok(()), Err)
    }

    fn has_answered_once(&mut self) -> Result<(), Fault> {
        self.expect_silence(|| "answered twice, or out of turn".into())
    }
}

pub(super) struct JsonPlayer {
    program: Program,
    launch: LaunchOptions,
    /// Whether it is `draughts._player`, which is told the opening and says when its agent is ready.
    is_python: bool,
    seated: Option<Seated>,
}

impl JsonPlayer {
    pub(super) fn new(program: Program, launch: LaunchOptions, is_python: bool) -> JsonPlayer {
        JsonPlayer { program, launch, is_python, seated: None }
    }
}

/// Tells `draughts._player` its game, and waits until it has made its agent.
pub(super) fn greet_python(
    process: &mut Process,
    referee: &Referee,
    seed: u64,
    timeout: Duration,
) -> Result<(), Fault> {
    let (game, deadline) = (referee.game(), Instant::now() + timeout);
    let moves: Vec<_> =
        game.history().map(|(position, mv)| Style::NUMERIC.in_full(position, mv)).collect();
    let greeting = json!({"variant": game.start().variant().name(), "start": game.start().fen(), "moves": moves, "seed": seed});
    process.send(format!("{greeting}\n").as_bytes(), deadline)?;
    process.line(deadline).map(drop)
}

impl Player for JsonPlayer {
    fn is_program(&self) -> bool {
        true
    }

    fn begin(&mut self, seat: &Seat, referee: &Referee) -> Result<(), Fault> {
        let process = outside::start_logged(&self.program, self.launch.log(seat, &self.program))?;
        let (names, match_id) = (
            seat.names.map(String::from),
            seat.match_id.map_or_else(|| seat.game.to_string(), String::from),
        );
        let seated = self.seated.insert(Seated { process, color: seat.color, names, match_id });
        if self.is_python {
            greet_python(&mut seated.process, referee, seat.seed, self.launch.timeout)?;
        }
        Ok(())
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        let (seated, position) =
            (self.seated.as_mut().ok_or_else(not_running)?, referee.position());
        let deadline = self.launch.deadline(referee);
        let (mut line, mut refusal) = (String::new(), None);
        seated.has_answered_once()?;
        for _ in 0..MAX_REFUSALS {
            seated.show(referee, refusal.as_deref(), deadline)?;
            line = seated.process.line(deadline)?;
            let message = serde_json::from_str::<ActionMessage>(&line)
                .map_err(|error| action::unreadable(position, error));
            match message.and_then(|message| message.resolve(position)) {
                Ok(action) => return Ok(action),
                Err(details) => refusal = Some(details),
            }
            seated.expect_silence(|| {
                format!(
                    "printed '{}', which was refused, and more after it (logs belong on stderr)",
                    excerpt(&line)
                )
            })?;
        }
        let (line, why) = (excerpt(&line), refusal.unwrap_or_default());
        Err(Fault::new(
            Reason::IllegalMove,
            format!("was refused {MAX_REFUSALS} times, last for '{line}': {why}"),
        ))
    }

    fn settle(&mut self) -> Result<(), Fault> {
        self.seated.as_mut().map_or(Ok(()), Seated::has_answered_once)
    }

    fn end(&mut self, referee: &Referee, forfeit: Option<&Forfeit>) -> Result<(), Fault> {
        let Some(mut seated) = self.seated.take() else { return Ok(()) };
        let _ = seated.show(referee, None, Instant::now());
        let late = seated.process.finish(|_| Ok(()));
        outside::close_log(&mut seated.process.log, referee, forfeit, &late);
        late
    }
}
