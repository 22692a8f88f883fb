use std::collections::HashSet;

use plyground_testkit::{Act, FakeProvider, Says, play_on, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::user::{User, column};

/// Each beats the next, nearly always.
const THREE_BOTS: &str = "--player bot:1100 --player bot:400 --player bot:random --seed 1";

fn pairs(games: &Value) -> Vec<[String; 2]> {
    let names = column(games, "white").into_iter().zip(column(games, "black"));
    names.map(<[String; 2]>::from).collect()
}

#[test]
fn a_round_robin_has_a_table_with_tie_breaks_and_a_crosstable() {
    let user = User::new();
    let created = user.json(&format!(
        "tournament create cup --format round-robin {THREE_BOTS} --games-per-pair 4"
    ));
    assert_eq!(json!([created["status"], created["planned"]]), json!(["queued", 12]));
    user.run("resume").exits(0).says("tournament run cup");

    let played = user.json("tournament run cup");
    let (games, standings) = (&played["games"], &played["standings"]);
    assert_eq!(pairs(games).into_iter().collect::<HashSet<_>>().len(), 6);
    assert_eq!(
        column(games, "opening").iter().filter(|line| *line == "null").count(),
        6,
        "later games have a book"
    );
    assert_eq!(
        [column(standings, "points"), column(standings, "sonneborn_berger")],
        [["8.0", "3.5", "0.5"], ["16.0", "1.75", "1.75"]]
    );
    assert_eq!(
        played["crosstable"][1],
        json!([{"points": 0.0, "games": 4, "unscored": 0}, null, {"points": 3.5, "games": 4, "unscored": 0}])
    );
    user.run("tournament standings cup")
        .exits(0)
        .prints("finished. 12 of 12")
        .prints("bot:random 0/4 0.5/4 -");
    user.run(&format!("tournament create cup --format swiss {THREE_BOTS}"))
        .exits(2)
        .says("already is");
    user.run("verify").exits(0).prints("Checked 12 games");
}

#[test]
fn a_swiss_pairs_each_round_from_the_last_and_shares_out_the_byes() {
    let user = User::new();
    let field =
        format!("{THREE_BOTS} --player stockfish,depth=1 --player scripted --protocol board");
    user.json(&format!("tournament create open --format swiss --rounds 3 {field}"));
    let played = user.json("tournament run open");
    assert_eq!(column(&played["games"], "round"), ["1", "1", "2", "2", "3", "3"]);
    let unordered =
        pairs(&played["games"]).into_iter().map(|[a, b]| [a.clone().min(b.clone()), a.max(b)]);
    assert_eq!(unordered.collect::<HashSet<_>>().len(), 6);
    let mut byes = column(&played["standings"], "byes");
    byes.sort();
    assert_eq!(byes, ["0", "0", "1", "1", "1"]);
    assert_eq!(
        column(&played["standings"], "points")
            .iter()
            .map(|points| points.parse::<f64>().unwrap())
            .sum::<f64>(),
        9.0
    );
}

#[test]
fn in_a_gauntlet_an_unscored_game_gives_no_points_and_is_shown() {
    let provider = FakeProvider::start(|call| {
        Act::Say(Says { truncated: call.json()["model"] == "mute", ..play_on(call) })
    });
    let user = User::of(&provider);
    user.json("tournament create g --format gauntlet --player m --player mute --player bot:random --max-plies 4 --protocol pgn");
    let played = user.json("tournament run g");
    assert!(pairs(&played["games"]).iter().all(|pair| pair.contains(&"m".to_owned())));
    let standings = &played["standings"];
    assert_eq!(column(standings, "name"), ["m", "bot:random", "mute"]);
    assert_eq!(
        [column(standings, "points"), column(standings, "unscored")],
        [["1.0", "1.0", "0.0"], ["2", "0", "2"]]
    );
    user.run("tournament standings g").exits(0).prints("3 mute * - -");
}

#[test]
fn a_withdrawal_gives_no_walkover_and_a_stop_reaches_a_game_in_play() {
    let provider = FakeProvider::start(|call| {
        Act::Say(play_on(call)).after(std::time::Duration::from_millis(200))
    });
    let user = User::of(&provider);
    user.json(
        "tournament create t --format round-robin --player m --player bot:600 --player bot:random",
    );
    user.run("tournament withdraw t bot:60O").exits(2).says("has no player");
    assert_eq!(user.json("tournament withdraw t bot:600")["cancelled"], 4);

    let running = user.start("tournament run t");
    wait_until("a game is in play", || provider.call_count() > 0);
    assert_eq!(user.json("tournament stop t")["cancelled"], 2);
    running.wait().exits(0).prints("(withdrawn)");
    assert_eq!(column(&user.json("games list")["games"], "ending"), ["cancelled"; 6]);
    assert_eq!(column(&user.json("tournament standings t")["standings"], "points"), ["0.0"; 3]);
    user.run("verify").exits(0);
}

#[test]
fn a_paid_field_needs_a_budget_and_goes_on_when_that_is_raised() {
    let provider = paid_provider();
    let user = User::of(&provider);
    let create = &format!("tournament create t {PAID_PAIR}");
    user.run(create).exits(2).says("a paid field needs a budget");
    assert_eq!(user.json(&format!("{create} --dry-run"))["estimated_cost_usd"], 0.08);
    user.json(&format!("{create} --budget 0.05"));
    user.run("tournament run t").exits(1).says("raise --budget");
    user.run("worker --until-idle --no-analysis").exits(0).says("run 1 is not finished");
    assert_eq!(provider.call_count(), 5);
    let played = user.json("tournament run t --budget 1");
    assert_eq!(
        json!([played["status"], played["cost_usd"], provider.call_count()]),
        json!(["finished", 0.08, 8])
    );
}

/// Each game costs 4 cents.
const PAID_PAIR: &str = "--format round-robin --player a --player b --protocol board --max-plies 4 --price 0,1000 --max-tokens 10";

fn paid_provider() -> FakeProvider {
    FakeProvider::start(|call| Act::Say(Says { output_tokens: Some(10), ..play_on(call) }))
}

#[test]
fn a_worker_with_a_higher_day_budget_goes_on() {
    let provider = paid_provider();
    let user = User::of(&provider);
    user.json(&format!("tournament create t {PAID_PAIR} --budget 1"));
    user.run("worker --until-idle --no-analysis --day-budget 0.03")
        .exits(0)
        .says("raise --day-budget");
    assert_eq!(
        user.json("worker --until-idle --no-analysis --day-budget 1")["unfinished"],
        json!([])
    );
    assert_eq!(provider.call_count(), 8);
}

#[test]
fn an_edition_that_has_spent_its_budget_gives_way_to_the_next() {
    let provider = paid_provider();
    let user = User::of(&provider);
    user.json(&format!("tournament create t {PAID_PAIR} --budget 0.03 --schedule *~*~*~*~*~*"));
    let _worker = user.start("worker --no-analysis");
    let statuses = || column(&user.json("tournament list")["tournaments"], "status");
    wait_until("a second edition starts", || statuses().len() > 1);
    assert_eq!(statuses()[0], "finished");
}

#[test]
fn a_dead_models_games_are_not_each_waited_for() {
    let provider = FakeProvider::start(|_| Act::status(503, "down"));
    let user = User::of(&provider);
    user.json(&format!("tournament create t --format gauntlet --player dead {THREE_BOTS} --give-up-after 1s --patience 0s --concurrency 1"));
    let _worker = user.start("worker --no-analysis");
    wait_until("it is over", || user.json("tournament standings t")["status"] == "finished");
    let pauses = |id| crate::user::events(&user.json(&format!("games show {id}")), "paused");
    assert_eq!((1..=6).filter(|id| pauses(*id) != json!([])).count(), 1);
}

#[test]
fn engines_with_one_name_go_by_their_specs() {
    let user = User::new();
    user.json(
        "tournament create t --format swiss --player stockfish,depth=1 --player stockfish,depth=2",
    );
    assert_eq!(user.json("tournament withdraw t stockfish,depth=2")["cancelled"], 1);
}

#[test]
fn a_wrong_name_is_reported_and_the_others_play_on() {
    let provider = FakeProvider::start(|call| match call.json()["model"] == "typo" {
        true => Act::status(404, r#"{"error": {"message": "no such model"}}"#),
        false => Act::Say(play_on(call)),
    });
    let user = User::of(&provider);
    user.json("tournament create t --format round-robin --player m --player typo --player bot:random --max-plies 2");
    let ran = user.run("tournament run t --json").exits(1).says("serves no model 'typo'");
    assert_eq!(json!([ran.json()["finished"], ran.json()["abandoned"]]), json!([2, 0]));
}

#[test]
fn a_schedule_starts_each_edition_once_however_many_workers_run() {
    let user = User::new().with("PLYGROUND_DB", &plyground_testkit::fresh_postgres_url());
    user.json(&format!("tournament create tick --format gauntlet {THREE_BOTS} --max-plies 2 --schedule */2~*~*~*~*~*"));
    user.run("tournament standings tick").exits(2).says("first starts at");
    let workers = [(); 3].map(|()| user.start("worker --no-analysis"));
    let editions = || user.json("tournament list")["tournaments"].take();
    wait_until("three are over", || {
        column(&editions(), "status").iter().filter(|status| *status == "finished").count() >= 3
    });
    user.json("tournament stop tick");
    for worker in workers {
        worker.signal(Signal::TERM);
        worker.wait().exits(0);
    }
    let names = column(&editions(), "name");
    assert!(
        names
            .iter()
            .all(|name| name.starts_with("tick@") && name.ends_with(['0', '2', '4', '6', '8'])),
        "{names:?}"
    );
    assert_eq!(column(&editions(), "planned")[..3], ["4"; 3]);
    assert_eq!(user.json("tournament list")["schedules"], json!([]));
}

#[test]
fn bad_input_is_refused_with_the_fix() {
    let user = User::new();
    for (line, message) in [
        ("create t --player bot:0", "--format"),
        ("create t --format swis", "did you mean 'swiss'"),
        ("create t --format pool", "nobody would enter"),
        ("create t --format swiss --player bot:0", "needs two players"),
        ("create t --format swiss --player bot:0 --player bot:600 --rounds 2", "at most 1 rounds"),
        ("create t --format pool --player bot:0 --player bot:0", "name="),
        ("create t --format pool --player bot:0 --rounds 2", "only a Swiss"),
        ("create t --format pool --player bot:0 --schedule 61~*~*~*~*", "0 3 * * *"),
        ("create t --format pool --player bot:0 --schedule 1~*~*~*~*", "never ends"),
        ("create t --format swiss --player scripted,pace=1 --player scripted,pace=2", "name="),
        ("create a@b --format pool --player bot:0", "letters, digits"),
        ("run t", "there is no tournament 't'"),
    ] {
        user.run(&format!("tournament {line}")).exits(2).says(message);
    }
    assert_eq!(user.json("status")["runs"], json!([]));
}
