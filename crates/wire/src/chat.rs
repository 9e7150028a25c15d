//! OpenAI's chat completions, with the liberties that compatible servers take.

use serde::Serialize;
use serde_json::{Value, json};

/// One message of a conversation.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "role", content = "content", rename_all = "lowercase")]
pub enum Message {
    /// Instructions.
    System(String),
    /// A question.
    User(String),
    /// An earlier reply.
    Assistant(String),
}

/// A request's `tools`: the one function by which a model moves.
pub fn tools() -> Value {
    let mv = json!({"type": "string", "description": "The move, as square numbers"});
    let parameters = json!({"type": "object", "properties": {"move": mv}, "required": ["move"]});
    let function = json!({"name": "move", "description": "Plays a move", "parameters": parameters});
    json!([{"type": "function", "function": function}])
}

/// Why a model stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    /// It had said all.
    Stop,
    /// It reached the limit of tokens.
    Length,
    /// A content filter stopped it, or it declined to answer.
    Filtered,
}

/// A model's reply, or as much of it as has been streamed.
#[derive(Clone, Debug, Default)]
pub struct Completion {
    /// Its text.
    pub content: String,
    /// Its thinking, where the server keeps that apart.
    pub reasoning: String,
    /// The arguments of each tool call, which should be JSON.
    pub calls: Vec<String>,
    /// Why it stopped, once that is known.
    pub finish: Option<Finish>,
    /// The tokens read, if the server says.
    pub prompt_tokens: Option<u32>,
    /// The tokens written, likewise.
    pub completion_tokens: Option<u32>,
    has_declined: bool,
}

/// What a server says of its failure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApiError {
    /// Its words.
    pub message: String,
    /// Its code, or else its type.
    pub code: String,
    /// The HTTP status that some gateways put here, under a status of 200.
    pub status: Option<u16>,
}

impl ApiError {
    /// Reads an error's body, which may be any text.
    pub fn read(body: &str) -> ApiError {
        let value: Value = serde_json::from_str(body).unwrap_or_default();
        let value = value.get(0).unwrap_or(&value);
        let error = value.get("error").unwrap_or(value);
        let words = [error, &error["message"], &error["detail"]];
        let code = [&error["code"], &error["type"]].into_iter().find_map(Value::as_str);
        // Written anew, so that a key in it has no escapes that would keep it from being found.
        let whole = || if value.is_null() { body.into() } else { value.to_string() };
        ApiError {
            message: words.into_iter().find_map(Value::as_str).map_or_else(whole, String::from),
            code: code.unwrap_or_default().into(),
            status: error["code"].as_u64().and_then(|code| code.try_into().ok()),
        }
    }
}

/// Why a body is no completion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BadReply {
    /// It tells of an error.
    Error(ApiError),
    /// It has another form.
    Garbled,
}

/// A string, or the strings in a list of parts.
fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            parts.iter().map(|part| text(part.get("text").unwrap_or(part))).collect()
        }
        _ => String::new(),
    }
}

fn parse(body: &str) -> Result<Value, BadReply> {
    let value: Value =
        serde_json::from_str(body.trim_start_matches('\u{feff}')).map_err(|_| BadReply::Garbled)?;
    let choice = &value["choices"][0];
    if !value["error"].is_null() {
        Err(BadReply::Error(ApiError::read(body)))
    } else if choice["finish_reason"] == "error" {
        Err(BadReply::Error(ApiError::read(&choice.to_string())))
    } else {
        Ok(value)
    }
}

impl Completion {
    /// Reads a reply that was not streamed.
    pub fn read(body: &str) -> Result<Completion, BadReply> {
        let value = parse(body)?;
        let choice = &value["choices"][0];
        if !choice["message"].is_object() && !choice["finish_reason"].is_string() {
            return Err(BadReply::Garbled);
        }
        let mut completion = Completion::default();
        completion.add(&value, "message");
        completion.end();
        Ok(completion)
    }

    /// Adds a line of a stream of server-sent events.
    pub fn add_line(&mut self, line: &str) -> Result<(), BadReply> {
        match line.strip_prefix("data:").map(str::trim) {
            None | Some("") => {}
            Some("[DONE]") => self.end(),
            Some(chunk) => self.add(&parse(chunk)?, "delta"),
        }
        Ok(())
    }

    fn end(&mut self) {
        self.finish.get_or_insert(if self.has_declined { Finish::Filtered } else { Finish::Stop });
    }

    fn add(&mut self, value: &Value, part: &str) {
        let choice = &value["choices"][0];
        let message = &choice[part];
        let refusal = text(&message["refusal"]);
        self.has_declined |= !refusal.is_empty();
        self.content += &(text(&message["content"]) + &refusal);
        let reasoning = ["reasoning_content", "reasoning"].map(|key| text(&message[key]));
        self.reasoning.extend(reasoning.into_iter().find(|text| !text.is_empty()));
        for call in message["tool_calls"].as_array().into_iter().flatten() {
            let arguments = match &call["function"]["arguments"] {
                object @ Value::Object(_) => object.to_string(),
                other => text(other),
            };
            let index = call["index"].as_u64().filter(|_| part == "delta");
            match index.and_then(|index| self.calls.get_mut(index as usize)) {
                Some(begun) => *begun += &arguments,
                None => self.calls.push(arguments),
            }
        }
        match choice["finish_reason"].as_str() {
            None | Some("") => {}
            Some("length") => self.finish = Some(Finish::Length),
            Some("content_filter") => self.finish = Some(Finish::Filtered),
            Some(_) => self.end(),
        }
        let tokens = |key: &str| value["usage"][key].as_u64().and_then(|n| n.try_into().ok());
        self.prompt_tokens = tokens("prompt_tokens").or(self.prompt_tokens);
        self.completion_tokens = tokens("completion_tokens").or(self.completion_tokens);
    }

    /// All of it as one text, with its thinking in a `<think>` block.
    pub fn transcript(&self) -> String {
        let thinking = (!self.reasoning.is_empty())
            .then(|| format!("<think>{}</think>", self.reasoning.trim()));
        let content = (!self.content.is_empty()).then(|| self.content.clone());
        let calls = self.calls.iter().map(|arguments| format!("move({arguments})"));
        thinking.into_iter().chain(content).chain(calls).collect::<Vec<_>>().join("\n")
    }
}
