use std::time::Duration;

use plyground_arena::{Plan, Purpose};
use plyground_meter::Usd;
use plyground_store::Caps;

use super::duration;
use crate::settings::Settings;

const DEFAULT_PATIENCE: Duration = Duration::from_secs(600);

/// Of any run, whether or not it has games.
#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub(crate) struct RunFlags {
    /// The most that the whole run may spend
    #[arg(long, value_name = "USD", allow_negative_numbers = true)]
    budget: Option<Usd>,

    /// The most that one game may spend
    #[arg(long, value_name = "USD")]
    game_budget: Option<Usd>,

    /// The most that one call may cost
    #[arg(long, value_name = "USD")]
    call_budget: Option<Usd>,

    /// The most that all runs together may spend in a day (UTC)
    #[arg(long, value_name = "USD")]
    day_budget: Option<Usd>,

    /// How long to wait for a failing provider before exiting with games paused [default: 10m]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub(crate) patience: Option<Duration>,

    /// Show the plan and its estimated cost, and play nothing
    #[arg(long)]
    pub(crate) dry_run: bool,

    /// Print plain lines of progress, even on a terminal
    #[arg(long)]
    pub(crate) no_tui: bool,
}

impl RunFlags {
    pub(crate) fn caps(&self) -> Caps {
        Caps {
            call: self.call_budget,
            game: self.game_budget,
            run: self.budget,
            day: self.day_budget,
        }
    }

    /// With a new seed, and one thing at a time.
    pub(crate) fn plan(&self, settings: &Settings, purpose: Purpose) -> Plan {
        Plan {
            seed: random_seed(),
            concurrency: 1,
            patience: self.patience.unwrap_or(DEFAULT_PATIENCE),
            own_caps: self.caps(),
            default_caps: settings.caps(),
            files: None,
            purpose,
        }
    }
}

/// Small enough to retype, and for any JSON reader.
pub(super) fn random_seed() -> u64 {
    rand::random::<u32>().into()
}
