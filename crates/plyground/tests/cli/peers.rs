//! Other people's programs as judges. `make test` installs them.

use std::{
    collections::BTreeMap,
    io::Write,
    net::TcpStream,
    process::{Child, Command, Stdio},
};

use plyground_testkit::{free_port, wait_until};
use serde_json::{Value, json};

use crate::user::{User, column};

#[test]
fn python_chess_agrees_on_legality_and_ending_in_1000_random_games() {
    let user = User::new();
    user.json("play --white bot:random --black bot:random --games 1000 --seed 1 --max-plies 500");
    user.run("export --format pgn --output games.pgn").exits(0);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/check_pgn.py");
    let checked = Command::new("python3")
        .arg(script)
        .arg(user.path("games.pgn"))
        .arg("500")
        .output()
        .unwrap();
    assert!(checked.status.success(), "{}", String::from_utf8_lossy(&checked.stderr));

    let endings: BTreeMap<String, u32> = serde_json::from_slice(&checked.stdout).unwrap();
    println!("{endings:?}");
    assert_eq!(endings.values().sum::<u32>(), 1_000);
    let every_ending = [
        "checkmate",
        "fifty_moves",
        "insufficient_material",
        "move_limit",
        "repetition",
        "stalemate",
    ];
    assert_eq!(endings.keys().collect::<Vec<_>>(), every_ending);
}

struct LlMock {
    server: Child,
    port: u16,
}

impl LlMock {
    fn start(behaviors: Value) -> LlMock {
        let port = free_port();
        let mut serve = Command::new("llmock");
        serve
            .args(["serve", "--host", "127.0.0.1", "--port", &port.to_string()])
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mock = LlMock { server: serve.spawn().expect("llmock is installed"), port };
        wait_until("LLMock listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());

        let body = json!({"behaviors": behaviors}).to_string();
        let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        let head = "POST /_llmock/scenario HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Type: application/json";
        write!(stream, "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        let reply = std::io::read_to_string(stream).unwrap();
        assert!(reply.starts_with("HTTP/1.1 20"), "{reply}");
        mock
    }
}

impl Drop for LlMock {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// Fool's mate through the tools, each move after a fault of its own.
fn survives_llmock(provider: &str, path: &str) {
    let make_move = |text| json!({"type": "reply", "text": "Here is my move, after some thought.", "tool_calls": [{"name": "make_move", "arguments": {"move": text}}]});
    let broken =
        |kind| [json!({"type": "stream_fault", "kind": kind, "after_chunks": 2}), make_move("Ke5")];
    let behaviors = [
        vec![
            json!({"type": "fail", "status": 429, "retry_after": 1}),
            json!({"type": "fail", "status": 503}),
        ],
        [broken("truncate"), broken("disconnect")].concat(),
        broken("malformed").to_vec(),
        ["f3", "e5", "g4", "Qh4"].map(make_move).to_vec(),
    ];
    let mock = LlMock::start(json!(behaviors.concat()));
    let origin = format!("http://127.0.0.1:{}", mock.port);
    let game = User::new()
        .game(&format!("play --white w --black b --provider {provider} --base-url {origin}{path}"));
    assert_eq!(
        json!([game["ending"], game["invalid_moves"]]),
        json!(["checkmate", {"white": 0, "black": 0}])
    );
    assert_eq!(
        column(&game["calls"], "state"),
        [["failed"; 5].as_slice(), &["answered"; 4]].concat()
    );

    let report = Command::new("llmock").args(["report", "--url", &origin]).output().unwrap();
    let verdict = String::from_utf8_lossy(&report.stdout);
    println!("{verdict}");
    assert!(report.status.success(), "{verdict}{}", String::from_utf8_lossy(&report.stderr));
}

#[test]
fn llmock_finds_no_failure_on_chat_completions() {
    survives_llmock("custom", "/v1");
}

#[test]
fn llmock_finds_no_failure_on_responses() {
    survives_llmock("openai", "/v1");
}

#[test]
fn llmock_finds_no_failure_on_anthropic() {
    survives_llmock("anthropic", "/anthropic");
}

#[test]
fn llmock_finds_no_failure_on_gemini() {
    survives_llmock("gemini", "/gemini");
}
