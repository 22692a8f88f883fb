//! The Universal Chess Interface.

mod dialect;
mod exchange;
mod go;
mod identity;
mod launch;
mod pool;
mod process;
mod program;
mod session;
mod transcript;

use std::time::Duration;

pub use go::Limit;
pub use identity::{Identity, OptionKind};
pub use launch::Launch;
pub use pool::Pool;
pub use program::{Home, Program};
pub use session::{Search, identify, identify_with};

/// How to start an engine and how long it may think.
#[derive(Clone, Debug)]
pub struct EngineConfig {
    pub program: Program,
    /// Set in this order. A [`Launch`] may lie among them.
    pub options: Vec<(String, String)>,
    /// With no limit it follows the game's time control.
    pub limit: Limit,
    /// It is known to read every form of `position`, so it is not probed.
    pub is_fluent: bool,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum EngineError {
    /// Our failure or the system's, not the engine's.
    #[error("could not be started: {0}")]
    Spawn(String),
    #[error("exited before sending '{expected}' ({how})")]
    Exited { expected: &'static str, how: String },
    #[error("sent no '{expected}' in {} ms", after.as_millis())]
    TimedOut { expected: &'static str, after: Duration },
}
