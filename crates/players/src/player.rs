use async_trait::async_trait;
use plyground_game::Game;
use plyground_llm::{AskError, Gate};
use tokio_util::sync::CancellationToken;

/// Whoever sits in one seat of one game.
///
/// A player keeps nothing that the game's events do not say, so a new one can take over at any step.
#[async_trait]
pub trait Player: Send {
    /// Takes one step of its turn, through the referee: a move, an invalid attempt, a round of
    /// tool calls. It is called again for as long as it is still this seat's turn.
    async fn act(
        &mut self,
        game: &mut Game,
        gate: &mut dyn Gate,
        stop: &CancellationToken,
    ) -> Result<(), Setback>;
}

/// Something kept a player from acting, through no fault of its own.
#[derive(Debug, thiserror::Error)]
pub enum Setback {
    #[error(transparent)]
    Ask(#[from] AskError),
    /// An engine could not be started, or a template could not be filled in.
    #[error("{0}")]
    Setup(String),
}
