use plyground_llm::{Effort, FailureKind, Pin, Provider};
use plyground_testkit::Act;
use serde_json::{Value, json};

use crate::Chat;

fn stream(deltas: &[Value], finish: &str, usage: Value) -> Act {
    let chunks = deltas.iter().map(|delta| json!({"choices": [{"delta": delta}]}));
    let end = [
        json!({"choices": [{"delta": {}, "finish_reason": finish}]}),
        json!({"choices": [], "usage": usage}),
    ];
    Act::events(&chunks.chain(end).collect::<Vec<_>>())
}

fn call(index: u32, id: Option<&str>, name: Option<&str>, arguments: &str) -> Value {
    json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]})
}

#[tokio::test]
async fn reasoning_goes_back_in_the_field_that_it_came_in() {
    for (provider, field) in
        [(Provider::DeepSeek, "reasoning_content"), (Provider::Vllm, "reasoning")]
    {
        let deltas =
            [json!({field: "hm"}), json!({field: "m"}), call(0, Some("a"), Some("look"), "{}")];
        let (answer, next) =
            Chat::new(provider, "m", vec![stream(&deltas, "tool_calls", json!(null))]).echo().await;
        assert_eq!(answer.reasoning, "hmm");
        let calls = json!([{"id": "a", "type": "function", "function": {"name": "look", "arguments": "{}"}}]);
        assert_eq!(
            next["messages"][2],
            json!({"role": "assistant", "content": "", "tool_calls": calls, field: "hmm"})
        );
        assert_eq!(
            next["messages"][3],
            json!({"role": "tool", "tool_call_id": "a", "content": "ok"})
        );
    }
}

#[tokio::test]
async fn reasoning_details_are_merged_before_they_go_back() {
    let detail = |detail| json!({"reasoning_details": [detail]});
    let deltas = [
        detail(json!({"type": "reasoning.text", "index": 0, "text": "a", "signature": null})),
        detail(json!({"type": "reasoning.text", "index": 0, "text": "b"})),
        detail(json!({"type": "reasoning.text", "index": 0, "signature": "sig"})),
        detail(json!({"type": "reasoning.encrypted", "index": 0, "data": "x"})),
        detail(json!({"type": "reasoning.encrypted", "index": 0, "data": "y"})),
        json!({"content": "e4"}),
    ];
    let (answer, next) =
        Chat::new(Provider::OpenRouter, "a/b", vec![stream(&deltas, "stop", json!(null))])
            .echo()
            .await;
    assert_eq!(answer.reasoning, "ab");
    let expected = json!([
        {"type": "reasoning.text", "index": 0, "text": "ab", "signature": "sig"},
        {"type": "reasoning.encrypted", "index": 0, "data": "x"},
        {"type": "reasoning.encrypted", "index": 0, "data": "y"},
    ]);
    assert_eq!(next["messages"][2]["reasoning_details"], expected);
}

#[tokio::test]
async fn tool_calls_are_put_together_and_stay_sendable() {
    let deltas = [
        call(0, Some("a"), Some("look"), "{\"x\""),
        call(1, None, Some("look"), "{broken"),
        call(0, None, None, ": 1}"),
        call(0, Some("b"), Some("look"), "{}"),
    ];
    let (answer, next) =
        Chat::new(Provider::Custom, "m", vec![stream(&deltas, "tool_calls", json!(null))])
            .echo()
            .await;
    let calls: Vec<_> =
        answer.tool_calls.iter().map(|call| (call.id.as_str(), call.arguments.as_str())).collect();
    assert_eq!(calls, [("a", "{\"x\": 1}"), ("call_1_1", "{broken"), ("b", "{}")]);
    assert_eq!(next["messages"][2]["tool_calls"][1]["function"]["arguments"], "{}");
}

