//! Everything that can sit at the board, and how a model is asked for a move.
//!
//! A [`Spec`] is what a user types. It resolves to a [`PlayerConfig`], which is stored with a run.
//! An [`Entrant`] is that configuration brought to life, and gives each game a [`Player`].

mod bot;
mod command;
mod config;
mod engine;
mod entrant;
mod essay;
mod model;
mod moderator;
mod offer;
mod persona;
mod player;
mod protocol;
mod resolve;
mod respec;
mod scripted;
mod spec;

pub use config::{ModelConfig, PERSON, PlayerConfig};
pub use engine::{EngineSeat, Identities, Strength};
pub use entrant::{Entrant, Introduction};
pub use model::{Exchange, Prompter, each_exchange};
pub use moderator::Moderator;
pub use offer::Offer;
pub use persona::persona_names;
pub use player::{Player, Setback};
pub use protocol::{Protocol, ProtocolChoice, Version, try_protocol_if_asked};
pub use resolve::{
    ModelDefaults, Resolver, parse_effort, parse_protocol, parse_provider, parse_temperature,
    parse_tier,
};
pub use spec::{Spec, SpecError, did_you_mean, nearest};
