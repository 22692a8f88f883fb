use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Serialize;
use serde_json::Value;

const BYTES_PER_TOKEN: u64 = 3;
/// Role markers and the like, around each message.
const FRAMING_TOKENS: u64 = 8;
/// Text that providers add to explain tools to a model.
const TOOL_PREAMBLE_TOKENS: u64 = 600;
const USUAL_PICTURE_TOKENS: u64 = 600;
const DEAREST_PICTURE_TOKENS: u64 = 9_000;

/// What is sent to a model. Messages are only ever appended, so each request extends the last.
#[derive(Clone, Debug, Default)]
pub struct Conversation {
    /// If it is empty, none is sent.
    pub system: String,
    pub tools: Vec<Tool>,
    /// Later requests will extend this one, so it is worth caching.
    pub continues: bool,
    /// Lets providers route the calls of one conversation to one cache.
    pub session: String,
    messages: Vec<Message>,
    measured: Option<Measure>,
}

#[derive(Clone, Debug)]
pub enum Message {
    User {
        text: String,
        png_base64: Option<String>,
    },
    /// `native` is the message as its wire delivered it. If null, it is built from the rest.
    Assistant {
        text: String,
        tool_calls: Vec<ToolCall>,
        native: Arc<Value>,
    },
    ToolResult {
        id: String,
        name: String,
        text: String,
        is_error: bool,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which need not be JSON.
    pub arguments: String,
}

/// The provider's count for the first `messages` messages, the last of which is its own reply.
#[derive(Clone, Copy, Debug)]
struct Measure {
    messages: usize,
    input_tokens: u64,
    output_tokens: u64,
}

impl Message {
    pub fn user(text: String, png: Option<&[u8]>) -> Message {
        Message::User { text, png_base64: png.map(|png| BASE64_STANDARD.encode(png)) }
    }

    fn text_bytes(&self) -> u64 {
        let bytes = match self {
            Message::User { text, .. } | Message::ToolResult { text, .. } => text.len(),
            Message::Assistant { text, tool_calls, .. } => {
                let calls = tool_calls.iter().map(|call| call.name.len() + call.arguments.len());
                text.len() + calls.sum::<usize>()
            }
        };
        bytes as u64
    }

    /// The most tokens that the reasoning sent back with it can take.
    fn reasoning_ceiling(&self) -> u64 {
        match self {
            Message::Assistant { native, .. } if !native.is_null() => {
                native.to_string().len() as u64
            }
            _ => 0,
        }
    }

    fn tokens(&self, bytes_per_token: u64, picture_tokens: u64) -> u64 {
        let has_picture = matches!(self, Message::User { png_base64: Some(_), .. });
        self.text_bytes() / bytes_per_token
            + FRAMING_TOKENS
            + u64::from(has_picture) * picture_tokens
    }
}

impl ToolCall {
    /// The arguments as the object that wires insist on, empty if the model wrote something else.
    pub(crate) fn arguments_object(&self) -> Value {
        let parsed = serde_json::from_str(&self.arguments).ok();
        parsed.filter(Value::is_object).unwrap_or_else(|| Value::Object(Default::default()))
    }
}

impl Conversation {
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The one text that a base model is given to continue.
    pub fn document(&self) -> String {
        match self.messages.last() {
            Some(Message::User { text, .. }) => format!("{}{text}", self.system),
            _ => self.system.clone(),
        }
    }

    pub(crate) fn instructions(&self) -> Option<&str> {
        Some(self.system.as_str()).filter(|system| !system.is_empty())
    }

    pub fn push(&mut self, message: Message) {
        self.messages.push(message);
    }

    /// Notes the token counts of the call that produced the last message.
    pub fn measure(&mut self, input_tokens: u64, output_tokens: u64) {
        self.measured =
            Some(Measure { messages: self.messages.len(), input_tokens, output_tokens });
    }

    /// Forgets the messages and keeps the instructions and tools.
    pub fn restart(&mut self) {
        self.messages.clear();
        self.measured = None;
    }

    /// The likely size of the next prompt: the provider's last count plus what was added since.
    pub fn estimated_tokens(&self) -> u64 {
        // Chess notation runs close to a token a byte, and the additions are short.
        self.projected_tokens(1, USUAL_PICTURE_TOKENS)
            .unwrap_or_else(|| self.counted_tokens(BYTES_PER_TOKEN, USUAL_PICTURE_TOKENS))
    }

    /// A size that the next prompt will not exceed, for reserving its cost.
    pub(crate) fn token_ceiling(&self) -> u64 {
        self.projected_tokens(1, DEAREST_PICTURE_TOKENS)
            .unwrap_or_else(|| self.counted_tokens(1, DEAREST_PICTURE_TOKENS))
    }

    /// A count that the next prompt must exceed: the provider's last, less the reasoning that its
    /// chat template may drop once the user has spoken again.
    pub(crate) fn least_input_tokens(&self) -> Option<u64> {
        let measure = self.measured?;
        let is_users = |message: &Message| matches!(message, Message::User { .. });
        let (counted, added) = self.messages.split_at(measure.messages.saturating_sub(1));
        let last_turn = counted.iter().rev().take_while(|message| !is_users(message));
        let droppable = match added.iter().any(is_users) {
            true => last_turn.map(Message::reasoning_ceiling).sum(),
            false => 0,
        };
        Some(measure.input_tokens.saturating_sub(droppable))
    }

    /// Whether there is more than one prompt, so that compacting could make room.
    pub(crate) fn has_history(&self) -> bool {
        self.messages.len() > 1
    }

    pub(crate) fn text_bytes(&self) -> u64 {
        self.system.len() as u64 + self.messages.iter().map(Message::text_bytes).sum::<u64>()
    }

    fn projected_tokens(&self, bytes_per_token: u64, picture_tokens: u64) -> Option<u64> {
        let measure = self.measured?;
        let added = self.messages[measure.messages..].iter();
        let added: u64 = added.map(|message| message.tokens(bytes_per_token, picture_tokens)).sum();
        Some(measure.input_tokens + measure.output_tokens + added)
    }

    fn counted_tokens(&self, bytes_per_token: u64, picture_tokens: u64) -> u64 {
        let tools = match self.tools.as_slice() {
            [] => 0,
            tools => {
                let schemas = serde_json::to_string(tools).map_or(0, |json| json.len() as u64);
                schemas + TOOL_PREAMBLE_TOKENS
            }
        };
        let messages = self.messages.iter().map(|m| m.tokens(bytes_per_token, picture_tokens));
        (self.system.len() as u64 + tools) / bytes_per_token + messages.sum::<u64>()
    }
}
