//! The static evaluation: material and a few simple terms, in hundredths of a man.

use damier_core::{
    Color, Position,
    layout::{Bits, Board, DIRECTIONS, shift},
    raw::RawPosition,
    rules::{Goal, Spec},
};

const MAN: i32 = 100;
const SHORT_KING: i32 = 140;
const FLYING_KING: i32 = 300;
/// For each row that a man has advanced.
const ADVANCE: i32 = 2;
/// For a man one, two and three rows from crowning, where the first king wins.
const RACE: [i32; 3] = [300, 120, 40];
/// The same elsewhere.
const NEAR_CROWNING: [i32; 3] = [24, 10, 3];
/// For a man that guards its home row while the opponent has men to crown.
const GUARD: i32 = 9;
/// For a man off the two side files.
const CENTRE: i32 = 4;
/// For each square that a piece can step to.
const MOBILITY: i32 = 2;
/// For each step between a short king of the stronger side and its nearest prey.
const DISTANCE: i32 = 4;
/// A lead counts for more the fewer pieces are left: by this many pieces' worth over their number.
const TRADE: i32 = 3;

/// One side's pieces, turned so that it plays up the board.
struct Army {
    men: u64,
    kings: u64,
    foes: u64,
    foe_men: u64,
}

impl Army {
    #[inline(always)]
    fn of(board: &Board, position: &Position, color: Color) -> Army {
        let turned = |bits| if color == Color::White { bits } else { board.turned(bits) };
        let (own, foes) = (turned(position.pieces(color)), turned(position.pieces(!color)));
        let kings = turned(position.kings());
        Army { men: own & !kings, kings: own & kings, foes, foe_men: foes & !kings }
    }

    #[inline(always)]
    fn material<S: Spec>(&self) -> i32 {
        let king = if S::RULES.flying_kings { FLYING_KING } else { SHORT_KING };
        MAN * count(self.men) + king * count(self.kings)
    }

    #[inline(always)]
    fn steps(&self, board: &Board) -> i32 {
        let empty = board.all & !(self.men | self.kings | self.foes);
        let towards =
            |pieces, direction: usize| count(shift(pieces, DIRECTIONS[direction]) & empty);
        let all = self.men | self.kings;
        towards(all, 0) + towards(all, 1) + towards(self.kings, 2) + towards(self.kings, 3)
    }

    #[inline(always)]
    fn placement<S: Spec>(&self) -> i32 {
        let board = S::RULES.board;
        let home = usize::from(board.size) - 1;
        let near = if S::RULES.goal == Goal::Crown { RACE } else { NEAR_CROWNING };
        let mut value = MOBILITY * self.steps(board);
        for row in 1..home {
            let bonus = near.get(row - 1).copied().unwrap_or(0);
            value += (ADVANCE * (home - row) as i32 + bonus) * count(self.men & board.rows[row]);
        }
        if self.foe_men != 0 {
            value += GUARD * count(self.men & board.rows[home]);
        }
        let inner = shift(board.all, DIRECTIONS[2]) & shift(board.all, DIRECTIONS[3]);
        value + CENTRE * count(self.men & inner)
    }

    /// The steps that the kings need to reach their nearest prey. Short kings see no win beyond
    /// the search's depth unless something draws them near.
    #[inline(always)]
    fn chase(&self, board: &Board) -> i32 {
        let mut total = 0;
        for king in Bits(self.kings) {
            let mut reach = 1 << king;
            while reach & self.foes == 0 && self.foes != 0 {
                reach = DIRECTIONS[..4].iter().fold(reach, |all, &step| all | shift(reach, step))
                    & board.all;
                total += 1;
            }
        }
        total
    }
}

#[inline(always)]
fn count(bits: u64) -> i32 {
    bits.count_ones() as i32
}

/// The value of a position for the side to move.
#[inline(always)]
pub(crate) fn evaluate<S: Spec>(position: &Position) -> i32 {
    let board = S::RULES.board;
    let own = Army::of(board, position, position.turn());
    let other = Army::of(board, position, !position.turn());
    if S::RULES.goal == Goal::BeBlocked {
        return giveaway(board, &own) - giveaway(board, &other);
    }
    let lead = own.material::<S>() - other.material::<S>();
    let pieces = count(position.own() | position.other()).max(1);
    let mut value =
        lead + lead * TRADE / (pieces + TRADE) + own.placement::<S>() - other.placement::<S>();
    if !S::RULES.flying_kings && lead != 0 {
        value -= lead.signum() * DISTANCE * if lead > 0 { &own } else { &other }.chase(board);
    }
    value
}

/// In antidraughts a side wants few men, far from the enemy, and many moves to choose from. A
/// king has enough of those to be worth keeping.
#[inline(always)]
fn giveaway(board: &Board, army: &Army) -> i32 {
    const MAN: i32 = -10;
    const KING: i32 = 30;
    const STEP: i32 = 6;
    let home = usize::from(board.size) - 1;
    let advance: i32 =
        (1..home).map(|row| (home - row) as i32 * count(army.men & board.rows[row])).sum();
    MAN * count(army.men) + KING * count(army.kings) + STEP * army.steps(board) - ADVANCE * advance
}
