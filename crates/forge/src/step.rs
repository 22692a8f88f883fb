use plyground_game::Reply;
use serde::{Deserialize, Serialize};

use crate::Verdict;

/// One thing that happened while an engine was written.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Step {
    Instructions {
        text: String,
    },
    Prompt {
        text: String,
        /// The conversation starts anew with this message, under the same instructions.
        fresh: bool,
    },
    Reply(Reply),
    /// Answers the first call that has no answer yet. A write takes effect unless this is an error.
    ToolResult {
        id: String,
        name: String,
        text: String,
        is_error: bool,
    },
    End(Verdict),
}
