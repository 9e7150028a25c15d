//! Every way to win, and every draw at the ply before and at the ply itself.

mod support;

use damier_core::{Color, Game, Move, Position, Reason, draw::Counters, raw::RawGame};
use support::position;

fn played(mut game: Game, moves: &str) -> Game {
    for text in moves.split_whitespace() {
        game.play(game.parse_move(text).unwrap()).unwrap();
    }
    game
}

fn game(variant: &str, fen: &str, moves: &str) -> Game {
    played(position(variant, fen).into(), moves)
}

fn result(game: &Game) -> Option<(Option<Color>, Reason)> {
    game.outcome().map(|outcome| (outcome.winner(), outcome.reason()))
}

/// Decides which moves a wandering game may make, given its ply.
type Filter = fn(usize, &Position, Move) -> bool;

fn king_moves(_: usize, position: &Position, mv: Move) -> bool {
    position.piece_at(mv.from()).unwrap().king
}

fn kings_or_sideways(ply: usize, position: &Position, mv: Move) -> bool {
    king_moves(ply, position, mv) || mv.from().number().abs_diff(mv.to().number()) == 1
}

/// A man's move every twentieth ply, so that the count of king moves never runs out.
fn with_man_moves(ply: usize, position: &Position, mv: Move) -> bool {
    king_moves(ply, position, mv) != (ply % 20 == 10)
}

fn on_long_diagonal(mv: Move) -> bool {
    [29, 25, 22, 18, 15, 11, 8, 4].contains(&mv.to().number())
}

fn off_diagonal(ply: usize, position: &Position, mv: Move) -> bool {
    king_moves(ply, position, mv) && !on_long_diagonal(mv)
}

fn black_on_diagonal(ply: usize, position: &Position, mv: Move) -> bool {
    king_moves(ply, position, mv) && on_long_diagonal(mv) == (position.turn() == Color::Black)
}

/// Plays on without capture, crowning or repetition until the game ends or has `plies` plies.
/// It takes moves back where it must, and never stops at a move limit by choice.
fn wander(game: &mut Game, plies: usize, allowed: Filter, rng: &mut fastrand::Rng) -> bool {
    if game.history().len() == plies || game.outcome().is_some() {
        return game.history().len() == plies
            || game.outcome().unwrap().reason() == Reason::MoveLimit;
    }
    let mut moves = game.legal_moves().to_vec();
    rng.shuffle(&mut moves);
    for mv in moves {
        if !mv.is_capture() && !mv.crowns() && allowed(game.history().len(), game.position(), mv) {
            game.play(mv).unwrap();
            let quiet = game.position().legal_moves().first().is_some_and(|mv| !mv.is_capture());
            if quiet && game.repetitions() < 3 && wander(game, plies, allowed, rng) {
                return true;
            }
            game.undo();
        }
    }
    false
}

fn assert_drawn_at(mut game: Game, plies: usize, allowed: Filter) {
    let start = *game.start();
    assert!(wander(&mut game, plies, allowed, &mut fastrand::Rng::with_seed(1)), "{start:?}");
    assert_eq!(game.history().len(), plies, "{start:?}");
    assert_eq!(result(&game), Some((None, Reason::MoveLimit)), "{start:?}");
    assert!(game.legal_moves().is_empty());
    game.undo();
    assert_eq!((result(&game), game.plies_until_draw()), (None, Some(1)), "{start:?}");
}

