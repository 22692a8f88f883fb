use std::time::Duration;

use plyground_arena::{Plan, Purpose};
use plyground_meter::Usd;
use plyground_players::PlayerConfig;
use plyground_store::Caps;

use super::duration;
use crate::settings::Settings;

const DEFAULT_PATIENCE: Duration = Duration::from_secs(600);
/// The flex tier can be out of capacity for a long while, and those who ask for it are in no hurry.
const FLEX_PATIENCE: Duration = Duration::from_secs(4 * 3600);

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

    /// How long to wait for a failing provider before exiting with games paused [default: 10m; 4h under flex]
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

    /// The flag's, else `usual`, or longer if a player waits for the flex tier.
    pub(crate) fn patience_with(&self, players: &[PlayerConfig], usual: Duration) -> Duration {
        let mut models = players.iter().filter_map(PlayerConfig::as_model);
        let is_flex = models.any(|config| config.model.options.is_flex());
        self.patience.unwrap_or(if is_flex { usual.max(FLEX_PATIENCE) } else { usual })
    }

    /// With a new seed, and one thing at a time.
    pub(crate) fn plan(
        &self,
        settings: &Settings,
        players: &[PlayerConfig],
        purpose: Purpose,
    ) -> Plan {
        Plan {
            seed: random_seed(),
            concurrency: 1,
            patience: self.patience_with(players, DEFAULT_PATIENCE),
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
