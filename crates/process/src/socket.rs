//! A TCP socket as the transport of a connection.

use std::{
    io::{self, Write},
    net::TcpStream,
    time::Duration,
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::{Error, Interest, Log, Stream, Transport, connection::read_some};

/// A connected socket.
pub struct Socket(Option<TcpStream>);

impl Socket {
    /// Takes a socket over.
    pub fn new(socket: TcpStream) -> io::Result<Socket> {
        socket.set_nonblocking(true)?;
        Ok(Socket(Some(socket)))
    }
}

impl Transport for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write(bytes)
    }

    fn poll(
        &mut self,
        wait: Duration,
        interest: Interest,
        received: &mut Vec<u8>,
        _: &mut Log,
    ) -> Result<bool, Error> {
        let Some(socket) = &self.0 else { return Ok(false) };
        let mut flags = PollFlags::empty();
        flags.set(PollFlags::IN, interest.read);
        flags.set(PollFlags::OUT, interest.write);
        let mut watched = [PollFd::new(socket, flags)];
        let _ = poll(&mut watched, Timespec::try_from(wait).ok().as_ref());
        let events = watched[0].revents();
        if !(events - PollFlags::OUT).is_empty() {
            received.extend(read_some(&mut self.0, &mut [0; 16 << 10]));
        }
        Ok(!events.is_empty())
    }

    fn stream(&self) -> Stream {
        if self.0.is_some() { Stream::Open } else { Stream::Closed }
    }
}
