//! From a description of a tournament to a run in the queue, once or on a schedule.

use plyground_engine::{Ladder, RungPlayer};
use plyground_players::PlayerConfig;
use plyground_store::{
    Amendment, Entry, NewEntrant, RunId, RunStatus, Schedule, Store, StoreError,
};
use serde::{Deserialize, Serialize};

use super::{Recruiter, Tournament, TournamentPlan};
use crate::{
    ArenaError,
    play::{Arena, stored_form},
    problem::{Problem, setting},
    queue::Cron,
    records::{Format, Plan, timestamp},
    words,
};

/// Only a run's own budget pauses it for longer than this.
const YEAR_MS: i64 = 365 * 86_400_000;

/// All that it takes to start a tournament, now or at each time of a schedule.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Blueprint {
    pub plan: Plan,
    /// The players that the user named. The filter adds more each time that it starts.
    pub players: Vec<PlayerConfig>,
}

impl Blueprint {
    pub const COMMAND: &str = TournamentPlan::COMMAND;

    /// The named players, and then those that pass the filter today.
    pub async fn field(&self, recruiter: &Recruiter) -> Result<Vec<PlayerConfig>, ArenaError> {
        let rules = self.rules()?;
        let mut ids: Vec<_> =
            recruiter.candidates(rules).await?.into_iter().map(|entry| entry.listing.id).collect();
        ids.retain(|id| {
            self.players.iter().filter_map(PlayerConfig::as_model).all(|named| named.id() != *id)
        });
        Ok([self.players.clone(), recruiter.recruit(ids, rules).await?].concat())
    }

    /// Puts it in the queue with its first games. `None` if the name is taken.
    pub async fn queue(
        &self,
        store: &Store,
        name: &str,
        field: &[PlayerConfig],
    ) -> Result<Option<RunId>, ArenaError> {
        let rules = self.rules()?;
        rules.check_size(field.len()).map_err(ArenaError::Setup)?;
        let entry = |at| if at < self.players.len() { Entry::Named } else { Entry::Filter };
        let members = field
            .iter()
            .enumerate()
            .map(|(at, player)| (stored_form(player), entry(at), rules.own_era()));
        let start =
            Amendment { entrants: members.chain(rules.rungs()).collect(), ..Amendment::default() };
        let plan = serde_json::to_value(&self.plan).map_err(StoreError::from)?;
        let Some(id) = store.queue_run(name, Blueprint::COMMAND, &plan, start).await? else {
            return Ok(None);
        };
        // A worker would do this too, but the user should see the games at once.
        if let Some(run) = store.run(id).await?
            && let Some(tournament) = Tournament::load(store, run).await?
        {
            tournament.advance(store, 0, &[]).await?;
        }
        Ok(Some(id))
    }

    /// Stores it as a schedule. Returns when it will first start, or `None` if the name is taken.
    pub async fn schedule(
        &self,
        store: &Store,
        name: &str,
        cron: &Cron,
    ) -> Result<Option<i64>, StoreError> {
        let next_at = cron.next_after(store.now().await?).unwrap_or(i64::MAX);
        let blueprint = serde_json::to_value(self)?;
        let schedule =
            Schedule { name: name.to_owned(), cron: cron.to_string(), blueprint, next_at };
        Ok(store.add_schedule(schedule).await?.then_some(next_at))
    }

    /// Starts the scheduled tournaments whose time has come. An edition is named by that time, and
    /// names are unique, so it starts once however many workers try.
    pub(crate) async fn start_due(arena: &Arena, recruiter: &Recruiter) -> Result<(), StoreError> {
        let store = &arena.store;
        let now = store.now().await?;
        for schedule in store.schedules().await?.iter().filter(|schedule| schedule.next_at <= now) {
            let name = format!(
                "{}@{}",
                schedule.name,
                timestamp(schedule.next_at).strftime("%Y%m%d-%H%M%S")
            );
            match Blueprint::start_edition(arena, recruiter, schedule, &name).await {
                Ok(Some(run)) => tracing::info!(run = run.0, "{name} has started"),
                Ok(None) => {}
                Err(ArenaError::Setup(problem)) => tracing::warn!("{name} is skipped: {problem}"),
                Err(ArenaError::Store(error)) => return Err(error),
            }
            let next_at = schedule.cron.parse::<Cron>().ok().and_then(|cron| cron.next_after(now));
            store.move_schedule(schedule, next_at.unwrap_or(i64::MAX)).await?;
        }
        Ok(())
    }

