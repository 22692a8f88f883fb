use plyground_testkit::{Act, FakeProvider};
use serde_json::json;

use crate::user::User;

const ONE_CALL: &str = "eval --opponent bot:random --games 1 --max-plies 1";

#[test]
fn a_key_goes_only_where_it_belongs() {
    let provider = FakeProvider::playing();
    let url = provider.url();
    let sent = |user: &User, flags: &str| {
        user.json(&format!("{ONE_CALL} {flags}"));
        let call = provider.calls().pop().unwrap();
        (
            call.json()["model"].as_str().unwrap().to_owned(),
            call.header("authorization").map(str::to_owned),
        )
    };
    let expect =
        |name: &str, key: Option<&str>| (name.to_owned(), key.map(|key| format!("Bearer {key}")));

    let user = User::of(&provider)
        .with("OPENAI_API_KEY", "openai")
        .with("DEEPSEEK_API_KEY", "deepseek")
        .with("MINE", "mine");
    assert_eq!(sent(&user, "--model gpt-4o"), expect("gpt-4o", None));
    assert_eq!(
        sent(&user, &format!("--model openai/x --base-url {url}")),
        expect("openai/x", None)
    );
    assert_eq!(
        sent(&user, &format!("--model a/b --provider deepseek --base-url {url}")),
        expect("a/b", Some("deepseek"))
    );
    assert_eq!(sent(&user, "--model m --api-key-env MINE"), expect("m", Some("mine")));
    assert_eq!(sent(&user, "--model m --api-key flag"), expect("m", Some("flag")));

    let user = user.with("LLM_API_KEY", "generic");
    user.write("plyground.toml", format!("[providers.deepseek]\nbase_url = '{url}'"));
    assert_eq!(sent(&user, "--model deepseek/x"), expect("x", Some("deepseek")));
    assert_eq!(sent(&user, "--model m"), expect("m", Some("generic")));
    user.run("play --white openai/a --black anthropic/b --api-key k")
        .exits(2)
        .says("several providers");
}

#[test]
fn a_missing_key_names_its_misspelling_in_the_env_file() {
    let user = User::new();
    let refused = || user.run(&format!("{ONE_CALL} --model openai/x")).exits(2);
    user.write(".env", "OPENROUTER_API_KEY=another");
    refused().says("set OPENAI_API_KEY").says("'scripted' needs none");
    user.write(".env", "OPENAI_APIKEY=sk-mine");
    assert!(!refused().says(".env has OPENAI_APIKEY").stderr.contains("sk-mine"));
}

#[test]
fn a_key_is_never_stored_or_shown_even_when_the_provider_quotes_it() {
    const KEY: &str = "sk-planted-marker";
    let provider = FakeProvider::scripted(vec![Act::status(
        401,
        json!({"error": {"message": format!("bad key {KEY}")}}),
    )]);
    let user = User::of(&provider);
    let ran = [
        user.run(&format!("{ONE_CALL} --model m --api-key {KEY} --log-level DEBUG"))
            .exits(2)
            .says("bad key [redacted]"),
        user.run(&format!("resume --api-key {KEY} --log-level Debug")).exits(0),
        user.run("games show 1 --calls --json").exits(0),
        user.run(&format!("{ONE_CALL} --base-url http://me:{KEY}@127.0.0.1/v1")).exits(2),
        user.run(&format!(
            "status --db postgres://me:{KEY}@127.0.0.1:{}/x",
            plyground_testkit::free_port()
        ))
        .exits(2),
    ];
    assert_eq!(provider.calls()[1].header("authorization"), Some(format!("Bearer {KEY}").as_str()));
    assert!(!format!("{ran:?}{}", user.everything_on_disk()).contains(KEY));
}
