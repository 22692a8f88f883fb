use std::{path::PathBuf, time::Duration};

use plyground_arena::{Cast, GameFiles, Plan};
use plyground_game::{Setup, StartPosition, rules};
use plyground_meter::Usd;
use plyground_players::PlayerConfig;
use plyground_store::Caps;

use super::up_to;
use crate::settings::Settings;

const DEFAULT_PATIENCE: Duration = Duration::from_secs(600);
const LONGEST_PATIENCE: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(clap::Args)]
#[command(next_help_heading = "Playing")]
pub(crate) struct PlayFlags {
    /// Games at once [default: 8 for hosted models, 1 for local ones, the cores for engines]
    #[arg(long, value_name = "N", value_parser = up_to::<10_000>)]
    pub(crate) concurrency: Option<u32>,

    /// Seeds the bots [default: random, and stored]
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,

    /// Draw a game that reaches this many plies; changing it unranks a model's games [default: 300]
    #[arg(long, value_name = "N", value_parser = up_to::<10_000>)]
    pub(crate) max_plies: Option<u32>,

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

    /// Stockfish's program [env: STOCKFISH_PATH] [default: found on PATH or in the usual folders]
    #[arg(long, value_name = "PATH", alias = "stockfish-path")]
    pub(crate) stockfish: Option<PathBuf>,

    /// Show the plan and its estimated cost, and play nothing
    #[arg(long)]
    pub(crate) dry_run: bool,

    /// Print plain lines of progress, even on a terminal
    #[arg(long)]
    pub(crate) no_tui: bool,
}

impl PlayFlags {
    pub(crate) fn caps(&self) -> Caps {
        Caps {
            call: self.call_budget,
            game: self.game_budget,
            run: self.budget,
            day: self.day_budget,
        }
    }

    /// For a command that needs the seed before its plan is made.
    pub(crate) fn fix_seed(&mut self) -> u64 {
        *self.seed.get_or_insert_with(random_seed)
    }

    pub(crate) fn setup(&self, fen: Option<StartPosition>) -> Setup {
        Setup {
            fen,
            max_plies: self.max_plies.unwrap_or(rules::DEFAULT_MAX_PLIES),
            ..Setup::default()
        }
    }

    pub(crate) fn plan(
        &self,
        settings: &Settings,
        players: &[PlayerConfig],
        files: Option<GameFiles>,
    ) -> Plan {
        Plan {
            seed: self.seed.unwrap_or_else(random_seed),
            concurrency: self
                .concurrency
                .map_or_else(|| Cast::default_concurrency(players), |n| n as usize),
            patience: self.patience.unwrap_or(DEFAULT_PATIENCE),
            own_caps: self.caps(),
            default_caps: settings.caps(),
            files,
            rating: None,
        }
    }
}

/// Small enough to retype, and for any JSON reader.
fn random_seed() -> u64 {
    rand::random::<u32>().into()
}

/// `90s`, `10m`, `1h30m`, or a bare number of seconds.
fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let parsed = seconds.or_else(|| humantime::parse_duration(text).ok());
    parsed
        .map(|time| time.min(LONGEST_PATIENCE))
        .ok_or_else(|| "give a duration, like 30s, 10m or 2h".to_owned())
}
