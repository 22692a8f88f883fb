//! Changes to a request that a server has refused. None of them changes what is measured.

use std::{collections::BTreeSet, fmt};

use serde_json::Value;

use crate::{
    FailureKind, Model, Wire,
    refusal::Refusal,
    window::{LARGEST_DEFAULT_OUTPUT, LEAST_USEFUL_OUTPUT},
};

pub(crate) const STREAM: &str = "stream";

/// Fields that a request can do without, each with words that name it in plain English.
const OPTIONAL_FIELDS: &[(&str, Option<&str>)] = &[
    ("reasoning.summary", Some("reasoning summar")),
    ("stream_options", Some("stream options")),
    ("include", Some("encrypted content is not supported")),
    ("prompt_cache_key", None),
    ("session_id", None),
    ("cache_control", None),
    ("thinking.display", None),
    ("generationConfig.thinkingConfig.includeThoughts", None),
    (STREAM, Some("to stream this model")),
];

/// How servers spell the output limit in their errors.
const OUTPUT_FIELDS: [&str; 5] = [
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "maxOutputTokens",
    "max_new_tokens",
];

/// The fields in which the wires carry an effort.
const EFFORT_FIELDS: [&str; 9] = [
    "reasoning_effort",
    "reasoning.effort",
    "reasoning.max_tokens",
    "output_config.effort",
    "thinking.type",
    "thinking.budget_tokens",
    "chat_template_kwargs.enable_thinking",
    "thinkingConfig.thinkingLevel",
    "thinkingConfig.thinkingBudget",
];

/// OpenRouter's words when no endpoint takes some field. It does not say which.
const NO_ENDPOINT: &str = "handle the requested parameters";

/// A request that was refused.
pub(crate) struct Sent {
    pub(crate) body: Value,
    pub(crate) output_limit: Option<u64>,
    /// What was known when it was made.
    pub(crate) mends: Mends,
    pub(crate) has_history: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mend {
    LeaveOut(&'static str),
    /// `max_tokens` for `max_completion_tokens`, or the reverse.
    RespellLimit,
    /// Every earlier reply goes back with some reasoning.
    FillReasoning,
    /// The most tokens of a reply.
    Ceiling(u64),
    /// The same, for want of credit.
    Credit(u64),
    /// The most tokens of a prompt and its reply.
    Window(u64),
    /// The same, because the key is allowed no more in a minute.
    Allowance(u64),
}

/// All that a client has learnt about what its server takes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mends {
    pub(crate) left_out: BTreeSet<&'static str>,
    pub(crate) respells_limit: bool,
    pub(crate) fills_reasoning: bool,
    pub(crate) ceiling: Option<u64>,
    pub(crate) credit: Option<u64>,
    pub(crate) window: Option<u64>,
    pub(crate) allowance: Option<u64>,
}

impl Mends {
    /// Sizes only ever fall, so calls that were refused together agree on the outcome.
    pub(crate) fn add(&mut self, mend: Mend) {
        let lower = |known: &mut Option<u64>, size: u64| {
            *known = Some(known.map_or(size, |known| known.min(size)));
        };
        match mend {
            Mend::LeaveOut(field) => drop(self.left_out.insert(field)),
            // The name was the trouble, so a number in an earlier refusal was no size.
            Mend::RespellLimit if !self.respells_limit => {
                (self.respells_limit, self.ceiling) = (true, None);
            }
            Mend::RespellLimit => {}
            Mend::FillReasoning => self.fills_reasoning = true,
            Mend::Ceiling(tokens) => lower(&mut self.ceiling, tokens),
            Mend::Credit(tokens) => lower(&mut self.credit, tokens),
            Mend::Window(tokens) => lower(&mut self.window, tokens),
            Mend::Allowance(tokens) => {
                lower(&mut self.allowance, tokens);
                lower(&mut self.window, tokens);
            }
        }
    }

