//! A rating is of the player that played.

use std::sync::atomic::{AtomicU32, Ordering};

use plyground_testkit::{Act, FakeProvider};
use serde_json::json;

use crate::user::{User, column};

fn resigning() -> FakeProvider {
    FakeProvider::start(|_| Act::text("No move."))
}

fn model_rows(user: &User) -> Vec<String> {
    let rows = user.json("leaderboard")["boards"][0]["rows"].clone();
    let mut names = column(&rows, "name");
    names.retain(|name| !name.starts_with("bot:"));
    names.sort();
    names
}

#[test]
fn checkpoints_of_one_name_are_warned_of_and_a_revision_keeps_them_apart() {
    let (provider, elsewhere) = (resigning(), resigning());
    let user = User::of(&provider);
    let rate = |spec: &str| user.run(&format!("rate --max-games 1 --model {spec}")).exits(0);
    let is_quiet = |spec: &str| !rate(spec).stderr.contains("share one rating");

    assert!(is_quiet("m,name=step-100") && is_quiet("m,name=step-100"));
    rate("m,name=step-200").says("share one rating with the player that run 2 calls 'step-100'");
    rate(&format!("m,name=step-200,base_url={}", elsewhere.url()))
        .says(&format!("has at {}", provider.url()))
        .says("revision=");
    assert_eq!(model_rows(&user), ["step-200"]);

    assert!(is_quiet("m,revision=a") && is_quiet("m,revision=b"));
    assert_eq!(model_rows(&user), ["m,revision=a", "m,revision=b", "step-200"]);
    assert!(provider.calls().iter().all(|call| !call.mentions("revision")));
    let mut reported = column(&user.json("report")["rows"], "model");
    reported.dedup();
    assert_eq!(reported, ["m,revision=a", "m,revision=b", "step-100", "step-200"]);

    rate("m,revision=a,temperature=1");
    let reported = column(&user.json("report")["rows"], "model");
    let of_a: Vec<_> = reported.iter().filter(|name| name.starts_with("m,revision=a (")).collect();
    assert!(of_a.len() == 2 && of_a[0] != of_a[1], "{reported:?}");

    rate("m,name=x --model m,name=y").says("rated once; revision=");
    user.run("play --white m,name=x --black m,name=y").says("that this run calls 'x'");
}

#[test]
fn a_change_of_the_served_model_within_a_rating_is_told() {
    let calls = AtomicU32::new(0);
    let provider = FakeProvider::start(move |_| {
        let build = calls.fetch_add(1, Ordering::Relaxed) / 6;
        let choice = json!({"delta": {"content": "No move."}, "finish_reason": "stop"});
        let (model, fingerprint) = (format!("m-{build}"), format!("fp{build}"));
        Act::events(&[
            json!({"model": model, "system_fingerprint": fingerprint, "choices": [choice]}),
        ])
    });
    let user = User::of(&provider);
    let steady = user.run("rate --model m --max-games 1 --json").exits(0);
    assert!(!steady.stderr.contains("changed"), "{}", steady.stderr);

    let changed = user
        .run("resume 1 --max-games 2 --json")
        .exits(0)
        .says("m: the model that the server reports changed within this rating: m-0, then m-1")
        .says("fingerprint changed within this rating: fp0, then fp1")
        .json();
    assert_eq!(
        json!([changed["served_models"], changed["fingerprints"], changed["versions"]]),
        json!([["m-0", "m-1"], ["fp0", "fp1"], [env!("CARGO_PKG_VERSION")]])
    );
}

#[test]
fn two_rows_of_a_rating_never_share_a_name() {
    let provider = resigning();
    let user = User::of(&provider);
    for (specs, names) in [
        (["m,protocol=board", "m,protocol=pgn"], ["m,protocol=board", "m,protocol=pgn"]),
        (["m,revision=1", "m"], ["m,revision=1", "m"]),
        (["m,protocol=pgn,effort=low", "m"], ["m,effort=low", "m"]),
        (["a,name=x", "b,name=x"], ["x,model=a", "x,model=b"]),
        (["stockfish,nodes=1", "stockfish,nodes=2"], ["stockfish,nodes=1", "stockfish,nodes=2"]),
    ] {
        let rated = user.json(&format!("rate --max-games 1 --model {}", specs.join(" --model ")));
        assert_eq!(column(&rated["ratings"], "model"), names);
    }
}
