use plyground_llm::{Effort, FailureKind, Message, Provider};
use plyground_meter::Usage;
use plyground_testkit::Act;
use serde_json::{Value, json};

use crate::{Chat, KEY};

fn stream(blocks: &[(Value, Vec<Value>)], stop_reason: &str) -> Act {
    let usage = json!({"input_tokens": 3, "cache_creation_input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 1});
    let mut events = vec![
        json!({"type": "message_start", "message": {"usage": usage}}),
        json!({"type": "ping"}),
    ];
    for (index, (start, deltas)) in blocks.iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        events.extend(
            deltas.iter().map(
                |delta| json!({"type": "content_block_delta", "index": index, "delta": delta}),
            ),
        );
    }
    let usage = json!({"input_tokens": null, "cache_read_input_tokens": 900, "output_tokens": 50});
    events.push(
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
    );
    events.push(json!({"type": "message_stop"}));
    Act::events(&events)
}

#[tokio::test]
async fn every_block_goes_back_unchanged_and_counts_are_not_added_twice() {
    let blocks = [
        (
            json!({"type": "thinking", "thinking": ""}),
            vec![json!({"thinking": "a"}), json!({"thinking": "b"}), json!({"signature": "s1"})],
        ),
        (json!({"type": "thinking", "thinking": ""}), vec![json!({"signature": "s2"})]),
        (json!({"type": "redacted_thinking", "data": "xyz"}), vec![]),
        (json!({"type": "text", "text": ""}), vec![]),
        (
            json!({"type": "tool_use", "id": "t", "name": "look", "input": {}}),
            vec![json!({"partial_json": ""})],
        ),
    ];
    let mut chat =
        Chat::new(Provider::Anthropic, "claude-sonnet-5", vec![stream(&blocks, "tool_use")]);
    let (answer, next) = chat.echo().await;
    let usage = Usage {
        input_tokens: 1003,
        cache_read_tokens: 900,
        cache_write_tokens: 100,
        output_tokens: 50,
        reasoning_tokens: 0,
    };
    assert_eq!((answer.usage, answer.reasoning.as_str()), (Some(usage), "ab"));
    assert_eq!(chat.first_cost().as_deref(), Some("0.000718"));
    let expected = json!([
        {"type": "thinking", "thinking": "ab", "signature": "s1"},
        {"type": "thinking", "thinking": "", "signature": "s2"},
        {"type": "redacted_thinking", "data": "xyz"},
        {"type": "tool_use", "id": "t", "name": "look", "input": {}},
    ]);
    assert_eq!(next["messages"][1]["content"], expected);
    let kinds: Vec<_> = next["messages"][2]["content"]
        .as_array()
        .unwrap()
        .iter()
        .map(|block| &block["type"])
        .collect();
    assert_eq!(kinds, ["tool_result", "text"], "results lead the one user message that follows");
}

#[tokio::test]
async fn requests_suit_the_models_generation() {
    let request = async |name| {
        let mut chat = Chat::new(Provider::Anthropic, name, vec![]);
        (chat.model.effort, chat.model.max_tokens) = (Some(Effort::High), Some(4_000));
        chat.conversation.push(Message::user("Look.".into(), Some(b"png")));
        let request = chat.request().await;
        assert_eq!(chat.provider.calls()[0].header("x-api-key"), Some(KEY));
        request
    };
    let (old, new) = (request("claude-haiku-4-5").await, request("claude-opus-5-5").await);
    assert_eq!(old["thinking"], json!({"type": "enabled", "budget_tokens": 3_000}));
    assert_eq!(
        (&new["thinking"]["type"], &new["output_config"]),
        (&json!("adaptive"), &json!({"effort": "high"}))
    );
    assert_eq!(new["cache_control"], json!({"type": "ephemeral"}));
    assert_eq!(new["messages"][0]["content"][1]["source"]["data"], "cG5n");
}

#[tokio::test]
async fn bad_stops_and_errors_in_the_stream_are_failures() {
    let text = [(json!({"type": "text", "text": "e4"}), vec![])];
    let overloaded =
        json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
    for (act, expected) in [
        (stream(&text, "refusal"), FailureKind::Filtered),
        (stream(&text, "schema_enforcement_failed"), FailureKind::Transient),
        (stream(&text, "model_context_window_exceeded"), FailureKind::Overflow { window: None }),
        (Act::events(&[overloaded]), FailureKind::Transient),
    ] {
        assert_eq!(
            Chat::new(Provider::Anthropic, "m", vec![act]).ask().await.unwrap_err().kind,
            expected
        );
    }
}
