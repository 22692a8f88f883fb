//! A reply's words as they arrive, for spectators. Only the whole reply counts for anything.

use serde_json::Value;

use super::{Wire, items, text};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Glimpse {
    pub reasoning: String,
    pub text: String,
}

impl Glimpse {
    pub fn is_empty(&self) -> bool {
        self.reasoning.is_empty() && self.text.is_empty()
    }

    pub(super) fn add(&mut self, wire: Wire, event: &Value) {
        match wire {
            Wire::Chat | Wire::Completions => {
                let (choice, delta) = (&event["choices"][0], &event["choices"][0]["delta"]);
                // vLLM sends the same reasoning under both names.
                let mut reasoning =
                    ["reasoning_content", "reasoning"].into_iter().map(|field| text(&delta[field]));
                self.reasoning.extend(reasoning.find(|words| !words.is_empty()));
                self.text.extend([text(&delta["content"]), text(&choice["text"])]);
            }
            Wire::Anthropic => {
                self.reasoning += text(&event["delta"]["thinking"]);
                self.text += text(&event["delta"]["text"]);
            }
            Wire::Responses => match text(&event["type"]) {
                "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                    self.reasoning += text(&event["delta"]);
                }
                "response.output_text.delta" => self.text += text(&event["delta"]),
                _ => {}
            },
            Wire::Gemini => {
                for part in items(&event["candidates"][0]["content"]["parts"]) {
                    let words =
                        if part["thought"] == true { &mut self.reasoning } else { &mut self.text };
                    *words += text(&part["text"]);
                }
            }
        }
    }
}
