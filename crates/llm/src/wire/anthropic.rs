//! Anthropic's Messages API.

use std::collections::BTreeMap;

use plyground_meter::Usage;
use serde_json::{Map, Value, json};
use url::Url;

use super::{
    Body, Codec, Decoder, Glimpse, Progress, Request, append, count, cut_short, items,
    push_user_parts, text, versioned,
};
use crate::{Answer, Effort, Failure, FailureKind, Message, Model, Secret, ToolCall};

/// The later version refuses a temperature even for the models that use one.
const API_VERSION: &str = "2023-06-01";
const LEAST_THINKING_BUDGET: u64 = 1_024;

pub(super) struct Anthropic;

impl Codec for Anthropic {
    fn url(&self, model: &Model) -> Url {
        versioned(&model.base_url, "v1", "messages")
    }

    fn headers(&self, _model: &Model, key: Option<&Secret>) -> Vec<(&'static str, String)> {
        let key = key.and_then(Secret::key).map(|key| ("x-api-key", key.to_owned()));
        key.into_iter().chain([("anthropic-version", API_VERSION.to_owned())]).collect()
    }

    fn body(&self, request: &Request<'_>) -> Body {
        let Request { model, conversation, .. } = request;
        let cache = json!({"type": "ephemeral"});
        let tools = request.tools(|tool| {
            json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters})
        });
        let body = Body::default()
            .with("model", model.name.as_str())
            .with("stream", model.stream)
            .with("temperature", model.temperature)
            // Writing to the cache costs extra, which a prompt that is never extended would waste.
            .with("cache_control", conversation.continues.then(|| cache.clone()))
            .with(
                "system",
                conversation
                    .instructions()
                    .map(|text| json!([{"type": "text", "text": text, "cache_control": cache}])),
            )
            .with("tools", tools)
            .with("messages", turns(conversation.messages()))
            .with("max_tokens", request.output_limit);
        match model.effort {
            None => body,
            Some(Effort::None) => body.with("thinking", json!({"type": "disabled"})),
            Some(effort) if request.quirks.thinking_budget => {
                let budget = thinking_budget(request, effort);
                body.with("thinking", json!({"type": "enabled", "budget_tokens": budget}))
            }
            Some(effort) => body
                .with("thinking", json!({"type": "adaptive", "display": "summarized"}))
                .with("output_config", json!({"effort": effort})),
        }
    }

    fn decoder(&self, _turn: usize) -> Box<dyn Decoder> {
        Box::<AnthropicDecoder>::default()
    }

    fn glimpse(&self, event: &Value, glimpse: &mut Glimpse) {
        glimpse.reasoning += text(&event["delta"]["thinking"]);
        glimpse.text += text(&event["delta"]["text"]);
    }
}

/// The budget must leave some of the output limit for the answer.
pub(super) fn thinking_budget(request: &Request<'_>, effort: Effort) -> u64 {
    let available = request.output_limit.map_or(u64::MAX, |limit| limit - limit / 4);
    effort.thinking_tokens().min(available).max(LEAST_THINKING_BUDGET)
}

fn turns(messages: &[Message]) -> Vec<Value> {
    let mut turns = Vec::new();
    for message in messages {
        match message {
            Message::User { text, png_base64 } => {
                let picture = png_base64.iter().map(|png| {
                    json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": png}})
                });
                let blocks = picture.chain([json!({"type": "text", "text": text})]).collect();
                push_user_parts(&mut turns, "content", blocks);
            }
            Message::ToolResult { id, text, is_error, .. } => {
                let result = json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error});
                push_user_parts(&mut turns, "content", vec![result]);
            }
            Message::Assistant { native: blocks, .. } if blocks.is_array() => {
                turns.push(json!({"role": "assistant", "content": blocks}));
            }
            Message::Assistant { text, .. } => {
                turns.push(json!({"role": "assistant", "content": text}))
            }
        }
    }
    turns
}

#[derive(Default)]
struct AnthropicDecoder {
    blocks: BTreeMap<u64, Block>,
    /// Streamed counts are cumulative, so later fields overwrite earlier ones.
    usage: Map<String, Value>,
    stop_reason: Option<String>,
}

