//! Models that think for a long time, and servers that only seem to.

use std::time::Duration;

use plyground_testkit::{Act, FakeProvider, Says, play_on};
use serde_json::json;

use crate::user::{User, column};

const ONE_MOVE: &str = "eval --model m --opponent bot:random --games 1 --max-plies 2";
const PACE: Duration = Duration::from_millis(50);

/// Each reply takes over three seconds, and never pauses.
fn slow_thinker() -> FakeProvider {
    FakeProvider::paced(PACE, |call| {
        Act::Say(Says { reasoning: "hm ".repeat(60), ..play_on(call) })
    })
}

#[test]
fn a_reply_may_take_far_longer_than_the_longest_silence() {
    let provider = slow_thinker();
    let game = User::of(&provider).game(&format!("{ONE_MOVE} --idle-timeout-seconds 2"));
    assert_eq!(column(&game["calls"], "state"), ["answered"]);
}

#[test]
fn keeping_the_connection_alive_is_silence() {
    for keep_alive in [": processing\n\n", "data: {\"type\":\"ping\"}\n\n", "\n\n"] {
        let provider = FakeProvider::paced(PACE, move |call| match call.number {
            0 => Act::status(200, keep_alive.repeat(2_000)),
            _ => Act::Say(play_on(call)),
        });
        let game = User::of(&provider).game(&format!("{ONE_MOVE} --idle-timeout-seconds 1"));
        assert!(
            column(&game["calls"], "error")[0].contains("silent for 1 s (--idle-timeout-seconds)")
        );
        assert_eq!(game["status"], "finished");
    }
}

#[test]
fn a_call_that_is_cut_while_it_writes_is_not_bought_again() {
    let provider = slow_thinker();
    let user = User::of(&provider);
    user.run(&format!("{ONE_MOVE} --timeout-seconds 2")).exits(1).says("raise --timeout-seconds");
    assert_eq!(provider.call_count(), 1);
    assert_eq!(user.json("resume --timeout-seconds 600")["draws"], 1);

    let event =
        json!({"choices": [{"delta": {"reasoning": "hm"}}], "padding": "x".repeat(1 << 20)});
    let endless = format!("data: {event}\n\n").repeat(66);
    let provider = FakeProvider::start(move |_| Act::status(200, &endless));
    User::of(&provider).run(ONE_MOVE).exits(1).says("--no-stream");
    assert_eq!(provider.call_count(), 1);
}
