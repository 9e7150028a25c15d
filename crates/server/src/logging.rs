//! The log: one JSON object a line.

pub use tracing::level_filters::LevelFilter as LogLevel;
use tracing_appender::non_blocking::NonBlockingBuilder;

/// Lines that wait for a slow reader. Later ones are dropped: no game waits for the log.
const BUFFERED_LINES: usize = 8192;

/// Starts to log. What is still buffered is written when the result is dropped.
pub fn log_to_stderr(level: LogLevel) -> impl Drop {
    let (writer, guard) = NonBlockingBuilder::default()
        .buffered_lines_limit(BUFFERED_LINES)
        .finish(std::io::stderr());
    let format = tracing_subscriber::fmt().json().flatten_event(true).with_target(false);
    let _ = format.with_max_level(level).with_writer(writer).try_init();
    guard
}
