mod trial;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use plyground_engine::{OptionKind, Program};
use plyground_forge::Compiler;
use plyground_llm::Provider;
use plyground_players::Identities;
use plyground_store::Location;
use serde::Serialize;
use serde_json::json;
use strum::VariantArray;

use crate::{
    app::App,
    error::{Error, Result},
    files::writable_folder,
    flags::{ModelFlags, RunFlags},
    show,
};

/// The command of the run in which a model is tried.
pub(crate) const COMMAND: &str = "doctor";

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

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    detail: String,
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let trial = match &args.model {
        Some(spec) if args.run.dry_run => return trial::dry_run(app, spec, &args).await,
        Some(spec) => Some(trial::play(app, spec, &args).await?),
        None => None,
    };
    let findings = [
        ("database", database(app).await),
        ("stockfish", stockfish(app, args.stockfish).await),
        ("sandbox", Ok(sandbox(app).await)),
        ("keys", keys(app)),
        (
            "folder",
            writable_folder(Path::new("."), "eval writes its PGN files and log here")
                .map(|_| "writable".to_owned()),
        ),
    ];
    let of_model = trial.as_ref().map(|trial| ("model", trial.verdict()));
    let check = |(name, found): (_, Result<String>)| Check {
        name,
        ok: found.is_ok(),
        detail: found.unwrap_or_else(|e| e.to_string()),
    };
    let checks: Vec<_> = findings.into_iter().chain(of_model).map(check).collect();
    let failed: Vec<_> = checks.iter().filter(|check| !check.ok).map(|check| check.name).collect();
    if app.json {
        show::json(&json!({"ok": failed.is_empty(), "checks": checks, "model": trial}))?;
    } else {
        for Check { name, ok, detail } in &checks {
            show::line(format!("{:<5} {name:<10} {detail}", if *ok { "ok" } else { "FAIL" }))?;
        }
        trial.iter().flat_map(trial::Trial::lines).try_for_each(show::line)?;
    }
    if failed.is_empty() {
        Ok(())
    } else {
        Err(Error::Failed(format!("these checks failed: {}", failed.join(", "))))
    }
}

async fn database(app: &App) -> Result<String> {
    if let Location::Sqlite(path) = &app.location
        && !path.exists()
    {
        writable_folder(Path::new(".").join(path).parent().unwrap_or(path), "choose another --db")?;
        return Ok(format!("{} will be created on first use", app.location));
    }
    Ok(format!("{}, {}", app.location, show::plural(app.store().await?.runs().await?.len(), "run")))
}

async fn stockfish(app: &App, flag: Option<PathBuf>) -> Result<String> {
    let path = app.stockfish(flag)?;
    let identity = Identities::default().of(&Program::at(&path)).await.map_err(Error::Failed)?;
    let range = match identity.option("UCI_Elo") {
        Some(OptionKind::Spin(range)) => format!("Elo {} to {}", range.start(), range.end()),
        _ => "no UCI_Elo option".to_owned(),
    };
    Ok(format!(
        "{} at {}, {range}",
        identity.name.as_deref().unwrap_or("an unnamed engine"),
        path.display()
    ))
}

/// Only `generate` and `compete` need it, so its absence fails nothing.
async fn sandbox(app: &App) -> String {
    let compiler =
        Compiler { sandbox: app.settings.sandbox(None), timeout: Duration::from_secs(60) };
    match compiler.missing_tools().await {
        Ok(missing) if missing.is_empty() => "works, with make and g++".to_owned(),
        Ok(missing) => format!("works, but generate needs {}", missing.join(" and ")),
        Err(cause) => format!("not available, so generate and compete will refuse: {cause}"),
    }
}

/// Having no key is no fault: local models and `scripted` need none.
fn keys(app: &App) -> Result<String> {
    let mut set = Vec::new();
    let variables =
        Provider::VARIANTS.iter().filter_map(|provider| app.settings.key_variable(*provider));
    for variable in variables.chain(["LLM_API_KEY"]) {
        if app.settings.secret(variable).map_err(Error::Failed)?.is_some() {
            set.push(variable);
        }
    }
    Ok(match set.as_slice() {
        [] => "none set; hosted models need one, as .env.example shows".to_owned(),
        set => format!("set: {}", set.join(", ")),
    })
}
