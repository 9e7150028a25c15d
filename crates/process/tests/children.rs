//! Real processes, on every system. They are copies of this test, which its arguments give a role.

use std::{
    env,
    io::{self, Read, Write},
    net::{TcpListener, TcpStream},
    process::{self, Command},
    thread,
    time::{Duration, Instant},
};

use damier_process::{Failure, Mode, Process, Program};

const MINUTE: Duration = Duration::from_secs(60);

fn words(role: &str, port: &str) -> Vec<String> {
    [env::current_exe().unwrap().to_str().unwrap(), "as", role, port].map(String::from).into()
}

fn start(role: &str, port: &str) -> Process {
    Process::spawn(&Program { words: words(role, port), dir: None }, Mode::Plain, None).unwrap()
}

fn start_unwatched(role: &str, port: &str) -> process::Child {
    let words = words(role, port);
    Command::new(&words[0]).args(&words[1..]).spawn().unwrap()
}

fn play(role: &str, port: &str) {
    match role {
        "echo" => io::stdin().lines().for_each(|line| println!("{}", line.unwrap())),
        "crash" => {
            println!("last words");
            eprintln!("Error: no luck");
            process::exit(3);
        }
        "flood" => while io::stdout().write_all(&[b'x'; 4096]).is_ok() {},
        "sleep" => thread::sleep(2 * MINUTE),
        "connect" => _ = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap().read(&mut [0]),
        "parent" => _ = start_unwatched("connect", port).wait(),
        "referee" => _ = start("parent", port).line(Instant::now() + 2 * MINUTE),
        _ => panic!("no role {role}"),
    }
}

/// Starts something whose descendant connects, ends it, and sees the connection close.
fn assert_ends_its_descendant<T>(start: impl FnOnce(&str) -> T, end: impl FnOnce(T)) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let started = start(&listener.local_addr().unwrap().port().to_string());
    let (mut descendant, _) = listener.accept().unwrap();
    descendant.set_read_timeout(Some(MINUTE)).unwrap();
    end(started);
    let closed = descendant.read(&mut [0]).map_err(|error| error.kind());
    assert!(matches!(closed, Ok(0) | Err(io::ErrorKind::ConnectionReset)), "{closed:?}");
}

fn more_than_a_pipe_holds_comes_back_whole() {
    let (mut echo, line) = (start("echo", ""), "é".repeat(400_000));
    echo.send(format!("{line}\r\n").as_bytes(), Instant::now() + MINUTE).unwrap();
    assert!(echo.line(Instant::now() + MINUTE).unwrap() == line);
    assert!(echo.run_to_end(Instant::now() + MINUTE).unwrap().success());
}

fn a_crash_is_told_with_its_status_and_its_last_words() {
    let mut crash = start("crash", "");
    assert_eq!(crash.line(Instant::now() + MINUTE).unwrap(), "last words");
    assert_eq!(crash.run_to_end(Instant::now() + MINUTE).unwrap().code(), Some(3));
    let error = crash.line(Instant::now() + MINUTE).unwrap_err();
    assert!(error.failure == Failure::Broken && error.detail.contains("no luck"), "{error}");
}

fn neither_silence_nor_a_flood_holds_the_referee_up() {
    let soon = || Instant::now() + Duration::from_millis(50);
    let mut sleep = start("sleep", "");
    assert_eq!(sleep.line(soon()).unwrap_err().failure, Failure::Late);
    assert_eq!(sleep.send(&vec![b'x'; 1 << 20], soon()).unwrap_err().failure, Failure::Late);
    let flood = start("flood", "").line(Instant::now() + MINUTE);
    assert_eq!(flood.unwrap_err().failure, Failure::Garbled);
}

fn nothing_outlives_its_game_or_a_killed_referee() {
    assert_ends_its_descendant(|port| start("parent", port), drop);
    assert_ends_its_descendant(
        |port| start_unwatched("referee", port),
        |mut referee| _ = referee.kill().and_then(|()| referee.wait()).unwrap(),
    );
}

fn main() {
    if let [_, word, role, port] = &env::args().collect::<Vec<_>>()[..]
        && word == "as"
    {
        return play(role, port);
    }
    more_than_a_pipe_holds_comes_back_whole();
    a_crash_is_told_with_its_status_and_its_last_words();
    neither_silence_nor_a_flood_holds_the_referee_up();
    nothing_outlives_its_game_or_a_killed_referee();
    println!("4 tests of child processes passed");
}
