//! What is reported as spent is what the provider bills, and the money goes to whole games.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use plyground_testkit::{Act, FakeProvider, Says, Vendor, play_on};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::user::User;

/// A token of output costs a hundredth of a cent, and the prompt nothing.
const PRICED: &str = "--model m --price 0,100";
const TOKENS_PER_DOLLAR: f64 = 10_000.0;

fn rate_limit(wait_ms: u64) -> Act {
    Act::Raw {
        status: 429,
        headers: vec![("retry-after-ms", wait_ms.to_string())],
        body: String::new(),
    }
}

fn dollars(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn games_that_wait_for_money_do_not_hold_up_those_that_have_it() {
    let provider = FakeProvider::start(|call| match call.number {
        2 => rate_limit(10),
        _ => Act::Say(play_on(call)),
    });
    let line = format!(
        "eval {PRICED} --opponent bot:random --games 8 --concurrency 8 --max-tokens 1000 --budget 0.25 --max-plies 6"
    );
    User::of(&provider).start(&line).ends().exits(0).prints("bot:random 0 8 0");
}

/// `BILL_SEEDS` sets how many runs are tried.
#[test]
fn under_any_mix_of_faults_a_run_ends_and_its_ledger_is_the_providers_bill() {
    for seed in 0..std::env::var("BILL_SEEDS").map_or(8, |seeds| seeds.parse().unwrap()) {
        let mut random = StdRng::seed_from_u64(seed);
        let budget = random.random_range(0.11..1.5);
        let command =
            ["eval --opponent bot:random --games 12", "rate --max-games 12"][seed as usize % 2];
        let line = format!(
            "{command} {PRICED} --max-tokens 1000 --max-plies 10 --seed 1 --concurrency {} --budget {budget:.4} --patience {}s",
            random.random_range(1..=12),
            random.random_range(0..=2),
        );
        // The tokens of whole replies and of broken ones, and the calls left of an outage.
        let state = Arc::new(Mutex::new((random, 0, 0, 0)));
        let shared = state.clone();
        let provider = FakeProvider::start(move |call| {
            let (random, whole, broken, outage) = &mut *shared.lock().unwrap();
            let tokens = random.random_range(10..400);
            let says = Says { output_tokens: Some(tokens), ..play_on(call) };
            let act = match random.random_range(0..40) {
                _ if *outage > 0 => (*outage -= 1, Act::status(503, "down")).1,
                0 => (*outage = 3, Act::status(503, "down")).1,
                1..=3 => rate_limit(random.random_range(0..200)),
                4 => (*broken += tokens, Act::Truncate(says)).1,
                5 => (*broken += tokens, Act::Disconnect(says)).1,
                _ => (*whole += tokens, Act::Say(says)).1,
            };
            act.after(Duration::from_millis(random.random_range(0..15)))
        });
        let user = User::of(&provider);
        let ran = user.start(&line).ends();
        assert!(matches!(ran.code, Some(0 | 1)), "{line}: {ran:?}");

        let (status, (_, whole, broken, _)) = (user.json("status"), &*state.lock().unwrap());
        let [whole, broken] = [whole, broken].map(|tokens| *tokens as f64 / TOKENS_PER_DOLLAR);
        let ledger =
            [&status["spent_today_usd"], &status["reserved_usd"], &status["runs"][0]["call_count"]];
        assert_eq!(json!(ledger), json!([whole, 0.0, provider.call_count()]), "{line}");
        assert!(
            broken <= dollars(&status["assumed_today_usd"]) && whole + broken <= budget,
            "{line}: {status}"
        );
        user.run("verify").exits(0);
    }
}

#[test]
fn at_most_a_tenth_of_a_budget_is_left_in_unfinished_games() {
    let provider =
        FakeProvider::start(|call| Act::Say(Says { output_tokens: Some(800), ..play_on(call) }));
    let user = User::of(&provider);
    let line = format!(
        "rate {PRICED} --model n --model o --max-tokens 1000 --budget 50 --concurrency 8 --seed 1"
    );
    let rated = user.json(&line);
    let [spent, stranded] = ["cost_usd", "unfinished_cost_usd"].map(|field| dollars(&rated[field]));
    assert!(stranded <= 5.0 && (37.0..=50.0).contains(&spent), "{stranded} of {spent}");

    let line = format!(
        "eval {PRICED} --opponent bot:random --max-tokens 800 --max-plies 20 --games 8 --concurrency 8 --budget 2"
    );
    user.run(&line).exits(1).prints("$0.40 of that (20%) went on games with no result");
}

#[test]
fn a_conversation_that_grows_dearer_strands_no_more() {
    let provider = FakeProvider::start(|call| {
        Act::Say(Says { input_tokens: Some(call.body.len() as u64), ..play_on(call) })
    });
    let rated = User::of(&provider).json(
        "rate --model m --model n --protocol conversation --price 4,0 --budget 50 --concurrency 8 --seed 3",
    );
    let [spent, stranded] = ["cost_usd", "unfinished_cost_usd"].map(|field| dollars(&rated[field]));
    assert!(stranded <= 5.0 && spent > 15.0, "{stranded} of {spent}");
}

#[test]
fn reasoning_beyond_the_limit_is_billed_and_raises_later_reservations() {
    let server = Vendor::XAi.start();
    let user = User::of(&server);
    let line = format!(
        "eval {PRICED} --opponent bot:random --max-tokens 100 --games 8 --concurrency 8 --budget 1.2 --json"
    );
    let ran = user.run(&line).exits(1).says("more than the $0.01 reserved for it");
    let result = ran.json();
    assert_eq!(
        json!([server.call_count(), result["cost_usd"], result["output_tokens"]]),
        json!([2, 1.0, 10_000])
    );
    user.run("resume").exits(1).says("the next may cost $0.625");
    assert_eq!(server.call_count(), 2);
}

#[test]
fn what_broken_calls_may_have_cost_is_a_true_bound_or_unknown() {
    let short = format!("eval {PRICED} --opponent bot:random --games 1 --max-plies 4");
    let broken = || {
        FakeProvider::scripted(vec![Act::Disconnect(Says {
            text: "MOVE: e4".into(),
            ..Says::default()
        })])
    };
    for (flags, bound, words) in [
        ("--max-tokens 1000", json!(0.1), "up to $0.10 on 1 call that broke off"),
        ("", Value::Null, "an unknown amount on 1 call that broke off"),
    ] {
        let provider = broken();
        let user = User::of(&provider);
        user.json(&format!("{short} {flags}"));
        assert_eq!(user.json("status")["assumed_today_usd"], bound);
        user.run("status").exits(0).prints(words);
        user.run("report").exits(0).prints(words);
        user.run("report --format csv").exits(0).says(words);
    }

    let no_usage =
        json!({"choices": [{"delta": {"content": "MOVE: e4"}, "finish_reason": "stop"}]});
    let provider = FakeProvider::scripted(vec![Act::events(&[no_usage])]);
    let user = User::of(&provider);
    user.json(&format!("{short} --max-tokens 1000"));
    let status = user.run("status").exits(0).prints("up to $0.10 on 1 answered call with no usage");
    assert!(!status.stdout.contains("broke off"));
}
