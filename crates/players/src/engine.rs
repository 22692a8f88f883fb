//! A UCI engine in a seat.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use async_trait::async_trait;
use plyground_engine::{EngineConfig, EngineError, Identity, Limit, OptionKind, Pool, identify};
use plyground_game::{Ending, Event, Game, read_uci};
use plyground_llm::{AskError, Gate};
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use crate::{Player, Setback, did_you_mean};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EngineSeat {
    pub path: PathBuf,
    pub is_stockfish: bool,
    /// The name that the user gave it.
    pub label: Option<String>,
    pub strength: Strength,
    pub options: Vec<(String, String)>,
    pub limit: Limit,
    /// These two are known once the engine has been started.
    pub id_name: Option<String>,
    pub sha256: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Strength {
    Full,
    /// The lowest Elo that the engine takes, until it has said what that is.
    Lowest,
    Elo(i64),
    Skill(i64),
}

impl EngineSeat {
    pub fn stockfish(path: &Path, strength: Strength, nodes: u64) -> EngineSeat {
        EngineSeat {
            path: path.to_owned(),
            is_stockfish: true,
            label: None,
            strength,
            options: Vec::new(),
            limit: Limit { nodes: Some(nodes), ..Limit::default() },
            id_name: None,
            sha256: None,
        }
    }

    pub(crate) fn name(&self) -> String {
        let engine = match &self.id_name {
            _ if self.is_stockfish => "Stockfish".to_owned(),
            Some(name) => name.clone(),
            None => self.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        };
        self.label.clone().unwrap_or(match self.strength {
            Strength::Full | Strength::Lowest => engine,
            Strength::Elo(elo) => format!("{engine} ELO{elo}"),
            Strength::Skill(level) => format!("{engine} skill {level}"),
        })
    }

    pub(crate) fn contestant(&self) -> String {
        let mut options: Vec<_> =
            self.all_options().iter().map(|(k, v)| format!(",{k}={v}")).collect();
        options.sort();
        let binary =
            self.sha256.as_deref().map_or("unknown", |hash| hash.get(..16).unwrap_or(hash));
        format!("uci:{binary},{}{}", self.limit.arguments(), options.concat())
    }

    fn all_options(&self) -> Vec<(String, String)> {
        let strength = match self.strength {
            Strength::Full | Strength::Lowest => Vec::new(),
            Strength::Elo(elo) => {
                vec![("UCI_LimitStrength", "true".to_owned()), ("UCI_Elo", elo.to_string())]
            }
            Strength::Skill(level) => vec![("Skill Level", level.to_string())],
        };
        strength
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value))
            .chain(self.options.clone())
            .collect()
    }

    /// Fits the settings to what the engine accepts, since it would ignore the rest in silence.
    /// Returns a warning if the Elo had to move.
    fn fit(&mut self, identity: &Identity) -> Result<Option<String>, String> {
        let engine = identity.name.clone().unwrap_or_else(|| self.name());
        let mut warning = None;
        if let Strength::Lowest | Strength::Elo(_) = self.strength {
            let Some(OptionKind::Spin(range)) = identity.option("UCI_Elo") else {
                return Err(format!(
                    "{engine} has no UCI_Elo option; weaken it with nodes= or depth= instead"
                ));
            };
            let (low, high) = (*range.start(), *range.end());
            let asked = if let Strength::Elo(asked) = self.strength { asked } else { low };
            let used = asked.clamp(low, high);
            warning = (used != asked).then(|| {
                format!(
                    "{engine} takes an Elo from {low} to {high}, so it plays at {used}, not {asked}"
                )
            });
            self.strength = Strength::Elo(used);
        }
        for (name, value) in self.all_options() {
            match identity.option(&name) {
                None if name == "UCI_LimitStrength" => {}
                None => {
                    let known: Vec<_> = identity.options.iter().map(|(known, _)| known).collect();
                    return Err(format!(
                        "{engine} has no option '{name}'; {}",
                        did_you_mean(&name, &known)
                    ));
                }
                Some(OptionKind::Spin(range))
                    if !value.parse().is_ok_and(|n| range.contains(&n)) =>
                {
                    let (low, high) = (range.start(), range.end());
                    return Err(format!(
                        "{engine} takes {name} from {low} to {high}, not '{value}'"
                    ));
                }
                Some(_) => {}
            }
        }
        (self.id_name, self.sha256) = (identity.name.clone(), Some(identity.sha256.clone()));
        Ok(warning)
    }
}

