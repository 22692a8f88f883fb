//! The stand-in model as an engine's author. It uses every tool, and mends one failed build.

use plyground_llm::CannedReply;
use serde_json::{Value, json};

const MAKEFILE: &str = include_str!("../scripted/Makefile");
const BOARD: &str = include_str!("../scripted/board.hpp");
const MAIN: &str = include_str!("../scripted/main.cpp");

pub fn respond_as_scripted(body: &[u8]) -> Vec<u8> {
    let request: Value = serde_json::from_slice(body).unwrap_or_default();
    let messages = request["messages"].as_array().into_iter().flatten();
    let turn = messages.filter(|message| message["role"] == "assistant").count();

    let write = |tool, path: &str, content: &str| (tool, json!({"path": path, "content": content}));
    let compile = ("compile_engine", json!({}));
    let (search, uci) = MAIN.split_at(MAIN.find("int main").unwrap_or_default());
    let (text, calls) = match turn {
        0 => (
            "First the rules, then a small search.",
            vec![
                write("write_file", "Makefile", MAKEFILE),
                write("write_file", "board.hpp", BOARD),
                write("write_file", "main.cpp", search),
                compile,
            ],
        ),
        1 => (
            "The linker wants a main function.",
            vec![("list_files", json!({})), ("read_file", json!({"path": "Makefile"}))],
        ),
        2 => ("Here is the UCI loop.", vec![write("append_file", "main.cpp", uci), compile]),
        _ => ("The engine is written: alpha-beta over material and placement.", Vec::new()),
    };
    CannedReply { text: text.to_owned(), calls, ..CannedReply::default() }.streamed(body)
}
