//! What a dry run promises.

use std::time::Duration;

use plyground_testkit::{Act, FakeProvider, Says, fresh_postgres_url, play_on};
use serde_json::json;

use crate::user::User;

const MODEL: &str = "--model m --price 0,30 --reasoning-effort medium";

#[test]
fn a_plan_says_what_its_budget_buys_and_a_short_budget_is_pointed_out() {
    let provider = FakeProvider::playing();
    let user = User::of(&provider);
    let plan = user.json(&format!("rate {MODEL} --budget 50 --dry-run"));
    let per_game =
        plan["estimated_output_tokens"].as_u64().unwrap() / plan["planned_games"].as_u64().unwrap();
    assert_eq!(
        json!([per_game, plan["games_within_budget"], plan["margin_within_budget"]]),
        json!([216_000, 7, 293.0])
    );
    user.run(&format!("rate {MODEL} --budget 50 --dry-run"))
        .exits(0)
        .prints("$50.00: about 7 games, ±293");

    let eval = format!(
        "eval {MODEL} --opponent bot:random --max-plies 4 --max-tokens 5400 --games 4 --budget"
    );
    user.run(&format!("{eval} 0.6")).exits(0).says("under half of the estimated $1.30");
    assert!(!user.run(&format!("{eval} 100")).exits(0).stderr.contains("under half"));
}

#[test]
fn a_plan_takes_its_figures_from_the_calls_that_are_stored() {
    let provider = FakeProvider::start(|call| {
        Act::Say(Says { output_tokens: Some(700), ..play_on(call) })
            .after(Duration::from_millis(100))
    });
    for user in
        [User::of(&provider), User::of(&provider).with("PLYGROUND_DB", &fresh_postgres_url())]
    {
        let played = user.json(&format!(
            "eval {MODEL} --opponent bot:random --games 1 --max-plies 6 --budget 9"
        ));
        let plan = |flags: &str| {
            user.json(&format!("eval --opponent bot:random --games 10 --dry-run {flags}"))
        };
        let own = plan(&format!("{MODEL} --concurrency 5"));
        assert_eq!(json!([own["measured_calls"], own["estimated_cost_usd"]]), json!([3, 8.4]));
        let in_two_rounds = 2.0 * 40.0 * played["mean_latency_ms"].as_f64().unwrap() / 1_000.0;
        assert!((own["estimated_seconds"].as_f64().unwrap() - in_two_rounds).abs() < 2.0, "{own}");

        assert_eq!(plan(&format!("{MODEL} --protocol pgn"))["estimated_cost_usd"], 8.4);
        assert_eq!(plan("--model m --reasoning-effort high")["measured_calls"], 0);
    }
}

#[test]
fn every_kind_of_dry_run_gives_a_time() {
    let user = User::new();
    for line in [
        "compete --engine bot:600 --engine bot:1000",
        "generate --provider scripted --run-id a",
        "tournament create t --format round-robin --player scripted --player bot:600",
        "play --scripted",
    ] {
        assert!(
            user.json(&format!("{line} --dry-run"))["estimated_seconds"].as_f64().unwrap() > 0.0,
            "{line}"
        );
    }
}
