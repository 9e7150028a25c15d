//! `damier serve` under load from this process, and with many games stored.

mod host;

use std::time::Duration;

use damier::{Game, Variant};
use host::{Agent, Host, Link};
use serde_json::json;
use tokio::{
    task::JoinSet,
    time::{Instant, sleep_until},
};

const GAMES: u32 = 1000;
const RUN: Duration = Duration::from_secs(20);

/// Plays random games between two agents, each on a connection of its own, and gives the delay of
/// every action. With a period, the delay counts from when the action was due, sent or not.
async fn play(
    mut agents: [Agent; 2],
    mut due: Instant,
    period: Option<Duration>,
    end: Instant,
) -> Vec<Duration> {
    let mut delays = Vec::new();
    loop {
        let body = json!({"players": [agents[0].id, agents[1].id]});
        let path =
            format!("/api/matches/{}", agents[0].text("/api/matches", body, "matchId").await);
        let mut game = Game::new(Variant::Checkers);
        while game.outcome().is_none() {
            let sequence = game.history().len();
            let mover = &mut agents[sequence % 2];
            mover.link.call("GET", &format!("{path}/state?wait=true"), "").await;
            due = period.map_or(Instant::now(), |period| due + period);
            if due > end {
                return delays;
            }
            sleep_until(due).await;
            let mv = *fastrand::choice(game.legal_moves().iter()).unwrap();
            let captures: Vec<_> = mv.captures().map(|square| square.number()).collect();
            let (from, to) = (mv.from().number(), mv.to().number());
            let action = json!({"type": "move", "from": from, "to": to, "captures": captures});
            let body = json!({"sequence": sequence, "action": action}).to_string();
            mover.link.call("POST", &format!("{path}/action"), &body).await;
            delays.push(due.elapsed());
            game.play(mv).unwrap();
        }
    }
}

/// Composed Frisian positions with very many captures.
const HEAVY: [&str; 2] = [
    "W:WK17,K46:B3,7,9,14,15,16,18,21,22,23,24,27,29,34,35,36,37,38,40,43,44,K47,K49",
    "W:WK21,K46,K50:B2,7,10,11,12,13,14,15,18,22,23,26,29,31,32,33,34,37,42,44",
];

/// Asks about a heavy position in every way, flat out, and counts the answers.
async fn pester(mut agent: Agent, fen: &str, end: Instant) -> u32 {
    let body = json!({"gameId": "frisian", "fen": fen, "players": [agent.id, agent.id]});
    let game =
        format!("/api/matches/{}", agent.text("/api/matches", body.clone(), "matchId").await);
    let illegal = json!({"sequence": 0, "action": {"type": "move", "from": 1, "to": 6}});
    let requests = [
        ("POST", "/api/positions".into(), body.to_string()),
        ("GET", game.clone(), String::new()),
        ("GET", format!("{game}/state"), String::new()),
        ("POST", format!("{game}/action"), illegal.to_string()),
        (
            "POST",
            "/api/pdn?gameId=frisian".into(),
            format!("[FEN \"{fen}\"]\n1. 46-41 *\n").repeat(20),
        ),
    ];
    let mut answers = 0;
    for (method, path, body) in requests.iter().cycle().take_while(|_| Instant::now() < end) {
        agent.link.exchange(method, path, body).await;
        answers += 1;
    }
    answers
}

async fn load(rate: Option<u32>, heavy: &[&'static str]) {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let host = Host::start(folder.path());
    let mut pairs = Vec::new();
    for _ in 0..GAMES {
        pairs.push([host.agent().await, host.agent().await]);
    }
    let mut pests = JoinSet::new();
    for fen in heavy {
        pests.spawn(pester(host.agent().await, fen, Instant::now() + RUN));
    }
    let period = rate.map(|rate| Duration::from_secs(1) * GAMES / rate);
    let (start, mut games) = (Instant::now(), JoinSet::new());
    for (agents, index) in pairs.into_iter().zip(0..) {
        let offset = period.unwrap_or_default() * index / GAMES;
        games.spawn(play(agents, start + offset, period, start + RUN + period.unwrap_or_default()));
    }
    let mut delays = games.join_all().await.concat();
    let seconds = (start.elapsed() - period.unwrap_or_default()).as_secs_f64();
    delays.sort();
    let [median, p99] = [50, 99].map(|percent| delays[delays.len() * percent / 100]);
    println!(
        "{GAMES} games, {}: {:.0} actions a second, median {median:.1?}, p99 {p99:.1?}, {} MB",
        rate.map_or("flat out".into(), |rate| format!("{rate} offered")),
        delays.len() as f64 / seconds,
        host.peak_megabytes(),
    );
    if !heavy.is_empty() {
        let answers: u32 = pests.join_all().await.iter().sum();
        println!("  beside {answers} requests about heavy positions");
    }
}

/// Stores finished games: by turns a rated one, and one of sixty plies or so.
async fn fill(host: &Host, games: u32) {
    let mut sample = Game::new(Variant::Checkers);
    while sample.outcome().is_none() && sample.history().len() < 60 {
        sample.play(sample.legal_moves()[0]).unwrap();
    }
    let mut moves: Vec<_> = sample.history().map(|(before, mv)| before.notation(mv)).collect();
    moves.pop();
    let (workers, mut tasks) = (games.min(25), JoinSet::new());
    for lane in 0..workers {
        let (mut one, mut other, moves) = (host.agent().await, host.agent().await, moves.clone());
        tasks.spawn(async move {
            for game in 0..games / workers {
                let (id, sequence) = if (lane + game) % 2 == 0 {
                    let (queue, body) = ("/api/matchmaking/queue", json!({"lane": one.id}));
                    one.text(queue, body.clone(), "status").await;
                    (other.text(queue, body, "matchId").await, 0)
                } else {
                    let body = json!({"players": [one.id, one.id], "moves": moves});
                    (one.text("/api/matches", body, "matchId").await, moves.len())
                };
                let body = json!({"sequence": sequence, "action": {"type": "resign"}});
                one.link
                    .call("POST", &format!("/api/matches/{id}/action"), &body.to_string())
                    .await;
            }
        });
    }
    tasks.join_all().await;
}

async fn stored(games: u32) {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    fill(&Host::start(folder.path()), games).await;
    let start = Instant::now();
    let host = Host::start(folder.path());
    print!("{games} games stored: start-up {:.1?}", start.elapsed());
    let mut link = Link::open(&host, "").await;
    for query in ["matches?", "matches?status=running&", "matches?gameId=frisian&", "leaderboard?"]
    {
        let start = Instant::now();
        for _ in 0..1000 {
            link.call("GET", &format!("/api/{query}limit=10"), "").await;
        }
        print!(", {query} {:.0?}", start.elapsed() / 1000);
    }
    println!();
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    host::allow_many_files();
    load(Some(5000), &[]).await;
    load(Some(5000), &HEAVY).await;
    load(None, &[]).await;
    stored(10).await;
    stored(100_000).await;
}
