//! The `damier` command.

use std::{process::ExitCode, thread};

/// What Linux gives the main thread. Windows gives it an eighth, which a deep search would overflow.
const STACK_BYTES: usize = 8 << 20;

fn run() -> ExitCode {
    damier::cli::run(std::env::args_os(), damier_players::PYTHON).into()
}

fn main() -> ExitCode {
    if !cfg!(windows) {
        return run();
    }
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(run);
    thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(ExitCode::FAILURE)
}
