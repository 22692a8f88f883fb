//! The path that every playing command shares: from players and fixtures to a finished run.

use std::time::Duration;

use plyground_arena::{Arena, Cast, Fixture, GameFiles, Pause, Plan, Purpose, Run, RunEnd, Update};
use plyground_game::PauseCause;
use plyground_players::{Identities, PlayerConfig};
use plyground_store::{GameFilter, GameId, RunId, Store};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{
    app::App,
    error::{Error, Result},
    files::RunFiles,
    flags::{ModelFlags, PlayFlags, RunFlags},
    interrupt,
    keys::Keys,
    show::{self, Progress},
};

const REDRAW_INTERVAL: Duration = Duration::from_millis(200);

pub(crate) struct NewRun<'a> {
    pub(crate) command: &'static str,
    pub(crate) players: Vec<PlayerConfig>,
    /// For a rating, only a guess at the games, for `--dry-run`.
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

/// Plays a new run and shows its results, or with `--dry-run` only its plan.
pub(crate) async fn start(app: &App, mut new: NewRun<'_>) -> Result {
    let keys = Keys::new(&app.settings, new.models, &new.players)?;
    let is_dry = new.play.run.dry_run;
    let find_key = |config: &_| if is_dry { Ok(None) } else { keys.find(config) };
    for config in new.players.iter().filter_map(PlayerConfig::as_model) {
        find_key(config).map_err(Error::BadInput)?;
    }

    let stop = interrupt::listen(app.command_line("resume"))?;
    if new.files.is_some() {
        app.log_file.hold();
    }
    let catalogue = app.catalogue().await?;
    for player in &mut new.players {
        if let PlayerConfig::Model(config) = player {
            catalogue.equip(config).await?;
        }
    }
    tell_apart(&mut new.players);
    let plan = Plan { files: new.files, ..new.play.plan(&app.settings, &new.players, new.purpose) };
    let cast = Cast::new(new.players, &plan, &find_key)?;
    cast.check_caps(&plan.caps())?;
    if is_dry {
        return show::dry_run(app, &plan, &cast, &new.fixtures).await;
    }

    if plan.rating().is_some() {
        new.fixtures.clear();
    }
    let create =
        async |arena: &Arena| Ok(arena.create(new.command, plan, cast, new.fixtures).await?);
    carry_out(app, create, &new.play.run, &stop).await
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
        Ok(run) => play(app, run, flags, stop).await,
        Err(error) => Err(error),
    };
    let left = arena.leave().await;
    let played = played?;
    interrupt::work_is_saved();
    show::results(app, std::slice::from_ref(&played)).await?;
    played.problem.map_or(left.map_err(Error::from), Err)
}

/// Two settings of one model would have the same name.
pub(crate) fn tell_apart(players: &mut [PlayerConfig]) {
    let names: Vec<_> = players.iter().map(|player| (player.name(), player.title())).collect();
    for (player, (name, title)) in players.iter_mut().zip(&names) {
        if let PlayerConfig::Model(config) = player
            && names.iter().any(|other| other.0 == *name && other.1 != *title)
        {
            config.name = title.clone();
        }
    }
}

/// Two builds or settings of one engine would have the same name, so they go by their specs.
pub(crate) async fn name_engines_apart(players: &mut [PlayerConfig], specs: &[String]) {
    let is_unnamed = |player: &PlayerConfig| matches!(player, PlayerConfig::Engine(seat) if seat.label.is_none());
    if players.iter().filter(|player| is_unnamed(player)).count() < 2 {
        return;
    }
    let identities = Identities::default();
    for player in &mut *players {
        if let PlayerConfig::Engine(seat) = player
            && seat.label.is_none()
            && !seat.is_stockfish
        {
            seat.id_name =
                identities.of(&seat.program).await.ok().and_then(|identity| identity.name);
        }
    }
    let names: Vec<_> = players.iter().map(PlayerConfig::name).collect();
    for ((player, name), spec) in players.iter_mut().zip(&names).zip(specs) {
        if let PlayerConfig::Engine(seat) = player
            && names.iter().filter(|other| *other == name).count() > 1
        {
            seat.label.get_or_insert_with(|| spec.clone());
        }
    }
}

