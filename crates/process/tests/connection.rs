//! A connection over a socket, whose other end the test holds.

use std::{
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    time::{Duration, Instant},
};

use damier_process::{Connection, Failure, Socket};

fn pair(delimiter: u8) -> (Connection<Socket>, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let near = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let (far, _) = listener.accept().unwrap();
    (Connection::new(Socket::new(near).unwrap(), delimiter), far)
}

fn after(millis: u64) -> Instant {
    Instant::now() + Duration::from_millis(millis)
}

#[test]
fn messages_are_framed_however_they_are_cut() {
    let (mut connection, mut far) = pair(0);
    connection.send(b"hello\0", after(60_000)).unwrap();
    let mut heard = [0; 6];
    far.read_exact(&mut heard).unwrap();
    assert_eq!(&heard, b"hello\0");
    far.write_all(b"one\0\0tw").unwrap();
    assert_eq!(connection.line(after(60_000)).unwrap(), "one");
    let late = connection.line(after(20)).unwrap_err();
    assert_eq!(late.failure, Failure::Late);
    assert!(late.detail.contains("'tw'"), "{late}");
    far.write_all(b"o\0last").unwrap();
    drop(far);
    assert_eq!(connection.line(after(60_000)).unwrap(), "two");
    assert_eq!(connection.line(after(60_000)).unwrap(), "last");
    assert_eq!(connection.line(after(60_000)).unwrap_err().failure, Failure::Broken);
}

#[test]
fn a_side_that_does_not_read_or_sends_no_text_fails() {
    let (mut connection, mut far) = pair(b'\n');
    let unread = connection.send(&vec![b'x'; 32 << 20], after(20)).unwrap_err();
    assert_eq!(unread.failure, Failure::Late);
    far.write_all(b"\xff\n").unwrap();
    assert_eq!(connection.line(after(60_000)).unwrap_err().failure, Failure::Garbled);
}
