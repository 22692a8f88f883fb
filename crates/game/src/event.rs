use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{InvalidMove, Outcome, Picture, Side};

/// One thing that happened. A game is its setup and an append-only list of these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Move {
        side: Side,
        uci: String,
        san: String,
        /// How long the player thought.
        ms: u64,
        /// What its clock then showed, if the game has clocks.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        clock_ms: Option<u64>,
    },
    InvalidMove {
        side: Side,
        #[serde(flatten)]
        invalid: InvalidMove,
    },
    /// Stands until the other side moves.
    DrawOffer {
        side: Side,
    },
    Chat {
        side: Side,
        text: String,
    },

    /// It waits for the moderation endpoint. A `Chat` or `BlockedChat` with the same text follows.
    HeldChat {
        side: Side,
        text: String,
    },
    BlockedChat {
        side: Side,
        text: String,
        reason: String,
    },
    /// A model's system prompt.
    Instructions {
        side: Side,
        text: String,
    },
    /// A message to a model.
    Prompt {
        side: Side,
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        picture: Option<Picture>,
        /// The conversation starts anew with this message, under the same instructions.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        fresh: bool,
    },
    Reply {
        side: Side,
        #[serde(flatten)]
        reply: Reply,
    },
    ToolResult {
        side: Side,
        id: String,
        name: String,
        text: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
    /// The conversation no longer fitted the window. The next prompt is fresh and sums it up.
    Compaction {
        side: Side,
        tokens: u64,
        window: u64,
    },
    /// How a rung's dice fell on its next move, in millionths of a point.
    Luck {
        side: Side,
        millionths: i64,
    },
    /// The tags of an imported game, and what its clocks showed after each ply, in milliseconds.
    Source {
        tags: Vec<(String, String)>,
        clocks: Vec<Option<u64>>,
    },
    /// The UCI lines of one search: `>` was sent and `<` received.
    EngineLog {
        side: Side,
        lines: Vec<String>,
        /// The engine's last word on the position, from its own side. A mate is ±30,000.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        score_cp: Option<i32>,
    },

    Paused {
        cause: PauseCause,
        reason: String,
    },
    Resumed,
    /// Something during the game took it off the leaderboard.
    Unranked {
        reason: String,
    },
    End(Outcome),
}

/// A model's answer to one call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Reply {
    /// The call's number in the ledger, which holds its bytes and cost.
    pub call: i64,
    pub text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
    /// Cut off by the output limit, and so not read.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub ms: u64,
    /// The host that a router says it used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub served_by: Option<String>,
    /// The message in the provider's own form, signatures and all, to be sent back untouched.
    #[serde(skip_serializing_if = "serde_json::Value::is_null")]
    pub native: Arc<serde_json::Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which need not be JSON.
    pub arguments: String,
}

/// Why a game is waiting. No pause is a player's fault.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PauseCause {
    /// An outage or rate limit, which may pass by itself.
    Provider,
    /// The provider refused this very request.
    Rejected,
    /// The account is out of credit or quota.
    Quota,
    /// A key, name, URL or program is wrong.
    Setup,
    Budget,
    Halted,
    Interrupted,
}

/// An event with its place in the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Entry {
    /// Counts from 1.
    pub seq: u32,
    /// Milliseconds since the Unix epoch.
    pub at: i64,
    #[serde(flatten)]
    pub event: Event,
}
