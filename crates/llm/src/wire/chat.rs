//! Chat Completions, in the dialects of OpenRouter, DeepSeek, Kimi and local servers.

use plyground_meter::Usage;
use serde_json::{Map, Value, json};
use url::Url;

use super::{
    Body, Codec, Decoder, Glimpse, Progress, Request, append, bearer, billed, count, cut_short,
    items, text, with_all_output,
};
use crate::{
    Answer, Effort, Failure, Message, Model, Provider, Secret, ToolCall, classify, network::join,
};

/// The fields in which servers deliver reasoning. Each wants it back in the same one.
const REASONING_FIELDS: [&str; 2] = ["reasoning_content", "reasoning"];

/// Finish reasons, in the spellings of the servers and of the gateways in front of them.
const FINISHED: &[&str] = &[
    "stop",
    "stop_sequence",
    "end_turn",
    "eos",
    "eos_token",
    "complete",
    "tool_calls",
    "tool_call",
    "tool_use",
    "function_call",
];
const CUT_OFF: &[&str] = &["length", "max_tokens", "model_length", "model_context_window_exceeded"];
const FILTERED: &[&str] = &[
    "content_filter",
    "content_filtered",
    "refusal",
    "safety",
    "recitation",
    "sensitive",
    "prohibited_content",
    "guardrail_intervened",
];

pub(super) struct Chat;

impl Codec for Chat {
    fn url(&self, model: &Model) -> Url {
        join(&model.base_url, "chat/completions")
    }

    fn headers(&self, model: &Model, key: Option<&Secret>) -> Vec<(&'static str, String)> {
        let mut headers = bearer(key);
        if model.provider == Provider::OpenRouter {
            headers.push(("x-openrouter-title", "Plyground".to_owned()));
            headers.push(("x-openrouter-metadata", "enabled".to_owned()));
        }
        headers
    }

