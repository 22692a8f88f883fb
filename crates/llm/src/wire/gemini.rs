//! Google's Gemini API.

use plyground_meter::Usage;
use serde_json::{Value, json};
use url::Url;

use super::{
    Body, Codec, Decoder, Glimpse, Progress, Request, append, count, cut_short, items,
    push_user_parts, text, versioned, with_all_output,
};
use crate::{Answer, Effort, Failure, Message, Model, Secret, ToolCall};

/// Starts the ids that we make up for calls that have none. They are not sent.
const OWN_ID_PREFIX: &str = "unnumbered_";

pub(super) struct Gemini;

impl Codec for Gemini {
    fn url(&self, model: &Model) -> Url {
        let name = model.name.trim_start_matches("models/");
        let method = if model.stream { "streamGenerateContent" } else { "generateContent" };
        let mut url = versioned(&model.base_url, "v1beta", &format!("models/{name}:{method}"));
        if model.stream {
            url.query_pairs_mut().append_pair("alt", "sse");
        }
        url
    }

    fn headers(&self, _model: &Model, key: Option<&Secret>) -> Vec<(&'static str, String)> {
        key.and_then(Secret::key)
            .map(|key| ("x-goog-api-key", key.to_owned()))
            .into_iter()
            .collect()
    }

    fn body(&self, request: &Request<'_>) -> Body {
        let Request { model, conversation, .. } = request;
        let declarations = request.tools(|tool| {
            json!({"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters})
        });
        let thinking = model.effort.map(|effort| match effort {
            Effort::None => json!({"thinkingBudget": 0}),
            _ if request.quirks.thinking_budget => {
                json!({"includeThoughts": true, "thinkingBudget": effort.thinking_tokens()})
            }
            _ => {
                json!({"includeThoughts": true, "thinkingLevel": effort.to_string().to_uppercase()})
            }
        });
        let config = Body::default()
            .with("temperature", model.temperature)
            .with("thinkingConfig", thinking)
            .with("maxOutputTokens", request.output_limit);
        Body::default()
            .with("serviceTier", request.service_tier())
            .with(
                "systemInstruction",
                conversation.instructions().map(|text| json!({"parts": [{"text": text}]})),
            )
            .with("tools", declarations.map(|all| json!([{"functionDeclarations": all}])))
            .with("contents", turns(conversation.messages()))
            .with("generationConfig", config)
            .with("continuationToken", request.continuation)
    }

    fn decoder(&self, turn: usize) -> Box<dyn Decoder> {
        Box::new(GeminiDecoder { turn, ..GeminiDecoder::default() })
    }

    fn glimpse(&self, event: &Value, glimpse: &mut Glimpse) {
        for part in items(&event["candidates"][0]["content"]["parts"]) {
            let words =
                if part["thought"] == true { &mut glimpse.reasoning } else { &mut glimpse.text };
            *words += text(&part["text"]);
        }
    }
}

fn turns(messages: &[Message]) -> Vec<Value> {
    let mut turns = Vec::new();
    for message in messages {
        match message {
            Message::User { text, png_base64 } => {
                let picture = png_base64
                    .iter()
                    .map(|png| json!({"inlineData": {"mimeType": "image/png", "data": png}}));
                push_user_parts(
                    &mut turns,
                    "parts",
                    picture.chain([json!({"text": text})]).collect(),
                );
            }
            Message::ToolResult { id, name, text, is_error } => {
                let result =
                    Body::default().with(if *is_error { "error" } else { "output" }, text.as_str());
                let response = Body::default()
                    .with("id", (!id.starts_with(OWN_ID_PREFIX)).then_some(id.as_str()))
                    .with("name", name.as_str())
                    .with("response", result);
                let part = json!({"functionResponse": Value::from(response)});
                push_user_parts(&mut turns, "parts", vec![part]);
            }
            Message::Assistant { native: parts, .. } if parts.is_array() => {
                turns.push(json!({"role": "model", "parts": parts}));
            }
            Message::Assistant { text, .. } => {
                turns.push(json!({"role": "model", "parts": [{"text": text}]}))
            }
        }
    }
    turns
}

#[derive(Default)]
struct GeminiDecoder {
    turn: usize,
    parts: Vec<Value>,
    usage: Option<Usage>,
    finish_reason: Option<String>,
    continuation: Option<String>,
}

impl Decoder for GeminiDecoder {
    fn feed(&mut self, object: Value, answer: &mut Answer) -> Result<Progress, Failure> {
        self.usage = read_usage(&object["usageMetadata"]).or(self.usage);
        if let Some(reason) = object["promptFeedback"]["blockReason"].as_str() {
            answer.usage = self.usage;
            return Err(Failure::filtered(reason));
        }
        let candidate = &object["candidates"][0];
        for part in items(&candidate["content"]["parts"]) {
            let shown =
                if part["thought"] == true { &mut answer.reasoning } else { &mut answer.text };
            *shown += text(&part["text"]);
            if let Some(call) = part.get("functionCall") {
                let own_id = || format!("{OWN_ID_PREFIX}{}_{}", self.turn, answer.tool_calls.len());
                answer.tool_calls.push(ToolCall {
                    id: call["id"].as_str().map_or_else(own_id, str::to_owned),
                    name: text(&call["name"]).to_owned(),
                    arguments: call.get("args").map_or_else(|| "{}".to_owned(), Value::to_string),
                });
            }
            self.keep(part);
        }
        let string = |field: &str| candidate[field].as_str().map(str::to_owned);
        self.finish_reason = string("finishReason").or(self.finish_reason.take());
        self.continuation = string("continuationToken").or(self.continuation.take());
        Ok(Progress::More)
    }

    fn finish(self: Box<Self>, _closed: bool, answer: &mut Answer) -> Result<(), Failure> {
        // Counts before the last event are partial.
        let reason = self.finish_reason.ok_or_else(cut_short)?;
        answer.usage = self.usage;
        answer.native = self.parts.into();
        match reason.as_str() {
            "STOP" => {}
            "MAX_TOKENS" => answer.truncated = true,
            "CONTINUATION" if self.continuation.is_some() => {
                answer.continuation = self.continuation
            }
            "SAFETY" | "RECITATION" | "PROHIBITED_CONTENT" | "BLOCKLIST" | "SPII"
            | "IMAGE_SAFETY" | "LANGUAGE" | "ESCALATION" => {
                return Err(Failure::filtered(&reason));
            }
            "PUP_LIMITED_DISABLED" => {
                return Err(Failure::new(crate::FailureKind::Forbidden, "the account is disabled"));
            }
            _ => return Err(Failure::finished_badly(&reason)),
        }
        Ok(())
    }
}

impl GeminiDecoder {
    /// Joins pieces of plain text. A signature belongs to its own part, which stays as it came.
    fn keep(&mut self, part: &Value) {
        let is_plain =
            |part: &Value| part["text"].is_string() && part["thoughtSignature"].is_null();
        let same_kind = |last: &&mut Value| is_plain(last) && last["thought"] == part["thought"];
        match self.parts.last_mut().filter(same_kind).and_then(Value::as_object_mut) {
            Some(last) if is_plain(part) => append(last, "text", text(&part["text"])),
            _ if is_plain(part) && part["text"] == "" => {}
            _ => self.parts.push(part.clone()),
        }
    }
}

fn read_usage(usage: &Value) -> Option<Usage> {
    let or_zero = |field: &str| count(&usage[field]).unwrap_or(0);
    let counted = Usage {
        input_tokens: count(&usage["promptTokenCount"])? + or_zero("toolUsePromptTokenCount"),
        cache_read_tokens: or_zero("cachedContentTokenCount"),
        cache_write_tokens: 0,
        output_tokens: or_zero("candidatesTokenCount") + or_zero("thoughtsTokenCount"),
        reasoning_tokens: or_zero("thoughtsTokenCount"),
    };
    Some(with_all_output(counted, &usage["totalTokenCount"]))
}
