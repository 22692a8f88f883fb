//! A model's calls as it saw them, from a game's log.

use plyground_game::{Entry, Event, Reply, Side};
use plyground_llm::Conversation;

use super::{tools, transcript::Transcript};
use crate::ModelConfig;

/// One call that was answered.
#[non_exhaustive]
pub struct Exchange<'a> {
    /// All that the model was sent.
    pub sent: &'a Conversation,
    pub reply: &'a Reply,
    /// The reply's place in the log.
    pub entry: &'a Entry,
    /// The ply that was to be played, from 1.
    pub ply: u32,
    /// The move that the reply made, in UCI.
    pub played: Option<&'a str>,
    /// It was whole, and moved or used a tool with no invalid move.
    pub is_valid: bool,
}

/// Visits each of a seat's calls in order, until `visit` fails.
pub fn each_exchange<E>(
    config: &ModelConfig,
    own: Side,
    log: &[Entry],
    mut visit: impl FnMut(Exchange<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let mut conversation = Conversation::default();
    if config.protocol.uses_tools() {
        conversation.tools = tools::schemas(config);
    }
    let mut transcript = Transcript::new(own, conversation);
    let mut ply = 1;
    for (at, entry) in log.iter().enumerate() {
        match &entry.event {
            Event::Move { .. } => ply += 1,
            Event::Reply { side, reply } if *side == own => {
                let later = log[at + 1..].iter().map(|entry| &entry.event);
                let mut effects = later.take_while(|event| !matches!(event, Event::Reply { .. }));
                let verdict = effects.find_map(|event| match event {
                    Event::Move { side, uci, .. } if *side == own => Some(Ok(uci.as_str())),
                    Event::InvalidMove { side, .. } if *side == own => Some(Err(())),
                    _ => None,
                });
                let used_a_tool = !reply.truncated && !reply.tool_calls.is_empty();
                visit(Exchange {
                    sent: &transcript.conversation,
                    reply,
                    entry,
                    ply,
                    played: verdict.and_then(Result::ok),
                    is_valid: verdict.map_or(used_a_tool, |verdict| verdict.is_ok()),
                })?;
            }
            _ => {}
        }
        transcript.read(&entry.event, None);
    }
    Ok(())
}
