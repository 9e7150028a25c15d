//! Why a tool failed, in words that a model can act on.

use damier_players::NotBuiltIn;

/// Why a tool failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An argument is missing, unknown or wrong.
    #[error("{0}")]
    Argument(String),
    /// The opponent is not allowed.
    #[error(transparent)]
    Opponent(#[from] NotBuiltIn),
    /// The move is unreadable, illegal or ambiguous.
    #[error("{problem}\nLegal moves: {legal}")]
    Move {
        /// What is wrong with it.
        problem: String,
        /// The moves to choose from.
        legal: String,
    },
    /// No game has been begun.
    #[error("there is no game yet: call new_game")]
    NoGame,
    /// The game has this result.
    #[error("the game is over ({0}): call new_game for another")]
    Over(String),
    /// The opponent is to move, or has not come.
    #[error("it is not your turn: call wait")]
    NotYourTurn,
    /// This game must end first.
    #[error("your game {0} is in progress: finish it or resign first")]
    InProgress(String),
    /// It is not clear which of these games is meant.
    #[error("you have several games in progress: set game to one of {}", .0.join(", "))]
    SeveralGames(Vec<String>),
    /// The caller does not play in the game that it named.
    #[error("that is not a game of yours: leave out game for your present one")]
    NotYourGame,
    /// The tool needs an arena.
    #[error("this needs an arena: start the server as `damier mcp URL`")]
    NoArena,
    /// The arena refused, or did not answer.
    #[error("{0}")]
    Arena(String),
    /// The fault is the server's.
    #[error("the server failed at this request")]
    Internal,
}
