use std::time::Instant;

use async_trait::async_trait;
use plyground_engine::Bot;
use plyground_game::Game;
use plyground_llm::Gate;
use tokio_util::sync::CancellationToken;

use crate::{Player, Setback};

pub(crate) struct BotPlayer {
    pub(crate) bot: Bot,
    pub(crate) seed: u64,
}

#[async_trait]
impl Player for BotPlayer {
    async fn act(
        &mut self,
        game: &mut Game,
        _: &mut dyn Gate,
        _: &CancellationToken,
    ) -> Result<(), Setback> {
        let started = Instant::now();
        let chosen =
            self.bot.choose(game.position(), self.seed).expect("a game in play has a move");
        game.play(chosen, started.elapsed().as_millis() as u64);
        // A game between bots never waits, and would keep everything else off this thread.
        tokio::task::yield_now().await;
        Ok(())
    }
}
