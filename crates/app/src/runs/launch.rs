//! The path that every run shares: from its players to its report.

use plyground_arena::{
    ArenaError,
    catalogue::Equipped,
    kinds,
    kinds::{EarlierGames, GameSource, Kind, Outlook, Run},
    play::{Arena, Cast, Pause, RunEnd},
    problem::command,
    records::{Fixture, GameFiles, Plan, RunKind},
    words,
};
use plyground_game::PauseCause;
use plyground_players::{Entrant, PlayerConfig};
use plyground_store::{GameFilter, RunId, Store};

use super::{DryRun, Live, Observer, Outcome, OutlookView, Played, RunOptions, naming, observe};
use crate::{App, Error, Result, Work, keys::Keys, tag::Tag};

/// A run as its command describes it.
pub(crate) struct NewRun<'a> {
    pub(crate) kind: RunKind<'a>,
    pub(crate) players: Vec<PlayerConfig>,
    /// Its games. For a run that chooses its own, a guess at them.
    pub(crate) fixtures: Vec<Fixture>,
    pub(crate) files: Option<GameFiles>,
}

/// A new run whose players are ready.
pub(crate) struct Launch<'a> {
    kind: RunKind<'a>,
    pub(crate) plan: Plan,
    pub(crate) cast: Cast,
    pub(crate) fixtures: Vec<Fixture>,
    /// The games of earlier runs that count in this one.
    pub(super) reused: Option<EarlierGames>,
}

/// A run that has stopped, before its report is made.
pub(super) struct Stopped {
    pub(super) run: RunId,
    pub(super) pause: Option<Pause>,
    pub(super) problem: Option<Error>,
}

impl App {
    /// Plays a new run, or under a dry run only plans it.
    pub(super) async fn start(
        &self,
        new: NewRun<'_>,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        self.launch(self.prepare(new, options).await?, options, observer).await
    }

