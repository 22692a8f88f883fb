//! Trying a model before paying for a run.

use plyground_testkit::{Act, FakeProvider, Vendor};
use serde_json::{Value, json};

use crate::{
    user::{User, column},
    vendors::{at, table, with_table},
};

const KEY: &str = "sk-a-very-secret-key";

#[test]
fn two_moves_show_who_was_served_and_what_a_rating_would_cost() {
    let (user, _table) = with_table(table());
    let server = Vendor::OpenAi.start();
    let line =
        format!("doctor {} --reasoning-effort low --api-key {KEY}", at(Vendor::OpenAi, &server));
    let model = user.json(&format!("{line} --output exchange.json"))["model"].clone();
    let facts = [
        &model["served_model"],
        &model["cost_usd"],
        &model["output_tokens"],
        &model["rating"]["estimated_cost_usd"],
    ];
    assert_eq!(json!(facts), json!(["gpt-5.5-2026-09-01", 0.024, 800, 28.8]));
    assert_eq!(model["moves"].as_array().unwrap().len(), 2);

    let saved: Value = serde_json::from_str(&user.read("exchange.json")).unwrap();
    let sent: Vec<_> = server
        .calls()
        .iter()
        .map(|call| String::from_utf8_lossy(&call.body).into_owned())
        .collect();
    assert_eq!(column(&saved["calls"], "request"), sent);
    assert!(!user.everything_on_disk().contains(KEY));

    user.run(&format!("{line} --protocol tools"))
        .exits(0)
        .prints("under tools")
        .prints("Served: gpt-5.5-2026-09-01");
    assert_eq!(user.json("status")["spent_today_usd"], 0.072);
    assert_eq!(user.json("report")["rows"], json!([]));
}

#[test]
fn a_failure_is_reported_and_saved_and_leaves_nothing_to_resume() {
    let server = FakeProvider::start(|_| Act::status(401, format!("no such key: {KEY}")));
    let user = User::of(&server).with("LLM_API_KEY", KEY);
    user.run("doctor --model m --output exchange.json")
        .exits(1)
        .prints("FAIL model")
        .prints("refused the API key");
    assert!(user.read("exchange.json").contains("no such key: [redacted]"));
    user.run("resume").exits(0).says("Nothing to resume");

    user.run("doctor --model stockfish").exits(2).says("no language model");
    user.run("doctor --model m --output no/such/file").exits(2).says("--output");
    assert_eq!(server.call_count(), 1);
}
