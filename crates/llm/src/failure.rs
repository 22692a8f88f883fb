use std::time::Duration;

const MESSAGE_MAX_CHARS: usize = 400;

/// A call that brought no usable answer. None of these is the model's fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    /// One line, safe to print.
    pub message: String,
    /// How long the provider asked us to wait.
    pub retry_after: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// An outage, or a cut, empty or corrupt reply.
    Transient,
    RateLimited,
    /// Out of credit or daily quota: waiting minutes will not help.
    Quota,
    /// The provider's content filter stepped in.
    Filtered,
    /// The prompt does not fit. Some providers say what would.
    Overflow {
        window: Option<u64>,
    },
    /// This request is refused, and would be again.
    Rejected,
    BadKey,
    /// The key may not use this model.
    Forbidden,
    /// The server knows no such model or path.
    NotFound,
    /// Nothing answers at the address.
    Unreachable,
    /// The address answers with a web page: a gateway in trouble, or not an API at all.
    WebPage,
    /// The server is configured in a way that spoils games. The message names the fix.
    Misconfigured,
}

impl Failure {
    /// The message is made one short line.
    pub fn new(kind: FailureKind, message: impl AsRef<str>) -> Failure {
        let words = message.as_ref().split(|c: char| c.is_whitespace() || c.is_control());
        let one_line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        let message = one_line.chars().take(MESSAGE_MAX_CHARS).collect();
        Failure { kind, message, retry_after: None }
    }

    pub(crate) fn transient(message: impl AsRef<str>) -> Failure {
        Failure::new(FailureKind::Transient, message)
    }

    pub(crate) fn filtered(reason: &str) -> Failure {
        Failure::new(FailureKind::Filtered, format!("the reply was blocked: {reason}"))
    }

    /// An unknown finish reason is never taken for success.
    pub(crate) fn finished_badly(reason: &str) -> Failure {
        Failure::transient(format!("the reply ended with the reason '{reason}'"))
    }
}
