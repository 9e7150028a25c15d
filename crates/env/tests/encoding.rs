//! Observations, masks and actions of every variant, against the positions and moves of the core.

use std::{collections::BTreeMap, mem::MaybeUninit, sync::Arc};

use damier_core::{Color, Game, Move, Position, Square, Variant};
use damier_env::{Actions, Batch, Encoding, Layout, Outputs, Setting, Tree, Tuning};

const GAMES: usize = 4;

fn seen(position: &Position, square: Square) -> Square {
    let variant = position.variant();
    let turned = variant.square(variant.square_count() + 1 - square.number()).unwrap();
    if position.turn() == Color::White { square } else { turned }
}

fn observation(position: &Position, planes: bool) -> Vec<f32> {
    let variant = position.variant();
    let area = usize::from(if planes {
        variant.size() * variant.height()
    } else {
        variant.square_count()
    });
    let mut cells = vec![0.0; 4 * area];
    for square in variant.squares() {
        let Some(piece) = position.piece_at(square) else { continue };
        let plane = 2 * usize::from(piece.color != position.turn()) + usize::from(piece.king);
        let square = seen(position, square);
        let (x, y) = variant.coordinates(square);
        let cell = if planes { y * variant.size() + x } else { square.number() - 1 };
        cells[plane * area + usize::from(cell)] = 1.0;
    }
    cells
}

/// The legal moves by their actions. Compact ones leave none out, and the others go by the ends.
fn labelled(encoding: &Encoding, position: &Position, compact: bool) -> BTreeMap<usize, Move> {
    let (legal, mut actions) = (position.legal_moves(), Actions::new());
    encoding.label(position, &legal, &mut actions);
    let mut moves: BTreeMap<_, _> =
        actions.into_iter().map(usize::from).zip(legal.to_vec()).collect();
    moves.retain(|&action, _| action < encoding.actions());
    if compact {
        assert_eq!(moves.len(), legal.len(), "{position:?}");
    } else {
        let squares = usize::from(position.variant().square_count());
        let index = |square| usize::from(seen(position, square).number() - 1);
        for mv in &legal {
            let found = moves[&(index(mv.from()) * squares + index(mv.to()))];
            assert_eq!((found.from(), found.to()), (mv.from(), mv.to()), "{position:?}");
        }
    }
    moves
}

/// The cells start as values that no call may leave, and the observations and masks come back.
fn shown(encoding: &Encoding, call: impl FnOnce(Outputs)) -> (Vec<f32>, Vec<u8>) {
    let mut observations = vec![MaybeUninit::new(7.0); GAMES * encoding.cells()];
    let mut masks = vec![MaybeUninit::new(7); GAMES * encoding.actions()];
    let (rewards, dones) =
        (&mut [MaybeUninit::uninit(); GAMES], &mut [MaybeUninit::uninit(); GAMES]);
    call(Outputs { observations: &mut observations, masks: &mut masks, rewards, dones });
    // SAFETY: every cell was made with a value.
    unsafe { (observations.assume_init_ref().to_vec(), masks.assume_init_ref().to_vec()) }
}

fn follow_random_games(variant: Variant, planes: bool, compact: bool) {
    let (encoding, start) = (
        Arc::new(Encoding::new(variant, Layout { planes, from_to: !compact, counts: false })),
        Position::new(variant),
    );
    let setting = Setting {
        encoding: encoding.clone(),
        starts: vec![start],
        random_plies: 0,
        max_plies: 250,
        rival: None,
    };
    let (mut batch, mut rng) =
        (Batch::new(setting, GAMES, 1).unwrap(), fastrand::Rng::with_seed(1));
    let (mut observations, mut masks) = shown(&encoding, |out| batch.reset(Some(1), out).unwrap());
    for _ in 0..250 {
        let (mut actions, mut expected) = (Vec::new(), Vec::new());
        let rows = observations.chunks(encoding.cells()).zip(masks.chunks(encoding.actions()));
        for (game, (cells, mask)) in batch.games().zip(rows) {
            let mut position = *game.position();
            assert_eq!(cells, observation(&position, planes), "{position:?}");
            let (moves, mut legal) = (labelled(&encoding, &position, compact), vec![0; mask.len()]);
            moves.keys().for_each(|&action| legal[action] = 1);
            assert_eq!(mask, legal, "{position:?}");
            let (action, mv) = rng.choice(moves).unwrap();
            position.play(mv).unwrap();
            actions.push(action as i64);
            expected.push(position);
        }
        (observations, masks) = shown(&encoding, |out| {
            for ended in batch.step(&actions, out).unwrap() {
                assert_eq!(std::mem::replace(&mut expected[ended.game], start), ended.position);
            }
        });
        assert_eq!(batch.games().map(|game| *game.position()).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_batch_shows_and_plays_what_the_core_does() {
    for &variant in Variant::ALL {
        follow_random_games(variant, false, true);
        follow_random_games(variant, true, false);
    }
}

#[test]
fn a_tree_that_is_kept_from_move_to_move_chooses_legal_moves() {
    for &variant in Variant::ALL {
        let (encoding, mut game) =
            (Arc::new(Encoding::new(variant, Layout::default())), Game::new(variant));
        let mut tree = Tree::new(encoding, &game, Tuning::default(), 1);
        while game.outcome().is_none() && game.history().count() < 150 {
            tree.begin(&game, 6);
            assert!(!tree.play_out(7));
            game.play(tree.best().unwrap()).unwrap();
        }
    }
}
