//! A program that listens for DamExchange, as a player. We are the initiator, and the referee.

use std::{
    fmt, io,
    net::{TcpStream, ToSocketAddrs},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use damier_core::{Color, Move, Position, Reason, text::excerpt};
use damier_process::Log;
use damier_referee::{Action, Fault, Forfeit, MoveReport, Referee, clock::TimeControl};
use damier_wire::dxp::{self, Answer, Claim, MAX_COUNT, Message, NumberedMove, Request, TakenBack};

use super::{NAME, Peer, legal_move, unexpected};
use crate::{
    LaunchOptions, Player, Seat,
    outside::{DEFAULT_MOVE_TIME, log_result, not_running},
};

/// The moves that a clock of under a minute is taken to last for.
const USUAL_MOVES: u32 = 75;
/// A time for each move is asked for as minutes for about so many moves, which few games have.
const LONG_GAME: f64 = 300.0;
/// How long a peer may take to agree that a game is over, if it is to keep its connection.
const END_TIME: Duration = Duration::from_secs(5);

/// The options of `dxp`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DxpOptions {
    /// `HOST:PORT`.
    pub address: String,
    /// The minutes to ask for, in place of those that follow from the match's time.
    pub minutes: Option<u16>,
    /// The same for the number of moves; 0 is no limit.
    pub moves: Option<u16>,
}

/// The connections between two games. Many programs take only one connection in their life, so
/// that of the first check serves the whole match. Clones share them.
#[derive(Clone, Default)]
pub struct IdlePeers(Arc<Mutex<Vec<(String, Peer)>>>);

impl fmt::Debug for IdlePeers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IdlePeers").finish_non_exhaustive()
    }
}

impl IdlePeers {
    fn all(&self) -> MutexGuard<'_, Vec<(String, Peer)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, address: &str) -> Option<Peer> {
        self.all().extract_if(.., |(known, _)| known == address).next().map(|(_, peer)| peer)
    }

    fn keep(&self, address: &str, peer: Peer) {
        self.all().push((address.into(), peer));
    }
}

/// The minutes and the moves that come nearest to a side's time. The protocol has no seconds and no
/// increment, so where those matter it is told the time for a move, as a ratio.
fn time_to_ask(referee: &Referee, color: Color) -> (u16, u16) {
    let count = |number: f64| number.clamp(1.0, MAX_COUNT.into()) as u16;
    let left = referee.clock(color).unwrap_or_default();
    let move_time = match referee.time_control() {
        TimeControl::Clock { .. } if left.as_secs() >= 60 => {
            return (count(left.as_secs_f64() / 60.0), 0);
        }
        TimeControl::Clock { increment, .. } => left / USUAL_MOVES + increment,
        TimeControl::MoveTime(time) => time,
        TimeControl::Unlimited => DEFAULT_MOVE_TIME,
    };
    let minutes_a_move = move_time.as_secs_f64() / 60.0;
    let minutes = count((LONG_GAME * minutes_a_move).ceil());
    (minutes, count((f64::from(minutes) / minutes_a_move).round()))
}

/// The game as far as the peer has been told.
#[derive(Clone, Copy)]
struct Told {
    position: Position,
    plies: usize,
}

impl Told {
    fn all_of(referee: &Referee) -> Told {
        Told { position: *referee.position(), plies: referee.game().history().len() }
    }

    fn is_current(&self, referee: &Referee) -> bool {
        self.position == *referee.position() && self.plies == referee.game().history().len()
    }

    /// The last move of the game, if that is all that the peer lacks.
    fn missing_move(&self, referee: &Referee) -> Option<Move> {
        let (before, mv) = referee.game().history().next_back()?;
        (*before == self.position && self.plies + 1 == referee.game().history().len()).then_some(mv)
    }

    fn play(&mut self, mv: Move) {
        self.position.play_unchecked(mv);
        self.plies += 1;
    }
}

pub(crate) struct DxpPlayer {
    options: DxpOptions,
    launch: LaunchOptions,
    color: Color,
    peer: Option<Peer>,
    /// While there is a peer, that has it.
    log: Log,
    /// `None` while the peer is in no game.
    told: Option<Told>,
    /// When the peer's opponent began to think.
    turn_began: Instant,
    report: MoveReport,
}

