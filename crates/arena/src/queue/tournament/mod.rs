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

pub use blueprint::Blueprint;
use plyground_players::PlayerConfig;
use plyground_store::{
    Amendment, Enrolment, EntrantId, Entry, RunId, RunRecord, RunStatus, Store, StoreError,
};
pub use recruiter::Recruiter;
pub use standings::{Placing, Standings};

use crate::{
    play::{Arena, stored_form},
    records::{Crosstable, Pairing, Plan, RunKind, StoredEntrant, StoredRun, TournamentPlan},
};

/// A tournament as it stood at one moment.
pub struct Tournament {
    pub run: RunRecord,
    pub plan: Plan,
    pub rules: TournamentPlan,
    /// The entrants of every era.
    pub(crate) entrants: Vec<TournamentEntrant>,
}

/// An entrant, with its place in a tournament.
pub(crate) struct TournamentEntrant {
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
        Tournament::of(store, StoredRun::decode(run)?).await
    }

    /// The same, for a run that is already decoded.
    pub async fn of(store: &Store, run: StoredRun) -> Result<Option<Tournament>, StoreError> {
        let Some((rules, plan)) =
            run.plan.and_then(|plan| Some((plan.tournament()?.clone(), plan)))
        else {
            return Ok(None);
        };
        let entrant = |enrolment: Enrolment| {
            let config = StoredEntrant::decode(&enrolment.record)?.require_config()?;
            Ok(TournamentEntrant { id: enrolment.record.id, config, enrolment })
        };
        let entrants = store.enrolments(run.record.id).await?.into_iter().map(entrant);
        let entrants = entrants.collect::<Result<_, StoreError>>()?;
        Ok(Some(Tournament { run: run.record, plan, rules, entrants }))
    }

    pub fn kind(&self) -> RunKind<'_> {
        RunKind::of(&self.run.command, &self.plan.purpose)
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
    pub(crate) fn members(&self, era: u32) -> Vec<&TournamentEntrant> {
        self.of_era(era).filter(|entrant| entrant.enrolment.entry != Entry::Ladder).collect()
    }

    pub(crate) fn of_era(&self, era: u32) -> impl Iterator<Item = &TournamentEntrant> {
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

    /// Takes a player out. Its results stand, and its unfinished games are cancelled: nobody gets a walkover.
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
            && record.status != RunStatus::Finished
            && !self.store.amend(run, record.revision, amendment()).await?
        {}
        Ok(())
    }
}

/// Each pairing with its players' places among `entrants`, if both are there.
fn placed<'a>(
    crosstable: &'a Crosstable,
    entrants: &[&TournamentEntrant],
) -> Vec<([usize; 2], &'a Pairing)> {
    let place = |id| entrants.binary_search_by_key(&id, |entrant| entrant.id).ok();
    let with_places = |pairing: &'a Pairing| {
        Some(([place(pairing.players.white)?, place(pairing.players.black)?], pairing))
    };
    crosstable.pairings.iter().filter_map(with_places).collect()
}
