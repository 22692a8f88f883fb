use std::time::Instant;

use async_trait::async_trait;
use plyground_engine::{Bot, Choice};
use plyground_game::{Event, Game};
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
        let side = game.turn();
        let chosen = if game.setup().luck.is_some_and(|weight| weight.side == side) {
            let Choice { chosen, luck } = self.bot.choose_with_luck(game, self.seed);
            game.note(Event::Luck { side, millionths: (luck * 1e6).round() as i64 });
            chosen
        } else {
            game.puzzle_reply().unwrap_or_else(|| self.bot.choose(game, self.seed))
        };
        game.play(chosen, started.elapsed().as_millis() as u64);
        // A game between bots never waits, and would keep everything else off this thread.
        tokio::task::yield_now().await;
        Ok(())
    }
}
