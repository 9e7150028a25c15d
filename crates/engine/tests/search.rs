//! The search against a plain minimax, and its limits.

use std::time::Duration;

use damier_core::{Color, Game, Position, Variant, raw::RawPosition};
use damier_engine::{Analysis, Engine, Limits, Observer, evaluate, score};

fn analyse(variant: Variant, fen: &str, limits: Limits) -> Option<Analysis> {
    Engine::new(1).search(&Position::from_fen(variant, fen).unwrap().into(), limits, &mut ())
}

struct Impatient;

impl Observer for Impatient {
    fn interrupts(&mut self) -> bool {
        true
    }
}

/// The value of a game by the rules alone: exact for a win within `depth` plies, else 0.
fn minimax(game: &mut Game, depth: u32, ply: i32) -> i32 {
    if let Some(outcome) = game.outcome() {
        let sign = |winner: Color| if winner == game.position().turn() { 1 } else { -1 };
        return outcome.winner().map_or(0, |winner| sign(winner) * (score::WIN - ply));
    }
    let moves = if depth == 0 { Default::default() } else { game.legal_moves() };
    let values = moves.iter().map(|&mv| {
        game.play_unchecked(mv);
        let value = -minimax(game, depth - 1, ply + 1);
        game.undo();
        value
    });
    values.max().unwrap_or(0)
}

#[test]
fn short_wins_and_losses_are_found_at_their_true_distance() {
    let mut rng = fastrand::Rng::with_seed(3);
    for &variant in Variant::ALL {
        let mut found = 0;
        while found < 10 {
            let mut game = Game::new(variant);
            while let Some(&mv) = rng.choice(game.legal_moves().iter()) {
                game.play_unchecked(mv);
            }
            (0..rng.u32(1..=4)).for_each(|_| _ = game.undo());
            let mut game = Game::from(*game.position());
            let expected = minimax(&mut game, 4, 0);
            if expected != 0 {
                let analysis = Engine::new(1).search(&game, Limits::depth(4), &mut ()).unwrap();
                assert_eq!(analysis.score, expected, "{:?}", game.position());
                analysis.line.iter().for_each(|&mv| game.play(mv).unwrap());
                found += 1;
            }
        }
    }
}

#[test]
fn captures_are_searched_past_the_depth() {
    // 28-23 walks into 19x28, which a search of one ply sees only by following the capture.
    let analysis = analyse(Variant::International, "W:W28:B19,1", Limits::depth(1)).unwrap();
    assert_eq!(analysis.best().to_string(), "28-22");
}

#[test]
fn a_finished_position_has_no_analysis() {
    assert!(analyse(Variant::English, "B:W19:B", Limits::depth(3)).is_none());
}

#[test]
fn the_evaluation_is_the_same_for_both_colours_and_rewards_advancing() {
    let value = |fen| evaluate(&Position::from_fen(Variant::International, fen).unwrap());
    assert_eq!(value("W:W32,K40,46:B7,19"), value("B:W44,32:B19,K11,5"));
    assert!(value("W:W43:B5") < value("W:W28:B5") && value("W:W28:B5") < value("W:W8:B5"));
}

#[test]
fn every_limit_ends_a_search_with_a_legal_move() {
    let game = Game::new(Variant::International);
    let nodes = Limits { nodes: Some(5_000), ..Limits::default() };
    let time = Limits { time: Some(Duration::ZERO), ..Limits::default() };
    let searches = [
        Engine::new(1).search(&game, nodes, &mut ()),
        Engine::new(2).search(&game, time, &mut ()),
        Engine::new(2).search(&game, Limits::default(), &mut Impatient),
    ];
    for analysis in searches.map(Option::unwrap) {
        assert!(game.legal_moves().contains(&analysis.best()) && analysis.depth < 10);
    }
}

#[test]
fn a_new_game_forgets_earlier_searches() {
    let game = Game::new(Variant::English);
    let mut engine = Engine::new(1);
    let mut run = || {
        engine.new_game(7);
        let analysis = engine.search(&game, Limits::depth(9), &mut ()).unwrap();
        (analysis.line, analysis.score, analysis.nodes)
    };
    assert_eq!(run(), run());
}

#[test]
fn a_search_looks_at_its_limits_after_each_position_with_very_many_routes() {
    // Black has plain moves only, and after each White's kings have very many ways to capture.
    let fen = "B:WK46:B3,7,9,12,14,15,16,18,21,22,23,24,27,29,34,36,37,38,40,43,K47,K49";
    let game = Game::from(Position::from_fen(Variant::Frisian, fen).unwrap());
    assert!(game.legal_moves().len() > 10);
    let time = Limits { time: Some(Duration::ZERO), ..Limits::default() };
    let searches = [
        Engine::new(1).search(&game, time, &mut ()),
        Engine::new(1).search(&game, Limits::default(), &mut Impatient),
    ];
    for analysis in searches.map(Option::unwrap) {
        assert!(game.legal_moves().contains(&analysis.best()));
        // The first reply, and a glance at each of its captures on the way out.
        assert!(analysis.depth == 0 && analysis.nodes < 100, "{analysis:?}");
    }
}

/// Counts pieces alone, so that a score follows from the rules.
struct Counting;

impl Observer for Counting {
    fn evaluates(&self) -> bool {
        true
    }

    fn evaluate(&mut self, position: &Position) -> i32 {
        let pieces = |color| position.census(color).iter().sum::<u32>() as i32;
        100 * (pieces(position.turn()) - pieces(!position.turn()))
    }
}

#[test]
fn a_capture_that_may_be_declined_is_not_forced_past_the_depth() {
    // 23-18 offers one man. Black's 14x23 would lose two to 27x18x11.
    let score = |variant| {
        let position =
            Position::from_fen(variant, "W:W22,23,25,26,27,29,30,31,32:B1,2,3,4,5,6,14,15,16")
                .unwrap();
        Engine::new(1).search(&position.into(), Limits::depth(1), &mut Counting).unwrap().score
    };
    assert_eq!(score(Variant::English), 100);
    assert_eq!(score(Variant::Casual), 0);
}

#[test]
fn a_repetition_is_seen_across_the_sideways_steps_of_turkish_men() {
    let mut game = Game::from(Position::from_fen(Variant::Turkish, "W:Wa3:Bh6,h7,g7").unwrap());
    for text in ["a3-b3", "h6-g6", "b3-a3", "g6-h6"] {
        game.play(game.position().parse_move(text).unwrap()).unwrap();
    }
    let analysis = Engine::new(1).search(&game, Limits::depth(1), &mut Counting).unwrap();
    assert_eq!(
        (analysis.score, analysis.best()),
        (0, game.position().parse_move("a3-b3").unwrap())
    );
}

/// `scripts/test platforms crates` runs this without optimisation too, where frames are largest.
#[test]
fn a_search_fits_in_a_small_stack() {
    for variant in [Variant::English, Variant::Frisian, Variant::Turkish, Variant::Canadian] {
        let (mut engine, game) = (Engine::new(1), Game::from(Position::new(variant)));
        let search = move || engine.search(&game, Limits::depth(10), &mut ()).unwrap().depth;
        let thread = std::thread::Builder::new().stack_size(512 << 10).spawn(search);
        assert_eq!(thread.unwrap().join().unwrap(), 10);
    }
}
