use std::{borrow::Cow, fmt, str::FromStr};

/// Shorter keys are placeholders such as `none`, and redacting them would corrupt innocent text.
const MIN_REDACTED_LENGTH: usize = 8;

/// An API key. It cannot be printed or serialized.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    pub(crate) fn expose(&self) -> &str {
        &self.0
    }

    /// Providers quote a bad key in their error, which we store.
    pub(crate) fn redact<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let key = self.0.as_bytes();
        let find = |haystack: &[u8]| haystack.windows(key.len()).position(|window| window == key);
        if key.len() < MIN_REDACTED_LENGTH || find(bytes).is_none() {
            return Cow::Borrowed(bytes);
        }
        let (mut clean, mut rest) = (Vec::new(), bytes);
        while let Some(start) = find(rest) {
            clean.extend_from_slice(&rest[..start]);
            clean.extend_from_slice(b"[redacted]");
            rest = &rest[start + key.len()..];
        }
        clean.extend_from_slice(rest);
        Cow::Owned(clean)
    }
}

impl FromStr for Secret {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Secret, Self::Err> {
        let key = text.trim();
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("a key is printable ASCII with no spaces; copy it again");
        }
        Ok(Secret(key.to_owned()))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[redacted]")
    }
}
