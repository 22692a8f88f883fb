use std::fs;

use plyground_testkit::{Act, FakeProvider, fresh_postgres_url};
use serde_json::{Value, json};

use crate::user::{User, column};

fn results(white: &str, black: &str, result: &str, games: usize) -> String {
    format!("[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n\n{result}\n\n")
        .repeat(games)
}

fn with_imported_games(user: User) -> User {
    let games = [
        results("deep/v1", "fair|*/v2", "1-0", 30),
        results("deep/v1", "fair|*/v2", "0-1", 10),
        results("fair|*/v2", "lucky", "0-1", 3),
        results("far", "away", "1/2-1/2", 2),
        results("?", "lucky", "1-0", 5),
    ];
    user.write("games.pgn", games.concat());
    user.json("import games.pgn");
    user
}

fn rows(user: &User, flags: &str) -> Value {
    user.json(&format!("leaderboard {flags}"))["boards"][0]["rows"].clone()
}

#[test]
fn anchors_are_matched_loosely_checked_and_remembered() {
    for user in [User::new(), User::new().with("PLYGROUND_DB", &fresh_postgres_url())]
        .map(with_imported_games)
    {
        user.run("leaderboard --board imported --anchor deap=2000")
            .exits(2)
            .says("the nearest names are 'deep/v1'");
        user.run("leaderboard --anchor deep=2000")
            .exits(2)
            .says("the 'engines' board has no games");
        assert!(!user.path("results/elo_anchors_imported.json").exists());

        let anchored = rows(&user, "--board imported --anchor DEEP=2000");
        assert_eq!(column(&anchored, "name"), ["deep/v1", "lucky", "fair|*/v2", "away", "far"]);
        assert_eq!(
            column(&anchored, "connected_to_anchor"),
            ["true", "true", "true", "false", "false"]
        );
        assert_eq!(
            json!([
                anchored[0]["elo"],
                anchored[1]["high"],
                anchored[2]["games"],
                anchored[3]["elo"]
            ]),
            json!([2000.0, null, 43, 1500.0])
        );
        assert_eq!(rows(&user, ""), anchored);
        user.run("leaderboard --no-tui")
            .exits(0)
            .prints("Rows 4 to 5 are not connected to an anchor or to the rest");

        let file = |name: &str| fs::read_to_string(user.path(&format!("results/{name}"))).unwrap();
        let written: Value = serde_json::from_str(&file("elo_leaderboard_imported.json")).unwrap();
        assert_eq!(
            json!([
                written["anchors"],
                written["leaderboard"][0]["run_id"],
                written["leaderboard"][0]["score_pct"]
            ]),
            json!([{"DEEP": 2000.0}, "v1", 75.0])
        );
        assert!(
            ["| Consistency |", "Rows 4 to 5"]
                .iter()
                .all(|text| file("elo_leaderboard_imported.md").contains(text))
        );
        assert!(file("elo_leaderboard_imported.md").contains("| 3 | fair\\|\\*/v2 |"));
    }
}

#[test]
fn compare_gives_the_difference_or_says_why_not() {
    let user = with_imported_games(User::new());
    let compared = user.json("compare v1 V2");
    assert_eq!(json!([compared["difference"], compared["significant"]]), json!([191.0, true]));
    user.run("compare far away").exits(0).prints("do not show which is stronger");
    user.run("compare far lucky").exits(1).says("no scored games connect");
    user.run("compare far nobody").exits(2).says("nearest names");
}

#[test]
fn boards_keep_protocols_engines_the_stand_in_and_unranked_games_apart() {
    let provider = FakeProvider::start(|_| Act::text("No."));
    let user = User::of(&provider);
    for flags in ["m --price 1,1", "m --protocol pgn", "m,persona=pirate", "scripted", "bot:0"] {
        user.json(&format!("eval --opponent bot:random --games 1 --seed 1 --model {flags}"));
    }
    let boards = user
        .run("leaderboard --anchor bot:random=5 --json")
        .exits(0)
        .says("is a rung")
        .json()["boards"]
        .clone();
    assert_eq!(column(&boards, "name"), ["board", "board-scripted", "engines", "pgn"]);
    assert!(
        boards[2]["rows"]
            .as_array()
            .unwrap()
            .iter()
            .all(|row| row["rung"] == true && row["elo"] != 5.0)
    );

    let model = &boards[0]["rows"][1];
    let shown = ["name", "games", "low", "provisional", "invalid_move_rate", "forfeit_rate"]
        .map(|field| model[field].clone());
    assert_eq!(json!(shown), json!(["m", 1, null, true, 1.0, 1.0]));
    assert_eq!(model["cost_per_game_usd"], user.json("games show 1")["cost_usd"]);
    assert_eq!(user.json("leaderboard --era 2")["boards"], json!([]));
}
