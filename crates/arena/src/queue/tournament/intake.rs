//! A pool keeps its field, and its era, up to date.

use plyground_store::{Amendment, Entry, GameRecord, RunStatus, StoreError};

use super::{Recruiter, Tournament, TournamentEntrant, blueprint::bring_up_to_date};
use crate::{
    play::{Arena, stored_form},
    records::Format,
};

const DELISTED: &str = "it no longer passes the filter";

impl Tournament {
    /// If this release plays a newer era than the pool's, opens that. Returns whether it was due.
    pub(crate) async fn open_era(&self, arena: &Arena) -> Result<bool, StoreError> {
        let (old, new) = (self.era(), self.rules.own_era());
        if self.rules.format != Format::Pool || old >= new {
            return Ok(false);
        }
        let staying =
            self.members(old).into_iter().filter(|member| member.enrolment.withdrawn.is_none());
        let members = staying.map(|member| {
            let mut config = member.config.clone();
            bring_up_to_date(&mut config);
            (stored_form(&config), member.enrolment.entry, new)
        });
        let entrants = members.chain(self.rules.rungs()).collect();
        if arena
            .store
            .amend(self.run.id, self.run.revision, Amendment { entrants, ..Amendment::default() })
            .await?
        {
            tracing::info!(run = self.run.id.0, "era {new} is open");
        }
        Ok(true)
    }

    /// Games of an earlier era cannot be played by this release. One that an older worker has in
    /// hand is left to finish.
    pub(crate) async fn retire_old_games(&self, arena: &Arena) -> Result<(), StoreError> {
        let era = self.era();
        let is_old = |id| {
            self.entrants.iter().any(|entrant| entrant.id == id && entrant.enrolment.era < era)
        };
        if self.entrants.iter().any(|entrant| entrant.enrolment.era < era) {
            let is_left = |game: &GameRecord| {
                is_old(game.seats.white.entrant)
                    && game.status != plyground_store::GameStatus::Running
            };
            arena.cancel_games(self.run.id, "a new era began", is_left).await?;
        }
        Ok(())
    }

    /// Takes in the models that now pass the filter, and sets aside those that no longer do.
    pub(crate) async fn take_in(
        &self,
        arena: &Arena,
        recruiter: &Recruiter,
    ) -> Result<(), StoreError> {
        if self.rules.format != Format::Pool
            || self.rules.filter.is_none()
            || self.era() != self.rules.own_era()
        {
            return Ok(());
        }
        let passing: Vec<_> = recruiter
            .candidates(&self.rules)
            .await?
            .into_iter()
            .map(|entry| entry.listing.id)
            .collect();
        let id_of =
            |entrant: &TournamentEntrant| entrant.config.as_model().map(|config| config.id());
        // Whom the operator withdrew stays out in later eras too.
        let is_settled = |entrant: &&TournamentEntrant| {
            entrant.enrolment.era == self.era()
                || entrant.enrolment.withdrawn.as_ref().is_some_and(|why| why != DELISTED)
        };
        let known: Vec<_> = self.entrants.iter().filter(is_settled).filter_map(id_of).collect();
        let new = passing.iter().filter(|id| !known.contains(id)).cloned().collect();
        let recruits = recruiter.recruit(new, &self.rules).await?;

        // Fetching takes a while, and games are paired meanwhile. So the amendment is made afresh.
        while let Some(run) =
            arena.store.run(self.run.id).await?.filter(|run| run.status != RunStatus::Finished)
            && let Some(now) =
                Tournament::load(&arena.store, run).await?.filter(|now| now.era() == self.era())
        {
            let members = now.members(now.era());
            let change = |member: &&TournamentEntrant| {
                let passes = id_of(member).is_some_and(|id| passing.contains(&id));
                match (member.enrolment.entry, member.enrolment.withdrawn.as_deref(), passes) {
                    (Entry::Filter, None, false) => Some((member.id, Some(DELISTED.to_owned()))),
                    (Entry::Filter, Some(DELISTED), true) => Some((member.id, None)),
                    _ => None,
                }
            };
            let is_new = |recruit: &&plyground_players::PlayerConfig| {
                members
                    .iter()
                    .all(|member| id_of(member) != recruit.as_model().map(|config| config.id()))
            };
            let amendment = Amendment {
                entrants: recruits
                    .iter()
                    .filter(is_new)
                    .map(|recruit| (stored_form(recruit), Entry::Filter, now.era()))
                    .collect(),
                withdrawals: members.iter().filter_map(change).collect(),
                ..Amendment::default()
            };
            let entering = amendment.entrants.len();
            let changing = amendment.withdrawals.len();
            if entering + changing == 0 {
                break;
            } else if arena.store.amend(now.run.id, now.run.revision, amendment).await? {
                tracing::info!(
                    run = now.run.id.0,
                    "{entering} models enter, and {changing} leave or return"
                );
                break;
            }
        }
        Ok(())
    }
}