    /// `wanted`, or less if the server has asked for that.
    pub(crate) fn output_limit(&self, wanted: Option<u64>) -> Option<u64> {
        let Some(most) = self.ceiling.into_iter().chain(self.credit).min() else { return wanted };
        Some(wanted.unwrap_or(LARGEST_DEFAULT_OUTPUT).min(most))
    }
}

impl Mend {
    /// What to try after a failure of this `kind`, if anything.
    pub(crate) fn of(
        kind: FailureKind,
        refusal: &Refusal,
        sent: &Sent,
        model: &Model,
    ) -> Option<Mend> {
        match kind {
            FailureKind::Quota => {
                // The credit falls with each call, so some of it is kept in hand.
                let stated = || sent.size_below(refusal).filter(|_| blames_the_limit(refusal));
                let tokens = refusal.affordable_output().or_else(stated);
                let tokens = tokens.map(|tokens| tokens - tokens / 10);
                tokens.filter(|tokens| *tokens >= LEAST_USEFUL_OUTPUT).map(Mend::Credit)
            }
            FailureKind::RateLimited => match refusal.outgrown_allowance() {
                Some(tokens) => Some(Mend::Allowance(sent.window_below(tokens))),
                None => sent.halved().filter(|_| refusal.is_too_large()),
            },
            FailureKind::Overflow { window: Some(tokens) } => {
                Some(Mend::Window(sent.window_below(tokens)))
            }
            FailureKind::Overflow { window: None } => {
                of_size(refusal, sent).or(sent.halved().filter(|_| !sent.has_history))
            }
            FailureKind::NotFound if refusal.says(NO_ENDPOINT) => sent.respelt(model),
            FailureKind::Rejected | FailureKind::Forbidden => of_size(refusal, sent)
                .or_else(|| of_optional_field(refusal, sent, model))
                .or_else(|| of_spelling(refusal, sent, model))
                .or_else(|| {
                    sent.size_below(refusal)
                        .filter(|_| sent.is_quoted_in(refusal))
                        .map(Mend::Ceiling)
                }),
            // llama.cpp refuses with a 500.
            FailureKind::Transient if refusal.says("unsupported param") => {
                of_optional_field(refusal, sent, model)
            }
            _ => None,
        }
    }

    /// Whether a conversation may have to be compacted to fit it.
    pub(crate) fn window(self) -> Option<u64> {
        match self {
            Mend::Window(tokens) | Mend::Allowance(tokens) => Some(tokens),
            _ => None,
        }
    }

    /// Mends with the same topic are announced once.
    pub(crate) fn topic(self) -> Mend {
        match self {
            Mend::Ceiling(_) => Mend::Ceiling(0),
            Mend::Credit(_) => Mend::Credit(0),
            Mend::Window(_) => Mend::Window(0),
            Mend::Allowance(_) => Mend::Allowance(0),
            other => other,
        }
    }
}

impl Sent {
    fn has(&self, path: &str) -> bool {
        self.body
            .pointer(&format!("/{}", path.replace('.', "/")))
            .is_some_and(|value| value != false)
    }

    /// `stated`, or less if the request was made to fit that: our count of its prompt is too low.
    fn window_below(&self, stated: u64) -> u64 {
        match self.mends.window.zip(self.output_limit) {
            Some((known, limit)) if known <= stated && !self.has_history => {
                known.saturating_sub(limit / 8)
            }
            _ => stated,
        }
    }

    /// The largest useful size that a refusal names below our output limit.
    fn size_below(&self, refusal: &Refusal) -> Option<u64> {
        let sizes = LEAST_USEFUL_OUTPUT..self.output_limit?;
        refusal.numbers().into_iter().filter(|size| sizes.contains(size)).max()
    }

    /// Whether a refusal speaks of our output limit by its value.
    fn is_quoted_in(&self, refusal: &Refusal) -> bool {
        let is_quoted = self.output_limit.is_some_and(|limit| refusal.numbers().contains(&limit));
        is_quoted && refusal.says("token") && !refusal.counts_the_prompt()
    }

    fn halved(&self) -> Option<Mend> {
        let half = self.output_limit? / 2;
        (half >= LEAST_USEFUL_OUTPUT).then_some(Mend::Ceiling(half))
    }

