//! Tournaments: runs that belong to the queue.
//!
//! Nobody is in charge of one. Any worker reads it, works out what it needs next, and offers that
//! as an amendment, which the store takes only if no other came first.

mod blueprint;
mod formats;
mod intake;
mod pairing;
mod recruiter;
mod standings;

use std::time::Duration;

use plyground_game::Setup;
use plyground_players::{ModelDefaults, PlayerConfig};
use plyground_store::{
    Amendment, Enrolment, EntrantId, Entry, PairRecord, RunId, RunRecord, Store, StoreError,
};
use serde::{Deserialize, Serialize};

use crate::{Arena, Plan, cast::stored_form};
pub use blueprint::Blueprint;
pub use formats::Format;
pub use recruiter::{FieldFilter, Recruiter};
pub use standings::{Placing, Standings};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TournamentPlan {
    pub format: Format,
    /// In all, with both colours. A pool may have no limit.
    pub games_per_pair: Option<u32>,
    /// Of a Swiss. `None` for enough to find a winner.
    pub rounds: Option<u32>,
    pub filter: Option<FieldFilter>,
    /// For the models that the filter lets in.
    pub defaults: ModelDefaults,
    pub setup: Setup,
    /// A game whose provider has failed for this long is unscored.
    pub give_up_after: Duration,
}

/// A tournament as it stood at one moment.
pub struct Tournament {
    pub run: RunRecord,
    pub plan: Plan,
    pub rules: TournamentPlan,
    /// Of every era.
    pub(crate) entrants: Vec<Participant>,
}

pub(crate) struct Participant {
    pub(crate) id: EntrantId,
    pub(crate) config: PlayerConfig,
    pub(crate) enrolment: Enrolment,
}

impl TournamentPlan {
    /// The era in which this release plays it.
    pub(crate) fn own_era(&self) -> u32 {
        self.defaults.protocol.map_or(1, |protocol| protocol.version().major)
    }
}

impl Tournament {
    /// `None` if the run is no tournament. What is read later is at least as new as its revision.
    pub async fn load(store: &Store, run: RunRecord) -> Result<Option<Tournament>, StoreError> {
        let plan = serde_json::from_value::<Option<Plan>>(run.plan.clone())?;
        let Some((rules, plan)) = plan.and_then(|plan| Some((plan.tournament()?.clone(), plan)))
        else {
            return Ok(None);
        };
        let participant = |enrolment: Enrolment| {
            let config = serde_json::from_value(enrolment.record.config.clone())?;
            Ok(Participant { id: enrolment.record.id, config, enrolment })
        };
        let entrants = store.enrolments(run.id).await?.into_iter().map(participant);
        Ok(Some(Tournament {
            entrants: entrants.collect::<Result<_, StoreError>>()?,
            run,
            plan,
            rules,
        }))
    }

    pub fn era(&self) -> u32 {
        self.entrants
            .iter()
            .map(|entrant| entrant.enrolment.era)
            .max()
            .unwrap_or(self.rules.own_era())
    }

    /// The names of those who compete in the current era, and whether each is withdrawn.
    pub fn players(&self) -> impl Iterator<Item = (EntrantId, &str, bool)> {
        let members = self.members(self.era()).into_iter();
        members.map(|member| {
            (member.id, member.enrolment.record.name.as_str(), member.enrolment.withdrawn.is_some())
        })
    }

    /// Those of an era who compete, which the ladder's rungs do not.
    pub(crate) fn members(&self, era: u32) -> Vec<&Participant> {
        self.of_era(era).filter(|entrant| entrant.enrolment.entry != Entry::Ladder).collect()
    }

    pub(crate) fn of_era(&self, era: u32) -> impl Iterator<Item = &Participant> {
        self.entrants.iter().filter(move |entrant| entrant.enrolment.era == era)
    }
}

impl Arena {
    /// Stores a tournament's changed plan and players, and makes whatever waited due at once.
    pub async fn revise(
        &self,
        run: &RunRecord,
        plan: &Plan,
        players: &[PlayerConfig],
    ) -> Result<(), StoreError> {
        let plan = serde_json::to_value(plan)?;
        let mut has_changed = plan != run.plan;
        for (stored, player) in
            self.store.entrants(run.id).await?.iter().zip(players.iter().map(stored_form))
        {
            if stored.config != player.config {
                self.store.update_entrant(stored.id, player).await?;
                has_changed = true;
            }
        }
        if has_changed {
            self.store.update_plan(run.id, &plan).await?;
        }
        self.store.wake_run(run.id).await
    }

    /// Ends a tournament. Returns how many unfinished games that cancelled.
    pub async fn stop_tournament(&self, run: RunId) -> Result<usize, StoreError> {
        self.insist(run, || Amendment { finishes: true, ..Amendment::default() }).await?;
        self.cancel_games(run, "the tournament was stopped", |_| true).await
    }

    /// Its results stand, and its unfinished games are cancelled: nobody gets a walkover.
    pub async fn withdraw(&self, run: RunId, player: EntrantId) -> Result<usize, StoreError> {
        let withdrawals = || vec![(player, Some("by the operator".to_owned()))];
        self.insist(run, || Amendment { withdrawals: withdrawals(), ..Amendment::default() })
            .await?;
        self.cancel_games(run, "a player was withdrawn", |game| game.side_of(player).is_some())
            .await
    }

    /// Makes an amendment that holds whatever else has changed, unless the run has finished.
    async fn insist(
        &self,
        run: RunId,
        amendment: impl Fn() -> Amendment,
    ) -> Result<(), StoreError> {
        while let Some(record) = self.store.run(run).await?
            && record.status != plyground_store::RunStatus::Finished
            && !self.store.amend(run, record.revision, amendment()).await?
        {}
        Ok(())
    }
}

/// Each record with its players' places among `entrants`, if both are there.
fn placed<'a>(
    records: &'a [PairRecord],
    entrants: &[&Participant],
) -> Vec<([usize; 2], &'a PairRecord)> {
    let place = |id| entrants.binary_search_by_key(&id, |entrant| entrant.id).ok();
    let with_places = |record: &'a PairRecord| {
        Some(([place(record.players.white)?, place(record.players.black)?], record))
    };
    records.iter().filter_map(with_places).collect()
}
