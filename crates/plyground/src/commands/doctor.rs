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
    show,
};

#[derive(clap::Args)]
#[command(
    after_help = "No model is called, and nothing is created.\n\nExample:\n  plyground doctor"
)]
pub(crate) struct Args {
    /// Stockfish's program [env: STOCKFISH_PATH]
    #[arg(long, value_name = "PATH")]
    stockfish: Option<PathBuf>,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    detail: String,
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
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
    let checks = findings.map(|(name, found)| Check {
        name,
        ok: found.is_ok(),
        detail: found.unwrap_or_else(|e| e.to_string()),
    });
    let failed: Vec<_> = checks.iter().filter(|check| !check.ok).map(|check| check.name).collect();
    if app.json {
        show::json(&json!({"ok": failed.is_empty(), "checks": checks}))?;
    } else {
        for Check { name, ok, detail } in &checks {
            show::line(format!("{:<5} {name:<10} {detail}", if *ok { "ok" } else { "FAIL" }))?;
        }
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
