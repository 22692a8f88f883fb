//! Sorts a provider's error by its structured codes, then its status, then its words.

use std::{
    sync::LazyLock,
    time::{Duration, SystemTime},
};

use http::HeaderMap;
use regex_lite::Regex;
use serde_json::Value;

use crate::{Failure, FailureKind};

const LONGEST_WAIT: Duration = Duration::from_secs(7 * 24 * 3600);

const BY_CODE: &[(FailureKind, &[&str])] = &[
    (
        FailureKind::Quota,
        &[
            "insufficient_quota",
            "credit_balance_exhausted",
            "organization_usage_limit_exceeded",
            "organization_spend_limit_exceeded",
            "project_spend_limit_exceeded",
            "billing_error",
            "enforced_spend_limit_reached",
            "contract_spend_limit_reached",
            "exceeded_current_quota_error",
            "payment_required",
        ],
    ),
    (
        FailureKind::Overflow { window: None },
        &["context_length_exceeded", "exceed_context_size_error", "request_too_large"],
    ),
    (
        FailureKind::Filtered,
        &[
            "content_filter",
            "content_policy_violation",
            "image_content_policy_violation",
            "misalignment_policy_violation",
            "bio_policy",
            "refusal",
        ],
    ),
    (FailureKind::Forbidden, &["data_residency_mismatch"]),
    (FailureKind::BadKey, &["invalid_api_key", "authentication_error", "api_key_invalid"]),
    (FailureKind::NotFound, &["model_not_found"]),
    (
        FailureKind::RateLimited,
        &[
            "rate_limit_exceeded",
            "rate_limit_error",
            "rate_limit_reached_error",
            "resource_exhausted",
            "slow_down",
            "flex_unavailable",
            "resource_unavailable",
        ],
    ),
];

const OVERFLOW_WORDS: &[&str] = &[
    "exceeds the context window",
    "prompt is too long",
    "prompt too long",
    "maximum context length is",
    "exceeds this model's context length",
    "exceeded model token limit",
    "context size has been exceeded",
    "exceeds the available context size",
    "exceeds the maximum number of tokens",
    ") exceeds the maximum",
    "context length is only",
    "context length of only",
    "greater than the context length",
    "n_ctx",
    "max_model_len",
];
const QUOTA_WORDS: &[&str] =
    &["credit balance is too low", "specified api usage limits", "free-models-per-day", "limit: 0"];
const OUTAGE_WORDS: &[&str] = &["degraded", "no healthy", "overloaded"];
const UNKNOWN_MODEL_WORDS: &[&str] = &[
    "not a valid model",
    "invalid model",
    "unknown model",
    "model not exist",
    "model not found",
    "does not exist",
];

/// A response whose status is not a success.
pub(crate) fn http_error(status: u16, headers: &HeaderMap, body: &[u8]) -> Failure {
    let mut failure = classify(Some(status), &error_in(body));
    failure.retry_after = retry_after(headers).or(failure.retry_after);

    let should_retry = headers.get("x-should-retry").map(|value| value == "true");
    failure.kind = match (failure.kind, should_retry) {
        (FailureKind::Rejected, Some(true)) => FailureKind::Transient,
        (FailureKind::Transient | FailureKind::RateLimited, Some(false)) => FailureKind::Rejected,
        (kind, _) => kind,
    };
    failure
}

/// The error that a response's body holds: an object, or else its words.
pub(crate) fn error_in(body: &[u8]) -> Value {
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    // Gemini sometimes wraps its error in an array.
    let json = json.get(0).unwrap_or(&json);
    match json.get("error").unwrap_or(json) {
        Value::Null => match String::from_utf8_lossy(&body[..body.len().min(200)]) {
            text if text.trim_start().starts_with('<') => "a web page".into(),
            text => text.into(),
        },
        error => error.clone(),
    }
}

/// What an error says in words, with those of a router's upstream.
pub(crate) fn words_of(error: &Value) -> String {
    let stated = [&error["message"], &error["detail"], error].into_iter().find_map(Value::as_str);
    let text = stated.map_or_else(|| error.to_string(), str::to_owned);
    match error["metadata"]["raw"].as_str() {
        Some(upstream) => format!("{text}: {upstream}"),
        None => text,
    }
}

/// An error object that arrived inside a 200.
pub(crate) fn inline_error(error: &Value) -> Failure {
    classify(None, error)
}