    /// Checks a run's keys and budgets, and equips its players. Nothing is stored or spent.
    pub(crate) async fn prepare<'a>(
        &self,
        new: NewRun<'a>,
        options: &RunOptions,
    ) -> Result<Launch<'a>> {
        let NewRun { kind, players, fixtures, files } = new;
        let keys = self.keys(&players, options)?;
        let players = self.equip(players).await?;
        let plan =
            Plan { files, ..options.plan(&self.settings, &Equipped::configs(&players), kind) };
        let cast = cast(kind, &players, &plan, keys.as_ref())?;
        Ok(Launch { kind, plan, cast, fixtures, reused: None })
    }

    pub(super) async fn launch(
        &self,
        launch: Launch<'_>,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        let Launch { kind, plan, cast, mut fixtures, reused } = launch;
        let store = self.store().await?;
        if options.dry_run {
            return Ok(DryRun::of_games(store, &plan, &cast, &fixtures).await?.into());
        }
        cast.check_variant(options.variant()).await?;
        if plan.caps().run.or(plan.caps().day).is_some() {
            OutlookView::from(Outlook::of(store, &plan, &cast, &fixtures).await?)
                .warn_if_underfunded();
        }
        if kinds::of(kind).games() != GameSource::Fixed {
            fixtures.clear();
        }
        let create = async |arena: &Arena| {
            let run = arena.create_of(kind, plan, cast, fixtures).await?;
            if let Some(reused) = reused {
                reused.reuse_in(store, run.id()).await?;
            }
            Ok(run)
        };
        self.carry_out(create, options, observer).await
    }

    /// The keys, once every model is known to have its own. A dry run needs none.
    pub(super) fn keys(
        &self,
        players: &[PlayerConfig],
        options: &RunOptions,
    ) -> Result<Option<Keys<'_>>> {
        let keys = Keys::new(&self.settings, &options.credentials, players)?;
        if options.dry_run { Ok(None) } else { keys.check(players).map(|()| Some(keys)) }
    }

    /// Completes each model from the catalogue, and gives each a name of its own.
    pub(crate) fn equip<'a>(&'a self, players: Vec<PlayerConfig>) -> Work<'a, Vec<Equipped>> {
        Box::pin(async move {
            let catalogue = self.catalogue().await?;
            let mut equipped = Vec::new();
            for player in players {
                equipped.push(catalogue.equipped(player).await?);
            }
            naming::name_models_apart(&mut equipped);
            naming::warn_of_namesakes(self.store().await?, &equipped).await?;
            Ok(equipped)
        })
    }

    /// Takes up one run, sees it through and reports on it.
    pub(super) async fn carry_out(
        &self,
        take_up: impl AsyncFnOnce(&Arena) -> Result<Run>,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        let arena = self.join().await?;
        let stopped = async {
            let run = take_up(&arena).await?;
            self.tag(run.id(), options).await?;
            self.see_through(&arena, run, observer).await
        };
        let stopped = stopped.await;
        let left = arena.leave().await;
        let mut stopped = stopped?;
        stopped.problem = stopped.problem.or(left.err().map(Error::from));
        observer.work_is_saved();
        Ok(Outcome::Played(self.report_on(vec![stopped]).await?))
    }

    /// Gives a run the tags of `options`.
    pub(crate) async fn tag(&self, run: RunId, options: &RunOptions) -> Result {
        Ok(self.store().await?.add_tags(run, &Tag::texts(&options.tags)).await?)
    }

    /// Plays a run until it stops, and says what that stop means.
    pub(super) fn see_through<'a>(
        &'a self,
        arena: &'a Arena,
        run: Run,
        observer: &'a dyn Observer,
    ) -> Work<'a, Stopped> {
        Box::pin(async move {
            let store = self.store().await?;
            let id = run.id();
            let stored = run.stored().clone();
            let cast = run.cast().clone();
            let has_person = cast.entrants().iter().any(|entrant| entrant.config().is_person());
            let live = Live::new(arena, store, &stored, run.summary(), has_person);
            let stop = observer.stop();
            let play = async |updates| arena.play_patiently(run, updates, &stop).await;
            let (end, unwritten) = observe(live, &stored, observer, play).await;

            let resume = || command(format!("resume {id}"));
            let mended = |error: ArenaError| {
                Error::failed(
                    error.to_string(),
                    words!["once that is mended, continue with: ", resume()],
                )
            };
            let pause = match end.map_err(mended)? {
                RunEnd::Finished => {
                    return Ok(Stopped { run: id, pause: None, problem: unwritten });
                }
                RunEnd::Failed(reason) => {
                    return Ok(Stopped {
                        run: id,
                        pause: None,
                        problem: Some(Error::broke(reason)),
                    });
                }
                RunEnd::Paused(pause) => pause,
            };
            let clients: Vec<_> = cast.entrants().iter().filter_map(Entrant::client).collect();
            // The settings are part of the run, so it could never be resumed.
            if clients.iter().any(|client| client.refuses_settings()) {
                let sequel = match store.discard_run(id).await? {
                    true => words!["Nothing was played."],
                    false => words!["Drop this run with: ", command(format!("cancel {id}"))],
                };
                return Err(Error::BadInput(pause.problem().clone().then(sequel)));
            }
            let kind = kinds::of(stored.kind());
            let problem = if kind.stops_at(&pause) {
                if pause.is_out_of_budget() {
                    observer.note(words![
                        "Stopped: ",
                        pause.problem().words(),
                        ", and continue with: ",
                        resume()
                    ]);
                }
                None
            } else {
                let has_worked =
                    !clients.is_empty() && clients.iter().all(|client| client.has_worked());
                Some(unfinished(store, id, kind, &pause, has_worked).await?)
            };
            Ok(Stopped { run: id, pause: Some(pause), problem })
        })
    }

    pub(super) async fn report_on(&self, runs: Vec<Stopped>) -> Result<Played> {
        let store = self.store().await?;
        let mut played = Played::default();
        for Stopped { run, pause, problem } in runs {
            let stored = self.find_run(run).await?;
            let report = kinds::of(stored.kind()).report(store, &stored, pause.as_ref()).await?;
            played.problems.extend(report.failure().map(Error::Failed).or(problem));
            played.reports.push((run, report));
        }
        Ok(played)
    }
}

/// Brings players to life, with no keys under a dry run.
pub(super) fn cast(
    kind: RunKind<'_>,
    players: &[Equipped],
    plan: &Plan,
    keys: Option<&Keys<'_>>,
) -> Result<Cast> {
    kinds::of(kind)
        .cast(players, plan, &|config| keys.map_or(Ok(None), |keys| keys.lookup()(config)))
}

/// The error of a run that is paused. One that never got going was given bad input.
async fn unfinished(
    store: &Store,
    id: RunId,
    kind: &dyn Kind,
    pause: &Pause,
    has_worked: bool,
) -> Result<Error> {
    let summary = store.run_summary(id).await?;
    let games = store.games(&GameFilter::unfinished_in(id)).await?;
    let left = match kind.games() {
        GameSource::Fixed => format!("Games left: {} of {}. ", games.len(), summary.games),
        _ => String::new(),
    };
    let go_on = words![left, "Continue with: ", command(format!("resume {id}"))];
    let never_worked = pause.cause == PauseCause::Setup
        && !has_worked
        && summary.finished == 0
        && (summary.games > 0 || summary.totals.usage.output_tokens == 0)
        && games.iter().all(|game| game.plies as usize <= game.setup.opening.len() + 1);
    let problem = pause.problem().clone();
    Ok(match never_worked {
        true => {
            Error::BadInput(problem.then(words![go_on, " (or drop the run with `cancel {id}`)"]))
        }
        false => Error::Failed(problem.then(go_on)),
    })
}
