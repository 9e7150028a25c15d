//! What a host can set, and the limits that are fixed. `docs/server.md` lists both.

use std::{path::PathBuf, time::Duration};

use damier_core::Variant;
use damier_players::Sandbox;
use damier_referee::clock::TimeControl;

/// Requests a second from one agent, or from one address without a key.
pub const DEFAULT_RATE: u32 = 50;
/// Unfinished games that one agent has asked for.
pub const DEFAULT_OPEN_GAMES: u32 = 20;
/// How long an agent may take over a move in a game without a clock.
pub const DEFAULT_ABANDON_AFTER: Duration = Duration::from_secs(600);

/// How long a guest may take likewise, and an invitation waits.
pub(crate) const GUEST_PATIENCE: Duration = Duration::from_secs(24 * 3600);
/// How long an agent stays in the queue after its last request.
pub(crate) const QUEUE_PATIENCE: Duration = Duration::from_secs(300);
/// How long after its last request an agent is listed as connected; and one that waits for matches
/// with a long poll or a socket, after the end of that.
pub(crate) const CONNECTED_FOR: Duration = Duration::from_secs(45);
pub(crate) const BETWEEN_POLLS: Duration = Duration::from_millis(500);
/// How long after a poll that says so an agent takes challenges.
pub(crate) const TAKES_CHALLENGES_FOR: Duration = Duration::from_secs(5);
/// How long a long poll is held.
pub(crate) const LONG_POLL: Duration = Duration::from_secs(30);
/// How long a client has to send a request's head or body, or to take a message.
pub(crate) const SLOW_CLIENT: Duration = Duration::from_secs(30);
pub(crate) const MAX_BODY: usize = 64 << 10;
pub(crate) const MAX_PDN: usize = 1 << 20;
/// The bytes of all bodies in progress.
pub(crate) const MAX_UPLOADS: usize = 32 << 20;
/// The challenges and invitations that a player's list shows at a time.
pub(crate) const MAX_UNANSWERED: usize = 100;
/// In characters.
pub(crate) const MAX_NAME: usize = 64;
/// Plies in a request.
pub(crate) const MAX_MOVES: usize = 2000;
pub(crate) const MAX_PAGE: u32 = 200;
pub(crate) const MAX_ENTRANTS: usize = 64;
pub(crate) const MAX_TOURNAMENT_GAMES: u64 = 10_000;
/// The different openings of a tournament.
pub(crate) const MAX_OPENINGS: usize = 200;
/// The most random plies after which a game is still rated.
pub(crate) const MAX_RATED_PLIES: u32 = 12;
/// Games between built-in players in the unfinished tournaments of one creator, and of all.
pub(crate) const MAX_BUILT_IN_GAMES: u32 = 2_500;
pub(crate) const MAX_BUILT_IN_GAMES_IN_ALL: u32 = 10_000;
/// New keys and tournaments a minute from one address.
pub(crate) const CREATIONS_PER_MINUTE: u32 = 120;
/// A built-in player's time is counted in nodes, at this rate, so that load does not weaken it.
pub(crate) const BOT_NODES_PER_SECOND: f64 = 6e6;
/// The longest pause before a built-in player's move.
pub(crate) const MAX_PACE: Duration = Duration::from_secs(10);
/// The longest analysis of one position, and of a whole game.
pub(crate) const MAX_ANALYSIS: Duration = Duration::from_secs(2);
/// A review's time is counted in nodes, at this rate, so that it is the same each time.
pub(crate) const REVIEW_NODES_PER_SECOND: f64 = 3e6;
/// The longest live analysis of one position, and the least that it gets while others wait.
pub(crate) const MAX_LIVE_ANALYSIS: Duration = Duration::from_secs(300);
pub(crate) const LIVE_ANALYSIS_TURN: Duration = Duration::from_secs(1);
pub(crate) const MAX_LINES: usize = 5;
/// The bytes and the games of an uploaded collection, and the memory of all of them.
pub(crate) const MAX_COLLECTION: usize = 16 << 20;
pub(crate) const MAX_COLLECTION_GAMES: usize = 50_000;
pub(crate) const MAX_COLLECTIONS_MEMORY: usize = 128 << 20;
pub(crate) const MAX_COLLECTIONS: usize = 1000;
/// The arena's latest games that its explorer starts with.
pub(crate) const EXPLORED_GAMES: i64 = 100_000;
/// The moves of a game's tree, variations included.
pub(crate) const MAX_TREE_NODES: usize = 10_000;
/// The longest work on a collection, and on a tournament's games.
pub(crate) const MAX_BULK_WORK: Duration = Duration::from_secs(30);
/// The longest work on a line of moves, and on a PDN file.
pub(crate) const MAX_REPLAY: Duration = Duration::from_millis(750);
pub(crate) const MAX_IMPORT: Duration = Duration::from_secs(5);
/// The longest work on a tournament's openings.
pub(crate) const MAX_OPENINGS_WORK: Duration = Duration::from_secs(20);

