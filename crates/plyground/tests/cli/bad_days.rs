//! Our failure, or a provider's, is never the player's.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use plyground_testkit::{Act, FakeProvider, Says, free_port, play_on};
use serde_json::json;

use crate::user::{User, column, events};

const SHORT_GAME: &str = "eval --model m --opponent bot:random --max-plies 4";

#[test]
fn stumbles_are_retried_and_never_count_as_invalid_moves() {
    let illegal = Says { text: "MOVE: Ke5 and more".into(), ..Says::default() };
    let limited = Act::Raw {
        status: 429,
        headers: vec![("retry-after-ms", "10".into())],
        body: String::new(),
    };
    let faults = [
        limited,
        Act::status(503, "<html>"),
        Act::Truncate(illegal.clone()),
        Act::Disconnect(illegal),
        Act::text(""),
    ];
    let provider = FakeProvider::start(move |call| {
        match faults.get(call.number / 2).filter(|_| call.number % 2 == 0) {
            Some(fault) => fault.clone(),
            None => Act::Say(play_on(call)),
        }
    });
    let game =
        User::of(&provider).game("eval --model m --opponent bot:random --max-plies 10 --games 1");
    assert_eq!(
        (&game["ending"], &game["invalid_moves"]["white"]),
        (&json!("move_limit"), &json!(0))
    );
    assert_eq!(column(&game["calls"], "state"), ["failed", "answered"].repeat(5));
}

#[test]
fn a_long_outage_pauses_the_game_which_goes_on_by_itself() {
    let provider = FakeProvider::scripted(vec![Act::status(503, "down"); 4]);
    let game = User::of(&provider).game(&format!("{SHORT_GAME} --games 1"));
    assert_eq!(column(&events(&game, "paused"), "reason"), ["m: HTTP 503: down"]);
    assert_eq!(game["status"], "finished");
}

#[test]
fn when_patience_runs_out_games_are_paused_and_resume_finishes_them() {
    let is_down = Arc::new(AtomicBool::new(true));
    let down = is_down.clone();
    let provider =
        FakeProvider::start(move |call| match call.number > 0 && down.load(Ordering::SeqCst) {
            true => Act::status(500, "boom"),
            false => Act::Say(play_on(call)),
        });
    let user = User::of(&provider);
    let result = user
        .run(&format!("{SHORT_GAME} --games 9 --patience 0s --json"))
        .exits(1)
        .says("plyground resume 1")
        .json();
    assert_eq!(
        column(&result["games"], "status"),
        [["paused"; 4].as_slice(), &["queued"; 5]].concat()
    );
    assert_eq!((&result["losses"], &result["games"][0]["plies"]), (&json!(0), &json!(2)));
    user.run("status").exits(0).prints("Run 1, 4 paused: m: HTTP 500: boom");

    is_down.store(false, Ordering::SeqCst);
    assert_eq!(user.json("resume")["draws"], 9);
    assert_eq!(user.files_in("pgn_output").len(), 9);
    assert_eq!(user.json("resume")["games"], json!([]));
}

#[test]
fn a_retry_after_beyond_patience_is_not_cut_short() {
    let limited = Act::Raw {
        status: 429,
        headers: vec![("retry-after", "3600".into())],
        body: String::new(),
    };
    let provider = FakeProvider::scripted(vec![limited]);
    User::of(&provider).run(&format!("{SHORT_GAME} --games 3")).exits(1).says("HTTP 429");
    assert_eq!(provider.call_count(), 1, "the wait holds for every game");
}

#[test]
fn a_wrong_key_name_or_address_stops_at_once_with_the_fix() {
    for (act, code, fix) in [
        (Act::status(401, "who?"), 2, "set LLM_API_KEY or pass --api-key"),
        (Act::status(404, json!({"error": {"code": "model_not_found"}})), 2, "serves no model 'm'"),
        (Act::status(429, json!({"error": {"type": "insufficient_quota"}})), 1, "add credit"),
    ] {
        let provider = FakeProvider::start(move |_| act.clone());
        let user = User::of(&provider);
        user.run(&format!("{SHORT_GAME} --games 5")).exits(code).says(fix);
        assert_eq!(provider.call_count(), 1);
        assert_eq!(column(&user.json("games list")["games"], "result"), ["*"; 5]);
    }

    let user = User::new();
    user.run(&format!("{SHORT_GAME} --base-url http://127.0.0.1:{}/v1", free_port()))
        .exits(2)
        .says("correct --base-url");
    let provider = FakeProvider::playing();
    assert_eq!(user.json(&format!("resume --base-url {}", provider.url()))["draws"], 3);
}

#[test]
fn a_403_or_404_from_a_model_that_has_answered_is_an_outage() {
    for status in [403, 404] {
        let provider = FakeProvider::start(move |call| match call.number {
            1 => Act::status(status, "upstream blocked"),
            _ => Act::Say(play_on(call)),
        });
        assert_eq!(User::of(&provider).json(SHORT_GAME)["draws"], 3);
    }
}

#[test]
fn one_games_failure_does_not_stop_the_others() {
    let provider = FakeProvider::start(|call| match call.mentions("You are White") {
        true => Act::status(400, "not this one"),
        false => Act::Say(play_on(call)),
    });
    let user = User::of(&provider);
    let first = user.run(&format!("{SHORT_GAME} --games 4 --color both --json")).exits(1).json();
    assert_eq!(column(&first["games"], "status"), ["paused", "finished", "paused", "finished"]);

    let second = user.json("resume");
    assert_eq!(
        column(&second["games"], "ending"),
        ["provider_error", "move_limit", "provider_error", "move_limit"]
    );
    assert_eq!((&second["unscored"], &second["score"]), (&json!(2), &json!(0.5)));
}

#[test]
fn cut_off_and_filtered_replies_end_a_game_unscored() {
    let cut_off =
        Act::Say(Says { text: "MOVE: Ke5, or rather".into(), truncated: true, ..Says::default() });
    let provider = FakeProvider::scripted(vec![cut_off.clone(); 3]);
    let survived = User::of(&provider).game(&format!("{SHORT_GAME} --games 1"));
    assert_eq!(
        (&survived["scored"], &survived["invalid_moves"]["white"]),
        (&json!(true), &json!(0))
    );
    assert!(provider.calls()[1].mentions("was cut off"));

    let filtered = Act::status(400, json!({"error": {"code": "content_filter"}}));
    for (act, ending) in [(cut_off, "truncated"), (filtered, "refused")] {
        let provider = FakeProvider::start(move |_| act.clone());
        let game = User::of(&provider).game(&format!("{SHORT_GAME} --games 1 --patience 0"));
        let verdict = ["status", "ending", "result", "scored"].map(|field| game[field].clone());
        assert_eq!(json!(verdict), json!(["abandoned", ending, "*", false]));
    }
}

#[test]
fn a_run_that_cannot_go_on_can_be_cancelled() {
    let provider = FakeProvider::start(|_| Act::status(404, ""));
    let user = User::of(&provider);
    user.run(SHORT_GAME).exits(2).says("cancel 1");
    user.run("resume --max-plies 6").exits(2).says("--max-plies differs");
    assert_eq!(user.json("cancel 1")["cancelled"], 3);
    assert_eq!(column(&user.json("games list")["games"], "ending"), ["cancelled"; 3]);
    user.run("resume").exits(0).says("Nothing to resume");
}
