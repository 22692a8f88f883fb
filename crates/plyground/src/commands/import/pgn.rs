use std::{collections::HashMap, path::Path};

use jiff::{civil::Date, tz::TimeZone};
use plyground_game::{BySide, DERIVED_TAGS, Game, PgnGame, PgnReader};
use plyground_store::{ImportedGame, now_ms};
use sha2::{Digest, Sha256};

use super::{Importer, Skipped};
use crate::{error::Result, text};

const GAMES_PER_TRANSACTION: usize = 2_000;

/// Where in a file the import is.
struct Source {
    name: String,
    games: u64,
    /// How often each game has come up: two alike in one file are two games.
    seen: HashMap<[u8; 16], u32>,
}

impl Importer<'_> {
    pub(super) async fn read_pgn(&mut self, path: &Path) -> Result {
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
            self.flush_if_full(GAMES_PER_TRANSACTION).await?;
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
