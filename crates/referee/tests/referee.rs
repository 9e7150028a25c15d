//! The referee, handed actions and time directly.

use std::time::Duration;

use damier_core::{Color, Game, Outcome, Position, Reason, Variant};
use damier_referee::{
    Action, MoveReport, Referee, Refusal, adjudication,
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

#[test]
fn clocks_are_read_as_players_write_them() {
    let table = [
        ("5+3", "5m+3s"),
        (" 0.5 + 0 ", "30s"),
        ("40/5m", "40/5m"),
        ("40/90+30", "40/1h 30m+30s"),
        ("10S+100ms", "10s+100ms"),
        ("5m+0", "5m"),
    ];
    for (text, meaning) in table {
        let clock = parse_clock(text).unwrap();
        assert_eq!((clock.to_string().as_str(), parse_clock(meaning)), (meaning, Ok(clock)));
    }
    for text in ["5", "10+100ms", "5m+3", "0+1", "0/5m", "40/", "-5+3", "1e3+0", "99999999+0"] {
        assert!(parse_clock(text).unwrap_err().to_string().contains("5+3"), "{text}");
    }
}

#[test]
fn a_new_period_adds_its_time_to_what_is_left() {
    let mut referee = checkers(parse_clock("2/10s").unwrap());
    let mut clocks = Vec::new();
    for text in ["9-13", "24-20", "5-9", "28-24", "1-5"] {
        let mover = referee.position().turn();
        let to_go = referee.moves_to_go().unwrap();
        referee.charge(Duration::from_secs(3));
        play(&mut referee, text);
        clocks.push((to_go, referee.clock(mover).unwrap().as_secs()));
    }
    assert_eq!(clocks, [(2, 7), (2, 7), (1, 14), (1, 14), (2, 11)]);
}

#[test]
fn a_game_is_adjudicated_only_when_both_sides_agree() {
    let kings = Position::from_fen(Variant::Frisian, "W:WK47,K48:BK4,K5").unwrap();
    let verdict = |plies: usize, scores: [Option<i32>; 2]| {
        let mut game = Game::from(kings);
        for text in ["47-42", "4-9", "42-47", "9-4"].iter().cycle().take(plies) {
            game.play(game.parse_move(text).unwrap()).unwrap();
        }
        let turn = |ply: usize| MoveReport { score: scores[ply % 2], ..MoveReport::default() };
        let turns: Vec<_> = (0..plies).map(turn).collect();
        adjudication::by_scores(&game, &turns).map(Outcome::winner)
    };
    for plies in [8, 9] {
        assert_eq!(verdict(plies, [Some(300), Some(-300)]), Some(Some(Color::White)));
        assert_eq!(verdict(plies, [Some(-900), Some(29_990)]), Some(Some(Color::Black)));
    }
    assert_eq!(verdict(7, [Some(300), Some(-300)]), None);
    for scores in
        [[Some(300), Some(-299)], [Some(300), Some(300)], [Some(300), None], [Some(0), None]]
    {
        assert_eq!(verdict(90, scores), None);
    }
    assert_eq!([79, 80].map(|plies| verdict(plies, [Some(10), Some(0)])), [None, Some(None)]);
}
