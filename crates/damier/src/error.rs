//! Why games could not be played.

/// Why games could not be played. A player that fails in a game is no error: it loses that game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlayError {
    /// A player's text is wrong, or its program cannot play at all.
    #[error("{0}")]
    Player(String),
    /// A setting is not allowed.
    #[error("{0}")]
    Setting(String),
    /// Play could not go on, as when a file cannot be written or an endpoint is down.
    #[error("{0}")]
    Stopped(String),
}