#[tokio::test]
async fn cost_is_the_providers_figure_else_tokens_times_price_else_unknown() {
    let usage = |more: Value| {
        let mut usage = json!({"prompt_tokens": 1000, "completion_tokens": 100});
        usage.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        usage
    };
    let upstream = json!({"upstream_inference_cost": 0.5});
    for (usage, expected) in [
        (usage(json!({"cost": 0.25, "cost_details": upstream})), Some("0.25")),
        (usage(json!({"cost": 0, "is_byok": true, "cost_details": upstream})), Some("0.5")),
        (usage(json!({})), Some("0.002")),
        (
            usage(
                json!({"prompt_tokens_details": {"cached_tokens": 800, "cache_write_tokens": 200}}),
            ),
            Some("0.00133"),
        ),
        (usage(json!({"prompt_cache_hit_tokens": 1000})), Some("0.0011")),
        (usage(json!({"cached_tokens": 1000})), Some("0.0011")),
        (json!(null), None),
    ] {
        let mut chat = Chat::new(
            Provider::OpenRouter,
            "a/b",
            vec![stream(&[json!({"content": "e4"})], "stop", usage.clone())],
        );
        chat.ask().await.unwrap();
        assert_eq!(chat.first_cost().as_deref(), expected, "{usage}");
    }
}

#[tokio::test]
async fn no_finish_reason_is_taken_for_success_unless_it_is_known() {
    for (reason, expected) in [
        ("content_filter", FailureKind::Filtered),
        ("error", FailureKind::Transient),
        ("insufficient_system_resource", FailureKind::Transient),
        ("something_new", FailureKind::Transient),
    ] {
        let mut chat = Chat::new(
            Provider::Custom,
            "m",
            vec![stream(&[json!({"content": "e4"})], reason, json!(null))],
        );
        assert_eq!(chat.ask().await.unwrap_err().kind, expected, "{reason}");
    }
    let mut all_reasoning = Chat::new(
        Provider::Custom,
        "m",
        vec![stream(&[json!({"reasoning": "hm"})], "length", json!(null))],
    );
    assert!(all_reasoning.ask().await.unwrap().truncated);
}

#[tokio::test]
async fn openrouter_is_pinned_and_marked_for_caching() {
    let mut chat = Chat::new(Provider::OpenRouter, "anthropic/claude-sonnet-4.5", vec![]);
    chat.model.pin = Some(Pin {
        tag: "host/fp8".into(),
        host: "Host".into(),
        quantization: Some("fp8".into()),
        ..Pin::default()
    });
    (chat.model.effort, chat.model.max_tokens) = (Some(Effort::Medium), Some(20_000));
    let request = chat.request().await;
    let routing = json!({"only": ["host/fp8"], "allow_fallbacks": false, "quantizations": ["fp8"], "require_parameters": true});
    assert_eq!(request["provider"], routing);
    assert_eq!(request["messages"][0]["content"][0]["cache_control"], json!({"type": "ephemeral"}));
    assert_eq!(
        (&request["reasoning"], &request["max_completion_tokens"]),
        (&json!({"max_tokens": 8192}), &json!(20_000))
    );
    assert_eq!(request["stream_options"], json!({"include_usage": true}));

    let mut chat = Chat::new(Provider::OpenRouter, "deepseek/deepseek-flash", vec![]);
    (chat.model.pin, chat.model.max_tokens) =
        (Some(Pin { needs_max_tokens: true, ..Pin::default() }), Some(900));
    assert_eq!(chat.request().await["max_tokens"], 900);
}

#[tokio::test]
async fn settings_that_a_model_refuses_are_changed_with_a_warning() {
    let mut kimi = Chat::new(Provider::Kimi, "kimi-k2.6", vec![]);
    kimi.model.temperature = Some(0.2);
    assert_eq!(kimi.model.apply_quirks(), ["kimi-k2.6 takes no temperature, so none is sent"]);
    assert_eq!(kimi.request().await.get("temperature"), None);

    let mut deepseek = Chat::new(Provider::DeepSeek, "deepseek-flash", vec![]);
    deepseek.model.effort = Some(Effort::XHigh);
    assert_eq!(
        deepseek.model.apply_quirks(),
        ["deepseek-flash has no effort 'xhigh'; it gets 'high'"]
    );
    assert_eq!(deepseek.request().await["reasoning_effort"], "high");
}
