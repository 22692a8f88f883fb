//! What somebody who is not the operator may seat: never a path, an address, an option or a key.

use crate::{ProtocolChoice, Spec, SpecError, command, did_you_mean, persona_names};

const GUESTS_MODEL_KEYS: &[&str] = &["persona", "effort", "protocol"];
const GUESTS_STOCKFISH_KEYS: &[&str] = &["elo", "skill"];

/// The models that the operator offers, each by the name that guests know it by.
#[derive(Clone, Debug, Default)]
pub struct Offer(pub Vec<Spec>);

impl Offer {
    /// The spec to resolve for the one that a guest gave. The operator's settings beat the guest's.
    ///
    /// ```
    /// let offer = plyground_players::Offer(vec!["ollama/qwen3,name=qwen".parse()?]);
    /// assert!(offer.admit("qwen,persona=pirate").is_ok() && offer.admit("bot:600").is_ok());
    /// let files = ["qwen,persona=@.env", "qwen,protocol=mine.toml"];
    /// for refused in ["uci:/bin/sh", "cmd:sh", "gpt-4o", "qwen,base_url=http://x"].into_iter().chain(files) {
    ///     assert!(offer.admit(refused).is_err());
    /// }
    /// # Ok::<(), plyground_players::SpecError>(())
    /// ```
    pub fn admit(&self, typed: &str) -> Result<Spec, SpecError> {
        let asked: Spec = typed.parse()?;
        if asked.name().starts_with("bot:") {
            return Ok(asked);
        } else if asked.name().eq_ignore_ascii_case("stockfish") {
            return asked.allow_only(GUESTS_STOCKFISH_KEYS).map(|()| asked);
        }
        // Not even the operator can offer a program: it may do anything that its prompt asks.
        let offers =
            || self.0.iter().filter(|offered| !offered.name().starts_with(command::PREFIX));
        let Some(offered) = offers().find(|offered| offered.title() == asked.name()) else {
            let known: Vec<_> = offers().map(Spec::title).chain(["stockfish", "bot:600"]).collect();
            return Err(asked.error(format!(
                "it is not on offer here; {}",
                did_you_mean(asked.name(), &known)
            )));
        };
        asked.allow_only(GUESTS_MODEL_KEYS)?;
        asked.read("protocol", ProtocolChoice::named)?;
        if let Some(persona) = asked.get("persona").filter(|persona| persona.starts_with('@')) {
            return Err(asked
                .error(format!("persona={persona}: choose from {}", persona_names().join(", "))));
        }
        Ok(asked.prefixed("").fold(offered.clone(), |spec, (key, value)| spec.or(key, value)))
    }
}
