//! What an engine is told of its time, and how long it really gets.

use std::time::Duration;

use plyground_game::{Game, Side, TimeControl, Timing};
use serde::{Deserialize, Serialize};

/// Allowed beyond an engine's own limit. Generous, because the machine may be busy.
const GRACE: Duration = Duration::from_secs(5);
const SLOWEST_NODES_PER_SECOND: u64 = 10_000;
const DEPTH_TIMEOUT: Duration = Duration::from_secs(600);

/// A search stops at whichever of these comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limit {
    pub nodes: Option<u64>,
    pub depth: Option<u64>,
    pub movetime_ms: Option<u64>,
}

pub(super) struct Go {
    pub(super) arguments: String,
    pub(super) allowed: Duration,
}

impl Limit {
    /// The arguments of `go`, such as `nodes 1000 depth 5`.
    pub fn arguments(&self) -> String {
        let limits = [("nodes", self.nodes), ("depth", self.depth), ("movetime", self.movetime_ms)];
        let set = limits.into_iter().filter_map(|(name, value)| Some(format!("{name} {}", value?)));
        set.collect::<Vec<_>>().join(" ")
    }

    pub fn is_unset(&self) -> bool {
        *self == Limit::default()
    }
}

impl Go {
    /// An engine's own limit comes before the game's time control.
    pub(super) fn new(limit: Limit, game: &Game) -> Go {
        let timing = game.setup().timing;
        if let Some(timing) = timing.filter(|_| limit.is_unset()) {
            return Go::timed(timing, game);
        }
        let by_time = limit.movetime_ms.map(|ms| {
            let margin = timing.map(|timing| Duration::from_millis(timing.margin_ms));
            Duration::from_millis(ms) + margin.unwrap_or(GRACE)
        });
        let by_nodes = limit.nodes.map(|nodes| {
            let grace = timing.map(|timing| Duration::from_millis(timing.timeout_ms));
            Duration::from_secs(nodes / SLOWEST_NODES_PER_SECOND) + grace.unwrap_or(GRACE)
        });
        let by_depth =
            timing.map_or(DEPTH_TIMEOUT, |timing| Duration::from_millis(timing.timeout_ms));
        Go { arguments: limit.arguments(), allowed: by_time.or(by_nodes).unwrap_or(by_depth) }
    }

    fn timed(Timing { control, overhead_ms, margin_ms, timeout_ms }: Timing, game: &Game) -> Go {
        let clock = |side| game.clock_ms(side).unwrap_or_default();
        let (arguments, allowed_ms) = match control {
            TimeControl::Movetime { ms } => (format!("movetime {ms}"), ms + margin_ms),
            TimeControl::Nodes(nodes) => (format!("nodes {nodes}"), timeout_ms),
            TimeControl::Clock { increment_ms: more, .. } => {
                let [white, black] =
                    Side::BOTH.map(|side| (clock(side) - overhead_ms as i64).max(1));
                (
                    format!("wtime {white} btime {black} winc {more} binc {more}"),
                    margin_ms.saturating_add_signed(clock(game.turn())),
                )
            }
        };
        Go { arguments, allowed: Duration::from_millis(allowed_ms) }
    }
}
