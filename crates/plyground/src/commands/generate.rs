use std::path::PathBuf;

use plyground_app::{Result, runs::GenerateOptions};
use plyground_forge::Brief;

use crate::{
    flags::{ModelFlags, RunFlags, up_to},
    shell::Shell,
};

#[derive(clap::Args)]
#[command(mut_arg("prompt_file", |flag| flag.help("Text that replaces the whole system prompt")))]
#[command(mut_arg("protocol", |flag| flag.hide(true)), mut_arg("game_budget", |flag| flag.hide(true)))]
#[command(
    after_help = "The engine goes in ROOT/<provider>-<model>/<run-id>/, where `compete` finds it. The same command
again continues a run that was cut short. It fails if the final sources do not build.

Examples:
  plyground generate --provider scripted --run-id first
  plyground generate --provider anthropic --model claude-sonnet-5 --run-id v1 --budget 5"
)]
pub(crate) struct Args {
    /// The model that writes the engine
    #[arg(long, value_name = "SPEC")]
    model: Option<String>,

    /// Names this attempt, and its folder
    #[arg(long, value_name = "ID", value_parser = GenerateOptions::new)]
    run_id: GenerateOptions,

    /// How many replies the model gets [default: 20]
    #[arg(long, value_name = "N", value_parser = up_to::<1_000>)]
    max_turns: Option<u32>,

    /// Where all generated engines are kept
    #[arg(long, value_name = "DIR", default_value = "generations")]
    root: PathBuf,

    /// How long `make` may take
    #[arg(long, value_name = "N", default_value_t = Brief::default().build_seconds as u32, value_parser = up_to::<86_400>)]
    build_timeout_seconds: u32,

    /// Run what models wrote with all your rights; only for a machine that you can throw away
    #[arg(long)]
    no_sandbox: bool,

    #[command(flatten)]
    run: RunFlags,

    #[command(flatten)]
    models: ModelFlags,
}

pub(crate) async fn run(shell: &Shell, args: Args) -> Result {
    let mut generate = args.run_id;
    generate.model = args.model;
    generate.max_turns = args.max_turns;
    generate.root = args.root;
    generate.build_seconds = args.build_timeout_seconds.into();
    generate.no_sandbox = args.no_sandbox;
    let options = args.run.options(Some(&args.models))?;
    let watcher = shell.watcher(args.run.no_tui)?;
    shell.conclude(shell.app.generate(&generate, &options, &watcher).await?).await
}
