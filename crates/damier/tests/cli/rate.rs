//! `damier rate` and `damier scale`.

use damier_core::Variant;
use serde_json::Value;

use super::{assert_in_order, json, run, typed};

fn number(value: &Value, field: &str) -> f64 {
    value[field].as_f64().unwrap_or_else(|| panic!("no {field} in {value}"))
}

#[test]
fn every_scale_climbs_from_random_to_the_engine_in_small_steps() {
    for variant in Variant::ALL {
        let scale = json(&format!("scale --variant {variant}"));
        assert_eq!((&scale["version"], &scale["variant"]), (&1.into(), &variant.name().into()));
        let rungs = scale["rungs"].as_array().unwrap();
        assert_eq!((&rungs[0]["player"], number(&rungs[0], "rating")), (&"random".into(), 0.0));
        if scale["games"] == 0 {
            assert_eq!(rungs.len(), 1, "{variant} has not been measured");
            continue;
        }
        assert_eq!(rungs.last().unwrap()["player"], "engine:nodes=200000");
        for two in rungs.windows(2) {
            assert!(number(&two[1], "rating") - number(&two[0], "rating") <= 150.0, "{two:?}");
        }
        let level = |n| rungs.iter().find(|rung| rung["player"] == format!("engine:level={n}"));
        let levels = (1..=7).map(|n| level(n).unwrap()).chain([&scale["highest_level"]]);
        assert!(levels.map(|rung| number(rung, "rating")).is_sorted(), "{variant}");
    }
}

#[test]
fn a_level_is_rated_as_the_scale_has_it_and_stronger_ones_lose_less() {
    let scale = json("scale");
    let loss = |level: u8| {
        let player = format!("engine:level={level}");
        let rung = scale["rungs"].as_array().unwrap().iter().find(|rung| rung["player"] == player);
        let found = json(&format!("rate {player} --error 50 --seed 1 --jobs 2"));
        assert!(
            (number(&found, "rating") - number(rung.unwrap(), "rating")).abs() < 80.0,
            "{found}"
        );
        assert!(number(&found, "rating_error") <= 50.0 && number(&found, "games") <= 300.0);
        assert_eq!((&found["nearest_level"], &found["refused"]), (&level.into(), &0.into()));
        number(&found, "mean_loss")
    };
    assert!(loss(1) > loss(5));
}

#[test]
fn neither_jobs_nor_a_resume_change_a_rating() {
    let dir = tempfile::tempdir().unwrap();
    let rate = "rate engine:depth=1 --max-plies 30 --seed 5";
    let file = format!("--pdn {}", dir.path().join("games.pdn").display());
    assert_eq!(json(&format!("{rate} --games 7 {file}"))["games"], 7);
    let resumed = json(&format!("{rate} --games 22 --jobs 3 {file} --resume"));
    assert_eq!(resumed, json(&format!("{rate} --games 22")));
    let text = std::fs::read_to_string(dir.path().join("games.pdn")).unwrap();
    assert_eq!(text.matches("[Event ").count(), 22);
}

#[test]
fn a_clock_does_not_bind_the_rungs() {
    let rate = "rate random --games 4 --seed 1";
    assert_eq!(json(&format!("{rate} --move-time 1us")), json(rate));
    let games = json("match engine:nodes=20000,timed=no random:name=r --clock 1ms --max-plies 1");
    assert_ne!(games["games"][0]["reason"], "time");
}

#[test]
#[cfg_attr(windows, ignore = "needs true")]
fn a_program_that_never_moves_is_below_the_scale() {
    let text = typed("rate json:true --seed 1", "");
    assert_in_order(&text, &["random", "json:true: -", "Nearest level:    1", "below the scale"]);
}

#[test]
fn bad_limits_are_refused() {
    for (arguments, message) in [
        ("rate random --games 0", "from 1 to"),
        ("rate random --error nan", "from 5 to"),
        ("rate random --fen W:W21:B1", "--fen"),
        ("rate engine:level=7.5", "fraction below 7"),
        ("rate json:./no-such-program", "cannot play"),
        ("scale --measure --out no/such/folder.json", "cannot write"),
    ] {
        let run = run(arguments);
        assert!(run.code != 0 && run.err.contains(message), "{arguments}: {}", run.err);
    }
}
