//! One seat's part in a game, as Inspect's messages and events.

use std::{collections::HashMap, convert::Infallible};

use plyground_arena::records::{StoredEntrant, timestamp};
use plyground_game::{Entry, Event, Side};
use plyground_llm::{Message, ToolCall};
use plyground_players::{Exchange, each_exchange};
use serde_json::{Value, json};

use crate::{export::chat::conversation, text::remark};

pub(super) struct Transcript {
    /// The model's last conversation, which under most protocols is only its last turn.
    pub(super) messages: Vec<Value>,
    /// The referee's remarks. If the model had several conversations, also each of its calls.
    pub(super) events: Vec<Value>,
}

impl Transcript {
    pub(super) fn of(subject: &StoredEntrant, own: Side, log: &[Entry]) -> Transcript {
        let prompts = log.iter().filter_map(|entry| match entry.event {
            Event::Prompt { side, fresh, .. } if side == own => Some(fresh),
            _ => None,
        });
        let has_several = prompts.skip(1).any(|fresh| fresh);
        let mut messages: Vec<Value> = Vec::new();
        let mut calls = HashMap::new();
        if let Some(config) = subject.as_model() {
            let Ok(()) = each_exchange(config, own, log, |exchange| {
                extend(&mut messages, &exchange);
                if has_several {
                    calls.insert(exchange.entry.seq, call(&subject.name, &exchange, &messages));
                }
                Ok::<_, Infallible>(())
            });
        }
        let events =
            log.iter().filter_map(|entry| calls.remove(&entry.seq).or_else(|| info(entry)));
        Transcript { events: events.collect(), messages }
    }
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
