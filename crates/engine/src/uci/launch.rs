//! An engine's arguments and working folder.

use std::path::PathBuf;

/// No UCI option that a spec can set has a `=` in its name.
const ARGUMENT: &str = "=arg";
const FOLDER: &str = "=dir";

type UciOption = (String, String);

/// How an engine's file is started. It is kept among the engine's options, because the released
/// [`Program`](super::Program) cannot grow.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Launch {
    pub arguments: Vec<String>,
    /// Its working folder, if it is not ours.
    pub folder: Option<PathBuf>,
}

impl Launch {
    pub fn new(arguments: Vec<String>, folder: Option<PathBuf>) -> Launch {
        Launch { arguments, folder }
    }

    /// The one that is kept among `options`.
    pub fn among(options: &[UciOption]) -> Launch {
        let values =
            |key| options.iter().filter(move |(name, _)| name == key).map(|(_, value)| value);
        Launch::new(values(ARGUMENT).cloned().collect(), values(FOLDER).next().map(PathBuf::from))
    }

    /// Those of `options` that are sent to the engine.
    pub fn apart_from(options: &[UciOption]) -> impl Iterator<Item = &UciOption> {
        options.iter().filter(|(name, _)| name != ARGUMENT && name != FOLDER)
    }

    /// In the form in which it is kept.
    pub fn as_options(&self) -> impl Iterator<Item = UciOption> {
        let arguments = self.arguments.iter().map(|argument| (ARGUMENT, argument.clone()));
        let folder = self.folder.iter().map(|folder| (FOLDER, folder.display().to_string()));
        arguments.chain(folder).map(|(name, value)| (name.to_owned(), value))
    }

    /// As in a spec: `,arg=--fast,dir=/nets`.
    pub fn settings(&self) -> String {
        self.as_options().map(|(name, value)| format!(",{}={value}", &name[1..])).collect()
    }
}
