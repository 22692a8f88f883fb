use std::io::{self, Write};

use plyground_app::{Result, runs::PuzzleOptions};

use crate::{
    flags::{ModelFlags, PlayFlags, precision, up_to},
    shell::Shell,
};

const MOST_PUZZLES: u32 = PuzzleOptions::MOST_PUZZLES as u32;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(mut_arg("variant", |flag| flag.hide(true)), mut_arg("max_plies", |flag| flag.hide(true)))]
#[command(mut_arg("seed", |flag| flag.help("Chooses the puzzles [default: random, and stored]")))]
#[command(mut_arg("concurrency", |flag| flag.help("Puzzles at once [default: 32 for hosted models, 1 for local ones, the cores for engines]")))]
#[command(
    after_help = "Puzzles measure tactics, on a scale of their own. The default protocol is fen.

Examples:
  plyground puzzles --model scripted --count 10
  plyground puzzles --model openai/gpt-6-luna --reasoning-effort low,high --budget 2
  plyground puzzles --model ollama/qwen3 --set lichess --precision 150 --mirror"
)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,

    /// A player; repeat it to give several the same puzzles, under one budget
    #[arg(long, value_name = "SPEC", required = true)]
    model: Vec<String>,

    /// Lichess's puzzle CSV, plain or compressed, or `lichess` to download it [default: fresh puzzles]
    #[arg(long, value_name = "FILE|lichess")]
    set: Option<String>,

    /// A fixed sample, the same for a seed [default: 50, or with a rated set, until --precision]
    #[arg(long, value_name = "N", value_parser = up_to::<MOST_PUZZLES>)]
    count: Option<u32>,

    /// With a rated set, stop when the 95% interval is within this much either way [default: 100]
    #[arg(long, value_name = "ELO", value_parser = precision)]
    precision: Option<f64>,

    /// Only puzzles with this theme, such as fork or mateIn2; if repeated, with any of them
    #[arg(long, value_delimiter = ',')]
    theme: Vec<String>,

    /// Also pose each puzzle with the colours swapped, and report the difference
    #[arg(long)]
    mirror: bool,

    #[command(flatten)]
    play: PlayFlags,

    #[command(flatten)]
    models: ModelFlags,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write fresh puzzles as Lichess's CSV, for training or sharing
    #[command(after_help = "Example:\n  plyground puzzles make --count 200 --seed 1 > puzzles.csv")]
    Make {
        /// How many
        #[arg(long, value_name = "N", default_value_t = PuzzleOptions::USUAL_COUNT as u32, value_parser = up_to::<1_000_000>)]
        count: u32,

        /// A run with the same seed gets the same puzzles [default: random, and in each id]
        #[arg(long, value_name = "N")]
        seed: Option<u64>,

        /// Only puzzles with this theme; if repeated, with any of them
        #[arg(long, value_delimiter = ',')]
        theme: Vec<String>,
    },
}

pub(crate) async fn run(shell: &Shell, mut args: Args) -> Result {
    if let Some(Command::Make { count, seed, theme }) = args.command {
        let mut out: Box<dyn Write> =
            if shell.output.json { Box::new(io::sink()) } else { Box::new(io::stdout()) };
        let made = shell.app.make_puzzles(count as usize, seed, &theme, &mut out).await?;
        return shell.output.show(&made, |_| Ok(()));
    }
    let mut puzzles = PuzzleOptions::new(args.model);
    puzzles.efforts = std::mem::take(&mut args.models.reasoning_effort);
    puzzles.set = args.set;
    puzzles.count = args.count.map(|count| count as usize);
    puzzles.precision = args.precision;
    puzzles.themes = args.theme;
    puzzles.mirror = args.mirror;
    let options = args.play.options(Some(&args.models))?;
    let watcher = shell.watcher(args.play.run.no_tui)?;
    shell.conclude(shell.app.puzzles(&puzzles, &options, &watcher).await?).await
}
