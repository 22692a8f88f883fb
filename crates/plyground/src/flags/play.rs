use std::path::PathBuf;

use plyground_arena::{Cast, Plan, Purpose};
use plyground_game::{Setup, StartPosition, rules};
use plyground_players::PlayerConfig;

use super::{RunFlags, run::random_seed, up_to};
use crate::settings::Settings;

#[derive(clap::Args)]
#[command(next_help_heading = "Playing")]
pub(crate) struct PlayFlags {
    /// Games at once [default: 8 for hosted models, 1 for local ones, the cores for engines]
    #[arg(long, value_name = "N", value_parser = up_to::<10_000>)]
    pub(crate) concurrency: Option<u32>,

    /// Seeds the bots [default: random, and stored]
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,

    /// Draw a game that reaches this many plies; changing it unranks a model's games [default: 300; for compete, 240]
    #[arg(long, value_name = "N", value_parser = up_to::<10_000>)]
    pub(crate) max_plies: Option<u32>,

    /// Stockfish's program [env: STOCKFISH_PATH] [default: found on PATH or in the usual folders]
    #[arg(long, value_name = "PATH", alias = "stockfish-path")]
    pub(crate) stockfish: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) run: RunFlags,
}

impl PlayFlags {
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
        purpose: Purpose,
    ) -> Plan {
        let plan = self.run.plan(settings, players, purpose);
        let concurrency = self.concurrency.map(|games| games as usize);
        Plan {
            seed: self.seed.unwrap_or(plan.seed),
            concurrency: concurrency.unwrap_or_else(|| Cast::default_concurrency(players)),
            ..plan
        }
    }
}
