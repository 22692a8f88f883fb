//! Plain Completions: the last message is a text for a base model to continue.

use serde_json::Value;
use url::Url;

use super::{Body, Codec, Decoder, Glimpse, Request, chat};
use crate::{Model, network::join};

pub(super) struct Completions;

impl Codec for Completions {
    fn url(&self, model: &Model) -> Url {
        join(&model.base_url, "completions")
    }

    fn body(&self, request: &Request<'_>) -> Body {
        chat::common_fields(request)
            .with("prompt", request.conversation.document())
            .with("max_tokens", request.output_limit)
    }

    fn decoder(&self, turn: usize) -> Box<dyn Decoder> {
        chat::Chat.decoder(turn)
    }

    fn glimpse(&self, event: &Value, glimpse: &mut Glimpse) {
        glimpse.text += super::text(&event["choices"][0]["text"]);
    }
}
