//! `runs show`: the method, and a command that really repeats the run.

use plyground_testkit::{Act, FakeProvider, play_on};
use serde_json::json;

use crate::{
    protocols::in_tags,
    user::{User, column},
};

#[test]
fn the_command_that_is_shown_plays_the_same_games_again() {
    let provider = FakeProvider::start(in_tags);
    let user = User::of(&provider);
    user.write("book.txt", "e2e4 c7c5\nd2d4 d7d5\n");
    let odd_model = r#"m,name=it's~$HOME,revision=r1,param.stop=["a","b"],temperature=0.5"#;
    let lines = [
        format!("rate --model {odd_model} --model scripted --protocol my~own.toml --max-games 2 --price 1,2 --budget 50 --openings-file book.txt"),
        "eval --model m --opponent bot:600 --games 3 --color both --variant chess960".to_owned(),
        "eval --model scripted --stockfish-levels 19,20 --epochs 2 --color black".to_owned(),
        "play --white scripted,persona=pirate --black stockfish,nodes=100,option.Hash=1 --chat --fen 7k/8/8/8/8/8/8/KR6~b~-~-~0~9".to_owned(),
        "compete --engine bot:-200 --engine stockfish,depth=1,name=weak --max-games 4 --adjudicate".to_owned(),
        "tournament create t --format round-robin --player m --player bot:0 --price 0,0 --protocol fen".to_owned(),
    ];
    for (line, first) in lines.iter().zip((1..).step_by(2)) {
        user.write("my own.toml", "turn = 'FEN: {{ fen }}'\nanswer = '>(.*)<'");
        user.json(&format!("{line} --max-plies 8 --concurrency 1"));
        std::fs::remove_file(user.path("my own.toml")).unwrap();
        let repeat = user.json(&format!("runs show {first}"))["repeat"].take();
        user.shell(repeat.as_str().unwrap());
        user.json("worker --until-idle --no-analysis");
        let [once, again] = [first, first + 1]
            .map(|run| user.json(&format!("games list --run {run}"))["games"].take());
        assert!(!column(&once, "id").is_empty());
        // Weakened Stockfish varies, and a pair of engines goes on in the book.
        let moves =
            if line.contains("levels") || line.contains("compete") { "plies" } else { "fen" };
        for field in ["white", "contestants", "seed", "board", moves, "max_plies"] {
            assert_eq!(column(&again, field), column(&once, field), "{field} of {repeat}");
        }
    }

    let afresh = User::new();
    afresh.shell(user.json("runs show 9")["repeat"].as_str().unwrap());
    let positions = |user: &User, list| column(&user.json(list)["games"], "fen");
    assert_eq!(positions(&afresh, "games list"), positions(&user, "games list --run 9"));
}

#[test]
fn the_method_has_all_that_a_paper_must_say() {
    let provider = FakeProvider::start(|call| {
        let choice = json!({"message": {"content": play_on(call).text}, "finish_reason": "stop"});
        let usage = json!({"prompt_tokens": 100, "completion_tokens": 10});
        Act::status(200, json!({"model": "m-0601", "choices": [choice], "usage": usage}))
    });
    let user = User::of(&provider).with("LLM_API_KEY", "hush");
    user.json(
        "rate --model m,protocol=fen --max-games 2 --seed 7 --price 1,2 --header X-Token:hush",
    );
    user.json("runs exclude 1 --reason a~trial");
    let hash = user.json("protocols show fen")["hash"].take();
    let shown = user.run("runs show 1").exits(0);
    assert!(!shown.stdout.contains("hush"));
    let facts = [
        format!("Plyground {}", env!("CARGO_PKG_VERSION")),
        format!("the protocol fen (version 1.1, hash {})", hash.as_str().unwrap()),
        "its server reported the model m-0601".to_owned(),
        "a ladder of".to_owned(),
        "with the seed 7".to_owned(),
        "It has 2 games: 2 scored".to_owned(),
        "excluded from the leaderboards: a trial".to_owned(),
        "cost $0.".to_owned(),
    ];
    facts.iter().fold(shown, |shown, fact| shown.prints(fact));
}
