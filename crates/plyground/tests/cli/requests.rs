//! The user's own fields and headers.

use plyground_testkit::{Act, FakeProvider};
use serde_json::json;

use crate::user::User;

const ONE_MOVE: &str = "eval --opponent bot:random --games 1 --max-plies 2";
const TOKEN: &str = "a-very-secret-token";

#[test]
fn a_param_is_sent_and_is_part_of_the_contestant() {
    let provider = FakeProvider::playing();
    let user = User::of(&provider);
    let contestant = |flags: &str| {
        user.json(&format!("{ONE_MOVE} {flags}"))["games"][0]["contestants"]["white"].clone()
    };
    let by_flags = contestant(
        r#"--model m --param top_p=0.9 --param stop=["a","b"] --param kwargs.think=false --param user=me"#,
    );
    let by_spec = contestant(
        r#"--model m,param.user=me,param.stop=["a","b"],param.kwargs={"think":false},param.top_p=0.9 --param top_p=1"#,
    );
    assert_eq!(
        by_flags,
        r#"m,protocol=board,param.kwargs.think=false,param.stop=["a","b"],param.top_p=0.9,param.user="me""#
    );
    assert_eq!(by_flags, by_spec);
    for request in provider.calls().iter().map(|call| call.json()) {
        let sent = ["top_p", "stop", "kwargs", "user"].map(|field| request[field].clone());
        assert_eq!(json!(sent), json!([0.9, ["a", "b"], {"think": false}, "me"]));
    }
    user.run(&format!("{ONE_MOVE} --model m --param top_p")).exits(2).says("KEY=VALUE");
    user.run(&format!("{ONE_MOVE} --model m,param.max_tokens=9")).exits(2).says("--max-tokens");
}

#[test]
fn a_refused_param_is_named_and_a_run_keeps_its_own() {
    let provider = FakeProvider::start(|call| match call.mentions("top_k") {
        true => Act::status(400, json!({"error": {"param": "top_k"}})),
        false => Act::status(503, ""),
    });
    let user = User::of(&provider);
    user.run(&format!("{ONE_MOVE} --model m --param top_k=5"))
        .exits(2)
        .says("refuses --param top_k");
    user.run(&format!("{ONE_MOVE} --model m --param seed=1 --patience 0")).exits(1);
    user.run("resume --param seed=2").exits(2).says("--param differs");
}

#[test]
fn a_header_is_sent_and_is_as_secret_as_a_key() {
    let echo = Act::status(500, json!({"error": {"message": format!("who is {TOKEN}?")}}));
    let provider = FakeProvider::scripted(vec![echo.clone(), Act::text("MOVE: e4"), echo]);
    let user = User::of(&provider).with("LLM_API_KEY", "the-key").with("GATEWAY", TOKEN);
    let by_flag = user.run(&format!(
        "{ONE_MOVE} --model m --header Authorization:~Token~{TOKEN} --log-level debug"
    ));
    user.write("plyground.toml", "[providers.custom]\nheaders = { X-Gateway = 'GATEWAY' }");
    let by_file = user.run(&format!("{ONE_MOVE} --model m"));

    let calls = provider.calls();
    assert_eq!(
        calls[0].headers.get_all("authorization").iter().collect::<Vec<_>>(),
        [&format!("Token {TOKEN}")]
    );
    assert_eq!(
        [calls[2].header("x-gateway"), calls[2].header("authorization")],
        [Some(TOKEN), Some("Bearer the-key")]
    );
    let shown =
        format!("{:?}", [by_flag.exits(0), by_file.exits(0), user.run("games show 1 --calls")]);
    assert!(
        shown.contains("who is [redacted]")
            && !(shown + &user.everything_on_disk()).contains(TOKEN)
    );

    for (flags, fix) in [
        (format!("--model m --header {TOKEN}"), "'NAME: VALUE'"),
        (format!("--model m --header a~b:{TOKEN}"), "a header's name"),
        (format!("--model m --opponent ollama/m --header a:{TOKEN}"), "several servers"),
    ] {
        assert!(!user.run(&format!("eval {flags}")).exits(2).says(fix).stderr.contains(TOKEN));
    }
    user.write(
        "plyground.toml",
        format!("[providers.custom]\nheaders = {{ X-Gateway = '{TOKEN}' }}"),
    );
    assert!(!user.run("eval --model m").exits(2).says("name of a variable").stderr.contains(TOKEN));
}
