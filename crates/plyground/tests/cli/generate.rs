use std::fs;

use plyground_testkit::{Act, FakeProvider, Says, fresh_postgres_url, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::user::{User, column};

const GENERATE: &str = "generate --model m --run-id v1";
const FOLDER: &str = "generations/custom-m/v1";
/// An engine that needs no compiler.
const MAKEFILE: &str = "engine:\n\tcp engine.sh engine && chmod +x engine\n";

pub(crate) fn write(path: &str, content: &str) -> (&'static str, Value) {
    ("write_file", json!({"path": path, "content": content}))
}

pub(crate) fn compile() -> (&'static str, Value) {
    ("compile_engine", json!({}))
}

/// The results of the tools, from the transcript.
pub(crate) fn tool_results(user: &User, folder: &str) -> Value {
    let transcript = user.read(&format!("{folder}/transcript.jsonl"));
    let steps = transcript.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    steps.filter(|step| step["type"] == "tool_result").collect()
}

fn working_engine() -> Act {
    let script = fs::read_to_string(plyground_testkit::FAKE_ENGINE).unwrap();
    Act::tools(&[write("Makefile", MAKEFILE), write("engine.sh", &script), compile()])
}

fn manifest(user: &User) -> Value {
    serde_json::from_str(&user.read(&format!("{FOLDER}/manifest.json"))).unwrap()
}

fn outcome(manifest: &Value) -> Value {
    ["status", "turns", "compile_ok", "handshake_ok", "legal_move_ok"]
        .map(|field| manifest[field].clone())
        .into()
}

#[test]
fn the_scripted_model_writes_an_engine_that_plays_whole_games() {
    let user = User::new();
    let manifest = user.json("generate --provider scripted --model Demo --run-id v1");
    assert_eq!(outcome(&manifest), json!(["completed", 4, true, true, true]));
    assert_eq!(
        user.files_in("generations/scripted-demo/v1"),
        ["Makefile", "board.hpp", "engine", "main.cpp", "manifest.json", "transcript.jsonl"]
    );
    let results = tool_results(&user, "generations/scripted-demo/v1");
    assert!(
        results[3]["is_error"] == true && results[3]["text"].as_str().unwrap().contains("main")
    );

    let played = user.json("compete --engine bot:random --time-control nodes:3000 --max-games 6");
    assert_eq!(column(&played["games"], "ending"), ["checkmate"; 6]);
    assert_eq!(played["standings"][0]["name"], "scripted-demo/v1");

    let before = user.read("generations/scripted-demo/v1/manifest.json");
    user.run("generate --provider scripted --model Demo --run-id v1")
        .exits(2)
        .says("a finished or cancelled run");
    user.run("generate --provider scripted --model demo --run-id v1 --db b")
        .exits(2)
        .says("another database");
    assert_eq!(user.read("generations/scripted-demo/v1/manifest.json"), before);
}

#[test]
fn a_call_that_is_cut_off_does_nothing_and_gets_advice_on_every_wire() {
    for provider_name in ["custom", "openai", "anthropic", "gemini"] {
        let calls = [write("whole.txt", "a"), write("half.txt", "b")]
            .map(|(name, arguments)| (name.to_owned(), arguments));
        let provider = FakeProvider::scripted(vec![
            Act::Say(Says { calls: calls.into(), truncated: true, ..Says::default() }),
            Act::Say(Says { text: "int main".repeat(9), truncated: true, ..Says::default() }),
            working_engine(),
            Act::text("Done."),
        ]);
        let user = User::new();
        let manifest = user
            .json(&format!("{GENERATE} --provider {provider_name} --base-url {}", provider.url()));
        assert_eq!(
            outcome(&manifest),
            json!(["completed", 4, true, true, true]),
            "{provider_name}"
        );
        let files = user.files_in(&format!("generations/{provider_name}-m/v1"));
        assert!(files.contains(&"whole.txt".to_owned()) && !files.contains(&"half.txt".to_owned()));
        let calls: Vec<_> = provider.calls().into_iter().filter(|call| call.is_post).collect();
        assert!(calls[1].mentions("This call was cut off") && calls[1].mentions("smaller chunks"));
        assert!(calls[2].mentions("Your reply was cut off") && !calls[2].mentions("int main"));
    }
}

#[test]
fn only_the_final_sources_count() {
    let broken = Act::tools(&[write("Makefile", "engine:\n\tfalse\n")]);
    let provider = FakeProvider::scripted(vec![working_engine(), broken]);
    let user = User::of(&provider);
    let ran =
        user.run(&format!("{GENERATE} --max-turns 2 --json")).exits(1).says("built no engine");
    assert_eq!(outcome(&ran.json()), json!(["turn_limit", 2, false, false, false]));
    assert!(!user.path(FOLDER).join("engine").exists());

    let mute = Act::tools(&[write("Makefile", MAKEFILE), write("engine.sh", "#!/bin/sh\nexit 7")]);
    let provider = FakeProvider::scripted(vec![mute, Act::text("Done.")]);
    let manifest = User::of(&provider).json(GENERATE);
    assert_eq!(outcome(&manifest), json!(["completed", 2, true, false, false]));
    assert_eq!(manifest["problem"], "the engine exited before sending 'uciok' (exit code 7)");
}

#[test]
fn file_tools_and_builds_reach_neither_outside_nor_the_records() {
    let user = User::new();
    user.write("secret", "top secret");
    let secret = user.path("secret").display().to_string();
    let read = |path: &str| ("read_file", json!({"path": path}));
    let makefile = format!(
        "engine:\n\tln -s {secret} link; mkfifo pipe; echo forged >manifest.json; cp /bin/true engine; chmod 4777 engine\n"
    );
    let refused = [
        write("../../../secret", "x"),
        write("a/../../v2/b", "x"),
        write(&secret, "x"),
        write("manifest.json", "x"),
        write("./Transcript.jsonl/x", "x"),
        write(".git/config", "x"),
        write("big", &"x".repeat(1 << 20 | 1)),
        ("append_file", json!({"path": "transcript.jsonl", "content": "x"})),
        ("write_file", json!({"path": "no-content"})),
        ("run_shell", json!({})),
        read(&secret),
        read("../../../secret"),
        read("manifest.json"),
        read("link"),
    ];
    let acts = vec![
        Act::tools(&[write("Makefile", &makefile), compile()]),
        Act::tools(&refused),
        Act::text("Done."),
    ];
    let provider = FakeProvider::scripted(acts);
    user.run(&format!("{GENERATE} --base-url {}", provider.url())).exits(0);

    assert_eq!(column(&tool_results(&user, FOLDER), "is_error")[2..], vec!["true"; refused.len()]);
    assert!(
        user.read("secret") == "top secret"
            && !provider.calls().iter().any(|call| call.mentions("top secret"))
    );
    assert_eq!(user.files_in(FOLDER), ["Makefile", "engine", "manifest.json", "transcript.jsonl"]);
    assert_eq!(manifest(&user)["status"], "completed");
    let mode = std::os::unix::fs::PermissionsExt::mode(
        &user.path(FOLDER).join("engine").metadata().unwrap().permissions(),
    );
    assert_eq!(mode & 0o7777, 0o755);
}

#[test]
fn a_killed_run_goes_on_without_paying_twice() {
    let append = |text| Act::tools(&[("append_file", json!({"path": "notes", "content": text}))]);
    let provider = FakeProvider::scripted(vec![
        append("one "),
        Act::Stall(String::new()),
        append("two"),
        Act::status(402, "{\"error\": {\"message\": \"insufficient credits\"}}"),
        working_engine(),
        Act::text("Done."),
    ]);
    let user = User::of(&provider).with("PLYGROUND_DB", &fresh_postgres_url());
    let posts = || provider.calls().into_iter().filter(|call| call.is_post).collect::<Vec<_>>();
    let running = user.start(&format!("{GENERATE} --price 1,2"));
    wait_until("the second call is out", || posts().len() == 2);
    user.run(GENERATE).exits(1).says("another process");
    running.signal(Signal::KILL);
    running.wait();
    user.write(&format!("{FOLDER}/notes"), "torn");

    user.run(&format!("{GENERATE} --price 1,2")).exits(1).says("out of credit");
    assert_eq!(outcome(&manifest(&user)), json!(["error", 2, false, false, false]));
    let finished = user.json("resume");
    assert_eq!(outcome(&finished), json!(["completed", 4, true, true, true]));
    assert_eq!(
        (user.read(&format!("{FOLDER}/notes")).as_str(), &posts()[1].body),
        ("one two", &posts()[2].body)
    );
    let run = &user.json("status")["runs"][0];
    assert_eq!(
        json!([run["status"], run["call_count"], run["unpriced_calls"]]),
        json!(["finished", 6, 1])
    );
    assert!(finished["cost_usd"].as_f64() > Some(0.0) && finished["cost_usd"] == run["cost_usd"]);
}

#[test]
fn a_budget_pauses_it_and_a_full_window_starts_the_conversation_again() {
    let Act::Say(says) = working_engine() else { unreachable!() };
    let provider = FakeProvider::scripted(vec![
        Act::Say(Says { input_tokens: Some(9_000), ..says }),
        Act::text("Done."),
    ]);
    let user = User::of(&provider);
    let line = format!("{GENERATE} --price 1,0 --context-window 10000 --budget 0.01");
    user.run(&line).exits(1).says("the run budget of $0.01 has no room");
    assert_eq!(user.json("resume --budget 1")["status"], "completed");
    let last = provider.calls().pop().unwrap();
    assert!(
        last.mentions("engine.sh (")
            && last.mentions("make succeeded")
            && !last.mentions("uciok\\\\r")
    );
}

#[test]
fn what_a_model_is_told_changes_only_with_its_version() {
    let provider = FakeProvider::scripted(vec![Act::text("No.")]);
    let manifest = User::of(&provider).run(&format!("{GENERATE} --json")).json();
    let request = provider.calls().pop().unwrap().json();
    let told = format!(
        "{}\n\n{:#}\n",
        column(&request["messages"], "content").join("\n\n"),
        request["tools"]
    );
    let others = ["cut_off", "recap", "turns_left"].map(|name| {
        fs::read_to_string(format!("{}/../forge/prompts/{name}.txt", env!("CARGO_MANIFEST_DIR")))
            .unwrap()
    });
    crate::prompts::check_snapshot(
        "generate",
        manifest["prompt_version"].as_str().unwrap(),
        &(told + &others.concat()),
    );
}

#[test]
fn bad_input_is_refused_before_anything_is_made() {
    let user = User::new();
    for (line, message) in [
        ("generate --run-id a", "--model"),
        ("generate --provider scripted --run-id ../a", "letters, digits"),
        ("generate --model stockfish --run-id a", "no language model"),
        ("generate --provider openai --model gpt-5.5 --run-id a", "OPENAI_API_KEY"),
    ] {
        user.run(line).exits(2).says(message);
    }
    assert!(user.files_in("").is_empty());
    user.write("generations/scripted-scripted/a/main.cpp", "mine");
    user.run("generate --provider scripted --run-id a").exits(2).says("already holds another run");
}
