//! The path that every playing command shares: from players and fixtures to a finished run.

use plyground_arena::{
    Arena, Cast, EarlierGames, Fixture, GameFiles, Outlook, Pause, Plan, Purpose, Run, RunEnd,
};
use plyground_game::PauseCause;
use plyground_llm::Client;
use plyground_players::{Entrant, PlayerConfig};
use plyground_store::{GameFilter, RunId, Store};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{
    app::App,
    error::{Error, Result},
    flags::{ModelFlags, PlayFlags, RunFlags},
    interrupt,
    keys::Keys,
    naming, show,
    watcher::Watcher,
};

pub(crate) struct NewRun<'a> {
    pub(crate) command: &'static str,
    pub(crate) players: Vec<PlayerConfig>,
    pub(crate) fixtures: Vec<Fixture>,
    pub(crate) purpose: Purpose,
    pub(crate) files: Option<GameFiles>,
    pub(crate) play: &'a PlayFlags,
    pub(crate) models: &'a ModelFlags,
}

/// A run that has stopped. Its results are worth showing even if `problem` is set.
pub(crate) struct Played {
    pub(crate) id: RunId,
    pub(crate) problem: Option<Error>,
    pub(crate) is_out_of_budget: bool,
}

/// A new run whose players are ready.
pub(crate) struct Launch<'a> {
    pub(crate) plan: Plan,
    pub(crate) cast: Cast,
    /// For a rating, only a guess at the games.
    pub(crate) fixtures: Vec<Fixture>,
    pub(crate) reused: Option<EarlierGames>,
    command: &'static str,
    flags: &'a RunFlags,
    stop: CancellationToken,
}

/// Plays a new run and shows its results, or with `--dry-run` only its plan.
pub(crate) async fn start(app: &App, new: NewRun<'_>) -> Result {
    Launch::prepare(app, new).await?.start(app).await
}

impl<'a> Launch<'a> {
    pub(crate) async fn prepare(app: &App, new: NewRun<'a>) -> Result<Launch<'a>> {
        let NewRun { command, mut players, fixtures, purpose, files, play, models } = new;
        let keys = checked_keys(app, &players, models, &play.run)?;
        let stop = interrupt::listen(app.command_line("resume"))?;
        if files.is_some() {
            app.log_file.hold();
        }
        equip(app, &mut players).await?;
        let plan = Plan { files, ..play.plan(&app.settings, &players, purpose) };
        let cast = cast(players, &plan, keys.as_ref())?;
        Ok(Launch { plan, cast, fixtures, reused: None, command, flags: &play.run, stop })
    }

    pub(crate) async fn start(self, app: &App) -> Result {
        let Launch { plan, cast, mut fixtures, reused, command, flags, stop } = self;
        if flags.dry_run {
            return show::dry_run(app, &plan, &cast, &fixtures).await;
        }
        let store = app.store().await?;
        if plan.caps().run.or(plan.caps().day).is_some() {
            show::warn_if_underfunded(&Outlook::of(store, &plan, &cast, &fixtures).await?);
        }
        if plan.rating().is_some() {
            fixtures.clear();
        }
        let create = async |arena: &Arena| {
            let run = arena.create(command, plan, cast, fixtures).await?;
            if let Some(reused) = reused {
                reused.reuse_in(store, run.id()).await?;
            }
            Ok(run)
        };
        carry_out(app, create, flags, &stop).await
    }
}

/// The keys, once every model is known to have its own. A dry run needs none.
pub(crate) fn checked_keys<'a>(
    app: &'a App,
    players: &[PlayerConfig],
    models: &ModelFlags,
    flags: &RunFlags,
) -> Result<Option<Keys<'a>>> {
    let keys = Keys::new(&app.settings, models, players)?;
    if flags.dry_run {
        return Ok(None);
    }
    for config in players.iter().filter_map(PlayerConfig::as_model) {
        keys.find(config).map_err(Error::BadInput)?;
    }
    Ok(Some(keys))
}

/// Completes each model from the catalogue, and gives each a name of its own.
pub(crate) async fn equip(app: &App, players: &mut [PlayerConfig]) -> Result {
    let catalogue = app.catalogue().await?;
    for player in &mut *players {
        if let PlayerConfig::Model(config) = player {
            catalogue.equip(config).await?;
        }
    }
    naming::name_models_apart(players);
    naming::warn_of_namesakes(app.store().await?, players).await
}

