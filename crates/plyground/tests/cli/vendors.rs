//! Servers that refuse things, each as its vendor does.

use plyground_testkit::{Act, FakeProvider, Says, Vendor, play_on};
use serde_json::{Value, json};

use crate::user::{User, column, events};

/// The flags that seat a vendor's model.
pub(crate) fn at(vendor: Vendor, server: &FakeProvider) -> String {
    let (model, provider) = vendor.model();
    let workspace =
        if vendor == Vendor::Anthropic { "--header anthropic-workspace-id:w1" } else { "" };
    format!("--model {model} --provider {provider} --base-url {} {workspace}", server.url())
}

/// A price table on a server of its own, and a user who reads it.
pub(crate) fn with_table(table: Value) -> (User, FakeProvider) {
    let server = FakeProvider::start(move |_| Act::status(200, &table));
    (User::new().with("PLYGROUND_PRICE_TABLE_URL", &server.url()), server)
}

pub(crate) fn table() -> Value {
    let entry = |provider: &str, more: Value| {
        let mut entry = json!({
            "litellm_provider": provider, "mode": "chat", "supports_reasoning": true,
            "input_cost_per_token": 0.0, "output_cost_per_token": 3e-5, "output_cost_per_token_flex": 1.5e-5,
        });
        entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        entry
    };
    json!({
        "gpt-5.5": entry("openai", json!({"supports_minimal_reasoning_effort": false})),
        "gpt-6-luna": entry("openai", json!({})),
        "gpt-old": entry("openai", json!({"deprecation_date": "2020-01-14", "successor_model": "gpt-6-luna"})),
        "gemini/gemini-3.8-flash": entry("gemini", json!({})),
        "moonshot/kimi-k3": entry("moonshot", json!({"reasoning_effort_levels": ["low", "high", "max"]})),
    })
}

#[test]
fn a_whole_game_is_played_against_each_strict_vendor() {
    for vendor in Vendor::ALL {
        for protocol in ["board", "tools"] {
            let (server, user) = (vendor.start(), User::new());
            let line = format!(
                "eval {} --opponent bot:1200 --games 1 --seed 1 --protocol {protocol} --reasoning-effort high --price 1,1 --budget 50 --patience 0",
                at(vendor, &server)
            );
            let ran = user.run(&line).exits(0);
            let game = user.json("games show 1 --calls");
            let facts =
                json!([game["ending"], game["invalid_moves"]["white"], game["unpriced_calls"]]);
            assert_eq!(facts, json!(["checkmate", 0, 0]), "{line}: {}", ran.stderr);
            let refused =
                column(&game["calls"], "state").iter().filter(|state| *state == "failed").count();
            assert!(refused <= 2, "each lesson is learnt once: {line}: {}", ran.stderr);
            assert!(ran.stderr.matches("from now on").count() <= refused, "{}", ran.stderr);
            let served = column(&game["calls"], "served_model").pop().unwrap();
            assert_eq!(served, format!("{}-2026-09-01", vendor.model().0));
            assert!(
                column(&events(&game, "reply"), "reasoning")[0].contains("the outpost"),
                "{line}"
            );
        }
    }
}

#[test]
fn a_mend_is_announced_once_however_many_games_meet_the_refusal() {
    let server = Vendor::Azure.start();
    let line = format!(
        "eval {} --opponent bot:random --games 8 --concurrency 8 --max-plies 4 --max-tokens 900",
        at(Vendor::Azure, &server)
    );
    let ran = User::new()
        .run(&line)
        .exits(0)
        .says("goes by its other name")
        .says("stream_options is left out");
    assert_eq!(ran.stderr.matches("from now on").count(), 2, "{}", ran.stderr);
    assert_eq!(server.calls().pop().unwrap().json()["max_completion_tokens"], 900);
}

#[test]
fn a_server_that_refuses_a_setting_of_the_contestant_leaves_no_run_behind() {
    for (vendor, flag) in [
        (Vendor::OpenAi, "--temperature 0.5"),
        (Vendor::OpenAi, "--reasoning-effort minimal"),
        (Vendor::Kimi, "--temperature 0.5"),
        (Vendor::OpenRouter, "--temperature 0.5"),
    ] {
        let (server, user) = (vendor.start(), User::new());
        let line = format!("rate {} {flag}", at(vendor, &server));
        user.run(&line).exits(2).says(&format!("refuses {flag}")).says("Nothing was played");
        assert_eq!(user.json("status")["runs"], json!([]));
        user.run("verify").exits(0);
    }
}

#[test]
fn the_price_table_refuses_a_setting_before_any_call() {
    let (user, _table) = with_table(table());
    let server = Vendor::OpenAi.start();
    let eval = |flags: &str| {
        user.run(&format!(
            "eval --base-url {} --opponent bot:random --games 1 --max-plies 2 {flags}",
            server.url()
        ))
    };
    for model in
        ["gpt-5.5 --provider openai", "gpt-6-luna --provider openai", "kimi-k3 --provider kimi"]
    {
        eval(&format!("--model {model} --temperature 0.5")).exits(2).says("drop --temperature");
    }
    eval("--model gpt-5.5 --provider openai --reasoning-effort minimal")
        .exits(2)
        .says("--reasoning-effort");
    assert_eq!(server.call_count(), 0);
    eval("--provider openai --temperature 0.5 --reasoning-effort none").exits(0);
    assert_eq!(server.calls()[0].json()["model"], "gpt-6-luna");

    eval("--model gpt-old --provider openai")
        .exits(0)
        .says("shut down on 2020-01-14; its successor is gpt-6-luna");
    user.run("models list gpt-old").exits(0).prints("shut down on 2020-01-14");
    assert_eq!(
        column(&user.json("models list gpt")["models"], "is_shut_down"),
        ["false", "false", "true"]
    );
}

