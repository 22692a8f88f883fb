use std::path::PathBuf;

use plyground_app::{Result, runs::RunOptions};
use plyground_game::Variant;
use plyground_players::did_you_mean;
use strum::VariantArray;

use super::{ModelFlags, RunFlags, up_to};

#[derive(clap::Args)]
#[command(next_help_heading = "Playing")]
pub(crate) struct PlayFlags {
    /// Games at once [default: 8 for hosted models, 1 for local ones, the cores for engines]
    #[arg(long, value_name = "N", value_parser = up_to::<10_000>)]
    concurrency: Option<u32>,

    /// standard, or chess960, which has boards of its own [default: standard]
    #[arg(long, value_parser = variant)]
    variant: Option<Variant>,

    /// Seeds the bots and the openings [default: random, and stored]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Draw a game that reaches this many plies; changing it unranks a model's games [default: 300; for compete, 240]
    #[arg(long, value_name = "N", value_parser = up_to::<10_000>)]
    max_plies: Option<u32>,

    /// Stockfish's program [env: STOCKFISH_PATH] [default: found on PATH or in the usual folders]
    #[arg(long, value_name = "PATH", alias = "stockfish-path")]
    stockfish: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) run: RunFlags,
}

impl PlayFlags {
    pub(crate) fn options(&self, models: Option<&ModelFlags>) -> Result<RunOptions> {
        let mut options = self.run.options(models)?;
        options.concurrency = self.concurrency.map(|games| games as usize);
        options.variant = self.variant;
        options.seed = self.seed;
        options.max_plies = self.max_plies;
        options.stockfish = self.stockfish.clone();
        Ok(options)
    }
}

fn variant(text: &str) -> Result<Variant, String> {
    let known: Vec<_> = Variant::VARIANTS.iter().map(Variant::to_string).collect();
    Variant::named(text).ok_or_else(|| did_you_mean(text, &known))
}
