//! Makes a book from games, by drop-out expansion of searched positions, or both.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap, HashMap},
    panic::resume_unwind,
    thread,
};

use damier_core::{Color, Game, Move, Position, Variant};

use super::{Book, Entry, Key, family, key, squares};
use crate::{Engine, Limits};

/// The moves that get a score in a position that no game has reached.
const LINES: usize = 4;
/// Drop-out expansion: a line's priority falls by what its moves lose, and by this for each choice.
const PLY_COST: i32 = 12;
/// What a move without a score is taken to lose beyond the worst that has one.
const UNSCORED_LOSS: i32 = 10;
/// Positions that are searched side by side. It is fixed, so that the cores do not change the book.
const BATCH: usize = 16;

/// How much a book is searched.
#[derive(Clone, Copy, Debug)]
pub struct BookSearch {
    /// The positions to search; those with a single move are not counted.
    pub positions: usize,
    /// The effort for each.
    pub limits: Limits,
    /// The most that a book move may lose against the best, in hundredths of a man.
    pub margin: i32,
}

/// What is known of a move.
#[derive(Clone, Copy)]
struct Edge {
    mv: Move,
    games: u32,
    /// Over its games: 3 for the mover's win, 1 for a loss, and else 2.
    points: u32,
    score: Option<i32>,
}

struct Node {
    position: Position,
    /// The fewest plies in which it has been reached.
    ply: usize,
    edges: Vec<Edge>,
    is_expanded: bool,
}

impl Node {
    fn edge(&mut self, mv: Move) -> &mut Edge {
        let index = self.edges.iter().position(|edge| edge.mv == mv).unwrap_or_else(|| {
            self.edges.push(Edge { mv, games: 0, points: 0, score: None });
            self.edges.len() - 1
        });
        &mut self.edges[index]
    }

    fn scores(&self) -> impl Iterator<Item = i32> {
        self.edges.iter().filter_map(|edge| edge.score)
    }
}

/// A position that waits for its search. The least is the most urgent.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    cost: i32,
    key: Key,
    /// By colour, whether the line has a move that the book would not play.
    has_left_book: [bool; 2],
}

fn after(mut position: Position, mv: Move) -> Position {
    position.play_unchecked(mv);
    position
}

/// A book in the making.
pub struct BookBuilder {
    variant: Variant,
    plies: usize,
    nodes: BTreeMap<Key, Node>,
}

impl BookBuilder {
    /// For a book that ends after so many plies.
    pub fn new(variant: Variant, plies: usize) -> BookBuilder {
        BookBuilder { variant: family(variant), plies, nodes: BTreeMap::new() }
    }

    /// Whether games of this variant belong in it.
    pub fn takes(&self, variant: Variant) -> bool {
        family(variant) == self.variant
    }

    fn node(&mut self, position: Position, ply: usize) -> &mut Node {
        let new = || Node { position, ply, edges: Vec::new(), is_expanded: false };
        let node = self.nodes.entry(key(&position)).or_insert_with(new);
        node.ply = node.ply.min(ply);
        node
    }

    /// Counts the first moves of a game, each given with the position before it.
    pub fn add_game(
        &mut self,
        line: impl Iterator<Item = (Position, Move)>,
        winner: Option<Color>,
    ) {
        for (ply, (position, mv)) in line.take(self.plies).enumerate() {
            let points = winner.map_or(2, |winner| if winner == position.turn() { 3 } else { 1 });
            let edge = self.node(position, ply).edge(mv);
            edge.games = edge.games.saturating_add(1);
            edge.points = edge.points.saturating_add(points);
        }
    }

    /// Forgets the moves that fewer games have.
    pub fn require_games(&mut self, least: u32) {
        self.nodes.retain(|_, node| {
            node.edges.retain(|edge| edge.games >= least);
            !node.edges.is_empty()
        });
    }

    /// The book of the games alone.
    pub fn finish(self) -> Book {
        self.weigh(0)
    }

    /// The book after a search of the games' positions, the most frequent first, and then of those
    /// that follow. The engines work side by side, and call `searched` after each position.
    pub fn search(
        mut self,
        search: BookSearch,
        engines: &mut [Engine],
        searched: &(dyn Fn() + Sync),
    ) -> Book {
        self.node(Position::new(self.variant), 0);
        let seed = |(key, node): (&Key, &Node)| {
            let games =
                node.edges.iter().fold(0, |sum: i32, edge| sum.saturating_add_unsigned(edge.games));
            Reverse(Candidate { cost: -games, key: key.clone(), has_left_book: [false; 2] })
        };
        let mut queue: BinaryHeap<_> = self.nodes.iter().map(seed).collect();
        let mut left = search.positions;
        loop {
            let batch = self.next_batch(&mut queue, left.min(BATCH), search.margin);
            if batch.is_empty() {
                break;
            }
            left -= batch.len();
            let nodes: Vec<&Node> = batch.iter().map(|next| &self.nodes[&next.key]).collect();
            let found = score_all(&nodes, search.limits, engines, searched);
            for (candidate, scores) in batch.iter().zip(found) {
                if let Some(node) = self.nodes.get_mut(&candidate.key) {
                    scores.into_iter().for_each(|(mv, score)| node.edge(mv).score = Some(score));
                }
                queue.extend(self.successors(candidate, search.margin));
            }
        }
        self.back_up();
        self.weigh(search.margin)
    }

