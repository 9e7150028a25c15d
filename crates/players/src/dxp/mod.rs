//! DamExchange over TCP: another program as a player, and our engine for other programs.

mod client;
mod host;

use std::{
    io,
    net::TcpStream,
    thread,
    time::{Duration, Instant},
};

use damier_core::{Move, Position, Reason};
use damier_process::{Connection, Failure, Socket};
use damier_referee::Fault;
use damier_wire::dxp::{END, Message, NumberedMove, ParseError};

pub(crate) use self::client::DxpPlayer;
pub use self::{
    client::{DxpOptions, IdlePeers},
    host::{DxpEvent, DxpGame, DxpHost},
};

/// Our name in requests and answers.
const NAME: &str = concat!("Damier ", env!("CARGO_PKG_VERSION"));

/// The least time between two messages of ours in a row. Some programs, such as pydraughts, take
/// whatever one read gives them for one message, and would lose the second.
const SPACING: Duration = Duration::from_millis(200);

/// The other program.
struct Peer {
    connection: Connection<Socket>,
    /// When we sent a message, if nothing has come since.
    last_sent: Option<Instant>,
}

/// The connection's own words are those for a program and its pipes.
fn fault(error: damier_process::Error) -> Fault {
    match error.failure {
        Failure::Broken => Fault::new(Reason::Crash, "closed the connection"),
        _ => {
            let detail =
                error.detail.replace("printed", "sent").replace("a line end", "a NUL byte");
            crate::outside::fault(damier_process::Error { detail, ..error })
        }
    }
}

fn unreadable(error: ParseError) -> Fault {
    Fault::new(Reason::IllegalMove, error)
}

fn unexpected(message: &Message, wanted: &str) -> Fault {
    Fault::new(Reason::IllegalMove, format!("sent '{message}' in place of {wanted}"))
}

fn legal_move(sent: NumberedMove, position: &Position) -> Result<Move, Fault> {
    sent.resolve(position).map_err(|why| {
        Fault::new(Reason::IllegalMove, format!("sent '{}': {why}", Message::Move(sent)))
    })
}

impl Peer {
    fn new(stream: TcpStream) -> io::Result<Peer> {
        // Each message is small, and is waited for.
        stream.set_nodelay(true)?;
        Ok(Peer { connection: Connection::new(Socket::new(stream)?, END), last_sent: None })
    }

    fn send(&mut self, message: &Message, deadline: Instant) -> Result<(), Fault> {
        let mut bytes = message.to_string().into_bytes();
        bytes.push(END);
        if let Some(sent) = self.last_sent {
            thread::sleep(SPACING.saturating_sub(sent.elapsed()));
        }
        self.last_sent = Some(Instant::now());
        self.connection.send(&bytes, deadline).map_err(fault)
    }

    /// The next text that is not chat, as far as it can be read.
    fn hear(&mut self, deadline: Instant) -> Result<Result<Message, ParseError>, Fault> {
        loop {
            match self.connection.line(deadline).map_err(fault)?.parse() {
                Ok(Message::Chat(_)) => {}
                heard => {
                    self.last_sent = None;
                    return Ok(heard);
                }
            }
        }
    }

    /// The next message that is not chat.
    fn receive(&mut self, deadline: Instant) -> Result<Message, Fault> {
        self.hear(deadline)?.map_err(unreadable)
    }
}
