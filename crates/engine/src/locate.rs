use std::path::{Path, PathBuf};

/// Where packages put Stockfish, which is often not on `PATH`.
const USUAL_FOLDERS: &[&str] = &[
    "/usr/games",
    "/usr/local/games",
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/home/linuxbrew/.linuxbrew/bin",
];

#[derive(Debug, thiserror::Error)]
pub enum LocateError {
    #[error(
        "Stockfish was not found; install it (apt install stockfish, brew install stockfish) \
         or name it with --stockfish or STOCKFISH_PATH"
    )]
    NoStockfish,
    #[error("there is no Stockfish at '{0}'; correct --stockfish or STOCKFISH_PATH")]
    WrongStockfishPath(PathBuf),
    #[error("there is no engine at '{0}'; give the path of a UCI program")]
    Missing(PathBuf),
    #[error("'{0}' is not a program that can be run; name the engine's file, and chmod +x it")]
    NotExecutable(PathBuf),
}

/// The Stockfish that the user named, else the one on `PATH`, else one in a usual folder.
pub fn find_stockfish(named: Option<&Path>) -> Result<PathBuf, LocateError> {
    match named {
        Some(path) => find_program(path).map_err(|error| match error {
            LocateError::Missing(path) => LocateError::WrongStockfishPath(path),
            other => other,
        }),
        None => find_program(Path::new("stockfish")).map_err(|_| LocateError::NoStockfish),
    }
}

/// The absolute path of a program, so that a run can be resumed from any folder.
pub fn find_program(name: &Path) -> Result<PathBuf, LocateError> {
    let folders = std::iter::once(".").chain(USUAL_FOLDERS.iter().copied());
    let in_folders = folders.map(|folder| Path::new(folder).join(name));
    let is_bare_name = name.components().count() == 1;
    std::iter::once(name.to_owned())
        .chain(in_folders.filter(|_| is_bare_name))
        .find_map(|candidate| std::path::absolute(which::which(candidate).ok()?).ok())
        .ok_or_else(|| match name.exists() {
            true => LocateError::NotExecutable(name.to_owned()),
            false => LocateError::Missing(name.to_owned()),
        })
}
