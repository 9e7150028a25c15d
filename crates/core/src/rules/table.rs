//! The table of variants. A new one goes at the end, as its place is part of a position's key.

use super::{Count::*, Criterion::*, DeadEnding, Goal, Group, King, Limit, Removal, Rules, Spec};
use crate::geometry::{self, Color};

/// Chooses the [`Bitboard`](geometry::Bitboard) for a board that is wide, or is not.
pub trait Width<const IS_WIDE: bool> {
    /// That type.
    type Bits;
}

impl Width<false> for () {
    type Bits = u64;
}

impl Width<true> for () {
    type Bits = u128;
}

/// Makes the enum, the look-up of rules, and a [`Spec`] for each row.
macro_rules! variants {
    ($($(#[$attribute:meta])* $variant:ident = $rules:expr;)*) => {
        /// A set of rules, with its board and starting position.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Variant {
            $($(#[$attribute])* $variant,)*
        }

        impl Variant {
            /// Every variant.
            pub const ALL: &'static [Variant] = &[$(Variant::$variant),*];
        }

        $(
            #[doc = concat!("[`Variant::", stringify!($variant), "`] at compile time.")]
            #[derive(Debug)]
            pub struct $variant;

            impl $variant {
                const ROW: Rules = $rules;
            }

            impl Spec for $variant {
                type Bits = <() as Width<{ $variant::ROW.board.is_wide() }>>::Bits;
                const VARIANT: Variant = Variant::$variant;
                const RULES: &'static Rules = &$variant::ROW;
            }
        )*

        /// The rules of a variant.
        #[inline]
        pub fn of(variant: Variant) -> &'static Rules {
            static ALL: [Rules; Variant::ALL.len()] = [$($variant::ROW),*];
            &ALL[variant as usize]
        }

        /// Evaluates an expression with a type bound to the [`Spec`] of a run-time variant:
        /// `with_spec!(variant, S => search::<S>(position))`.
        #[macro_export]
        macro_rules! with_spec {
            ($value:expr, $spec:ident => $body:expr) => {
                match $value {
                    $($crate::Variant::$variant => {
                        type $spec = $crate::rules::$variant;
                        $body
                    })*
                    #[allow(unreachable_patterns)]
                    _ => unreachable!("every variant has a spec"),
                }
            };
        }
    };
}

const fn limit(count: super::Count, plies: u16) -> Limit {
    Limit { count, plies }
}

variants! {
    /// English moves, with draw rules that need no claim and no history.
    #[default]
    Checkers = Rules {
        name: "checkers", aliases: &[], repetition: None, dead_ending: DeadEnding::UnlessCapture,
        same_moves_as: Some(Variant::English),
        ..English::ROW
    };
    /// English draughts, also called American checkers.
    English = Rules {
        name: "english", aliases: &["american"], group: Group::Common, game_type: 21,
        same_moves_as: None,
        board: &geometry::SMALL, start_rows: 0..3, first_mover: Color::Black,
        must_capture: true, men_capture_back: false, men_take_kings: true, king: King::Short,
        straight_captures: false, removal: Removal::AtTheEnd, crowns_in_passing: false,
        king_move_limit: false, priority: &[], goal: Goal::Block,
        repetition: Some(3), limits: &[limit(KingMoves, 80)], dead_ending: DeadEnding::PlayOn,
        max_pieces: None, algebraic: false, capture_sign: 'x',
    };
    /// International draughts, on 10x10.
    International = Rules {
        name: "international", aliases: &[], game_type: 20,
        board: &geometry::LARGE, start_rows: 0..4, first_mover: Color::White,
        men_capture_back: true, king: King::Flying, priority: &[MostPieces],
        limits: &[
            limit(KingMoves, 50), limit(LoneKingAgainstThree, 32), limit(LoneKingAgainstTwo, 10),
        ],
        ..English::ROW
    };
    /// Russian draughts.
    Russian = Rules {
        name: "russian", group: Group::Common, game_type: 25,
        crowns_in_passing: true, priority: &[], capture_sign: ':',
        ..Brazilian::ROW
    };
    /// International moves on 8x8.
    Brazilian = Rules {
        name: "brazilian", group: Group::Regional, game_type: 26,
        board: &geometry::SMALL, start_rows: 0..3, algebraic: true,
        limits: &[
            limit(KingMoves, 30), limit(LoneKingAgainstKings, 30), limit(FourOrFivePieces, 60),
            limit(SixOrSevenPieces, 120), limit(LoneKingOnLongDiagonal, 10),
            limit(LoneKingAgainstTwo, 10),
        ],
        ..International::ROW
    };
    /// Frisian draughts: captures also run along rows and columns.
    Frisian = Rules {
        name: "frisian", group: Group::Regional, game_type: 40,
        straight_captures: true, king_move_limit: true, priority: &[HighestValue, ByKing],
        repetition: None, limits: &[limit(TwoKingsAgainstOne, 14)],
        dead_ending: DeadEnding::UnlessCaptureOrTrap, max_pieces: Some(24),
        ..International::ROW
    };
    /// Frisian draughts with five men a side.
    Frysk = Rules {
        name: "frysk", group: Group::Other, game_type: 97, start_rows: 0..1, ..Frisian::ROW
    };
    /// International moves; the side with no move wins.
    Antidraughts = Rules {
        name: "antidraughts", group: Group::Other, game_type: 98, goal: Goal::BeBlocked,
        limits: &[],
        ..International::ROW
    };
    /// International moves; the first king wins.
    Breakthrough = Rules {
        name: "breakthrough", group: Group::Other, game_type: 96, goal: Goal::Crown,
        repetition: None, limits: &[],
        ..International::ROW
    };
    /// Italian draughts: men cannot take kings, and four tests decide among captures.
    Italian = Rules {
        name: "italian", aliases: &[], group: Group::Regional, game_type: 22,
        board: &geometry::ITALIAN, first_mover: Color::White, men_take_kings: false,
        priority: &[MostPieces, ByKing, MostKings, KingsEarliest], repetition: Some(4),
        ..English::ROW
    };
    /// Spanish draughts: flying kings, and men that capture only forwards.
    Spanish = Rules {
        name: "spanish", aliases: &[], group: Group::Regional, game_type: 24,
        board: &geometry::IBERIAN, first_mover: Color::White, king: King::Flying,
        priority: &[MostPieces, MostKings],
        limits: &[limit(KingMoves, 40), limit(ThreeKingsOnLongDiagonal, 24)],
        ..English::ROW
    };
    /// Portuguese draughts, which has the Spanish rules.
    Portuguese = Rules {
        name: "portuguese", game_type: 28, same_moves_as: Some(Variant::Spanish), ..Spanish::ROW
    };
    /// Czech draughts: flying kings, whose captures go before a man's.
    Czech = Rules {
        name: "czech", game_type: 29, board: &geometry::SMALL, priority: &[ByKing],
        limits: &[limit(KingMoves, 30)], algebraic: true,
        ..Spanish::ROW
    };
    /// Thai draughts: eight men a side, and kings that land just behind what they take.
    Thai = Rules {
        name: "thai", game_type: 31, board: &geometry::SMALL, start_rows: 0..2,
        king: King::StopsBehind, removal: Removal::AtOnce, priority: &[],
        limits: &[limit(KingMoves, 60)], capture_sign: '-',
        ..Spanish::ROW
    };
    /// Turkish draughts, along the rows and columns of all 64 squares.
    Turkish = Rules {
        name: "turkish", game_type: 30, board: &geometry::TURKISH, start_rows: 1..3,
        removal: Removal::AtOnceWithoutTurningBack, priority: &[MostPieces],
        limits: &[limit(KingMoves, 100)], dead_ending: DeadEnding::AlsoWithMen,
        max_pieces: Some(16), algebraic: true,
        ..Spanish::ROW
    };
    /// International moves on 12x12.
    Canadian = Rules {
        name: "canadian", group: Group::Regional, game_type: 27,
        board: &geometry::CANADIAN, start_rows: 0..5, max_pieces: Some(30),
        ..International::ROW
    };
    /// Russian moves on ten files and eight ranks.
    Spantsiretti = Rules {
        name: "spantsiretti", group: Group::Other, game_type: 41, board: &geometry::OBLONG,
        limits: &[limit(KingMoves, 60)],
        ..Russian::ROW
    };
    /// Russian moves; the side with no move wins.
    Poddavki = Rules {
        name: "poddavki", group: Group::Other, goal: Goal::BeBlocked,
        limits: &[limit(KingMoves, 30)],
        ..Russian::ROW
    };
    /// English draughts in which nobody has to capture.
    Casual = Rules {
        name: "casual", aliases: &[], group: Group::Other, must_capture: false, ..English::ROW
    };
    /// Pool checkers: Russian moves, but Black starts and a man is crowned only where it stops.
    Pool = Rules {
        name: "pool", group: Group::Regional, game_type: 23, first_mover: Color::Black,
        crowns_in_passing: false, algebraic: false, capture_sign: 'x',
        limits: &[limit(KingMoves, 60), limit(ThreeKingsAgainstOne, 26)],
        ..Russian::ROW
    };
}