/// Refuses players with which the plan's budgets could not be kept.
pub(crate) fn cast(
    players: Vec<PlayerConfig>,
    plan: &Plan,
    keys: Option<&Keys<'_>>,
) -> Result<Cast> {
    let cast = Cast::new(players, plan, &|config| keys.map_or(Ok(None), |keys| keys.find(config)))?;
    cast.check_caps(&plan.caps())?;
    Ok(cast)
}

/// Takes up a run, sees it through and shows its results.
pub(crate) async fn carry_out(
    app: &App,
    take_up: impl AsyncFnOnce(&Arena) -> Result<Run>,
    flags: &RunFlags,
    stop: &CancellationToken,
) -> Result {
    let arena = app.arena().await?;
    let played = match take_up(&arena).await {
        Ok(run) => play(app, &arena, run, flags, stop).await,
        Err(error) => Err(error),
    };
    let left = arena.leave().await;
    let played = played?;
    interrupt::work_is_saved();
    show::results(app, std::slice::from_ref(&played)).await?;
    played.problem.map_or(left.map_err(Error::from), Err)
}

/// Plays a run until it stops, showing its progress and writing its files.
pub(crate) async fn play(
    app: &App,
    arena: &Arena,
    run: Run,
    flags: &RunFlags,
    stop: &CancellationToken,
) -> Result<Played> {
    let (store, id) = (app.store().await?, run.id());
    let resume = app.command_line(&format!("resume {id}"));
    let purpose = run.plan().purpose.clone();
    let cast = run.cast().clone();
    let watcher = Watcher::new(app, arena, id, run.plan(), flags).await?;
    let (sender, updates) = mpsc::unbounded_channel();
    let (end, problem) = tokio::join!(run.play(sender, stop), watcher.watch(updates));

    let end = end.map_err(|error| {
        Error::Failed(format!("{error}; once that is mended, continue with: {resume}"))
    })?;
    let clients = || cast.entrants().iter().filter_map(Entrant::client);
    // The settings are part of the run, so it could never be resumed.
    if let RunEnd::Paused(pause) = &end
        && clients().any(Client::refuses_settings)
    {
        return Err(Error::BadInput(match store.discard_run(id).await? {
            true => format!("{}. Nothing was played.", pause.reason),
            false => format!(
                "{}. Drop this run with: {}",
                pause.reason,
                app.command_line(&format!("cancel {id}"))
            ),
        }));
    }
    let is_out_of_budget = matches!(&end, RunEnd::Paused(pause) if pause.is_out_of_budget());
    let problem = match end {
        RunEnd::Finished => problem,
        RunEnd::Failed(reason) => Some(Error::Failed(reason)),
        // A budget is one of the things that a rating is asked to stop at.
        RunEnd::Paused(pause) if matches!(purpose, Purpose::Rating(_)) && is_out_of_budget => {
            show::note(format!("Stopped: {}, and continue with: {resume}", pause.reason));
            None
        }
        // Nothing else ends it.
        RunEnd::Paused(pause) if purpose.is_endless() && pause.cause == PauseCause::Interrupted => {
            None
        }
        RunEnd::Paused(pause) => {
            let has_worked = clients().count() > 0 && clients().all(Client::has_worked);
            Some(unfinished(store, id, &purpose, pause, has_worked, &resume).await?)
        }
    };
    Ok(Played { id, problem, is_out_of_budget })
}

async fn unfinished(
    store: &Store,
    id: RunId,
    purpose: &Purpose,
    pause: Pause,
    has_worked: bool,
    resume: &str,
) -> Result<Error> {
    let summary = store.run_summary(id).await?;
    let games = store.games(&GameFilter::unfinished_in(id)).await?;
    let left = match purpose {
        Purpose::Match => format!(" Games left: {} of {}.", games.len(), summary.games),
        _ => String::new(),
    };
    let stop = if pause.reason.ends_with('?') { "" } else { "." };
    let message = format!("{}{stop}{left} Continue with: {resume}", pause.reason);
    let never_worked = pause.cause == PauseCause::Setup
        && !has_worked
        && summary.finished == 0
        && (summary.games > 0 || summary.totals.usage.output_tokens == 0)
        && games.iter().all(|game| game.plies as usize <= game.setup.opening.len() + 1);
    Ok(match never_worked {
        true => Error::BadInput(format!("{message} (or drop the run with `cancel {id}`)")),
        false => Error::Failed(message),
    })
}
