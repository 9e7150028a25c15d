//! Requests to a chat endpoint. The key is in this file alone.

use std::{
    io::{BufRead, BufReader},
    thread,
    time::{Duration, Instant},
};

use damier_wire::chat::{self, ApiError, BadReply, Completion, Finish, Message};
use serde_json::{Map, Value, json};
use ureq::{Agent, Body};

use super::{
    LlmError, LlmOptions,
    failure::{BackOff, Cause, Failure},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const SHORTEST_CONNECT_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_REPLY: u64 = 4 << 20;
/// A stream spends some hundred bytes on each token.
const MAX_STREAM: u64 = 64 << 20;
/// The characters of a failure that are shown.
const MAX_DETAIL: usize = 400;
/// A shorter key is a stand-in, as local servers take, and would be found in any text.
const SHORTEST_SECRET: usize = 4;
const PROBE: &str = "Say OK.";
const PROBE_TOKENS: u32 = 16;
/// Before the first game, no server or the wrong kind of server is a mistake and not an outage.
const PROBE_PATIENCE: Duration = Duration::from_secs(1);
/// OpenAI's reasoning models take only the newer name, and many other servers only the older.
const OLD_LIMIT: &str = "max_tokens";
const NEW_LIMIT: &str = "max_completion_tokens";

pub(super) struct Endpoint {
    options: LlmOptions,
    agent: Agent,
    key: Option<String>,
    fields: Map<String, Value>,
}

impl Endpoint {
    pub(super) fn new(options: &LlmOptions) -> Result<Endpoint, LlmError> {
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(concat!("damier/", env!("CARGO_PKG_VERSION")))
            .input_buffer_size(32 << 10)
            .output_buffer_size(32 << 10);
        if options.is_on_loopback() {
            config = config.proxy(None);
        }
        let mut fields = options.fields()?;
        fields.insert("model".into(), options.model.clone().into());
        if options.uses_tools {
            fields.insert("tools".into(), chat::tools());
        }
        if options.streams {
            fields.insert("stream".into(), true.into());
            fields.entry("stream_options").or_insert(json!({"include_usage": true}));
        }
        let agent = config.build().into();
        Ok(Endpoint { options: options.clone(), agent, key: options.key()?, fields })
    }

    /// The text without the key, which some servers echo.
    pub(super) fn scrub(&self, text: &str) -> String {
        let key = self.key.as_ref().filter(|key| key.len() >= SHORTEST_SECRET);
        key.map_or_else(|| text.into(), |key| text.replace(key, "[key]"))
    }

    /// A failure on one line, with the URL but not its query.
    pub(super) fn explain(&self, failure: &Failure) -> String {
        let url = self.options.url.to_string();
        let place = url.split('?').next().unwrap_or_default();
        let text = self.scrub(&format!("{place}: {}", failure.detail));
        let words = text.split(|c: char| c.is_whitespace() || c.is_control());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        words.join(" ").chars().take(MAX_DETAIL).collect()
    }

    /// Asks for a few tokens, as not every server lists its models or guards the list by its key.
    pub(super) fn probe(mut self, time: Duration) -> Result<(), LlmError> {
        let retry_for = self.options.retry_for;
        let patience = |cause| match cause {
            Cause::Outage => retry_for,
            _ => retry_for.min(PROBE_PATIENCE),
        };
        let messages = [Message::User(PROBE.into())];
        let usual = self.fields.clone();
        let limit = if usual.contains_key(NEW_LIMIT) { NEW_LIMIT } else { OLD_LIMIT };
        self.fields.insert(limit.into(), PROBE_TOKENS.into());
        let mut reply = self.persist(&messages, time, &mut Duration::default(), patience);
        // Some models refuse a limit that leaves them no room to think.
        if reply.as_ref().is_err_and(|failure| failure.cause == Cause::BadRequest) {
            self.fields = usual;
            reply = self.persist(&messages, time, &mut Duration::default(), patience);
        }
        reply.map(drop).map_err(|failure| LlmError::Endpoint(self.explain(&failure)))
    }

    /// The model's reply within `time`, which does not run during what is added to `waited`.
    pub(super) fn ask(
        &mut self,
        messages: &[Message],
        time: Duration,
        waited: &mut Duration,
    ) -> Result<Completion, Failure> {
        let retry_for = self.options.retry_for;
        self.persist(messages, time, waited, |_| retry_for)
    }

    fn persist(
        &mut self,
        messages: &[Message],
        time: Duration,
        waited: &mut Duration,
        patience: impl Fn(Cause) -> Duration,
    ) -> Result<Completion, Failure> {
        let mut back_off = BackOff::default();
        let mut requests = 0;
        loop {
            let started = Instant::now();
            requests += 1;
            let mut failure = match self.post(messages, time) {
                Ok(completion) => return Ok(completion),
                Err(failure) => failure,
            };
            let pause = match failure.cause {
                Cause::Late => return Err(failure),
                Cause::Filtered => {
                    let mut completion = Completion::default();
                    completion.finish = Some(Finish::Filtered);
                    return Ok(completion);
                }
                Cause::BadRequest if failure.detail.contains(NEW_LIMIT) => {
                    let limit = self.fields.remove(OLD_LIMIT);
                    limit
                        .map(|limit| self.fields.insert(NEW_LIMIT.into(), limit))
                        .map(|_| Duration::ZERO)
                }
                Cause::BadRequest | Cause::Denied => None,
                cause => back_off.next(&failure, patience(cause)),
            };
            thread::sleep(pause.unwrap_or_default());
            *waited += started.elapsed();
            if pause.is_none() {
                if requests > 1 {
                    failure.detail = format!("after {requests} requests, {}", failure.detail);
                }
                return Err(failure);
            }
        }
    }

    fn post(&self, messages: &[Message], time: Duration) -> Result<Completion, Failure> {
        let mut body = self.fields.clone();
        body.insert("messages".into(), json!(messages));
        // A server that cannot be reached should show as such before the move's time is up.
        let to_connect = Some((time / 3).clamp(SHORTEST_CONNECT_TIMEOUT, CONNECT_TIMEOUT));
        let config = self.agent.post(&self.options.url).config().timeout_global(Some(time));
        let mut request = config.timeout_resolve(to_connect).timeout_connect(to_connect).build();
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let request = request.content_type("application/json");
        let (head, mut body) = request.send(Value::Object(body).to_string())?.into_parts();
        let wait = head.headers.get("retry-after").and_then(|value| value.to_str().ok());
        let variable = self.options.key_variable.name();
        let failure = |status, error| Failure::of_status(status, &error, wait, variable);
        let bad_reply = |bad, text: &str| match bad {
            BadReply::Error(error) => failure(error.status.unwrap_or(500), error),
            BadReply::Garbled => {
                let text = ApiError::read(text).message;
                Failure::new(Cause::Garbled, format!("the reply is no chat completion: {text}"))
            }
        };
        if head.status.is_success() && body.mime_type() == Some("text/event-stream") {
            return read_stream(body, bad_reply);
        }
        let bytes = body.with_config().limit(MAX_REPLY).read_to_vec();
        if !head.status.is_success() {
            let error = ApiError::read(&String::from_utf8_lossy(&bytes.unwrap_or_default()));
            return Err(failure(head.status.as_u16(), error));
        }
        let bytes = bytes?;
        let text = String::from_utf8_lossy(&bytes);
        Completion::read(&text).map_err(|bad| bad_reply(bad, &text))
    }
}

fn read_stream(
    body: Body,
    bad_reply: impl Fn(BadReply, &str) -> Failure,
) -> Result<Completion, Failure> {
    let mut completion = Completion::default();
    for line in BufReader::new(body.into_with_config().limit(MAX_STREAM).reader()).split(b'\n') {
        let line = line.map_err(ureq::Error::from)?;
        let line = String::from_utf8_lossy(&line);
        completion.add_line(&line).map_err(|bad| bad_reply(bad, &line))?;
    }
    match completion.finish {
        Some(_) => Ok(completion),
        None => Err(Failure::new(Cause::Outage, "the stream ended before the reply did")),
    }
}
