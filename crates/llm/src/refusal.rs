//! What a server's refusal blames: which field of the request, and what size it would take.

use std::sync::LazyLock;

use http::HeaderMap;
use regex_lite::Regex;
use serde_json::Value;

use crate::classify;

/// Where errors name a field: OpenAI's `param`, Pydantic's `loc` and Google's `field`.
const NAMING_KEYS: [&str; 3] = ["param", "loc", "field"];

static AFFORDED: LazyLock<Regex> = LazyLock::new(|| pattern(r"afford (\d+)"));
/// A rate limit that says how much is `Used` passes with time, and does not match.
static ALLOWANCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"limit:? (\d+),? requested:? (\d+)"));
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(\d{1,3}(?:,\d{3})+|\d+)\b( \(exclusive)?"));
/// A word that is quoted, follows a word like "parameter", or cannot be English.
static FIELD_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let introduced = r#"(?:['"`]|(?i:parameter|field|argument|property|supplied)s?:? )([\w.]*\w)"#;
    pattern(&format!(r"{introduced}|\b([a-z]+(?:[_.][a-z]\w*|[A-Z]\w*)+|[Tt]emperature)\b"))
});

/// An error response, read for what could be changed about the request.
#[derive(Debug, Default)]
pub(crate) struct Refusal {
    status: u16,
    code: String,
    /// The paths that its fields name, as [`plain`] spells them.
    named: Vec<String>,
    /// The same, from its wording.
    mentioned: Vec<String>,
    /// Its wording in lower case, without the model's name, whose digits are no sizes.
    text: String,
    /// The key's tokens a minute, if a header gives them.
    stated_allowance: Option<u64>,
}

impl Refusal {
    pub(crate) fn read(status: u16, headers: &HeaderMap, body: &[u8], model: &str) -> Refusal {
        let error = classify::error_in(body);
        let upstream =
            error["metadata"]["raw"].as_str().map(|raw| classify::error_in(raw.as_bytes()));
        let mut named = Vec::new();
        [&error].into_iter().chain(&upstream).for_each(|error| collect_names(error, &mut named));

        let mut text = classify::words_of(&error);
        if model.contains(|c: char| c.is_ascii_digit()) {
            text = text.replace(model, " ");
        }
        let found = FIELD_NAME.captures_iter(&text).filter_map(|name| name.get(1).or(name.get(2)));
        let allowance = headers.get("x-ratelimit-limit-tokens");
        Refusal {
            status,
            code: error["code"].as_str().unwrap_or_default().to_owned(),
            named,
            mentioned: found.map(|name| plain(name.as_str())).collect(),
            text: text.to_lowercase(),
            stated_allowance: allowance.and_then(|value| value.to_str().ok()?.parse().ok()),
        }
    }

    /// Whether it blames the field at `path`, or a part of it. Wording counts only if no field of
    /// the error names one.
    pub(crate) fn blames(&self, path: &str) -> bool {
        let path = plain(path);
        self.suspects().any(|name| leads_into(&path, name) || path.ends_with(&format!(".{name}")))
    }

    /// Whether it blames the field at `path`, or an object around it.
    pub(crate) fn implicates(&self, path: &str) -> bool {
        let plain = plain(path);
        self.blames(path) || self.suspects().any(|name| plain.split('.').any(|part| part == name))
    }

    /// Whether it refuses a field whatever its value.
    pub(crate) fn refuses_a_name(&self) -> bool {
        matches!(self.code.as_str(), "unsupported_parameter" | "unknown_parameter")
    }

    pub(crate) fn says(&self, words: &str) -> bool {
        self.text.contains(words)
    }

    /// The output limit that the account's credit would pay for.
    pub(crate) fn affordable_output(&self) -> Option<u64> {
        AFFORDED.captures(&self.text)?[1].parse().ok()
    }

    /// The key's tokens a minute, if this one request is more than that.
    pub(crate) fn outgrown_allowance(&self) -> Option<u64> {
        let worded = || {
            let found = ALLOWANCE.captures(&self.text)?;
            let (limit, requested): (u64, u64) = (found[1].parse().ok()?, found[2].parse().ok()?);
            (requested > limit).then_some(limit)
        };
        self.stated_allowance.filter(|_| self.is_too_large()).or_else(worded)
    }

    pub(crate) fn is_too_large(&self) -> bool {
        self.status == 413
    }

    /// Whether the size that it names is for the prompt and the reply together.
    pub(crate) fn counts_the_prompt(&self) -> bool {
        ["inputs", "input tokens", "input length", "prompt"].iter().any(|words| self.says(words))
    }

    /// The numbers in its wording, an exclusive bound as the largest number within it.
    pub(crate) fn numbers(&self) -> Vec<u64> {
        let read = |found: regex_lite::Captures<'_>| {
            let number: u64 = found[1].replace(',', "").parse().ok()?;
            number.checked_sub(found.get(2).is_some().into())
        };
        NUMBER.captures_iter(&self.text).filter_map(read).collect()
    }

    fn suspects(&self) -> impl Iterator<Item = &String> {
        if self.named.is_empty() { &self.mentioned } else { &self.named }.iter()
    }
}

fn collect_names(error: &Value, names: &mut Vec<String>) {
    match error {
        Value::Array(items) => items.iter().for_each(|item| collect_names(item, names)),
        Value::Object(fields) => {
            for (key, value) in fields {
                match key.as_str() {
                    key if NAMING_KEYS.contains(&key) => names.extend(path_in(value)),
                    // Pydantic echoes the request here.
                    "input" => {}
                    _ => collect_names(value, names),
                }
            }
        }
        _ => {}
    }
}

/// Reads `"a.b"` or `["body", "a", "b"]`.
fn path_in(value: &Value) -> Option<String> {
    let parts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let names: Vec<_> =
        parts.iter().filter_map(Value::as_str).skip_while(|name| *name == "body").collect();
    Some(plain(&names.join("."))).filter(|path| !path.is_empty())
}

/// One spelling for `max_output_tokens` and `maxOutputTokens`.
fn plain(path: &str) -> String {
    path.replace('_', "").to_lowercase()
}

fn leads_into(outer: &str, inner: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}
