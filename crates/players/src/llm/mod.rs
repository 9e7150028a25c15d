//! A language model behind an OpenAI-compatible chat endpoint.

mod endpoint;
mod failure;
mod options;
mod prompt;

use std::{
    mem,
    path::PathBuf,
    time::{Duration, Instant},
};

use damier_core::Reason;
use damier_process::Log;
use damier_referee::{Action, Exchange, Fault, Forfeit, MoveReport, Referee};
use damier_wire::{
    chat::{Completion, Message},
    reply::{self, ReplyError},
};

pub use self::options::LlmOptions;
pub(crate) use self::options::split_at_url;
use self::{endpoint::Endpoint, failure::Cause, prompt::Prompt};
use crate::{LaunchOptions, Player, Seat, TryListener, outside::not_running};

/// The time for a move where nothing else sets one. Reasoning models think for minutes.
const DEFAULT_MOVE_TIME: Duration = Duration::from_secs(600);
/// The bytes at the end of a refused reply that go back to the model, whose context may be small.
const MAX_QUOTED: usize = 1000;
/// For the budget, where a server does not count tokens.
const BYTES_PER_TOKEN: usize = 3;

/// Why a language model cannot be asked. No message has the key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LlmError {
    /// The model or the URL is missing.
    #[error("llm needs a model and a URL, like llm,model=NAME:http://127.0.0.1:8080/v1")]
    Form,
    /// The URL cannot be read.
    #[error("write the URL like http://127.0.0.1:8080/v1, with all options before it")]
    BadUrl,
    /// The URL has a user or a password, which would be stored with the games.
    #[error("the URL may have no user or password: put the key into OPENAI_API_KEY")]
    UserInUrl,
    /// `key-env` is not a name, and may be the key itself.
    #[error("key-env is the name of an environment variable, like MY_API_KEY, not the key")]
    BadVariable,
    /// The variable that `key-env` names has no value.
    #[error("the environment variable {0}, which key-env names, is not set")]
    NoKey(String),
    /// The key cannot be sent in a header.
    #[error("the key in {0} has a space or a character that is not ASCII")]
    BadKey(String),
    /// A field's value starts like JSON and is none.
    #[error("extra.{0} is not JSON: put a value that has a comma into extra=FILE.json")]
    BadField(String),
    /// An extra field is one that the player needs for itself.
    #[error("the request field '{0}' is the player's own, and cannot be an extra")]
    OwnField(&'static str),
    /// The template or the file of extra fields cannot be read.
    #[error("cannot use {}: {problem}", .path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// The template has an unknown placeholder.
    #[error("the template has the unknown placeholder {given}: use {known}")]
    Placeholder {
        /// As it is written.
        given: String,
        /// Those that there are.
        known: String,
    },
    /// The template shows what the options hide.
    #[error("the template has {{legal_moves}}, which legal-moves=no hides")]
    HiddenMovesInTemplate,
    /// The template is the same in every position.
    #[error("the template needs {{board}}, {{fen}} or {{legal_moves}}")]
    NoPositionInTemplate,
    /// The endpoint gives no completion.
    #[error("{0}")]
    Endpoint(String),
}

/// What a model is asked through during one game.
struct Seated {
    endpoint: Endpoint,
    prompt: Prompt,
    has_logged_rules: bool,
}

impl Seated {
    fn new(options: &LlmOptions) -> Result<Seated, LlmError> {
        let prompt = Prompt::new(options)?;
        Ok(Seated { endpoint: Endpoint::new(options)?, prompt, has_logged_rules: false })
    }
}

pub(crate) struct LlmPlayer {
    options: LlmOptions,
    /// The time for a move in a game with no time control.
    move_time: Duration,
    launch: LaunchOptions,
    log: Log,
    listener: Option<TryListener>,
    seated: Option<Seated>,
    earlier: Vec<Exchange>,
    exchanges: Vec<Exchange>,
    report: MoveReport,
}

impl LlmPlayer {
    pub(crate) fn new(options: LlmOptions, launch: &LaunchOptions) -> LlmPlayer {
        LlmPlayer {
            move_time: options.move_time.or(launch.model_timeout).unwrap_or(DEFAULT_MOVE_TIME),
            options,
            launch: launch.clone(),
            log: Log::default(),
            listener: None,
            seated: None,
            earlier: Vec::new(),
            exchanges: Vec::new(),
            report: MoveReport::default(),
        }
    }

    /// Finds a wrong file, key, model or URL. A server may take minutes to load its model.
    pub(crate) fn check(&self) -> Result<(), LlmError> {
        Seated::new(&self.options)?.endpoint.probe(self.move_time.max(crate::DEFAULT_TIMEOUT))
    }

    fn time_allowed(&self, referee: &Referee) -> Duration {
        let own = self.options.move_time.unwrap_or(Duration::MAX);
        referee.time_to_flag().map_or(self.move_time, |left| left.min(own))
    }
}

fn count_refusal(report: &mut MoveReport, error: &ReplyError) {
    let kinds = &mut report.refusals;
    report.refused += 1;
    *match error {
        ReplyError::Illegal(..) => &mut kinds.illegal,
        ReplyError::Unreadable => &mut kinds.unreadable,
        ReplyError::Ambiguous(_) => &mut kinds.ambiguous,
        ReplyError::CutOff => &mut kinds.cut_off,
        ReplyError::Empty => &mut kinds.empty,
        ReplyError::Filtered => &mut kinds.filtered,
    } += 1;
}

