//! Each variant as data, and the switch from a run-time variant to code compiled for it.

use crate::{
    Color, Variant,
    draw::{Count, DeadEnding, Limit},
    layout::{Board, LARGE, SMALL},
};

/// Which captures may be chosen where there are several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// Any.
    Free,
    /// Those that take most pieces.
    MostPieces,
    /// Those of highest value, and among them a king's before a man's.
    HighestValue,
}

/// How a game is won.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Leave the opponent without a move.
    Block,
    /// Be left without a move.
    BeBlocked,
    /// Crown a man, or leave the opponent without a move.
    Crown,
}

/// All that tells one variant from another. `docs/rules.md` gives the sources.
#[derive(Debug)]
pub struct Rules {
    /// The variant's name.
    pub name: &'static str,
    /// Other names that are accepted for it.
    pub aliases: &'static [&'static str],
    /// Its number in PDN's `GameType` tag.
    pub game_type: u8,
    /// The board.
    pub board: &'static Board,
    /// Rows that each side fills at the start.
    pub start_rows: usize,
    /// The side that starts.
    pub first_mover: Color,
    /// Whether men capture backwards too.
    pub men_capture_back: bool,
    /// Whether kings move and capture at any distance.
    pub flying_kings: bool,
    /// Whether captures also run along rows and columns.
    pub straight_captures: bool,
    /// Whether a man that reaches the far row in mid-capture goes on as a king.
    pub crowns_in_passing: bool,
    /// Whether a side that has a man may move one king only three times in a row.
    pub king_move_limit: bool,
    /// The choice among captures.
    pub priority: Priority,
    /// How a game is won.
    pub goal: Goal,
    /// Whether the third occurrence of a position is a draw.
    pub repetition: bool,
    /// The draws by a count of plies.
    pub limits: &'static [Limit],
    /// The draw of one king against one.
    pub dead_ending: DeadEnding,
    /// Whether squares are usually written `c3`, not `22`.
    pub algebraic: bool,
    /// What is usually written between the squares of a capture.
    pub capture_sign: char,
}

impl Rules {
    /// Whether no rule ends a game in which kings just move about.
    pub fn can_last_for_ever(&self) -> bool {
        self.goal != Goal::Crown
            && !self.repetition
            && self.limits.iter().all(|limit| limit.count != Count::KingMoves)
    }
}

const fn limit(count: Count, plies: u16) -> Limit {
    Limit { count, plies }
}

const ENGLISH: Rules = Rules {
    name: "english",
    aliases: &["american"],
    game_type: 21,
    board: &SMALL,
    start_rows: 3,
    first_mover: Color::Black,
    men_capture_back: false,
    flying_kings: false,
    straight_captures: false,
    crowns_in_passing: false,
    king_move_limit: false,
    priority: Priority::Free,
    goal: Goal::Block,
    repetition: true,
    limits: &[limit(Count::KingMoves, 80)],
    dead_ending: DeadEnding::PlayOn,
    algebraic: false,
    capture_sign: 'x',
};

const CHECKERS: Rules = Rules {
    name: "checkers",
    aliases: &[],
    repetition: false,
    dead_ending: DeadEnding::UnlessCapture,
    ..ENGLISH
};

const INTERNATIONAL: Rules = Rules {
    name: "international",
    aliases: &[],
    game_type: 20,
    board: &LARGE,
    start_rows: 4,
    first_mover: Color::White,
    men_capture_back: true,
    flying_kings: true,
    priority: Priority::MostPieces,
    limits: &[
        limit(Count::KingMoves, 50),
        limit(Count::LoneKingAgainstThree, 32),
        limit(Count::LoneKingAgainstTwo, 10),
    ],
    ..ENGLISH
};

const BRAZILIAN: Rules = Rules {
    name: "brazilian",
    game_type: 26,
    board: &SMALL,
    start_rows: 3,
    limits: &[
        limit(Count::KingMoves, 30),
        limit(Count::LoneKingAgainstKings, 30),
        limit(Count::FourOrFivePieces, 60),
        limit(Count::SixOrSevenPieces, 120),
        limit(Count::LoneKingOnLongDiagonal, 10),
        limit(Count::LoneKingAgainstTwo, 10),
    ],
    algebraic: true,
    ..INTERNATIONAL
};

const RUSSIAN: Rules = Rules {
    name: "russian",
    game_type: 25,
    crowns_in_passing: true,
    priority: Priority::Free,
    capture_sign: ':',
    ..BRAZILIAN
};

const FRISIAN: Rules = Rules {
    name: "frisian",
    game_type: 40,
    straight_captures: true,
    king_move_limit: true,
    priority: Priority::HighestValue,
    repetition: false,
    limits: &[limit(Count::TwoKingsAgainstOne, 14)],
    dead_ending: DeadEnding::UnlessCaptureOrTrap,
    ..INTERNATIONAL
};

const FRYSK: Rules = Rules { name: "frysk", game_type: 97, start_rows: 1, ..FRISIAN };

const ANTIDRAUGHTS: Rules = Rules {
    name: "antidraughts",
    game_type: 98,
    goal: Goal::BeBlocked,
    limits: &[],
    ..INTERNATIONAL
};

const BREAKTHROUGH: Rules = Rules {
    name: "breakthrough",
    game_type: 96,
    goal: Goal::Crown,
    repetition: false,
    limits: &[],
    ..INTERNATIONAL
};

/// A variant known at compile time. Code that is generic over it has its rules folded in.
pub trait Spec: 'static {
    /// The variant.
    const VARIANT: Variant;
    /// Its rules.
    const RULES: &'static Rules;
}

macro_rules! specs {
    ($($variant:ident = $rules:ident),*) => {
        $(
            #[doc = concat!("[`Variant::", stringify!($variant), "`] at compile time.")]
            #[derive(Debug)]
            pub struct $variant;

            impl Spec for $variant {
                const VARIANT: Variant = Variant::$variant;
                const RULES: &'static Rules = &$rules;
            }
        )*

        /// The rules of a variant.
        #[inline]
        pub fn of(variant: Variant) -> &'static Rules {
            match variant {
                $(Variant::$variant => &$rules,)*
            }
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

specs!(
    Checkers = CHECKERS,
    English = ENGLISH,
    International = INTERNATIONAL,
    Russian = RUSSIAN,
    Brazilian = BRAZILIAN,
    Frisian = FRISIAN,
    Frysk = FRYSK,
    Antidraughts = ANTIDRAUGHTS,
    Breakthrough = BREAKTHROUGH
);