    fn body(&self, request: &Request<'_>) -> Body {
        let system = request.conversation.instructions().map(|text| {
            let marked =
                || json!([{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]);
            let content = if request.quirks.cache_markers { marked() } else { json!(text) };
            json!({"role": "system", "content": content})
        });
        let needs_reasoning = needs_reasoning_back(request);
        let messages = system
            .into_iter()
            .chain(request.conversation.messages().iter().map(|m| message(m, needs_reasoning)));
        let body = common_fields(request)
            .with("tools", request.tools(|tool| json!({"type": "function", "function": tool})))
            .with("messages", messages.collect::<Vec<_>>())
            .with(output_field(request), request.output_limit);
        with_effort(body, request)
    }

    fn decoder(&self, turn: usize) -> Box<dyn Decoder> {
        Box::new(ChatDecoder { turn, ..ChatDecoder::default() })
    }

    fn glimpse(&self, event: &Value, glimpse: &mut Glimpse) {
        let delta = &event["choices"][0]["delta"];
        // vLLM sends the same reasoning under both names.
        let mut reasoning =
            ["reasoning_content", "reasoning"].into_iter().map(|field| text(&delta[field]));
        glimpse.reasoning.extend(reasoning.find(|words| !words.is_empty()));
        glimpse.reasoning.extend(thinking_in(&delta["content"]));
        glimpse.text += text(&delta["content"]);
        glimpse.text.extend(items(&delta["content"]).iter().map(|part| text(&part["text"])));
    }
}

/// Servers take one of two spellings. A refusal of the first that we try switches to the other.
fn output_field(request: &Request<'_>) -> &'static str {
    let model = request.model;
    let takes_the_newer = match model.provider {
        // With `require_parameters`, no endpoint is found for a field that ours does not list.
        Provider::OpenRouter => !model.pin.as_ref().is_some_and(|pin| pin.needs_max_tokens),
        Provider::Kimi => !request.quirks.thinking_switch,
        _ => false,
    };
    if takes_the_newer != request.mends.respells_limit {
        "max_completion_tokens"
    } else {
        "max_tokens"
    }
}

/// Whether an earlier reply with no `reasoning_content` would be refused. One that was cut off has
/// none.
fn needs_reasoning_back(request: &Request<'_>) -> bool {
    let Request { model, conversation, .. } = request;
    let insists = matches!(model.provider, Provider::DeepSeek | Provider::Kimi)
        && model.effort != Some(Effort::None)
        && !conversation.tools.is_empty();
    insists || request.mends.fills_reasoning
}

/// What Chat Completions shares with plain Completions.
pub(super) fn common_fields(request: &Request<'_>) -> Body {
    let model = request.model;
    let body = Body::default()
        .with("model", model.name.as_str())
        .with("stream", model.stream)
        .with("stream_options", model.stream.then(|| json!({"include_usage": true})))
        .with("service_tier", request.service_tier())
        .with("temperature", model.temperature);
    let session = request.conversation.session.as_str();
    match model.provider {
        Provider::Kimi => body.with("prompt_cache_key", session),
        Provider::Scripted => body.with("session_id", session),
        Provider::OpenRouter => {
            let flex = model.options.flex_endpoint.as_ref().filter(|_| model.options.is_flex());
            let routing = Body::default()
                .with("only", model.pin.as_ref().map(|pin| vec![flex.unwrap_or(&pin.tag).as_str()]))
                .with("allow_fallbacks", model.pin.as_ref().map(|_| false))
                .with(
                    "quantizations",
                    model.pin.as_ref().and_then(|p| Some(vec![p.quantization.clone()?])),
                )
                .with("require_parameters", true);
            // A marker at the top follows the last message, so the messages need not change.
            let caches = request.quirks.cache_markers && request.conversation.continues;
            body.with("provider", routing)
                .with("session_id", session)
                .with("plugins", json!([{"id": "context-compression", "enabled": false}]))
                .with("cache_control", caches.then(|| json!({"type": "ephemeral"})))
        }
        _ => body,
    }
}

fn with_effort(body: Body, request: &Request<'_>) -> Body {
    let Some(effort) = request.model.effort else { return body };
    let (thinks, name) = (effort != Effort::None, effort.to_string());
    let switch = json!({"type": if thinks { "enabled" } else { "disabled" }});
    match request.model.provider {
        Provider::OpenRouter if thinks && request.quirks.thinking_budget => body.with(
            "reasoning",
            json!({"max_tokens": super::anthropic::thinking_budget(request, effort)}),
        ),
        Provider::OpenRouter => body.with("reasoning", json!({"effort": name})),
        Provider::DeepSeek => {
            body.with("thinking", switch).with("reasoning_effort", thinks.then_some(name))
        }
        Provider::Kimi if request.quirks.thinking_switch => body.with("thinking", switch),
        Provider::Vllm | Provider::LlamaCpp => body
            .with("chat_template_kwargs", json!({"enable_thinking": thinks}))
            .with("reasoning_effort", thinks.then_some(name)),
        _ => body.with("reasoning_effort", name),
    }
}

fn message(message: &Message, needs_reasoning: bool) -> Value {
    match message {
        Message::User { text, png_base64: None } => json!({"role": "user", "content": text}),
        Message::User { text, png_base64: Some(png) } => json!({"role": "user", "content": [
            {"type": "text", "text": text},
            {"type": "image_url", "image_url": {"url": format!("data:image/png;base64,{png}")}},
        ]}),
        Message::ToolResult { id, text, .. } => {
            json!({"role": "tool", "tool_call_id": id, "content": text})
        }
        Message::Assistant { text, tool_calls, native } => {
            let calls =
                tool_calls.iter().map(|call| tool_call(call, &native["extra_content"][&call.id]));
            let content = match &native["thinking"] {
                Value::String(thought) => json!([
                    {"type": "thinking", "thinking": [{"type": "text", "text": thought}]},
                    {"type": "text", "text": text},
                ]),
                _ => json!(text),
            };
            let mut body = Body::default()
                .with("role", "assistant")
                .with("content", content)
                .with("tool_calls", (!tool_calls.is_empty()).then(|| calls.collect::<Vec<_>>()));
            for field in REASONING_FIELDS.into_iter().chain(["reasoning_details"]) {
                body = body.with(field, native[field].clone());
            }
            // Some of these servers refuse an empty string too.
            let lacks_reasoning = native["reasoning_content"].as_str().is_none_or(str::is_empty);
            body.with("reasoning_content", (needs_reasoning && lacks_reasoning).then_some(" "))
                .into()
        }
    }
}

fn tool_call(call: &ToolCall, extra_content: &Value) -> Value {
    // Servers parse the history's arguments, so broken ones would fail every later request.
    let is_sendable = serde_json::from_str::<Map<String, Value>>(&call.arguments).is_ok();
    let arguments = if is_sendable { call.arguments.as_str() } else { "{}" };
    Body::default()
        .with("id", call.id.as_str())
        .with("type", "function")
        .with("function", json!({"name": call.name, "arguments": arguments}))
        .with("extra_content", extra_content.clone())
        .into()
}

/// The native form kept here is only what the text and tool calls do not say: reasoning, and the
/// signatures that some hosts attach to calls.
#[derive(Default)]
struct ChatDecoder {
    turn: usize,
    reasoning_field: Option<&'static str>,
    details: Vec<Map<String, Value>>,
    calls: Vec<PartialCall>,
    finish_reason: Option<String>,
    refused: bool,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    call: ToolCall,
    extra_content: Value,
}

impl Decoder for ChatDecoder {
    fn feed(&mut self, object: Value, answer: &mut Answer) -> Result<Progress, Failure> {
        let choice = &object["choices"][0];
        for usage in [&object["usage"], &choice["usage"]] {
            answer.usage = read_usage(usage).or(answer.usage);
            answer.billed = billed(usage).or(answer.billed);
        }
        let mut endpoints = items(&object["openrouter_metadata"]["endpoints"]["available"]).iter();
        let selected =
            || endpoints.find(|endpoint| endpoint["selected"] == true)?["provider"].as_str();
        if let Some(host) = object["provider"].as_str().or_else(selected) {
            answer.served_by = Some(host.to_owned());
        }
        if !choice["error"].is_null() {
            return Err(classify::inline_error(&choice["error"]));
        }

        let delta =
            choice.get("delta").filter(|delta| delta.is_object()).unwrap_or(&choice["message"]);
        answer.text += text(&choice["text"]);
        answer.text += text(&delta["content"]);
        answer.text.extend(items(&delta["content"]).iter().map(|part| text(&part["text"])));
        for thought in thinking_in(&delta["content"]) {
            self.reasoning_field = Some("thinking");
            answer.reasoning += thought;
        }
        self.refused |= !text(&delta["refusal"]).is_empty();
        // vLLM sends the same reasoning under both names; an empty one must still be echoed.
        let present = || REASONING_FIELDS.into_iter().filter(|field| delta[field].is_string());
        if let Some(field) = present().next_back() {
            let field = present().rfind(|field| delta[field] != "").unwrap_or(field);
            if answer.reasoning.is_empty() {
                self.reasoning_field = Some(field);
            }
            answer.reasoning += text(&delta[field]);
        }
        items(&delta["reasoning_details"]).iter().for_each(|detail| self.add_detail(detail));
        items(&delta["tool_calls"]).iter().for_each(|fragment| self.add_call(fragment));
        if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            self.finish_reason = Some(reason.to_owned());
        }
        Ok(Progress::More)
    }

    fn finish(self: Box<Self>, closed: bool, answer: &mut Answer) -> Result<(), Failure> {
        let mut signatures = Body::default();
        for (number, PartialCall { mut call, extra_content, .. }) in
            self.calls.into_iter().enumerate()
        {
            if call.id.is_empty() {
                call.id = format!("call_{}_{number}", self.turn);
            }
            signatures = signatures.with(&call.id, extra_content);
            answer.tool_calls.push(call);
        }
        let native = Body::default().with("extra_content", signatures);
        let reasoning_field = self.reasoning_field;
        answer.native = match reasoning_field {
            _ if !self.details.is_empty() => {
                if answer.reasoning.is_empty() {
                    let readable =
                        self.details.iter().filter_map(|d| d.get("text").or(d.get("summary")));
                    answer.reasoning = readable.map(text).collect();
                }
                native.with("reasoning_details", self.details)
            }
            Some(field) => native.with(field, answer.reasoning.as_str()),
            None => native,
        }
        .into();

        match self.finish_reason.map(|reason| reason.to_lowercase()).as_deref() {
            _ if self.refused => return Err(Failure::filtered("refusal")),
            None if closed => {}
            None => return Err(cut_short()),
            Some(reason) if FINISHED.contains(&reason) => {}
            Some(reason) if CUT_OFF.contains(&reason) => answer.truncated = true,
            Some(reason) if FILTERED.contains(&reason) => return Err(Failure::filtered(reason)),
            Some(reason) => return Err(Failure::finished_badly(reason)),
        }
        Ok(())
    }
}

impl ChatDecoder {
    /// Fragments of one text or summary are merged, since their signature covers the whole.
    fn add_detail(&mut self, detail: &Value) {
        let Some(fragment) = detail.as_object() else { return };
        let continues = |last: &&mut Map<String, Value>| {
            detail["type"] != "reasoning.encrypted"
                && ["type", "index"].iter().all(|field| last.get(*field) == fragment.get(*field))
        };
        let Some(last) = self.details.last_mut().filter(continues) else {
            return self.details.push(fragment.clone());
        };
        for (field, value) in fragment {
            if field == "text" || field == "summary" {
                append(last, field, text(value));
            } else if !value.is_null() && value != "" {
                last.insert(field.clone(), value.clone());
            }
        }
    }

