use std::{collections::BTreeSet, path::PathBuf, sync::Arc};

use plyground_arena::{
    catalogue::Catalogue,
    play::Arena,
    problem::{command, setting},
    queue::Recruiter,
    records::StoredRun,
    words,
};
use plyground_engine::find_stockfish;
use plyground_players::{ModelDefaults, nearest};
use plyground_store::{GameId, GameRecord, Location, RunId, Selection, Store};
use tokio::sync::OnceCell;

use crate::{Error, Result, settings::Settings};

/// A database and the settings to work on it with.
#[derive(Clone)]
pub struct App {
    pub(crate) settings: Arc<Settings>,
    pub(crate) location: Location,
    store: Arc<OnceCell<Store>>,
    /// The same database with only some of its games, if this is a narrowed view.
    narrowed: Option<Store>,
}

impl App {
    /// Nothing is opened yet, so that a call with bad input creates nothing.
    pub fn new(settings: Settings, location: Location) -> App {
        App { settings: Arc::new(settings), location, store: Arc::default(), narrowed: None }
    }

    /// A view that lists, rates, exports and analyses only the selected games. Finding none is no error.
    pub async fn narrowed(&self, selection: &Selection) -> Result<App> {
        if *selection == Selection::default() {
            return Ok(self.clone());
        }
        let store = self.store().await?;
        let known: BTreeSet<_> = store.tags().await?.into_iter().map(|(_, tag)| tag).collect();
        for tag in selection.tags.iter().filter(|tag| !known.contains(*tag)) {
            let near = nearest(tag, &known.iter().map(String::as_str).collect::<Vec<_>>());
            let advice = near.map(|near| format!("; did you mean '{near}'?"));
            tracing::warn!("no run has the tag '{tag}'{}", advice.unwrap_or_default());
        }
        for run in &selection.runs {
            if store.run(*run).await?.is_none() {
                tracing::warn!("there is no run {run}");
            }
        }
        Ok(App { narrowed: Some(store.narrowed(selection).await?), ..self.clone() })
    }

    pub(crate) fn is_narrowed(&self) -> bool {
        self.narrowed.is_some()
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.location.is_read_only()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The database, which is opened, or created, on first use.
    pub async fn store(&self) -> Result<&Store> {
        match &self.narrowed {
            Some(narrowed) => Ok(narrowed),
            None => Ok(self.store.get_or_try_init(|| Store::open(&self.location)).await?),
        }
    }

    /// Finishes pending writes, which leaves SQLite in a single file.
    pub async fn close(&self) {
        if let Some(store) = self.store.get() {
            store.close().await;
        }
    }

    /// Enters this process as a player of games, until [`Arena::leave`].
    pub async fn join(&self) -> Result<Arena> {
        let moderator = self.settings.moderator()?;
        Ok(Arena::join(self.store().await?).await?.moderated_by(moderator))
    }

    /// Does some work as a player of games, and then gives up all that it holds.
    pub(crate) async fn with_arena<T>(
        &self,
        work: impl AsyncFnOnce(&Arena) -> Result<T>,
    ) -> Result<T> {
        let arena = self.join().await?;
        let done = work(&arena).await;
        let left = arena.leave().await;
        done.and_then(|done| Ok(left.map(|()| done)?))
    }

    /// The database, for work that only reads: a mistyped path must not pass for an empty one.
    pub(crate) async fn existing_store(&self) -> Result<&Store> {
        match &self.location {
            Location::Sqlite(path) if !path.exists() => Err(Error::bad_input(
                format!("there is no database at {}", self.location),
                words!["correct ", setting("db")],
            )),
            _ => self.store().await,
        }
    }

    pub(crate) async fn catalogue(&self) -> Result<Catalogue> {
        Ok(Catalogue::new(self.store().await?, self.settings.catalogue_sources()?))
    }

    pub(crate) async fn recruiter(&self) -> Result<Recruiter> {
        Ok(Recruiter {
            catalogue: self.catalogue().await?,
            resolver: self.settings.resolver(ModelDefaults::default(), None)?,
        })
    }

    /// Stockfish's program: the one that is named, else wherever it is found.
    pub(crate) fn stockfish(&self, named: Option<PathBuf>) -> Result<PathBuf> {
        find_stockfish(self.settings.stockfish(named).as_deref()).map_err(Error::refused)
    }

    pub(crate) async fn find_run(&self, id: RunId) -> Result<StoredRun> {
        let run = StoredRun::load(self.store().await?, id).await?;
        run.ok_or_else(|| self.lacks(format!("run {id}"), "status"))
    }

    pub(crate) async fn find_game(&self, id: GameId) -> Result<GameRecord> {
        let game = self.store().await?.game(id).await?;
        game.ok_or_else(|| self.lacks(format!("game {id}"), "games list"))
    }

    fn lacks(&self, what: String, listed_by: &str) -> Error {
        let cause = format!("there is no {what} in {}", self.location);
        Error::bad_input(cause, words!["see: ", command(listed_by)])
    }
}
