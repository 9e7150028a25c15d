//! Drives one game: asks the side to move, times it, and hands its action to the referee.

use std::time::Instant;

use damier_core::{Color, Outcome, Reason};
use damier_referee::{Fault, Forfeit, Referee};

use crate::{Player, Seat};

/// Two players at one board.
pub struct Duel<'a> {
    /// The referee of the game.
    pub referee: Referee,
    /// White's player and seat, then Black's.
    pub sides: [(&'a mut dyn Player, Seat<'a>); 2],
}

impl Duel<'_> {
    /// Plays the game to its end.
    pub fn play(&mut self) -> (Outcome, Option<Forfeit>) {
        let mut forfeit = None;
        let first = self.referee.position().turn();
        for color in [first, !first] {
            let (player, seat) = &mut self.sides[color as usize];
            if self.referee.outcome().is_none()
                && let Err(fault) = player.begin(seat, &self.referee)
            {
                forfeit = Some(self.blame(color, fault));
            }
        }
        let mut outcome = loop {
            if let Some(outcome) = self.referee.outcome() {
                break outcome;
            }
            let turn = self.referee.position().turn();
            forfeit = self.take_turn(turn).err().map(|fault| self.blame(turn, fault));
        };
        for (player, seat) in &mut self.sides {
            if let (Err(fault), None) = (player.end(&self.referee, forfeit.as_ref()), &forfeit) {
                outcome = Outcome::loss(seat.color, fault.reason);
                forfeit = Some(Forfeit { color: seat.color, detail: fault.detail });
                self.referee.overrule(outcome);
            }
        }
        (outcome, forfeit)
    }

    fn take_turn(&mut self, turn: Color) -> Result<(), Fault> {
        let allowed = self.referee.time_to_flag();
        let started = allowed.map(|_| Instant::now());
        let action = self.sides[turn as usize].0.act(&self.referee);
        if let (Some(started), Some(allowed)) = (started, allowed) {
            let elapsed = started.elapsed();
            self.referee.charge(elapsed);
            if self.referee.outcome().is_some() && action.is_ok() {
                let detail = format!("took {elapsed:.1?} with {allowed:.1?} left");
                return Err(Fault::new(Reason::Time, detail));
            }
        }
        let action = action?;
        self.sides[turn as usize].0.settle()?;
        self.referee.act(turn, action).map_err(|refusal| Fault::new(Reason::IllegalMove, refusal))
    }

    fn blame(&mut self, color: Color, fault: Fault) -> Forfeit {
        self.referee.forfeit(color, fault.reason);
        Forfeit { color, detail: fault.detail }
    }
}
