//! `damier mcp`.

use std::io::{self, IsTerminal};

use super::{
    output::complain,
    sign_in::{Name, SignIn},
};

const EXAMPLES: &str = "Examples:
  damier mcp
  damier mcp http://127.0.0.1:8032 --name my-assistant";

/// Let a chat assistant play: a Model Context Protocol server on stdin and stdout
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// An arena to play on [default: none; the assistant plays the engine]
    url: Option<String>,

    /// The name to register on the arena, whose key is kept [default: a new one each time]
    #[arg(long, requires = "url")]
    name: Option<String>,

    #[command(flatten)]
    sign_in: SignIn,

    /// Offer the engine's analysis as a tool
    #[arg(long)]
    analysis: bool,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    if io::stdin().is_terminal() {
        complain("note", "this waits for an MCP client, which should start it; Ctrl-D ends it");
    }
    let Some(url) = &args.url else {
        return Ok(damier_mcp::serve_stdio(None, args.analysis)?);
    };
    let name = args.name.as_deref().map_or(Name::Tagged("assistant"), Name::Chosen);
    let bridge = args.sign_in.connect(url, name, "--name")?;
    complain("note", format!("playing as {}", bridge.name));
    Ok(bridge.serve_mcp(args.analysis)?)
}
