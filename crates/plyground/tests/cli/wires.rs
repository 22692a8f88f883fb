//! Whole games on each wire.

use std::fs;

use plyground_testkit::{FakeProvider, Wire};
use serde_json::{Value, json};

use crate::user::{User, column};

#[test]
fn each_request_extends_the_last_and_comes_back_byte_for_byte() {
    for name in ["custom", "openai", "anthropic", "gemini"] {
        for flags in [
            "--protocol tools",
            "--protocol tools --no-stream",
            "--protocol conversation",
            "--protocol image",
        ] {
            let provider = FakeProvider::playing();
            let line = format!(
                "play --white m --black bot:random --max-plies 6 --provider {name} --base-url {} {flags}",
                provider.url()
            );
            let game = User::new().game(&line);
            assert_eq!(
                json!([game["plies"], game["invalid_moves"]["white"]]),
                json!([6, 0]),
                "{line}"
            );

            let calls = provider.calls();
            let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
            assert_eq!(
                column(&game["calls"], "request"),
                calls.iter().map(|call| text(&call.body)).collect::<Vec<_>>()
            );
            assert_eq!(
                column(&game["calls"], "response"),
                calls.iter().map(|call| text(&call.response)).collect::<Vec<_>>()
            );
            for pair in calls.windows(2) {
                let field = Wire::of(&pair[0]).messages_field();
                let (mut before, mut after) = (pair[0].json(), pair[1].json());
                let (old, new) = (before[field].take(), after[field].take());
                assert!(new.as_array().unwrap().starts_with(old.as_array().unwrap()), "{line}");
                assert_eq!(before, after, "instructions and tools stay as they were");
                assert!(
                    name == "custom"
                        || pair[1].mentions(&format!("signature{:03}", pair[0].number)),
                    "{line}"
                );
            }
            // Every PNG starts with these characters in Base64.
            assert_eq!(calls[0].mentions("iVBORw0KGgo"), flags.contains("image"));
        }
    }
}

#[test]
fn a_base_model_continues_the_pgn() {
    let provider = FakeProvider::playing();
    let game = User::of(&provider)
        .game("play --white m --black bot:random --max-plies 4 --protocol completion");
    assert_eq!(json!([game["plies"], game["invalid_moves"]["white"]]), json!([4, 0]));
    let second = &provider.calls()[1];
    assert_eq!(second.path, "/v1/completions");
    assert!(second.json()["prompt"].as_str().unwrap().ends_with(" 2."));
}

#[test]
fn a_long_game_takes_little_room_and_grows_in_step_with_its_length() {
    // Each is the bytes on disk beyond an empty database, and the bytes that went over the wire.
    let [(short, _), (long, raw)] = [20, 200].map(|plies| {
        let provider = FakeProvider::playing();
        let user = User::of(&provider);
        let size = || fs::metadata(user.path("results/plyground.sqlite3")).unwrap().len() as usize;
        user.json("status");
        let empty = size();
        let result: Value =
            user.json(&format!("play --white m --black bot:random --seed 1 --max-plies {plies}"));
        assert_eq!(result["games"][0]["plies"], plies);
        (
            size() - empty,
            provider
                .calls()
                .iter()
                .map(|call| call.body.len() + call.response.len())
                .sum::<usize>(),
        )
    });
    assert!(long * 20 < raw, "{long} of {raw}");
    assert!(long < 13 * short, "{long} against {short}");
}
