//! A game with its variations and annotations, as the analysis board keeps it.

use damier_core::text::excerpt;
use damier_pdn::{Record, Step as TreeStep, Tree, write_record};
use damier_wire::http::Step;
use serde::{Deserialize, Deserializer, Serialize, de::IgnoredAny};
use utoipa::ToSchema;

use super::{line, variant};
use crate::{
    config::{MAX_IMPORT, MAX_TREE_NODES},
    error::{ApiError, Result},
    pool::Progress,
};

/// A position of a game, and what leads to it.
#[derive(Default, Deserialize, Serialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct TreeNode {
    /// The index of the node before. Of the nodes that share it, the first is the main line.
    parent: usize,
    /// The move, legal or not; or the FEN of a new position in mid-game.
    text: String,
    is_setup: bool,
    /// The position, unless a move on the way is not legal. It is not read.
    #[serde(deserialize_with = "unread")]
    fen: Option<String>,
    /// The move, if it is legal. Nor is this.
    #[serde(deserialize_with = "unread")]
    step: Option<Step>,
    /// Before the move.
    starting_comment: String,
    comment: String,
    /// Such as `!?`.
    marks: String,
    nags: Vec<u32>,
}

/// Unlike `skip_deserializing`, this leaves a field in the description of the API.
fn unread<'de, D: Deserializer<'de>, T>(input: D) -> std::result::Result<Option<T>, D::Error> {
    IgnoredAny::deserialize(input).map(|_| None)
}

/// A game with its variations. The first node is the start.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GameTree {
    game_id: String,
    start_fen: String,
    /// Where its numbers start: 0 for `1.`, 1 for `1...`, 2 for `2.`.
    #[serde(default)]
    first_ply: u32,
    /// Names and values.
    #[serde(default)]
    tags: Vec<Vec<String>>,
    nodes: Vec<TreeNode>,
}

fn too_large() -> ApiError {
    ApiError::invalid(format!("a game may have up to {MAX_TREE_NODES} moves with its variations"))
}

impl GameTree {
    /// That of a game that has a first position.
    pub(crate) fn of(record: &Record, progress: &Progress) -> Result<Option<GameTree>> {
        let (Some(start), tree) = (record.start, Tree::of(record)) else { return Ok(None) };
        if tree.nodes().len() > MAX_TREE_NODES {
            return Err(too_large());
        }
        let (mut nodes, mut waiting) = (Vec::new(), vec![(Tree::ROOT, 0)]);
        while let Some((id, parent)) = waiting.pop() {
            progress.check(MAX_IMPORT)?;
            let node = &tree.nodes()[id];
            waiting.extend(node.children.iter().rev().map(|&child| (child, nodes.len())));
            nodes.push(TreeNode {
                parent,
                text: node.text(),
                is_setup: matches!(node.step, TreeStep::Setup(_)),
                fen: node.position.map(|position| position.fen()),
                step: node.played().map(|(position, mv)| Step::of(&position, mv)),
                starting_comment: node.before.comment(),
                comment: node.after.comment(),
                marks: node.after.marks(),
                nags: [node.before.nags(), node.after.nags()].concat(),
            });
        }
        Ok(Some(GameTree {
            game_id: start.variant().name().into(),
            start_fen: start.fen(),
            first_ply: record.first_ply() as u32,
            tags: record
                .tags
                .iter()
                .map(|(name, value)| vec![name.clone(), value.clone()])
                .collect(),
            nodes,
        }))
    }

    pub(crate) fn to_pdn(&self, progress: &Progress) -> Result<String> {
        if self.nodes.len() > MAX_TREE_NODES {
            return Err(too_large());
        }
        let start = line::position(variant(Some(&self.game_id))?, Some(&self.start_fen))?;
        let mut tree = Tree::new(Some(start));
        for (index, node) in self.nodes.iter().enumerate() {
            progress.check(MAX_IMPORT)?;
            let refusal =
                |why: &dyn std::fmt::Display| ApiError::invalid(format!("node {index}: {why}"));
            let id = match index {
                0 => Ok(Tree::ROOT),
                _ if node.parent >= index => {
                    return Err(refusal(&"its parent must come before it"));
                }
                _ if node.is_setup => tree.add_setup(node.parent, &node.text),
                _ => tree.add_written(node.parent, &node.text),
            };
            let [before, after] = tree.annotations(id.map_err(|why| refusal(&why))?);
            before.set_comment(&node.starting_comment);
            after.set_comment(&node.comment);
            after.set_nags(&node.nags);
            after.set_marks(&node.marks).map_err(|why| refusal(&why))?;
        }
        tree.set_first_number(self.first_ply / 2 + 1);
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let tag = |pair: &Vec<String>| match &pair[..] {
            [name, value] if is_name(name) => Ok((name.clone(), value.clone())),
            _ => Err(ApiError::invalid(format!(
                "a tag is a name of letters and a value, not {}",
                excerpt(&pair.join(" "))
            ))),
        };
        let mut record = Record::new(start, self.tags.iter().map(tag).collect::<Result<_>>()?);
        record.body = tree.body();
        let mut text = String::new();
        write_record(&mut text, &record);
        Ok(text)
    }
}
