//! A conversation in the form that trainers read.

use plyground_llm::{Message, ToolCall};
use serde_json::{Value, json};

/// Each with a `role` and a `content`. An empty `system` is left out.
pub(crate) fn chat_messages(system: &str, messages: &[Message]) -> Vec<Value> {
    let system = Some(system).filter(|text| !text.is_empty());
    let system = system.map(|text| json!({"role": "system", "content": text}));
    system.into_iter().chain(messages.iter().map(message)).collect()
}

fn message(message: &Message) -> Value {
    let call = |call: &ToolCall| {
        let arguments =
            serde_json::from_str(&call.arguments).unwrap_or_else(|_| json!(call.arguments));
        json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}})
    };
    match message {
        Message::User { text, png_base64: None } => json!({"role": "user", "content": text}),
        Message::User { text, png_base64: Some(png) } => {
            let picture = json!({"type": "image", "image": format!("data:image/png;base64,{png}")});
            json!({"role": "user", "content": [{"type": "text", "text": text}, picture]})
        }
        Message::Assistant { text, tool_calls, .. } if tool_calls.is_empty() => {
            json!({"role": "assistant", "content": text})
        }
        Message::Assistant { text, tool_calls, .. } => {
            json!({"role": "assistant", "content": text, "tool_calls": tool_calls.iter().map(call).collect::<Vec<_>>()})
        }
        Message::ToolResult { id, name, text, .. } => {
            json!({"role": "tool", "tool_call_id": id, "name": name, "content": text})
        }
    }
}
