//! Checking this machine, and trying a model.

mod trial;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use plyground_arena::words;
use plyground_engine::{OptionKind, Program};
use plyground_forge::Compiler;
use plyground_llm::Provider;
use plyground_players::Identities;
use plyground_store::Location;
use serde::Serialize;
use strum::VariantArray;
pub use trial::Trial;

use crate::{
    App, Error, Result,
    files::{choose_another, writable_folder},
    keys::GENERIC_VARIABLE,
    runs::{Observer, RunOptions},
    text::plural,
};

/// The options of [`App::doctor`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DoctorOptions {
    /// The spec of a model that is to play two moves. With none, nothing is called or created.
    pub model: Option<String>,
    /// Where to save its requests and responses, free of keys.
    pub output: Option<PathBuf>,
}

/// What was checked.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Checkup {
    pub ok: bool,
    pub checks: Vec<Check>,
    pub model: Option<Trial>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Check {
    pub name: &'static str,
    pub ok: bool,
    pub detail: String,
}

impl App {
    /// Checks the database, Stockfish, the sandbox and keys, and tries a model if one is named.
    pub async fn doctor(
        &self,
        doctor: &DoctorOptions,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Checkup> {
        let model = match &doctor.model {
            Some(spec) => {
                Some(self.try_model(spec, doctor.output.as_deref(), options, observer).await?)
            }
            None => None,
        };
        let folder =
            writable_folder(Path::new("."), words!["eval writes its PGN files and log here"]);
        let findings = [
            ("database", database(self).await),
            ("stockfish", stockfish(self, options.stockfish.clone()).await),
            ("sandbox", Ok(sandbox(self).await)),
            ("keys", keys(self)),
            ("folder", folder.map(|_| "writable".to_owned())),
        ];
        let of_the_model = model.as_ref().map(|trial| ("model", trial.finding()));
        let check = |(name, found): (_, Result<String>)| Check {
            name,
            ok: found.is_ok(),
            detail: found.unwrap_or_else(|error| error.to_string()),
        };
        let checks: Vec<_> = findings.into_iter().chain(of_the_model).map(check).collect();
        Ok(Checkup { ok: checks.iter().all(|check| check.ok), checks, model })
    }
}

async fn database(app: &App) -> Result<String> {
    if let Location::Sqlite(path) = &app.location
        && !path.exists()
    {
        writable_folder(Path::new(".").join(path).parent().unwrap_or(path), choose_another("db"))?;
        return Ok(format!("{} will be created on first use", app.location));
    }
    Ok(format!("{}, {}", app.location, plural(app.store().await?.runs().await?.len(), "run")))
}

async fn stockfish(app: &App, named: Option<PathBuf>) -> Result<String> {
    let path = app.stockfish(named)?;
    let identity = Identities::default().of(&Program::at(&path)).await.map_err(Error::broke)?;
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

/// Whether the sandbox works. Only `generate` and `compete` need it, so its absence fails nothing.
async fn sandbox(app: &App) -> String {
    let compiler =
        Compiler { sandbox: app.settings.sandbox(None), timeout: Duration::from_secs(60) };
    match compiler.missing_tools().await {
        Ok(missing) if missing.is_empty() => "works, with make and g++".to_owned(),
        Ok(missing) => format!("works, but generate needs {}", missing.join(" and ")),
        Err(cause) => format!("not available, so generate and compete will refuse: {cause}"),
    }
}

/// The keys that are set. Having no key is no fault: local models and `scripted` need none.
fn keys(app: &App) -> Result<String> {
    let mut set = Vec::new();
    let variables =
        Provider::VARIANTS.iter().filter_map(|provider| app.settings.key_variable(*provider));
    for variable in variables.chain([GENERIC_VARIABLE]) {
        if app.settings.secret(variable).map_err(Error::broke)?.is_some() {
            set.push(variable);
        }
    }
    Ok(match set.as_slice() {
        [] => "none set; hosted models need one, as .env.example shows".to_owned(),
        set => format!("set: {}", set.join(", ")),
    })
}
