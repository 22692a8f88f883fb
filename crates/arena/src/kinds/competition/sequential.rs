//! An SPRT over a run's games, two at a time in the order in which they started. So short games
//! cannot sway it, and each opening counts with both colours.

use std::collections::VecDeque;

use plyground_game::{Fate, GameResult, Side};
use plyground_stats::Sprt;
use plyground_store::{GameFilter, GameId, GameRecord, RunId, Store, StoreError};

use crate::records::{SprtResult, Tally};

pub(super) struct SequentialTest {
    sprt: Sprt,
    tally: Tally,
    /// Each game that is not yet counted, the first engine's side in it, and its result.
    waiting: VecDeque<(GameId, Side, Option<GameResult>)>,
}

impl SprtResult {
    pub async fn of_run(store: &Store, run: RunId, sprt: Sprt) -> Result<SprtResult, StoreError> {
        Ok(SequentialTest::load(store, run, sprt).await?.result())
    }
}

impl SequentialTest {
    pub(super) async fn load(
        store: &Store,
        run: RunId,
        sprt: Sprt,
    ) -> Result<SequentialTest, StoreError> {
        let mut test = SequentialTest { sprt, tally: Tally::default(), waiting: VecDeque::new() };
        let count = |game: &GameRecord| {
            test.start(game.id, game.seats.white.entrant < game.seats.black.entrant);
            if game.status.is_over() {
                test.finish(game.id, game.result);
            }
            Ok::<_, StoreError>(())
        };
        store.each_game(GameFilter::of_run(run), count).await?;
        Ok(test)
    }

    pub(super) fn start(&mut self, game: GameId, first_has_white: bool) {
        let side = if first_has_white { Side::White } else { Side::Black };
        self.waiting.push_back((game, side, None));
    }

    pub(super) fn finish(&mut self, game: GameId, result: GameResult) -> SprtResult {
        if let Some(waiting) = self.waiting.iter_mut().find(|waiting| waiting.0 == game) {
            waiting.2 = Some(result);
        }
        while self.waiting.iter().take(2).filter(|waiting| waiting.2.is_some()).count() == 2
            && self.sprt.accepted(self.tally.score).is_none()
        {
            for (_, side, result) in self.waiting.drain(..2) {
                self.tally.count(Fate::of(side, result.unwrap_or_default(), None), 1);
            }
        }
        self.result()
    }

    pub(super) fn under_way(&self) -> usize {
        self.waiting.iter().filter(|waiting| waiting.2.is_none()).count()
    }

    pub(super) fn result(&self) -> SprtResult {
        SprtResult {
            sprt: self.sprt,
            llr: self.sprt.log_likelihood_ratio(self.tally.score),
            bound: Sprt::bound(),
            accepted: self.sprt.accepted(self.tally.score),
            games: self.tally.score.games(),
        }
    }
}
