//! OpenAI's Responses API, used statelessly: nothing is stored with the provider.

use plyground_meter::Usage;
use serde_json::{Value, json};
use url::Url;

use super::{
    Body, Codec, Decoder, Glimpse, Progress, Request, billed, count, cut_short, items, text,
    with_all_output,
};
use crate::{Answer, Effort, Failure, Message, Model, ToolCall, classify, network::join};

pub(super) struct Responses;

impl Codec for Responses {
    fn url(&self, model: &Model) -> Url {
        join(&model.base_url, "responses")
    }

    fn body(&self, request: &Request<'_>) -> Body {
        let Request { model, conversation, .. } = request;
        let reasoning = model.effort.map(|effort| match effort {
            Effort::None => json!({"effort": effort}),
            _ => json!({"effort": effort, "summary": "auto"}),
        });
        let tools = request.tools(|tool| {
            json!({"type": "function", "name": tool.name, "description": tool.description,
                   "parameters": tool.parameters, "strict": false})
        });
        // Asking a model that does not reason for its reasoning is an error.
        let may_reason = reasoning.is_some() || model.options.default_effort != Some(Effort::None);
        let include = may_reason.then(|| vec!["reasoning.encrypted_content"]);
        Body::default()
            .with("model", model.name.as_str())
            .with("stream", model.stream)
            .with("store", false)
            .with("service_tier", request.service_tier())
            .with("include", include)
            .with("temperature", model.temperature)
            .with("reasoning", reasoning)
            .with("prompt_cache_key", conversation.session.as_str())
            .with("instructions", conversation.instructions())
            .with("tools", tools)
            .with("input", conversation.messages().iter().flat_map(input_items).collect::<Vec<_>>())
            .with("max_output_tokens", request.output_limit)
    }

    fn decoder(&self, _turn: usize) -> Box<dyn Decoder> {
        Box::<ResponsesDecoder>::default()
    }

    fn glimpse(&self, event: &Value, glimpse: &mut Glimpse) {
        match text(&event["type"]) {
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                glimpse.reasoning += text(&event["delta"])
            }
            "response.output_text.delta" => glimpse.text += text(&event["delta"]),
            _ => {}
        }
    }
}

fn input_items(message: &Message) -> Vec<Value> {
    match message {
        Message::User { text, png_base64: None } => vec![json!({"role": "user", "content": text})],
        Message::User { text, png_base64: Some(png) } => vec![json!({"role": "user", "content": [
            {"type": "input_text", "text": text},
            {"type": "input_image", "image_url": format!("data:image/png;base64,{png}"), "detail": "auto"},
        ]})],
        Message::ToolResult { id, text, .. } => {
            vec![json!({"type": "function_call_output", "call_id": id, "output": text})]
        }
        Message::Assistant { native, .. } if native.is_array() => items(native).to_vec(),
        Message::Assistant { text, .. } => vec![json!({"role": "assistant", "content": text})],
    }
}

#[derive(Default)]
struct ResponsesDecoder {
    /// From `output_item.done`: the items that `.added` announces are incomplete.
    output: Vec<Value>,
    /// The response object, once it has ended.
    response: Option<Value>,
}

impl Decoder for ResponsesDecoder {
    fn feed(&mut self, mut object: Value, answer: &mut Answer) -> Result<Progress, Failure> {
        let response = match text(&object["type"]) {
            "error" => return Err(classify::inline_error(&object)),
            "response.output_item.done" => {
                self.output.push(object["item"].take());
                return Ok(Progress::More);
            }
            "response.completed" | "response.incomplete" | "response.failed" => {
                object["response"].take()
            }
            "" if object["output"].is_array() => object,
            _ => return Ok(Progress::More),
        };
        answer.usage = read_usage(&response["usage"]);
        answer.billed = billed(&response["usage"]);
        self.response = Some(response);
        Ok(Progress::Done)
    }

    fn finish(self: Box<Self>, _closed: bool, answer: &mut Answer) -> Result<(), Failure> {
        let response = self.response.ok_or_else(cut_short)?;
        if !response["error"].is_null() {
            return Err(classify::inline_error(&response["error"]));
        }
        match (text(&response["status"]), text(&response["incomplete_details"]["reason"])) {
            ("completed", _) => {}
            ("incomplete", "max_output_tokens") => answer.truncated = true,
            ("incomplete", reason @ "content_filter") => return Err(Failure::filtered(reason)),
            ("incomplete", reason) | (reason, _) => return Err(Failure::finished_badly(reason)),
        }

        let output =
            if self.output.is_empty() { items(&response["output"]).to_vec() } else { self.output };
        for item in &output {
            let parts = items(&item["summary"]).iter().chain(items(&item["content"]));
            let texts = || parts.clone().map(|part| text(&part["text"])).collect::<Vec<_>>();
            match text(&item["type"]) {
                "reasoning" => add_paragraph(&mut answer.reasoning, &texts().join("\n\n")),
                "message" if parts.clone().any(|part| part["type"] == "refusal") => {
                    return Err(Failure::filtered("refusal"));
                }
                "message" => add_paragraph(&mut answer.text, &texts().concat()),
                "function_call" => answer.tool_calls.push(ToolCall {
                    id: text(&item["call_id"]).to_owned(),
                    name: text(&item["name"]).to_owned(),
                    arguments: text(&item["arguments"]).to_owned(),
                }),
                _ => {}
            }
        }
        answer.native = replayable(output).into();
        Ok(())
    }
}

/// Nothing is stored, so reasoning without its encrypted content cannot be sent back, and neither
/// can the ids that tie other items to it.
fn replayable(mut output: Vec<Value>) -> Vec<Value> {
    let before = output.len();
    output.retain(|item| item["type"] != "reasoning" || item["encrypted_content"].is_string());
    if output.len() < before {
        for item in output.iter_mut().filter_map(Value::as_object_mut) {
            item.shift_remove("id");
            // With no id, a message is taken only in its short form.
            if item.get("type").is_some_and(|kind| kind == "message") {
                let words: String = item
                    .get("content")
                    .map_or(&[][..], items)
                    .iter()
                    .map(|part| text(&part["text"]))
                    .collect();
                item.retain(|field, _| ["type", "role", "phase"].contains(&field.as_str()));
                item.insert("content".to_owned(), words.into());
            }
        }
    }
    output
}

fn add_paragraph(whole: &mut String, paragraph: &str) {
    if !whole.is_empty() && !paragraph.is_empty() {
        whole.push_str("\n\n");
    }
    whole.push_str(paragraph);
}

fn read_usage(usage: &Value) -> Option<Usage> {
    let details = &usage["input_tokens_details"];
    let counted = Usage {
        input_tokens: count(&usage["input_tokens"])?,
        cache_read_tokens: count(&details["cached_tokens"]).unwrap_or(0),
        cache_write_tokens: count(&details["cache_write_tokens"]).unwrap_or(0),
        output_tokens: count(&usage["output_tokens"])?,
        reasoning_tokens: count(&usage["output_tokens_details"]["reasoning_tokens"]).unwrap_or(0),
    };
    Some(with_all_output(counted, &usage["total_tokens"]))
}
