//! What a worker does besides playing. It may wait for the network, so it runs beside the games.

use std::{collections::HashMap, convert::Infallible, time::Duration};

use plyground_store::{RunId, RunStatus, StoreError};

use crate::{
    play::Arena,
    queue::{Blueprint, Recruiter, Tournament},
};

const INTERVAL: Duration = Duration::from_secs(1);
/// A run is looked at again when the catalogue changes, and in any case after this long.
const LOOK_AGAIN_AFTER_MS: i64 = 3_600_000;

pub(super) struct Upkeep<'a> {
    arena: &'a Arena,
    recruiter: &'a Recruiter,
    only: Option<RunId>,
    /// When each run was last looked at, and how old the catalogue then was.
    seen: HashMap<RunId, (i64, Option<i64>)>,
}

impl<'a> Upkeep<'a> {
    pub(super) fn new(
        arena: &'a Arena,
        recruiter: &'a Recruiter,
        only: Option<RunId>,
    ) -> Upkeep<'a> {
        Upkeep { arena, recruiter, only, seen: HashMap::new() }
    }

    pub(super) async fn go_on(&mut self) -> Infallible {
        loop {
            tokio::time::sleep(INTERVAL).await;
            if let Err(error) = self.do_what_is_due().await {
                tracing::warn!("{error}");
            }
        }
    }

    pub(super) async fn do_what_is_due(&mut self) -> Result<(), StoreError> {
        let store = &self.arena.store;
        if self.only.is_none() {
            Blueprint::start_due(self.arena, self.recruiter).await?;
        }
        let now = store.now().await?;
        let fetched_at = self.recruiter.catalogue.fetched_at().await?;
        let runs = store.queued_runs().await?;
        self.seen.retain(|id, _| runs.iter().any(|run| run.id == *id));
        for run in runs {
            let is_fresh =
                |(at, of): &(i64, _)| now - at < LOOK_AGAIN_AFTER_MS && *of == fetched_at;
            if self.only.is_none_or(|only| only == run.id)
                && !self.seen.get(&run.id).is_some_and(is_fresh)
            {
                self.look_after(run.id).await?;
                self.seen.insert(run.id, (now, fetched_at));
            }
        }
        Ok(())
    }

    async fn look_after(&self, id: RunId) -> Result<(), StoreError> {
        let store = &self.arena.store;
        while let Some(run) = store.run(id).await?.filter(|run| run.status != RunStatus::Finished)
            && let Some(tournament) = Tournament::load(store, run).await?
        {
            if tournament.kind().is_challenge()
                && store.now().await? - tournament.run.created_at > LOOK_AGAIN_AFTER_MS
            {
                self.arena
                    .cancel_games(id, "no worker could seat its players", |game| {
                        game.started_at.is_none()
                    })
                    .await?;
            }
            if !tournament.open_era(self.arena).await? {
                tournament.retire_old_games(self.arena).await?;
                return tournament.take_in(self.arena, self.recruiter).await;
            }
        }
        Ok(())
    }
}