fn classify(http_status: Option<u16>, error: &Value) -> Failure {
    let text = words_of(error);
    let inner_status = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
    let kind = match kind(http_status.or(inner_status), error, &text.to_lowercase()) {
        FailureKind::Overflow { .. } => FailureKind::Overflow { window: window(error, &text) },
        // A router's upstream refusing mid-stream says little about our request.
        FailureKind::Rejected if http_status.is_none() => FailureKind::Transient,
        kind => kind,
    };
    let message = match http_status {
        Some(status) if text.trim().is_empty() => format!("HTTP {status}"),
        Some(status) => format!("HTTP {status}: {text}"),
        None => format!("the provider reported an error: {text}"),
    };
    let retry_after = details(error)
        .find_map(|detail| detail["retryDelay"].as_str())
        .and_then(|delay| seconds(delay.trim_end_matches('s'), 1.0));
    Failure { retry_after, ..Failure::new(kind, message) }
}

fn kind(status: Option<u16>, error: &Value, text: &str) -> FailureKind {
    let says = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let per_day = details(error)
        .flat_map(|detail| detail["violations"].as_array().into_iter().flatten())
        .any(|violation| violation["quotaId"].as_str().is_some_and(|id| id.contains("PerDay")));
    if error["metadata"]["limit_source"] == "openrouter_in_flight_budget" {
        return FailureKind::RateLimited;
    }
    // As OpenRouter's `error_type`, the same word means a malformed prompt.
    if error["code"] == "invalid_prompt" {
        return FailureKind::Filtered;
    }
    if per_day || says(QUOTA_WORDS) {
        return FailureKind::Quota;
    }

    let codes: Vec<String> = [&error["code"], &error["type"], &error["status"]]
        .into_iter()
        .chain([&error["details"]["error_code"], &error["metadata"]["error_type"]])
        .chain(details(error).map(|detail| &detail["reason"]))
        .filter_map(|code| code.as_str().map(str::to_lowercase))
        .collect();
    let coded = BY_CODE.iter().find(|(_, known)| codes.iter().any(|c| known.contains(&c.as_str())));
    if let Some((kind, _)) = coded {
        return *kind;
    }
    match status {
        Some(401) => FailureKind::BadKey,
        Some(402) => FailureKind::Quota,
        Some(429) => FailureKind::RateLimited,
        _ if says(OVERFLOW_WORDS) => FailureKind::Overflow { window: None },
        Some(413) => FailureKind::Overflow { window: None },
        Some(403) if says(&["moderation", "flagged"]) => FailureKind::Filtered,
        Some(403) => FailureKind::Forbidden,
        Some(300..=399 | 404 | 405 | 501) => FailureKind::NotFound,
        None | Some(408 | 409 | 425 | 500..) => FailureKind::Transient,
        _ if says(OUTAGE_WORDS) => FailureKind::Transient,
        _ if says(&["api key not valid"]) => FailureKind::BadKey,
        _ if says(UNKNOWN_MODEL_WORDS) && says(&["model"]) => FailureKind::NotFound,
        _ => FailureKind::Rejected,
    }
}

fn details(error: &Value) -> impl Iterator<Item = &Value> {
    error["details"].as_array().into_iter().flatten()
}

/// The window that an overflow error names. Providers put it before or after the prompt's size.
fn window(error: &Value, text: &str) -> Option<u64> {
    static WINDOW: LazyLock<Regex> = LazyLock::new(|| {
        let before = r"context length (?:is|of) (?:only )?|context size \(|token limit: |tokens > |allowed \(|n_ctx:? \(?|max_model_len\D{1,20}";
        Regex::new(&format!(r"(?:{before})(\d+)")).expect("the pattern is valid")
    });
    let named = || WINDOW.captures(text)?[1].parse().ok();
    error["n_ctx"].as_u64().or_else(named).filter(|window| *window > 0)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let until = |date| {
        let wait = httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now());
        Some(wait.unwrap_or_default().min(LONGEST_WAIT))
    };
    header("retry-after-ms").and_then(|milliseconds| seconds(milliseconds, 0.001)).or_else(|| {
        header("retry-after").and_then(|text| seconds(text, 1.0).or_else(|| until(text)))
    })
}

fn seconds(number: &str, unit: f64) -> Option<Duration> {
    let wait = Duration::try_from_secs_f64(number.trim().parse::<f64>().ok()? * unit).ok()?;
    Some(wait.min(LONGEST_WAIT))
}

#[cfg(test)]
mod tests {
    use FailureKind::*;
    use serde_json::json;

    use super::*;

    fn failure(status: u16, error: Value) -> Failure {
        http_error(status, &HeaderMap::new(), json!({ "error": error }).to_string().as_bytes())
    }

