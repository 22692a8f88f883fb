//! The client against a provider on a real socket.
#![cfg(test)]

mod anthropic;
mod chat;
mod faults;
mod gemini;
mod responses;

use std::time::Duration;

use async_trait::async_trait;
use plyground_llm::{
    Answer, AskError, Client, Conversation, Exchange, Failure, Gate, GateClosed, Message, Model,
    Network, Provider, Recalled, Tool,
};
use plyground_meter::Usd;
use plyground_testkit::{Act, FakeProvider};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

const KEY: &str = "sk-very-secret-key";

#[derive(Default)]
struct Ledger {
    settled: Vec<Exchange>,
    unused: Option<Recalled>,
}

#[async_trait]
impl Gate for Ledger {
    fn is_capped(&self) -> bool {
        false
    }

    fn recall(&mut self) -> Option<Recalled> {
        self.unused.take()
    }

    async fn reserve(&mut self, _: Option<Usd>) -> Result<i64, GateClosed> {
        Ok(self.settled.len() as i64)
    }

    async fn settle(&mut self, _: i64, exchange: Exchange) -> Result<(), GateClosed> {
        self.settled.push(exchange);
        Ok(())
    }
}

/// One conversation with a provider that does `acts` in order. By default nothing is retried.
struct Chat {
    provider: FakeProvider,
    model: Model,
    patience: Duration,
    conversation: Conversation,
    ledger: Ledger,
}

impl Chat {
    fn new(provider: Provider, name: &str, acts: Vec<Act>) -> Chat {
        let server = FakeProvider::scripted(acts);
        let mut model = Model::new(provider, server.url().parse().unwrap(), name);
        model.price = Some("1,10,0.1,1.25".parse().unwrap());
        let mut conversation = Conversation::default();
        conversation.system = "Be brief.".into();
        conversation.continues = true;
        conversation.tools.push(Tool {
            name: "look".into(),
            description: String::new(),
            parameters: json!({}),
        });
        conversation.push(Message::user("Go.".into(), None));
        Chat {
            provider: server,
            model,
            patience: Duration::ZERO,
            conversation,
            ledger: Ledger::default(),
        }
    }

    async fn ask(&mut self) -> Result<Answer, Failure> {
        let client =
            Client::new(self.model.clone(), KEY.parse().ok(), &Network::default(), self.patience)?;
        match client.ask(&self.conversation, &mut self.ledger, &CancellationToken::new()).await {
            Err(AskError::Failed { failure, .. }) => Err(failure),
            other => Ok(other.unwrap()),
        }
    }

    /// Gets an answer, sends it back with its tools' results, and returns it with that request.
    async fn echo(&mut self) -> (Answer, Value) {
        let answer = self.ask().await.unwrap();
        let Answer { text, tool_calls, native, .. } = answer.clone();
        self.conversation.push(Message::Assistant { text, tool_calls, native: native.into() });
        for call in answer.tool_calls.iter().cloned() {
            self.conversation.push(Message::ToolResult {
                id: call.id,
                name: call.name,
                text: "ok".into(),
                is_error: false,
            });
        }
        self.conversation.push(Message::user("Again.".into(), None));
        (answer, self.request().await)
    }

    /// What is sent for the conversation as it stands.
    async fn request(&mut self) -> Value {
        let _ = self.ask().await;
        self.provider.calls().pop().unwrap().json()
    }

    fn first_cost(&self) -> Option<String> {
        self.ledger.settled[0].cost.map(|cost| cost.as_f64().to_string())
    }
}
