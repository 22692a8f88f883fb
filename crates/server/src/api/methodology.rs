//! The rules and prompts, taken from the code that plays.

use std::time::Duration;

use axum::{Json, extract::State};
use plyground_forge::{Brief, Next, PROMPT_VERSION, Workshop};
use plyground_game::{Ending, EndingClass, Setup, rules};
use plyground_llm::{Conversation, Message, Network};
use plyground_players::{Entrant, ProtocolChoice, Resolver, Spec};
use schemars::JsonSchema;
use serde::Serialize;
use strum::VariantArray;

#[derive(Serialize, JsonSchema)]
pub(super) struct Methodology {
    limits: RuleLimits,
    endings: Vec<EndingView>,
    /// What a model is sent first as White, under each protocol. The last is that of `generate`.
    prompts: Vec<Prompt>,
}

#[derive(Serialize, JsonSchema)]
struct RuleLimits {
    max_plies: u32,
    invalid_moves_tolerated: u32,
    silent_replies_to_forfeit: u32,
    rounds_to_forfeit: u32,
    truncation_retries: u32,
    chat_max_chars: usize,
    chat_messages_per_turn: u32,
}

#[derive(Serialize, JsonSchema)]
struct EndingView {
    name: Ending,
    description: &'static str,
    class: EndingClass,
}

#[derive(Serialize, JsonSchema)]
struct Prompt {
    protocol: String,
    version: String,
    system: String,
    first_message: String,
    tools: Vec<Tool>,
}

#[derive(Serialize, JsonSchema)]
struct Tool {
    name: String,
    description: String,
}

pub(super) async fn show(State(site): super::State) -> Json<Methodology> {
    let limits = RuleLimits {
        max_plies: rules::DEFAULT_MAX_PLIES,
        invalid_moves_tolerated: rules::INVALID_MOVES_TOLERATED,
        silent_replies_to_forfeit: rules::SILENT_REPLIES_TO_FORFEIT,
        rounds_to_forfeit: rules::ROUNDS_TO_FORFEIT,
        truncation_retries: rules::TRUNCATION_RETRIES,
        chat_max_chars: rules::CHAT_MAX_CHARS,
        chat_messages_per_turn: rules::CHAT_MESSAGES_PER_TURN,
    };
    let ending = |name: &Ending| EndingView {
        name: *name,
        description: name.describe(),
        class: name.class(),
    };
    let resolver = &site.config.lobby.recruiter.resolver;
    let prompts = ProtocolChoice::built_in()
        .filter_map(|protocol| of_protocol(resolver, &protocol))
        .chain([of_generate()]);
    Json(Methodology {
        limits,
        endings: Ending::VARIANTS.iter().map(ending).collect(),
        prompts: prompts.collect(),
    })
}

fn of_protocol(resolver: &Resolver, protocol: &ProtocolChoice) -> Option<Prompt> {
    let config =
        resolver.resolve(&"scripted".parse::<Spec>().ok()?.or("protocol", protocol)).ok()?;
    let entrant =
        Entrant::model(config.as_model()?.clone(), None, &Network::default(), Duration::ZERO)
            .ok()?;
    Some(prompt(
        protocol.to_string(),
        protocol.version().to_string(),
        &entrant.first_request(&Setup::default())?,
    ))
}

fn of_generate() -> Prompt {
    let mut workshop = Workshop::new(Brief::default(), String::new());
    while let Next::Say(step) = workshop.next() {
        workshop.apply(&step);
    }
    prompt("generate".to_owned(), PROMPT_VERSION.to_owned(), workshop.conversation())
}

fn prompt(protocol: String, version: String, conversation: &Conversation) -> Prompt {
    let tool = |tool: &plyground_llm::Tool| Tool {
        name: tool.name.clone(),
        description: tool.description.clone(),
    };
    Prompt {
        protocol,
        version,
        system: conversation.system.clone(),
        first_message: match conversation.messages().first() {
            Some(Message::User { text, .. }) => text.clone(),
            _ => String::new(),
        },
        tools: conversation.tools.iter().map(tool).collect(),
    }
}
