//! Shows a run while it is played, and writes its files.

use std::time::Duration;

use plyground_arena::{Arena, GameFiles, Plan, Purpose, Update};
use plyground_players::PERSON;
use plyground_store::{GameFilter, GameId, RunId, Store};
use tokio::{sync::mpsc, time::MissedTickBehavior};

use crate::{
    app::App,
    error::{Error, Result},
    files::RunFiles,
    flags::RunFlags,
    interrupt, person,
    show::{self, Progress},
    tui::{Dashboard, Screen},
};

const REDRAW_INTERVAL: Duration = Duration::from_millis(80);

pub(crate) struct Watcher<'a> {
    app: &'a App,
    arena: &'a Arena,
    store: &'a Store,
    run: RunId,
    progress: Progress,
    dashboard: Option<Dashboard<'a>>,
    has_person: bool,
    folders: Option<GameFiles>,
    files: Option<RunFiles>,
    /// Games that ended before the players' names were final. `None` once they are.
    unreported: Option<Vec<GameId>>,
}

impl<'a> Watcher<'a> {
    pub(crate) async fn new(
        app: &'a App,
        arena: &'a Arena,
        run: RunId,
        plan: &Plan,
        flags: &RunFlags,
    ) -> Result<Watcher<'a>> {
        let store = app.store().await?;
        if plan.files.is_some() {
            app.log_file.hold();
        }
        let progress = Progress::new(run, store.run_summary(run).await?, &plan.purpose);
        let has_person =
            store.entrants(run).await?.iter().any(|entrant| entrant.contestant == PERSON);
        let has_boards = !flags.no_tui && !matches!(plan.purpose, Purpose::Generation(_));
        Ok(Watcher {
            dashboard: has_boards
                .then(Screen::take)
                .flatten()
                .map(|screen| Dashboard::new(screen, arena, store, run)),
            folders: plan.files.clone(),
            files: None,
            unreported: plan.tournament().is_none().then(Vec::new),
            app,
            arena,
            store,
            run,
            progress,
            has_person,
        })
    }

    /// Until `updates` ends. Returns the first failure to write a file, which stops no game.
    pub(crate) async fn watch(mut self, updates: mpsc::UnboundedReceiver<Update>) -> Option<Error> {
        let (app, arena, store, run) = (self.app, self.arena, self.store, self.run);
        let reads_lines = self.has_person && self.dashboard.is_none();
        let prompt = async {
            let ended = person::prompt_in_plain_lines(arena, store, run).await;
            show::note(
                ended.err().map_or("The input has ended.".to_owned(), |error| error.to_string()),
            );
            interrupt::raise();
            std::future::pending().await
        };
        let problem = tokio::select! {
            problem = self.follow(updates) => problem,
            never = prompt, if reads_lines => never,
        };
        app.log_file.close();
        problem
    }

    async fn follow(&mut self, mut updates: mpsc::UnboundedReceiver<Update>) -> Option<Error> {
        let (mut redraw, mut problem) = (tokio::time::interval(REDRAW_INTERVAL), None);
        redraw.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                update = updates.recv() => match update {
                    Some(update) => problem = problem.or(self.take(update).await.err()),
                    None => return problem,
                },
                _ = redraw.tick() => match &mut self.dashboard {
                    Some(dashboard) => dashboard.refresh(&self.progress).await,
                    None if self.has_person => {}
                    None => self.progress.break_silence(),
                },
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
