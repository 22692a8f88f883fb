use std::path::PathBuf;

use plyground_app::{Error, Result, doctor::DoctorOptions};
use plyground_arena::problem::Wording;
use tokio_util::sync::CancellationToken;

use crate::{
    flags::{ModelFlags, RunFlags},
    interrupt,
    shell::Shell,
    show,
};

#[derive(clap::Args)]
#[command(mut_arg("no_tui", |flag| flag.hide(true)))]
#[command(mut_arg("patience", |flag| flag.help("How long to wait for a failing provider [default: 5s]")))]
#[command(after_help = "Without --model, no model is called and nothing is created.

Examples:
  plyground doctor
  plyground doctor --model openai/gpt-5.5 --reasoning-effort low --output exchange.json")]
pub(crate) struct Args {
    /// Have this model play two moves, and say what they and a rating cost
    #[arg(long, value_name = "SPEC")]
    model: Option<String>,

    /// Save the model's requests and responses, free of keys, for a bug report
    #[arg(long, value_name = "FILE", requires = "model")]
    output: Option<PathBuf>,

    /// Stockfish's program [env: STOCKFISH_PATH]
    #[arg(long, value_name = "PATH")]
    stockfish: Option<PathBuf>,

    #[command(flatten)]
    run: RunFlags,

    #[command(flatten)]
    models: ModelFlags,
}

pub(crate) async fn run(shell: &Shell, args: Args) -> Result {
    let Shell { app, output, .. } = shell;
    let mut options = args.run.options(Some(&args.models))?;
    options.stockfish = args.stockfish;
    let stop = match &args.model {
        Some(spec) if options.dry_run => {
            return shell.conclude(app.plan_trial(spec, &options).await?.into()).await;
        }
        Some(_) => interrupt::listen(output.command("status"))?,
        None => CancellationToken::new(),
    };
    let mut doctor = DoctorOptions::default();
    doctor.model = args.model;
    doctor.output = args.output;
    let checkup = app.doctor(&doctor, &options, &shell.watcher_until(stop, true)).await?;
    output.show(&checkup, show::checkup)?;
    let failed: Vec<_> =
        checkup.checks.iter().filter(|check| !check.ok).map(|check| check.name).collect();
    if checkup.ok {
        Ok(())
    } else {
        Err(Error::broke(format!("these checks failed: {}", failed.join(", "))))
    }
}
