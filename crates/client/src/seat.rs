//! Plays one match. A local referee follows the arena's record, so that every kind of player gets
//! what it gets in a local game.

use std::time::Duration;

use damier_arena::{
    Action, Forfeit, Referee,
    clock::{TimeControl, parse_clock},
    players::{Fault, Player, Seat},
    protocol::action::ActionMessage,
};
use damier_core::{Color, Game, Outcome, Position, Reason, Variant};
use serde_json::{Value, json};

use crate::{
    MakePlayer,
    remote::{Error, Remote, text},
};

/// How a match ended.
#[derive(Clone, Debug)]
pub struct Finished {
    /// Its id.
    pub match_id: String,
    /// The opponent's name.
    pub opponent: String,
    /// `win`, `loss` or `draw`.
    pub outcome: &'static str,
    /// Why it ended.
    pub reason: Reason,
    /// What the local player did wrong, if the bridge resigned for it.
    pub fault: Option<String>,
}

fn strange(error: impl ToString) -> Error {
    Error::Strange(error.to_string())
}

/// The arena's match, as far as it is known here.
struct Mirror<'a> {
    remote: &'a Remote,
    path: String,
    referee: Referee,
    record: Value,
}

impl<'a> Mirror<'a> {
    fn open(remote: &'a Remote, path: String) -> Result<Mirror<'a>, Error> {
        let record = remote.get(&path)?;
        let variant: Variant = text(&record, "gameId")?.parse().map_err(strange)?;
        let start = Position::from_fen(variant, text(&record, "startFen")?).map_err(strange)?;
        let clock =
            record["clock"]["control"].as_str().map_or(Ok(TimeControl::Unlimited), parse_clock);
        let referee = Referee::new(Game::from(start), clock.map_err(strange)?, None);
        let mut mirror = Mirror { remote, path, referee, record };
        mirror.follow()?;
        Ok(mirror)
    }

    fn update(&mut self) -> Result<(), Error> {
        let known = self.referee.game().history().len();
        self.record = self.remote.get(&format!("{}?movesFrom={known}", self.path))?;
        self.follow()
    }

    fn follow(&mut self) -> Result<(), Error> {
        let (mut game, record) = (self.referee.game().clone(), &self.record);
        for step in record["moves"].as_array().into_iter().flatten() {
            game.play_unchecked(game.position().parse_move(text(step, "text")?).map_err(strange)?);
        }
        self.referee = Referee::new(game, self.referee.time_control(), None);
        if let [Some(white), Some(black)] =
            ["light", "dark"].map(|side| record["clock"][side].as_u64())
        {
            self.referee.set_clocks([white, black].map(Duration::from_millis));
        }
        let result = &record["result"];
        if let Some(&reason) = Reason::ALL.iter().find(|reason| result["reason"] == reason.name()) {
            let winner = result["winnerColor"].as_str().and_then(|side| side.parse::<Color>().ok());
            self.referee
                .overrule(winner.map_or(Outcome::draw(reason), |w| Outcome::loss(!w, reason)));
        }
        Ok(())
    }

    /// A field of White's player and of Black's.
    fn players(&self, field: &str) -> [String; 2] {
        let seats = self.record["players"].as_array().map_or(&[][..], Vec::as_slice);
        ["light", "dark"].map(|side| {
            let seat = seats.iter().find(|seat| seat["color"] == side);
            seat.and_then(|seat| seat[field].as_str()).unwrap_or_default().into()
        })
    }
}

/// A local player at one side of the board.
struct Side {
    color: Color,
    player: Box<dyn Player>,
    fault: Option<Fault>,
}

impl Side {
    /// The player's action; a resignation if it has failed.
    fn act(&mut self, referee: &Referee) -> ActionMessage {
        let mut ask =
            || self.player.act(referee).and_then(|action| self.player.settle().map(|()| action));
        match self.fault.clone().map_or_else(&mut ask, Err) {
            Ok(Action::Move(mv)) => return ActionMessage::of(referee.position(), mv),
            Ok(_) => {}
            Err(fault) => self.fault = Some(fault),
        }
        ActionMessage::Resign
    }
}

/// Plays a match of the agent `me` to its end. `number` counts this bridge's games.
pub(crate) fn play(
    remote: &Remote,
    me: &str,
    id: &str,
    number: u64,
    make: &MakePlayer,
) -> Result<Finished, Error> {
    let path = format!("/api/matches/{id}");
    let wait = || remote.get(&format!("{path}/state?wait=true"));
    while remote.get(&format!("{path}/state"))?["status"] == "not_started"
        && wait()?["status"] == "not_started"
    {}
    let mut mirror = Mirror::open(remote, path.clone())?;
    let (ids, names) = (mirror.players("id"), mirror.players("name"));
    let mut sides = Vec::new();
    for color in [Color::White, Color::Black].into_iter().filter(|&color| ids[color as usize] == me)
    {
        let (mut player, names) = (make(), names.each_ref().map(String::as_str));
        let seat = Seat { color, seed: fastrand::u64(..), names, game: number, match_id: Some(id) };
        let fault = player.begin(&seat, &mirror.referee).err();
        sides.push(Side { color, player, fault });
    }
    let outcome = loop {
        if let Some(outcome) = mirror.referee.outcome() {
            break outcome;
        }
        match sides.iter_mut().find(|side| side.color == mirror.referee.position().turn()) {
            Some(side) => {
                let body = json!({"sequence": mirror.record["sequence"], "action": side.act(&mirror.referee)});
                match remote.post(&format!("{path}/action"), body) {
                    // An earlier try whose answer was lost has been played, or the game has ended.
                    Err(error) if !error.is(&["stale_sequence", "game_already_over"]) => {
                        return Err(error);
                    }
                    _ => {}
                }
            }
            None => _ = wait()?,
        }
        mirror.update()?;
    };
    for Side { color, player, fault } in &mut sides {
        let forfeit = fault.clone().map(|fault| Forfeit { color: *color, detail: fault.detail });
        let _ = player.end(&mirror.referee, forfeit.as_ref());
    }
    let color = sides.first().ok_or_else(|| strange("we are not among the players"))?.color;
    Ok(Finished {
        match_id: id.into(),
        opponent: names[!color as usize].clone(),
        outcome: outcome
            .winner()
            .map_or("draw", |winner| if winner == color { "win" } else { "loss" }),
        reason: outcome.reason(),
        fault: sides.into_iter().find_map(|side| side.fault).map(|fault| fault.detail),
    })
}
