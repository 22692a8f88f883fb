//! What models are told is part of the benchmark, so it cannot change unnoticed.

use std::{fs, path::Path};

use plyground_game::{Ending, EndingClass, rules};
use plyground_players::ProtocolChoice;
use plyground_testkit::{Act, FakeProvider, Says};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use strum::VariantArray;

use crate::user::{User, column, events};

/// A game in which a model meets every message that its protocol has.
fn eventful_game(protocol: &str) -> (Value, FakeProvider) {
    let call = |name, argument: &str| (name, json!({"argument": argument}));
    let cut_off = Act::Say(Says { text: "Hmm".into(), truncated: true, ..Says::default() });
    let overflow = Act::status(400, json!({"error": {"code": "context_length_exceeded"}}));
    let answer = |text| Act::text(&format!(" {text} "));
    let acts = match protocol {
        "tools" => vec![
            Act::tools(&[
                call("say", "Hello"),
                call("offer_draw", ""),
                call("make_move", "Kg7"),
                call("resign", ""),
            ]),
            cut_off,
            Act::text("Hmm."),
            Act::tools(
                &[
                    "get_board",
                    "get_legal_moves",
                    "get_move_history",
                    "get_board",
                    "get_board",
                    "look",
                ]
                .map(|name| call(name, "")),
            ),
            Act::tools(&[
                ("make_move", json!([])),
                call("make_move", "Ra9"),
                call("make_move", "Rb2"),
            ]),
            overflow,
            Act::tools(&[call("make_move", "Rb2")]),
            Act::tools(&[call("accept_draw", "")]),
            Act::tools(&[call("make_move", "Kg6")]),
        ],
        _ if protocol.starts_with("completion") => {
            vec![answer("Kg7"), cut_off, answer("Rc3"), answer("Rb2"), answer("Ke1"), answer("Kg6")]
        }
        _ => vec![answer("Kg7"), cut_off, answer("Rc3"), overflow, answer("Rb2"), answer("Kg6")],
    };
    let provider = FakeProvider::scripted(acts);
    let chat = if protocol == "tools" { "--chat" } else { "" };
    let line = format!(
        "play --white m --black m,persona=pirate --fen 7k/8/8/8/8/8/8/KR6~b~-~-~0~9 --max-plies 3 --protocol {protocol} {chat}"
    );
    let user = User::of(&provider);
    if let Some(name) = protocol.strip_suffix(".toml") {
        user.write(protocol, user.run(&format!("protocols show {name}")).exits(0).stdout);
    }
    // A base model is given no persona, and a file would say so.
    let game = user.game(&if protocol == "completion.toml" {
        line.replace(",persona=pirate", "")
    } else {
        line
    });
    assert_eq!(game["plies"], 3, "{protocol}");
    (game, provider)
}

fn all_that_models_saw(protocol: &str) -> String {
    let (game, provider) = eventful_game(protocol);
    let first_request = provider.calls()[0].json();
    let mut seen = String::new();
    for tool in first_request["tools"].as_array().into_iter().flatten() {
        seen += &format!("=== tool\n{}\n", tool["function"]);
    }
    if let Some(picture) = first_request["messages"][1]["content"][1]["image_url"]["url"].as_str() {
        let svg = plyground_game::Picture::of(&plyground_game::Game::new(Default::default())).svg();
        seen += &format!(
            "=== picture\n{} drawn from {:x?}\n",
            &picture[..14],
            &Sha256::digest(svg)[..8]
        );
    }
    for event in game["events"].as_array().unwrap() {
        if let Some(kind @ ("instructions" | "prompt" | "tool_result")) = event["type"].as_str() {
            seen += &format!(
                "=== {kind} for {}\n{}\n",
                event["side"].as_str().unwrap(),
                event["text"].as_str().unwrap()
            );
        }
    }
    seen
}

/// A snapshot is named by its version and is never rewritten, so the only way past a change is a
/// new version, whose snapshot this then writes for review.
pub(crate) fn check_snapshot(name: &str, version: &str, seen: &str) {
    let file = format!("tests/cli/snapshots/{name}-{version}.txt");
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(&file);
    let Ok(snapshot) = fs::read_to_string(&path) else {
        fs::write(path, seen).unwrap();
        panic!("review and commit {file}, and delete the snapshot that it replaces");
    };
    assert_eq!(seen, snapshot, "{name} changed: raise its version");
}

#[test]
fn a_change_in_what_models_see_needs_a_new_version() {
    for protocol in ProtocolChoice::built_in() {
        let seen = all_that_models_saw(&protocol.to_string());
        check_snapshot(&protocol.to_string(), &protocol.version().to_string(), &seen);
    }
}

#[test]
fn the_file_that_is_printed_for_a_protocol_says_what_the_protocol_does() {
    for protocol in ProtocolChoice::built_in().filter(|protocol| protocol.text().is_some()) {
        let [built_in, copy] =
            ["", ".toml"].map(|ending| all_that_models_saw(&format!("{protocol}{ending}")));
        assert_eq!(copy, built_in, "{protocol}");
    }
}

#[test]
fn every_rule_that_can_decide_a_game_is_in_the_prompt() {
    for protocol in ProtocolChoice::built_in() {
        let instructions =
            column(&events(&eventful_game(&protocol.to_string()).0, "instructions"), "text")
                .remove(0);
        let has_tools = protocol.to_string() == "tools";
        for ending in
            Ending::VARIANTS.iter().filter(|ending| ending.class() != EndingClass::Harness)
        {
            let stated = match ending {
                Ending::Checkmate => "Checkmate wins".to_owned(),
                Ending::Stalemate => "Stalemate".to_owned(),
                Ending::InsufficientMaterial => "insufficient material".to_owned(),
                Ending::Repetition => format!("occurs {} times", rules::REPETITIONS_TO_DRAW),
                Ending::FiftyMoves => format!("{} moves by each side", rules::QUIET_MOVES_TO_DRAW),
                Ending::MoveLimit => "reaches 3 plies".to_owned(),
                Ending::Resignation => "resign".to_owned(),
                Ending::IllegalMove => {
                    format!("{} invalid moves are tolerated", rules::INVALID_MOVES_TOLERATED)
                }
                Ending::Agreement if has_tools => "by agreement".to_owned(),
                Ending::NoMove if has_tools => format!(
                    "if {} of your replies in one turn call no tool, or if you have not moved after {} replies",
                    rules::SILENT_REPLIES_TO_FORFEIT,
                    rules::ROUNDS_TO_FORFEIT
                ),
                // These cannot befall a model under this protocol.
                Ending::Agreement
                | Ending::NoMove
                | Ending::Adjudication
                | Ending::Imported
                | Ending::Time
                | Ending::Crash => continue,
                other => panic!("say in prompts/rules.txt how {other} decides a game"),
            };
            assert!(instructions.contains(&stated), "{protocol} does not state {ending}");
        }
    }
}
