//! The built-in players: which may be asked for, and how they get their turns.

use std::{
    collections::{HashMap, hash_map::Entry},
    io,
    sync::Arc,
    time::Duration,
};

use damier_engine::{Engine, Limits, book::Book};
use damier_players::{self as players, BuiltIn, Kind, LaunchOptions, PlayerSpec, Seat};
use damier_referee::{Action, Referee, clock::TimeControl};
use damier_wire::http::{Player, Role};

use crate::{
    actions,
    app::App,
    config::BOT_NODES_PER_SECOND,
    error::{ApiError, Result},
    game::Match,
    names,
    pool::WorkerPool,
    registry::Feed,
    writer::Update,
};

/// Engines up to this depth or level answer within a millisecond or so.
const QUICK_DEPTH: u32 = 6;
const QUICK_LEVEL: u8 = 5;
const RETRY_AFTER: Duration = Duration::from_secs(1);

/// The built-in player that a text names.
pub(crate) fn named(text: &str) -> Result<Player> {
    let refuse = |error| ApiError::bad("invalid_player", format!("{error}, or an agent's id"));
    let BuiltIn { id, name } = text.parse().map_err(refuse)?;
    let name = name.map_or(Ok(id.clone()), |name| names::checked_player(&name))?;
    Ok(Player::new(id, name))
}

/// What a thread keeps between moves, so as not to set up its memory for each.
#[derive(Default)]
struct Searchers {
    engine: Option<Engine>,
    /// By their numbers.
    levels: HashMap<u8, Box<dyn players::Player>>,
}

type Thinkers = WorkerPool<Searchers>;

/// Threads by the wait that a game can bear, so that quick players never wait behind slow ones, and
/// no person or agent behind games that built-in players have among themselves.
pub(crate) struct Bots {
    quick: Thinkers,
    slow: Thinkers,
    background: Thinkers,
}

impl Bots {
    pub(crate) fn new(cores: usize) -> io::Result<Bots> {
        Ok(Bots {
            quick: WorkerPool::new("quick", 1, 0)?,
            slow: WorkerPool::new("engine", cores, 10)?,
            background: WorkerPool::new("background", cores, 19)?,
        })
    }

    /// The match after the mover's action.
    async fn think(&self, seen: Arc<Match>) -> Result<Update> {
        let spec = seen.ids()[seen.turn() as usize].parse::<PlayerSpec>();
        let spec = spec.map_err(|_| ApiError::internal())?;
        let is_quick = match &spec.kind {
            Kind::Engine(options) => {
                options.depth.is_some_and(|depth| depth <= QUICK_DEPTH)
                    || options.level.is_some_and(|level| level.number() <= QUICK_LEVEL)
            }
            kind => matches!(kind, Kind::Random | Kind::Greedy),
        };
        let has_opponent = seen.seats.iter().flatten().any(|player| player.kind != Role::BuiltIn);
        let pool = match (is_quick, has_opponent) {
            _ if seen.is_heavy => &self.background,
            (true, _) => &self.quick,
            (false, true) => &self.slow,
            (false, false) => &self.background,
        };
        pool.run(move |searchers, _| {
            let (action, took) = choose(searchers, &spec, &seen).ok_or_else(ApiError::internal)?;
            let next = actions::after(Match::clone(&seen), seen.turn(), action, took)?;
            Ok(Update::new(seen, next))
        })
        .await
    }
}

/// What a player does in a local game without a clock.
fn ask(player: &mut dyn players::Player, game: &Match, cutoff: Option<Duration>) -> Option<Action> {
    let time = cutoff.map(TimeControl::MoveTime).unwrap_or_default();
    let referee = Referee::new(game.referee.game().clone(), time, None);
    let seed = fastrand::u64(..);
    let seat = Seat { color: game.turn(), seed, names: game.ids(), game: 1, match_id: None };
    player.begin(&seat, &referee).ok()?;
    player.act(&referee).ok()
}

/// An action, and the time to charge for it. Neither depends on how busy the machine is.
fn choose(
    searchers: &mut Searchers,
    spec: &PlayerSpec,
    game: &Match,
) -> Option<(Action, Duration)> {
    // In a heavy position, nodes say nothing of the time.
    let cutoff = game.is_heavy.then_some(BuiltIn::MAX_TIME);
    let build = || spec.build(&LaunchOptions::default());
    let Kind::Engine(options) = &spec.kind else {
        return Some((ask(&mut *build()?, game, cutoff)?, Duration::ZERO));
    };
    // Where its fixed rating counts, not even the highest level is hurried by a clock.
    if let Some(level) = options.level.filter(|level| level.depth().is_some() || game.rated) {
        let player = match searchers.levels.entry(level.number()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(build()?),
        };
        return Some((ask(&mut **player, game, cutoff)?, Duration::ZERO));
    }
    let engine = searchers.engine.get_or_insert_with(|| Engine::new(1));
    engine.new_game(fastrand::u64(..));
    // People play as guests. Against an agent or a built-in player it is a match, without a book.
    let faces_person = game.seats.iter().flatten().any(|player| player.kind == Role::Guest);
    let book = Book::built_in(game.referee.position().variant());
    engine.use_book(book.filter(|_| faces_person && options.depth.is_none()));
    if let Some(known) = engine.book_move(game.referee.game()) {
        return Some((Action::Move(known.best()), Duration::ZERO));
    }
    let time =
        players::time_for_move(&game.referee).unwrap_or(BuiltIn::MAX_TIME).min(BuiltIn::MAX_TIME);
    let nodes = Some((time.as_secs_f64() * BOT_NODES_PER_SECOND) as u64 + 1);
    let limits =
        Limits { depth: options.depth, nodes, time: cutoff, hurry: true, ..Limits::default() };
    let found = engine.play(game.referee.game(), limits, &mut ())?;
    let took = Duration::from_secs_f64(found.nodes as f64 / BOT_NODES_PER_SECOND);
    Some((Action::Move(found.best()), took.min(time)))
}

/// Plays the built-in players' moves in one match, until it ends.
pub(crate) async fn attend(app: App, mut feed: Feed) {
    let is_ours = |game: &Arc<Match>| game.mover().is_some_and(|mover| mover.kind == Role::BuiltIn);
    while let Ok(seen) = feed.wait_for(is_ours).await.map(|game| game.clone()) {
        let thought = tokio::select! {
            thought = app.bots.think(seen.clone()) => thought,
            changed = feed.changed() => if changed.is_ok() { continue } else { return },
        };
        let update = thought.unwrap_or_else(|error| {
            tracing::error!(id = seen.id, details = error.body.details, "a built-in player failed");
            Update::new(seen.clone(), seen.voided())
        });
        if !seen.pace.is_zero() {
            tokio::time::sleep_until((seen.turn_began + seen.pace).into()).await;
        }
        match app.writer.run(|writer| writer.update(update)).await {
            Ok(Some(_)) => {}
            Ok(None) if feed.changed().await.is_err() => return,
            Ok(None) => {}
            Err(_) => tokio::time::sleep(RETRY_AFTER).await,
        }
    }
}
