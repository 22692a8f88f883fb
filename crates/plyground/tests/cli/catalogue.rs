use std::sync::{Arc, Mutex};

use plyground_testkit::{Act, FakeProvider, Says, play_on};
use serde_json::{Value, json};

use crate::user::{User, column};

fn model(id: &str, price: &str, parameters: &[&str]) -> Value {
    json!({"id": id, "context_length": 64_000, "pricing": {"prompt": price, "completion": price}, "supported_parameters": parameters})
}

fn endpoint(tag: &str, host: &str, quantization: &str, price: &str) -> Value {
    let pricing = json!({"prompt": price, "completion": price});
    json!({"tag": tag, "provider_name": host, "quantization": quantization, "pricing": pricing, "supported_parameters": ["tools"]})
}

struct Router {
    provider: FakeProvider,
    models: Arc<Mutex<Vec<Value>>>,
    user: User,
}

/// OpenRouter and the price table on one server. Every call says that it was served by Alpha.
fn router() -> Router {
    let models = Arc::new(Mutex::new(vec![
        model("lab/good", "0.000001", &["tools"]),
        model("lab/good:batch", "0.0000005", &["tools"]),
        model("lab/good:free", "0", &["tools"]),
        model("lab/homeless", "-1", &["tools"]),
        model("lab/plain", "0.000001", &[]),
    ]));
    let listed = models.clone();
    let provider = FakeProvider::start(move |call| {
        let endpoints = |list: Value| Act::status(200, json!({"data": {"endpoints": list}}));
        match call.path.as_str() {
            "/v1/models" => Act::status(200, json!({"data": *listed.lock().unwrap()})),
            "/v1/models/lab/homeless/endpoints" => endpoints(json!([])),
            "/v1/models/lab/good:free/endpoints" => {
                endpoints(json!([endpoint("gratis", "Gratis", "unknown", "0")]))
            }
            path if path.ends_with("/endpoints") => endpoints(json!([
                endpoint("beta/fp4", "Beta", "fp4", "0.000001"),
                endpoint("alpha/bf16", "Alpha", "bf16", "0.000002")
            ])),
            "/v1/prices" => {
                let entry = json!({"litellm_provider": "anthropic", "mode": "chat", "input_cost_per_token": 3e-6, "output_cost_per_token": 3e-6, "max_output_tokens": 8_192});
                Act::status(200, json!({"sample_spec": {"mode": "one of"}, "claude-x": entry}))
            }
            _ => Act::Say(Says {
                served_by: Some("Alpha".into()),
                input_tokens: Some(980),
                ..play_on(call)
            }),
        }
    });
    let (user, url) = (User::new(), provider.url());
    user.write("plyground.toml", format!("providers.openrouter.base_url = '{url}'\nproviders.anthropic.base_url = '{url}'\nprices.table_url = '{url}/prices'\n"));
    Router { provider, models, user }
}

const ONE_MOVE: &str = "play --black bot:random --max-plies 1 --protocol board --white";

#[test]
fn sync_is_idempotent_and_deletes_nothing() {
    let Router { user, models, provider: _provider } = router();
    let ids = |flags: &str| column(&user.json(&format!("models list lab {flags}"))["models"], "id");
    assert_eq!(user.json("models sync")["models"]["added"], 5);
    assert_eq!(
        user.json("models sync")["models"],
        json!({"fetched": 5, "added": 0, "updated": 0, "missing": 0, "disabled": 0})
    );
    assert_eq!(ids("--free"), ["openrouter/lab/good:free"]);

    models.lock().unwrap().pop();
    user.json("models sync");
    assert_eq!(ids("").len(), 5);
    user.json("models sync --disable-missing");
    assert_eq!((ids("").len(), ids("--all").len()), (4, 5));
    models.lock().unwrap().clear();
    user.run("models sync --disable-missing").exits(0).prints("nothing changed");
    assert_eq!(ids("").len(), 4);

    user.run("models enable openrouter/lab/plian").exits(2).says("mean 'openrouter/lab/plain'?");
    user.json("models enable openrouter/lab/plain");
    assert_eq!(ids("").len(), 5);
}

