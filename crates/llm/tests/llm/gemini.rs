use plyground_llm::{Effort, FailureKind, Provider};
use plyground_testkit::Act;
use serde_json::{Value, json};

use crate::{Chat, KEY};

fn part(part: Value) -> Value {
    json!({"candidates": [{"content": {"parts": [part]}}]})
}

fn end(reason: &str) -> Value {
    let usage =
        json!({"promptTokenCount": 0, "candidatesTokenCount": 923, "thoughtsTokenCount": 785});
    json!({"candidates": [{"finishReason": reason, "continuationToken": "more"}], "usageMetadata": usage})
}

#[tokio::test]
async fn each_signature_stays_on_its_own_part_and_thoughts_are_billed() {
    let signed =
        json!({"functionCall": {"id": "a", "name": "look", "args": {}}, "thoughtSignature": "sig"});
    let unsigned = json!({"functionCall": {"name": "look", "args": {}}});
    let thought = |text| json!({"text": text, "thought": true});
    let parts = [thought("h"), thought("m"), signed.clone(), unsigned.clone(), json!({"text": ""})];
    let events: Vec<_> = parts.into_iter().map(part).chain([end("STOP")]).collect();
    let mut chat = Chat::new(Provider::Gemini, "gemini-3.5-flash", vec![Act::events(&events)]);
    chat.model.effort = Some(Effort::Low);
    let (answer, next) = chat.echo().await;

    assert_eq!(answer.usage.unwrap().output_tokens, 1_708);
    assert_eq!(
        next["contents"][1],
        json!({"role": "model", "parts": [thought("hm"), signed, unsigned]})
    );
    let ids: Vec<_> =
        (0..2).map(|at| next["contents"][2]["parts"][at]["functionResponse"].get("id")).collect();
    assert_eq!(ids, [Some(&json!("a")), None]);
    assert_eq!(next["generationConfig"]["thinkingConfig"]["thinkingLevel"], "LOW");
    let call = &chat.provider.calls()[0];
    assert_eq!(call.path, "/v1/models/gemini-3.5-flash:streamGenerateContent?alt=sse");
    assert_eq!(call.header("x-goog-api-key"), Some(KEY));
}

#[tokio::test]
async fn an_unfinished_reply_is_continued_and_each_request_is_billed() {
    let piece = |text, reason| Act::events(&[part(json!({"text": text})), end(reason)]);
    let mut chat = Chat::new(
        Provider::Gemini,
        "m",
        vec![piece("MOVE:", "CONTINUATION"), piece(" e4", "STOP")],
    );
    assert_eq!(chat.ask().await.unwrap().text, "MOVE: e4");
    assert_eq!(chat.provider.calls()[1].json()["continuationToken"], "more");
    assert_eq!(chat.ledger.settled.iter().filter(|call| call.cost.is_some()).count(), 2);
}

#[tokio::test]
async fn a_reply_that_never_ends_counts_as_cut_off() {
    let mut chat = Chat::new(Provider::Gemini, "m", vec![Act::events(&[end("CONTINUATION")]); 9]);
    assert!(chat.ask().await.unwrap().truncated);
    assert_eq!(chat.provider.call_count(), 4);
}

#[tokio::test]
async fn failures_inside_a_200_are_classified() {
    let bare_error = "data: {}\n\n{\n \"error\": {\n  \"code\": 429,\n  \"status\": \"RESOURCE_EXHAUSTED\"\n }\n}\n";
    for (act, expected) in [
        (Act::events(&[end("LANGUAGE")]), FailureKind::Filtered),
        (Act::status(400, json!({"error": {"code": "invalid_prompt"}})), FailureKind::Filtered),
        (Act::events(&[end("MALFORMED_FUNCTION_CALL")]), FailureKind::Transient),
        (Act::events(&[end("SAFETY")]), FailureKind::Filtered),
        (
            Act::events(&[json!({"promptFeedback": {"blockReason": "OTHER"}})]),
            FailureKind::Filtered,
        ),
        (Act::status(200, bare_error), FailureKind::RateLimited),
    ] {
        assert_eq!(
            Chat::new(Provider::Gemini, "m", vec![act]).ask().await.unwrap_err().kind,
            expected
        );
    }
}
