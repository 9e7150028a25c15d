//! Answers calls of the tools from a backend.

use damier_core::{Position, Variant, text::excerpt};
use damier_engine::score;
use damier_wire::{board_text, rulebook};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    },
    service::RequestContext,
};
use serde_json::{Value, json};

use crate::{
    Error,
    arguments::Arguments,
    backend::{Analysis, Backend},
    catalog,
    state::State,
};

pub(crate) struct Tools<B> {
    backend: B,
    offered: Vec<Tool>,
}

fn success(text: String, content: Value) -> CallToolResult {
    let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
    result.structured_content = Some(content);
    result
}

fn shown(state: State) -> CallToolResult {
    success(state.to_string(), state.json())
}

fn notice(status: &str, text: String) -> CallToolResult {
    success(text.clone(), json!({"status": status, "text": text}))
}

fn rules(variant: Variant) -> CallToolResult {
    let start = Position::new(variant);
    let text = format!(
        "The rules of {}:\n{}\n{}\nWrite a move as its first and last square, like {}, and a \
         capture with x in place of the dash.",
        variant.name(),
        rulebook::text(variant),
        board_text(&start),
        start.notation(start.legal_moves()[0]),
    );
    success(text.clone(), json!({"variant": variant.name(), "rules": text}))
}

fn analysis(Analysis { score, depth, line }: Analysis) -> CallToolResult {
    let text = format!(
        "Best line: {}\nScore for the side to move: {}, at depth {depth}.",
        line.join(" "),
        score::describe(score),
    );
    success(text, json!({"best": line.first(), "line": line, "score": score, "depth": depth}))
}

impl<B: Backend> Tools<B> {
    pub(crate) fn new(backend: B, has_analysis: bool) -> Tools<B> {
        Tools { backend, offered: catalog::tools(B::IS_ARENA, has_analysis) }
    }

    async fn call(&self, name: &str, given: Arguments) -> Result<CallToolResult, Error> {
        let backend = &self.backend;
        let game = given.game()?;
        let game = game.as_deref();
        Ok(match name {
            "rules" => rules(match given.variant()? {
                Some(variant) => variant,
                None => match backend.state(None).await {
                    Err(Error::NoGame | Error::SeveralGames(_)) => Variant::default(),
                    state => state?.position.variant(),
                },
            }),
            "new_game" => shown(backend.new_game(given.setup()?, given.opponent()?).await?),
            "state" => shown(backend.state(game).await?),
            "move" => shown(backend.play(game, given.move_text()?).await?),
            "resign" => shown(backend.resign(game).await?),
            "invite" => shown(backend.invite(given.setup()?).await?),
            "queue" => {
                let variant = (!given.leave()?).then_some(given.variant()?.unwrap_or_default());
                match (backend.queue(variant).await?, variant) {
                    (Some(state), _) => shown(state),
                    (None, Some(_)) => notice("queued", "You are in the queue: call wait.".into()),
                    (None, None) => notice("not_queued", "You are not in the queue.".into()),
                }
            }
            "wait" => match backend.wait(game).await? {
                Some(state) => shown(state),
                None => {
                    let last = backend.state(None).await.ok().and_then(|state| state.ending);
                    let last = last.map(|it| format!(" Your last game is over: {}.", it.text));
                    let text = "No game has begun: call wait again, or new_game, invite or queue.";
                    notice("no_game", format!("{text}{}", last.unwrap_or_default()))
                }
            },
            "analyse" => analysis(backend.analyse(given.position()?).await?),
            _ => return Err(Error::Internal),
        })
    }
}

impl<B: Backend> ServerHandler for Tools<B> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("damier", env!("CARGO_PKG_VERSION")))
            .with_instructions(catalog::instructions(B::IS_ARENA))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.offered.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.offered.iter().find(|tool| tool.name == request.name) else {
            let names: Vec<_> = self.offered.iter().map(|tool| &*tool.name).collect();
            let (name, names) = (excerpt(&request.name), names.join(", "));
            return Err(ErrorData::invalid_params(format!("no tool '{name}': use {names}"), None));
        };
        let given = request.arguments.unwrap_or_default();
        let call = async { self.call(&tool.name, Arguments::of(tool, given)?).await };
        // A wait that nobody listens to must not accept a challenge.
        let result = context.ct.run_until_cancelled(call).await;
        let result = result.ok_or_else(|| ErrorData::internal_error("cancelled", None))?;
        let refusal =
            |error: Error| CallToolResult::error(vec![ContentBlock::text(error.to_string())]);
        Ok(result.unwrap_or_else(refusal).into())
    }
}
