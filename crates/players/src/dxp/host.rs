//! Our engine as the follower of whoever connects.

use std::{
    io,
    net::{SocketAddr, TcpListener, TcpStream},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use damier_core::{Color, Game, Outcome, Reason, Variant};
use damier_engine::{Engine, Limits};
use damier_referee::Fault;
use damier_wire::dxp::{Answer, Claim, Message, NumberedMove, ParseError, Request, TakenBack};

use super::{NAME, Peer, legal_move, unexpected, unreadable};
use crate::EngineOptions;

/// Each has an engine of its own.
const MAX_CONNECTIONS: usize = 32;
/// The least that an initiator is waited for, unless a timeout is set.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
/// The time for a move in a game of 0 minutes, if the engine has no limit of its own.
const DEFAULT_MOVE_TIME: Duration = Duration::from_secs(1);
/// The time for a move once the clock has run out, which is for the initiator to claim.
const LEAST_TIME: Duration = Duration::from_millis(1);
/// The pause after a failure to accept, such as for a lack of files.
const RETRY_AFTER: Duration = Duration::from_millis(100);

/// A game that has ended.
pub struct DxpGame {
    /// What the initiator has asked for.
    pub request: Request,
    /// The moves.
    pub game: Game,
    /// The result, unless the game was broken off.
    pub outcome: Option<Outcome>,
    /// The initiator's fault, or why the game was broken off.
    pub remark: Option<String>,
}

/// What happens on a connection.
pub enum DxpEvent {
    /// A game has ended.
    Game(Box<DxpGame>),
    /// A request or the connection was turned down, for this reason.
    Refusal(String),
}

/// Serves the engine.
pub struct DxpHost {
    /// The rules, which the protocol does not name.
    pub variant: Variant,
    /// The engine.
    pub options: EngineOptions,
    /// How long an initiator may be silent, if not for its game's whole time or ten minutes.
    pub timeout: Option<Duration>,
}

/// How a game ends without a fault.
struct Ending {
    outcome: Option<Outcome>,
    remark: Option<&'static str>,
    /// Whether the initiator wants no more games.
    stop: bool,
}

/// One game in progress.
struct Follower<'a> {
    host: &'a DxpHost,
    peer: &'a mut Peer,
    engine: &'a mut Engine,
    request: &'a Request,
    game: Game,
    /// What our clock shows, if there is one.
    left: Option<Duration>,
    timeout: Duration,
}

impl DxpHost {
    /// Plays on every connection, until the process ends.
    pub fn serve(&self, listener: &TcpListener, tell: &(dyn Fn(SocketAddr, DxpEvent) + Sync)) -> ! {
        let open = &AtomicUsize::new(0);
        thread::scope(|scope| {
            loop {
                let Ok((stream, from)) = listener.accept() else {
                    thread::sleep(RETRY_AFTER);
                    continue;
                };
                let refuse = move |why: String| tell(from, DxpEvent::Refusal(why));
                if open.load(Relaxed) >= MAX_CONNECTIONS {
                    let _ = turn_away(stream);
                    refuse(format!("{MAX_CONNECTIONS} connections are open, which is the limit"));
                    continue;
                }
                open.fetch_add(1, Relaxed);
                let attend = move || {
                    let peer = Peer::new(stream).map_err(|why| Fault::new(Reason::Crash, why));
                    let attended =
                        peer.and_then(|peer| self.attend(peer, &|event| tell(from, event)));
                    open.fetch_sub(1, Relaxed);
                    attended.unwrap_or_else(|fault| refuse(fault.detail));
                };
                if let Err(why) = thread::Builder::new().spawn_scoped(scope, attend) {
                    open.fetch_sub(1, Relaxed);
                    refuse(why.to_string());
                }
            }
        })
    }

