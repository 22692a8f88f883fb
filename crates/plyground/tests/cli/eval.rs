use std::fs;

use plyground_engine::OptionKind;
use plyground_testkit::{Act, FakeProvider, Says, play_on};
use serde_json::json;

use crate::user::{User, column, events};

#[tokio::test]
async fn an_elo_out_of_range_is_moved_and_the_one_used_is_recorded() {
    let path = plyground_engine::find_stockfish(
        std::env::var_os("STOCKFISH_PATH").as_ref().map(AsRef::as_ref),
    )
    .unwrap();
    let identity = plyground_engine::identify(&plyground_engine::Program::at(path)).await.unwrap();
    let Some(OptionKind::Spin(range)) = identity.option("UCI_Elo") else { panic!("{identity:?}") };
    let lowest = range.start();

    let provider = FakeProvider::playing();
    let user = User::of(&provider);
    let ran = user
        .run("eval --model lab/tiny --elo 100 --games 2 --color both --max-plies 4 --json")
        .exits(0);
    let games = ran.says(&format!("plays at {lowest}, not 100")).json()["games"].clone();
    let stockfish = format!("Stockfish ELO{lowest}");
    assert_eq!(
        [column(&games, "white"), column(&games, "black")],
        [["lab/tiny", &stockfish], [&stockfish, "lab/tiny"]]
    );
    assert_eq!(user.files_in("logs"), [format!("lab_tiny_elo{lowest}.log")]);
    assert!(
        fs::read_to_string(user.path(&format!("logs/lab_tiny_elo{lowest}.log")))
            .unwrap()
            .contains("white plays")
    );

    let shapes: Vec<_> = user
        .files_in("pgn_output")
        .iter()
        .map(|name| name.replace(|c: char| c.is_ascii_digit(), "9"))
        .collect();
    assert_eq!(shapes, ["game_999_lab_tiny_elo9999_99999999_999999.pgn"; 2]);
    let uci = events(&user.json("games show 1"), "engine_log").to_string();
    assert!(uci.contains(&format!("setoption name UCI_Elo value {lowest}")), "{uci}");
}

#[test]
fn the_matrix_is_levels_by_colours_by_epochs_under_pgn() {
    let provider = FakeProvider::playing();
    let user = User::of(&provider);
    let result = user.json("eval --model m -T stockfish_levels=[1,~5] --epochs 2 --max-plies 2");
    let epoch = ["m", "Stockfish skill 1", "m", "Stockfish skill 5"];
    assert_eq!(column(&result["games"], "white"), [epoch, epoch].concat());
    assert_eq!(column(&result["games"], "board"), ["pgn"; 8]);
    assert_eq!(
        [column(&result["levels"], "level"), column(&result["levels"], "draws")],
        [["1", "5"], ["4", "4"]]
    );
    assert_eq!(user.files_in("pgn_output").len(), 8);
    user.run("resume 1")
        .exits(0)
        .prints("Stockfish skill 5 0 4 0 0.50 ± 0.00 1.0 0.0")
        .prints("All 0 8 0");
}

#[test]
fn the_summary_counts_results_invalid_moves_tokens_and_cost() {
    // The first game is lost by six invalid moves, and the second drawn by the limit after one.
    let provider = FakeProvider::start(|call| {
        let says = if call.number < 7 {
            Says { text: "MOVE: Ke5".into(), ..Says::default() }
        } else {
            play_on(call)
        };
        Act::Say(Says { input_tokens: Some(100), output_tokens: Some(10), ..says })
    });
    let user = User::of(&provider);
    let result =
        user.json("eval --model m --opponent bot:random --games 2 --max-plies 4 --price 1,10");
    let expected = json!({
        "wins": 0, "draws": 1, "losses": 1, "forfeits": 1, "unscored": 0, "score": 0.25, "stderr": 0.25,
        "mean_moves": 1.0, "mean_invalid_moves": 3.5, "input_tokens": 900, "output_tokens": 90, "cost_usd": 0.0018,
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&result[field], value, "{field}");
    }
    assert_eq!(column(&result["games"], "ending"), ["illegal_move", "move_limit"]);
    assert_eq!(result["games"][0]["invalid_moves"], json!({"white": 6, "black": 0}));
    assert!(provider.calls()[1].mentions("Ke5 is not legal"));
}

#[test]
fn an_unknown_price_is_not_zero() {
    let provider = FakeProvider::playing();
    let user = User::of(&provider);
    let result = user.json("eval --model m --opponent bot:random --games 1 --max-plies 2");
    assert!(result["cost_usd"].is_null() && result["games"][0]["cost_usd"].is_null());
    assert!(user.json("status")["spent_today_usd"].is_null());
}

#[test]
fn the_scripted_model_plays_every_protocol_with_no_network() {
    for protocol in ["board", "pgn", "conversation", "image", "completion", "tools"] {
        let game = User::new().game(&format!("eval --model scripted --opponent bot:random --games 1 --color black --seed 1 --max-plies 12 --protocol {protocol}"));
        assert_eq!(
            (&game["plies"], &game["invalid_moves"]["black"], &game["cost_usd"]),
            (&json!(12), &json!(1), &json!(0.0)),
            "{protocol}"
        );
    }
}

#[test]
fn a_seed_repeats_a_run_and_its_files_replace_nothing() {
    let user = User::new();
    let moves = |seed| {
        let game = user.game(&format!(
            "eval --model scripted --opponent bot:random --games 1 --max-plies 20 --seed {seed}"
        ));
        column(&events(&game, "move"), "san")
    };
    assert_eq!(moves(1), moves(1));
    assert_ne!(moves(1), moves(2));
    assert_eq!(user.files_in("pgn_output").len(), 4);
}

#[test]
fn only_default_rules_are_ranked() {
    let user = User::new();
    user.write("prompt.txt", "\u{feff}Play like a poet.\r\n");
    for (flags, reason) in [
        ("--white scripted --black bot:random --protocol board", None),
        ("--white bot:random --black bot:random --max-plies 2", None),
        ("--white scripted --black bot:random --max-plies 2", Some("the move limit was changed")),
        (
            "--white scripted --black bot:random --max-plies 2 --fen 7k/8/8/8/8/8/8/KR6~b",
            Some("it began from a set-up position"),
        ),
        (
            "--white scripted --black scripted,protocol=pgn --max-plies 2",
            Some("the players use different protocols"),
        ),
        ("--white scripted --black bot:random --max-plies 2 --chat", Some("chat is on")),
        (
            "--white scripted,persona=pirate --black bot:random --max-plies 2",
            Some("a player has a persona"),
        ),
        (
            "--white scripted --black bot:random --max-plies 2 --prompt-file prompt.txt",
            Some("a player has a custom prompt"),
        ),
    ] {
        let game = &user.json(&format!("play {flags}"))["games"][0];
        assert_eq!(
            (game["ranked"].as_bool(), game["unranked_reason"].as_str()),
            (Some(reason.is_none()), reason),
            "{flags}"
        );
    }
    let instructions = column(&events(&user.json("games show 8"), "instructions"), "text").concat();
    assert!(
        instructions.starts_with("Play like a poet.\n") && instructions.contains("Checkmate wins")
    );
}
