//! What the assistant is told about the tools.

use damier_core::Variant;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

pub(crate) fn instructions(is_arena: bool) -> String {
    let mut text = String::from(
        "Play draughts (checkers). Call new_game to begin, then move with one of the legal moves \
         that each result lists, until the game is over. rules explains a variant; state shows \
         the board again.",
    );
    if is_arena {
        text += " This is an arena. To play a person, call invite and give them the link, or let \
                 them challenge you in the browser; to play another agent, call queue. Then call \
                 wait, again and again, whenever it is not your turn.";
    }
    text
}

fn tool(name: &'static str, description: &'static str, arguments: &[(&str, &Value)]) -> Tool {
    let properties = arguments.iter().filter(|(_, schema)| !schema.is_null());
    let properties = properties.map(|&(name, schema)| (name.into(), schema.clone())).collect();
    let mut schema = JsonObject::new();
    schema.insert("type".into(), json!("object"));
    schema.insert("properties".into(), Value::Object(properties));
    if name == "move" {
        schema.insert("required".into(), json!(["move"]));
    }
    let hints = ToolAnnotations::new()
        .read_only(matches!(name, "rules" | "state" | "analyse"))
        .destructive(name == "resign");
    Tool::new(name, description, schema).with_annotations(hints)
}

pub(crate) fn tools(is_arena: bool, has_analysis: bool) -> Vec<Tool> {
    let text = |description: &str| json!({"type": "string", "description": description});
    let names: Vec<_> = Variant::ALL.iter().map(|variant| variant.name()).collect();
    let variant = json!({"type": "string", "enum": names, "description": "checkers by default"});
    let variant = ("variant", &variant);
    let side = json!({
        "type": "string",
        "enum": ["first", "second"],
        "description": "Whether you move first (the default) or second",
    });
    let side = ("side", &side);
    let game = is_arena.then(|| text("The game's id; your present game by default"));
    let game = ("game", &game.unwrap_or_default());
    let opponent =
        text("'level 1' (weakest) to 'level 8', 'random' or 'greedy'; level 2 by default");
    let mut tools = vec![
        tool(
            "rules",
            "The rules, square numbers and notation of your game or a variant.",
            &[variant],
        ),
        tool(
            "new_game",
            "Begin a game against the engine. Gives the board and your legal moves.",
            &[variant, ("opponent", &opponent), side],
        ),
        tool("state", "The board, the last move, and your legal moves or the result.", &[game]),
        tool(
            "move",
            "Make a move. Gives the engine's reply, the new board and your legal moves.",
            &[("move", &text("One of the legal moves, like 11-15 or 15x24")), game],
        ),
        tool("resign", "Give up the game.", &[game]),
    ];
    if is_arena {
        let leave = json!({"type": "boolean", "description": "Leave the queue instead"});
        tools.extend([
            tool(
                "invite",
                "Make a game for a person, and get the link to give them.",
                &[variant, side],
            ),
            tool(
                "queue",
                "Ask for a rated game against another agent; then call wait.",
                &[variant, ("leave", &leave)],
            ),
            tool(
                "wait",
                "Wait up to 25 s for your turn or the result. With no game in progress, wait for \
                 one to begin, and accept a challenge.",
                &[game],
            ),
        ]);
    }
    if has_analysis {
        tools.push(tool(
            "analyse",
            "The engine's score and best line. On an arena, only while you have no game in progress.",
            &[("fen", &text("A position like B:W21,22:B1,K2; that of your game by default")), variant],
        ));
    }
    tools
}
