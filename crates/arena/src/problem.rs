//! What went wrong and what to do about it, in words that each front end finishes.
//!
//! A message names a setting or a command as such. The command line spells the setting `budget` as
//! `--budget`, another front end in its own way, and the site leaves out all advice.
//!
//! ```
//! use plyground_arena::{problem::{Problem, Wording, setting}, words};
//!
//! struct Keywords;
//! impl Wording for Keywords {
//!     fn setting(&self, name: &str) -> String {
//!         format!("{}=", name.replace('-', "_"))
//!     }
//! }
//!
//! let problem = Problem::new("the day's money is spent").advise(words!["raise ", setting("day-budget")]);
//! assert_eq!(problem.to_string(), "the day's money is spent; raise --day-budget");
//! assert_eq!(problem.worded(&Keywords), "the day's money is spent; raise day_budget=");
//! assert_eq!(problem.cause().to_string(), "the day's money is spent");
//! ```

use std::{fmt, ops::Add, path::Path};

/// Stands between a cause and its advice, wherever the two are one text.
const BEFORE_ADVICE: &str = "; ";

/// Makes [`Words`](crate::problem::Words) of format strings, settings, commands and other words.
#[macro_export]
macro_rules! words {
    () => { $crate::problem::Words::default() };
    ($text:literal $(, $($rest:tt)*)?) => {
        $crate::problem::Words::from(format_args!($text).to_string()) + $crate::words![$($($rest)*)?]
    };
    ($words:expr $(, $($rest:tt)*)?) => {
        $crate::problem::Words::from($words) + $crate::words![$($($rest)*)?]
    };
}

/// Text that may name settings and commands.
#[derive(Clone, Debug, Default)]
pub struct Words(Vec<Piece>);

#[derive(Clone, Debug)]
enum Piece {
    Text(String),
    Setting(String),
    Command(String),
}

/// How a front end names things. By default it is as the command line does, and as is stored.
pub trait Wording {
    fn setting(&self, name: &str) -> String {
        format!("--{name}")
    }

    fn command(&self, arguments: &str) -> String {
        format!("plyground {arguments}")
    }
}

struct Usual;

impl Wording for Usual {}

/// A cause, kept apart from its advice.
#[derive(Clone, Debug)]
pub struct Problem {
    cause: Words,
    advice: Option<Words>,
    /// A sentence that follows both, such as how to go on.
    sequel: Option<Words>,
}

/// Names a setting, such as `max-tokens`.
pub fn setting(name: impl Into<String>) -> Words {
    Words(vec![Piece::Setting(name.into())])
}

/// Names a command, such as `resume 3`.
pub fn command(arguments: impl Into<String>) -> Words {
    Words(vec![Piece::Command(arguments.into())])
}

/// A path as it is shown: from the current folder, if it lies within that.
pub fn from_here(path: &Path) -> &Path {
    path.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(path)
}

impl Words {
    pub fn worded(&self, wording: &dyn Wording) -> String {
        let word = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Setting(name) => wording.setting(name),
            Piece::Command(arguments) => wording.command(arguments),
        };
        self.0.iter().map(word).collect()
    }
}

impl Problem {
    pub fn new(cause: impl Into<Words>) -> Problem {
        Problem { cause: cause.into(), advice: None, sequel: None }
    }

    /// Takes apart a problem that is one text: a stored one, or a lower crate's error.
    pub fn read(text: impl ToString) -> Problem {
        let text = text.to_string();
        match text.split_once(BEFORE_ADVICE) {
            Some((cause, advice)) => Problem::new(cause).advise(advice),
            None => Problem::new(text),
        }
    }

    pub fn advise(self, advice: impl Into<Words>) -> Problem {
        Problem { advice: Some(advice.into()), ..self }
    }

    /// Ends it with another sentence.
    pub fn then(self, sequel: impl Into<Words>) -> Problem {
        Problem { sequel: Some(sequel.into()), ..self }
    }

    /// Says first what it is about, such as a player or a setting.
    pub fn about(self, subject: impl Into<Words>) -> Problem {
        Problem { cause: words![subject.into(), ": ", self.cause], ..self }
    }

    pub fn cause(&self) -> &Words {
        &self.cause
    }

    pub fn advice(&self) -> Option<&Words> {
        self.advice.as_ref()
    }

    /// Its cause and its advice, as one clause.
    pub fn words(&self) -> Words {
        let advice = self.advice.clone().map(|advice| words![BEFORE_ADVICE, advice]);
        self.cause.clone() + advice.unwrap_or_default()
    }

    /// All of it, on one line.
    pub fn worded(&self, wording: &dyn Wording) -> String {
        let mut text = self.words().worded(wording);
        if let Some(sequel) = &self.sequel {
            let stop = if text.ends_with('?') { " " } else { ". " };
            text.extend([stop, &sequel.worded(wording)]);
        }
        text
    }
}

impl From<String> for Words {
    fn from(text: String) -> Words {
        Words(vec![Piece::Text(text)])
    }
}

impl From<&str> for Words {
    fn from(text: &str) -> Words {
        text.to_owned().into()
    }
}

impl Add for Words {
    type Output = Words;

    fn add(self, more: Words) -> Words {
        Words([self.0, more.0].concat())
    }
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(&Usual))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(&Usual))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problem_that_was_stored_comes_apart_where_it_was_joined() {
        let problem =
            Problem::new("no room").advise(words!["raise ", setting("budget"), "; or wait"]);
        let read = Problem::read(problem.about("player 'm'"));
        assert_eq!(read.cause().to_string(), "player 'm': no room");
        assert_eq!(read.advice().unwrap().to_string(), "raise --budget; or wait");
    }

    #[test]
    fn a_sequel_adds_no_stop_to_a_question() {
        let ended = |text| Problem::read(text).then(words!["See: ", command("status")]).to_string();
        assert_eq!(ended("it failed"), "it failed. See: plyground status");
        assert_eq!(
            ended("no 'x'; did you mean 'y'?"),
            "no 'x'; did you mean 'y'? See: plyground status"
        );
    }
}