#[test]
fn each_count_draws_at_its_ply_and_not_before() {
    let table: &[(&str, &str, usize, Filter)] = &[
        ("checkers", "B:WK30,K31:BK1,K2", 80, king_moves),
        ("english", "B:WK30,K31:BK1,K2", 80, king_moves),
        ("international", "W:WK47,K48:BK2,K3", 50, king_moves),
        ("international", "W:WK47,49,50:BK2", 32, with_man_moves),
        ("international", "W:WK47,50:BK2", 10, |_, _, _| true),
        ("international", "W:WK47:BK2", 10, king_moves),
        ("russian", "W:WK30,21,28,32:BK1,5,12,3", 30, king_moves),
        ("brazilian", "W:WK30,K31:BK1,K2", 30, king_moves),
        ("russian", "W:WK30,K31,K21,32:BK1", 30, with_man_moves),
        ("russian", "W:WK30,31,32:BK1,5", 60, with_man_moves),
        ("brazilian", "W:WK21,30,31,32:BK1,5", 120, with_man_moves),
        ("russian", "W:WK30,31,32:BK4", 10, black_on_diagonal),
        ("russian", "W:WK30,31,32:BK1", 30, off_diagonal),
        ("russian", "W:WK30,32:BK1", 10, |_, _, _| true),
        ("frisian", "W:WK47,K48:BK1", 14, king_moves),
        ("frysk", "W:WK47,K48:BK1", 14, king_moves),
        ("italian", "W:WK30,K31:BK1,K2", 80, king_moves),
        ("casual", "B:WK30,K31:BK1,K2", 80, king_moves),
        ("spanish", "W:WK2,K3:BK30,K31", 40, king_moves),
        ("spanish", "W:WK1,K2,K3:BK29", 24, king_moves),
        ("portuguese", "W:WK1,K2,K3:BK29", 24, king_moves),
        ("czech", "W:WK30,K31:BK1,K2", 30, king_moves),
        ("thai", "W:WK30,K31:BK1,K2", 60, king_moves),
        ("turkish", "W:WK64,50:BK1,15", 100, kings_or_sideways),
        ("canadian", "W:WK68,K69:BK2,K3", 50, king_moves),
        ("canadian", "W:WK68,71,72:BK2", 32, with_man_moves),
        ("canadian", "W:WK68,72:BK2", 10, |_, _, _| true),
        ("spantsiretti", "W:WK38,K39,K40:BK1", 60, king_moves),
        ("poddavki", "W:WK30,32:BK1", 30, king_moves),
        ("pool", "B:WK30,K31:BK1,K2", 60, king_moves),
        ("pool", "B:WK30,K31,K32:BK1", 26, king_moves),
    ];
    for &(variant, fen, plies, allowed) in table {
        assert_drawn_at(game(variant, fen, ""), plies, allowed);
    }
}

#[test]
fn a_mans_move_restarts_the_count_of_king_moves() {
    let one_man_move: Filter = |ply, position, mv| king_moves(ply, position, mv) != (ply == 20);
    assert_drawn_at(game("international", "W:WK47,K48,50:BK2,K3", ""), 21 + 50, one_man_move);
}

#[test]
fn in_turkish_only_a_step_forward_restarts_it() {
    let left = |moves| game("turkish", "W:WK64,50:BK1,15", moves).plies_until_draw();
    assert_eq!([left("b2-c2"), left("b2-c2 g7-g6")], [Some(99), Some(100)]);
}

#[test]
fn a_material_count_starts_after_the_move_that_brings_the_material_about() {
    assert_drawn_at(game("international", "W:W6,50:BK3", "6-1"), 1 + 10, king_moves);
}

#[test]
fn the_count_for_three_pieces_runs_on_when_they_become_two() {
    let mut long = game("international", "W:WK47,36,49:BK3", "");
    assert!(wander(&mut long, 26, king_moves, &mut fastrand::Rng::with_seed(1)));
    let late = Game::resume(position("international", "B:WK47,14,49:BK3"), long.counters());
    assert_eq!(played(late, "3x25").plies_until_draw(), Some(32 - 27));
    assert_eq!(game("international", "B:WK47,14,49:BK3", "3x25").plies_until_draw(), Some(10));
}

#[test]
fn leaving_the_long_diagonal_restarts_its_count() {
    let on = game("russian", "W:WK30,31,32:BK4", "32-28 4-8 28-24");
    assert_eq!(on.plies_until_draw(), Some(7));
    assert_eq!(played(on, "8-3").plies_until_draw(), Some(10));
}

#[test]
fn the_third_occurrence_draws_where_the_variant_says_so() {
    let table = [
        ("english", "W:WK29,K30:BK1,K2", "29-25 1-5 25-29 5-1", true),
        ("checkers", "W:WK29,K30:BK1,K2", "29-25 1-5 25-29 5-1", false),
        ("russian", "W:WK29,K31:BK1,K2", "29-25 1-5 25-29 5-1", true),
        ("brazilian", "W:WK29,K31:BK1,K2", "29-25 1-5 25-29 5-1", true),
        ("international", "W:WK47,K48:BK1,K2", "47-41 1-6 41-47 6-1", true),
        ("antidraughts", "W:WK47,K48:BK1,K2", "47-41 1-6 41-47 6-1", true),
        ("frisian", "W:WK47,K48:BK4,K5", "47-42 4-9 42-47 9-4", false),
        ("spanish", "W:WK2,K3:BK30,K31", "2-5 30-26 5-2 26-30", true),
        ("portuguese", "W:WK2,K3:BK30,K31", "2-5 30-26 5-2 26-30", true),
        ("czech", "W:WK29,K31:BK1,K2", "29-25 1-5 25-29 5-1", true),
        ("thai", "W:WK29,K31:BK1,K2", "29-25 1-5 25-29 5-1", true),
        ("poddavki", "W:WK29,K31:BK1,K2", "29-25 1-5 25-29 5-1", true),
        ("casual", "W:WK29,K30:BK1,K2", "29-25 1-5 25-29 5-1", true),
        ("spantsiretti", "W:WK36,K38:BK1,K2", "36-31 1-6 31-36 6-1", true),
        ("canadian", "W:WK68,K69:BK1,K2", "68-61 1-7 61-68 7-1", true),
        ("turkish", "W:W49,56:B9,16", "a2-b2 a7-b7 b2-a2 b7-a7", true),
        ("italian", "W:WK29,K30:BK1,K2", "29-25 1-5 25-29 5-1", false),
    ];
    for (variant, fen, cycle, draws) in table {
        let mut game = game(variant, fen, &format!("{cycle} {cycle}"));
        assert_eq!(result(&game), draws.then_some((None, Reason::Repetition)), "{variant}");
        game.undo();
        assert_eq!(result(&game), None, "{variant}");
    }
}