impl DxpPlayer {
    pub(crate) fn new(options: DxpOptions, launch: LaunchOptions) -> DxpPlayer {
        DxpPlayer {
            options,
            launch,
            color: Color::White,
            peer: None,
            log: Log::default(),
            told: None,
            turn_began: Instant::now(),
            report: MoveReport::default(),
        }
    }

    /// Connects, and leaves the connection for the first game.
    pub(crate) fn check(&self) -> Result<(), Fault> {
        let DxpPlayer { options: DxpOptions { address, .. }, launch, .. } = self;
        let peer = launch.peers.take(address).map_or_else(|| self.connect(), Ok)?;
        launch.peers.keep(address, peer);
        Ok(())
    }

    fn connect(&self) -> Result<Peer, Fault> {
        let address = &self.options.address;
        let connected = address.to_socket_addrs().and_then(|places| {
            let mut found = Err(io::ErrorKind::NotFound.into());
            for place in places {
                found = found.or_else(|_| TcpStream::connect_timeout(&place, self.launch.timeout));
            }
            found
        });
        connected.and_then(Peer::new).map_err(|why| {
            Fault::new(Reason::Crash, format!("cannot connect to {}: {why}", excerpt(address)))
        })
    }

    fn peer(&mut self) -> Result<&mut Peer, Fault> {
        self.peer.as_mut().ok_or_else(not_running)
    }

    fn detach(&mut self) -> Option<Peer> {
        self.told = None;
        let mut peer = self.peer.take()?;
        self.log = std::mem::take(&mut peer.connection.log);
        Some(peer)
    }

    fn request(&mut self, mut peer: Peer, referee: &Referee) -> Result<(), Fault> {
        peer.connection.log = std::mem::take(&mut self.log);
        let (peer, deadline) = (self.peer.insert(peer), self.launch.ready_by());
        let (minutes, moves) = time_to_ask(referee, self.color);
        let request = Request {
            name: NAME.into(),
            follower: self.color,
            minutes: self.options.minutes.unwrap_or(minutes),
            moves: self.options.moves.or(self.options.minutes.and(Some(0))).unwrap_or(moves),
            start: Request::start_of(referee.position()),
        };
        peer.send(&Message::Request(request), deadline)?;
        let why = loop {
            match peer.receive(deadline)? {
                // Some programs acknowledge an acknowledgement.
                Message::End { .. } => {}
                Message::Answer(_, Answer::Accepted) => {
                    (self.told, self.turn_began) = (Some(Told::all_of(referee)), Instant::now());
                    return Ok(());
                }
                Message::Answer(_, Answer::WrongVersion) => break "it speaks another version",
                Message::Answer(_, Answer::NotThisGame) => break "it does not play this one",
                Message::Answer(_, Answer::NoGame) => break "it plays none now",
                other => return Err(unexpected(&other, "an answer to the request")),
            }
        };
        Err(Fault::new(Reason::Crash, format!("refused the game: {why}")))
    }

    /// Begins a game at the present position, on an earlier connection if the peer still has it.
    fn start(&mut self, referee: &Referee) -> Result<(), Fault> {
        if let Some(peer) = self.detach().or_else(|| self.launch.peers.take(&self.options.address))
        {
            match self.request(peer, referee) {
                Err(fault) if fault.reason == Reason::Crash => drop(self.detach()),
                done => return done,
            }
        }
        self.request(self.connect()?, referee)
    }

    /// The peer's next move; `None` if it resigns.
    fn answer(&mut self, deadline: Instant) -> Result<Option<NumberedMove>, Fault> {
        loop {
            match self.peer()?.receive(deadline)? {
                Message::Move(sent) => return Ok(Some(sent)),
                Message::TakeBack(..) => {
                    self.peer()?.send(&Message::TakenBack(TakenBack::Unsupported), deadline)?;
                }
                Message::End { claim, stop } => {
                    self.told = None;
                    let _ = self.peer()?.send(&Message::End { claim: Claim::None, stop }, deadline);
                    if stop {
                        self.detach();
                    }
                    let how = match claim {
                        Claim::Loss => return Ok(None),
                        Claim::None => "without a result",
                        Claim::Draw => "as a draw",
                        Claim::Win => "as its win",
                    };
                    let detail = format!("ended the game {how}, though it goes on by the rules");
                    return Err(Fault::new(Reason::Crash, detail));
                }
                other => return Err(unexpected(&other, "a move")),
            }
        }
    }

