//! The analysis that a worker does beside its games.

use std::time::Duration;

use plyground_arena::analyser::Analyser;
use plyground_store::{GameFilter, GameId, Store};
use tokio_util::sync::CancellationToken;

/// The shortest and longest wait for a game to analyse. Finding that there is none reads them all, so it is done less and less often.
const ANALYSIS_POLLS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(60)];
/// A worker picks at random among this many of the newest, so that two seldom pick the same.
const GAMES_TO_PICK_FROM: usize = 32;

/// What a worker has analysed so far.
#[derive(Default)]
pub(crate) struct AnalysisLoop {
    pub(crate) games: u64,
    /// The games that could not be. They are passed over, so that one of them cannot hold up the rest.
    pub(crate) failed: Vec<GameId>,
}

impl AnalysisLoop {
    /// Analyses games until there is nothing left, and the worker `is_idle`.
    pub(crate) async fn go_on(
        &mut self,
        store: &Store,
        analyser: &Analyser,
        is_idle: &CancellationToken,
    ) {
        let [shortest, longest] = ANALYSIS_POLLS;
        let mut interval = shortest;
        let mut bell = store.bell();
        loop {
            let was_idle = is_idle.is_cancelled();
            let limit = Some((self.failed.len() + GAMES_TO_PICK_FROM) as u32);
            let newest = store
                .games(&GameFilter {
                    unanalysed: true,
                    newest: true,
                    limit,
                    ..GameFilter::default()
                })
                .await;
            let mut newest =
                newest.inspect_err(|error| tracing::warn!("{error}")).unwrap_or_default();
            newest.retain(|game| !self.failed.contains(&game.id));
            if newest.is_empty() && was_idle {
                return;
            } else if newest.is_empty() {
                // A person whose game has just ended is waiting for its review.
                let a_game_ends = async {
                    while let Ok(game) = bell.recv().await
                        && !store
                            .game(game)
                            .await
                            .is_ok_and(|game| game.is_some_and(|game| game.status.is_over()))
                    {
                    }
                };
                is_idle.run_until_cancelled(tokio::time::timeout(interval, a_game_ends)).await;
                interval = longest.min(interval * 5 / 4);
                continue;
            }
            let awaited = newest.iter().rfind(|game| game.person.is_some());
            let game = awaited.unwrap_or(&newest[rand::random_range(0..newest.len())]);
            interval = shortest;
            match analyser.analyse(game).await {
                Ok(_) => {
                    tracing::info!(run = game.run.0, game = game.id.0, "analysed game {}", game.id);
                    self.games += 1;
                }
                Err(error) => {
                    tracing::warn!(run = game.run.0, game = game.id.0, "{error}");
                    self.failed.push(game.id);
                }
            }
        }
    }
}