    async fn start_edition(
        arena: &Arena,
        recruiter: &Recruiter,
        schedule: &Schedule,
        name: &str,
    ) -> Result<Option<RunId>, ArenaError> {
        let is_unfinished_edition = |run: &plyground_store::RunRecord| {
            let other = run
                .name
                .as_deref()
                .filter(|other| *other != name && run.status != RunStatus::Finished);
            other
                .and_then(|other| other.split_once('@'))
                .is_some_and(|(series, _)| series == schedule.name)
        };
        let store = &arena.store;
        for last in store.queued_runs().await?.into_iter().filter(is_unfinished_edition) {
            let is_out_of_budget =
                last.pause.is_some_and(|(_, until)| until > schedule.next_at + YEAR_MS);
            if !is_out_of_budget {
                return Err(ArenaError::Setup("the last edition is not over".to_owned()));
            }
            tracing::warn!(
                run = last.id.0,
                "run {} has spent its budget, and gives way to {name}",
                last.id
            );
            arena.stop_tournament(last.id).await?;
        }
        let mut blueprint: Blueprint =
            serde_json::from_value(schedule.blueprint.clone()).map_err(StoreError::from)?;
        blueprint.plan.seed = blueprint.plan.seed.wrapping_add_signed(schedule.next_at / 1_000);
        blueprint.players.iter_mut().for_each(bring_up_to_date);
        blueprint.queue(store, name, &blueprint.field(recruiter).await?).await
    }

    fn rules(&self) -> Result<&TournamentPlan, StoreError> {
        self.plan
            .tournament()
            .ok_or_else(|| StoreError::Damaged("a tournament has no rules".to_owned()))
    }
}

impl TournamentPlan {
    /// How many games a field of this size plays. `None` for a pool with no limit.
    pub fn games_of(&self, players: usize) -> Option<usize> {
        let pairs = self.format.system().pairs(self, players);
        Some(pairs * self.games_per_pair? as usize)
    }

    /// [`TournamentPlan::misfit`] as one text.
    pub fn check_size(&self, players: usize) -> Result<(), String> {
        self.misfit(players).map_or(Ok(()), |problem| Err(problem.to_string()))
    }

    /// Why a field of this size cannot play it, if it cannot.
    pub fn misfit(&self, players: usize) -> Option<Problem> {
        const MOST_GAMES: usize = 100_000;
        match self.format {
            Format::Pool if players > 0 || self.filter.is_some() => None,
            _ if players < 2 => {
                Some(
                    Problem::new(format!("it needs two players, and has {players}"))
                        .advise(words!["add ", setting("player"), ", or widen the filter"]),
                )
            }
            _ if self.games_of(players) > Some(MOST_GAMES) => Some(
                Problem::new(format!("it would have over {MOST_GAMES} games"))
                    .advise("narrow the field, or make it a Swiss or a pool"),
            ),
            format => format.system().misfit(self, players),
        }
    }

    /// A pool's anchors. They are bots, so that every worker can play them.
    pub(super) fn rungs(&self) -> impl Iterator<Item = (NewEntrant, Entry, u32)> {
        let bots =
            Ladder::shipped().rungs.iter().filter(|rung| matches!(rung.player, RungPlayer::Bot(_)));
        let bots = bots
            .filter(|_| self.format == Format::Pool)
            .filter_map(|rung| PlayerConfig::of_rung(rung, None));
        bots.map(|bot| (stored_form(&bot), Entry::Ladder, self.own_era()))
    }
}

/// Makes a model play under this release's version of its protocol.
pub(super) fn bring_up_to_date(player: &mut PlayerConfig) {
    if let PlayerConfig::Model(config) = player {
        config.version = config.protocol.version();
    }
}
