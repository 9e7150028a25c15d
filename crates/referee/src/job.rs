//! A game to be played and the report of it: plain values, which can go to another machine or a file.

use damier_core::{Color, Game, Outcome, Reason, raw::RawPosition};
use serde::{Deserialize, Serialize};

use crate::{Effort, Exchange, MoveReport, clock::TimeControl, stored};

/// Who plays a game, and from which opening. No two games of a tournament have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fixture {
    /// The number of the opening, from 0. Two players play it twice, with colours swapped.
    pub pair: u64,
    /// The indices of the player who moves first and of the other.
    pub players: [usize; 2],
}

/// All that decides one game, but for the players themselves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GameJob {
    /// Its place in the schedule, from 0.
    pub id: u64,
    /// Its players and the number of its opening.
    pub fixture: Fixture,
    /// The start position and the moves that are given.
    #[serde(with = "stored::game")]
    pub opening: Game,
    /// The time control.
    pub clock: TimeControl,
    /// The limit on its length, in place of the variant's default.
    pub max_plies: Option<u32>,
    /// The random seeds of White and Black.
    pub seeds: [u64; 2],
}

impl Fixture {
    /// The indices of White's player and Black's, in a game that `first` begins.
    pub fn by_color(&self, first: Color) -> [usize; 2] {
        let [a, b] = self.players;
        if first == Color::White { [a, b] } else { [b, a] }
    }
}

/// A player's failure that ended a game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Forfeit {
    /// The side that failed.
    #[serde(with = "stored::text")]
    pub color: Color,
    /// What happened, for the player's author. It may quote what the program printed.
    pub detail: String,
}

/// A game that has been played.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "stored::Report", into = "stored::Report")]
pub struct GameReport {
    /// That of its job.
    pub id: u64,
    /// That of its job.
    pub fixture: Fixture,
    /// All its moves, the opening included.
    pub game: Game,
    /// The plies that were given.
    pub opening_plies: usize,
    /// One for each turn after the opening. The last has no move if its player failed or resigned.
    pub turns: Vec<MoveReport>,
    /// The result.
    pub outcome: Outcome,
    /// The loser's fault, if there was one; both sides' if neither could play.
    pub forfeits: Vec<Forfeit>,
    /// What its language models were asked and answered, as far as that is kept.
    pub transcript: Vec<Exchange>,
}

/// The result of one game, in twelve bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GameResult {
    half_points: u8,
    /// Why the game ended.
    pub reason: Reason,
    /// Its length, the opening included.
    pub plies: u32,
    /// Equal for games with the same start, moves and end.
    fingerprint: [u8; 6],
}

/// One step of a multiplicative hash.
fn fold(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl GameResult {
    /// A result in which the first mover scored 0, 1 or 2 `half_points`. Games count as repeats of
    /// each other if `moves_hash` and all else are equal.
    pub fn new(half_points: u8, reason: Reason, plies: u32, moves_hash: u64) -> GameResult {
        let end = u64::from(plies) << 16 | u64::from(half_points) << 8 | reason as u64;
        let [_, _, fingerprint @ ..] = fold(fold(moves_hash, end), 0).to_le_bytes();
        GameResult { half_points: half_points.min(2), reason, plies, fingerprint }
    }

    /// The half points of the first mover and of the other; `None` if the game is void.
    pub fn half_points(&self) -> Option<[u8; 2]> {
        (self.reason != Reason::Void).then_some([self.half_points, 2 - self.half_points])
    }

    /// The winner's index among the players.
    pub fn winner(&self, fixture: &Fixture) -> Option<usize> {
        let side = self.half_points()?.iter().position(|&half_points| half_points == 2)?;
        Some(fixture.players[side])
    }

    /// Equal for games that are repeats of each other.
    pub fn identity(&self, fixture: &Fixture) -> u64 {
        let [a, b, c, d, e, f] = self.fingerprint;
        let [first, second] = fixture.players.map(|player| player as u64);
        fold(fold(u64::from_le_bytes([a, b, c, d, e, f, 0, 0]), first << 32 | second), 0)
    }
}

/// What a tournament keeps of a game.
#[derive(Clone, Debug)]
pub struct GameSummary {
    /// The result.
    pub result: GameResult,
    /// The first mover's, and the other's.
    pub efforts: [Effort; 2],
    /// Likewise: what each did wrong, if anything.
    pub faults: [Option<String>; 2],
}

impl From<GameResult> for GameSummary {
    fn from(result: GameResult) -> GameSummary {
        GameSummary { result, efforts: Default::default(), faults: Default::default() }
    }
}

impl GameReport {
    /// The indices of White's player and Black's.
    pub fn players_by_color(&self) -> [usize; 2] {
        self.fixture.by_color(self.game.start().turn())
    }

    /// What is known of the move with this index in the game's history, unless it was given.
    pub fn turn(&self, ply: usize) -> Option<&MoveReport> {
        self.turns.get(ply.checked_sub(self.opening_plies)?)
    }

    /// What a tournament keeps of it.
    pub fn summary(&self) -> GameSummary {
        let game = &self.game;
        let first = game.start().turn();
        let plies = game.history().len();
        let hash = game.history().fold(game.start().key(), |hash, (_, mv)| {
            fold(hash, u64::from(mv.from().number()) << 8 | u64::from(mv.to().number()))
        });
        let half_points = self.outcome.winner().map_or(1, |winner| 2 * u8::from(winner == first));
        let hash = fold(hash, game.position().key());
        let effort = |side: usize| {
            let own_plies = |before: usize| (before + 1 - side) / 2;
            let moves = own_plies(plies).saturating_sub(own_plies(self.opening_plies)) as u64;
            let mut effort = Effort { moves, ..Effort::default() };
            let turns = self.turns.iter().skip((self.opening_plies + side) % 2).step_by(2);
            effort.lost_turns = (turns.len() as u64).saturating_sub(moves);
            turns.for_each(|turn| effort.add_turn(turn));
            effort
        };
        let fault = |color| {
            let own = self.forfeits.iter().find(|forfeit| forfeit.color == color);
            own.map(|forfeit| forfeit.detail.clone())
        };
        GameSummary {
            result: GameResult::new(half_points, self.outcome.reason(), plies as u32, hash),
            efforts: [effort(0), effort(1)],
            faults: [fault(first), fault(!first)],
        }
    }
}
