use std::{path::PathBuf, time::Duration};

use plyground_engine::Opening;
use plyground_game::{Setup, TimeControl, Timing};
use plyground_sandbox::Sandbox;
use plyground_stats::Sprt;
use serde::{Deserialize, Serialize};

/// For estimates: how many moves engines play, and how fast they search.
const USUAL_MOVES: u64 = 60;
const USUAL_NODES_PER_MS: u64 = 1_000;

/// The plan of a competition of engines.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompetitionPlan {
    /// The run's first entrants, this many, were named by the user. The rest were found.
    pub named: usize,
    /// Where generated engines are looked for, and how often.
    pub root: PathBuf,
    pub poll: Duration,
    pub sandbox: Sandbox,
    pub handshake_timeout: Duration,
    pub until: Until,
    /// A test between the first two engines. Once it has decided, the run ends.
    pub sprt: Option<Sprt>,
    /// The time controls, which are taken in turn.
    pub timings: Vec<Timing>,
    /// `None` for the built-in book.
    pub openings: Option<Vec<Opening>>,
    /// Where in the book each pair starts. It is not random unless asked, so that after a restart
    /// a line still gets its second colour.
    pub book_seed: u64,
    pub setup: Setup,
}

/// When a competition ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Until {
    /// Each engine has had White against each other.
    RoundRobin,
    Games(u32),
    Stopped,
}

impl CompetitionPlan {
    /// About how long so many games take, one after another.
    pub fn usual_time(&self, games: usize) -> Duration {
        let of_a_side = |timing: &Timing| match timing.control {
            TimeControl::Movetime { ms } => USUAL_MOVES * ms,
            TimeControl::Clock { ms, increment_ms } => ms + USUAL_MOVES * increment_ms,
            TimeControl::Nodes(nodes) => USUAL_MOVES * nodes.div_ceil(USUAL_NODES_PER_MS),
        };
        let of_each_control =
            Duration::from_millis(2 * self.timings.iter().map(of_a_side).sum::<u64>());
        of_each_control.mul_f64(games as f64 / self.timings.len().max(1) as f64)
    }

    pub fn is_endless(&self) -> bool {
        self.until == Until::Stopped && self.sprt.is_none()
    }
}