    /// Plays the games of one connection. It fails for what goes wrong between them.
    fn attend(&self, mut peer: Peer, tell: &dyn Fn(DxpEvent)) -> Result<(), Fault> {
        let mut engine = None;
        while let Some((request, game)) = self.next_request(&mut peer, tell)? {
            let deadline = Instant::now() + self.timeout.unwrap_or(DEFAULT_TIMEOUT);
            let made = engine.take().map_or_else(|| self.options.engine(self.variant), Ok);
            let answer = if made.is_ok() { Answer::Accepted } else { Answer::NoGame };
            peer.send(&Message::Answer(NAME.into(), answer), deadline)?;
            let engine = engine.insert(made.map_err(|why| Fault::new(Reason::Crash, why))?);
            engine.new_game(fastrand::u64(..));
            let time = Duration::from_secs(60 * u64::from(request.minutes));
            let mut follower = Follower {
                host: self,
                peer: &mut peer,
                engine,
                request: &request,
                game,
                left: Some(time).filter(|time| !time.is_zero()),
                timeout: self.timeout.unwrap_or(DEFAULT_TIMEOUT.max(time)),
            };
            let (outcome, remark, stop) = match follower.play() {
                Ok(Ending { outcome, remark, stop }) => (outcome, remark.map(String::from), stop),
                Err(fault) => (Some(follower.blame(&fault)), Some(fault.detail), true),
            };
            let game = follower.game;
            tell(DxpEvent::Game(DxpGame { request, game, outcome, remark }.into()));
            if stop {
                break;
            }
        }
        Ok(())
    }

    /// The next request that can be played; `None` once the initiator has left.
    fn next_request(
        &self,
        peer: &mut Peer,
        tell: &dyn Fn(DxpEvent),
    ) -> Result<Option<(Request, Game)>, Fault> {
        let deadline = Instant::now() + self.timeout.unwrap_or(DEFAULT_TIMEOUT);
        loop {
            let heard = match peer.hear(deadline) {
                Err(fault) if fault.reason == Reason::Crash => return Ok(None),
                heard => heard?,
            };
            let (answer, why) = match heard {
                Ok(Message::Request(request)) => match request.position(self.variant) {
                    Some(position) => return Ok(Some((request, position.into()))),
                    None => (Answer::NotThisGame, "asked for a position that cannot be".into()),
                },
                Ok(Message::End { stop: true, .. }) => return Ok(None),
                Ok(Message::End { .. }) => continue,
                Ok(Message::TakeBack(..)) => {
                    peer.send(&Message::TakenBack(TakenBack::Declined), deadline)?;
                    continue;
                }
                Ok(other) => return Err(unexpected(&other, "a request for a game")),
                Err(why @ ParseError::Version(_)) => (Answer::WrongVersion, why.to_string()),
                Err(why) => return Err(unreadable(why)),
            };
            peer.send(&Message::Answer(NAME.into(), answer), deadline)?;
            tell(DxpEvent::Refusal(why));
        }
    }
}

fn turn_away(stream: TcpStream) -> io::Result<()> {
    let _ = Peer::new(stream)?.send(&Message::Answer(NAME.into(), Answer::NoGame), Instant::now());
    Ok(())
}

