//! The wire formats: each turns a [`Conversation`] into a request, and a response into an
//! [`Answer`].

mod anthropic;
mod chat;
mod completions;
mod frames;
mod gemini;
mod responses;
mod served;

use plyground_meter::{Usage, Usd};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use crate::{
    Answer, Conversation, Failure, Model, Secret, classify, mend::Mends, network::bearer, params,
    quirks::Quirks,
};
use frames::{Frame, Frames};

/// Tool calls that a host failed to parse out of the model's text.
const TOOL_MARKUP: &[&str] = &["<tool_call>", "<function_calls>", "<|python_tag|>", "DSML"];
/// Larger counts are nonsense, and would overflow sums.
const LARGEST_TOKEN_COUNT: u64 = 1 << 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Wire {
    Chat,
    /// Plain text to continue, for base models.
    Completions,
    Responses,
    Anthropic,
    Gemini,
}

impl Wire {
    fn codec(self) -> &'static dyn Codec {
        match self {
            Wire::Chat => &chat::Chat,
            Wire::Completions => &completions::Completions,
            Wire::Responses => &responses::Responses,
            Wire::Anthropic => &anthropic::Anthropic,
            Wire::Gemini => &gemini::Gemini,
        }
    }
}

/// A reply's words as they arrive, for spectators. Only the whole reply counts for anything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Glimpse {
    pub reasoning: String,
    pub text: String,
}

impl Glimpse {
    pub fn is_empty(&self) -> bool {
        self.reasoning.is_empty() && self.text.is_empty()
    }
}

trait Codec: Sync {
    fn url(&self, model: &Model) -> Url;

    fn headers(&self, _model: &Model, key: Option<&Secret>) -> Vec<(&'static str, String)> {
        bearer(key)
    }

    /// Fields that change from call to call go after the messages, so that each request starts
    /// with the bytes of the one before and is stored as a small difference.
    fn body(&self, request: &Request<'_>) -> Body;

    /// `turn` makes up unique ids for tool calls that come without.
    fn decoder(&self, turn: usize) -> Box<dyn Decoder>;

    /// Adds the words of one of a stream's events.
    fn glimpse(&self, event: &Value, glimpse: &mut Glimpse);
}

/// Builds an answer from a response's JSON objects: a stream's events, or one whole body.
trait Decoder: Send {
    fn feed(&mut self, object: Value, answer: &mut Answer) -> Result<Progress, Failure>;

    /// Completes the answer. `closed` is false if the response stopped before its end was marked.
    fn finish(self: Box<Self>, closed: bool, answer: &mut Answer) -> Result<(), Failure>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    More,
    Done,
}

pub(crate) struct Request<'a> {
    pub(crate) model: &'a Model,
    pub(crate) quirks: &'a Quirks,
    pub(crate) mends: &'a Mends,
    pub(crate) conversation: &'a Conversation,
    pub(crate) output_limit: Option<u64>,
    pub(crate) continuation: Option<&'a str>,
}

impl Request<'_> {
    pub(crate) fn url(&self) -> Url {
        self.model.wire.codec().url(self.model)
    }

    pub(crate) fn headers(&self, key: Option<&Secret>) -> Vec<(&'static str, String)> {
        self.model.wire.codec().headers(self.model, key)
    }

    pub(crate) fn body(&self) -> Vec<u8> {
        let Body(mut body) = self.model.wire.codec().body(self);
        for field in &self.mends.left_out {
            params::put(&mut body, field, Value::Null);
        }
        self.model.options.params.apply(&mut body);
        serde_json::to_vec(&body).expect("JSON values serialize")
    }

    /// The tier to ask for, unless it is the usual one.
    fn service_tier(&self) -> Option<&'static str> {
        self.model.options.is_flex().then_some("flex")
    }

    /// The tools in a wire's shape, or nothing if there are none.
    fn tools(&self, shape: impl Fn(&crate::Tool) -> Value) -> Option<Vec<Value>> {
        let tools = &self.conversation.tools;
        (!tools.is_empty()).then(|| tools.iter().map(shape).collect())
    }
}

/// A JSON object that keeps its fields in order and leaves out those that are `None`.
#[derive(Default)]
struct Body(Map<String, Value>);

