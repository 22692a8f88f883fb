//! The file that a user names for a command's result.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::Path,
};

use plyground_arena::{problem::setting, words};

use super::{choose_another, draft_in, writable_folder};
use crate::{Error, Result};

/// Has `write` fill the file. An earlier one is replaced only by a whole new one.
pub(crate) async fn write_output<T>(
    path: &Path,
    write: impl AsyncFnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    refuse_unfit_output(path)?;
    if path.exists() && !path.is_file() {
        return write(&mut File::options().write(true).open(path)?).await;
    }
    let whole = path.canonicalize().unwrap_or_else(|_| Path::new(".").join(path));
    let folder = writable_folder(whole.parent().unwrap_or(&whole), choose_another("output"))?;
    fs::create_dir_all(&folder)?;
    let mut draft = draft_in(&folder)?;
    let written = write(&mut draft).await?;
    draft.persist(&whole).map_err(|failure| failure.error)?;
    Ok(written)
}

fn refuse_unfit_output(path: &Path) -> Result {
    let mut header = [0; 15];
    let is_database = path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header == *b"SQLite format 3";
    let it_is = |what| words![setting("output"), format!(" '{}' is {what}", path.display())];
    match (is_database, path.is_dir()) {
        (true, _) => Err(Error::bad_input(it_is("a database"), "name another file")),
        (_, true) => Err(Error::bad_input(it_is("a folder"), "name a file")),
        _ => Ok(()),
    }
}