/// Adds a reply's tokens to the report, and gives what it costs the budget.
fn count_tokens(report: &mut MoveReport, messages: &[Message], reply: &Completion) -> u64 {
    let (read, written) = (reply.prompt_tokens, reply.completion_tokens);
    report.prompt_tokens = report.prompt_tokens.saturating_add(read.unwrap_or(0));
    report.completion_tokens = report.completion_tokens.saturating_add(written.unwrap_or(0));
    let estimate = |text: String| (text.len() / BYTES_PER_TOKEN) as u64;
    read.map_or_else(|| estimate(serde_json::json!(messages).to_string()), u64::from)
        + written.map_or_else(|| estimate(reply.transcript()), u64::from)
}

/// A refused reply as the model sees it again: text even for a tool call, and never empty, as
/// every chat template takes that.
fn quote(reply: &str) -> Message {
    let answer = reply::tail(reply::without_thinking(reply), MAX_QUOTED).trim();
    Message::Assistant(if answer.is_empty() { "(no answer)" } else { answer }.into())
}

fn log_exchange(log: &mut Log, Exchange { prompt, reply, refusal, .. }: &Exchange) {
    log.add('>', prompt.as_bytes());
    log.add('<', reply.as_bytes());
    refusal.as_ref().inspect(|why| log.add('#', format!("refused: {why}").as_bytes()));
}

impl Player for LlmPlayer {
    fn begin(&mut self, seat: &Seat, _: &Referee) -> Result<(), Fault> {
        self.log = self.launch.log(seat, format_args!("asking a language model"));
        let seated = Seated::new(&self.options).map_err(|error| Fault::new(Reason::Void, error))?;
        self.seated = Some(seated);
        Ok(())
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        let started = Instant::now();
        let allowed = self.time_allowed(referee);
        let late = || Fault::new(Reason::Time, format!("gave no move within {allowed:.1?}"));
        self.report = MoveReport::default();
        self.exchanges.clear();
        let earlier = mem::take(&mut self.earlier);
        let Seated { endpoint, prompt, has_logged_rules } =
            self.seated.as_mut().ok_or_else(not_running)?;
        let game = referee.game();
        loop {
            let mut messages = prompt.opening(game);
            let mut refused = Vec::new();
            for exchange in earlier.iter().chain(&self.exchanges) {
                let Some(refusal) = &exchange.refusal else { continue };
                let correction = Message::User(prompt.correction(game, refusal));
                messages.extend([quote(&exchange.reply), correction]);
                refused.push(refusal);
            }
            let question = match (refused.last(), refused.len()) {
                (Some(last), count) if count >= self.options.tries as usize => {
                    let times = if count == 1 { "once".into() } else { format!("{count} times") };
                    let detail = format!("was refused {times}, last because {last}");
                    return Err(Fault::new(Reason::IllegalMove, detail));
                }
                (Some(last), _) => prompt.correction(game, last),
                (None, _) => {
                    let rules = prompt.system(game).filter(|_| !*has_logged_rules);
                    rules.map(|rules| rules + "\n\n").unwrap_or_default() + &prompt.question(game)
                }
            };
            if self.launch.tokens.is_spent() {
                return Err(Fault::new(Reason::Void, "the budget of tokens is spent"));
            }
            let used = started.elapsed().saturating_sub(self.report.waited);
            let left = allowed.checked_sub(used).ok_or_else(late)?;
            let reply = match endpoint.ask(&messages, left, &mut self.report.waited) {
                Ok(reply) => reply,
                Err(failure) if failure.cause == Cause::Late => return Err(late()),
                Err(failure) => return Err(Fault::new(Reason::Void, endpoint.explain(&failure))),
            };
            *has_logged_rules = true;
            self.launch.tokens.spend(count_tokens(&mut self.report, &messages, &reply));
            let found = reply::find_move(game.position(), &reply);
            self.exchanges.push(Exchange {
                ply: game.history().len(),
                prompt: question,
                reply: endpoint.scrub(&reply.transcript()),
                refusal: found.as_ref().err().map(|error| endpoint.scrub(&error.to_string())),
            });
            self.exchanges.last().inspect(|exchange| log_exchange(&mut self.log, exchange));
            match found {
                Ok(mv) => return Ok(Action::Move(mv)),
                Err(error) => count_refusal(&mut self.report, &error),
            }
            if let Some(listener) = &mut self.listener {
                let time = started.elapsed().saturating_sub(self.report.waited);
                listener(&self.exchanges, MoveReport { time, ..self.report });
            }
        }
    }

    fn turn_report(&mut self) -> MoveReport {
        self.report
    }

    fn transcript(&mut self) -> Vec<Exchange> {
        self.exchanges.clone()
    }

    fn resume_turn(&mut self, earlier: &[Exchange]) {
        earlier.iter().for_each(|exchange| log_exchange(&mut self.log, exchange));
        self.earlier = earlier.to_vec();
    }

    fn listen_to_tries(&mut self, listener: TryListener) {
        self.listener = Some(listener);
    }

    fn end(&mut self, referee: &Referee, _: Option<&Forfeit>) -> Result<(), Fault> {
        let mut log = mem::take(&mut self.log);
        referee.outcome().inspect(|outcome| log.add('#', outcome.to_string().as_bytes()));
        self.seated = None;
        Ok(())
    }
}
