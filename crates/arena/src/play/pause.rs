//! What becomes of a game when its player cannot act. None of it is ever a loss.

use std::time::{Duration, Instant};

use plyground_game::{Ending, PauseCause};
use plyground_llm::{Failure, FailureKind, Model, Provider};
use plyground_players::ModelConfig;

use crate::{
    problem::{Problem, Words, command, setting},
    words,
};

/// Why a game is waiting.
#[derive(Clone, Debug)]
pub struct Pause {
    pub cause: PauseCause,
    /// Its [problem](Pause::problem) as one text, as it is stored.
    pub reason: String,
    problem: Box<Problem>,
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

/// What becomes of a game whose player cannot act.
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

    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    pub(crate) fn new(cause: PauseCause, problem: Problem, reach: Reach) -> Pause {
        Pause { cause, reason: problem.to_string(), problem: Box::new(problem), reach }
    }

    pub(crate) fn of_run(cause: PauseCause, problem: Problem) -> Pause {
        Pause::new(cause, problem, Reach::Run)
    }

    pub(crate) fn of_game(cause: PauseCause, problem: Problem) -> Pause {
        Pause::new(cause, problem, Reach::Game)
    }

    /// The same pause, now that it will not be waited out.
    pub(crate) fn out_of_patience(self) -> Pause {
        let cause = words![self.reason, ", and ", setting("patience"), " allows no longer wait"];
        Pause::new(self.cause, Problem::new(cause), self.reach)
    }

    pub(crate) fn interrupted() -> Pause {
        Pause::of_run(PauseCause::Interrupted, Problem::new("interrupted"))
    }
}

impl Consequence {
    /// Of a failed call. `was_rejected` says that this game already paused on the very same request.
    pub(crate) fn of(
        failure: Failure,
        since: Instant,
        config: &ModelConfig,
        was_rejected: bool,
    ) -> Consequence {
        let Failure { kind, message, retry_after } = failure;
        let name = &config.name;
        let url = config.model.base_url.as_str().trim_end_matches('/');
        let setup = |cause: String, advice: Words| {
            Pause::of_run(PauseCause::Setup, Problem::new(cause).advise(advice))
        };
        Consequence::Pause(match kind {
            FailureKind::Filtered => return Consequence::Abandon(Ending::Refused, message),
            FailureKind::Overflow { .. } => return Consequence::Abandon(Ending::Context, message),
            FailureKind::Rejected if was_rejected => {
                return Consequence::Abandon(Ending::ProviderError, message);
            }
            FailureKind::Rejected => Pause::of_game(
                PauseCause::Rejected,
                Problem::new(format!("{name}: the request was refused ({message})")),
            ),
            FailureKind::Transient | FailureKind::RateLimited => {
                let asks = retry_after.filter(|wait| wait.as_secs() >= 60).map(|wait| {
                    format!(" (it asks for {} minutes' wait)", wait.as_secs().div_ceil(60))
                });
                let cause = format!("{name}: {message}{}", asks.unwrap_or_default());
                let reach = Reach::Passing { since, retry_after };
                Pause::new(PauseCause::Provider, Problem::new(cause), reach)
            }
            FailureKind::Quota => Pause::of_run(
                PauseCause::Quota,
                Problem::new(format!("{name}: out of credit or quota ({message})"))
                    .advise("add credit, or wait for the quota to reset"),
            ),
            FailureKind::BadKey => {
                let variable =
                    config.key_variable.as_deref().or(config.model.provider.key_variable());
                let variable = variable.unwrap_or("LLM_API_KEY");
                setup(
                    format!("{url} refused the API key ({message})"),
                    words!["set {variable} or pass ", setting("api-key")],
                )
            }
            FailureKind::Forbidden => setup(
                format!("{url} does not let this key use {name} ({message})"),
                words!["check the API key and its access"],
            ),
            FailureKind::NotFound | FailureKind::WebPage => setup(
                format!("{url} serves no model '{}' ({message})", config.model.name),
                how_to_name(&config.model),
            ),
            FailureKind::Unreachable => setup(
                format!("nothing answers at {url} ({message})"),
                words!["start the server, or correct ", setting("base-url")],
            ),
            FailureKind::Misconfigured => {
                Pause::of_run(PauseCause::Setup, Problem::read(message).about(name.as_str()))
            }
        })
    }
}

/// That all calls are halted, for this reason.
pub(crate) fn halted(reason: &str) -> Problem {
    Problem::new(format!("all calls are halted ({reason})"))
        .advise(words!["lift that with: ", command("halt --lift")])
}

/// Advice for a model that its server does not know. With an address or a provider given, a
/// provider's prefix is sent as part of the name.
fn how_to_name(model: &Model) -> Words {
    match Provider::split_prefix(&model.name).filter(|_| model.provider != Provider::OpenRouter) {
        Some((provider, name)) => words![
            "the prefix was sent as part of the name, so try: ",
            setting("model"),
            " {name} ",
            setting("provider"),
            " {provider}, with the same ",
            setting("base-url"),
        ],
        None => words![
            "check the model's name, and ",
            setting("base-url"),
            ", which mostly ends in /v1"
        ],
    }
}
