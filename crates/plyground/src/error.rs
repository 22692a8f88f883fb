use std::io;

use plyground_arena::{ArenaError, CatalogueError};
use plyground_players::SpecError;
use plyground_store::StoreError;

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

/// Each is one line that names the cause, the value and the fix.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{0}")]
    BadInput(String),
    /// The work failed or is incomplete.
    #[error("{0}")]
    Failed(String),
    /// Whoever read our output has seen enough, as `head` does.
    #[error("the output was closed")]
    OutputClosed,
}

impl Error {
    pub(crate) fn exit_code(&self) -> u8 {
        if matches!(self, Error::BadInput(_)) { 2 } else { 1 }
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Error {
        if error.is_bad_input() {
            Error::BadInput(error.to_string())
        } else {
            Error::Failed(error.to_string())
        }
    }
}

impl From<ArenaError> for Error {
    fn from(error: ArenaError) -> Error {
        match error {
            ArenaError::Setup(message) => Error::BadInput(message),
            ArenaError::Store(error) => error.into(),
        }
    }
}

impl From<CatalogueError> for Error {
    fn from(error: CatalogueError) -> Error {
        Error::Failed(error.to_string())
    }
}

impl From<SpecError> for Error {
    fn from(error: SpecError) -> Error {
        Error::BadInput(error.to_string())
    }
}

/// Of writing results. Errors in reading a user's file are worded where the file is known.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Error::OutputClosed,
            _ => Error::Failed(format!("cannot write the output: {error}")),
        }
    }
}
