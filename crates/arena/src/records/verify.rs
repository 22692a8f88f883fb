//! Checks that a database is what its own logs say.

use futures_util::TryStreamExt;
use plyground_game::{BySide, Event, Game, Side};
use plyground_store::{GameFilter, GameRecord, GameStatus, Store, StoreError};
use serde::Serialize;

use super::{StoredEntrant, StoredRun};

/// What was checked, and what is wrong with it.
#[derive(Debug, Default, Serialize)]
pub struct Verification {
    pub games: u64,
    pub plies: u64,
    pub calls: u64,
    pub problems: Vec<String>,
}

/// Replays every game through the referee, rebuilds every call, and adds up every total. Games may
/// go on meanwhile.
pub async fn verify(store: &Store) -> Result<Verification, StoreError> {
    let problems = [store.check_file().await?, store.check_sums().await?].concat();
    let mut verification = Verification { problems, ..Verification::default() };
    let runs = store.runs().await?.into_iter().map(|run| StoredRun::decode(run).err());
    let entrants = store.all_entrants().await?;
    let entrants = entrants.iter().map(|entrant| StoredEntrant::decode(entrant).err());
    verification.problems.extend(runs.chain(entrants).flatten().map(|error| error.to_string()));
    let mut games = store.stream_games(GameFilter::default());
    while let Some(record) = games.try_next().await? {
        match verification.check(store, &record).await {
            Err(StoreError::Damaged(problem)) => {
                verification.problems.push(format!("game {}: {problem}", record.id));
            }
            checked => checked?,
        }
    }
    Ok(verification)
}

impl Verification {
    async fn check(&mut self, store: &Store, record: &GameRecord) -> Result<(), StoreError> {
        self.games += 1;
        let events: Vec<_> =
            store.events(record.id).await?.into_iter().map(|entry| entry.event).collect();
        let game = Game::audit(record.setup.clone(), &events).map_err(StoreError::Damaged)?;
        self.plies += u64::from(game.plies());
        // The log of any other game may have grown since its row was read.
        if record.status.is_over() {
            check_summary(record, &game).map_err(StoreError::Damaged)?;
        } else if game.plies() < record.plies {
            return Err(StoreError::Damaged(format!(
                "its log lacks some of its {} plies",
                record.plies
            )));
        }

        let replies = events.iter().filter_map(|event| match event {
            Event::Reply { reply, .. } => Some(reply.call),
            _ => None,
        });
        let mut replies = replies.peekable();
        if replies.peek().is_some() || record.totals().calls > 0 {
            for call in store.calls(record.id).await? {
                let call = call?;
                self.calls += 1;
                replies.next_if_eq(&call.id.0);
            }
        }
        let unpaid =
            |call| StoreError::Damaged(format!("call {call} is missing, or was used twice"));
        replies.next().map(unpaid).map_or(Ok(()), Err)
    }
}

fn check_summary(record: &GameRecord, game: &Game) -> Result<(), String> {
    let outcome = game.outcome().ok_or("its log has no end")?;
    let invalid_moves = BySide::from_fn(|side: Side| record.seats[side].invalid_moves);
    let is_scored = record.status == GameStatus::Finished;
    let checks = [
        ("result", record.result == outcome.result),
        (
            "ending",
            record.ending == Some(outcome.ending) && is_scored == outcome.ending.is_scored(),
        ),
        ("number of plies", record.plies == game.plies()),
        ("count of invalid moves", invalid_moves == game.invalid_moves()),
        ("luck", record.luck == game.luck_correction()),
    ];
    match checks.into_iter().find(|(_, agrees)| !agrees) {
        Some((what, _)) => Err(format!("its {what} is not that of its log")),
        None => Ok(()),
    }
}
