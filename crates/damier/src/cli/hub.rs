//! `damier hub`: our engine for other people's GUIs and bots.

mod params;

use std::{
    io::{self, BufRead, Read, Write},
    sync::{Mutex, PoisonError},
    thread::{self, ScopedJoinHandle},
    time::{Duration, Instant},
};

use damier_core::{Game, Position, Variant, text::excerpt};
use damier_engine::{Analysis, Engine, Limits, Observer, score};
use damier_players::{EngineError, EngineOptions};
use damier_wire::hub::{self, Message};

use super::engine_args::Served;

const MAX_LINE: u64 = 1 << 20;
/// The time for a move when no `level` was given.
const DEFAULT_TIME: Duration = Duration::from_secs(1);

/// Be an engine that speaks the Hub protocol on stdin and stdout
#[derive(clap::Args)]
#[command(after_help = "Example:\n  damier match 'hub:damier hub' random --variant international")]
pub(super) struct Args {
    /// The variant until the GUI sets another
    #[arg(long, default_value_t = Variant::International)]
    variant: Variant,

    #[command(flatten)]
    engine: Served,
}

fn send(line: impl std::fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

fn complain(why: &str) -> io::Result<()> {
    send(format_args!("error message={}", hub::value(why)))
}

/// What the GUI can change while a search runs.
#[derive(Default)]
struct Control {
    /// When the search must end.
    deadline: Option<Instant>,
    /// The time that it gets once pondering turns into thinking.
    after_hit: Option<Duration>,
    /// Whether it is for the GUI alone to end the search.
    open_ended: bool,
}

fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Reporter<'a>(&'a Mutex<Control>);