    fn tell(&mut self, mv: Move, deadline: Instant) -> Result<(), Fault> {
        let message = Message::Move(NumberedMove::new(mv, self.turn_began.elapsed().as_secs()));
        self.told.iter_mut().for_each(|told| told.play(mv));
        self.peer()?.send(&message, deadline)
    }

    /// Ends the peer's game, which may be done only on our turn, and closes the connection if the
    /// peer does not go along.
    fn finish(&mut self, claim: Claim) {
        let deadline = Instant::now() + END_TIME.min(self.launch.timeout);
        let is_its_turn = self.told.is_some_and(|told| told.position.turn() == self.color);
        let has_failed = is_its_turn && self.answer(deadline).is_err();
        let Some(peer) = self.told.take().and(self.peer.as_mut()) else { return };
        let sent = peer.send(&Message::End { claim, stop: false }, deadline);
        let mut agrees = || matches!(peer.receive(deadline), Ok(Message::End { stop: false, .. }));
        if has_failed || sent.is_err() || !agrees() {
            self.detach();
        }
    }
}

impl Player for DxpPlayer {
    fn is_program(&self) -> bool {
        true
    }

    fn begin(&mut self, seat: &Seat, referee: &Referee) -> Result<(), Fault> {
        self.detach();
        self.color = seat.color;
        self.log = self.launch.log(seat, format_args!("playing at {}", self.options.address));
        dxp::check_board(referee.position().variant())
            .map_err(|why| Fault::new(Reason::Crash, why))?;
        self.start(referee)
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        self.report = MoveReport::default();
        let missing = self.told.and_then(|told| told.missing_move(referee));
        if missing.is_none() && !self.told.is_some_and(|told| told.is_current(referee)) {
            // Moves were taken back, or replayed from an earlier run: the peer gets a new game.
            let began = Instant::now();
            self.finish(Claim::None);
            self.start(referee)?;
            self.report.waited = began.elapsed();
        }
        let deadline = self.launch.deadline(referee);
        missing.map_or(Ok(()), |mv| self.tell(mv, deadline))?;
        let Some(sent) = self.answer(deadline)? else { return Ok(Action::Resign) };
        let mv = legal_move(sent, referee.position())
            .inspect_err(|_| self.report.refusals.illegal = 1)?;
        self.told.iter_mut().for_each(|told| told.play(mv));
        self.turn_began = Instant::now();
        Ok(Action::Move(mv))
    }

    fn turn_report(&mut self) -> MoveReport {
        self.report
    }

    fn end(&mut self, referee: &Referee, forfeit: Option<&Forfeit>) -> Result<(), Fault> {
        let own = forfeit.filter(|forfeit| forfeit.color == self.color);
        let outcome = referee.outcome().filter(|outcome| outcome.reason() != Reason::Void);
        let claim = outcome.map_or(Claim::None, |outcome| Claim::of(!self.color, outcome.winner()));
        if let Some(own) = own {
            if let Some(peer) = self.told.and(self.peer.as_mut()) {
                let chat = Message::Chat(format!("You lose: {}", own.detail));
                for message in [chat, Message::End { claim, stop: true }] {
                    let _ = peer.send(&message, Instant::now());
                }
            }
        } else {
            // After any other last move the peer might think on, where the referee has ended it.
            let last = self.told.filter(|told| told.position.turn() != self.color);
            let last = last.and_then(|told| told.missing_move(referee));
            if let Some(mv) = last.filter(|_| referee.position().legal_moves().is_empty()) {
                let _ = self.tell(mv, self.launch.ready_by());
            }
            self.finish(claim);
        }
        if let Some(peer) = self.detach().filter(|_| own.is_none()) {
            self.launch.peers.keep(&self.options.address, peer);
        }
        log_result(&mut std::mem::take(&mut self.log), referee, own);
        Ok(())
    }
}