impl Follower<'_> {
    fn send(&mut self, message: &Message) -> Result<(), Fault> {
        self.peer.send(message, Instant::now() + self.timeout)
    }

    /// Our moves that the request has left, if it limits them.
    fn moves_to_go(&self) -> Option<u32> {
        let made = (self.game.history().len() / 2) as u32;
        (self.request.moves > 0).then(|| u32::from(self.request.moves).saturating_sub(made))
    }

    fn play(&mut self) -> Result<Ending, Fault> {
        let own = self.request.follower;
        let mut deadline = Instant::now() + self.timeout;
        loop {
            let outcome = self.game.outcome();
            if self.game.position().turn() == own {
                if outcome.is_some() || self.moves_to_go() == Some(0) {
                    let claim = outcome.map_or(Claim::None, |end| Claim::of(own, end.winner()));
                    let stop = self.send(&Message::End { claim, stop: false }).is_err();
                    let remark = outcome.is_none().then_some("the move limit is reached");
                    return Ok(Ending { outcome, remark, stop });
                }
                self.make_move()?;
                deadline = Instant::now() + self.timeout;
                continue;
            }
            match self.peer.receive(deadline)? {
                Message::Move(sent) => {
                    self.game.play_unchecked(legal_move(sent, self.game.position())?)
                }
                Message::TakeBack(number, turn) => {
                    let answer = self.take_back(number, turn);
                    self.send(&Message::TakenBack(answer))?;
                }
                Message::End { claim, stop } => {
                    let stop =
                        self.send(&Message::End { claim: Claim::None, stop }).is_err() || stop;
                    let resigned =
                        (claim == Claim::Loss).then(|| Outcome::loss(!own, Reason::Resignation));
                    let outcome = outcome.or(resigned);
                    let remark = outcome.is_none().then_some(match claim {
                        Claim::Draw => "the initiator claims a draw",
                        Claim::Win => "the initiator claims a win",
                        Claim::None | Claim::Loss => "the initiator gives no result",
                    });
                    return Ok(Ending { outcome, remark, stop });
                }
                other => return Err(unexpected(&other, "a move")),
            }
        }
    }

    fn limits(&self) -> Limits {
        let EngineOptions { depth, nodes, move_time, .. } = self.host.options;
        let moves = self.moves_to_go();
        let limits = Limits { depth, nodes, time: move_time, hurry: true, ..Limits::default() };
        let Some(left) = self.left else {
            let default = (depth.is_none() && nodes.is_none()).then_some(DEFAULT_MOVE_TIME);
            return Limits { time: move_time.or(default), ..limits };
        };
        let Limits { time, usual_time, .. } = limits.on_clock(left, Duration::ZERO, moves);
        let even = left / moves.unwrap_or(1).max(1);
        Limits {
            time: time.map(|time| time.max(LEAST_TIME)),
            usual_time: usual_time.map(|time| time.min(even).max(LEAST_TIME)),
            ..limits
        }
    }

    fn make_move(&mut self) -> Result<(), Fault> {
        let (began, limits) = (Instant::now(), self.limits());
        let found = self.host.options.serve_move(self.engine, &self.game, limits, &mut ());
        self.engine.check_tables().map_err(|why| Fault::new(Reason::Void, why))?;
        let mv = found.ok_or_else(crate::no_move)?.best();
        self.left = self.left.map(|left| left.saturating_sub(began.elapsed()));
        self.game.play_unchecked(mv);
        self.send(&Message::Move(NumberedMove::new(mv, began.elapsed().as_secs())))
    }

    /// Goes back to where a side was to make its move of this number. White's and Black's share one.
    fn take_back(&mut self, number: u16, turn: Color) -> TakenBack {
        let half = |color| usize::from(color == Color::Black);
        let ply =
            (2 * usize::from(number) + half(turn)).checked_sub(2 + half(self.game.start().turn()));
        let Some(plies) = ply.and_then(|ply| self.game.history().len().checked_sub(ply)) else {
            return TakenBack::Declined;
        };
        (0..plies).for_each(|_| _ = self.game.undo());
        TakenBack::Done
    }

    /// Tells the initiator of a fault, and gives the result. One that the rules have given stands.
    fn blame(&mut self, fault: &Fault) -> Outcome {
        let own = self.request.follower;
        let (outcome, who) = match fault.reason {
            Reason::Void => (Outcome::loss(own, Reason::Crash), "I lose"),
            reason => {
                (self.game.outcome().unwrap_or(Outcome::loss(!own, reason)), "The game is over")
            }
        };
        let end = Message::End { claim: Claim::of(own, outcome.winner()), stop: true };
        for message in [Message::Chat(format!("{who}: {}", fault.detail)), end] {
            let _ = self.peer.send(&message, Instant::now());
        }
        outcome
    }
}
