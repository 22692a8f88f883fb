//! The user's files: reading them as people save them, and writing them whole.

mod output;
mod text;
pub(crate) mod unpack;

use std::{
    fs,
    fs::Permissions,
    io,
    io::Write,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

pub(crate) use output::write_output;
use plyground_arena::{
    problem::{Words, setting},
    words,
};
use tempfile::NamedTempFile;
pub use text::read_text;
pub(crate) use text::{as_utf8, decode_lines, read_lines};

use crate::{Error, Result};

/// A hidden file that becomes a real one all at once, so that a crash leaves no half of one.
pub(crate) fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)
}

/// The absolute path of a folder that can be written in or created. Creates nothing that stays.
pub fn writable_folder(folder: &Path, advice: Words) -> Result<PathBuf> {
    let check = || {
        let absolute = std::path::absolute(folder)?;
        let existing = absolute.ancestors().find(|path| path.symlink_metadata().is_ok());
        draft_in(existing.unwrap_or(&absolute)).map_err(|error| io::Error::from(error.kind()))?;
        Ok(absolute)
    };
    check().map_err(|error: io::Error| {
        Error::bad_input(format!("cannot write in '{}': {error}", folder.display()), advice)
    })
}

/// Advice to give another value for a setting.
pub fn choose_another(name: &str) -> Words {
    words!["choose another ", setting(name)]
}

/// Replaces a file all at once, making its folder if need be.
pub(crate) fn write_whole(folder: &Path, name: impl AsRef<Path>, content: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut draft = draft_in(folder)?;
    draft.write_all(content.as_bytes())?;
    draft.persist(folder.join(name)).map(drop).map_err(|failure| failure.error)
}
