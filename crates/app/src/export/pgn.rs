//! Games as PGN. They are fetched in batches, which are replayed on every core.

use std::io::Write;

use futures_util::{StreamExt, TryStreamExt, future};
use plyground_arena::{
    play::cores,
    records::{Analysis, bare_game, pgn_of},
};
use plyground_store::{GameFilter, GameRecord, GameStatus, PackedLog, Store};

use crate::{Error, Result};

const GAMES_PER_BATCH: usize = 50;
/// A model's log can be megabytes, so a batch with more tokens than this is read a game at a time.
const MOST_TOKENS_AT_ONCE: u64 = 1_000_000;

/// Writes the games that have begun, and returns how many.
pub(super) async fn write(
    store: &Store,
    filter: GameFilter,
    out: &mut impl Write,
) -> Result<usize> {
    let begun = |game: &GameRecord| future::ready(game.status != GameStatus::Queued);
    let batches = store.stream_games(filter).try_filter(begun).try_chunks(GAMES_PER_BATCH);
    let texts =
        batches.map(async |games| texts_of(store, games.map_err(|failure| failure.1)?).await);
    let mut texts = std::pin::pin!(texts.buffered(2 * cores()));
    let mut written = 0;
    while let Some(batch) = texts.try_next().await? {
        batch.iter().try_for_each(|text| out.write_all(text.as_bytes()))?;
        written += batch.len();
    }
    Ok(written)
}

async fn texts_of(store: &Store, games: Vec<GameRecord>) -> Result<Vec<String>> {
    let tokens: u64 = games.iter().map(|game| game.totals().usage.output_tokens).sum();
    let analysed = store.analysed_among(games.iter().map(|game| game.id)).await?;
    let mut texts = Vec::new();
    for some in games.chunks(if tokens > MOST_TOKENS_AT_ONCE { 1 } else { GAMES_PER_BATCH }) {
        let logs = store.packed_logs(&Vec::from_iter(some.iter().map(|game| game.id))).await?;
        let mut stored = Vec::new();
        for (game, log) in some.iter().zip(logs) {
            let analysis =
                if analysed.contains(&game.id) { store.analysis(game.id).await? } else { None };
            stored.push((game.clone(), log, analysis));
        }
        let replay = move || stored.into_iter().map(text_of).collect::<Result<Vec<_>>>();
        texts.extend(tokio::task::spawn_blocking(replay).await.map_err(Error::broke)??);
    }
    Ok(texts)
}

fn text_of((record, log, analysis): (GameRecord, PackedLog, Option<Analysis>)) -> Result<String> {
    Ok(pgn_of(&record, &bare_game(&record, &log)?, analysis.as_ref()))
}