#[derive(Default)]
struct Block {
    fields: Map<String, Value>,
    partial_json: String,
}

impl Decoder for AnthropicDecoder {
    fn feed(&mut self, object: Value, _answer: &mut Answer) -> Result<Progress, Failure> {
        let index = object["index"].as_u64().unwrap_or(0);
        let delta = &object["delta"];
        match text(&object["type"]) {
            "message" => self.start(&object),
            "message_start" => self.start(&object["message"]),
            "content_block_start" => self.open_block(index, &object["content_block"]),
            "content_block_delta" => {
                let block = self.blocks.entry(index).or_default();
                block.partial_json += text(&delta["partial_json"]);
                for field in ["text", "thinking", "signature"] {
                    if let Some(more) = delta[field].as_str() {
                        append(&mut block.fields, field, more);
                    }
                }
            }
            "message_delta" => self.update(delta, &object["usage"]),
            "message_stop" => return Ok(Progress::Done),
            _ => {}
        }
        Ok(Progress::More)
    }

    fn finish(self: Box<Self>, closed: bool, answer: &mut Answer) -> Result<(), Failure> {
        // Until the stop reason comes, the output count is a placeholder.
        let stop_reason = self.stop_reason.ok_or_else(cut_short)?;
        answer.usage = read_usage(&self.usage.into());
        match stop_reason.as_str() {
            _ if !closed => return Err(cut_short()),
            "end_turn" | "tool_use" | "stop_sequence" => {}
            "max_tokens" => answer.truncated = true,
            reason @ "refusal" => return Err(Failure::filtered(reason)),
            "model_context_window_exceeded" => {
                let kind = FailureKind::Overflow { window: None };
                return Err(Failure::new(kind, "the reply ran into the end of the context window"));
            }
            reason => return Err(Failure::finished_badly(reason)),
        }

        let mut native = Vec::new();
        for Block { fields, partial_json } in self.blocks.into_values() {
            let mut block = Value::Object(fields);
            match text(&block["type"]) {
                // The API sends blank text blocks, but refuses them.
                "text" if text(&block["text"]).trim().is_empty() => {
                    answer.text += text(&block["text"]);
                    continue;
                }
                "text" => answer.text += text(&block["text"]),
                "thinking" => answer.reasoning += text(&block["thinking"]),
                "tool_use" => {
                    let whole =
                        block.get("input").map_or_else(|| "{}".to_owned(), Value::to_string);
                    let call = ToolCall {
                        id: text(&block["id"]).to_owned(),
                        name: text(&block["name"]).to_owned(),
                        arguments: if partial_json.is_empty() { whole } else { partial_json },
                    };
                    block["input"] = call.arguments_object();
                    answer.tool_calls.push(call);
                }
                _ => {}
            }
            native.push(block);
        }
        answer.native = native.into();
        Ok(())
    }
}

impl AnthropicDecoder {
    fn start(&mut self, message: &Value) {
        for (block, index) in items(&message["content"]).iter().zip(0..) {
            self.open_block(index, block);
        }
        self.update(message, &message["usage"]);
    }

    fn open_block(&mut self, index: u64, block: &Value) {
        let fields = block.as_object().cloned().unwrap_or_default();
        self.blocks.insert(index, Block { fields, partial_json: String::new() });
    }

    fn update(&mut self, message: &Value, usage: &Value) {
        if let Some(reason) = message["stop_reason"].as_str() {
            self.stop_reason = Some(reason.to_owned());
        }
        let counts = usage.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        self.usage.extend(counts.map(|(field, value)| (field.clone(), value.clone())));
    }
}

fn read_usage(usage: &Value) -> Option<Usage> {
    let cache_read_tokens = count(&usage["cache_read_input_tokens"]).unwrap_or(0);
    let cache_write_tokens = count(&usage["cache_creation_input_tokens"]).unwrap_or(0);
    Some(Usage {
        input_tokens: count(&usage["input_tokens"])? + cache_read_tokens + cache_write_tokens,
        cache_read_tokens,
        cache_write_tokens,
        output_tokens: count(&usage["output_tokens"])?,
        reasoning_tokens: count(&usage["output_tokens_details"]["thinking_tokens"]).unwrap_or(0),
    })
}