impl Observer for Reporter<'_> {
    fn deepened(&mut self, found: &Analysis) {
        let men = match score::plies_to_end(found.score) {
            Some(plies) => (100.0 - f64::from(plies) / 100.0).copysign(found.score.into()),
            None => f64::from(found.score) / 100.0,
        };
        let (depth, nodes, time) = (found.depth, found.nodes, found.elapsed.as_secs_f64());
        let (nps, pv) =
            (nodes as f64 / time.max(1e-6) / 1e6, hub::write_moves(found.line.iter().copied()));
        let _ = send(format_args!(
            "info depth={depth} score={men:.2} nodes={nodes} time={time:.3} nps={nps:.1} pv=\"{pv}\""
        ));
    }

    fn interrupts(&mut self) -> bool {
        locked(self.0).deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// A search that `go` has asked for.
struct Task {
    game: Game,
    limits: Limits,
    /// Those to play by; `None` for an analysis, which knows neither book nor level.
    options: Option<EngineOptions>,
}

fn think(engine: &Mutex<Engine>, control: &Mutex<Control>, task: Task) {
    let (mut engine, reporter) = (locked(engine), &mut Reporter(control));
    let found = match task.options {
        Some(options) => options.serve_move(&mut engine, &task.game, task.limits, reporter),
        None => engine.search(&task.game, task.limits, reporter),
    };
    if let Err(why) = engine.check_tables() {
        let _ = complain(&why.to_string());
    }
    let moves = found.iter().flat_map(|found| ["move", "ponder"].into_iter().zip(&found.line));
    let arguments: String =
        moves.map(|(name, &mv)| format!(" {name}={}", hub::write_move(mv))).collect();
    let _ = send(format_args!("done{arguments}"));
}

/// What the GUI has set up between searches.
struct Session {
    variant: Variant,
    /// Whether the GUI has asked for a variant that does not exist, and for no other since.
    variant_unknown: bool,
    /// `None` after a position that could not be read.
    game: Option<Game>,
    limits: Limits,
    infinite: bool,
    options: EngineOptions,
    /// Whether the engine has yet to be made for the variant and the options.
    stale: bool,
}

impl Session {
    fn introduce(&self) -> io::Result<()> {
        send(format_args!(
            "id name=Damier version={} author=\"The Damier authors\"",
            env!("CARGO_PKG_VERSION")
        ))?;
        send(format_args!(
            "param name=variant value={} type=enum values=\"{}\"",
            hub::variant_name(self.variant),
            hub::variant_names()
        ))?;
        params::declare(&self.options).iter().try_for_each(send)?;
        send("wait")
    }

    fn set_param(&mut self, message: &Message) -> Result<(), String> {
        let value = message.get("value").unwrap_or_default();
        match message.get("name") {
            Some("variant") => {
                let variant = hub::read_variant(value);
                self.variant_unknown = variant.is_none();
                self.variant = variant.ok_or_else(|| {
                    format!(
                        "unknown variant {}: use one of {}",
                        excerpt(value),
                        hub::variant_names()
                    )
                })?;
                self.game = Some(Game::new(self.variant));
            }
            Some(name) => match params::set(&mut self.options, name, value) {
                Some(outcome) => outcome?,
                None => return Ok(()),
            },
            None => return Ok(()),
        }
        self.stale = true;
        Ok(())
    }

    /// Brings the engine up to date with the parameters. It goes without what cannot be used.
    fn prepare(&mut self, engine: &Mutex<Engine>) -> io::Result<()> {
        let mut options = self.options.clone();
        while self.stale {
            match options.engine(self.variant) {
                Ok(mut made) => {
                    made.new_game(fastrand::u64(..));
                    *locked(engine) = made;
                    self.stale = false;
                }
                Err(why) => {
                    complain(&why.to_string())?;
                    match why {
                        EngineError::Book(_) | EngineError::NoBook(_) => options.book = None,
                        EngineError::Hash(_) => options.hash = None,
                        EngineError::Tables(_) => options.tables = None,
                        EngineError::Weights(_) => options.weights = None,
                    }
                }
            }
        }
        Ok(())
    }

    fn set_position(&mut self, message: &Message) -> Result<(), String> {
        (self.limits, self.infinite) = Default::default();
        self.game = None;
        // Unknown arguments are ignored, but not those that may be a part of the position.
        let is_given = message.get("pos").or(message.get("start")).is_some();
        let is_stray = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_digit()) || !is_given && name != "moves"
        };
        if let Some((name, _)) = message.arguments.iter().find(|(name, _)| is_stray(name)) {
            let form = "write pos pos=P or pos start, and moves='32-28 19-23' in double quotes";
            return Err(format!("bad position: cannot read '{}'; {form}", excerpt(name)));
        }
        let start = message.get("pos").map_or(Some(Position::new(self.variant)), |text| {
            hub::read_position(self.variant, text)
        });
        let mut game = Game::from(start.ok_or("bad position")?);
        for text in message.get("moves").unwrap_or_default().split_whitespace() {
            game.play_unchecked(
                hub::read_move(game.position(), text)
                    .map_err(|why| format!("illegal move: {why}"))?,
            );
        }
        self.game = Some(game);
        Ok(())
    }

    /// The game that `go` is about, or why there is none.
    fn game_to_search(&self) -> Result<Game, &'static str> {
        if self.variant_unknown {
            return Err("no move: the variant is unknown; set another");
        }
        self.game.clone().ok_or("no move: the position was refused; send another")
    }

    fn add_level(&mut self, message: &Message) -> Result<(), String> {
        let number = |name: &str| {
            let read = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
            message
                .get(name)
                .map(|text| read(text).ok_or(format!("{name} is a number, not {}", excerpt(text))))
                .transpose()
        };
        let seconds = |seconds: f64| Duration::from_secs_f64(seconds.clamp(0.0, 1e8));
        let limits = &mut self.limits;
        limits.depth = number("depth")?.map(|depth| depth as u32).or(limits.depth);
        limits.nodes = number("nodes")?.map(|nodes| nodes as u64).or(limits.nodes);
        limits.time = number("move-time")?.map(seconds).or(limits.time);
        if let Some(time) = number("time")? {
            let (increment, moves) =
                (number("inc")?.unwrap_or(0.0), number("moves")?.map(|moves| moves as u32));
            let moves = moves.filter(|&moves| moves > 0);
            *limits = limits.on_clock(seconds(time + increment), seconds(increment), moves);
        }
        self.infinite |= message.get("infinite").is_some();
        Ok(())
    }

    /// The limits of the search that `go` starts, and the control that goes with them.
    fn take_level(&mut self, message: &Message) -> (Limits, Control) {
        let (mut limits, infinite) =
            (std::mem::take(&mut self.limits), std::mem::take(&mut self.infinite));
        let unlimited = limits == Limits::default();
        let open_ended = infinite || unlimited && message.get("analyze").is_some();
        if unlimited && !open_ended {
            limits.time = Some(DEFAULT_TIME);
        }
        limits.hurry = message.get("analyze").is_none() && limits.time.is_some();
        let ponders = message.get("ponder").is_some();
        let after_hit = limits.time.take_if(|_| ponders);
        (limits, Control { deadline: None, after_hit, open_ended: open_ended || ponders })
    }
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let mut session = Session {
        variant: args.variant,
        variant_unknown: false,
        game: Some(Game::new(args.variant)),
        limits: Limits::default(),
        infinite: false,
        options: args.engine.options(),
        stale: true,
    };
    let (engine, control) = (Mutex::new(Engine::new(1)), Mutex::new(Control::default()));
    let stop = || locked(&control).deadline = Some(Instant::now());
    thread::scope(|scope| {
        let mut search: Option<ScopedJoinHandle<()>> = None;
        let mut obey = |message: &Message, length: Length| -> io::Result<()> {
            if length == Length::TooLong {
                if message.command == "pos" {
                    session.game = None;
                }
                return complain("a line is at most 1 MiB");
            }
            let outcome = match message.command {
                "ping" => return send("pong"),
                "stop" => {
                    stop();
                    Ok(())
                }
                "ponder-hit" => {
                    let mut control = locked(&control);
                    let allowed = control.after_hit.take().map(|time| Instant::now() + time);
                    (control.deadline, control.open_ended) = (control.deadline.or(allowed), false);
                    Ok(())
                }
                command @ ("hub" | "init" | "set-param" | "pos" | "level" | "new-game" | "go") => {
                    // A script may send on without waiting for `done`.
                    if locked(&control).open_ended {
                        stop();
                    }
                    search.take().map(ScopedJoinHandle::join);
                    match command {
                        "hub" => return session.introduce(),
                        "init" => return session.prepare(&engine).and_then(|()| send("ready")),
                        "set-param" => session.set_param(message),
                        "pos" => session.set_position(message),
                        "level" => session.add_level(message),
                        "new-game" => {
                            locked(&engine).new_game(fastrand::u64(..));
                            Ok(())
                        }
                        "go" => {
                            session.prepare(&engine)?;
                            let game = match session.game_to_search() {
                                Ok(game) => game,
                                Err(why) => return complain(why).and_then(|()| send("done")),
                            };
                            let plays = !session.infinite && message.get("analyze").is_none();
                            let options = plays.then(|| session.options.clone());
                            let (limits, new_control) = session.take_level(message);
                            *locked(&control) = new_control;
                            let (engine, control) = (&engine, &control);
                            let task = Task { game, limits, options };
                            search = Some(scope.spawn(move || think(engine, control, task)));
                            Ok(())
                        }
                        _ => Ok(()),
                    }
                }
                _ => Ok(()),
            };
            outcome.or_else(|why| complain(&why))
        };
        let result = each_line(|line, length| {
            let message = Message::parse(line);
            if message.command == "quit" {
                Ok(false)
            } else {
                obey(&message, length).map(|()| true)
            }
        });
        stop();
        Ok(result?)
    })
}

/// Whether a line has been read to its end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Length {
    Whole,
    TooLong,
}

/// Hands over the lines of stdin until they end or `handle` says that it has had enough.
fn each_line(mut handle: impl FnMut(&str, Length) -> io::Result<bool>) -> io::Result<()> {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    while input.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? > 0 {
        let text = String::from_utf8_lossy(&line);
        let length = if line.len() as u64 == MAX_LINE { Length::TooLong } else { Length::Whole };
        if length == Length::TooLong && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        if !handle(text.trim_start_matches('\u{feff}'), length)? {
            break;
        }
        line.clear();
    }
    Ok(())
}
