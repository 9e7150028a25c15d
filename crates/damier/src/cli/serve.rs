//! `damier serve`.

use std::{path::PathBuf, time::Duration};

use damier_core::Variant;
use damier_players::{DEFAULT_MEMORY, HashSize, Sandbox};
use damier_referee::clock::{TimeControl, parse_clock, parse_duration};
use damier_server::{Config, LogLevel, Server, config::LadderConfig, log_to_stderr};

use super::{
    args::{number, parse_memory},
    engine_args::parse_hash,
    output::say,
    usage,
};

const EXAMPLES: &str = "Examples:
  damier serve
  damier serve --games masters.pdn --tables tables
  damier serve --listen 0.0.0.0:8032 --db class.db --registration-secret opensesame
  damier serve --contest ladder --registration-secret opensesame --variant international";

/// Run the arena, and its board for the browser
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The address and port; port 0 takes any that is free
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8032")]
    listen: String,

    /// The database, which is made if it is missing
    #[arg(long, value_name = "FILE", default_value = "damier.db")]
    db: PathBuf,

    /// Give keys only to those who know this
    #[arg(long, value_name = "SECRET", env = "DAMIER_REGISTRATION_SECRET", hide_env_values = true)]
    registration_secret: Option<String>,

    /// Print a new key for the host, in place of the one that was printed at the first start
    #[arg(long)]
    new_host_key: bool,

    /// Requests a second for each client, or 0 for any [default: 50, and any on loopback]
    #[arg(long, value_name = "N", value_parser = number("it", 0, 1_000_000u32))]
    rate_limit: Option<u32>,

    /// Unfinished games that an agent may ask for, or 0 for any [default: 20, and any on loopback]
    #[arg(long, value_name = "N", value_parser = number("it", 0, 1_000_000u32))]
    max_open_games: Option<u32>,

    /// Without a clock, an agent loses if it takes longer than this over a move [default: 10m]
    #[arg(long, value_name = "T", value_parser = parse_duration)]
    abandon_after: Option<Duration>,

    /// The clock of games from the queue, like 5m or 10s+100ms [default: none]
    #[arg(long, value_name = "C", value_parser = parse_clock)]
    queue_clock: Option<TimeControl>,

    /// Take the client's address from X-Forwarded-For; only behind a proxy that sets it
    #[arg(long)]
    trust_proxy: bool,

    /// A name under which the arena is reached, besides addresses and localhost; may be repeated
    #[arg(long, value_name = "NAME", value_parser = host_name)]
    allow_host: Vec<String>,

    /// Offer the engine's analysis as a tool at /mcp, to those with no game in progress
    #[arg(long)]
    mcp_analysis: bool,

    /// Give exact results in the browser's analysis, by the endgame tables in this folder
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,

    /// The memory that the browser's live analyses share, like 1GB [default: 16MB for each core]
    #[arg(long, value_name = "SIZE", value_parser = parse_hash, allow_negative_numbers = true)]
    hash: Option<HashSize>,

    /// PDN files whose games everybody can search and explore in the browser
    #[arg(long, value_name = "FILE", num_args = 1..)]
    games: Vec<PathBuf>,

    /// What to log on stderr: off, error, warn, info, or debug for every request
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LogLevel,

    #[command(flatten)]
    ladder: Ladder,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Ladder")]
struct Ladder {
    /// Let students upload programs, which are kept here, and built and rated in a sandbox
    #[arg(long, value_name = "DIR")]
    contest: Option<PathBuf>,

    /// The ladder's variant [default: checkers]
    #[arg(long, requires = "contest")]
    variant: Option<Variant>,

    /// Its clock, like 1m or 10s+100ms
    #[arg(long, value_name = "C", requires = "contest", value_parser = parse_clock, default_value = "5m")]
    clock: TimeControl,

    /// The memory of each of its programs, like 512MB [default: 1GB]
    #[arg(long, value_name = "SIZE", requires = "contest", value_parser = parse_memory)]
    memory: Option<u64>,
}

impl Ladder {
    fn config(self, has_secret: bool, python: &str) -> anyhow::Result<Option<LadderConfig>> {
        let Some(folder) = self.contest else { return Ok(None) };
        if !has_secret {
            return Err(usage(
                "--contest runs what is uploaded, so it needs --registration-secret",
            ));
        }
        Ok(Some(LadderConfig {
            folder,
            variant: self.variant.unwrap_or_default(),
            clock: self.clock,
            sandbox: Sandbox::new(self.memory.unwrap_or(DEFAULT_MEMORY), python)?,
            python: python.into(),
        }))
    }
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let name = text.trim();
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    let refusal = "write a name without a scheme or a port, like arena.example.org";
    if is_name && !name.is_empty() { Ok(name.into()) } else { Err(refusal) }
}

pub(super) fn run(args: Args, python: &str) -> anyhow::Result<()> {
    if args.listen.rsplit_once(':').is_none_or(|(_, port)| port.parse::<u16>().is_err()) {
        return Err(usage("--listen: write an address and a port, like 127.0.0.1:8032"));
    }
    if args.registration_secret.as_ref().is_some_and(|secret| secret.trim().is_empty()) {
        return Err(usage("--registration-secret: it is empty"));
    }
    let defaults = Config::new(args.listen, args.db);
    let _log = log_to_stderr(args.log_level);
    let server = Server::start(Config {
        ladder: args.ladder.config(args.registration_secret.is_some(), python)?,
        registration_secret: args.registration_secret,
        rate_limit: args.rate_limit,
        max_open_games: args.max_open_games,
        abandon_after: args.abandon_after.unwrap_or(defaults.abandon_after),
        queue_clock: args.queue_clock.unwrap_or_default(),
        trust_proxy: args.trust_proxy,
        allowed_hosts: args.allow_host,
        mcp_analysis: args.mcp_analysis,
        tables: args.tables,
        hash_bytes: args.hash.map(HashSize::table_bytes).transpose()?,
        games: args.games,
        ..defaults
    })?;
    let host_key = server.make_host_key(args.new_host_key)?;
    Ok(server.run_until_signal(|server| {
        let _ = say!("Damier is at {}", server.url());
        if let Some(key) = host_key {
            let _ = say!("Keep the host's key for the page /host; it is shown only once: {key}");
        }
    })?)
}
