//! The messages of DamExchange.

use damier_core::{Color, Position, Variant};
use damier_wire::dxp::{Message, NumberedMove, ParseError, Request};

#[test]
fn messages_are_written_as_they_are_read() {
    let name = format!("{:32}", "Some Program");
    let (request, answer) = (format!("R01{name}Z015075A"), format!("A{name}2"));
    for text in
        [&request, &answer, "M0012061100", "M00003212021828", "E31", "Chello", "B012Z", "K1"]
    {
        assert_eq!(text.parse::<Message>().unwrap().to_string(), text);
    }
    let Ok(Message::Request(request)) = request.parse() else { panic!("no request") };
    assert_eq!((request.follower, request.minutes, request.moves), (Color::Black, 15, 75));
}

#[test]
fn text_that_is_no_message_is_refused() {
    for text in [
        "",
        "X",
        "M",
        "M001206110",
        "M0012061101",
        "M001206110023",
        "M+012061100",
        "Mé12061100",
        "E4 ",
        "E02",
        "A",
        "Aé",
        "B01W",
        "R01short",
    ] {
        assert!(matches!(text.parse::<Message>(), Err(ParseError::Unreadable(_))), "{text}");
    }
    assert_eq!("R02anything".parse::<Message>(), Err(ParseError::Version("02".into())));
}

#[test]
fn a_position_and_a_capture_travel_by_square_numbers() {
    let position = Position::from_fen(Variant::International, "B:WK2,23:B19,K50").unwrap();
    let start = Request::start_of(&position);
    let letters = format!("ZeW{}zeeew{}Z", "e".repeat(16), "e".repeat(26));
    assert_eq!(start, Some(letters));
    let request =
        Request { name: String::new(), follower: Color::White, minutes: 1, moves: 0, start };
    assert_eq!(request.position(Variant::International), Some(position));
    assert_eq!(Request::start_of(&Position::new(Variant::International)), None);
    let capture = NumberedMove::new(position.legal_moves()[0], 100_000);
    assert_eq!(Message::Move(capture).to_string(), "M999919280123");
}

#[test]
fn names_and_chat_stay_one_short_message_of_ascii() {
    let chat = Message::Chat(format!("é\0E11{}", "x".repeat(200))).to_string();
    assert!(chat.starts_with("C??E11x") && chat.len() == 127);
}
