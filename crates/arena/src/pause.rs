//! What becomes of a game when its player cannot act. None of it is ever a loss.

use std::time::{Duration, Instant};

use plyground_game::{Ending, PauseCause};
use plyground_llm::{Failure, FailureKind, Model, Provider};
use plyground_players::ModelConfig;

/// Work waits as long again as its provider has been failing, within these bounds.
const SHORTEST_PAUSE: Duration = Duration::from_secs(4);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// Why a game is waiting.
#[derive(Clone, Debug)]
pub struct Pause {
    pub cause: PauseCause,
    /// Names the cause and the fix.
    pub reason: String,
    pub(crate) reach: Reach,
}

/// Whom a pause concerns, and whether waiting can end it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// The provider has been failing `since` then, and may recover by itself.
    Passing { since: Instant, retry_after: Option<Duration> },
    /// This game waits for the user, and the others go on.
    Game,
    /// Every game would meet the same, so no more are started.
    Run,
    /// The same, until the day is over.
    Day,
    /// Another game found the provider failing.
    Cooling,
}

pub(crate) enum Consequence {
    Pause(Pause),
    Abandon(Ending, String),
}

impl Pause {
    /// Whether the run's or the day's budget is spent.
    pub fn is_out_of_budget(&self) -> bool {
        self.cause == PauseCause::Budget && self.stops_the_run()
    }

    pub(crate) fn stops_the_run(&self) -> bool {
        matches!(self.reach, Reach::Run | Reach::Day)
    }

    pub(crate) fn of_run(cause: PauseCause, reason: impl Into<String>) -> Pause {
        Pause { cause, reason: reason.into(), reach: Reach::Run }
    }

    pub(crate) fn of_game(cause: PauseCause, reason: impl Into<String>) -> Pause {
        Pause { cause, reason: reason.into(), reach: Reach::Game }
    }

    pub(crate) fn interrupted() -> Pause {
        Pause::of_run(PauseCause::Interrupted, "interrupted")
    }
}

impl Consequence {
    /// `was_rejected` says that this game already paused on the very same request.
    pub(crate) fn of(
        failure: Failure,
        since: Instant,
        config: &ModelConfig,
        was_rejected: bool,
    ) -> Consequence {
        let Failure { kind, message, retry_after } = failure;
        let (name, url) = (&config.name, config.model.base_url.as_str().trim_end_matches('/'));
        let setup = |reason| Pause::of_run(PauseCause::Setup, reason);
        Consequence::Pause(match kind {
            FailureKind::Filtered => return Consequence::Abandon(Ending::Refused, message),
            FailureKind::Overflow { .. } => return Consequence::Abandon(Ending::Context, message),
            FailureKind::Rejected if was_rejected => {
                return Consequence::Abandon(Ending::ProviderError, message);
            }
            FailureKind::Rejected => Pause::of_game(
                PauseCause::Rejected,
                format!("{name}: the request was refused ({message})"),
            ),
            FailureKind::Transient | FailureKind::RateLimited => Pause {
                cause: PauseCause::Provider,
                reason: match retry_after.filter(|wait| wait.as_secs() >= 60) {
                    Some(wait) => format!(
                        "{name}: {message} (it asks for {} minutes' wait)",
                        wait.as_secs().div_ceil(60)
                    ),
                    None => format!("{name}: {message}"),
                },
                reach: Reach::Passing { since, retry_after },
            },
            FailureKind::Quota => Pause::of_run(
                PauseCause::Quota,
                format!(
                    "{name}: out of credit or quota ({message}); add credit, or wait for the quota to reset"
                ),
            ),
            FailureKind::BadKey => {
                let variable =
                    config.key_variable.as_deref().or(config.model.provider.key_variable());
                let variable = variable.unwrap_or("LLM_API_KEY");
                setup(format!(
                    "{url} refused the API key ({message}); set {variable} or pass --api-key"
                ))
            }
            FailureKind::Forbidden => setup(format!(
                "{url} does not let this key use {name} ({message}); check the API key and its access"
            )),
            FailureKind::NotFound | FailureKind::WebPage => setup(format!(
                "{url} serves no model '{}' ({message}); {}",
                config.model.name,
                how_to_name(&config.model)
            )),
            FailureKind::Unreachable => setup(format!(
                "nothing answers at {url} ({message}); start the server, or correct --base-url"
            )),
            FailureKind::Misconfigured => setup(format!("{name}: {message}")),
        })
    }
}

/// With an address or a provider given, a provider's prefix is sent as part of the name.
fn how_to_name(model: &Model) -> String {
    match Provider::split_prefix(&model.name).filter(|_| model.provider != Provider::OpenRouter) {
        Some((provider, name)) => format!(
            "the prefix was sent as part of the name, so try: --model {name} --provider {provider}, with the same --base-url"
        ),
        None => "check the model's name, and --base-url, which mostly ends in /v1".to_owned(),
    }
}

/// `None` if patience has run out.
pub(crate) fn wait_before_retry(
    failing_since: Instant,
    retry_after: Option<Duration>,
    patience: Duration,
) -> Option<Duration> {
    let patience_left = patience.checked_sub(failing_since.elapsed())?;
    let backoff = failing_since.elapsed().clamp(SHORTEST_PAUSE, LONGEST_PAUSE).min(patience_left);
    Some(backoff.max(retry_after.unwrap_or_default())).filter(|wait| *wait <= patience_left)
}
