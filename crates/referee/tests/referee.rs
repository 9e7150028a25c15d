//! The referee, handed actions and time directly.

use std::time::Duration;

use damier_core::{Color, Game, Outcome, Position, Reason, Variant};
use damier_referee::{
    Action, Referee, Refusal,
    clock::{TimeControl, parse_clock},
    default_max_plies,
};

fn play(referee: &mut Referee, text: &str) {
    let mv = referee.position().parse_move(text).unwrap();
    referee.act(referee.position().turn(), Action::Move(mv)).unwrap();
}

fn checkers(time: TimeControl) -> Referee {
    Referee::new(Game::new(Variant::Checkers), time, None)
}

#[test]
fn only_games_that_can_last_for_ever_have_a_default_limit() {
    let limited: Vec<_> =
        Variant::ALL.iter().filter(|&&v| default_max_plies(v).is_some()).collect();
    assert_eq!(limited, [&Variant::Frisian, &Variant::Frysk]);
    let kings = Position::from_fen(Variant::Frisian, "W:WK47,K48:BK4,K5").unwrap();
    let mut referee = Referee::new(kings.into(), TimeControl::Unlimited, None);
    for text in ["47-42", "4-9", "42-47", "9-4"].iter().cycle().take(1000) {
        play(&mut referee, text);
    }
    assert_eq!(referee.outcome(), Some(Outcome::draw(Reason::MaxPlies)));
}

#[test]
fn refused_actions_change_nothing() {
    let mut referee = checkers(TimeControl::Unlimited);
    let mv = referee.position().parse_move("11-15").unwrap();
    assert_eq!(referee.act(Color::White, Action::Move(mv)), Err(Refusal::NotYourTurn));
    play(&mut referee, "11-15");
    assert!(matches!(referee.act(Color::White, Action::Move(mv)), Err(Refusal::Move(_))));
    assert_eq!(referee.act(Color::White, Action::TakeBack(1)), Err(Refusal::NoTakeBack));
    referee.act(Color::Black, Action::Resign).unwrap();
    assert_eq!(referee.act(Color::White, Action::Resign), Err(Refusal::GameOver));
    assert_eq!(referee.outcome(), Some(Outcome::loss(Color::Black, Reason::Resignation)));
    assert_eq!(referee.game().history().len(), 1);
}

#[test]
fn a_clock_is_strict_and_charges_the_mover_alone() {
    let ms = Duration::from_millis;
    let mut referee = checkers(parse_clock("1s+100ms").unwrap());
    referee.charge(ms(400));
    play(&mut referee, "11-15");
    assert_eq!(
        (referee.clock(Color::Black), referee.clock(Color::White)),
        (Some(ms(700)), Some(ms(1000)))
    );
    referee.charge(ms(999));
    assert_eq!(referee.outcome(), None);
    referee.charge(ms(1));
    assert_eq!(referee.outcome(), Some(Outcome::loss(Color::White, Reason::Time)));
}

#[test]
fn a_move_time_forgives_a_second_on_every_move() {
    let ms = Duration::from_millis;
    let mut referee = checkers(TimeControl::MoveTime(ms(100)));
    for text in ["11-15", "22-18", "15x22"] {
        referee.charge(ms(1099));
        play(&mut referee, text);
    }
    referee.charge(ms(1101));
    assert_eq!(referee.outcome(), Some(Outcome::loss(Color::White, Reason::Time)));
}
