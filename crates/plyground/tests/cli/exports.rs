//! Data out: moves for a data frame, conversations for a trainer, and logs for Inspect.

use plyground_testkit::{Act, FakeProvider, Says};
use serde_json::{Value, json};

use crate::user::{User, column, json_lines};

/// It first tries two invalid moves and is once cut off, and then plays on.
fn stumbling() -> FakeProvider {
    let cut_off = Act::Say(Says { text: "Hmm".into(), truncated: true, ..Says::default() });
    FakeProvider::scripted(vec![Act::text("MOVE: Bc4"), cut_off, Act::text("No idea")])
}

#[test]
fn pandas_reads_a_frame_that_agrees_with_the_games() {
    let provider = stumbling();
    let user = User::of(&provider);
    user.json("eval --model m,name==evil\"é --opponent bot:600 --games 2 --color both --max-plies 20 --price 1,2 --concurrency 1");
    user.json("analyse 1 --nodes 500");
    for id in [1, 2] {
        user.write(&format!("{id}.json"), user.json(&format!("games show {id}")).to_string());
    }
    for file in ["moves.csv", "moves.jsonl"] {
        assert_eq!(user.json(&format!("export --format moves --output {file}"))["exported"], 2);
    }
    user.python("read_moves.py", &[]);
    let header = user.read("moves.csv").lines().next().unwrap().to_owned() + "\n";
    assert_eq!(user.run("export --format moves --player nobody").stdout, header);
}

#[test]
fn each_line_of_chat_is_a_request_as_it_was_sent_and_then_its_reply() {
    for protocol in ["board", "conversation", "tools"] {
        let provider = stumbling();
        let user = User::of(&provider);
        user.json(&format!("play --white m --black bot:600 --max-plies 6 --protocol {protocol}"));
        let analysis = user.json("analyse --nodes 100")["games"][0]["analysis"]["moves"].take();
        let lines = json_lines(&user.run("export --format chat").exits(0).stdout);
        let calls = provider.calls();
        assert_eq!(lines.as_array().unwrap().len(), calls.len());
        let words = |messages: &[Value]| {
            let of = |message: &Value| {
                json!([message["role"], message["content"].as_str().unwrap_or_default()])
            };
            messages.iter().map(of).collect::<Vec<_>>()
        };
        for (line, call) in lines.as_array().unwrap().iter().zip(&calls) {
            let (reply, sent) = line["messages"].as_array().unwrap().split_last().unwrap();
            assert_eq!(
                words(sent),
                words(call.json()["messages"].as_array().unwrap()),
                "{protocol}"
            );
            assert_eq!(
                json!([reply["role"], line["tools"], line["result"]]),
                json!(["assistant", call.json()["tools"], 0.5])
            );
            let judged = &analysis[line["ply"].as_u64().unwrap() as usize - 1];
            assert_eq!(
                line["loss"],
                if line["uci"].is_null() { Value::Null } else { judged["loss"].clone() }
            );
        }
        assert_eq!(column(&lines, "valid")[..4], ["false", "false", "false", "true"]);
        assert_eq!(column(&lines, "uci").iter().filter(|uci| *uci != "null").count(), 3);
    }
}

#[test]
fn inspect_has_a_log_for_each_model_and_each_call_by_itself() {
    let provider = FakeProvider::playing();
    let user = User::of(&provider);
    user.json("rate --model a --model b --model c --max-games 2 --max-plies 10");
    user.run("export --format inspect --output evals").exits(0).says("Wrote 6 games");
    let requests: Vec<_> = provider.calls().iter().map(|call| call.json()).collect();
    user.write("requests.json", json!(requests).to_string());
    user.python("read_inspect_calls.py", &["evals"]);
    assert_eq!(user.json("export --format inspect --output last --limit 1")["exported"], 1);
    assert_eq!(user.files_in("last").len(), 1);
}
