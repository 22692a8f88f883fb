use std::io;

use plyground_players::SpecError;
use plyground_store::StoreError;

use crate::problem::{Problem, Words, setting};

/// Why something was not done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The user must change something.
    #[error("{0}")]
    BadInput(Problem),
    /// The work failed or is incomplete.
    #[error("{0}")]
    Failed(Problem),
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Errors in reading a user's file are worded where the file is known.
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

/// An [`Error`] as one text. The functions of the first release return it.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ArenaError {
    /// The user must change something. The message says what.
    #[error("{0}")]
    Setup(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Error {
    pub fn bad_input(cause: impl Into<Words>, advice: impl Into<Words>) -> Error {
        Error::BadInput(Problem::new(cause).advise(advice))
    }

    pub fn failed(cause: impl Into<Words>, advice: impl Into<Words>) -> Error {
        Error::Failed(Problem::new(cause).advise(advice))
    }

    /// Bad input, from a lower crate's message.
    pub fn refused(message: impl ToString) -> Error {
        Error::BadInput(Problem::read(message))
    }

    /// A failure, from a lower crate's message.
    pub fn broke(message: impl ToString) -> Error {
        Error::Failed(Problem::read(message))
    }

    /// Bad input, from a lower crate's message about the value of a setting.
    pub fn in_setting(name: &str, message: impl ToString) -> Error {
        Error::BadInput(Problem::read(message).about(setting(name)))
    }

    pub fn is_bad_input(&self) -> bool {
        match self {
            Error::BadInput(_) => true,
            Error::Store(error) => error.is_bad_input(),
            Error::Failed(_) | Error::Output(_) => false,
        }
    }

    pub fn problem(&self) -> Problem {
        match self {
            Error::BadInput(problem) | Error::Failed(problem) => problem.clone(),
            other => Problem::read(other),
        }
    }
}

impl From<SpecError> for Error {
    fn from(error: SpecError) -> Error {
        Error::refused(error)
    }
}

impl From<ArenaError> for Error {
    fn from(error: ArenaError) -> Error {
        match error {
            ArenaError::Setup(message) => Error::refused(message),
            ArenaError::Store(error) => Error::Store(error),
        }
    }
}

impl From<Error> for ArenaError {
    fn from(error: Error) -> ArenaError {
        match error {
            Error::Store(error) => ArenaError::Store(error),
            other => ArenaError::Setup(other.to_string()),
        }
    }
}
