use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use jiff::{civil::Date, tz::TimeZone};
use plyground_game::{BySide, DERIVED_TAGS, Game, PgnGame, PgnReader};
use plyground_store::{ImportedGame, now_ms};
use sha2::{Digest, Sha256};

use super::{
    Importer, Skipped,
    files::{STANDARD_INPUT, is_pgn},
};
use crate::{
    Result,
    files::{decode_lines, unpack},
    text::plural,
};

const GAMES_PER_TRANSACTION: usize = 2_000;

/// Where in a file the import is.
struct Source {
    name: String,
    games: u64,
}

impl Importer<'_> {
    pub(super) async fn read_file(&mut self, path: &Path) -> Result {
        if path == Path::new(STANDARD_INPUT) {
            self.read_pgn("standard input".to_owned(), Ok(io::stdin())).await
        } else if unpack::ends_in(path, &["zip"]) {
            self.read_zip(path).await
        } else {
            self.read_pgn(path.display().to_string(), File::open(path)).await
        }
    }

    async fn read_zip(&mut self, path: &Path) -> Result {
        let mut archive = match unpack::zip(path) {
            Ok(archive) => archive,
            Err(error) => {
                self.skip_file(path.display(), format!("it cannot be read: {error}"));
                return Ok(());
            }
        };
        for index in 0..archive.len() {
            let name = archive
                .name_for_index(index)
                .and_then(|name| name.ok())
                .unwrap_or_default()
                .into_owned();
            if is_pgn(Path::new(&name)) {
                let member = archive.by_index(index).map_err(io::Error::from);
                self.read_pgn(format!("{}/{name}", path.display()), member).await?;
            } else if !name.ends_with('/') {
                self.passed_over.push(format!("{}/{name}", path.display()));
            }
        }
        Ok(())
    }

    async fn read_pgn(&mut self, name: String, bytes: io::Result<impl Read>) -> Result {
        let mut source = Source { name, games: 0 };
        let lines = match bytes.and_then(unpack::stream).and_then(decode_lines) {
            Ok(lines) => lines,
            Err(error) => {
                self.skip_rest(source, &error);
                return Ok(());
            }
        };
        let mut reader = PgnReader::default();
        for line in lines {
            match line {
                Ok(line) => reader
                    .push_line(&line)
                    .into_iter()
                    .for_each(|game| self.take(game, &mut source)),
                Err(error) => {
                    self.skip_rest(source, &error);
                    return Ok(());
                }
            }
            self.flush_if_full(GAMES_PER_TRANSACTION).await?;
        }
        let dropped_tags = reader.dropped_tags();
        reader.finish().into_iter().for_each(|game| self.take(game, &mut source));
        if let Some((count, line)) = dropped_tags.filter(|_| self.found_any_game) {
            let tags = plural(count, "malformed tag");
            tracing::warn!("{}: dropped {tags}, the first on line {line}", source.name);
        }
        Ok(())
    }

    fn skip_rest(&mut self, Source { name, games }: Source, error: &io::Error) {
        let read = if games > 0 { format!(" after game {games}") } else { String::new() };
        self.skip_file(name, format!("it cannot be read{read}: {error}"));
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
                let times = self.seen.entry(content).and_modify(|times| *times += 1).or_default();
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
}

/// A hash of what a game is, and not of how it was written: an export of it has the same.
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
