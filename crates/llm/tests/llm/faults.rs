use std::time::Duration;

use plyground_llm::{CallEnd, FailureKind, Provider, Recalled};
use plyground_testkit::{Act, Says};
use serde_json::json;

use crate::{Chat, KEY};

const ONE_OF_EACH_WIRE: [Provider; 4] =
    [Provider::Custom, Provider::OpenAi, Provider::Anthropic, Provider::Gemini];

fn answer() -> Says {
    Says {
        text: "MOVE: e4 and then some more words".into(),
        reasoning: "hm".into(),
        ..Says::default()
    }
}

#[tokio::test]
async fn a_broken_reply_is_never_an_answer_and_is_recorded_as_it_came() {
    for provider in ONE_OF_EACH_WIRE {
        for streams in [true, false] {
            let acts = vec![
                Act::Truncate(answer()),
                Act::Disconnect(answer()),
                Act::status(200, ""),
                Act::status(200, "data: {\"cho\n\n"),
                Act::status(200, json!({"error": {"message": "upstream died", "code": 502}})),
                Act::Say(Says::default()),
                Act::text("<tool_call>{\"name\": \"look\"}</tool_call>"),
                Act::Say(answer()),
            ];
            let mut chat = Chat::new(provider, "m", acts.clone());
            chat.model.stream = streams;
            for act in &acts[..acts.len() - 1] {
                assert_eq!(
                    chat.ask().await.unwrap_err().kind,
                    FailureKind::Transient,
                    "{provider} {act:?}"
                );
            }
            assert_eq!(chat.ask().await.unwrap().text, answer().text);
            for (exchange, call) in chat.ledger.settled.iter().zip(chat.provider.calls()) {
                assert_eq!(
                    (&exchange.request[..], &exchange.response[..]),
                    (&call.body[..], &call.response[..])
                );
            }
            assert_eq!(chat.first_cost(), None, "what a cut reply costs is unknown");
        }
    }
}

#[tokio::test]
async fn retry_after_is_honoured_and_a_refused_call_costs_nothing() {
    let limited =
        Act::Raw { status: 429, headers: vec![("retry-after", "1".into())], body: String::new() };
    let mut chat = Chat::new(Provider::Custom, "m", vec![limited, Act::Say(answer())]);
    chat.patience = Duration::from_secs(60);
    chat.ask().await.unwrap();
    let calls = chat.provider.calls();
    assert!(calls[1].received - calls[0].received >= Duration::from_secs(1));
    assert_eq!(chat.first_cost().as_deref(), Some("0"));
    assert_eq!(chat.ledger.settled[0].verdict, CallEnd::Failed("HTTP 429".into()));
}

#[tokio::test]
async fn what_would_fail_again_is_not_sent_again() {
    for status in [400, 401, 402, 403, 404, 413, 422] {
        let mut chat = Chat::new(Provider::Custom, "m", vec![Act::status(status, "")]);
        chat.patience = Duration::from_secs(60);
        assert!(chat.ask().await.is_err());
        assert_eq!(chat.provider.call_count(), 1, "{status}");
    }
}

#[tokio::test]
async fn a_stalled_stream_times_out() {
    let mut chat = Chat::new(Provider::Custom, "m", vec![Act::Stall(": keep-alive\n\n".into())]);
    chat.model.timeout_seconds = 1;
    assert!(chat.ask().await.unwrap_err().message.contains("--timeout-seconds"));
}

#[tokio::test]
async fn a_key_that_the_provider_quotes_is_redacted() {
    let quoted = json!({"error": {"message": format!("Incorrect key: {KEY}")}});
    let mut chat = Chat::new(
        Provider::Custom,
        "m",
        vec![Act::status(401, &quoted), Act::status(200, &quoted), Act::text(KEY)],
    );
    let outcomes = [chat.ask().await, chat.ask().await, chat.ask().await];
    let responses = chat.ledger.settled.iter().map(|call| String::from_utf8_lossy(&call.response));
    let everything = format!("{outcomes:?} {:?}", responses.collect::<Vec<_>>());
    assert!(
        everything.contains("Incorrect key: [redacted]") && !everything.contains(KEY),
        "{everything}"
    );
}

#[tokio::test]
async fn a_redirect_is_not_followed_with_the_key() {
    let elsewhere = plyground_testkit::FakeProvider::playing();
    let moved =
        Act::Raw { status: 307, headers: vec![("location", elsewhere.url())], body: String::new() };
    assert_eq!(
        Chat::new(Provider::Anthropic, "m", vec![moved]).ask().await.unwrap_err().kind,
        FailureKind::NotFound
    );
    assert_eq!(elsewhere.call_count(), 0);
}

#[tokio::test]
async fn an_answer_that_was_paid_for_is_not_bought_again() {
    let mut chat = Chat::new(Provider::Anthropic, "m", vec![Act::Say(answer())]);
    let first = chat.ask().await.unwrap();
    chat.ledger.unused = Some(Recalled {
        call: 7,
        response: chat.ledger.settled[0].response.clone(),
        latency: Duration::ZERO,
    });
    let again = chat.ask().await.unwrap();
    assert_eq!((again.call, again.native, chat.provider.call_count()), (7, first.native, 1));
}
