//! Runs with a language model, whose answers are paid for: each turn is kept as it is made, and all
//! games stop when one cannot go on.

use std::{
    sync::{Mutex, OnceLock, PoisonError},
    time::Duration,
};

use damier_core::{Reason, notation::Style};
use damier_players::{Duel, Player, Recorder};
use damier_referee::{
    Action, Exchange, Fault, Fixture, GameReport, MoveReport, Referee, clock::TimeControl,
};

use crate::journal::{SavedTurn, TurnFile};

/// A game's report keeps this many bytes of a prompt or a reply: half from each end.
const MAX_TEXT: usize = 4 << 10;
/// It takes no further exchange once it has this many bytes.
const MAX_TRANSCRIPT: usize = 256 << 10;

/// Why a run ended before its last game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    /// The budget is spent, with this many tokens.
    #[error("the budget is spent: this run has used {0} tokens")]
    Budget(u64),
    /// Something failed that is no player's fault.
    #[error("{0}")]
    Failure(String),
}

/// Gives the file for a game's turns, if the match has files.
type FileOf<'a> = dyn Fn(&Fixture) -> Option<TurnFile> + Sync + 'a;

/// What the games of a run share.
pub(crate) struct Recording<'a> {
    pub(crate) file_of: &'a FileOf<'a>,
    /// Whether the turns of an earlier run are taken over.
    pub(crate) resumes: bool,
    pub(crate) stop: OnceLock<Stop>,
    /// The games that were stopped.
    pub(crate) void: Mutex<Vec<GameReport>>,
}

impl Recording<'_> {
    /// `built_in` tells, for White and Black, whether the player is one of ours.
    pub(crate) fn recorder(&self, fixture: &Fixture, built_in: [bool; 2]) -> GameRecorder<'_> {
        let file = (self.file_of)(fixture);
        if !self.resumes {
            file.as_ref().inspect(|file| file.remove());
        }
        GameRecorder {
            stop: &self.stop,
            file,
            built_in,
            turn: SavedTurn::default(),
            transcript: Vec::new(),
            kept: 0,
        }
    }

    /// Takes a game that was stopped. The first cause is the run's.
    pub(crate) fn stop_with(&self, cause: Stop, game: GameReport) {
        if self.stop.set(cause).is_ok() || !game.turns.is_empty() {
            self.void.lock().unwrap_or_else(PoisonError::into_inner).push(game);
        }
    }
}

/// Records one game.
pub(crate) struct GameRecorder<'a> {
    stop: &'a OnceLock<Stop>,
    file: Option<TurnFile>,
    built_in: [bool; 2],
    /// What an earlier run did of the present turn.
    turn: SavedTurn,
    pub(crate) transcript: Vec<Exchange>,
    /// The bytes in `transcript`.
    kept: usize,
}

fn shortened(text: &str) -> String {
    if text.len() <= MAX_TEXT {
        return text.into();
    }
    let head = text.floor_char_boundary(MAX_TEXT / 2);
    let tail = text.ceil_char_boundary(text.len() - MAX_TEXT / 2);
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..])
}

impl SavedTurn {
    fn followed_by(&self, transcript: &[Exchange], mut report: MoveReport) -> SavedTurn {
        report.include(&self.report);
        let transcript = [&self.transcript, transcript].concat();
        SavedTurn { ply: self.ply, played: None, report, transcript }
    }
}

impl GameRecorder<'_> {
    fn keep(&mut self, transcript: Vec<Exchange>) {
        for exchange in transcript {
            if self.kept < MAX_TRANSCRIPT {
                let [prompt, reply] = [&exchange.prompt, &exchange.reply].map(|own| shortened(own));
                self.kept += prompt.len() + reply.len();
                self.transcript.push(Exchange { prompt, reply, ..exchange });
            }
        }
    }
}

fn charged(player: &dyn Player, report: &MoveReport) -> Duration {
    if player.is_timed() { report.time } else { Duration::ZERO }
}

impl Recorder for GameRecorder<'_> {
    fn replay(&mut self, Duel { referee, sides }: &mut Duel, turns: &mut Vec<MoveReport>) {
        for saved in self.file.as_ref().map(TurnFile::read).unwrap_or_default() {
            if saved.ply != referee.game().history().len() || referee.outcome().is_some() {
                return;
            }
            let Some(text) = &saved.played else {
                self.turn = saved;
                return;
            };
            let Ok(mv) = referee.position().parse_move(text) else { return };
            let mover = referee.position().turn();
            let player = &mut *sides[mover as usize].0;
            // Asked again, a seeded player goes on as it would have. On a clock it would not.
            let is_repeatable = player.is_instant()
                || !player.is_timed()
                || referee.time_control() == TimeControl::Unlimited;
            if self.built_in[mover as usize] && is_repeatable {
                let _ = player.act(referee);
            }
            player.resume_turn(&saved.transcript);
            referee.charge(charged(player, &saved.report));
            let _ = referee.act(mover, Action::Move(mv));
            turns.push(saved.report);
            self.keep(saved.transcript);
        }
    }

    fn before_turn(&mut self, player: &mut dyn Player, referee: &mut Referee) -> Result<(), Fault> {
        if let Some(stop) = self.stop.get() {
            return Err(Fault::new(Reason::Void, stop));
        }
        self.turn.ply = referee.game().history().len();
        if self.turn.transcript.is_empty() {
            self.turn.report = MoveReport::default();
        } else {
            referee.charge(charged(player, &self.turn.report));
            if referee.outcome().is_some() {
                return Err(Fault::new(Reason::Time, "used up its time on refused tries"));
            }
        }
        player.resume_turn(&self.turn.transcript);
        let file = self.file.clone();
        let earlier = self.turn.clone();
        player.listen_to_tries(Box::new(move |transcript, report| {
            // If the file cannot be written, the end of the turn will say so.
            let _ = file.as_ref().map(|file| file.append(&earlier.followed_by(transcript, report)));
        }));
        Ok(())
    }

    fn after_turn(&mut self, player: &mut dyn Player, referee: &Referee, turns: &mut [MoveReport]) {
        let Some(report) = turns.last_mut() else { return };
        let mut turn = std::mem::take(&mut self.turn).followed_by(&player.transcript(), *report);
        *report = turn.report;
        let played = referee.game().history().nth(turn.ply);
        turn.played = played.map(|(before, mv)| Style::NUMERIC.in_full(before, mv));
        if let Some(Err(error)) = self.file.as_ref().map(|file| file.append(&turn)) {
            let _ = self.stop.set(Stop::Failure(error.to_string()));
        }
        self.keep(turn.transcript);
    }
}