impl Body {
    fn with(mut self, field: &str, value: impl Into<Value>) -> Body {
        let value = value.into();
        if !value.is_null() {
            self.0.insert(field.to_owned(), value);
        }
        self
    }
}

impl From<Body> for Value {
    fn from(body: Body) -> Value {
        if body.0.is_empty() { Value::Null } else { Value::Object(body.0) }
    }
}

/// What a response held, and what was wrong with it. A failed one may still tell its cost.
pub(crate) type Reading = (Answer, Option<Failure>);

/// Decodes a response as it arrives, whether or not the server honoured our wish for a stream.
pub(crate) struct ResponseReader {
    wire: Wire,
    /// What has arrived since this was last taken.
    pub(crate) glimpse: Glimpse,
    frames: Frames,
    decoder: Box<dyn Decoder>,
    offers_tools: bool,
    is_base_model: bool,
    answer: Answer,
    state: Result<Progress, Failure>,
}

impl ResponseReader {
    pub(crate) fn new(wire: Wire, conversation: &Conversation) -> ResponseReader {
        ResponseReader {
            wire,
            glimpse: Glimpse::default(),
            frames: Frames::default(),
            decoder: wire.codec().decoder(conversation.messages().len()),
            offers_tools: !conversation.tools.is_empty(),
            is_base_model: wire == Wire::Completions,
            answer: Answer::default(),
            state: Ok(Progress::More),
        }
    }

    /// Of a response that has come whole.
    pub(crate) fn read(wire: Wire, conversation: &Conversation, response: &[u8]) -> Reading {
        let mut reader = ResponseReader::new(wire, conversation);
        reader.push(response);
        reader.finish(None)
    }

    /// Returns whether the bytes held news. What only keeps the connection alive is none.
    pub(crate) fn push(&mut self, bytes: &[u8]) -> bool {
        let mut has_news = false;
        for frame in self.frames.push(bytes) {
            has_news |= !frame.is_keep_alive();
            self.take(frame);
        }
        has_news
    }

    pub(crate) fn is_done(&self) -> bool {
        self.state == Ok(Progress::Done)
    }

    /// `broken` is the transport's failure, which matters only if the answer is not whole.
    pub(crate) fn finish(mut self, broken: Option<Failure>) -> Reading {
        for frame in std::mem::take(&mut self.frames).finish() {
            self.take(frame);
        }
        let closed = self.is_done();
        let finished = self.decoder.finish(closed, &mut self.answer);
        let failure = match self.state.and(finished) {
            Err(failure) => Some(broken.unwrap_or(failure)),
            Ok(()) if self.is_base_model => None,
            Ok(()) => unusable(&self.answer, self.offers_tools),
        };
        (self.answer, failure)
    }

    fn take(&mut self, frame: Frame) {
        if self.is_done() {
            return;
        }
        if let Frame::Event(event) = &frame {
            self.wire.codec().glimpse(event, &mut self.glimpse);
        }
        if let Frame::Event(object) | Frame::Whole(object) = &frame {
            served::note(object, &mut self.answer.served);
        }
        let mut decode = |object: Value| match object.get("error").filter(|error| !error.is_null())
        {
            Some(error) => Err(classify::inline_error(error)),
            None => self.decoder.feed(object, &mut self.answer),
        };
        let state = match frame {
            Frame::Event(object) => decode(object),
            Frame::Whole(object) => decode(object).map(|_| Progress::Done),
            Frame::End => Ok(Progress::Done),
            Frame::Corrupt => Err(Failure::transient("the reply holds something that is not JSON")),
        };
        // After a failure the rest is still read, for the usage that may follow.
        if self.state.is_ok() {
            self.state = state;
        }
    }
}

fn unusable(answer: &Answer, offers_tools: bool) -> Option<Failure> {
    if answer.truncated || answer.continuation.is_some() || !answer.tool_calls.is_empty() {
        None
    } else if answer.text.trim().is_empty() {
        Some(Failure::transient("the reply is empty"))
    } else if offers_tools && TOOL_MARKUP.iter().any(|markup| answer.text.contains(markup)) {
        Some(Failure::transient(
            "the server left a tool call unparsed in the text; turn on its tool parser (vLLM: \
             --enable-auto-tool-choice --tool-call-parser, llama.cpp: --jinja) or use --protocol board",
        ))
    } else {
        None
    }
}

