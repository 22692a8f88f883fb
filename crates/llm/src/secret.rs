use std::{borrow::Cow, collections::BTreeMap, fmt, str::FromStr};

use http::{HeaderName, header};

/// Shorter values are placeholders such as `none`, and redacting them would corrupt innocent text.
const MIN_REDACTED_LENGTH: usize = 8;
/// These frame a request, and the HTTP client sets them.
const FRAMING_HEADERS: [HeaderName; 2] = [header::CONTENT_LENGTH, header::TRANSFER_ENCODING];

/// An API key, the user's own headers, or both. It cannot be printed or serialized.
#[derive(Clone, Default)]
pub struct Secret {
    key: Option<String>,
    /// By the name in lower case.
    headers: BTreeMap<String, String>,
}

impl Secret {
    /// Adds a header, in place of any of that name. The error never quotes the value.
    pub fn with_header(mut self, name: &str, value: &str) -> Result<Secret, &'static str> {
        let name = HeaderName::from_str(name.trim())
            .map_err(|_| "a header's name is letters, digits and dashes")?;
        let value = value.trim();
        if value.is_empty() || !value.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') {
            return Err("a header's value is one line of printable ASCII");
        }
        if FRAMING_HEADERS.contains(&name) {
            return Err("that header is set by Plyground");
        }
        self.headers.insert(name.to_string(), value.to_owned());
        Ok(self)
    }

    /// This, with what `other` holds in place of its own key and headers of the same names.
    pub fn and(mut self, other: &Secret) -> Secret {
        self.key = other.key.clone().or(self.key);
        self.headers.extend(other.headers.clone());
        self
    }

    pub(crate) fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    pub(crate) fn headers(&self) -> impl Iterator<Item = (&str, &str)> {
        self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Providers quote a bad key in their error, which we store.
    pub(crate) fn redact<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let values = self.headers.values().map(String::as_str);
        // Of `Bearer TOKEN`, a server quotes the token alone.
        let tokens = values.clone().filter_map(|value| Some(value.rsplit_once(' ')?.1));
        let hidden = self.key().into_iter().chain(values).chain(tokens);
        hidden
            .filter(|text| text.len() >= MIN_REDACTED_LENGTH)
            .fold(Cow::Borrowed(bytes), |bytes, text| without(bytes, text.as_bytes()))
    }
}

fn without<'a>(bytes: Cow<'a, [u8]>, secret: &[u8]) -> Cow<'a, [u8]> {
    let (mut clean, mut copied) = (Vec::new(), 0);
    for start in memchr::memmem::find_iter(&bytes, secret) {
        clean.extend_from_slice(&bytes[copied..start]);
        clean.extend_from_slice(b"[redacted]");
        copied = start + secret.len();
    }
    if copied == 0 {
        return bytes;
    }
    clean.extend_from_slice(&bytes[copied..]);
    Cow::Owned(clean)
}

/// An API key.
impl FromStr for Secret {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Secret, Self::Err> {
        let key = text.trim();
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("a key is printable ASCII with no spaces; copy it again");
        }
        Ok(Secret { key: Some(key.to_owned()), ..Secret::default() })
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[redacted]")
    }
}
