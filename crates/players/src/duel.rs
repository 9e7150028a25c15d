//! Drives one game: asks the side to move, times it, and hands its action to the referee.

use std::time::Instant;

use damier_core::{Color, Game, Outcome, Reason};
use damier_referee::{Action, Fault, Forfeit, MoveReport, Referee};

use crate::{Player, Seat};

/// Room for the turns of most games, so that a game of instant players allocates once.
const USUAL_TURNS: usize = 128;

/// Gives the result of a game that need not be played out, from the game and its turns.
pub type Adjudicator<'a> = dyn FnMut(&Game, &[MoveReport]) -> Option<Outcome> + 'a;

/// Keeps a game as it is played, so that it can be taken up again. `()` keeps nothing.
pub trait Recorder {
    /// Makes the turns of an earlier run, once both players have begun.
    fn replay(&mut self, _duel: &mut Duel, _turns: &mut Vec<MoveReport>) {}

    /// Comes before a player is asked to act.
    fn before_turn(&mut self, _player: &mut dyn Player, _: &mut Referee) -> Result<(), Fault> {
        Ok(())
    }

    /// Comes after it was asked, whatever it did. The referee has the move, if it made one.
    fn after_turn(&mut self, _player: &mut dyn Player, _: &Referee, _turns: &mut [MoveReport]) {}
}

impl Recorder for () {}

/// Two players at one board.
pub struct Duel<'a> {
    /// The referee of the game.
    pub referee: Referee,
    /// White's player and seat, then Black's.
    pub sides: [(&'a mut dyn Player, Seat<'a>); 2],
}

/// How a game went, besides its moves, which the referee has.
pub struct Ending {
    /// The result.
    pub outcome: Outcome,
    /// One for each time that a player was asked to act.
    pub turns: Vec<MoveReport>,
    /// The loser's fault, if there was one; both sides' if neither could play.
    pub forfeits: Vec<Forfeit>,
    /// The side that could not go on through no fault of its own, and why. The game is then void.
    pub stop: Option<Forfeit>,
}

impl Duel<'_> {
    /// Plays the game to its end, or until the adjudicator ends it.
    pub fn play(&mut self, adjudicator: Option<&mut Adjudicator>) -> Ending {
        self.play_recorded(adjudicator, &mut ())
    }

    /// The same, with a recorder.
    pub fn play_recorded(
        &mut self,
        mut adjudicator: Option<&mut Adjudicator>,
        recorder: &mut impl Recorder,
    ) -> Ending {
        let are_programs = self.sides.iter().all(|(player, _)| player.is_program());
        let at_start = are_programs.then(|| self.referee.clone());
        let is_instant = self.sides.each_ref().map(|(player, _)| player.is_instant());
        let mut turns = Vec::with_capacity(USUAL_TURNS);
        let mut forfeits = Vec::new();
        let mut has_begun = [false; 2];
        let first = self.referee.position().turn();
        for color in [first, !first] {
            let (player, seat) = &mut self.sides[color as usize];
            has_begun[color as usize] = self.referee.outcome().is_none();
            if has_begun[color as usize]
                && let Err(fault) = player.begin(seat, &self.referee)
            {
                forfeits.push(self.blame(color, fault));
            }
        }
        if forfeits.is_empty() {
            recorder.replay(self, &mut turns);
        }
        let mut outcome = loop {
            if let Some(outcome) = self.referee.outcome() {
                break outcome;
            }
            let turn = self.referee.position().turn();
            let side = turn as usize;
            let mut taken = recorder.before_turn(self.sides[side].0, &mut self.referee);
            if taken.is_ok() {
                taken = self.take_turn(turn, is_instant[side], &mut turns);
                recorder.after_turn(self.sides[side].0, &self.referee, &mut turns);
            }
            if let Err(fault) = taken {
                forfeits.push(self.blame(turn, fault));
            } else if let (Some(adjudicator), None) = (&mut adjudicator, self.referee.outcome())
                && let Some(outcome) = adjudicator(self.referee.game(), &turns)
            {
                self.referee.overrule(outcome);
            }
        };
        let mut stop = forfeits.pop_if(|_| outcome.reason() == Reason::Void);
        if let (Some(at_start), [forfeit], 0..=1) = (at_start, forfeits.as_slice(), turns.len()) {
            let other = !forfeit.color;
            if let Err(fault) = self.try_out(other, at_start, has_begun[other as usize]) {
                forfeits.push(Forfeit { color: other, detail: fault.detail });
                stop = forfeits.pop_if(|_| fault.reason == Reason::Void);
                outcome = Outcome::draw(Reason::Void);
                self.referee.overrule(outcome);
            }
        }
        for (player, seat) in &mut self.sides {
            let own = forfeits.iter().find(|forfeit| forfeit.color == seat.color);
            let late = player.end(&self.referee, own.or(forfeits.first()));
            if let Some(fault) = late.err().filter(|_| forfeits.is_empty() && stop.is_none()) {
                outcome = Outcome::loss(seat.color, fault.reason);
                forfeits.push(Forfeit { color: seat.color, detail: fault.detail });
                self.referee.overrule(outcome);
            }
        }
        Ending { outcome, turns, forfeits, stop }
    }

    #[inline]
    fn take_turn(
        &mut self,
        turn: Color,
        is_instant: bool,
        turns: &mut Vec<MoveReport>,
    ) -> Result<(), Fault> {
        let player = &mut self.sides[turn as usize].0;
        let allowed = self.referee.time_to_flag();
        let action = if is_instant && allowed.is_none() {
            turns.push(MoveReport::default());
            player.act(&self.referee)?
        } else {
            let started = Instant::now();
            let action = player.act(&self.referee);
            let elapsed = started.elapsed();
            let report = player.turn_report();
            let time = elapsed.saturating_sub(report.waited);
            turns.push(MoveReport { time, ..report });
            self.referee.charge(if player.is_timed() { time } else { Default::default() });
            if let (Some(allowed), Some(_), Ok(_)) = (allowed, self.referee.outcome(), &action) {
                let detail = format!("took {time:.1?} with {allowed:.1?} left");
                return Err(Fault::new(Reason::Time, detail));
            }
            let action = action?;
            player.settle()?;
            action
        };
        self.referee.act(turn, action).map_err(|refusal| Fault::new(Reason::IllegalMove, refusal))
    }

    /// Asks a program for one move outside the record, as its opponent has failed before anybody
    /// moved. If it cannot play either, it has not earned the point.
    fn try_out(
        &mut self,
        color: Color,
        mut referee: Referee,
        has_begun: bool,
    ) -> Result<(), Fault> {
        let (player, seat) = &mut self.sides[color as usize];
        if !has_begun {
            player.begin(seat, &referee)?;
        }
        if referee.position().turn() != color
            && let Some(&mv) = referee.position().legal_moves().first()
        {
            let _ = referee.act(!color, Action::Move(mv));
        }
        if referee.outcome().is_none() {
            player.act(&referee)?;
            player.settle()?;
        }
        Ok(())
    }

    fn blame(&mut self, color: Color, fault: Fault) -> Forfeit {
        match fault.reason {
            Reason::Void => self.referee.overrule(Outcome::draw(Reason::Void)),
            reason => self.referee.forfeit(color, reason),
        }
        Forfeit { color, detail: fault.detail }
    }
}
