//! A slow, obvious generator on a plain array. It shares nothing with the real one, and takes its
//! rules from the variants' names.

use std::collections::BTreeSet;

use super::Plain;

type Point = (i32, i32);
/// Where a capture ends, the squares taken in their order, and whether a king stands there.
type Capture = (u8, Vec<u8>, bool);

/// Cells hold 0, a man (1) or a king (2); White is positive.
#[derive(Clone, Debug)]
pub struct Naive {
    pub variant: &'static str,
    pub side: i8,
    cells: [[i8; 12]; 12],
}

const DIAGONALS: [Point; 4] = [(-1, -1), (1, -1), (-1, 1), (1, 1)];
const STRAIGHTS: [Point; 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

impl Naive {
    pub fn empty(variant: &'static str, side: i8) -> Naive {
        Naive { variant, side, cells: [[0; 12]; 12] }
    }

    fn is(&self, names: &[&str]) -> bool {
        names.contains(&self.variant)
    }

    fn size(&self) -> Point {
        match self.variant {
            "international" | "frisian" | "frysk" | "antidraughts" | "breakthrough" => (10, 10),
            "canadian" => (12, 12),
            "spantsiretti" => (10, 8),
            _ => (8, 8),
        }
    }

    pub fn point(&self, number: u8) -> Point {
        let (n, half) = (i32::from(number) - 1, self.size().0 / 2);
        match self.variant {
            "turkish" => (n % 8, n / 8),
            "italian" => (2 * (n % 4) + n / 4 % 2, n / 4),
            "spanish" | "portuguese" => (7 - 2 * (n % 4) - n / 4 % 2, 7 - n / 4),
            _ => (2 * (n % half) + 1 - n / half % 2, n / half),
        }
    }

    fn number(&self, (x, y): Point) -> u8 {
        (match self.variant {
            "turkish" => 8 * y + x + 1,
            "spanish" | "portuguese" => 32 - 4 * y - x / 2,
            _ => y * self.size().0 / 2 + x / 2 + 1,
        }) as u8
    }

    fn get(&self, (x, y): Point) -> Option<i8> {
        let inside = (0..self.size().0).contains(&x) && (0..self.size().1).contains(&y);
        inside.then(|| self.cells[y as usize][x as usize])
    }

    pub fn set(&mut self, number: u8, value: i8) {
        let (x, y) = self.point(number);
        self.cells[y as usize][x as usize] = value;
    }

    fn at(&self, number: u8) -> i8 {
        self.get(self.point(number)).unwrap()
    }

    pub fn numbers(&self) -> impl Iterator<Item = u8> + use<> {
        1..=(self.size().0 * self.size().1 / if self.is(&["turkish"]) { 1 } else { 2 }) as u8
    }

    pub fn fen(&self) -> String {
        let list = |side: i8| {
            let own = self.numbers().filter(|&n| self.at(n) * side > 0);
            let name = |n| format!("{}{n}", if self.at(n).abs() == 2 { "K" } else { "" });
            own.map(name).collect::<Vec<_>>().join(",")
        };
        format!("{}:W{}:B{}", if self.side > 0 { "W" } else { "B" }, list(1), list(-1))
    }

    fn has_short_kings(&self) -> bool {
        self.is(&["english", "checkers", "casual", "italian"])
    }

    pub fn crowning_row(&self, side: i8) -> i32 {
        if side > 0 { 0 } else { self.size().1 - 1 }
    }

    /// The empty squares in a line, and the square that ends it.
    fn line(&self, from: Point, (dx, dy): Point, far: bool) -> (Vec<Point>, Point) {
        let (mut free, mut next) = (Vec::new(), (from.0 + dx, from.1 + dy));
        while self.get(next) == Some(0) && (far || free.is_empty()) {
            free.push(next);
            next = (next.0 + dx, next.1 + dy);
        }
        (free, next)
    }

    fn directions(&self, backwards_too: bool) -> Vec<Point> {
        let all = if self.is(&["turkish"]) { STRAIGHTS } else { DIAGONALS };
        all.into_iter().filter(|d| backwards_too || d.1 != i32::from(self.side)).collect()
    }

    /// All finished captures that go on from `at`; empty if the piece cannot jump.
    fn captures(&self, at: Point, came: Point, king: bool, taken: &[u8]) -> Vec<Capture> {
        let flies = king && !self.has_short_kings();
        let forwards_only = self.has_short_kings()
            || self.is(&["spanish", "portuguese", "czech", "thai", "turkish"]);
        let mut directions = self.directions(king || !forwards_only);
        if self.is(&["frisian", "frysk"]) {
            directions.extend(STRAIGHTS.map(|(dx, dy)| (2 * dx, 2 * dy)));
        }
        let mut found = Vec::new();
        for direction in directions {
            let (crossed, victim) = self.line(at, direction, flies);
            let prey = -self.get(victim).unwrap_or(0) * self.side;
            if prey <= 0
                || taken.contains(&self.number(victim))
                || !flies && !crossed.is_empty()
                || self.is(&["italian"]) && !king && prey == 2
                || self.is(&["turkish"]) && direction == (-came.0, -came.1)
            {
                continue;
            }
            let taken = [taken, &[self.number(victim)]].concat();
            let mut board = self.clone();
            if self.is(&["thai", "turkish"]) {
                board.set(self.number(victim), 0);
            }
            let (mut longer, mut stopping) = (Vec::new(), Vec::new());
            for landing in self.line(victim, direction, flies && !self.is(&["thai"])).0 {
                let far_row = landing.1 == self.crowning_row(self.side);
                let king_now = king || far_row && self.is(&["russian", "poddavki", "spantsiretti"]);
                longer.extend(board.captures(landing, direction, king_now, &taken));
                stopping.push((self.number(landing), taken.clone(), king || far_row));
            }
            found.extend(if longer.is_empty() { stopping } else { longer });
        }
        found
    }

    fn rank(&self, from: u8, taken: &[u8]) -> Vec<usize> {
        let is_king = |n: &u8| usize::from(self.at(*n).abs() == 2);
        let kings = taken.iter().map(is_king).sum();
        match self.variant {
            "frisian" | "frysk" => vec![100 * taken.len() + 99 * kings, is_king(&from)],
            "italian" => [taken.len(), is_king(&from), kings]
                .into_iter()
                .chain(taken.iter().map(is_king))
                .collect(),
            "spanish" | "portuguese" => vec![taken.len(), kings],
            "czech" => vec![is_king(&from)],
            "international" | "brazilian" | "antidraughts" | "breakthrough" | "canadian"
            | "turkish" => vec![taken.len()],
            _ => Vec::new(),
        }
    }

    /// The legal moves, sorted, with the Frisian king-move counts at 0.
    pub fn moves(&self) -> Vec<Plain> {
        if self.is(&["breakthrough"]) && self.numbers().any(|n| self.at(n).abs() == 2) {
            return Vec::new();
        }
        let (mut moves, mut captures) = (BTreeSet::new(), Vec::new());
        for from in self.numbers().filter(|&n| self.at(n) * self.side > 0) {
            let king = self.at(from).abs() == 2;
            let mut lifted = self.clone();
            lifted.set(from, 0);
            for (to, mut taken, king) in lifted.captures(self.point(from), (0, 0), king, &[]) {
                let rank = self.rank(from, &taken);
                taken.sort();
                captures.push((rank, (from, to, taken, king)));
            }
            for direction in self.directions(king) {
                for to in self.line(self.point(from), direction, king && !self.has_short_kings()).0
                {
                    let crowned = king || to.1 == self.crowning_row(self.side);
                    moves.insert((from, self.number(to), Vec::new(), crowned));
                }
            }
        }
        if !captures.is_empty() && !self.is(&["casual"]) {
            moves.clear();
        }
        let best = captures.iter().map(|(rank, _)| rank.clone()).max().unwrap_or_default();
        moves.extend(captures.into_iter().filter(|(rank, _)| *rank == best).map(|(_, mv)| mv));
        moves.into_iter().collect()
    }

    pub fn after(&self, (from, to, taken, king): &Plain) -> Naive {
        let mut next = Naive { side: -self.side, ..self.clone() };
        next.set(*from, 0);
        taken.iter().for_each(|&n| next.set(n, 0));
        next.set(*to, self.side * (1 + i8::from(*king)));
        next
    }
}
