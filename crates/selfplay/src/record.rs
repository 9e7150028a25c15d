//! One position with what self-play found out about it, and its bytes.

use damier_core::{
    Color, Move, Position, Variant,
    geometry::Bitboard,
    raw::{self, RawPosition},
    rules, with_bits,
};

/// A position in which the engine chose a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    /// The pieces and the side to move. The Frisian counts of king moves are not stored.
    pub position: Position,
    /// The search's score for the mover, in hundredths of a man.
    pub score: i16,
    /// The mover's expected share of a point, out of 65,535, by the searches that followed too.
    pub target: u16,
    /// How the game ended for the mover: 1, 0 or -1.
    pub result: i8,
    /// The numbers of the squares where the best move starts and ends. No other move shares them.
    pub best: [u8; 2],
}

impl Record {
    /// The bytes of a record: 32, or 40 on a board of more than 64 squares.
    pub fn size(variant: Variant) -> usize {
        if variant.square_count() > 64 { 40 } else { 32 }
    }

    /// The numbers of a move's ends.
    pub fn ends(mv: Move) -> [u8; 2] {
        [mv.from().number(), mv.to().number()]
    }

    /// Appends its bytes, which `docs/training.md` describes.
    pub fn write(&self, bytes: &mut Vec<u8>) {
        let (position, end) = (self.position, bytes.len() + Record::size(self.position.variant()));
        let board = rules::of(position.variant()).board;
        let sets = with_bits!(board, B => {
            let [white, black] = [Color::White, Color::Black].map(|side| position.pieces::<B>(side));
            [white, black, position.bitboards::<B>().kings].map(|set| board.pack(set))
        });
        bytes.extend(sets.iter().flat_map(|&set| (set as u64).to_le_bytes()));
        bytes.extend([self.score.to_le_bytes(), self.target.to_le_bytes()].as_flattened());
        bytes.extend([position.turn() as u8, self.result as u8, self.best[0], self.best[1]]);
        bytes.extend(sets.map(|set| (set >> 64) as u8));
        bytes.resize(end, 0);
    }

    /// Reads [`Record::size`] bytes; `None` if they hold no position of the variant.
    #[inline]
    pub fn read(variant: Variant, bytes: &[u8]) -> Option<Record> {
        let (words, board) = (bytes.as_chunks::<8>().0, rules::of(variant).board);
        let [s0, s1, t0, t1, turn, result, from, to] = *words.get(3)?;
        let high = words.get(4).unwrap_or(&[0; 8]);
        let set =
            |at: usize| u128::from(u64::from_le_bytes(words[at])) | u128::from(high[at]) << 64;
        let turn = *[Color::White, Color::Black].get(usize::from(turn))?;
        let position = with_bits!(board, B => {
            let [white, black, kings]: [B; 3] =
                [board.unpack(set(0))?, board.unpack(set(1))?, board.unpack(set(2))?];
            let to_crown = white & board.crowning_row::<B>(Color::White) | black & board.crowning_row::<B>(Color::Black);
            let amiss = white & black | kings & !(white | black) | to_crown & !kings;
            (!amiss.any()).then(|| raw::position(variant, turn, [white, black], kings))
        })?;
        Some(Record {
            position,
            score: i16::from_le_bytes([s0, s1]),
            target: u16::from_le_bytes([t0, t1]),
            result: result as i8,
            best: [from, to],
        })
    }
}
