//! The words with which a user marks runs.

use std::str::FromStr;

const LONGEST_TAG: usize = 80;

/// One word. It has no space or comma, so that a list of them reads one way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag(String);

impl Tag {
    pub fn texts(tags: &[Tag]) -> Vec<String> {
        tags.iter().map(|tag| tag.0.clone()).collect()
    }
}

impl FromStr for Tag {
    type Err = String;

    fn from_str(text: &str) -> Result<Tag, String> {
        let text = text.trim();
        let is_plain = |c: char| c.is_alphanumeric() || "._-:=/+@".contains(c);
        match (1..=LONGEST_TAG).contains(&text.chars().count()) && text.chars().all(is_plain) {
            true => Ok(Tag(text.to_owned())),
            false => {
                Err(format!("a tag is up to {LONGEST_TAG} letters, digits and signs of ._-:=/+@"))
            }
        }
    }
}