#[test]
fn king_against_king() {
    let dead = Some((None, Reason::InsufficientMaterial));
    assert_eq!(result(&game("checkers", "B:WK18,K29:BK15", "")), None);
    assert_eq!(result(&game("checkers", "B:WK18,K32:BK15", "15x22")), dead);
    assert_eq!(result(&game("checkers", "B:WK18:BK15", "")), None);
    assert_eq!(result(&game("english", "B:WK30:BK1", "")), None);
    assert_eq!(result(&game("frisian", "W:WK47:BK1", "")), dead);
    assert_eq!(result(&game("frisian", "W:WK46:BK28", "")), None, "White can capture");
    assert_eq!(result(&game("frisian", "W:WK46:BK5", "")), None, "White is trapped");
}

#[test]
fn outcomes_have_their_reasons() {
    let table = [
        ("international", "W:W28:B23", "28x19", "White wins: Black has no moves"),
        ("english", "W:W29:B22,25", "", "Black wins: White has no moves"),
        ("antidraughts", "W:W28:B23", "28x19", "Black wins: Black has no moves"),
        ("breakthrough", "W:W6:B40", "6-1", "White wins: White crowned a man"),
        ("turkish", "W:W36:B28,16", "d4xd6", "Draw: one piece against one"),
        ("frisian", "W:WK47:BK1", "", "Draw: one king against one"),
    ];
    for (variant, fen, moves, sentence) in table {
        assert_eq!(game(variant, fen, moves).outcome().unwrap().to_string(), sentence);
    }
    assert_eq!(result(&game("breakthrough", "W:W11:B7,8,30", "11x13")), None);
}

#[test]
fn a_win_outranks_a_draw_on_the_same_ply() {
    let mut counters = Counters::default();
    counters.king_moves = 79;
    let game = played(Game::resume(position("english", "W:WK27:B28"), counters), "27-32");
    assert_eq!(result(&game), Some((Some(Color::White), Reason::NoMoves)));
}

#[test]
fn in_italian_it_is_the_fourth_occurrence() {
    let mut game = game("italian", "W:WK29,K30:BK1,K2", &"29-25 1-5 25-29 5-1 ".repeat(3));
    assert_eq!(result(&game), Some((None, Reason::Repetition)));
    assert_eq!(game.outcome().unwrap().to_string(), "Draw: the same position stood four times");
    game.undo();
    assert_eq!(result(&game), None);
}

#[test]
fn the_spanish_count_begins_when_a_king_reaches_the_long_diagonal_and_runs_on() {
    let off = game("spanish", "W:WK2,K3,K4:BK30", "");
    assert_eq!(off.plies_until_draw(), Some(40));
    let on = played(off, "2-5");
    assert_eq!(on.plies_until_draw(), Some(24));
    assert_eq!(played(on, "30-26 5-2").plies_until_draw(), Some(22));
}

#[test]
fn one_turkish_piece_each_is_a_draw_unless_a_capture_is_pending() {
    let before = game("turkish", "W:W36:B28,16", "");
    assert_eq!(result(&before), None);
    assert_eq!(result(&played(before, "d4xd6")), Some((None, Reason::InsufficientMaterial)));
    assert_eq!(result(&game("turkish", "W:W36:B28", "")), None);
}

#[test]
fn in_poddavki_the_side_without_a_move_wins() {
    let over = game("poddavki", "W:W22:B18", "22x15");
    assert_eq!(result(&over), Some((Some(Color::Black), Reason::NoMoves)));
}
