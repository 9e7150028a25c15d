//! A game's moves, variations and annotations as a tree that can be edited.

use damier_core::{Game, Move, Position, draw::Counters, raw::RawGame, rules, text::excerpt};

use crate::{Item, Record, Written, lex};

/// A node's place in its tree. It stays the same through all edits.
pub type NodeId = usize;

/// What leads to a node.
#[derive(Clone, Debug)]
pub enum Step {
    /// Nothing: it is the root.
    Start,
    /// A move, which may not be legal.
    Move(Written),
    /// A new position in mid-game, as its FEN is written.
    Setup(String),
}

/// Comments, marks and glyphs, in the order in which they are written.
#[derive(Clone, Debug, Default)]
pub struct Annotations(Vec<Item>);

impl Annotations {
    /// All comments as one.
    pub fn comment(&self) -> String {
        let texts = self.0.iter().filter_map(|item| match item {
            Item::Comment(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join(" ")
    }

    /// Replaces them; with none if the text is empty.
    pub fn set_comment(&mut self, text: &str) {
        self.0.retain(|item| !matches!(item, Item::Comment(_)));
        self.0.extend((!text.is_empty()).then(|| Item::Comment(text.into())));
    }

    /// Marks such as `!?`, with blanks between several.
    pub fn marks(&self) -> String {
        let texts = self.0.iter().filter_map(|item| match item {
            Item::Strength(marks) => Some(marks.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join(" ")
    }

    /// Replaces them.
    pub fn set_marks(&mut self, marks: &str) -> Result<(), EditError> {
        let is_mark = |word: &str| {
            let bare = word.strip_prefix('(').and_then(|word| word.strip_suffix(')'));
            let signs = bare.unwrap_or(word);
            word == "*" || !signs.is_empty() && signs.chars().all(|sign| "!?".contains(sign))
        };
        if !marks.split_whitespace().all(is_mark) {
            return Err(EditError::Marks(excerpt(marks)));
        }
        self.0.retain(|item| !matches!(item, Item::Strength(_)));
        self.0.splice(..0, marks.split_whitespace().map(|word| Item::Strength(word.into())));
        Ok(())
    }

    /// The numeric annotation glyphs.
    pub fn nags(&self) -> Vec<u32> {
        let glyph = |item: &Item| if let Item::Nag(glyph) = *item { Some(glyph) } else { None };
        self.0.iter().filter_map(glyph).collect()
    }

    /// Replaces them.
    pub fn set_nags(&mut self, nags: &[u32]) {
        self.0.retain(|item| !matches!(item, Item::Nag(_)));
        let marks = self.0.iter().take_while(|item| matches!(item, Item::Strength(_))).count();
        self.0.splice(marks..marks, nags.iter().copied().map(Item::Nag));
    }
}

/// A position in a game, with the step that leads to it.
#[derive(Clone, Debug)]
pub struct Node {
    /// The node before it; the root and a removed node have none.
    pub parent: Option<NodeId>,
    /// The main continuation, and then the variations.
    pub children: Vec<NodeId>,
    /// What leads to it.
    pub step: Step,
    /// Unless a move on the way cannot be played.
    pub position: Option<Position>,
    /// What is written before the step.
    pub before: Annotations,
    /// What is written after it.
    pub after: Annotations,
}

impl Node {
    /// Its step: a move as is usual in the variant, or as it was written if it is not legal; or a FEN.
    pub fn text(&self) -> String {
        match (self.played(), &self.step) {
            (Some((position, mv)), _) => position.notation(mv),
            (_, Step::Move(written)) => written.to_string(),
            (_, Step::Setup(fen)) => fen.clone(),
            (_, Step::Start) => String::new(),
        }
    }

    /// The legal move that leads to it, with the position before.
    pub fn played(&self) -> Option<(Position, Move)> {
        if let Step::Move(written) = &self.step { written.played } else { None }
    }
}

/// An edit that cannot be made. The tree is as it was.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum EditError {
    #[error("marks are made of ! and ?, like !? or (?), not '{0}'")]
    Marks(String),
    #[error("'{0}' is not written like a move")]
    NoMove(String),
    #[error("no move can be added after one that is not legal")]
    NoPosition,
    #[error("a new position in mid-game can have no variation beside it")]
    BesideSetup,
    #[error("{0}")]
    Illegal(#[from] damier_core::MoveError),
}

/// The nodes of a game. They lie in one list, so that nothing recurses over a long game.
#[derive(Clone, Debug)]
pub struct Tree {
    nodes: Vec<Node>,
}

/// A line that is being read.
struct OpenLine {
    /// The node that its next step follows.
    end: NodeId,
    /// The node that a variation would follow: that before its latest move.
    fork: NodeId,
    /// Whether its next step is the first of a variation.
    is_branching: bool,
    /// The annotations for its next step, unless they still belong to the latest.
    waiting: Option<Vec<Item>>,
}

impl Tree {
    /// The node of the starting position.
    pub const ROOT: NodeId = 0;

    /// A game without moves.
    pub fn new(start: Option<Position>) -> Tree {
        let mut tree = Tree { nodes: Vec::new() };
        tree.push(None, Step::Start, start);
        tree
    }

    /// The tree of a game that was read.
    pub fn of(record: &Record) -> Tree {
        let mut tree = Tree::new(record.start);
        let line_at = |fork, is_branching: bool| OpenLine {
            end: fork,
            fork,
            is_branching,
            waiting: is_branching.then(Vec::new),
        };
        let mut lines = vec![line_at(Tree::ROOT, false)];
        for item in &record.body {
            let Some(line) = lines.last_mut() else { break };
            match item {
                Item::Move(written) if written.joined => {}
                Item::Move(written) => {
                    line.fork = line.end;
                    tree.extend(line, Step::Move(written.clone()));
                }
                Item::Setup(fen, _) => tree.extend(line, Step::Setup(fen.clone())),
                Item::Open => {
                    line.waiting.get_or_insert_default();
                    let fork = line.fork;
                    lines.push(line_at(fork, true));
                }
                Item::Close => lines.pop().into_iter().for_each(|line| tree.close(line)),
                _ => line
                    .waiting
                    .as_mut()
                    .unwrap_or(&mut tree.nodes[line.end].after.0)
                    .push(item.clone()),
            }
        }
        lines.into_iter().for_each(|line| tree.close(line));
        tree
    }

    fn extend(&mut self, line: &mut OpenLine, step: Step) {
        let id = self.push(Some(line.end), step.clone(), self.position_after(&step));
        self.nodes[id].before.0 = line.waiting.take().unwrap_or_default();
        if !std::mem::take(&mut line.is_branching) {
            self.nodes[line.end].children.rotate_right(1);
        }
        line.end = id;
    }

    fn close(&mut self, line: OpenLine) {
        self.nodes[line.end].after.0.extend(line.waiting.unwrap_or_default());
    }

    fn position_after(&self, step: &Step) -> Option<Position> {
        match step {
            Step::Move(written) => written.played.map(|(mut position, mv)| {
                position.play_unchecked(mv);
                position
            }),
            Step::Setup(fen) => {
                Position::from_fen(self.nodes[Tree::ROOT].position?.variant(), fen).ok()
            }
            Step::Start => None,
        }
    }

    fn push(&mut self, parent: Option<NodeId>, step: Step, position: Option<Position>) -> NodeId {
        let id = self.nodes.len();
        self.nodes.push(Node {
            parent,
            children: Vec::new(),
            step,
            position,
            before: Annotations::default(),
            after: Annotations::default(),
        });
        parent.into_iter().for_each(|parent| self.nodes[parent].children.push(id));
        id
    }

    /// All nodes by their ids, each after its parent.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// What is written before a node's step, and after it.
    pub fn annotations(&mut self, id: NodeId) -> [&mut Annotations; 2] {
        let Node { before, after, .. } = &mut self.nodes[id];
        [before, after]
    }

    /// The nodes of the main continuation after one.
    pub fn main_line(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self.nodes[id].children.first().copied()).skip(1)
    }

    /// The game that leads to a node, if all of it can be played.
    pub fn game(&self, id: NodeId) -> Option<Game> {
        let path =
            std::iter::successors(Some(&self.nodes[id]), |node| Some(&self.nodes[node.parent?]));
        let mut path: Vec<_> = path.collect();
        let mut game = Game::from(path.pop()?.position?);
        for node in path.into_iter().rev() {
            let position = node.position?;
            match node.played() {
                Some((_, mv)) => game.play_unchecked(mv),
                None => game
                    .set_state(position, Counters::new(rules::of(position.variant()), &position)),
            }
        }
        Some(game)
    }

    fn add_step(&mut self, parent: NodeId, mut step: Step) -> Result<NodeId, EditError> {
        let main = self.nodes[parent].children.first().map(|&id| &self.nodes[id].step);
        match (main, &mut step) {
            (Some(Step::Move(main)), Step::Move(new)) => {
                (new.number, new.has_ellipsis) = (main.number, main.has_ellipsis);
            }
            (Some(_), _) => return Err(EditError::BesideSetup),
            (None, _) => {}
        }
        let position = self.position_after(&step);
        Ok(self.push(Some(parent), step, position))
    }

    /// Adds a move after a node's other continuations.
    pub fn add(&mut self, parent: NodeId, mv: Move) -> Result<NodeId, EditError> {
        let position = self.nodes[parent].position.ok_or(EditError::NoPosition)?;
        position.clone().play(mv)?;
        self.add_step(parent, Step::Move(Written::of(position, mv)))
    }

    /// Adds a move by its text. One that is not legal is kept as it is written.
    pub fn add_written(&mut self, parent: NodeId, text: &str) -> Result<NodeId, EditError> {
        if let Some(Ok(mv)) = self.nodes[parent].position.map(|at| at.parse_move(text)) {
            return self.add(parent, mv);
        }
        let read = lex::squares(text.as_bytes()).filter(|&(.., length)| length == text.len());
        let (spots, takes, _) = read.ok_or_else(|| EditError::NoMove(excerpt(text)))?;
        self.add_step(parent, Step::Move(Written::new(spots, takes)))
    }

    /// Adds a new position after a node that has no continuation.
    pub fn add_setup(&mut self, parent: NodeId, fen: &str) -> Result<NodeId, EditError> {
        let is_plain = |sign: &char| sign.is_alphanumeric() || " :,.-".contains(*sign);
        self.add_step(parent, Step::Setup(fen.chars().filter(is_plain).collect()))
    }

    /// Gives the moves after the start the number of the first, as a file's own numbers do.
    pub fn set_first_number(&mut self, number: u32) {
        for id in self.nodes[Tree::ROOT].children.clone() {
            if let Step::Move(written) = &mut self.nodes[id].step {
                written.number = number;
            }
        }
    }

    /// Makes a node the main continuation of the one before it.
    pub fn promote(&mut self, id: NodeId) {
        let Some(parent) = self.nodes[id].parent else { return };
        let siblings = &mut self.nodes[parent].children;
        let place = siblings.iter().position(|&own| own == id).unwrap_or(0);
        siblings[..=place].rotate_right(1);
    }

    /// Takes a node out of the game, with all that follows it.
    pub fn remove(&mut self, id: NodeId) {
        if let Some(parent) = self.nodes[id].parent.take() {
            self.nodes[parent].children.retain(|&own| own != id);
        }
    }

    /// The tree as the body of a [`Record`].
    pub fn body(&self) -> Vec<Item> {
        enum Task {
            Write(Item),
            Step(NodeId),
            Continue(NodeId),
        }
        let mut body = Vec::new();
        let mut tasks = vec![Task::Continue(Tree::ROOT), Task::Step(Tree::ROOT)];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Write(item) => body.push(item),
                Task::Step(id) => {
                    let Node { before, step, after, .. } = &self.nodes[id];
                    body.extend_from_slice(&before.0);
                    match step {
                        Step::Start => {}
                        Step::Move(written) => body.push(Item::Move(written.clone())),
                        Step::Setup(fen) => body.push(Item::Setup(fen.clone(), 0)),
                    }
                    body.extend_from_slice(&after.0);
                }
                Task::Continue(id) => {
                    let [main, ref variations @ ..] = self.nodes[id].children[..] else { continue };
                    tasks.push(Task::Continue(main));
                    for &id in variations.iter().rev() {
                        tasks.extend([Task::Write(Item::Close), Task::Continue(id)]);
                        tasks.extend([Task::Step(id), Task::Write(Item::Open)]);
                    }
                    tasks.push(Task::Step(main));
                }
            }
        }
        body
    }
}