    #[test]
    fn codes_come_before_statuses() {
        let quota = |id| json!([{"violations": [{"quotaId": id}]}, {"retryDelay": "38s"}]);
        let gemini = |id| json!({"message": "You exceeded your current quota", "status": "RESOURCE_EXHAUSTED", "details": quota(id)});
        #[rustfmt::skip]
        let cases = [
            (429, json!({"type": "insufficient_quota"}), Quota),
            (429, json!({"code": "project_spend_limit_exceeded"}), Quota),
            (429, json!({"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}), Quota),
            (429, json!({"type": "exceeded_current_quota_error"}), Quota),
            (429, json!({"message": "Rate limit exceeded: free-models-per-day"}), Quota),
            (400, json!({"message": "Your credit balance is too low"}), Quota),
            (402, json!({"code": 402}), Quota),
            (429, gemini("RequestsPerDayPerProject"), Quota),
            (429, gemini("RequestsPerMinutePerProject"), RateLimited),
            (402, json!({"metadata": {"limit_source": "openrouter_in_flight_budget"}}), RateLimited),
            (529, json!({"type": "overloaded_error"}), Transient),
            (400, json!({"message": "DEGRADED function cannot be invoked"}), Transient),
            (408, json!("timeout"), Transient),
            (400, json!({"details": [{"reason": "API_KEY_INVALID"}]}), BadKey),
            (403, json!({"message": "only available on agentic harnesses"}), Forbidden),
            (403, json!({"message": "Your input was flagged"}), Filtered),
            (400, json!({"type": "content_filter"}), Filtered),
            (400, json!({"message": "x/y is not a valid model ID"}), NotFound),
            (400, json!({"message": "Unsupported parameter"}), Rejected),
        ];
        for (status, error, expected) in cases {
            assert_eq!(failure(status, error.clone()).kind, expected, "{status} {error}");
        }
        assert_eq!(failure(429, gemini("PerMinute")).retry_after, Some(Duration::from_secs(38)));
    }

    #[test]
    fn an_overflow_names_the_window_whichever_number_comes_first() {
        for text in [
            "This model's maximum context length is 8192 tokens. However, you requested about 9000",
            "The request is 9000 tokens long and exceeds this model's context length of 8192 tokens",
            "prompt is too long: 9000 tokens > 8192 maximum",
            "The input token count (9000) exceeds the maximum number of tokens allowed (8192).",
            "Your request exceeded model token limit: 8192 (requested: 9000)",
            "request (9000 tokens) exceeds the available context size (8192 tokens)",
            "max_tokens=9000 cannot be greater than max_model_len=max_total_tokens=8192.",
            "You passed 9000 input tokens. However, the model's context length is only 8192 tokens",
            "The tokens to keep are greater than the context length (n_keep: 9000>= n_ctx: 8192).",
            "Cannot truncate prompt with n_keep (9000) >= n_ctx (8192)",
            "Keeping 9000 tokens. However, the model is loaded with context length of only 8192",
        ] {
            let kind = failure(400, json!({ "message": text })).kind;
            assert_eq!(kind, Overflow { window: Some(8192) }, "{text}");
        }
        let llama = failure(500, json!({"message": "Context size has been exceeded."}));
        assert_eq!(llama.kind, Overflow { window: None });
    }

    #[test]
    fn bodies_may_be_html_empty_or_wrapped() {
        let classify = |status, body: &str| http_error(status, &HeaderMap::new(), body.as_bytes());
        assert_eq!(classify(502, "<html>\x1b[2J</html>").message, "HTTP 502: a web page");
        assert_eq!(classify(503, "").message, "HTTP 503");
        assert_eq!(classify(500, "a\n\x1b[2Jb").message, "HTTP 500: a [2Jb");
        assert_eq!(
            classify(400, r#"[{"error":{"status":"RESOURCE_EXHAUSTED"}}]"#).kind,
            RateLimited
        );
    }

    #[test]
    fn headers_set_the_wait() {
        let with = |pairs: &[(&'static str, &str)]| {
            let headers = pairs.iter().map(|(k, v)| (k.parse().unwrap(), v.parse().unwrap()));
            http_error(503, &headers.collect(), b"")
        };
        let wait = |pairs| with(pairs).retry_after.map(|wait| wait.as_secs_f64());
        let in_a_minute = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(60));
        let dated = [("retry-after", in_a_minute.as_str())];
        assert_eq!(wait(&[("retry-after", "1.5")]), Some(1.5));
        assert_eq!(wait(&[("retry-after", "9"), ("retry-after-ms", "250")]), Some(0.25));
        assert_eq!(wait(&[("retry-after", "-1")]), None);
        assert!((50.0..=60.0).contains(&wait(&dated).unwrap()));
        assert_eq!(with(&[("x-should-retry", "false")]).kind, Rejected);
    }
}
