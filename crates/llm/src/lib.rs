//! One conversation type over every provider's wire format. Knows no chess.
//!
//! A [`Client`] sends a [`Conversation`] to a [`Model`] and returns an [`Answer`]. Each attempt
//! passes a [`Gate`], which may refuse it and which is told exactly what was sent and received.

mod answer;
mod canned;
pub mod catalogue;
mod classify;
mod client;
mod conversation;
mod failure;
mod gate;
mod limiter;
mod mend;
mod model;
mod moderation;
mod network;
mod options;
mod params;
mod provider;
mod quirks;
mod refusal;
mod secret;
mod window;
mod wire;

pub use answer::Answer;
pub use canned::CannedReply;
pub use client::{AskError, Client};
pub use conversation::{Conversation, Message, Tool, ToolCall};
pub use failure::{Failure, FailureKind};
pub use gate::{CallEnd, Exchange, Gate, GateClosed, Recalled};
pub use model::{Effort, Model, Pin};
pub use moderation::ModerationEndpoint;
pub use network::{Backend, Network, Responder, parse_base_url};
pub use options::{CallOptions, CommandLine, NamedText, ServiceTier};
pub use params::Params;
pub use provider::Provider;
pub use secret::Secret;
pub use window::Crowding;
pub use wire::{Glimpse, Wire};

/// The name that [`CallEnd`] had in the first release.
pub use CallEnd as Verdict;