    fn add_call(&mut self, fragment: &Value) {
        let (index, id) = (fragment["index"].as_u64(), text(&fragment["id"]));
        let name = text(&fragment["function"]["name"]);
        // Some servers give every call the index 0, or none: a new id or name starts a new call.
        let continued =
            self.calls.iter().rposition(|partial| partial.index == index).filter(|&at| {
                let known = &self.calls[at].call;
                let same_id = id.is_empty() || known.id.is_empty() || known.id == id;
                same_id && (index.is_some() || name.is_empty() || known.id == id && !id.is_empty())
            });
        let at = continued.unwrap_or_else(|| {
            self.calls.push(PartialCall { index, ..PartialCall::default() });
            self.calls.len() - 1
        });
        let PartialCall { call, extra_content, .. } = &mut self.calls[at];
        if !id.is_empty() {
            call.id = id.to_owned();
        }
        if call.name != name {
            call.name += name;
        }
        match &fragment["function"]["arguments"] {
            object @ Value::Object(_) => call.arguments = object.to_string(),
            piece => call.arguments += text(piece),
        }
        if !fragment["extra_content"].is_null() {
            *extra_content = fragment["extra_content"].clone();
        }
    }
}

fn read_usage(usage: &Value) -> Option<Usage> {
    let details = &usage["prompt_tokens_details"];
    let cached =
        [&details["cached_tokens"], &usage["prompt_cache_hit_tokens"], &usage["cached_tokens"]];
    let reasoning =
        [&usage["completion_tokens_details"]["reasoning_tokens"], &usage["reasoning_tokens"]];
    let counted = Usage {
        input_tokens: count(&usage["prompt_tokens"])?,
        cache_read_tokens: cached.into_iter().find_map(count).unwrap_or(0),
        cache_write_tokens: count(&details["cache_write_tokens"]).unwrap_or(0),
        output_tokens: count(&usage["completion_tokens"])?,
        reasoning_tokens: reasoning.into_iter().find_map(count).unwrap_or(0),
    };
    Some(with_all_output(counted, &usage["total_tokens"]))
}

/// The reasoning in a message whose content is a list of parts, as Mistral's is.
fn thinking_in(content: &Value) -> impl Iterator<Item = &str> {
    items(content).iter().flat_map(|part| {
        let pieces = items(&part["thinking"]).iter().map(|piece| text(&piece["text"]));
        pieces.chain(part["thinking"].as_str())
    })
}
