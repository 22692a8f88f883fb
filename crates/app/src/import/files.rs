//! Finding the files that an import reads.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

use crate::files::unpack::{COMPRESSED, ends_in};

pub(super) const STANDARD_INPUT: &str = "-";

#[derive(Default)]
pub(super) struct Files {
    pub found: Vec<PathBuf>,
    /// The files in folders that are not named as PGN, or are unpacked already.
    pub passed_over: Vec<String>,
    /// So that a file given twice is read once, and a loop of links ends.
    visited: HashSet<PathBuf>,
}

impl Files {
    /// A file is taken whatever its name. In a folder, only PGN and zip files are.
    pub(super) fn add(&mut self, path: &Path) -> io::Result<()> {
        let is_input = path == Path::new(STANDARD_INPUT);
        let is_folder = !is_input && fs::metadata(path)?.is_dir();
        // A pipe has no canonical path.
        if !self.visited.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
            return Ok(());
        }
        if !is_folder {
            self.found.push(path.to_owned());
            return Ok(());
        }
        let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        for entry in entries {
            let is_wanted = is_pgn(&entry) || ends_in(&entry, &["zip"]);
            if entry.is_dir() || is_wanted && !is_unpacked_beside(&entry) {
                self.add(&entry)?;
            } else {
                self.passed_over.push(entry.display().to_string());
            }
        }
        Ok(())
    }
}

/// Whether it is named as PGN or as compressed. macOS adds a `._` file of its own beside each.
pub(super) fn is_pgn(path: &Path) -> bool {
    let is_apples = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
    !is_apples && (ends_in(path, &["pgn"]) || ends_in(path, COMPRESSED))
}

/// Whether `games.pgn` lies beside this `games.pgn.zst` or `games.zip`. Reading both would count each game twice.
fn is_unpacked_beside(path: &Path) -> bool {
    let is_pgn_file = |other: PathBuf| ends_in(&other, &["pgn"]) && other.is_file();
    !ends_in(path, &["pgn"])
        && ["", "pgn"].map(|ending| path.with_extension(ending)).into_iter().any(is_pgn_file)
}