#[test]
fn only_models_that_can_play_with_tools_are_offered() {
    let Router { user, provider, .. } = router();
    user.json("models sync");
    user.run("models endpoints")
        .exits(0)
        .prints("openrouter/lab/good alpha/bf16 bf16")
        .prints("lab/good:free gratis");
    assert_eq!(
        column(&user.json("models list lab --tools")["models"], "id"),
        ["openrouter/lab/good", "openrouter/lab/good:free"]
    );
    for (name, reason) in
        [("plain", "cannot call tools"), ("good:batch", "batches"), ("homeless", "no endpoint")]
    {
        user.run(&format!("play --white openrouter/lab/{name} --black bot:random"))
            .exits(2)
            .says(reason);
    }
    assert_eq!(provider.call_count(), 0);
}

#[test]
fn a_seat_pins_one_endpoint_and_checks_who_served_it() {
    let Router { user, provider, .. } = router();
    let pinned = || provider.calls().pop().unwrap().json()["provider"]["only"].clone();
    let resigned = |spec: &str| {
        user.json(&format!("eval --opponent bot:random --games 1 --seed 1 --model {spec}"))["games"]
            [0]
        .clone()
    };

    let best = resigned("openrouter/lab/good");
    assert_eq!(json!([pinned(), best["ranked"]]), json!([["alpha/bf16"], true]));
    let misrouted = resigned("openrouter/lab/good,quantization=fp4");
    assert_eq!(json!([pinned(), misrouted["ranked"]]), json!([["beta/fp4"], false]));
    assert!(
        misrouted["unranked_reason"]
            .as_str()
            .unwrap()
            .contains("served by Alpha, not by the pinned beta/fp4")
    );
    assert_eq!(
        user.json(&format!("{ONE_MOVE} openrouter/lab/good,endpoint=beta"))["cost_usd"],
        0.001
    );
    user.run(&format!("{ONE_MOVE} openrouter/lab/good,endpoint=gamma"))
        .exits(2)
        .says("no endpoint 'gamma'");
}

#[test]
fn a_price_comes_from_the_flag_then_the_settings_then_the_table() {
    let Router { user, provider, .. } = router();
    let cost = |flags: &str| {
        user.json(&format!("{ONE_MOVE} anthropic/claude-x {flags}"))["cost_usd"].clone()
    };
    assert_eq!(cost(""), 0.003, "the table is fetched on first need");
    assert_eq!(provider.calls()[0].json()["max_tokens"], 8_192);

    let settings = std::fs::read_to_string(user.path("plyground.toml")).unwrap();
    user.write(
        "plyground.toml",
        settings + "prices.'anthropic/claude-x' = { input = 5, output = 5 }",
    );
    assert_eq!([cost(""), cost("--price 7,7")], [0.005, 0.007]);
}

#[test]
fn a_local_servers_models_are_listed() {
    let server = FakeProvider::start(|_| {
        Act::status(200, json!({"data": [{"id": "tiny", "meta": {"n_ctx": 8_192}}]}))
    });
    User::of(&server).run("models list").exits(0).prints("tiny - - 8,192");
    User::new()
        .run(&format!("models list --provider ollama --base-url {}", server.url()))
        .exits(0)
        .prints("ollama/tiny $0.00");
}

#[test]
fn a_seat_that_could_pin_nothing_must_keep_to_one_host() {
    let provider = FakeProvider::start(|call| {
        Act::Say(Says { served_by: Some(format!("Host {}", call.number / 2)), ..play_on(call) })
    });
    let line = format!(
        "eval --model a/b --provider openrouter --base-url {} --opponent bot:random --games 1 --json",
        provider.url()
    );
    let ran = User::new().run(&line).exits(0).says("pinned to no endpoint");
    assert_eq!(
        ran.json()["games"][0]["unranked_reason"],
        "a/b was served by both Host 0 and Host 1"
    );
    assert_eq!(ran.stderr.matches("served by both").count(), 1);
}
