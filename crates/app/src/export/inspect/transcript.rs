//! One seat's part in a game, as Inspect's messages and events.

use std::io::{self, Write};

use plyground_arena::records::{StoredEntrant, timestamp};
use plyground_game::{Entry, Event, Side};
use plyground_llm::{Message, ToolCall};
use plyground_players::{Exchange, each_exchange};
use serde_json::{Value, json};

use crate::{export::chat::conversation, text::remark};

/// Writes a sample's `events` and `messages` as fields of JSON, a call at a time.
///
/// The events are the referee's remarks and, if the model had several conversations, each of its calls.
/// The messages are its last conversation, which under most protocols is only its last turn.
pub(super) fn write(
    subject: &StoredEntrant,
    own: Side,
    log: &[Entry],
    out: &mut impl Write,
) -> io::Result<()> {
    let prompts = log.iter().filter_map(|entry| match entry.event {
        Event::Prompt { side, fresh, .. } if side == own => Some(fresh),
        _ => None,
    });
    let has_several = prompts.skip(1).any(|fresh| fresh);
    let mut messages: Vec<Value> = Vec::new();
    let mut unwritten = log;
    let mut separator = "";
    write!(out, r#""events":["#)?;
    let mut add = |event: Value| write!(out, "{}{event}", std::mem::replace(&mut separator, ","));
    if let Some(config) = subject.as_model() {
        each_exchange(config, own, log, |exchange| {
            extend(&mut messages, &exchange);
            let earlier;
            (earlier, unwritten) = unwritten
                .split_at(unwritten.partition_point(|entry| entry.seq < exchange.entry.seq));
            let call = has_several.then(|| call(&subject.name, &exchange, &messages));
            earlier.iter().filter_map(info).chain(call).try_for_each(&mut add)
        })?;
    }
    unwritten.iter().filter_map(info).try_for_each(add)?;
    write!(out, r#"],"messages":{}"#, Value::from(messages))
}

/// Brings `messages` up to the reply of `exchange`. Earlier replies of its conversation keep their reasoning.
fn extend(messages: &mut Vec<Value>, exchange: &Exchange<'_>) {
    let system = Some(&exchange.sent.system).filter(|text| !text.is_empty());
    if exchange.sent.messages().len() == 1 {
        messages.clear();
        messages.extend(system.map(|text| json!({"role": "system", "content": text})));
    }
    let known = messages.len().saturating_sub(usize::from(system.is_some()));
    messages.extend(conversation(exchange).iter().skip(known).map(message));
    let reasoning = &exchange.reply.reasoning;
    let content = messages.last_mut().and_then(|reply| reply["content"].as_array_mut());
    if let Some(content) = content.filter(|_| !reasoning.is_empty()) {
        content.insert(0, json!({"type": "reasoning", "reasoning": reasoning}));
    }
}

fn message(message: &Message) -> Value {
    let call = |call: &ToolCall| {
        let arguments =
            serde_json::from_str::<serde_json::Map<_, _>>(&call.arguments).unwrap_or_default();
        json!({"id": call.id, "function": call.name, "arguments": arguments})
    };
    match message {
        Message::User { text, .. } => json!({"role": "user", "content": text}),
        Message::Assistant { text, tool_calls, .. } => json!({
            "role": "assistant",
            "content": [{"type": "text", "text": text}],
            "tool_calls": tool_calls.iter().map(call).collect::<Vec<_>>(),
        }),
        Message::ToolResult { id, name, text, .. } => {
            json!({"role": "tool", "content": text, "tool_call_id": id, "function": name})
        }
    }
}

/// One call. `messages` end with its reply.
fn call(model: &str, Exchange { reply, entry, .. }: &Exchange<'_>, messages: &[Value]) -> Value {
    let (answer, input) = messages.split_last().unzip();
    let stop_reason = match reply.tool_calls.is_empty() {
        _ if reply.truncated => "max_tokens",
        true => "stop",
        false => "tool_calls",
    };
    let usage = reply.input_tokens.zip(reply.output_tokens).map(|(input, output)| {
        json!({"input_tokens": input, "output_tokens": output, "total_tokens": input + output})
    });
    json!({
        "event": "model",
        "timestamp": timestamp(entry.at).to_string(),
        "model": model,
        "input": input,
        "tools": [],
        "tool_choice": "auto",
        "config": {},
        "output": {"model": model, "choices": [{"message": answer, "stop_reason": stop_reason}], "usage": usage},
        "working_time": reply.ms as f64 / 1e3,
    })
}

/// What a spectator would notice.
fn info(entry: &Entry) -> Option<Value> {
    let text = match &entry.event {
        Event::Move { side, san, .. } => format!("{} plays {san}", side.title()),
        Event::End(outcome) => outcome.describe(),
        other => remark(other)?,
    };
    Some(
        json!({"event": "info", "source": "referee", "timestamp": timestamp(entry.at).to_string(), "data": text}),
    )
}
