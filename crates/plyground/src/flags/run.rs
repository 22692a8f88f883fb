use std::time::Duration;

use plyground_app::{Result, runs::RunOptions, settings::duration, tag::Tag};
use plyground_meter::Usd;
use plyground_store::Caps;

use super::ModelFlags;

// The flags of any run, whether or not it has games.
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
    patience: Option<Duration>,

    /// Mark the run, to pick it out later; may be repeated
    #[arg(long, value_delimiter = ',')]
    tag: Vec<Tag>,

    /// Show the plan and its estimated cost, and play nothing
    #[arg(long)]
    pub(crate) dry_run: bool,

    /// Print plain lines of progress, even on a terminal
    #[arg(long)]
    pub(crate) no_tui: bool,
}

impl RunFlags {
    pub(crate) fn options(&self, models: Option<&ModelFlags>) -> Result<RunOptions> {
        let mut options = RunOptions::default();
        options.budgets = Caps {
            call: self.call_budget,
            game: self.game_budget,
            run: self.budget,
            day: self.day_budget,
        };
        options.patience = self.patience;
        options.tags = self.tag.clone();
        options.dry_run = self.dry_run;
        if let Some(models) = models {
            options.models = models.defaults()?;
            options.credentials = models.credentials();
        }
        Ok(options)
    }
}
