//! The user's own fields of a request.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

const LONGEST: usize = 64 << 10;
/// A stored player must stay well within what a reader of JSON takes.
const DEEPEST: usize = 32;
const MOST_FIELDS: usize = 2_000;

/// Fields without which a game could not be read, or a budget kept, and what to do instead.
const RESERVED: &[(&[&str], &str)] = &[
    (&["model"], "name the model in the spec"),
    (&["messages", "input", "contents", "prompt"], "it holds the game"),
    (&["n", "generationConfig.candidateCount"], "a move is read from one reply"),
    (&["stream"], "use --no-stream"),
    (
        &[
            "max_tokens",
            "max_completion_tokens",
            "max_output_tokens",
            "generationConfig.maxOutputTokens",
        ],
        "use --max-tokens, which budgets take into account",
    ),
];

/// Fields to put into every request, by their dotted paths. A `null` takes a field out.
///
/// ```
/// let mut params = plyground_llm::Params::default();
/// params.set("top_p", "0.9")?;
/// params.set("chat_template_kwargs", r#"{"enable_thinking": false}"#)?;
/// let paths: Vec<_> = params.iter().map(|(path, _)| path).collect();
/// assert_eq!(paths, ["chat_template_kwargs.enable_thinking", "top_p"]);
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Params(BTreeMap<String, Value>);

impl Params {
    /// `value` is JSON if it parses, and else text. It replaces whatever was set at `path`.
    pub fn set(&mut self, path: &str, value: &str) -> Result<(), String> {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
        };
        if !path.split('.').all(is_name) {
            return Err("a field's name is words joined by dots, like top_p or a.b".to_owned());
        }
        if path.len() + value.len() > LONGEST {
            return Err("it is over the limit of 64 KiB".to_owned());
        }
        let value = serde_json::from_str(value).unwrap_or_else(|_| value.into());
        if path.split('.').count() + depth_of(&value) > DEEPEST {
            return Err(format!("it is nested over {DEEPEST} deep"));
        }
        self.insert(path.to_owned(), value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(path, value)| (path.as_str(), value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it sets this field, a part of it or the object around it.
    pub(crate) fn touches(&self, path: &str) -> bool {
        self.0.keys().any(|own| overlap(own, path))
    }

    pub(crate) fn apply(&self, body: &mut Map<String, Value>) {
        for (path, value) in self.iter() {
            put(body, path, value.clone());
        }
    }

    /// An object is kept field by field, so that two spellings of it make one contestant.
    fn insert(&mut self, path: String, value: Value) -> Result<(), String> {
        match value {
            Value::Object(fields) if is_plain_object(&fields) => fields
                .into_iter()
                .try_for_each(|(name, value)| self.insert(format!("{path}.{name}"), value)),
            value => {
                let clashes = |fields: &[&str]| fields.iter().any(|field| overlap(field, &path));
                if let Some((_, fix)) = RESERVED.iter().find(|(fields, _)| clashes(fields)) {
                    return Err(format!("'{path}' is set by Plyground; {fix}"));
                }
                self.0.retain(|known, _| !overlap(known, &path));
                if self.0.len() == MOST_FIELDS {
                    return Err(format!("there are over {MOST_FIELDS} fields"));
                }
                self.0.insert(path, value);
                Ok(())
            }
        }
    }
}

fn depth_of(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth_of).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth_of).max().unwrap_or(0),
        _ => 0,
    }
}

fn is_plain_object(fields: &Map<String, Value>) -> bool {
    !fields.is_empty() && fields.keys().all(|name| !name.contains('.'))
}

/// Whether two paths are the same, or one leads into the other.
fn overlap(a: &str, b: &str) -> bool {
    a.split('.').zip(b.split('.')).all(|(a, b)| a == b)
}

/// Sets the field at a dotted path, making the objects on the way. A `null` removes it.
pub(crate) fn put(object: &mut Map<String, Value>, path: &str, value: Value) {
    match path.split_once('.') {
        None if value.is_null() => drop(object.shift_remove(path)),
        None => drop(object.insert(path.to_owned(), value)),
        Some((name, rest)) => match object.get_mut(name) {
            Some(Value::Object(inner)) => put(inner, rest, value),
            _ if value.is_null() => {}
            _ => {
                let mut inner = Map::new();
                put(&mut inner, rest, value);
                object.insert(name.to_owned(), inner.into());
            }
        },
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn fields_nest_join_what_is_there_and_can_be_taken_out() {
        let mut params = Params::default();
        for (path, value) in [
            ("reasoning.summary", "detailed"),
            ("stop", r#"["a", "b"]"#),
            ("a.b.c", "1"),
            ("store", "null"),
            ("absent.field", "null"),
        ] {
            params.set(path, value).unwrap();
        }
        let mut body = json!({"store": false, "reasoning": {"effort": "low", "summary": "auto"}});
        params.apply(body.as_object_mut().unwrap());
        let reasoning = json!({"effort": "low", "summary": "detailed"});
        assert_eq!(body, json!({"reasoning": reasoning, "a": {"b": {"c": 1}}, "stop": ["a", "b"]}));
    }

    #[test]
    fn the_game_and_the_output_limit_cannot_be_replaced() {
        for (path, value) in [
            ("messages", "[]"),
            ("max_tokens", "9"),
            ("generationConfig", r#"{"maxOutputTokens": 9}"#),
            ("generationConfig", "null"),
            ("a..b", "1"),
        ] {
            assert!(Params::default().set(path, value).is_err(), "{path}");
        }
        assert!(Params::default().set("generationConfig.topP", "0.5").is_ok());
    }
}
