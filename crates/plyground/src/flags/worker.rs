use std::time::Duration;

use plyground_app::{Result, settings::duration, worker::WorkOptions};
use plyground_meter::Usd;

use super::{AnalysisFlags, up_to};

const SHORTEST_LEASE: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[group(id = "worker")]
#[command(
    after_help = "It plays the queued games that it has the keys and engines for, starts scheduled tournaments
and backups, and analyses finished games on one core. SIGTERM hands its games to other workers.

Examples:
  plyground worker --until-idle
  plyground worker --db postgres://plyground@db.example/plyground --concurrency 32"
)]
pub(crate) struct WorkerFlags {
    /// Exit once there is nothing left to do
    #[arg(long)]
    until_idle: bool,

    /// Games at once, in all [default: for each tournament, as many as it asks for]
    #[arg(long, value_name = "N", value_parser = up_to::<10_000>)]
    concurrency: Option<u32>,

    /// Others take over its games once it has been silent for this long
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = lease)]
    lease: Duration,

    /// After SIGTERM, how long calls that are under way get to finish
    #[arg(long, value_name = "DURATION", default_value = "3s", value_parser = duration)]
    pub(crate) grace: Duration,

    /// With --until-idle, how long to wait for a failing provider [default: the tournament's]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    patience: Option<Duration>,

    /// Make no call once all runs together have spent this in a day (UTC)
    #[arg(long, value_name = "USD")]
    day_budget: Option<Usd>,

    /// The key for servers of your own; a hosted provider gets only its own variable
    #[arg(long, value_name = "KEY", conflicts_with = "api_key_env")]
    api_key: Option<String>,

    /// The variable that holds that key
    #[arg(long, value_name = "NAME")]
    api_key_env: Option<String>,

    /// Leave analysis to others
    #[arg(long)]
    no_analysis: bool,

    /// A worker always prints plain lines
    #[arg(long, hide = true)]
    no_tui: bool,

    #[command(flatten)]
    engine: AnalysisFlags,
}

impl WorkerFlags {
    pub(crate) fn options(&self) -> WorkOptions {
        let mut options = WorkOptions::default();
        options.until_idle = self.until_idle;
        options.concurrency = self.concurrency.map(|games| games as usize);
        options.lease = self.lease;
        options.patience = self.patience;
        options.day_budget = self.day_budget;
        options.credentials.api_key = self.api_key.clone();
        options.credentials.api_key_env = self.api_key_env.clone();
        options.analysis = self.engine.options();
        options.no_analysis = self.no_analysis;
        options
    }
}

fn lease(text: &str) -> Result<Duration, String> {
    Some(duration(text)?)
        .filter(|lease| *lease >= SHORTEST_LEASE)
        .ok_or_else(|| "give a duration of at least 500ms, like 30s".to_owned())
}
