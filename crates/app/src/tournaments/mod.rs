//! Creating, playing, reading and ending tournaments.

mod create;
mod demo;
mod field;

pub use create::{Created, TournamentOptions};
pub use field::{Field, FieldEntry};
use plyground_arena::{
    catalogue::Equipped,
    kinds::{Extension, RunReport, TournamentOverview, TournamentReport},
    problem::{Problem, command},
    queue::{Shift, Tournament},
    records::{Format, RunKind, StoredRun, timestamp},
    words,
};
use plyground_players::{ModelDefaults, did_you_mean};
use plyground_store::{RunId, RunStatus, Schedule, Store};
use serde::Serialize;

use crate::{
    App, Error, Result,
    keys::Keys,
    runs::{Live, Observer, Outcome, Played, Resumption, RunOptions, observe},
    worker::Shutdown,
};

/// Every tournament and schedule.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Tournaments {
    pub tournaments: Vec<TournamentOverview>,
    pub schedules: Vec<ScheduleView>,
}

/// A tournament that starts anew at set times.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ScheduleView {
    pub name: String,
    pub cron: String,
    pub next_at: String,
}

/// The unfinished games that a tournament lost when it was stopped, or a player was withdrawn.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Curtailed {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withdrawn: Option<String>,
    pub cancelled: usize,
}

impl App {
    pub async fn tournaments(&self) -> Result<Tournaments> {
        let store = self.store().await?;
        let mut tournaments = Vec::new();
        for run in tournament_runs(store).await? {
            if let Some(tournament) = Tournament::of(store, run).await? {
                tournaments.push(TournamentOverview::of(store, &tournament).await?);
            }
        }
        let view = |Schedule { name, cron, next_at, .. }| ScheduleView {
            name,
            cron,
            next_at: timestamp(next_at).to_string(),
        };
        Ok(Tournaments {
            tournaments,
            schedules: store.schedules().await?.into_iter().map(view).collect(),
        })
    }

    /// A tournament's table, in one era or by default the current one.
    pub async fn standings(&self, name: &str, era: Option<u32>) -> Result<TournamentReport> {
        let tournament = self.find_tournament(name).await?;
        let report = TournamentReport::of(self.store().await?, &tournament, era).await?;
        let eras = &report.standings.eras;
        match era.filter(|era| !eras.contains(era)) {
            Some(era) => Err(Error::bad_input(
                format!("it has no era {era}"),
                format!("choose from {eras:?}"),
            )),
            None => Ok(report),
        }
    }

    /// Works on one tournament, beside any workers. What `options` change holds for them too.
    pub async fn play_tournament(
        &self,
        name: &str,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        let tournament = self.find_tournament(name).await?;
        let id = tournament.run.id;
        let is_due = tournament.run.status != RunStatus::Finished && !options.dry_run;
        let shift =
            if is_due { self.work_on(id, options, observer).await? } else { Shift::default() };

        let name = tournament.run.name.as_deref().unwrap_or_default();
        let report = self.standings(name, None).await?;
        let is_cut_short = is_due
            && report.overview.status != RunStatus::Finished
            && report.overview.format != Format::Pool;
        let why = shift
            .unfinished
            .first()
            .map(|(_, why)| why.as_str())
            .or(is_cut_short.then_some("interrupted"));
        let again = words!["Continue with: ", command(format!("tournament run {name}"))];
        Ok(Outcome::Played(Played {
            reports: vec![(id, RunReport::Tournament(Box::new(report)))],
            problems: why
                .map(|why| Error::Failed(Problem::read(why).then(again)))
                .into_iter()
                .collect(),
        }))
    }

    /// Ends a tournament, or a schedule.
    pub async fn stop_tournament(&self, name: &str) -> Result<Curtailed> {
        let was_scheduled = self.store().await?.remove_schedule(name).await?;
        let cancelled = match self.find_tournament(name).await {
            Err(Error::BadInput(_)) if was_scheduled => 0,
            found => {
                let run = found?.run.id;
                self.with_arena(async |arena| Ok(arena.stop_tournament(run).await?)).await?
            }
        };
        Ok(Curtailed { name: name.to_owned(), withdrawn: None, cancelled })
    }

