//! The built-in players: which may be asked for, and how they get their turns.

use std::{
    io,
    sync::Arc,
    time::{Duration, Instant},
};

use damier_arena::{
    Action, Referee,
    clock::TimeControl,
    players::{self, EngineOptions, Kind, PlayerSpec, Seat, Venue},
};
use damier_core::text::excerpt;

use crate::{
    agents::{Player, Role, checked_name},
    app::App,
    config::{MAX_BOT_DEPTH, MAX_BOT_SIMULATIONS, MAX_BOT_TIME},
    error::{ApiError, Result},
    game::Match,
    lanes::Lane,
    registry::Feed,
};

/// Engines up to this depth or level answer within a millisecond or so.
const QUICK_DEPTH: u32 = 6;
const QUICK_LEVEL: u8 = 5;
/// However many wait, a move gets this long.
const LEAST_TIME: Duration = Duration::from_millis(5);
const RETRY_AFTER: Duration = Duration::from_secs(1);

/// The built-in player that a text names. Its id is rebuilt from the options that are allowed, so
/// nothing else of the text is ever acted on.
pub(crate) fn named(text: &str) -> Result<Player> {
    let refuse = |why: &str| {
        let allowed = format!(
            "an agent's id, random, greedy, engine, engine:level=1 to 8, engine:depth=1 to {MAX_BOT_DEPTH} or mcts:simulations=1 to {MAX_BOT_SIMULATIONS}"
        );
        let details = format!("'{}' cannot play here{why}: use {allowed}", excerpt(text));
        ApiError::bad("invalid_player", details)
    };
    let spec: PlayerSpec = text.parse().map_err(|_| refuse(""))?;
    let id = match &spec.kind {
        Kind::Random => "random".into(),
        Kind::Greedy => "greedy".into(),
        Kind::Mcts(count @ ..=MAX_BOT_SIMULATIONS) => format!("mcts:simulations={count}"),
        Kind::Mcts(_) => return Err(refuse(", as it would search too long")),
        Kind::Engine(options)
            if *options
                != (EngineOptions {
                    depth: options.depth,
                    level: options.level,
                    ..EngineOptions::default()
                }) =>
        {
            return Err(refuse(", as it has an option other than a level or a depth"));
        }
        Kind::Engine(options) => match (options.level, options.depth) {
            (Some(level), _) => format!("engine:level={}", level.number()),
            (_, Some(depth @ ..=MAX_BOT_DEPTH)) => format!("engine:depth={depth}"),
            (_, Some(_)) => return Err(refuse(", as it would search too deep")),
            (None, None) => "engine".into(),
        },
        _ => return Err(refuse(", as it is no built-in player (damier bridge runs programs)")),
    };
    let name = if spec.name == spec.text { id.clone() } else { checked_name("name", &spec.name)? };
    Ok(Player::new(id, name))
}

/// The player that a thread used last, kept for its memory.
type Bench = Option<(Kind, Box<dyn players::Player>)>;

/// Slow thinkers have threads of their own, so that quick ones never wait behind them.
pub(crate) struct Bots {
    quick: Lane<Bench>,
    slow: Lane<Bench>,
}

impl Bots {
    pub(crate) fn new(cores: usize) -> io::Result<Bots> {
        Ok(Bots { quick: Lane::new("quick", 1, 0)?, slow: Lane::new("engine", cores, 10)? })
    }

    /// The mover's action, and the time that it took to find.
    async fn think(&self, game: Arc<Match>) -> Result<(Action, Duration)> {
        let spec = game.ids()[game.turn() as usize].parse::<PlayerSpec>();
        let spec = spec.map_err(|_| ApiError::internal())?;
        let is_quick = match &spec.kind {
            Kind::Engine(options) => {
                options.depth.is_some_and(|depth| depth <= QUICK_DEPTH)
                    || options.level.is_some_and(|level| level.number() <= QUICK_LEVEL)
            }
            kind => matches!(kind, Kind::Random | Kind::Greedy),
        };
        let lane = if is_quick { &self.quick } else { &self.slow };
        let time = (MAX_BOT_TIME / (1 + lane.backlog())).max(LEAST_TIME);
        let time = time.min(players::time_for_move(&game.referee).unwrap_or(time));
        lane.run(move |bench| choose(bench, spec, &game, time))
            .await?
            .ok_or_else(ApiError::internal)
    }
}

fn choose(
    bench: &mut Bench,
    spec: PlayerSpec,
    game: &Match,
    time: Duration,
) -> Option<(Action, Duration)> {
    if bench.as_ref().is_none_or(|(kind, _)| *kind != spec.kind) {
        *bench = spec.build(&Venue::default()).map(|player| (spec.kind, player));
    }
    let (_, player) = bench.as_mut()?;
    let referee = Referee::new(game.referee.game().clone(), TimeControl::MoveTime(time), None);
    let seed = fastrand::u64(..);
    let seat = Seat { color: game.turn(), seed, names: game.ids(), game: 1, match_id: None };
    player.begin(&seat, &referee).ok()?;
    let began = Instant::now();
    Some((player.act(&referee).ok()?, began.elapsed().min(time)))
}

/// Plays the built-in players' moves in one match, until it ends.
pub(crate) async fn attend(app: App, mut feed: Feed) {
    let is_ours = |game: &Arc<Match>| game.mover().is_some_and(|mover| mover.kind == Role::BuiltIn);
    while let Ok(game) = feed.wait_for(is_ours).await.map(|game| game.clone()) {
        let (action, took) =
            app.bots.think(game.clone()).await.unwrap_or((Action::Resign, Duration::ZERO));
        if !game.pace.is_zero() {
            tokio::time::sleep_until((game.turn_began + game.pace).into()).await;
        }
        let played = app.desk.run(move |desk| desk.act_for_bot(&game, action, took)).await;
        if played.is_err() {
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }
}
