//! The Universal Chess Interface.

mod identity;
mod pool;
mod process;
mod session;
mod transcript;

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};

pub use identity::{Identity, OptionKind};
pub use pool::Pool;
pub use session::{Search, identify};

/// Allowed beyond any limit before an engine loses on time. Generous, because the machine may be busy.
const GRACE: Duration = Duration::from_secs(5);
const SLOWEST_NODES_PER_SECOND: u64 = 10_000;
const DEPTH_TIMEOUT: Duration = Duration::from_secs(600);

/// How to start an engine and how long it may think.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EngineConfig {
    pub path: PathBuf,
    /// Set in this order.
    pub options: Vec<(String, String)>,
    pub limit: Limit,
}

/// A search stops at whichever of these comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limit {
    pub nodes: Option<u64>,
    pub depth: Option<u64>,
    pub movetime_ms: Option<u64>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum EngineError {
    /// Our failure or the system's, not the engine's.
    #[error("could not be started: {0}")]
    Spawn(String),
    #[error("exited before sending '{0}'")]
    Exited(&'static str),
    #[error("sent no '{expected}' in {after:.1?}")]
    TimedOut { expected: &'static str, after: Duration },
}

impl Limit {
    /// The arguments of `go`, such as `nodes 1000 depth 5`.
    pub fn arguments(&self) -> String {
        let limits = [("nodes", self.nodes), ("depth", self.depth), ("movetime", self.movetime_ms)];
        let set = limits.into_iter().filter_map(|(name, value)| Some(format!("{name} {}", value?)));
        set.collect::<Vec<_>>().join(" ")
    }

    fn deadline(&self) -> Duration {
        let by_nodes =
            self.nodes.map(|nodes| Duration::from_secs(nodes / SLOWEST_NODES_PER_SECOND));
        let allowed = self.movetime_ms.map(Duration::from_millis).or(by_nodes);
        allowed.unwrap_or(DEPTH_TIMEOUT) + GRACE
    }
}
