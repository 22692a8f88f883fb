use serde_json::{Value, json};

const BYTES_PER_TOKEN: usize = 4;

/// What a stand-in model answers from its [`crate::Responder`].
#[derive(Default)]
pub struct CannedReply {
    pub reasoning: String,
    pub text: String,
    pub calls: Vec<(&'static str, Value)>,
}

impl CannedReply {
    /// As a Chat Completions server would stream it in answer to `request`.
    pub fn streamed(&self, request: &[u8]) -> Vec<u8> {
        let words = |field: &'static str, text: &str| -> Vec<Value> {
            text.split_inclusive(' ').map(|word| json!({field: word})).collect()
        };
        let calls = self.calls.iter().enumerate().map(|(index, (name, arguments))| {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            json!({"tool_calls": [{"index": index, "function": function}]})
        });
        let said = [words("reasoning_content", &self.reasoning), words("content", &self.text)];
        let deltas = said.into_iter().flatten().chain(calls);
        let mut chunks: Vec<_> =
            deltas.map(|delta| json!({"choices": [{"delta": delta}]})).collect();
        let reason = if self.calls.is_empty() { "stop" } else { "tool_calls" };
        chunks.push(json!({
            "choices": [{"delta": {}, "finish_reason": reason}],
            "usage": {"prompt_tokens": request.len() / BYTES_PER_TOKEN, "completion_tokens": chunks.len()},
        }));
        let events = chunks.iter().map(|chunk| format!("data: {chunk}\n\n"));
        (events.collect::<String>() + "data: [DONE]\n\n").into_bytes()
    }
}