    /// Takes a player out of a tournament. Its results stand.
    pub async fn withdraw(&self, name: &str, player: &str) -> Result<Curtailed> {
        let tournament = self.find_tournament(name).await?;
        if tournament.run.status == RunStatus::Finished {
            return Err(Error::refused(format!("{name} is over, so nobody can be withdrawn")));
        }
        // A bot goes by its own rating, not by the one that was asked for.
        let resolver = self.settings.resolver(ModelDefaults::default(), None)?;
        let bot = Some(player).filter(|typed| typed.starts_with("bot:"));
        let bot =
            bot.and_then(|typed| resolver.resolve(&typed.parse().ok()?).ok()).map(|bot| bot.name());
        let is_meant = |own: &str| own.eq_ignore_ascii_case(player) || Some(own) == bot.as_deref();
        let Some((id, withdrawn, _)) = tournament.players().find(|(_, own, _)| is_meant(own))
        else {
            let names: Vec<_> = tournament.players().map(|(_, name, _)| name).collect();
            return Err(Error::bad_input(
                format!("{name} has no player '{player}'"),
                did_you_mean(player, &names),
            ));
        };
        let run = tournament.run.id;
        let cancelled = self.with_arena(async |arena| Ok(arena.withdraw(run, id).await?)).await?;
        Ok(Curtailed { name: name.to_owned(), withdrawn: Some(withdrawn.to_owned()), cancelled })
    }

    async fn work_on(
        &self,
        id: RunId,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Shift> {
        let store = self.store().await?;
        let mut runs =
            [Resumption::load(store, self.find_run(id).await?, Extension::default()).await?];
        self.amend(&mut runs, options)?;
        self.tag(id, options).await?;
        let [Resumption { run, plan, players, .. }] = &runs;
        let players = Equipped::configs(players);
        let keys = Keys::new(&self.settings, &options.credentials, &players)?;
        let shutdown = Shutdown::at_once(observer.stop());
        self.with_arena(async |arena| {
            arena.revise(&run.record, plan, &players).await?;
            let stockfish = options.stockfish.clone();
            let work = async |updates| {
                self.play_out(arena, id, &keys, stockfish, updates, &shutdown).await
            };
            let live = Live::new(arena, store, run, store.run_summary(id).await?, false);
            observe(live, run, observer, work).await.0
        })
        .await
    }

    /// The tournament of this name. A schedule's name means its latest edition.
    async fn find_tournament(&self, name: &str) -> Result<Tournament> {
        let store = self.store().await?;
        let runs = tournament_runs(store).await?;
        let is_meant = |own: &str| {
            own == name || own.split_once('@').is_some_and(|(series, _)| series == name)
        };
        if let Some(run) = runs.iter().rfind(|run| run.record.name.as_deref().is_some_and(is_meant))
            && let Some(tournament) = Tournament::of(store, run.clone()).await?
        {
            return Ok(tournament);
        }
        let names: Vec<_> = runs.iter().filter_map(|run| run.record.name.as_ref()).collect();
        Err(match store.schedules().await?.iter().find(|schedule| schedule.name == name) {
            Some(Schedule { next_at, .. }) => Error::refused(format!(
                "'{name}' first starts at {}, if a worker is running",
                timestamp(*next_at)
            )),
            None if names.is_empty() => Error::bad_input(
                format!("there is no tournament '{name}' in {}", self.location),
                "create it first",
            ),
            None => Error::bad_input(
                format!("there is no tournament '{name}'"),
                did_you_mean(name, &names),
            ),
        })
    }
}

async fn tournament_runs(store: &Store) -> Result<Vec<StoredRun>> {
    let mut runs = StoredRun::all(store).await?;
    runs.retain(|run| matches!(run.kind(), RunKind::Tournament(_)));
    Ok(runs)
}
