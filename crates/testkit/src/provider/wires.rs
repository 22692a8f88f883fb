//! One answer, written as each provider would write it.

use serde_json::{Value, json};

use super::Call;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    Chat,
    Completions,
    Responses,
    Anthropic,
    Gemini,
}

#[derive(Clone, Debug, Default)]
pub struct Says {
    pub text: String,
    /// Sent with a signature that names the call.
    pub reasoning: String,
    pub calls: Vec<(String, Value)>,
    /// Cut off by the output limit.
    pub truncated: bool,
    /// By default, a token for every four bytes of the request.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub served_by: Option<String>,
}

impl Wire {
    pub fn of(call: &Call) -> Wire {
        match call.path.rsplit('/').next().unwrap_or_default() {
            "responses" => Wire::Responses,
            "messages" => Wire::Anthropic,
            "completions" if call.path.contains("/chat/") => Wire::Chat,
            "completions" => Wire::Completions,
            _ => Wire::Gemini,
        }
    }

    /// The field of a request that holds the conversation.
    pub fn messages_field(self) -> &'static str {
        match self {
            Wire::Chat | Wire::Anthropic => "messages",
            Wire::Completions => "prompt",
            Wire::Responses => "input",
            Wire::Gemini => "contents",
        }
    }
}

pub(super) fn sse(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

impl Says {
    /// The response to a call at `path`.
    pub fn as_answer_at(&self, path: &str, is_streamed: bool) -> String {
        let (number, headers, response) = Default::default();
        let body = json!({"stream": is_streamed}).to_string().into();
        self.render(&Call {
            number,
            is_post: true,
            path: path.to_owned(),
            headers,
            body,
            received: std::time::Instant::now(),
            response,
        })
    }

    pub(super) fn render(&self, call: &Call) -> String {
        let streams = call.mentions(r#""stream":true"#) || call.path.contains("alt=sse");
        let tokens = (
            self.input_tokens.unwrap_or(call.body.len() as u64 / 4),
            self.output_tokens.unwrap_or(20),
        );
        let (events, whole) = match Wire::of(call) {
            Wire::Chat | Wire::Completions => self.chat(call, tokens),
            Wire::Responses => self.responses(call.number, tokens),
            Wire::Anthropic => self.anthropic(call.number, tokens),
            Wire::Gemini => self.gemini(call.number, tokens),
        };
        match (streams, Wire::of(call)) {
            (false, _) => whole.to_string(),
            (true, Wire::Chat | Wire::Completions) => sse(&events) + "data: [DONE]\n\n",
            (true, _) => sse(&events),
        }
    }

    fn numbered_calls(&self, number: usize) -> impl Iterator<Item = (String, &String, &Value)> {
        self.calls
            .iter()
            .enumerate()
            .map(move |(at, (name, input))| (format!("id_{number}_{at}"), name, input))
    }

    fn chat(&self, call: &Call, (input, output): (u64, u64)) -> (Vec<Value>, Value) {
        let is_a_router = call.header("x-openrouter-title").is_some();
        let reasoning_field = if is_a_router { "reasoning" } else { "reasoning_content" };
        let usage = json!({"prompt_tokens": input, "completion_tokens": output});
        let finish = if self.truncated { "length" } else { "stop" };
        if Wire::of(call) == Wire::Completions {
            let whole =
                json!({"choices": [{"text": self.text, "finish_reason": finish}], "usage": usage});
            return (vec![whole.clone()], whole);
        }
        let calls = self.numbered_calls(call.number).enumerate().map(|(index, (id, name, input))| {
            json!({"index": index, "id": id, "function": {"name": name, "arguments": input.to_string()}})
        });
        let calls: Vec<_> = calls.collect();
        let chunk = |delta| json!({"id": format!("chat-{}", call.number), "provider": self.served_by, "choices": [{"delta": delta}]});
        let words = |field: &str, text: &str| {
            text.split_inclusive(' ').map(|word| json!({field: word})).collect::<Vec<_>>()
        };
        let deltas = [
            words(reasoning_field, &self.reasoning),
            words("content", &self.text),
            vec![json!({"tool_calls": calls})],
        ];
        let mut events: Vec<_> = deltas.concat().into_iter().map(chunk).collect();
        events.push(json!({"choices": [{"delta": {}, "finish_reason": finish}]}));
        events.push(json!({"choices": [], "usage": usage}));
        let message =
            json!({"content": self.text, reasoning_field: self.reasoning, "tool_calls": calls});
        let choices = json!([{"message": message, "finish_reason": finish}]);
        (events, json!({"provider": self.served_by, "choices": choices, "usage": usage}))
    }

    fn responses(&self, number: usize, (input, output): (u64, u64)) -> (Vec<Value>, Value) {
        let mut items = vec![json!({
            "type": "reasoning", "id": "rs", "encrypted_content": format!("signature{number:03}"),
            "summary": [{"type": "summary_text", "text": self.reasoning}],
        })];
        if !self.text.is_empty() {
            items.push(json!({"type": "message", "id": "msg", "status": "completed", "role": "assistant", "content": [{"type": "output_text", "text": self.text, "annotations": []}]}));
        }
        items.extend(self.numbered_calls(number).map(|(id, name, input)| {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": input.to_string()})
        }));
        let status = if self.truncated { "incomplete" } else { "completed" };
        let whole = json!({
            "status": status, "output": items, "error": null,
            "incomplete_details": self.truncated.then(|| json!({"reason": "max_output_tokens"})),
            "usage": {"input_tokens": input, "output_tokens": output},
        });
        let done =
            items.iter().map(|item| json!({"type": "response.output_item.done", "item": item}));
        (
            done.chain([json!({"type": format!("response.{status}"), "response": whole})])
                .collect(),
            whole,
        )
    }

    fn anthropic(&self, number: usize, (input, output): (u64, u64)) -> (Vec<Value>, Value) {
        let signature = format!("signature{number:03}");
        let mut blocks = vec![
            (
                json!({"type": "thinking", "thinking": self.reasoning, "signature": signature}),
                json!({"type": "thinking"}),
                json!({"thinking": self.reasoning, "signature": signature}),
            ),
            (
                json!({"type": "text", "text": self.text}),
                json!({"type": "text"}),
                json!({"text": self.text}),
            ),
        ];
        blocks.extend(self.numbered_calls(number).map(|(id, name, input)| {
            let block = |input| json!({"type": "tool_use", "id": id, "name": name, "input": input});
            (block(input.clone()), block(json!({})), json!({"partial_json": input.to_string()}))
        }));
        let stop = if self.truncated { "max_tokens" } else { "end_turn" };
        let mut events = vec![
            json!({"type": "message_start", "message": {"usage": {"input_tokens": input, "output_tokens": 1}}}),
        ];
        for (index, (_, start, delta)) in blocks.iter().enumerate() {
            events.push(
                json!({"type": "content_block_start", "index": index, "content_block": start}),
            );
            events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        }
        events.push(json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": output}}));
        events.push(json!({"type": "message_stop"}));
        let content: Vec<_> = blocks.into_iter().map(|(whole, ..)| whole).collect();
        let usage = json!({"input_tokens": input, "output_tokens": output});
        (
            events,
            json!({"type": "message", "content": content, "stop_reason": stop, "usage": usage}),
        )
    }

    fn gemini(&self, number: usize, (input, output): (u64, u64)) -> (Vec<Value>, Value) {
        let signature = format!("signature{number:03}");
        let mut parts = vec![
            json!({"text": self.reasoning, "thought": true}),
            json!({"text": self.text, "thoughtSignature": signature}),
        ];
        parts.extend(self.numbered_calls(number).map(
            |(id, name, input)| json!({"functionCall": {"id": id, "name": name, "args": input}}),
        ));
        let last = |parts: &[Value]| {
            json!({
                "candidates": [{"content": {"parts": parts}, "finishReason": if self.truncated { "MAX_TOKENS" } else { "STOP" }}],
                "usageMetadata": {"promptTokenCount": input, "candidatesTokenCount": output},
            })
        };
        let events =
            parts.iter().map(|part| json!({"candidates": [{"content": {"parts": [part]}}]}));
        (events.chain([last(&[])]).collect(), last(&parts))
    }
}
