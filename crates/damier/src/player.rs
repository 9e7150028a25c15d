//! The `Player` trait for a caller's own bot, and `Entrant`, which is that or any other player.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    str::FromStr,
    sync::Arc,
    time::Duration,
};

use damier_players::{Kind, LaunchOptions, PlayerSpec, Seat};
use damier_referee::{Action, Fault, Referee};

use crate::{Game, Move, PlayError, Reason, Variant};

/// A bot. One value plays one game at a time, and many in a row.
///
/// ```
/// use std::time::Duration;
///
/// use damier::{Game, Move, Player};
///
/// struct FirstMove;
///
/// impl Player for FirstMove {
///     fn choose(&mut self, game: &Game, _time_left: Option<Duration>) -> Move {
///         game.legal_moves()[0]
///     }
/// }
/// ```
pub trait Player: Send {
    /// Gets ready for a game, off the clock. A bot that draws its random numbers from `seed` plays
    /// the same games in every run.
    fn new_game(&mut self, _seed: u64) {}

    /// Picks one of the game's legal moves, of which there is at least one. It loses the game if
    /// it gives another, takes longer than `time_left`, or panics.
    fn choose(&mut self, game: &Game, time_left: Option<Duration>) -> Move;
}

/// A caller's bot, as the referee sees a player.
struct InProcess<P>(P);

impl<P: Player> InProcess<P> {
    fn call<T>(&mut self, call: impl FnOnce(&mut P) -> T) -> Result<T, Fault> {
        let result = catch_unwind(AssertUnwindSafe(|| call(&mut self.0)));
        result.map_err(|_| Fault::new(Reason::Crash, "panicked"))
    }
}

impl<P: Player> damier_players::Player for InProcess<P> {
    fn begin(&mut self, seat: &Seat, _: &Referee) -> Result<(), Fault> {
        self.call(|bot| bot.new_game(seat.seed))
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        self.call(|bot| Action::Move(bot.choose(referee.game(), referee.time_to_flag())))
    }
}

type MakePlayer = dyn Fn() -> Box<dyn damier_players::Player> + Send + Sync;

/// Whoever takes part in a game: your own [`Player`], or any that the `damier` command names.
///
/// ```
/// use damier::Entrant;
///
/// let level: Entrant = "engine:level=3".parse()?;
/// let program: Entrant = "json,name=Ann:python3 ann.py".parse()?;
/// assert_eq!([level.name(), program.name()], ["engine:level=3", "Ann"]);
/// # Ok::<(), damier::PlayError>(())
/// ```
#[derive(Clone)]
pub struct Entrant {
    pub(crate) spec: PlayerSpec,
    make: Option<Arc<MakePlayer>>,
}

impl Entrant {
    /// Your own bot. `make` is called once for each thread that plays games.
    pub fn new<P: Player + 'static>(
        name: &str,
        make: impl Fn() -> P + Send + Sync + 'static,
    ) -> Entrant {
        // Like a person, it is a player that the caller provides.
        let name = name.replace(char::is_control, " ");
        let spec = PlayerSpec { text: name.clone(), name, kind: Kind::Human, digest: None };
        Entrant { spec, make: Some(Arc::new(move || Box::new(InProcess(make())))) }
    }

    /// Its name in standings and files.
    pub fn name(&self) -> &str {
        &self.spec.name
    }

    /// The caller's own bot, if it is one.
    pub(crate) fn own_player(&self) -> Option<Box<dyn damier_players::Player>> {
        self.make.as_ref().map(|make| make())
    }

    /// Refuses one that cannot play at all, such as a program that does not exist.
    pub(crate) fn check(&self, variant: Variant, launch: &LaunchOptions) -> Result<(), PlayError> {
        let refusal = |why| PlayError::Player(format!("{} cannot play: {why}", self.name()));
        self.spec.check(variant, launch).map_err(refusal)
    }
}

impl FromStr for Entrant {
    type Err = PlayError;

    fn from_str(text: &str) -> Result<Entrant, PlayError> {
        match text.parse::<PlayerSpec>() {
            Ok(spec) if spec.kind == Kind::Human => {
                Err(PlayError::Player("a person plays through a Player of your own".into()))
            }
            Ok(spec) => Ok(Entrant { spec, make: None }),
            Err(error) => Err(PlayError::Player(error.to_string())),
        }
    }
}

impl fmt::Debug for Entrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Entrant").field(&self.name()).finish()
    }
}