/// Plays a run until it stops, showing its progress and writing its files.
pub(crate) async fn play(
    app: &App,
    run: Run,
    flags: &RunFlags,
    stop: &CancellationToken,
) -> Result<Played> {
    let (store, id) = (app.store().await?, run.id());
    let resume = app.command_line(&format!("resume {id}"));
    let purpose = run.plan().purpose.clone();
    let mut watcher = Watcher {
        app,
        store,
        run: id,
        progress: Progress::new(id, run.summary(), &purpose, !flags.no_tui),
        folders: run.plan().files.clone(),
        files: None,
        unreported: Some(Vec::new()),
        problem: None,
    };
    if watcher.folders.is_some() {
        app.log_file.hold();
    }
    let (sender, updates) = mpsc::unbounded_channel();
    let (end, ()) = tokio::join!(run.play(sender, stop), watcher.watch(updates));
    app.log_file.close();
    drop(watcher.progress);

    let end = end.map_err(|error| {
        Error::Failed(format!("{error}; once that is mended, continue with: {resume}"))
    })?;
    let is_out_of_budget = matches!(&end, RunEnd::Paused(pause) if pause.is_out_of_budget());
    let problem = match end {
        RunEnd::Finished => watcher.problem,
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
        RunEnd::Paused(pause) => Some(unfinished(store, id, &purpose, pause, &resume).await?),
    };
    Ok(Played { id, problem, is_out_of_budget })
}

async fn unfinished(
    store: &Store,
    id: RunId,
    purpose: &Purpose,
    pause: Pause,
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
        && summary.finished == 0
        && (summary.games > 0 || summary.totals.usage.output_tokens == 0)
        && games.iter().all(|game| game.plies as usize <= game.setup.opening.len() + 1);
    Ok(match never_worked {
        true => Error::BadInput(format!("{message} (or drop the run with `cancel {id}`)")),
        false => Error::Failed(message),
    })
}

/// Shows the progress of a run that others may be playing too, until `updates` ends.
pub(crate) async fn watch_queued(
    app: &App,
    run: RunId,
    purpose: &Purpose,
    flags: &RunFlags,
    updates: mpsc::UnboundedReceiver<Update>,
) -> Result {
    let store = app.store().await?;
    let progress = Progress::new(run, store.run_summary(run).await?, purpose, !flags.no_tui);
    let (folders, files, unreported, problem) = Default::default();
    Watcher { app, store, run, progress, folders, files, unreported, problem }.watch(updates).await;
    Ok(())
}

struct Watcher<'a> {
    app: &'a App,
    store: &'a Store,
    run: RunId,
    progress: Progress,
    folders: Option<GameFiles>,
    files: Option<RunFiles>,
    /// Games that ended before the players' names were final. `None` once they are.
    unreported: Option<Vec<GameId>>,
    /// The first failure to write a file. It does not stop the games.
    problem: Option<Error>,
}

impl Watcher<'_> {
    async fn watch(&mut self, mut updates: mpsc::UnboundedReceiver<Update>) {
        let mut redraw = tokio::time::interval(REDRAW_INTERVAL);
        loop {
            tokio::select! {
                update = updates.recv() => {
                    let Some(update) = update else { return };
                    if let Err(problem) = self.take(update).await {
                        self.problem.get_or_insert(problem);
                    }
                }
                _ = redraw.tick() => self.progress.draw(),
            }
        }
    }

    async fn take(&mut self, update: Update) -> Result {
        match (update, &mut self.unreported) {
            (Update::Moved { game, plies }, _) => self.progress.moved(game, plies),
            (Update::Rated(standings), _) => self.progress.rated(&standings),
            (Update::Tested(result), _) => self.progress.tested(result),
            (Update::Stepped(turn, step), _) => self.progress.stepped(turn, &step),
            (Update::Paused(game), _) => self.progress.paused(game),
            (Update::Over(game), Some(unreported)) => unreported.push(game),
            (Update::Over(game), None) => self.report(game).await?,
            (Update::Introduced, unreported) => {
                let unreported = unreported.take().unwrap_or_default();
                let opened = self.open_files().await;
                for game in unreported {
                    self.report(game).await?;
                }
                opened?;
            }
        }
        Ok(())
    }

    /// Also writes any PGN that a crash kept from being written.
    async fn open_files(&mut self) -> Result {
        let Some(folders) = self.folders.take() else { return Ok(()) };
        let files = self.files.insert(RunFiles::load(self.store, self.run, folders).await?);
        if let Err(error) = files.open_log().and_then(|log| self.app.log_file.open(log)) {
            self.app.log_file.close();
            tracing::warn!("cannot write the log: {error}");
        }
        for game in self.store.games(&GameFilter::of_run(self.run)).await? {
            if game.status.is_over() {
                files.write_pgn(self.store, &game).await?;
            }
        }
        Ok(())
    }

    async fn report(&mut self, game: GameId) -> Result {
        let Some(record) = self.store.game(game).await? else { return Ok(()) };
        self.progress.finished(&record);
        match &self.files {
            Some(files) => files.write_pgn(self.store, &record).await,
            None => Ok(()),
        }
    }
}
