//! A protocol as a user chooses one: by its name, or by its file.

use std::{fmt, path::Path, sync::Arc};

use plyground_llm::NamedText;
use strum::VariantArray;

use super::{Protocol, ProtocolFile, Version};
use crate::did_you_mean;

/// The built-in protocols that are no [`Protocol`], with the one that each stands on.
const LATER: &[(&str, Protocol, &str)] =
    &[("fen", Protocol::Board, include_str!("../../protocols/fen.toml"))];
const LONGEST_STEM: usize = 40;

/// A built-in protocol, or a user's file. Each has a leaderboard of its own, and prints as its name.
///
/// ```
/// use plyground_players::ProtocolChoice;
///
/// let mine = ProtocolChoice::read("My Prompt.toml", |_| Ok("turn = '{{ fen }}'".to_owned()))?;
/// assert_eq!(mine.to_string(), format!("my-prompt-{}", mine.hash().unwrap()));
///
/// let typo = ProtocolChoice::read("a.toml", |_| Ok("\nturn = '{{ fenn }}'".to_owned()));
/// assert!(typo.is_err_and(|why| why.contains("line 2") && why.contains("did you mean 'fen'?")));
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProtocolChoice {
    pub(crate) base: Protocol,
    pub(crate) file: Option<NamedText>,
}

impl ProtocolChoice {
    pub fn built_in() -> impl Iterator<Item = ProtocolChoice> {
        let later = LATER.iter().map(|(name, base, text)| ProtocolChoice {
            base: *base,
            file: Some(NamedText::new(*name, *text)),
        });
        Protocol::VARIANTS.iter().copied().map(ProtocolChoice::from).chain(later)
    }

    /// The built-in one of this name. No file is read.
    pub fn named(name: &str) -> Result<ProtocolChoice, String> {
        let is_it = |known: &ProtocolChoice| known.to_string().eq_ignore_ascii_case(name.trim());
        ProtocolChoice::built_in().find(is_it).ok_or_else(|| {
            did_you_mean(
                name,
                &ProtocolChoice::built_in().map(|known| known.to_string()).collect::<Vec<_>>(),
            )
        })
    }

    /// A built-in one, or the file that `typed` names. A file is tried on some games, so that its
    /// faults show before any call.
    pub fn read(
        typed: &str,
        read_text: impl FnOnce(&Path) -> Result<String, String>,
    ) -> Result<ProtocolChoice, String> {
        if !ProtocolChoice::is_a_path(typed) {
            let or_a_file =
                |fix: String| if fix.ends_with('?') { fix } else { fix + ", or a FILE.toml" };
            return ProtocolChoice::named(typed).map_err(or_a_file);
        }
        let path = Path::new(typed);
        let text = read_text(path)?;
        let file = super::trial::try_within_limits(&text)
            .map_err(|problem| format!("'{typed}', {problem}"))?;
        let name = name_of(path, &file.hash);
        Ok(ProtocolChoice { base: file.base, file: Some(NamedText::new(name, text)) })
    }

    /// Whether a user who typed this means a file.
    pub fn is_a_path(typed: &str) -> bool {
        typed.contains(['.', '/'])
    }

    pub fn is_built_in(&self) -> bool {
        ProtocolChoice::named(&self.to_string()).is_ok()
    }

    /// Its file. `None` for `tools`, which is more than text.
    pub fn text(&self) -> Option<&str> {
        let text = self.file.as_ref().map_or(self.base.text(), |file| &file.text);
        (!self.base.uses_tools()).then_some(text)
    }

    /// Of what its file says: comments, line ends and the order of keys do not count.
    pub fn hash(&self) -> Option<String> {
        self.text().and(self.compiled().ok()).map(|file| file.hash.clone())
    }

    /// Whether `name` is that of a protocol from the file at `path`, whatever that said at the time.
    pub fn is_name_of(name: &str, path: &str) -> bool {
        name.rsplit_once('-').is_some_and(|(_, hash)| name == name_of(Path::new(path), hash))
    }

    pub fn version(&self) -> Version {
        self.base.version()
    }

    /// It fails only for a stored file that this release cannot read.
    pub(crate) fn compiled(&self) -> Result<Arc<ProtocolFile>, String> {
        let Some(file) = &self.file else { return Ok(ProtocolFile::built_in(self.base).clone()) };
        let compiled = ProtocolFile::parse(&file.text);
        compiled.map(Arc::new).map_err(|problem| format!("the protocol {self}, {problem}"))
    }
}

impl From<Protocol> for ProtocolChoice {
    fn from(base: Protocol) -> ProtocolChoice {
        ProtocolChoice { base, file: None }
    }
}

impl fmt::Display for ProtocolChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => f.write_str(&file.name),
            None => self.base.fmt(f),
        }
    }
}

/// The file's name and its hash. It goes into paths and addresses, so it has no other signs than `-`.
fn name_of(path: &Path, hash: &str) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let stem: String = stem.trim_end_matches(hash).chars().take(LONGEST_STEM).collect();
    let words = stem.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).chain([hash]).collect::<Vec<_>>().join("-")
}
