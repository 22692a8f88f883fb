use plyground_testkit::{Act, FakeProvider};
use serde_json::{Value, json};

use crate::user::{User, column, events};

fn make_move(text: &str) -> (&'static str, Value) {
    ("make_move", json!({"move": text}))
}

fn bare(name: &'static str) -> (&'static str, Value) {
    (name, json!({}))
}

/// A game between two models that do `acts` in turn.
fn game(acts: Vec<Act>, flags: &str) -> (Value, FakeProvider) {
    let provider = FakeProvider::scripted(acts);
    (User::of(&provider).game(&format!("play --white w --black b {flags}")), provider)
}

#[test]
fn play_scripted_shows_reasoning_an_illegal_attempt_and_banter() {
    let game = User::new().game("play --scripted --seed 1");
    assert_eq!(game["status"], "finished");
    assert!(events(&game, "reply")[0]["reasoning"].is_string());
    assert_eq!(column(&events(&game, "invalid_move"), "cause"), ["unreachable"; 2]);
    assert_eq!(column(&events(&game, "chat"), "side")[..2], ["white", "black"]);
}

#[test]
fn a_draw_offer_reaches_the_opponent_who_may_accept() {
    let acts = vec![
        Act::tools(&[bare("accept_draw"), make_move("e4"), bare("offer_draw")]),
        Act::tools(&[bare("accept_draw")]),
    ];
    let (game, provider) = game(acts, "");
    assert!(
        provider.calls()[1].mentions("Your opponent played e4")
            && provider.calls()[1].mentions("offers a draw")
    );
    assert_eq!(
        json!([game["result"], game["ending"], game["invalid_moves"]["white"]]),
        json!(["1/2-1/2", "agreement", 0])
    );
}

#[test]
fn a_model_resigns_only_for_itself() {
    let (game, _) = game(
        vec![
            Act::tools(&[make_move("e4"), bare("resign")]),
            Act::tools(&[make_move("e5")]),
            Act::tools(&[bare("resign")]),
        ],
        "",
    );
    assert_eq!(
        json!([game["result"], game["ending"], game["plies"]]),
        json!(["0-1", "resignation", 2])
    );
}

#[test]
fn only_a_refused_move_is_an_invalid_move_and_every_call_is_answered() {
    let acts = vec![
        Act::tools(&[bare("think"), ("make_move", json!("e4")), ("say", json!({"message": "hi"}))]),
        Act::tools(&[make_move("e5"), make_move("e4")]),
        Act::tools(&[("make_move", json!({"san": "1. d4!"}))]),
    ];
    let (game, _) = game(acts, "--max-plies 1");
    assert_eq!(column(&events(&game, "tool_result"), "is_error"), ["true"; 5]);
    assert_eq!(
        json!([game["invalid_moves"]["white"], events(&game, "move")[0]["san"]]),
        json!([1, "d4"])
    );
}

#[test]
fn silence_and_loops_forfeit_at_the_stated_counts() {
    let (silent, provider) = game(vec![Act::text("MOVE: e4"); 9], "");
    assert_eq!(
        json!([silent["result"], silent["ending"], provider.call_count()]),
        json!(["0-1", "no_move", 4])
    );

    let (looping, provider) = game(vec![Act::tools(&[bare("get_move_history")]); 30], "");
    assert_eq!(json!([looping["ending"], provider.call_count()]), json!(["no_move", 20]));
    assert!(
        column(&events(&looping, "tool_result"), "text")[2]
            .ends_with("Replies left in which to move: 17.")
    );
}

#[test]
fn chat_reaches_the_opponent_within_its_caps() {
    let say = |text: &str| ("say", json!({"message": text}));
    let (game, provider) = game(
        vec![Act::tools(&[say("first"), say(&"m".repeat(999)), say("third"), make_move("e4")])],
        "--chat --max-plies 2",
    );
    assert_eq!(column(&events(&game, "chat"), "text"), ["first".to_owned(), "m".repeat(280)]);
    let heard = &provider.calls()[1];
    assert!(heard.mentions(r#"says: \"first\""#) && !heard.mentions("third"));
}

#[test]
fn a_reply_that_was_cut_off_leaves_only_the_models_own_first_words() {
    let cut_off =
        plyground_testkit::Says { text: "m".repeat(999), truncated: true, ..Default::default() };
    let provider = FakeProvider::scripted(vec![Act::Say(cut_off)]);
    User::of(&provider).json("play --white m --black bot:random --max-plies 1");
    assert_eq!(provider.calls()[1].json()["messages"][2]["content"], "m".repeat(200) + "…");
}
