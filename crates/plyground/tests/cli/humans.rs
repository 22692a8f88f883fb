//! A person's game over HTTP, and moderation.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use plyground_testkit::{Act, FakeProvider, fresh_postgres_url, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::user::{User, column, events};

pub(crate) fn fifty_at_once(request: impl Fn(usize) -> u16 + Sync) -> Vec<u16> {
    let start = std::sync::Barrier::new(50);
    let one = |number| (start.wait(), request(number)).1;
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..50).map(|number| scope.spawn(move || one(number))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn a_game_survives_a_kill_and_its_reasoning_shows_once_it_is_over() {
    let user = User::new().hosting();
    user.write("plyground.toml", "[site]\nmodels = ['scripted']");
    let server = user.serve("--nodes 500");
    let game =
        server.owner().start_game(json!({"white": "human", "black": "scripted,persona=pirate"}));
    server.owner().post(&format!("{game}/moves"), json!({"move": "e5"})).says(400, "e5");
    server.owner().play(&game, "e4");
    server.process.signal(Signal::KILL);
    server.process.wait();

    let server = user.serve("--nodes 500");
    let (owner, stream) = (server.owner(), server.visitor().watch(&format!("{game}/events")));
    owner.post(&format!("{game}/chat"), json!({"text": "I'll kill your bishop"})).is(200);
    owner.post(&format!("{game}/draw"), Value::Null).is(200);
    let live = owner.play(&game, "a2a3");
    assert_eq!(
        json!([live["is_yours"], live["is_withheld"], live["ranked"], live["white"]]),
        json!([true, true, false, "Owner"])
    );
    owner.post(&format!("{game}/resign"), Value::Null).is(200);
    owner.post(&format!("{game}/moves"), json!({"move": "h3"})).says(409, "over");
    assert!(
        stream
            .map(|frame| frame["type"].to_string())
            .all(|kind| kind != "\"reply\"" && kind != "null")
    );

    let over = owner.once(&game, |now| !now["analysis"].is_null());
    assert_eq!(json!([over["result"], over["ending"]]), json!(["0-1", "resignation"]));
    let told = owner.get(&format!("{game}/turns/4")).text;
    assert!(
        told.contains("kill your bishop") && told.contains("draw") && told.contains("I have"),
        "{told}"
    );
    user.run("verify").exits(0);
}

#[test]
fn a_clock_runs_out_and_an_idle_game_expires() {
    let user = User::new().hosting();
    user.write("plyground.toml", "[site]\nidle_after = '300ms'");
    let server = user.serve("--no-analysis");
    for (clock, result, ending) in [(json!("200+0"), "1-0", "time"), (Value::Null, "*", "idle")] {
        let game = server
            .owner()
            .start_game(json!({"white": "stockfish,skill=1", "black": "human", "clock": clock}));
        let over = server.owner().once(&game, |now| !now["ending"].is_null());
        assert_eq!(
            json!([over["plies"], over["result"], over["ending"]]),
            json!([1, result, ending])
        );
    }
}

#[test]
fn fifty_requests_at_once_move_once() {
    for user in
        [User::new(), User::new().with("PLYGROUND_DB", &fresh_postgres_url())].map(User::hosting)
    {
        let server = user.serve("--no-worker");
        let (owner, _worker) = (server.owner(), user.start("worker --no-analysis --concurrency 1"));
        let idle = owner.start_game(json!({"white": "human", "black": "bot:random"}));
        owner.once(&idle, |now| now["status"] == "running");
        let game = owner.start_game(json!({"white": "human", "black": "bot:random"}));
        let chosen = |number: usize| json!({"move": format!("{}3", &"abcdefgh"[number % 8..][..1]), "plies": 0});
        let statuses =
            fifty_at_once(|number| owner.post(&format!("{game}/moves"), chosen(number)).status);
        assert_eq!(
            [200, 409].map(|wanted| statuses.iter().filter(|status| **status == wanted).count()),
            [1, 49]
        );
        assert_eq!(
            column(&events(&owner.once(&game, |now| now["plies"] == 2), "move"), "side"),
            ["white", "black"]
        );
    }
}

#[test]
fn a_spec_from_the_web_names_only_what_is_on_offer() {
    let user = User::new().hosting();
    let server = user.serve("--no-worker");
    for (black, reason) in [
        ("uci:/bin/sh", "not on offer"),
        ("openai/gpt-4o", "not on offer"),
        ("scripetd", "did you mean 'scripted'"),
        ("scripted,base_url=http://127.0.0.1:1", "no setting 'base_url'"),
        ("scripted,api_key_env=HOME", "no setting 'api_key_env'"),
        ("scripted,persona=@plyground.toml", "choose from hustler"),
        ("stockfish,option.Debug Log File=x", "no setting"),
        ("human", "at most one human"),
    ] {
        server
            .owner()
            .post("/api/games", json!({"white": "human", "black": black}))
            .says(400, reason);
    }
    server
        .owner()
        .post("/api/games", json!({"white": "x".repeat(20_000), "black": ""}))
        .says(413, "limit");
    assert_eq!(server.visitor().json("/api/games")["games"], json!([]));
    user.serve("--read-only")
        .owner()
        .post("/api/games", json!({"white": "human", "black": "bot:0"}))
        .says(403, "read-only");
}

#[test]
fn a_message_waits_while_the_moderation_endpoint_is_down() {
    let is_up = Arc::new(AtomicBool::new(false));
    let answers = is_up.clone();
    let endpoint = FakeProvider::start(move |call| match answers.load(Ordering::Relaxed) {
        true => Act::status(
            200,
            json!({"results": [{"flagged": call.mentions("sly"), "categories": {"harassment": true}}]}),
        ),
        false => Act::status(503, "down"),
    });
    let user = User::new().hosting();
    user.write("plyground.toml", format!("[moderation]\nbase_url = '{}'", endpoint.url()));
    let server = user.serve("--no-analysis");
    let (owner, game) =
        (server.owner(), server.owner().start_game(json!({"white": "human", "black": "scripted"})));
    for text in ["hello", "a sly insult"] {
        owner.post(&format!("{game}/chat"), json!({"text": text})).is(200);
    }
    let held = owner.once(&game, |now| column(&now["events"], "type") == ["held_chat"; 2]);
    assert_eq!(column(&held["events"], "text"), ["", ""]);
    owner.post(&format!("{game}/chat"), json!({"text": "a third"})).says(429, "2 messages a turn");

    is_up.store(true, Ordering::Relaxed);
    wait_until("both are judged", || events(&owner.json(&game), "blocked_chat") != json!([]));
    assert_eq!(column(&owner.json(&game)["events"], "text"), ["", "", "hello", ""]);
    let flag = &owner.json("/api/admin")["flags"][0];
    assert_eq!(
        json!([flag["message"], flag["reason"]]),
        json!(["a sly insult", "flagged by the endpoint (harassment)"])
    );
}

#[test]
fn a_model_that_cannot_play_is_not_offered_or_says_why_in_plain_words() {
    let is_mended = Arc::new(AtomicBool::new(false));
    let answers = is_mended.clone();
    let provider = FakeProvider::start(move |call| match answers.load(Ordering::Relaxed) {
        true => Act::Say(plyground_testkit::play_on(call)),
        false => Act::status(401, "wrong key"),
    });
    let user = User::of(&provider).hosting();
    user.write("plyground.toml", "[site]\nmodels = ['m', 'keyless,api_key_env=UNSET']");
    let server = user.serve("--no-analysis");
    let (owner, against_m) = (server.owner(), json!({"white": "m", "black": "human"}));
    assert_eq!(column(&owner.json("/api/opponents")["models"], "spec"), ["m"]);

    let game = owner.start_game(against_m.clone());
    let paused = owner.once(&game, |now| now["status"] == "paused");
    assert_eq!(paused["detail"], "the model's provider refused our key");
    assert!(!paused.to_string().contains("127.0.0.1"));
    is_mended.store(true, Ordering::Relaxed);
    owner.post("/api/admin/games/1/resume", Value::Null).is(200);
    owner.once(&game, |now| now["plies"] == 1);

    owner.post("/api/admin/halt", json!({"halted": true})).is(200);
    owner.post("/api/games", against_m).says(403, "halted");
}
