pub(crate) mod chessbench;
mod files;
mod pgn;

use std::{collections::HashMap, path::PathBuf};

use plyground_store::{ChessBench, Import, ImportedGame, Store};
use serde::Serialize;
use serde_json::json;

use self::files::Files;
use crate::{
    app::App,
    error::{Error, Result},
    show,
};

#[derive(clap::Args)]
#[command(
    after_help = "A game that cannot be trusted is skipped and named. Importing a file again adds nothing.
Imported games are rated on a board of their own.

Example:
  plyground import old_games/ tournament.pgn lichess.pgn.zst"
)]
pub(crate) struct Args {
    /// PGN files (also .zst, .gz, .bz2 and .zip), folders of them, - for standard input, or a ChessBench competition.sqlite3
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Skipped {
    file: String,
    /// Its place in the file, from 1. `None` if the trouble is with the file itself.
    game: Option<u64>,
    reason: String,
}

struct Importer<'a> {
    store: &'a Store,
    import: Import,
    batch: Vec<ImportedGame>,
    skipped: Vec<Skipped>,
    found_any_game: bool,
    /// How often each game has come up, in whatever file: two that are alike are two games.
    seen: HashMap<[u8; 16], u32>,
    passed_over: Vec<String>,
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let mut files = Files::default();
    for path in &args.paths {
        files.add(path).map_err(|error| {
            Error::BadInput(format!("cannot read '{}': {error}", path.display()))
        })?;
    }
    let mut importer = Importer {
        store: app.store().await?,
        import: Import::default(),
        batch: Vec::new(),
        skipped: Vec::new(),
        found_any_game: false,
        seen: HashMap::new(),
        passed_over: files.passed_over,
    };
    for file in &files.found {
        match ChessBench::open(file).await {
            Ok(Some(database)) => importer.read_chessbench(file, database).await?,
            Ok(None) => importer.read_file(file).await?,
            Err(error) => importer.skip_file(file.display(), format!("it cannot be read: {error}")),
        }
    }
    importer.flush().await?;
    importer.report(app)?;
    if importer.found_any_game {
        return Ok(());
    }
    let why = importer.skipped.first().map(|first| format!(" ({})", first.reason));
    Err(Error::BadInput(format!(
        "no game was found in '{}'{}; give PGN files or a ChessBench database",
        args.paths[0].display(),
        why.unwrap_or_default()
    )))
}

impl Importer<'_> {
    fn report(&self, app: &App) -> Result {
        let Importer { import: Import { imported, duplicates, .. }, skipped, .. } = self;
        let alike: u64 = self.seen.values().copied().map(u64::from).sum();
        if let Some(first) = self.passed_over.first() {
            tracing::warn!(
                "passed over {} not named as PGN, or unpacked already, such as {first}; name a file to import it",
                show::plural(self.passed_over.len(), "file")
            );
        }
        if app.json {
            let mut report =
                json!({"imported": imported, "duplicates": duplicates, "skipped": skipped});
            if alike > 0 {
                report["alike"] = alike.into();
            }
            return show::json(&report);
        } else if !self.found_any_game {
            return Ok(());
        }
        for Skipped { file, game, reason } in skipped {
            let game = game.map(|game| format!(", game {game}")).unwrap_or_default();
            show::line(format!("Skipped {file}{game}: {reason}"))?;
        }
        let (imported, skipped) = (show::plural(*imported, "game"), skipped.len());
        show::line(format!("Imported {imported}; {duplicates} already there, {skipped} skipped."))?;
        if alike > 0 {
            show::line(format!(
                "Alike: {} with the tags and moves of another in this import, and not taken for a duplicate of it.",
                show::plural(alike, "game")
            ))?;
        }
        Ok(())
    }

    fn skip_file(&mut self, file: impl ToString, reason: String) {
        self.skipped.push(Skipped { file: file.to_string(), game: None, reason });
    }

    async fn flush_if_full(&mut self, games: usize) -> Result {
        if self.batch.len() >= games { self.flush().await } else { Ok(()) }
    }

    async fn flush(&mut self) -> Result {
        self.import = self
            .store
            .import(std::mem::take(&mut self.import), std::mem::take(&mut self.batch))
            .await?;
        Ok(())
    }
}
