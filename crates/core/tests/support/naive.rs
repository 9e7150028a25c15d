//! A slow, obvious generator on a plain array. It shares nothing with the real one.

use std::collections::BTreeSet;

use super::Plain;

type Point = (i32, i32);

/// Cells hold 0, a man (1) or a king (2); White is positive.
#[derive(Clone, Debug)]
pub struct Naive {
    pub variant: &'static str,
    pub size: i32,
    pub cells: [[i8; 10]; 10],
    pub side: i8,
}

const DIAGONALS: [Point; 4] = [(-1, -1), (1, -1), (-1, 1), (1, 1)];
const STRAIGHTS: [Point; 4] = [(-2, 0), (2, 0), (0, -2), (0, 2)];

impl Naive {
    pub fn point(&self, number: u8) -> Point {
        let (n, half) = (i32::from(number) - 1, self.size / 2);
        (2 * (n % half) + 1 - n / half % 2, n / half)
    }

    fn number(&self, (x, y): Point) -> u8 {
        (y * self.size / 2 + x / 2 + 1) as u8
    }

    fn get(&self, (x, y): Point) -> Option<i8> {
        let inside = (0..self.size).contains(&x) && (0..self.size).contains(&y);
        inside.then(|| self.cells[y as usize][x as usize])
    }

    pub fn set(&mut self, number: u8, value: i8) {
        let (x, y) = self.point(number);
        self.cells[y as usize][x as usize] = value;
    }

    fn at(&self, number: u8) -> i8 {
        self.get(self.point(number)).unwrap()
    }

    fn numbers(&self) -> impl Iterator<Item = u8> + use<> {
        1..=(self.size * self.size / 2) as u8
    }

    pub fn fen(&self) -> String {
        let list = |side: i8| {
            let own = self.numbers().filter(|&n| self.at(n) * side > 0);
            let name = |n| format!("{}{n}", if self.at(n).abs() == 2 { "K" } else { "" });
            own.map(name).collect::<Vec<_>>().join(",")
        };
        format!("{}:W{}:B{}", if self.side > 0 { "W" } else { "B" }, list(1), list(-1))
    }

    fn english(&self) -> bool {
        matches!(self.variant, "english" | "checkers")
    }

    fn frisian(&self) -> bool {
        matches!(self.variant, "frisian" | "frysk")
    }

    pub fn crowning_row(&self, side: i8) -> i32 {
        if side > 0 { 0 } else { self.size - 1 }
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

    /// All finished captures that go on from `at`; empty if the piece cannot jump.
    fn captures(&self, from: u8, at: Point, king: bool, taken: &[u8]) -> BTreeSet<Plain> {
        let mut found = BTreeSet::new();
        let flies = king && !self.english();
        let straights = if self.frisian() { &STRAIGHTS[..] } else { &[] };
        for &direction in DIAGONALS.iter().chain(straights) {
            if self.english() && !king && direction.1 != -i32::from(self.side) {
                continue;
            }
            let (crossed, victim) = self.line(at, direction, flies);
            let enemy = self.get(victim).is_some_and(|cell| cell * self.side < 0);
            if !enemy || taken.contains(&self.number(victim)) || !flies && !crossed.is_empty() {
                continue;
            }
            let mut taken = [taken, &[self.number(victim)]].concat();
            taken.sort();
            let (mut longer, mut stopping) = (BTreeSet::new(), BTreeSet::new());
            for landing in self.line(victim, direction, flies).0 {
                let far_row = landing.1 == self.crowning_row(self.side);
                let king_now = king || far_row && self.variant == "russian";
                longer.extend(self.captures(from, landing, king_now, &taken));
                stopping.insert((from, self.number(landing), taken.clone(), king || far_row));
            }
            found.extend(if longer.is_empty() { stopping } else { longer });
        }
        found
    }

    fn rank(&self, (from, _, taken, _): &Plain) -> (usize, bool) {
        let value = |&n: &u8| if self.at(n).abs() == 2 { 199 } else { 100 };
        match self.variant {
            "english" | "checkers" | "russian" => (0, false),
            "frisian" | "frysk" => (taken.iter().map(value).sum(), self.at(*from).abs() == 2),
            _ => (taken.len(), false),
        }
    }

    /// The legal moves, sorted, with the Frisian king-move counts at 0.
    pub fn moves(&self) -> Vec<Plain> {
        if self.variant == "breakthrough" && self.numbers().any(|n| self.at(n).abs() == 2) {
            return Vec::new();
        }
        let (mut steps, mut captures) = (BTreeSet::new(), BTreeSet::new());
        for from in self.numbers().filter(|&n| self.at(n) * self.side > 0) {
            let king = self.at(from).abs() == 2;
            let mut lifted = self.clone();
            lifted.set(from, 0);
            captures.extend(lifted.captures(from, self.point(from), king, &[]));
            for direction in DIAGONALS.into_iter().filter(|d| king || d.1 == -i32::from(self.side))
            {
                for to in self.line(self.point(from), direction, king && !self.english()).0 {
                    let crowned = king || to.1 == self.crowning_row(self.side);
                    steps.insert((from, self.number(to), Vec::new(), crowned));
                }
            }
        }
        match captures.iter().map(|mv| self.rank(mv)).max() {
            Some(best) => captures.into_iter().filter(|mv| self.rank(mv) == best).collect(),
            None => steps.into_iter().collect(),
        }
    }

    pub fn after(&self, (from, to, taken, king): &Plain) -> Naive {
        let mut next = Naive { side: -self.side, ..self.clone() };
        next.set(*from, 0);
        taken.iter().for_each(|&n| next.set(n, 0));
        next.set(*to, self.side * (1 + i8::from(*king)));
        next
    }
}
