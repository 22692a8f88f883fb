use std::{
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use rustix::fs::{Access, access};
use url::Url;

const FORM: &str =
    "write postgres://USER@HOST/NAME, and put a password with a / ? or # in PGPASSWORD";

/// A SQLite file or a PostgreSQL URL. It prints without its password.
#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Url),
}

impl Location {
    /// Whether it is a file that cannot be written to, or whose folder cannot take its log.
    pub fn is_read_only(&self) -> bool {
        let Location::Sqlite(path) = self else { return false };
        let is_writable = |path: &Path| access(path, Access::WRITE_OK).is_ok();
        path.canonicalize().is_ok_and(|file| !file.ancestors().take(2).all(is_writable))
    }

    /// Whether it is a server, or a file that is marked as a Plyground database.
    pub fn may_be_a_database(&self) -> bool {
        match self {
            Location::Sqlite(path) => super::sqlite::is_ours(path),
            Location::Postgres(_) => true,
        }
    }
}

impl FromStr for Location {
    type Err = String;

    /// The errors never quote the text, which may hold a password.
    fn from_str(text: &str) -> Result<Location, String> {
        match text.split_once("://") {
            _ if text.trim().is_empty() => {
                Err("give a file's path or a postgres:// URL".to_owned())
            }
            None => Ok(Location::Sqlite(text.into())),
            Some(("sqlite", path)) => Ok(Location::Sqlite(path.into())),
            Some(("postgres" | "postgresql", _)) => {
                let url = Url::parse(text)
                    .map_err(|error| format!("the URL is not valid ({error}); {FORM}"))?;
                // Such a one parses, with its password taken for a port and a name.
                match url.path().contains('@')
                    || url.fragment().is_some_and(|end| end.contains('@'))
                {
                    true => Err(format!("the URL has an @ after its host; {FORM}")),
                    false => Ok(Location::Postgres(url)),
                }
            }
            Some((scheme, _)) => Err(format!(
                "{scheme}:// is not supported; give a file's path or a postgres:// URL"
            )),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Location::Sqlite(path) => path.display().fmt(f),
            Location::Postgres(url) => {
                let mut shown = url.clone();
                let _ = shown.set_password(None);
                shown.set_query(None);
                for (name, value) in
                    url.query_pairs().filter(|(name, _)| !name.contains("password"))
                {
                    shown.query_pairs_mut().append_pair(&name, &value);
                }
                shown.fmt(f)
            }
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
