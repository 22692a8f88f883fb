use plyground_app::{Error, Result};
use plyground_arena::problem::Wording;
use serde::Serialize;

use crate::terminal;

/// How this call of the command shows things.
#[derive(Clone, Default)]
pub(crate) struct Output {
    pub(crate) json: bool,
    /// The database, if `--db` named it.
    pub(crate) db: Option<String>,
}

impl Output {
    /// Prints a report: as JSON if that was asked for, else in `words`.
    pub(crate) fn show<T: Serialize>(
        &self,
        report: &T,
        words: impl FnOnce(&T) -> Result,
    ) -> Result {
        if self.json { super::json(report) } else { words(report) }
    }

    pub(crate) fn complain(&self, error: &Error) {
        terminal::note(format!("error: {}", error.problem().worded(self)));
    }
}

impl Wording for Output {
    /// A command for the user to paste, on this same database.
    fn command(&self, arguments: &str) -> String {
        let is_plain = |db: &str| db.chars().all(|c| c.is_alphanumeric() || "/._-:@".contains(c));
        match &self.db {
            None => format!("plyground {arguments}"),
            Some(db) if is_plain(db) => format!("plyground {arguments} --db {db}"),
            Some(db) => format!("plyground {arguments} --db '{}'", db.replace('\'', r"'\''")),
        }
    }
}
