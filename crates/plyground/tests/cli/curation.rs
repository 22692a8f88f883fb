//! Tags, exclusions and names, on both databases.

use plyground_testkit::fresh_postgres_url;
use serde_json::{Value, json};

use crate::user::{User, column};

fn on_both_databases() -> [User; 2] {
    [User::new(), User::new().with("PLYGROUND_DB", &fresh_postgres_url())]
}

fn rate(user: &User, name: &str, flags: &str) -> Value {
    user.json(&format!(
        "rate --model scripted,name={name},revision={name} --max-games 2 --seed 1 {flags}"
    ))
}

fn rated(user: &User, flags: &str) -> Vec<String> {
    let boards = user.json(&format!("leaderboard --no-rungs {flags}"))["boards"].take();
    let mut names: Vec<_> = boards
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|board| column(&board["rows"], "revision"))
        .collect();
    names.sort();
    names
}

#[test]
fn a_tag_a_run_or_a_time_selects_the_same_games_everywhere() {
    for user in on_both_databases() {
        rate(&user, "a", "--tag first");
        rate(&user, "b", "--tag second --tag paper");
        let later = column(&user.json("runs list")["runs"], "created_at").remove(1);
        assert_eq!(rated(&user, ""), ["a", "b"]);
        let whole = user.read("results/elo_leaderboard_board.json");

        for filter in ["--tag paper".to_owned(), "--run 2".to_owned(), format!("--since {later}")] {
            assert_eq!(rated(&user, &filter), ["b"]);
            assert_eq!(
                column(&user.json(&format!("games list {filter}"))["games"], "run"),
                ["2", "2"]
            );
            assert!(
                column(&user.json(&format!("report {filter}"))["rows"], "model")
                    .iter()
                    .all(|model| model.starts_with('b'))
            );
            assert_eq!(user.json(&format!("export --format moves {filter}"))["exported"], 2);
        }
        assert_eq!(
            user.read("results/elo_leaderboard_board.json"),
            whole,
            "a part is not saved as the whole"
        );
        assert_eq!(column(&user.json("analyse --nodes 1 --tag first")["games"], "run"), ["1", "1"]);
        assert_eq!(rated(&user, "--tag first --tag paper"), ["a", "b"]);
        assert_eq!(rated(&user, "--tag first --run 2"), [""; 0]);
        user.run("leaderboard --tag papre").exits(0).says("did you mean 'paper'?");

        assert_eq!(
            user.json("runs tag 1 paper paper v=2")["tags"],
            json!(["first", "paper", "v=2"])
        );
        user.json("runs tag 2 paper --remove");
        assert_eq!(column(&user.json("runs list --tag paper")["runs"], "id"), ["1"]);
        user.run("runs tag 1 two~words").exits(2).says("a tag is");
        user.run("runs tag 9 a").exits(2).says("no run 9");
    }
}

#[test]
fn an_excluded_run_leaves_the_ratings_and_says_why_wherever_its_games_are() {
    for user in on_both_databases() {
        rate(&user, "a", "");
        rate(&user, "b", "");
        let before = user.json("leaderboard");
        user.run("runs exclude 2 --reason ~").exits(2).says("--reason is empty");
        user.json("runs exclude 2 --reason wrong~checkpoint");
        assert_eq!(rated(&user, ""), ["a"]);
        let places = [
            "leaderboard",
            "leaderboard --format svg",
            "report",
            "runs list",
            "runs show 2",
            "status",
            "games list",
            "games show 3",
        ];
        let exports = ["pgn", "csv", "jsonl", "moves", "chat"]
            .map(|format| format!("export --format {format}"));
        for line in places.into_iter().chain(exports.iter().map(String::as_str)) {
            user.run(line).exits(0).prints("wrong checkpoint");
        }
        assert_eq!(
            column(&user.json("games list")["games"], "ranked"),
            ["true", "true", "false", "false"]
        );
        user.run("rate --model scripted,revision=b --reuse --dry-run").exits(0).says("Reusing 0");
        user.run("verify").exits(0);

        user.json("runs include 2");
        assert_eq!(user.json("leaderboard"), before);
    }
}

#[test]
fn a_replay_of_an_excluded_run_counts_in_its_place() {
    let user = User::new();
    rate(&user, "a", "--concurrency 1");
    rate(&user, "a", "--concurrency 1");
    let ranked = || column(&user.json("games list")["games"], "ranked");
    assert_eq!(ranked(), ["true", "true", "false", "false"]);
    user.json("runs exclude 1 --reason botched");
    assert_eq!(ranked(), ["false", "false", "true", "true"]);
    user.json("runs include 1");
    assert_eq!(ranked(), ["true", "true", "false", "false"]);
}

#[test]
fn a_new_name_holds_for_past_and_later_runs_and_moves_no_rating() {
    for user in on_both_databases() {
        rate(&user, "a", "");
        rate(&user, "b", "");
        let rows = || user.json("leaderboard --no-rungs")["boards"][0]["rows"].take();
        user.json("leaderboard --board board --anchor a,revision=a=900");
        let before = rows();
        user.json("players rename a,revision=a Ours~(SFT)");
        assert!(column(&rows(), "name").contains(&"Ours (SFT)".to_owned()));
        for field in ["contestant", "elo", "low", "games", "anchored"] {
            assert_eq!(column(&rows(), field), column(&before, field));
        }
        rate(&user, "a", "--max-plies 2");
        assert_eq!(
            column(&user.json("games list --player Ours")["games"], "run"),
            ["1", "1", "3", "3"]
        );

        user.run("players rename b,revision=b Ours~(SFT)").exits(0).says("keep their own ratings");
        assert_eq!(column(&rows(), "contestant").len(), 2);
        user.run("players rename nobody x").exits(2).says("no player is called 'nobody'");
        user.run("players rename bot:random x").exits(2).says("keeps its name");
    }
}