#[test]
fn what_cannot_be_mended_names_the_way_out() {
    let server = Vendor::Anthropic.start();
    let user = User::new();
    let short = "--opponent bot:random --games 1 --max-plies 2";
    user.run(&format!("eval --model m --provider anthropic --base-url {} {short}", server.url()))
        .exits(2)
        .says("--header 'anthropic-workspace-id: ID'");
    assert_eq!(user.json("resume --header anthropic-workspace-id:w1")["draws"], 1);

    let unknown = FakeProvider::start(|_| Act::status(404, json!({"error": "model not found"})));
    user.run(&format!("eval --model ollama/qwen3 --base-url {} {short}", unknown.url()))
        .exits(2)
        .says("--model qwen3 --provider ollama");

    let tiny =
        json!({"error": {"message": "Limit 300, Requested 900", "code": "rate_limit_exceeded"}});
    let hopeless = FakeProvider::start(move |_| Act::status(413, &tiny));
    User::of(&hopeless)
        .run(&format!("eval --model m {short}"))
        .exits(2)
        .says("300 tokens a minute");
    assert_eq!(hopeless.call_count(), 1);
}

#[test]
fn a_reply_that_the_credit_cuts_short_is_not_held_against_the_model() {
    let server = FakeProvider::start(|call| match call.json()["max_tokens"].as_u64() {
        Some(..=1_000) => Act::Say(Says { truncated: true, ..play_on(call) }),
        _ => Act::status(402, json!({"error": {"message": "you can only afford 1000"}})),
    });
    let line = "eval --model m --opponent bot:random --games 1 --json";
    let result = User::of(&server).run(line).exits(1).says("add credit").json();
    assert_eq!(json!([result["games"][0]["status"], server.call_count()]), json!(["paused", 2]));
}

#[test]
fn flex_is_priced_by_the_tier_that_served_it_and_is_the_same_contestant() {
    for vendor in [Vendor::OpenAi, Vendor::Gemini] {
        let (user, _table) = with_table(table());
        let server = vendor.start();
        let line =
            format!("eval {} --opponent bot:random --games 1 --max-plies 2", at(vendor, &server));
        let [usual, flex] =
            ["", "--service-tier flex"].map(|tier| user.json(&format!("{line} {tier}")));
        assert_eq!(json!([usual["cost_usd"], flex["cost_usd"]]), json!([0.012, 0.006]));
        assert_eq!(usual["games"][0]["contestants"], flex["games"][0]["contestants"]);
        user.run(&format!("{line} --dry-run")).exits(0).prints("flex would save $0.006");
    }

    let (user, _table) = with_table(table());
    let no_capacity =
        json!({"type": "error", "code": "flex_unavailable", "message": "No capacity"});
    let server = FakeProvider::scripted(vec![
        Act::status(429, json!({"error": no_capacity})),
        Act::events(&[no_capacity]),
        Act::Say(Says { text: "MOVE: e4".into(), output_tokens: Some(400), ..Says::default() }),
        Act::status(400, json!({"error": {"message": "Flex is not available for this model."}})),
    ]);
    let line = format!(
        "eval {} --opponent bot:random --games 1 --max-plies 4 --service-tier flex --json",
        at(Vendor::OpenAi, &server)
    );
    let ran = user.run(&line).exits(1).says("has the usual price").says("--service-tier default");
    assert_eq!(json!([ran.json()["cost_usd"], ran.json()["unpriced_calls"]]), json!([0.012, 0]));
    assert_eq!(user.json("resume --service-tier default")["draws"], 1);
    assert_eq!(server.calls().pop().unwrap().json().get("service_tier"), None);
}

#[test]
fn openrouter_pins_an_endpoint_that_takes_the_temperature_and_its_flex_tier() {
    let endpoint = |tag: &str, tier: Value, parameters: Value, price: &str| {
        let pricing = json!({"prompt": "0", "completion": price});
        json!({"tag": tag, "provider_name": &tag[..1], "service_tier": tier, "supported_parameters": parameters, "pricing": pricing})
    };
    let endpoints = json!([
        endpoint("a", Value::Null, json!([]), "0.001"),
        endpoint("b", Value::Null, json!(["temperature"]), "0.001"),
        endpoint("b/flex", json!("flex"), json!(["temperature"]), "0.0005"),
    ]);
    let server = FakeProvider::start(move |call| match call.is_post {
        true => Vendor::Together.answer(call),
        false => Act::status(200, json!({"data": {"endpoints": endpoints}})),
    });
    let user = User::new();
    let line = |spec| {
        format!(
            "eval --provider openrouter --base-url {} --opponent bot:random --games 1 --max-plies 2 --model {spec}",
            server.url()
        )
    };
    for (spec, tag, cost) in
        [("x/y", "a", 0.4), ("x/y,temperature=0", "b", 0.4), ("x/y,tier=flex", "b/flex", 0.2)]
    {
        assert_eq!(user.json(&line(spec))["cost_usd"], cost, "{spec}");
        assert_eq!(server.calls().pop().unwrap().json()["provider"]["only"], json!([tag]));
    }
    user.run(&line("x/y,temperature=0,endpoint=a")).exits(2).says("drop --temperature");
}