    /// The most urgent positions that have a choice of moves. The others are passed through.
    fn next_batch(
        &mut self,
        queue: &mut BinaryHeap<Reverse<Candidate>>,
        size: usize,
        margin: i32,
    ) -> Vec<Candidate> {
        let mut batch = Vec::new();
        while batch.len() < size
            && let Some(Reverse(next)) = queue.pop()
        {
            let Some(node) = self.nodes.get_mut(&next.key).filter(|node| !node.is_expanded) else {
                continue;
            };
            node.is_expanded = true;
            match *node.position.legal_moves() {
                [] => {}
                [only] => {
                    node.edge(only);
                    queue.extend(self.successors(&next, margin));
                }
                _ => batch.push(next),
            }
        }
        batch
    }

    /// The positions one ply on, but for those that the book could reach with neither colour.
    fn successors(&mut self, parent: &Candidate, margin: i32) -> Vec<Reverse<Candidate>> {
        let node = &self.nodes[&parent.key];
        let (position, ply) = (node.position, node.ply + 1);
        let range = node.scores().max().zip(node.scores().min());
        let losses = position
            .legal_moves()
            .iter()
            .map(|&mv| {
                let score =
                    node.edges.iter().find(|edge| edge.mv == mv).and_then(|edge| edge.score);
                let (cost, is_book_move) = match (range, score) {
                    (Some((best, _)), Some(score)) => {
                        (best - score + PLY_COST, best - score <= margin)
                    }
                    (Some((best, worst)), None) => (best - worst + UNSCORED_LOSS + PLY_COST, false),
                    (None, _) => (0, true),
                };
                (mv, cost, is_book_move)
            })
            .collect::<Vec<_>>();
        let mut successors = Vec::new();
        for (mv, cost, is_book_move) in losses {
            let mut has_left_book = parent.has_left_book;
            has_left_book[position.turn() as usize] |= !is_book_move;
            if ply < self.plies && has_left_book != [true; 2] {
                let key = key(&self.node(after(position, mv), ply).position);
                let cost = parent.cost.max(0) + cost;
                successors.push(Reverse(Candidate { cost, key, has_left_book }));
            }
        }
        successors
    }

    /// Negamax over the book: a move that leads to a searched position takes its score from there.
    fn back_up(&mut self) {
        let mut nodes: Vec<_> =
            self.nodes.iter_mut().filter(|(_, node)| node.is_expanded).collect();
        nodes.sort_by_key(|(_, node)| Reverse(node.ply));
        let mut values: HashMap<&Key, i32> = HashMap::new();
        for (own_key, node) in nodes {
            for edge in &mut node.edges {
                let reply = values.get(&key(&after(node.position, edge.mv)));
                edge.score = reply.map(|value| -value).or(edge.score);
            }
            values.extend(node.scores().max().map(|best| (own_key, best)));
        }
    }

    fn weigh(self, margin: i32) -> Book {
        let entries = |node: &Node| {
            let best = node.scores().max();
            let weight = |edge: &Edge| match best.zip(edge.score) {
                Some((best, score)) => {
                    let closeness = u32::try_from(margin + 1 - (best - score)).unwrap_or(0);
                    closeness.saturating_mul(edge.points.saturating_add(1))
                }
                None if best.is_some() => 0,
                None => edge.points.max(1),
            };
            let entry = |edge: &Edge| Entry { squares: squares(edge.mv), weight: weight(edge) };
            let mut entries: Vec<_> = node.edges.iter().map(entry).collect();
            entries.retain(|entry| entry.weight > 0);
            entries.sort_by(|a, b| a.squares.cmp(&b.squares));
            entries
        };
        let positions = self.nodes.into_iter().map(|(key, node)| (key, entries(&node)));
        let positions = positions.filter(|(_, entries)| !entries.is_empty()).collect();
        Book { variant: self.variant, positions }
    }
}

/// The best moves of a position with their scores; all moves, where games have some to be judged.
fn score(node: &Node, limits: Limits, engine: &mut Engine) -> Vec<(Move, i32)> {
    let lines = if node.edges.is_empty() { LINES } else { usize::MAX };
    engine.new_game(0);
    let found = engine.search(&Game::from(node.position), Limits { lines, ..limits }, &mut ());
    let Some(found) = found else { return Vec::new() };
    let others = found.others.iter().map(|(score, line)| (line[0], *score));
    [(found.best(), found.score)].into_iter().chain(others).collect()
}

fn score_all(
    nodes: &[&Node],
    limits: Limits,
    engines: &mut [Engine],
    searched: &(dyn Fn() + Sync),
) -> Vec<Vec<(Move, i32)>> {
    let shares = nodes.chunks(nodes.len().div_ceil(engines.len().max(1)));
    let work = |share: &[&Node], engine: &mut Engine| -> Vec<_> {
        share.iter().map(|node| score(node, limits, engine)).inspect(|_| searched()).collect()
    };
    thread::scope(|scope| {
        let threads: Vec<_> = shares
            .zip(engines)
            .map(|(share, engine)| scope.spawn(move || work(share, engine)))
            .collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results.flat_map(|result| result.unwrap_or_else(|panic| resume_unwind(panic))).collect()
    })
}
