//! The `damier` command.

fn main() -> std::process::ExitCode {
    damier::cli::run(std::env::args_os(), "python3").into()
}
