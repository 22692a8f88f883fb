//! Long games in small windows.

use plyground_testkit::{Act, Call, FakeProvider, Says, play_on};
use serde_json::json;

use crate::user::{User, column, events};

const WINDOW: u64 = 3_000;

fn tokens(call: &Call) -> u64 {
    call.body.len() as u64 / 4
}

fn overflow() -> Act {
    Act::status(
        400,
        json!({"error": {"message": format!("This model's maximum context length is {WINDOW} tokens.")}}),
    )
}

/// Refuses what does not fit, and lists its window only if `announces`.
fn small_model(announces: bool) -> FakeProvider {
    FakeProvider::start(move |call| {
        match tokens(call) + call.json()["max_tokens"].as_u64().unwrap_or(0) {
            _ if !call.is_post && announces => {
                Act::status(200, json!({"data": [{"id": "m", "max_model_len": WINDOW}]}))
            }
            needed if needed > WINDOW => overflow(),
            _ => Act::Say(play_on(call)),
        }
    })
}

#[test]
fn a_long_game_is_compacted_and_the_originals_are_kept() {
    for (protocol, announces) in [("tools", true), ("tools", false), ("conversation", true)] {
        let provider = small_model(announces);
        let game = User::of(&provider).game(&format!(
            "play --white m --black bot:random --seed 1 --max-plies 80 --protocol {protocol}"
        ));
        assert_eq!(json!([game["plies"], game["invalid_moves"]["white"]]), json!([80, 0]));
        let refused =
            column(&game["calls"], "state").iter().filter(|state| *state == "failed").count();
        assert_eq!(refused, usize::from(!announces), "the window is learnt once");

        let calls = provider.calls();
        let messages = |call: &Call| call.json()["messages"].as_array().unwrap().clone();
        let restarts: Vec<_> = calls
            .windows(2)
            .filter(|pair| !messages(&pair[1]).starts_with(&messages(&pair[0])))
            .collect();
        assert!(
            restarts.len() > 1
                && restarts
                    .iter()
                    .all(|pair| pair[1].mentions("no longer fits") && pair[1].mentions("1. "))
        );
        assert_eq!(
            column(&events(&game, "compaction"), "window"),
            vec![WINDOW.to_string(); restarts.len()]
        );
        assert_eq!(column(&events(&game, "reply"), "call").len(), calls.len() - refused);
    }
}

#[test]
fn a_window_too_small_for_one_turn_is_nobodys_loss() {
    let provider = FakeProvider::start(|_| overflow());
    let game = User::of(&provider).game("play --white m --black bot:random");
    assert_eq!(
        json!([game["ending"], game["result"], provider.call_count()]),
        json!(["context", "*", 1])
    );
}

#[test]
fn ollama_cutting_the_prompt_pauses_with_the_fix() {
    let cuts_at = |limit: u64| {
        FakeProvider::start(move |call| {
            Act::Say(Says { input_tokens: Some(tokens(call).min(limit)), ..play_on(call) })
        })
    };
    let (small, large) = (cuts_at(2_048), cuts_at(u64::MAX));
    let user = User::new();
    let line = format!(
        "play --white m --black bot:random --seed 1 --max-plies 60 --provider ollama --base-url {} --json",
        small.url()
    );
    let game = user.run(&line).exits(1).says("OLLAMA_CONTEXT_LENGTH").json()["games"][0].clone();
    assert_eq!(
        json!([game["status"], game["invalid_moves"]["white"], game["cost_usd"]]),
        json!(["paused", 0, 0.0])
    );
    assert_eq!(user.json(&format!("resume --base-url {}", large.url()))["games"][0]["plies"], 60);
}