/// The bytes of one upload to the ladder, and of all that a student has sent.
pub(crate) const MAX_ENTRY_BYTES: usize = 8 << 20;
pub(crate) const MAX_KEPT_BYTES: i64 = 128 << 20;
/// A student's uploads in an hour, and those that wait for their build.
pub(crate) const ENTRIES_PER_HOUR: u32 = 20;
pub(crate) const MAX_WAITING_ENTRIES: u32 = 3;
/// An entry's games against the levels, and against each other entry.
pub(crate) const LADDER_LEVEL_GAMES: u32 = 40;
pub(crate) const LADDER_PAIR_GAMES: u32 = 2;
/// After this many an entry plays no more.
pub(crate) const LADDER_FAULTS_IN_A_ROW: u32 = 10;

/// The settings of a ladder, on which uploaded programs play.
#[derive(Clone, Debug)]
pub struct LadderConfig {
    /// Where uploads and their builds are kept. It is made if it is missing.
    pub folder: PathBuf,
    /// The variant of its games.
    pub variant: Variant,
    /// Their clock.
    pub clock: TimeControl,
    /// What confines builds and games.
    pub sandbox: Sandbox,
    /// The interpreter for Python entries.
    pub python: String,
}

/// A server's settings.
#[derive(Clone, Debug)]
pub struct Config {
    /// The address and port.
    pub listen: String,
    /// The database file, which is made if it is missing.
    pub db: PathBuf,
    /// What must be shown to get a key.
    pub registration_secret: Option<String>,
    /// Replaces [`DEFAULT_RATE`], for loopback clients too; 0 is no limit.
    pub rate_limit: Option<u32>,
    /// Replaces [`DEFAULT_OPEN_GAMES`] likewise.
    pub max_open_games: Option<u32>,
    /// See [`DEFAULT_ABANDON_AFTER`].
    pub abandon_after: Duration,
    /// The clock of games from the queue.
    pub queue_clock: TimeControl,
    /// Whether a proxy in front tells the client's address in `X-Forwarded-For`.
    pub trust_proxy: bool,
    /// The names under which it is reached, besides addresses and `localhost`.
    pub allowed_hosts: Vec<String>,
    /// Whether `/mcp` has the tool `analyse`.
    pub mcp_analysis: bool,
    /// Without one, the server runs no program.
    pub ladder: Option<LadderConfig>,
    /// A folder of endgame tables, for analysis.
    pub tables: Option<PathBuf>,
    /// The memory for the transposition tables of all live analyses together.
    pub hash_bytes: Option<usize>,
    /// PDN files whose games everybody may search.
    pub games: Vec<PathBuf>,
}

impl Config {
    /// The default settings.
    pub fn new(listen: String, db: PathBuf) -> Config {
        Config {
            listen,
            db,
            registration_secret: None,
            rate_limit: None,
            max_open_games: None,
            abandon_after: DEFAULT_ABANDON_AFTER,
            queue_clock: TimeControl::Unlimited,
            trust_proxy: false,
            allowed_hosts: Vec::new(),
            mcp_analysis: false,
            ladder: None,
            tables: None,
            hash_bytes: None,
            games: Vec::new(),
        }
    }
}