    fn respelt(&self, model: &Model) -> Option<Mend> {
        let has_another = model.wire == Wire::Chat && !self.mends.respells_limit;
        (has_another && self.output_limit.is_some()).then_some(Mend::RespellLimit)
    }
}

fn blames_the_limit(refusal: &Refusal) -> bool {
    OUTPUT_FIELDS.iter().any(|field| {
        refusal.implicates(field) || refusal.blames(&format!("generationConfig.{field}"))
    })
}

/// For a refusal of the output limit that gives a size.
fn of_size(refusal: &Refusal, sent: &Sent) -> Option<Mend> {
    let limit =
        sent.output_limit.filter(|_| blames_the_limit(refusal) && !refusal.refuses_a_name())?;
    let numbers = refusal.numbers();
    let sizes =
        numbers.iter().copied().filter(|size| *size != limit && *size >= LEAST_USEFUL_OUTPUT);
    if refusal.counts_the_prompt() {
        let is_our_total =
            |size: &u64| size.checked_sub(limit).is_some_and(|n| numbers.contains(&n));
        let window = sizes.filter(|size| !is_our_total(size)).max()?;
        return Some(Mend::Window(sent.window_below(window)));
    }
    sent.size_below(refusal).map(Mend::Ceiling)
}

fn of_optional_field(refusal: &Refusal, sent: &Sent, model: &Model) -> Option<Mend> {
    let ours = OPTIONAL_FIELDS
        .iter()
        .filter(|(field, _)| sent.has(field) && !model.options.params.touches(field));
    let named = ours.clone().find(|(field, _)| refusal.blames(field));
    let described =
        || ours.clone().find(|(_, words)| words.is_some_and(|words| refusal.says(words)));
    named.or_else(described).map(|(field, _)| Mend::LeaveOut(field))
}

fn of_spelling(refusal: &Refusal, sent: &Sent, model: &Model) -> Option<Mend> {
    if blames_the_limit(refusal) {
        let is_about_size = ["large", "exceed", "greater", "less than", "range", "too many"]
            .iter()
            .any(|words| refusal.says(words));
        return if is_about_size { sent.halved() } else { sent.respelt(model) };
    }
    let wants_reasoning = refusal.blames("reasoning_content") && model.wire == Wire::Chat;
    wants_reasoning.then_some(Mend::FillReasoning)
}

/// The flags whose settings a refusal blames. To mend these would make another contestant.
pub(crate) fn refused_flags(refusal: &Refusal, model: &Model) -> Vec<String> {
    let is_blamed = |path: &str| refusal.says(NO_ENDPOINT) || refusal.implicates(path);
    let temperature = model
        .temperature
        .filter(|_| is_blamed("temperature") || refusal.blames("generationConfig.temperature"))
        .map(|temperature| format!("--temperature {temperature}"));
    let blames_effort =
        |field: &&str| is_blamed(field) || refusal.blames(&format!("generationConfig.{field}"));
    let is_described = || {
        ["thinking level", "reasoning effort", "support thinking"]
            .iter()
            .any(|words| refusal.says(words))
    };
    let effort = model
        .effort
        .filter(|_| EFFORT_FIELDS.iter().any(blames_effort) || is_described())
        .map(|effort| format!("--reasoning-effort {effort}"));
    let params = model.options.params.iter().filter(|(path, _)| is_blamed(path));
    let params = params.map(|(path, _)| format!("--param {path}"));
    temperature.into_iter().chain(effort).chain(params).collect()
}

/// What is done, to follow "so".
impl fmt::Display for Mend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Mend::LeaveOut(STREAM) => write!(f, "replies are asked for whole"),
            Mend::LeaveOut(field) => write!(f, "{field} is left out"),
            Mend::RespellLimit => write!(f, "the output limit goes by its other name"),
            Mend::FillReasoning => {
                write!(f, "a reply without reasoning goes back with a blank one")
            }
            Mend::Ceiling(tokens) => write!(f, "the output limit is lowered to {tokens} tokens"),
            Mend::Credit(tokens) => {
                write!(
                    f,
                    "the output limit is lowered to the {tokens} tokens that the credit affords"
                )
            }
            Mend::Window(tokens) => {
                write!(f, "the output limit is fitted to a window of {tokens} tokens")
            }
            Mend::Allowance(tokens) => {
                write!(f, "the output limit is fitted to the allowance of {tokens} tokens a minute")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use http::HeaderMap;
    use serde_json::json;

    use super::*;
    use crate::{Effort, Provider, classify};

    const NAME: &str = "m-8192-2026";

    fn model() -> Model {
        Model::new(Provider::Custom, "http://localhost/v1".parse().unwrap(), NAME)
    }

    fn refusal(status: u16, error: &Value) -> (FailureKind, Refusal) {
        let (headers, body) = (HeaderMap::new(), json!({"error": error}).to_string());
        let kind = classify::http_error(status, &headers, body.as_bytes()).kind;
        (kind, Refusal::read(status, &headers, body.as_bytes(), NAME))
    }

    #[test]
    fn fields_come_before_wording_and_each_refusal_has_its_mend() {
        use Mend::*;
        let says = |text: &str| json!({"message": text});
        let pydantic = |field| json!({"detail": [{"type": "extra_forbidden", "loc": ["body", field], "input": {"param": "stream"}}]});
        #[rustfmt::skip]
        let cases = [
            (400, json!({"message": "Nicht erlaubt", "param": "reasoning.summary"}), Some(LeaveOut("reasoning.summary"))),
            (400, json!({"message": "'stream_options' is fine", "param": "max_tokens"}), Some(RespellLimit)),
            (400, json!({"message": "Höchstens 4,096", "param": "max_tokens"}), Some(Ceiling(4_096))),
            (422, json!({"message": pydantic("stream_options")}), Some(LeaveOut("stream_options"))),
            (422, pydantic("max_tokens"), Some(RespellLimit)),
            (400, json!({"details": [{"fieldViolations": [{"field": "stream_options.include_usage"}]}]}), Some(LeaveOut("stream_options"))),
            (400, json!({"message": "Provider returned error", "metadata": {"raw": r#"{"error":{"param":"stream"}}"#}}), Some(LeaveOut("stream"))),
            (400, says("Unrecognized request argument supplied: stream_options"), Some(LeaveOut("stream_options"))),
            (400, says("Your organization must be verified to generate reasoning summaries."), Some(LeaveOut("reasoning.summary"))),
            (400, says("'max_tokens' is not supported with m-8192-2026. Use 'max_completion_tokens'."), Some(RespellLimit)),
            (400, says("max_tokens: 16384 > 4000, the most for m-8192-2026"), Some(Ceiling(4_000))),
            (400, says("a maxOutputTokens value of 16384 but the range is from 1 (inclusive) to 8193 (exclusive)"), Some(Ceiling(8_192))),
            (400, says("max_tokens is too large"), Some(Ceiling(8_192))),
            (422, says("`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 700 `inputs` tokens and 16384"), Some(Window(4_096))),
            (400, says("input length and `max_tokens` exceed context limit: 196973 + 16384 > 204648"), Some(Window(204_648))),
            (400, says("max_tokens=16384 cannot be greater than max_model_len=8000."), Some(Window(8_000))),
            (413, json!({"message": "on tokens per minute (TPM): Limit 6000, Requested 17000", "code": "rate_limit_exceeded"}), Some(Allowance(6_000))),
            (413, json!({"code": "rate_limit_exceeded"}), Some(Ceiling(8_192))),
            (402, says("You requested up to 16384 tokens, but can only afford 5000."), Some(Credit(4_500))),
            (402, json!({"message": "Wallet covers 3000 tokens, not 16384", "param": "max_tokens"}), Some(Credit(2_700))),
            (400, json!({"message": "Not since 2024-09-01", "param": "max_tokens", "code": "unsupported_parameter"}), Some(RespellLimit)),
            (400, says("You asked for 16384 new tokens but this plan stops at 2,048"), Some(Ceiling(2_048))),
            (500, says("Unsupported param: stream_options"), Some(LeaveOut("stream_options"))),
            (500, says("'stream' broke"), None),
            (400, says("The `reasoning_content` must be passed back"), Some(FillReasoning)),
            (402, says("You requested up to 16384 tokens, but can only afford 12."), None),
            (429, says("Rate limit reached: Limit 6000, Used 5000, Requested 7000"), None),
            (400, says("The request must include a header, and the stream has ended"), None),
            (400, json!({"message": "Unsupported value", "param": "reasoning.effort"}), None),
        ];
        let body = json!({"stream": true, "stream_options": {}, "include": [], "reasoning": {"summary": "auto"}});
        let sent =
            Sent { body, output_limit: Some(16_384), mends: Mends::default(), has_history: false };
        for (status, error, expected) in cases {
            let (kind, refusal) = refusal(status, &error);
            assert_eq!(Mend::of(kind, &refusal, &sent, &model()), expected, "{error}");
        }
    }

    #[test]
    fn a_size_that_was_read_from_a_refusal_of_the_name_is_forgotten() {
        let mut mends = Mends::default();
        mends.add(Mend::Ceiling(1_024));
        mends.add(Mend::RespellLimit);
        assert_eq!(mends.output_limit(Some(16_384)), Some(16_384));
        mends.add(Mend::Ceiling(4_096));
        mends.add(Mend::RespellLimit);
        assert_eq!(mends.output_limit(Some(16_384)), Some(4_096));
    }

    #[test]
    fn a_setting_of_the_contestant_is_named_by_its_flag() {
        let mut model = Model { temperature: Some(0.5), effort: Some(Effort::Minimal), ..model() };
        model.options.params.set("top_k", "5").unwrap();
        let (temperature, effort) = ("--temperature 0.5", "--reasoning-effort minimal");
        for (error, expected) in [
            (json!({"param": "temperature"}), vec![temperature]),
            (json!("invalid temperature: only 1 is allowed for this model"), vec![temperature]),
            (
                json!({"message": "'minimal' is not supported", "param": "reasoning.effort"}),
                vec![effort],
            ),
            (json!({"param": "reasoning"}), vec![effort]),
            (json!("Thinking level MINIMAL is not supported for this model."), vec![effort]),
            (json!("Unknown parameter: 'top_k'."), vec!["--param top_k"]),
            (
                json!("No endpoints can handle the requested parameters"),
                vec![temperature, effort, "--param top_k"],
            ),
            (json!({"message": "a bad temperature", "param": "messages"}), vec![]),
        ] {
            assert_eq!(refused_flags(&refusal(400, &error).1, &model), expected, "{error}");
        }
    }
}
