//! An engine in a run. Starting one takes a while, so that is put off until it is needed.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use plyground_engine::{EngineConfig, EngineError, Identity, Launch, Pool, Program, identify_with};
use tokio::sync::OnceCell;

use super::EngineSeat;

/// Starts and hashes each program once, however many seats use it.
#[derive(Clone, Default)]
pub struct Identities(Arc<Mutex<HashMap<Command, Arc<OnceCell<Identified>>>>>);

/// A file, and how it is started.
type Command = (PathBuf, Launch);
/// What it said, and the hash of its file.
type Identified = (Result<Identity, EngineError>, Option<String>);

pub(crate) struct EngineEntrant {
    seat: EngineSeat,
    identities: Identities,
    capacity: usize,
    started: OnceCell<Result<Started, String>>,
}

pub(crate) struct Started {
    pub(crate) seat: EngineSeat,
    pub(crate) identity: Identity,
    pub(crate) warning: Option<String>,
    pub(crate) pool: Pool,
    /// Its file is not the one that the run began with.
    pub(crate) was_replaced: bool,
}

impl Identities {
    /// The error is a whole message.
    pub async fn of(&self, program: &Program) -> Result<Identity, String> {
        self.look_up(program, Launch::default()).await.0.map_err(|error| no_engine(program, &error))
    }

    async fn look_up(&self, program: &Program, launch: Launch) -> Identified {
        let cell = {
            let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            known.entry((program.path.clone(), launch.clone())).or_default().clone()
        };
        let start = async || (identify_with(program, &launch).await, program.sha256().await.ok());
        cell.get_or_init(start).await.clone()
    }
}

impl EngineEntrant {
    pub(crate) fn new(seat: EngineSeat, identities: Identities, capacity: usize) -> EngineEntrant {
        EngineEntrant { seat, identities, capacity, started: OnceCell::new() }
    }

    pub(crate) async fn start(&self) -> Result<&Started, String> {
        self.started.get_or_init(|| Box::pin(self.examine())).await.as_ref().map_err(String::clone)
    }

    pub(super) fn pool(&self) -> Option<&Pool> {
        Some(&self.started.get()?.as_ref().ok()?.pool)
    }

    async fn examine(&self) -> Result<Started, String> {
        let mut seat = self.seat.clone();
        let (identity, sha256) = self.identities.look_up(&seat.program, seat.launch()).await;
        let is_gone = seat.program.home.is_some() && sha256.is_none();
        let declared = identity.clone().unwrap_or_default();
        let warning = match identity {
            Ok(identity) => seat.fit(&identity)?,
            Err(_) if is_gone => None,
            Err(error) if seat.is_on_trial && !matches!(error, EngineError::Spawn(_)) => {
                Some(format!("{} {error}; it loses each game in which it does so", seat.name()))
            }
            Err(error) => return Err(no_engine(&seat.program, &error)),
        };
        let config = EngineConfig {
            program: seat.program.clone(),
            options: seat.options_to_send(&declared),
            limit: seat.limit,
            is_fluent: seat.is_stockfish,
        };
        // A run keeps the identity that it began with.
        let was_replaced = seat.sha256.is_some() && seat.sha256 != sha256;
        seat.sha256 = seat.sha256.or(sha256);
        Ok(Started {
            seat,
            identity: declared,
            warning,
            pool: Pool::new(config, self.capacity),
            was_replaced,
        })
    }
}

fn no_engine(program: &Program, error: &EngineError) -> String {
    format!("'{}' {error}; is it a UCI engine?", program.path.display())
}
