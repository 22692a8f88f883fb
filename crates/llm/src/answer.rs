use std::time::Duration;

use plyground_meter::{Served, Usage, Usd};
use serde_json::Value;

use crate::ToolCall;

/// A model's reply.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The number that the gate gave the call.
    pub call: i64,
    pub text: String,
    pub reasoning: String,
    pub tool_calls: Vec<ToolCall>,
    /// Cut off by the output limit.
    pub truncated: bool,
    /// For [`crate::Message::Assistant`]. Null when the text and tool calls say it all.
    pub native: Value,
    pub usage: Option<Usage>,
    /// The host that a router says it used.
    pub served_by: Option<String>,
    pub latency: Duration,
    pub(crate) served: Served,
    /// The provider's own figure for the cost.
    pub(crate) billed: Option<Usd>,
    /// The reply is unfinished, and this token fetches the rest.
    pub(crate) continuation: Option<String>,
}

impl Answer {
    /// Joins the next piece of a reply that arrives in several calls.
    pub(crate) fn followed_by(mut self, mut next: Answer) -> Answer {
        if let (Some(parts), Some(more)) = (self.native.as_array_mut(), next.native.as_array_mut())
        {
            parts.append(more);
        }
        self.tool_calls.append(&mut next.tool_calls);
        let usage = self.usage.zip(next.usage).map(|(first, second)| Usage {
            output_tokens: first.output_tokens + second.output_tokens,
            ..first
        });
        Answer {
            text: self.text + &next.text,
            reasoning: self.reasoning + &next.reasoning,
            tool_calls: self.tool_calls,
            native: self.native,
            latency: self.latency + next.latency,
            usage,
            ..next
        }
    }
}