fn cut_short() -> Failure {
    Failure::transient("the reply stopped before its end")
}

/// `base` with `path` appended, and `version` between them unless `base` ends in one: vendors'
/// own SDKs take base URLs without it.
fn versioned(base: &Url, version: &str, path: &str) -> Url {
    let has_version = base.path().rsplit('/').next().is_some_and(|last| last.starts_with("v1"));
    crate::network::join(
        base,
        &if has_version { path.to_owned() } else { format!("{version}/{path}") },
    )
}

/// Adds `parts` to the last turn if it is the user's: some wires want roles to alternate. Gemini
/// refuses text after a function's response, so there each kind has a turn of its own.
fn push_user_parts(turns: &mut Vec<Value>, field: &str, mut parts: Vec<Value>) {
    let is_response = |part: &Value| part.get("functionResponse").is_some();
    let fits = |turn: &Value| is_response(&turn[field][0]) == parts.iter().any(is_response);
    let last = turns.last_mut().filter(|turn| turn["role"] == "user" && fits(turn));
    match last.and_then(|turn| turn[field].as_array_mut()) {
        Some(existing) => existing.append(&mut parts),
        None => turns.push(Body::default().with("role", "user").with(field, parts).into()),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn count(value: &Value) -> Option<u64> {
    value.as_u64().filter(|count| *count < LARGEST_TOKEN_COUNT)
}

/// Counts all that was generated as output. Some servers leave reasoning out of their own count,
/// and bill it all the same.
fn with_all_output(usage: Usage, total: &Value) -> Usage {
    let Usage { input_tokens, output_tokens, reasoning_tokens, .. } = usage;
    let by_parts =
        output_tokens + if reasoning_tokens > output_tokens { reasoning_tokens } else { 0 };
    let by_total = count(total).unwrap_or(0).saturating_sub(input_tokens);
    Usage { output_tokens: by_parts.max(by_total), ..usage }
}

/// The provider's own figure for a call. With the user's own upstream key, OpenRouter's is only its
/// fee. xAI's is in ten-billionths of a dollar.
fn billed(usage: &Value) -> Option<Usd> {
    if let Some(ticks) = usage["cost_in_usd_ticks"].as_u64() {
        return Some(Usd::from_picos(100).scaled(ticks, 1));
    }
    let amount = |value: &Value| Usd::deserialize(value).ok();
    let own_key = usage["is_byok"] == true;
    let upstream = amount(&usage["cost_details"]["upstream_inference_cost"]).filter(|_| own_key);
    Some(amount(&usage["cost"])? + upstream.unwrap_or_default())
}

/// Appends to a string field of an object.
fn append(object: &mut Map<String, Value>, field: &str, more: &str) {
    match object.entry(field).or_insert(Value::Null) {
        Value::String(existing) => existing.push_str(more),
        other => *other = more.into(),
    }
}

#[cfg(test)]
mod tests {
    use plyground_testkit::{Says, mutants};
    use serde_json::json;

    use super::*;

    #[test]
    fn a_mutant_of_a_response_reads_the_same_however_it_is_cut_up() {
        let says = Says {
            text: "MOVE: e4".into(),
            reasoning: "Hm é".into(),
            calls: vec![("make_move".into(), json!({"move": "e4"}))],
            ..Says::default()
        };
        let wires = [
            (Wire::Chat, "/chat/completions"),
            (Wire::Completions, "/completions"),
            (Wire::Responses, "/responses"),
            (Wire::Anthropic, "/messages"),
            (Wire::Gemini, "/models"),
        ];
        for (wire, path) in wires {
            for mutant in
                mutants(&[true, false].map(|is_streamed| says.as_answer_at(path, is_streamed)))
            {
                let read = |size| {
                    let mut reader = ResponseReader::new(wire, &Conversation::default());
                    mutant.chunks(size).for_each(|chunk| _ = reader.push(chunk));
                    format!("{:?}", reader.finish(None))
                };
                assert_eq!(read(usize::MAX), read(7), "{}", String::from_utf8_lossy(&mutant));
            }
        }
    }
}
