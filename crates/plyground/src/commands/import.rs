use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use jiff::{civil::Date, tz::TimeZone};
use plyground_game::{BySide, DERIVED_TAGS, Game, PgnGame, PgnReader};
use plyground_store::{Import, ImportedGame, Store, now_ms};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{
    app::App,
    error::{Error, Result},
    show, text,
};

const GAMES_PER_TRANSACTION: usize = 2_000;

#[derive(clap::Args)]
#[command(
    after_help = "A game that cannot be trusted is skipped and named. Importing a file again adds nothing.
Imported games are rated on a board of their own.

Example:
  plyground import old_games/ tournament.pgn"
)]
pub(crate) struct Args {
    /// PGN files, or folders in which to find them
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
}

/// Where in a file the import is.
struct Source {
    name: String,
    games: u64,
    /// How often each game has come up: two alike in one file are two games.
    seen: HashMap<[u8; 16], u32>,
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let (mut files, mut folders) = (Vec::new(), HashSet::new());
    for path in &args.paths {
        find_files(path, &mut files, &mut folders).map_err(|error| {
            Error::BadInput(format!("cannot read '{}': {error}", path.display()))
        })?;
    }
    let (import, batch, skipped) = Default::default();
    let mut importer =
        Importer { store: app.store().await?, import, batch, skipped, found_any_game: false };
    for file in &files {
        importer.read(file).await?;
    }
    importer.flush().await?;

    let Importer { import: Import { imported, duplicates, .. }, skipped, found_any_game, .. } =
        importer;
    if app.json {
        show::json(&json!({"imported": imported, "duplicates": duplicates, "skipped": skipped}))?;
    } else if found_any_game {
        for Skipped { file, game, reason } in &skipped {
            show::line(format!(
                "Skipped {file}{}: {reason}",
                game.map(|game| format!(", game {game}")).unwrap_or_default()
            ))?;
        }
        let imported = show::plural(imported, "game");
        show::line(format!(
            "Imported {imported}; {duplicates} already there, {} skipped.",
            skipped.len()
        ))?;
    }
    let why = skipped.first().map(|first| format!(" ({})", first.reason)).unwrap_or_default();
    let nothing = || {
        Error::BadInput(format!(
            "no game was found in '{}'{why}; give PGN files",
            args.paths[0].display()
        ))
    };
    if found_any_game { Ok(()) } else { Err(nothing()) }
}

/// A file is taken whatever its name. In a folder, only `.pgn` files are.
fn find_files(
    path: &Path,
    files: &mut Vec<PathBuf>,
    folders: &mut HashSet<PathBuf>,
) -> std::io::Result<()> {
    if !fs::metadata(path)?.is_dir() {
        files.push(path.to_owned());
    } else if folders.insert(path.canonicalize()?) {
        let mut entries = fs::read_dir(path)?
            .map(|entry| Ok(entry?.path()))
            .collect::<std::io::Result<Vec<_>>>()?;
        entries.sort();
        for entry in entries {
            if entry.is_dir() {
                find_files(&entry, files, folders)?;
            } else if entry
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("pgn"))
            {
                files.push(entry);
            }
        }
    }
    Ok(())
}

impl Importer<'_> {
    async fn read(&mut self, path: &Path) -> Result {
        let mut source =
            Source { name: path.display().to_string(), games: 0, seen: HashMap::new() };
        let mut reader = PgnReader::default();
        for line in text::lines(path) {
            let games = match line {
                Ok(line) => reader.push_line(&line),
                Err(error) => {
                    let read = if source.games > 0 {
                        format!(" after game {}", source.games)
                    } else {
                        String::new()
                    };
                    self.skipped.push(Skipped {
                        file: source.name,
                        game: None,
                        reason: format!("it cannot be read{read}: {error}"),
                    });
                    return Ok(());
                }
            };
            games.into_iter().for_each(|game| self.take(game, &mut source));
            if self.batch.len() >= GAMES_PER_TRANSACTION {
                self.flush().await?;
            }
        }
        reader.finish().into_iter().for_each(|game| self.take(game, &mut source));
        Ok(())
    }

    fn take(&mut self, read: PgnGame, source: &mut Source) {
        source.games += 1;
        self.found_any_game |=
            !read.tags.is_empty() || read.game.as_ref().is_ok_and(|game| game.plies() > 0);
        let name = |side: plyground_game::Side| {
            read.tag(side.title()).filter(|name| !name.is_empty()).unwrap_or("?")
        };
        let names = BySide::from_fn(|side| name(side).to_owned());
        match &read.game {
            Ok(game) if read.tags.is_empty() && game.plies() == 0 => source.games -= 1,
            Ok(game) => {
                if read.is_unterminated {
                    let Source { name, games, .. } = source;
                    tracing::warn!(
                        "{name}, game {games}: its moves end without a result, so it may be cut short"
                    );
                }
                let content = fingerprint(&read, game);
                let times = source.seen.entry(content).and_modify(|times| *times += 1).or_default();
                let fingerprint = [&content[..], &times.to_le_bytes()].concat();
                self.batch.extend(ImportedGame::new(
                    fingerprint,
                    names,
                    played_at(&read).unwrap_or_else(now_ms),
                    game,
                ));
            }
            Err(problem) => self.skipped.push(Skipped {
                file: source.name.clone(),
                game: Some(source.games),
                reason: format!(
                    "{problem} ({} v {}, from line {})",
                    names.white, names.black, read.line
                ),
            }),
        }
    }

    async fn flush(&mut self) -> Result {
        self.import = self
            .store
            .import(std::mem::take(&mut self.import), std::mem::take(&mut self.batch))
            .await?;
        Ok(())
    }
}

/// Of what a game is, and not of how it was written: an export of it has the same.
fn fingerprint(read: &PgnGame, game: &Game) -> [u8; 16] {
    let says_something = |(name, value): &&(String, String)| {
        let is_derived = DERIVED_TAGS.iter().any(|derived| derived.eq_ignore_ascii_case(name));
        !is_derived && value.contains(|c| c != '?' && c != '.')
    };
    let tags = read
        .tags
        .iter()
        .filter(says_something)
        .map(|(name, value)| format!("{}={value}\n", name.to_lowercase()));
    let mut tags: Vec<_> = tags.chain(game.setup().fen.clone().map(String::from)).collect();
    tags.sort();
    let moves = game.moves().iter().map(|played| played.uci.to_string());
    let result = game.outcome().map(|outcome| outcome.result.to_string());
    let digest = Sha256::digest(tags.into_iter().chain(moves).chain(result).collect::<String>());
    std::array::from_fn(|at| digest[at])
}

fn played_at(read: &PgnGame) -> Option<i64> {
    let date = Date::strptime("%Y.%m.%d", read.tag("Date")?).ok()?;
    Some(TimeZone::UTC.to_timestamp(date.at(0, 0, 0, 0)).ok()?.as_millisecond())
}
