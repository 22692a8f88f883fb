//! Outside judges: the Python packages of MCP, Inspect and the model vendors, and Schemathesis.

use plyground_testkit::{Act, FakeProvider, Says, play_on};
use serde_json::json;

use crate::{
    http::OWNER_TOKEN,
    user::{PLYGROUND, User, column},
};

#[test]
fn an_agent_plays_over_mcp_and_its_games_are_recorded() {
    let user = User::new();
    user.python("mcp_client.py", &[PLYGROUND]);
    let games = &user.json("games list")["games"];
    assert_eq!(
        [column(games, "black"), column(games, "plies"), column(games, "ranked")],
        [["scripted", "MCP agent"], ["2", "1"], ["false", "false"]]
    );
    assert_eq!(column(games, "ending"), ["cancelled"; 2]);
}

#[test]
fn inspect_reads_the_log_of_a_matrix() {
    let user = User::new();
    let played = user.json(
        "eval --model scripted --stockfish-levels 1,10 --epochs 2 --max-plies 8 --protocol tools",
    );
    user.write("played.json", played.to_string());
    user.run("export --format inspect").exits(2).says("--output");
    user.run("export --format inspect --output evals").exits(0);
    user.python("read_inspect_log.py", &["evals"]);
}

#[test]
fn completions_know_the_commands() {
    User::new().run("completions zsh").exits(0).prints("leaderboard").prints("--reasoning-effort");
}

#[test]
fn schemathesis_finds_no_server_error() {
    let user = User::new().hosting();
    user.json("play --scripted --max-plies 4");
    let server = user.serve("--no-worker");
    let examples = std::env::var("FUZZ_CASES").unwrap_or("5".to_owned());
    // The stream of a game that no worker plays would never end.
    let arguments = format!(
        "run {}/api/openapi.json --checks not_a_server_error,response_schema_conformance --seed 1 --max-examples {examples} \
         --phases coverage,fuzzing --exclude-path /api/games/{{id}}/events --header",
        server.origin
    );
    let mut schemathesis = user.command("schemathesis");
    let ran = schemathesis
        .args(arguments.split(' '))
        .arg(format!("Authorization: Bearer {OWNER_TOKEN}"))
        .output()
        .unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stdout));
}

#[test]
fn every_request_fits_its_vendors_own_types() {
    let (user, mut requests) = (User::new(), Vec::new());
    for (name, model) in [
        ("openai", "gpt-5.5"),
        ("anthropic", "claude-sonnet-5"),
        ("gemini", "gemini-3.5-flash"),
        ("openrouter", "anthropic/claude-sonnet-5"),
    ] {
        for flags in
            ["tools --chat --reasoning-effort high", "image --no-stream --max-tokens 2000", "board"]
        {
            let provider = FakeProvider::start(|call| {
                Act::Say(Says { truncated: call.number == 1, ..play_on(call) })
            });
            let url = provider.url() + if name == "gemini" { "beta" } else { "" };
            user.json(&format!("play --white {model} --provider {name} --base-url {} --black bot:random --max-plies 4 --protocol {flags}", url));
            requests.extend(
                provider
                    .calls()
                    .iter()
                    .map(|call| json!({"provider": name, "path": call.path, "body": call.json()})),
            );
        }
    }
    user.write("requests.json", json!(requests).to_string());
    user.python("validate_requests.py", &["requests.json"]);
}