type Identified = Arc<OnceCell<Result<Identity, EngineError>>>;

/// Starts and hashes each program once, however many seats use it.
#[derive(Clone, Default)]
pub struct Identities(Arc<Mutex<HashMap<PathBuf, Identified>>>);

impl Identities {
    /// The error is a whole message.
    pub async fn of(&self, path: &Path) -> Result<Identity, String> {
        let cell = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(path.to_owned())
            .or_default()
            .clone();
        let identity = cell.get_or_init(|| identify(path)).await.clone();
        identity.map_err(|error| format!("'{}' {error}; is it a UCI engine?", path.display()))
    }
}

/// An engine in a run. Starting one takes a while, so that is put off until it is needed.
pub(crate) struct EngineEntrant {
    seat: EngineSeat,
    identities: Identities,
    capacity: usize,
    started: OnceCell<Result<Started, String>>,
}

pub(crate) struct Started {
    pub(crate) seat: EngineSeat,
    pub(crate) warning: Option<String>,
    pool: Pool,
}

impl EngineEntrant {
    pub(crate) fn new(seat: EngineSeat, identities: Identities, capacity: usize) -> EngineEntrant {
        EngineEntrant { seat, identities, capacity, started: OnceCell::new() }
    }

    pub(crate) async fn start(&self) -> Result<&Started, String> {
        let start = async || {
            let mut seat = self.seat.clone();
            let warning = seat.fit(&self.identities.of(&seat.path).await?)?;
            let config = EngineConfig {
                path: seat.path.clone(),
                options: seat.all_options(),
                limit: seat.limit,
            };
            // A run keeps the identity that it began with.
            seat.sha256 = self.seat.sha256.clone().or(seat.sha256);
            Ok(Started { seat, warning, pool: Pool::new(config, self.capacity) })
        };
        self.started.get_or_init(start).await.as_ref().map_err(String::clone)
    }

    async fn was_replaced(&self) -> bool {
        let now = self.identities.of(&self.seat.path).await.map(|identity| identity.sha256);
        self.seat.sha256.as_ref().is_some_and(|before| now.is_ok_and(|now| now != *before))
    }
}

pub(crate) struct EnginePlayer {
    entrant: Arc<EngineEntrant>,
    game_id: i64,
    has_moved: bool,
}

impl EnginePlayer {
    pub(crate) fn new(entrant: Arc<EngineEntrant>, game_id: i64) -> EnginePlayer {
        EnginePlayer { entrant, game_id, has_moved: false }
    }
}

#[async_trait]
impl Player for EnginePlayer {
    async fn act(
        &mut self,
        game: &mut Game,
        _: &mut dyn Gate,
        stop: &CancellationToken,
    ) -> Result<(), Setback> {
        let Started { seat, pool, .. } = self.entrant.start().await.map_err(Setback::Setup)?;
        if !std::mem::replace(&mut self.has_moved, true) && self.entrant.was_replaced().await {
            game.note(Event::Unranked {
                reason: "an engine's binary changed during the run".to_owned(),
            });
        }
        let search = stop.run_until_cancelled(pool.search(self.game_id, game)).await;
        let search = search.ok_or(AskError::Interrupted)?;
        let side = game.turn();
        game.note(Event::EngineLog { side, lines: search.lines });
        match search.best_move.map(|text| read_uci(&text, game.position())) {
            Ok(Ok(chosen)) => game.play(chosen, search.elapsed.as_millis() as u64),
            Ok(Err(invalid)) => {
                let detail = format!("the engine played '{}'", invalid.attempt);
                game.reject(invalid);
                game.forfeit(Ending::IllegalMove, detail);
            }
            Err(error @ EngineError::Exited(_)) => {
                game.forfeit(Ending::Crash, format!("the engine {error}"))
            }
            Err(error @ EngineError::TimedOut { .. }) => {
                game.forfeit(Ending::Time, format!("the engine {error}"))
            }
            Err(error @ EngineError::Spawn(_)) => {
                return Err(Setback::Setup(format!("'{}' {error}", seat.path.display())));
            }
        }
        Ok(())
    }
}

impl Drop for EnginePlayer {
    fn drop(&mut self) {
        if let Some(Ok(started)) = self.entrant.started.get() {
            started.pool.release(self.game_id);
        }
    }
}
