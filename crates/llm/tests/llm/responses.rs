use plyground_llm::{Effort, FailureKind, Provider};
use plyground_testkit::Act;
use serde_json::{Value, json};

use crate::Chat;

fn events(items: &[Value]) -> Vec<Value> {
    let usage = json!({"input_tokens": 18_014, "input_tokens_details": {"cache_write_tokens": 18_011}, "output_tokens": 0});
    let added = json!({"type": "response.output_item.added", "item": {"type": "reasoning", "encrypted_content": "part"}});
    let done = items.iter().map(|item| json!({"type": "response.output_item.done", "item": item}));
    let completed =
        json!({"type": "response.completed", "response": {"status": "completed", "usage": usage}});
    [added].into_iter().chain(done).chain([completed]).collect()
}

fn items(encrypted_content: Value) -> [Value; 3] {
    [
        json!({"type": "reasoning", "id": "r", "summary": [{"text": "hm"}], "encrypted_content": encrypted_content}),
        json!({"type": "message", "id": "m", "phase": "commentary", "content": [{"type": "output_text", "text": "Hi"}]}),
        json!({"type": "function_call", "id": "f", "call_id": "c", "name": "look", "arguments": "{}"}),
    ]
}

#[tokio::test]
async fn openai_gets_every_finished_item_back_in_order() {
    let items = items("whole".into());
    let mut chat = Chat::new(Provider::OpenAi, "gpt-5.6", vec![Act::events(&events(&items))]);
    chat.model.effort = Some(Effort::Low);
    let (answer, next) = chat.echo().await;
    assert_eq!(chat.provider.calls()[0].path, "/v1/responses");
    assert_eq!((answer.text.as_str(), answer.reasoning.as_str()), ("Hi", "hm"));
    assert_eq!(next["input"].as_array().unwrap()[1..4], items);
    assert_eq!(
        next["input"][4],
        json!({"type": "function_call_output", "call_id": "c", "output": "ok"})
    );
    assert_eq!(
        (&next["store"], &next["reasoning"]["effort"], next.get("temperature")),
        (&json!(false), &json!("low"), None)
    );
    assert_eq!(
        chat.first_cost().as_deref(),
        Some("0.02251675"),
        "3 plain tokens and 18,011 written"
    );
}

#[tokio::test]
async fn reasoning_that_cannot_be_found_again_is_not_sent() {
    let (_, next) =
        Chat::new(Provider::OpenAi, "gpt-5", vec![Act::events(&events(&items(Value::Null)))])
            .echo()
            .await;
    assert_eq!((&next["input"][1]["type"], next["input"][2].get("id")), (&json!("message"), None));
    assert_eq!([&next["input"][1]["content"], &next["input"][1]["phase"]], ["Hi", "commentary"]);
}

#[tokio::test]
async fn the_terminal_event_ends_the_call_even_if_the_connection_stays_open() {
    let Act::Raw { body, .. } = Act::events(&events(&items("x".into()))) else { unreachable!() };
    assert_eq!(
        Chat::new(Provider::OpenAi, "gpt-5", vec![Act::Stall(body)]).ask().await.unwrap().text,
        "Hi"
    );
}

#[tokio::test]
async fn errors_inside_a_200_are_classified() {
    let failed = json!({"type": "response.failed", "response": {"status": "failed", "error": {"code": "server_error"}}});
    let filtered =
        json!({"status": "incomplete", "incomplete_details": {"reason": "content_filter"}});
    for (event, expected) in [
        (
            json!({"type": "error", "code": "insufficient_quota", "message": "Pay up"}),
            FailureKind::Quota,
        ),
        (failed, FailureKind::Transient),
        (json!({"type": "response.incomplete", "response": filtered}), FailureKind::Filtered),
    ] {
        assert_eq!(
            Chat::new(Provider::OpenAi, "m", vec![Act::events(&[event])])
                .ask()
                .await
                .unwrap_err()
                .kind,
            expected
        );
    }
}
