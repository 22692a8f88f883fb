//! The syntax of a player: `NAME[,key=value…]`.

use std::{fmt, str::FromStr};

use serde::de::IgnoredAny;

const LONGEST_SPEC: usize = 2_000;
/// The one key that may be repeated.
const ARGUMENT: &str = "arg";

/// A player as a user names one.
///
/// ```
/// let spec: plyground_players::Spec = "stockfish, elo=1500".parse()?;
/// assert_eq!(spec.name(), "stockfish");
///
/// let spec: plyground_players::Spec = r#"m,param.stop=["a","b"],name=brief"#.parse()?;
/// assert_eq!(spec.title(), "brief");
/// # Ok::<(), plyground_players::SpecError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    name: String,
    settings: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(pub(crate) String);

impl Spec {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What its player is called.
    pub fn title(&self) -> &str {
        self.get("name").unwrap_or(&self.name)
    }

    /// This spec with a setting added, unless it has its own.
    pub fn or(mut self, key: &str, value: impl ToString) -> Spec {
        if self.get(key).is_none() {
            self.settings.push((key.to_owned(), value.to_string()));
        }
        self
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.settings.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// Each value of a setting that may be repeated.
    pub(crate) fn all(&self, key: &str) -> impl Iterator<Item = &str> {
        self.settings.iter().filter(move |(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// Reads a setting, if it is there, naming it in any error.
    pub(crate) fn read<T>(
        &self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, SpecError> {
        // A URL or key is not repeated: a wrong one may hold a secret.
        let read = |value| {
            let shown = if key.contains("url") || key.contains("key") { "…" } else { value };
            parse(value).map_err(|fix| self.error(format!("{key}={shown}: {fix}")))
        };
        self.get(key).map(read).transpose()
    }

    /// The settings whose keys start with `prefix`, without it.
    pub(crate) fn prefixed(&self, prefix: &str) -> impl Iterator<Item = (&str, &str)> {
        self.settings
            .iter()
            .filter_map(move |(key, value)| Some((key.strip_prefix(prefix)?, value.as_str())))
    }

    /// A key in `known` that ends in `.NAME` stands for all with that prefix.
    pub(crate) fn allow_only(&self, known: &[&str]) -> Result<(), SpecError> {
        let fits = |key: &str, pattern: &str| match pattern.strip_suffix("NAME") {
            Some(prefix) => key.starts_with(prefix),
            None => key == pattern,
        };
        match self.settings.iter().find(|(key, _)| !known.iter().any(|pattern| fits(key, pattern)))
        {
            None => Ok(()),
            Some((key, _)) => {
                Err(self.error(format!("it has no setting '{key}'; {}", did_you_mean(key, known))))
            }
        }
    }

    pub(crate) fn error(&self, problem: impl fmt::Display) -> SpecError {
        SpecError(format!("player '{}': {problem}", self.name))
    }
}

impl FromStr for Spec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Spec, SpecError> {
        if text.len() > LONGEST_SPEC {
            return Err(SpecError(format!(
                "a player's spec is at most {LONGEST_SPEC} bytes, and this has {}",
                text.len()
            )));
        }
        let mut pieces = pieces(text).into_iter();
        let mut spec = Spec {
            name: pieces.next().unwrap_or_default().trim().to_owned(),
            settings: Vec::new(),
        };
        if spec.name.is_empty() || text.contains(char::is_control) {
            let fix =
                "a player is one line, NAME[,key=value…], like stockfish,elo=1500 or openai/gpt-4o";
            return Err(SpecError(fix.to_owned()));
        }
        for piece in pieces {
            match piece.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
                Some((key, "")) => return Err(spec.error(format!("give a value after '{key}='"))),
                Some((key, value)) => {
                    let key = match key.split_once('.') {
                        Some((group, name)) => format!("{}.{name}", group.to_lowercase()),
                        None => key.to_lowercase().replace('-', "_"),
                    };
                    if key != ARGUMENT && spec.get(&key).is_some() {
                        return Err(spec.error(format!("'{key}' is given twice; keep one")));
                    }
                    spec.settings.push((key, value.to_owned()));
                }
                // A path or an argument may hold commas.
                None => match spec.settings.last_mut() {
                    None if spec.name.starts_with("uci:") => spec.name += &format!(",{piece}"),
                    Some((key, value)) if key == ARGUMENT => *value += &format!(",{piece}"),
                    _ => return Err(spec.error(format!("write '{}' as key=value", piece.trim()))),
                },
            }
        }
        Ok(spec)
    }
}

/// Splits at commas, but for those within the JSON of a `param.KEY=`.
fn pieces(text: &str) -> Vec<&str> {
    let json_length = |piece: &str| {
        let (key, value) = piece.split_once('=')?;
        let is_param = key.trim().to_lowercase().starts_with("param.") && !key.contains(',');
        let mut values = serde_json::Deserializer::from_str(value).into_iter::<IgnoredAny>();
        (is_param && values.next()?.is_ok()).then(|| key.len() + 1 + values.byte_offset())
    };
    let (mut pieces, mut rest) = (Vec::new(), text);
    loop {
        let kept = json_length(rest).unwrap_or(0);
        let Some(comma) = rest[kept..].find(',') else { break };
        pieces.push(&rest[..kept + comma]);
        rest = &rest[kept + comma + 1..];
    }
    pieces.push(rest);
    pieces
}

/// The nearest of `known` if one is near, else all of them: the end of an error message.
pub fn did_you_mean(typed: &str, known: &[impl AsRef<str>]) -> String {
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    match nearest(typed, &known) {
        Some(near) => format!("did you mean '{near}'?"),
        None if known.is_empty() => "it takes none".to_owned(),
        None => format!("choose from {}", known.join(", ")),
    }
}

pub fn nearest<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let distance =
        |name: &str| strsim::damerau_levenshtein(&typed.to_lowercase(), &name.to_lowercase());
    let nearest = known.iter().copied().min_by_key(|name| distance(name));
    nearest.filter(|name| distance(name) <= name.len().div_ceil(4))
}
