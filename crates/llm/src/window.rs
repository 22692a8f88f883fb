//! How much of a context window a conversation leaves for the reply.

use crate::{Conversation, Failure, FailureKind, Model, Wire};

/// No reply is allowed more, however large the model's own ceiling.
pub(crate) const LARGEST_DEFAULT_OUTPUT: u64 = 64_000;
/// When a limit is needed and the model's ceiling is unknown. Every current model accepts it.
const FALLBACK_OUTPUT: u64 = 16_384;
/// A base model only has to write the next move.
const COMPLETION_OUTPUT: u64 = 16;
/// With less room than this a reply would be cut off through no fault of the model's.
pub(crate) const LEAST_USEFUL_OUTPUT: u64 = 256;

/// A conversation has grown too large to leave the model room to think.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crowding {
    pub tokens: u64,
    pub window: u64,
}

pub(crate) fn crowding(
    model: &Model,
    window: u64,
    conversation: &Conversation,
) -> Option<Crowding> {
    let usual = (window / 4).min(20_000).max(window / 10);
    let wanted = usual.max(model.max_tokens.unwrap_or(0).min(window / 2));
    let tokens = conversation.estimated_tokens();
    (room(window, tokens) < wanted).then_some(Crowding { tokens, window })
}

/// The limit to send: the user's, else ours, and never more than fits. `None` leaves it to a server
/// of which we know nothing.
pub(crate) fn output_limit(
    model: &Model,
    window: Option<u64>,
    conversation: &Conversation,
    is_capped: bool,
) -> Result<Option<u64>, Failure> {
    let needed = is_capped || window.is_some() || model.wire == Wire::Anthropic;
    let wanted = match (model.max_tokens, model.output_ceiling) {
        (Some(own), ceiling) => own.min(ceiling.unwrap_or(own)),
        (None, _) if model.wire == Wire::Completions => COMPLETION_OUTPUT,
        (None, Some(ceiling)) => ceiling.min(LARGEST_DEFAULT_OUTPUT),
        (None, None) if needed => FALLBACK_OUTPUT,
        (None, None) => return Ok(None),
    };
    let Some(window) = window else { return Ok(Some(wanted)) };
    let tokens = conversation.estimated_tokens();
    if room(window, tokens) < wanted.min(LEAST_USEFUL_OUTPUT) {
        let message =
            format!("about {tokens} tokens leave no room to reply in a window of {window}");
        return Err(Failure::new(FailureKind::Overflow { window: Some(window) }, message));
    }
    Ok(Some(wanted.min(room(window, tokens))))
}

/// Ollama drops the start of a prompt that passes its window and reports only what it kept.
pub(crate) fn check_not_cut(conversation: &Conversation, input_tokens: u64) -> Result<(), Failure> {
    // No tokenizer averages eight bytes a token, and no window is below a thousand tokens.
    let bytes = conversation.text_bytes();
    let too_few = input_tokens < bytes / 8;
    let did_not_grow = conversation.least_input_tokens().is_some_and(|least| input_tokens <= least);
    if bytes < 4_000 || !(too_few || did_not_grow) {
        return Ok(());
    }
    Err(Failure::new(
        FailureKind::Misconfigured,
        format!(
            "Ollama cut the prompt to {input_tokens} tokens, so the model did not see the whole \
             game; restart it with a larger window, as in OLLAMA_CONTEXT_LENGTH=32768 ollama serve \
             (or raise num_ctx in the Modelfile)"
        ),
    ))
}

/// The margin covers the error of our estimate.
fn room(window: u64, prompt_tokens: u64) -> u64 {
    window.saturating_sub(prompt_tokens).saturating_sub((window / 16).min(4_096))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Message, Provider};

    fn model() -> Model {
        Model::new(Provider::Vllm, Provider::Vllm.default_base_url().unwrap(), "m")
    }

    fn measured(tokens: u64) -> Conversation {
        let mut conversation = Conversation::default();
        conversation.push(Message::user("x".repeat(5_000), None));
        conversation.measure(tokens, 0);
        conversation
    }

    #[test]
    fn prompt_and_output_together_fit_the_window() {
        let model = Model { output_ceiling: Some(65_536), ..model() };
        let limit = |window, tokens| output_limit(&model, Some(window), &measured(tokens), false);
        assert_eq!(limit(1_000_000, 1_810), Ok(Some(64_000)));
        assert_eq!(limit(65_536, 1_810), Ok(Some(59_630)));
        assert_eq!(limit(8_192, 5_000), Ok(Some(2_680)));
        assert!(limit(8_192, 7_600).is_err(), "a reply is never squeezed to a few tokens");
    }

    #[test]
    fn an_unknown_server_gets_a_limit_only_under_a_budget() {
        assert_eq!(output_limit(&model(), None, &measured(10), false), Ok(None));
        assert_eq!(output_limit(&model(), None, &measured(10), true), Ok(Some(FALLBACK_OUTPUT)));
    }

    #[test]
    fn crowding_scales_with_the_window() {
        let crowded = |window, tokens| crowding(&model(), window, &measured(tokens)).is_some();
        assert!(!crowded(8_192, 5_600) && crowded(8_192, 5_700));
        assert!(!crowded(128_000, 103_000) && crowded(128_000, 105_000));
        assert!(!crowded(1_000_000, 890_000) && crowded(1_000_000, 900_000));
    }

    #[test]
    fn a_prompt_that_stops_growing_was_cut() {
        assert!(check_not_cut(&measured(4_000), 4_090).is_ok());
        assert!(check_not_cut(&measured(4_000), 3_990).is_err());
    }
}
