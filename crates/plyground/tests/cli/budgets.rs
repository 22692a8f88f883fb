use std::time::Duration;

use plyground_testkit::{Act, FakeProvider, Says, play_on, wait_until};
use serde_json::json;

use crate::user::{User, column};

/// With this price every call costs one cent, which is also all that it can cost.
const CENT_A_CALL: &str = "eval --model m --opponent bot:random --price 0,100 --max-tokens 100";

fn provider() -> FakeProvider {
    FakeProvider::start(|call| {
        Act::Say(Says { output_tokens: Some(100), ..play_on(call) }).after(Duration::from_millis(5))
    })
}

#[test]
fn a_hundred_games_at_once_cannot_pass_the_cap_and_resume_goes_on() {
    let provider = provider();
    let user = User::of(&provider);
    let line =
        format!("{CENT_A_CALL} --games 100 --concurrency 100 --max-plies 4 --budget 0.5 --json");
    let stopped = user.run(&line).exits(1).says("raise --budget").json();
    assert_eq!(
        json!([provider.call_count(), stopped["cost_usd"], stopped["unscored"]]),
        json!([50, 0.5, 0])
    );

    let finished = user.json("resume --budget 2");
    assert_eq!(
        json!([provider.call_count(), finished["cost_usd"], finished["draws"]]),
        json!([200, 2.0, 100])
    );
    assert_eq!(user.json("status")["spent_today_usd"], 2.0);
}

#[test]
fn calls_wait_for_room_and_started_games_come_first() {
    // A call may cost 10 cents and costs a fifth of a cent, so one game at a time fits, and five in all.
    let provider = FakeProvider::playing();
    let line = "eval --model m --opponent bot:random --price 0,100 --max-tokens 1000 --games 20 --concurrency 20 --max-plies 10 --budget 0.149 --json";
    let games = User::of(&provider).run(line).exits(1).json()["games"].clone();
    let plies = column(&games, "plies");
    assert_eq!(plies.iter().filter(|plies| *plies == "10").count(), 5);
    assert_eq!(plies.iter().filter(|plies| *plies == "0").count(), 15);
}

#[test]
fn games_and_days_have_caps_too() {
    let provider = provider();
    let user = User::of(&provider);
    let by_game = user
        .run(&format!("{CENT_A_CALL} --games 6 --game-budget 0.02 --json"))
        .exits(1)
        .says("--game-budget")
        .json();
    assert_eq!(column(&by_game["games"], "cost_usd"), ["0.02"; 6]);

    user.write("plyground.toml", "[budgets]\nday = 0.15");
    user.run(CENT_A_CALL).exits(1).says("the day budget of $0.15 has no room");
    assert_eq!(provider.call_count(), 15, "the first run's calls count");
}

#[test]
fn a_cap_that_cannot_work_is_refused_before_any_call() {
    let provider = provider();
    let user = User::of(&provider);
    user.run(&format!("{CENT_A_CALL} --budget 0.009"))
        .exits(2)
        .says("the minimum is $0.01")
        .says("--max-tokens");
    user.run(&format!("{CENT_A_CALL} --call-budget 0.009")).exits(2).says("the call budget");
    user.run("eval --model m --opponent bot:random --budget 5").exits(2).says("--price IN,OUT");
    assert_eq!(provider.call_count(), 0);
}

#[test]
fn a_dry_run_estimates_and_plays_nothing() {
    let provider = provider();
    let user = User::of(&provider);
    let plan = user.json(&format!("{CENT_A_CALL} --games 3 --max-plies 10 --dry-run"));
    assert_eq!(json!([plan["planned_games"], plan["estimated_cost_usd"]]), json!([3, 0.15]));
    user.run("eval --model m --opponent bot:random --dry-run")
        .exits(0)
        .prints("Estimated cost: unknown");
    assert_eq!((provider.call_count(), user.json("status")["runs"].clone()), (0, json!([])));
}

#[test]
fn halt_pauses_another_process_until_it_is_lifted() {
    let provider = FakeProvider::start(|call| {
        Act::Say(play_on(call)).after(Duration::from_millis(if call.number < 100 {
            100
        } else {
            0
        }))
    });
    let user = User::of(&provider);
    let running = user.start("eval --model m --opponent bot:random --games 50 --max-plies 4");
    wait_until("it plays", || provider.call_count() > 0);
    user.run("halt --reason audit").exits(0);
    running.wait().exits(1).says("halted (audit)");

    let calls = provider.call_count();
    user.run("resume").exits(1).says("halt --lift");
    assert_eq!(
        (provider.call_count(), user.json("status")["halted"].clone()),
        (calls, json!("audit"))
    );
    user.run("halt --lift").exits(0);
    assert_eq!(user.json("resume --concurrency 50")["draws"], 50);
}
