use std::fs;

use plyground_testkit::{Act, FakeProvider};
use serde_json::Value;

use crate::user::{User, column};

#[test]
fn lists_and_exports_agree_and_filter_alike() {
    let user = User::new();
    user.json("play --white bot:random --black bot:random --games 2 --max-plies 4");
    user.json(
        "play --white scripted,name==SUM(\"é\") --black bot:random --max-plies 2 --protocol pgn",
    );
    let ids = |filter: &str| column(&user.json(&format!("games list {filter}"))["games"], "id");
    assert_eq!(ids(""), ["1", "2", "3"]);
    assert_eq!(ids("--run 1 --result 1/2-1/2 --since 1h"), ["1", "2"]);
    assert_eq!(ids("--limit 1"), ids("--player sum"));
    assert!(ids("--since 2999-01-01").is_empty() && ids("--ending checkmate").is_empty());
    for command in ["games list", "export --format csv"] {
        user.run(&format!("{command} --player bot:rnadom")).exits(0).says("mean 'bot:random'?");
    }

    let export = |flags: &str| user.run(&format!("export {flags}")).exits(0).stdout;
    let lines: Value = export("--format jsonl")
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .collect();
    assert_eq!(column(&lines, "id"), ids(""));
    assert_eq!(column(&lines[0]["events"], "type"), ["move", "move", "move", "move", "end"]);
    assert!(export("--format pgn --run 2").contains("[White \"=SUM(\\\"é\\\")\"]"));

    let table = export("--format csv");
    let mut rows = csv::Reader::from_reader(table.as_bytes());
    assert_eq!(&rows.headers().unwrap()[3], "white");
    assert_eq!(&rows.records().last().unwrap().unwrap()[3], "'=SUM(\"é\")", "a formula stays text");

    export("--format csv --output out/games.csv");
    assert_eq!(fs::read_to_string(user.path("out/games.csv")).unwrap(), table);
}

#[test]
fn a_terminal_does_not_obey_what_a_model_wrote() {
    let provider = FakeProvider::scripted(vec![Act::text("\x1b]0;owned\x07\x1b[2J")]);
    let user = User::of(&provider);
    let played = user
        .run("eval --model m --opponent bot:random --games 1 --max-plies 1 --log-level debug")
        .exits(0);
    let shown = user.run("games show 1 --transcript").exits(0).prints("owned");
    let log = fs::read_to_string(user.path("logs/m_bot-random.log")).unwrap();
    assert!(![played.stdout, played.stderr, shown.stdout, log].concat().contains(['\x1b', '\x07']));
}
