//! What a game of a PGN file comes to. This is the work that an import shares among the cores.

use jiff::{civil::Date, tz::TimeZone};
use plyground_game::{BySide, DERIVED_TAGS, Game, PgnDraft, PgnGame};
use plyground_store::{ImportedGame, now_ms};
use sha2::{Digest, Sha256};

const AN_ATTEMPT: &str =
    "it is an attempt at a puzzle, and no game; import the database that it came from";

pub(super) enum Judged {
    Sound {
        game: Box<ImportedGame>,
        content: [u8; 16],
        is_unterminated: bool,
    },
    /// `has_tags` says that it is surely a game, and no other kind of text.
    Unsound {
        reason: String,
        has_tags: bool,
    },
}

/// `None` if it has neither a tag nor a move.
pub(super) fn judge(draft: PgnDraft) -> Option<Judged> {
    let read = draft.play();
    let has_tags = !read.tags.is_empty();
    let names = BySide::from_fn(|side| {
        read.tag(side.title()).filter(|name| !name.is_empty()).unwrap_or("?").to_owned()
    });
    let is_an_attempt = read.tag("PuzzleId").and(read.tag("Leaderboard")).is_some();
    let game =
        if is_an_attempt { Err(AN_ATTEMPT) } else { read.game.as_ref().map_err(String::as_str) };
    match game {
        Ok(game) if !has_tags && game.plies() == 0 => None,
        Ok(game) => {
            let played_at = played_at(&read).unwrap_or_else(now_ms);
            Some(Judged::Sound {
                game: Box::new(ImportedGame::new(Vec::new(), names, played_at, game)?),
                content: fingerprint(&read, game),
                is_unterminated: read.is_unterminated,
            })
        }
        Err(problem) => {
            let BySide { white, black } = names;
            let reason = format!("{problem} ({white} v {black}, from line {})", read.line);
            Some(Judged::Unsound { reason, has_tags })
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
    let mut text = tags.concat();
    game.moves().iter().for_each(|played| played.uci.append_to_string(&mut text));
    text.extend(game.outcome().map(|outcome| outcome.result.to_string()));
    let digest = Sha256::digest(text);
    std::array::from_fn(|at| digest[at])
}

fn played_at(read: &PgnGame) -> Option<i64> {
    let date = Date::strptime("%Y.%m.%d", read.tag("Date")?).ok()?;
    Some(TimeZone::UTC.to_timestamp(date.at(0, 0, 0, 0)).ok()?.as_millisecond())
}
