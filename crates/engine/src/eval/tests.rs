//! Every kernel that this processor can run, against the sums written out in floating point.

use damier_core::{Game, Variant, rules, with_bits};

use super::{shape::Shape, *};

fn random_weights(variant: Variant, shape: Shape, rng: &mut fastrand::Rng) -> Weights {
    let mut values = Vec::new();
    for (tensor, size) in
        shape.tensors(rules::of(variant).board).iter().zip([40, 200, 60, 200, 60, 0])
    {
        values.extend(tensor.range.clone().map(|_| rng.i16(-size..=size)));
    }
    Weights::new(variant, shape, 100, values)
}

fn network_in_floats(weights: &Weights, position: &Position) -> f32 {
    let (rules, Shape { hidden, layer, buckets }) = (rules::of(weights.variant()), weights.shape());
    let [input, bias, layer_weights, layer_bias, output, _] =
        weights.shape().tensors(rules.board).map(|tensor| {
            let values = weights.values()[tensor.range].iter();
            values.map(|&value| f32::from(value) / f32::from(tensor.unit)).collect::<Vec<_>>()
        });
    let squares = rules.board.squares_of(rules.board.all::<u128>());
    let pieces: Vec<_> =
        squares.filter_map(|at| Some((at.number(), position.piece_at(at)?))).collect();
    let bucket =
        usize::from(Phase::of(pieces.len(), rules.pieces_at_start().into(), buckets).bucket);
    let neuron = |view: usize, at: usize| {
        let viewer = if view == 0 { position.turn() } else { !position.turn() };
        let sum = pieces.iter().map(|&(number, piece)| {
            let seen =
                if viewer == Color::White { number - 1 } else { rules.board.squares - number };
            let kind = usize::from(piece.color != viewer) + 2 * usize::from(piece.king);
            input[(usize::from(seen) * 4 + kind) * hidden + at]
        });
        (bias[at] + sum.sum::<f32>()).clamp(0.0, 1.0)
    };
    let last: Vec<f32> = if layer == 0 {
        (0..2 * hidden).map(|at| neuron(at / hidden, at % hidden).powi(2)).collect()
    } else {
        let products: Vec<_> = (0..hidden)
            .map(|at| neuron(at % 2, at / 2) * neuron(at % 2, (hidden + at) / 2))
            .collect();
        let second = |at: usize| {
            let sum = (0..hidden)
                .map(|from| products[from] * layer_weights[(bucket * hidden + from) * layer + at]);
            (layer_bias[bucket * layer + at] + sum.sum::<f32>()).clamp(0.0, 1.0)
        };
        (0..layer).map(second).chain((0..layer).map(|at| second(at).powi(2))).collect()
    };
    last.iter().zip(&output[bucket * last.len()..]).map(|(neuron, weight)| neuron * weight).sum()
}

#[test]
fn every_kernel_gives_the_same_sums_for_every_shape() {
    let mut rng = fastrand::Rng::with_seed(1);
    let shapes =
        [64, 128, 256].into_iter().flat_map(|hidden| [0, 16, 32].map(|layer| (hidden, layer)));
    let variants = [Variant::International, Variant::Spanish, Variant::Canadian, Variant::Turkish];
    for ((hidden, layer), variant) in shapes.zip(variants.into_iter().cycle()) {
        let shape = Shape::new(hidden, layer, rng.usize(1..=16)).unwrap();
        let (weights, mut game) = (random_weights(variant, shape, &mut rng), Game::new(variant));
        with_bits!(rules::of(variant).board, B => {
            let mut all: Vec<_> = (0..).map_while(|rank| Evaluator::<B>::with_kernel(&weights, rank)).collect();
            while let Some(&mv) = rng.choice(game.legal_moves().iter()) {
                let sums: Vec<_> = all.iter_mut().map(|one| one.log_odds(game.position())).collect();
                assert!(sums.iter().all(|&sum| sum == sums[0]), "{shape}: {sums:?}");
                let exact = network_in_floats(&weights, game.position());
                let rounded = sums[0] as f32 / f32::from(TERM_UNIT);
                assert!((exact - rounded).abs() < 0.06, "{shape}: {exact} {rounded}");
                game.play_unchecked(mv);
            }
        });
    }
}
