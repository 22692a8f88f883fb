//! A stored run and its entrants, decoded. Their JSON is read nowhere else.

use std::collections::HashMap;

use plyground_players::{ModelConfig, PlayerConfig, Strength};
use plyground_store::{
    EntrantId, EntrantRecord, Import, RunId, RunRecord, RunStatus, Store, StoreError,
};
use serde::Deserialize;
use serde_json::Value;

use super::{
    CompetitionPlan, GameFiles, GenerationPlan, Plan, Purpose, PuzzlePlan, RatingPlan,
    TournamentPlan,
};

/// The key of a [`PuzzlePlan`] in a stored plan. It stands beside the [`Purpose`], which is released
/// and so cannot grow.
const PUZZLES: &str = "puzzles";

/// What a run is for, with its own part of the plan.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum RunKind<'a> {
    /// Any two players meet.
    Play,
    /// One player meets one opponent, or Stockfish at several levels.
    Eval,
    /// A model plays two moves, to show that it can be reached.
    Trial,
    /// The ladder's rungs meet each other.
    Calibration,
    Rating(&'a RatingPlan),
    Puzzles(&'a PuzzlePlan),
    Competition(&'a CompetitionPlan),
    Generation(&'a GenerationPlan),
    Tournament(&'a TournamentPlan),
    /// One game that a guest starts, on the site or over MCP.
    Challenge(&'a TournamentPlan),
    /// Games that were played elsewhere.
    Import,
}

/// A run as it is stored.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoredRun {
    pub record: RunRecord,
    /// `None` for an import.
    pub plan: Option<Plan>,
    pub(crate) puzzles: Option<PuzzlePlan>,
}

/// A player in one run, as it is stored.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoredEntrant {
    pub id: EntrantId,
    pub name: String,
    pub contestant: String,
    /// `None` for a player of imported games.
    pub config: Option<PlayerConfig>,
}

impl<'a> RunKind<'a> {
    /// The command tells apart the kinds that share a purpose.
    pub fn of(command: &str, purpose: &'a Purpose) -> RunKind<'a> {
        let (usual, others): (_, &[_]) = match purpose {
            Purpose::Match => {
                (RunKind::Play, &[RunKind::Eval, RunKind::Trial, RunKind::Calibration])
            }
            Purpose::Rating(plan) => (RunKind::Rating(plan), &[]),
            Purpose::Competition(plan) => (RunKind::Competition(plan), &[]),
            Purpose::Generation(plan) => (RunKind::Generation(plan), &[]),
            Purpose::Tournament(plan) => (RunKind::Tournament(plan), &[RunKind::Challenge(plan)]),
        };
        others.iter().copied().find(|kind| kind.command() == command).unwrap_or(usual)
    }

    /// The command that starts one, as it is stored and shown.
    pub const fn command(self) -> &'static str {
        match self {
            RunKind::Play => "play",
            RunKind::Eval => "eval",
            RunKind::Trial => "doctor",
            RunKind::Calibration => "calibrate",
            RunKind::Rating(_) => "rate",
            RunKind::Puzzles(_) => "puzzles",
            RunKind::Competition(_) => "compete",
            RunKind::Generation(_) => "generate",
            RunKind::Tournament(_) => TournamentPlan::COMMAND,
            RunKind::Challenge(_) => TournamentPlan::COMMAND_OF_A_CHALLENGE,
            RunKind::Import => Import::COMMAND,
        }
    }

    /// What a plan stores of it.
    pub fn purpose(self) -> Purpose {
        match self {
            RunKind::Rating(plan) => Purpose::Rating(plan.clone()),
            RunKind::Competition(plan) => Purpose::Competition(Box::new(plan.clone())),
            RunKind::Generation(plan) => Purpose::Generation(plan.clone()),
            RunKind::Tournament(plan) | RunKind::Challenge(plan) => {
                Purpose::Tournament(Box::new(plan.clone()))
            }
            _ => Purpose::Match,
        }
    }

    /// All that is stored of its plan.
    pub(crate) fn encode(self, plan: &Plan) -> Result<Value, StoreError> {
        let mut json = serde_json::to_value(plan)?;
        if let RunKind::Puzzles(rules) = self {
            json[PUZZLES] = serde_json::to_value(rules)?;
        }
        Ok(json)
    }

    /// Whether any worker plays its games. Any other run belongs to the process that holds it.
    pub fn is_queued(self) -> bool {
        matches!(self, RunKind::Tournament(_) | RunKind::Challenge(_))
    }

    pub fn is_challenge(self) -> bool {
        matches!(self, RunKind::Challenge(_))
    }
}

impl TournamentPlan {
    pub(crate) const COMMAND: &str = "tournament";
    pub(crate) const COMMAND_OF_A_CHALLENGE: &str = "challenge";
}

impl StoredRun {
    pub fn decode(record: RunRecord) -> Result<StoredRun, StoreError> {
        let what = || format!("the plan of run {}", record.id);
        let plan = decode(&record.plan, what)?;
        let puzzles = decode(&record.plan[PUZZLES], what)?;
        Ok(StoredRun { record, plan, puzzles })
    }

    pub async fn load(store: &Store, id: RunId) -> Result<Option<StoredRun>, StoreError> {
        store.run(id).await?.map(StoredRun::decode).transpose()
    }

    /// Every run, oldest first. One that is damaged gets a warning, and keeps no other from being read.
    pub async fn all(store: &Store) -> Result<Vec<StoredRun>, StoreError> {
        let decode =
            |run| StoredRun::decode(run).inspect_err(|error| tracing::warn!("{error}")).ok();
        Ok(store.runs().await?.into_iter().filter_map(decode).collect())
    }

    pub fn id(&self) -> RunId {
        self.record.id
    }

    pub fn kind(&self) -> RunKind<'_> {
        match (&self.plan, &self.puzzles) {
            (None, _) => RunKind::Import,
            (_, Some(rules)) => RunKind::Puzzles(rules),
            (Some(plan), None) => RunKind::of(&self.record.command, &plan.purpose),
        }
    }

    /// The same run under another plan.
    pub fn with_plan(&self, plan: Plan) -> StoredRun {
        StoredRun { plan: Some(plan), ..self.clone() }
    }

    pub fn is_finished(&self) -> bool {
        self.record.status == RunStatus::Finished
    }

    /// Where it leaves its PGN files and its log, if it does.
    pub fn files(&self) -> Option<&GameFiles> {
        self.plan.as_ref()?.files.as_ref()
    }

    /// The plan of a run that is known to be no import.
    pub fn require_plan(&self) -> Result<&Plan, StoreError> {
        self.plan
            .as_ref()
            .ok_or_else(|| StoreError::Damaged(format!("run {} has no plan", self.id())))
    }
}

impl StoredEntrant {
    pub fn decode(record: &EntrantRecord) -> Result<StoredEntrant, StoreError> {
        Ok(StoredEntrant {
            id: record.id,
            name: record.name.clone(),
            contestant: record.contestant.clone(),
            config: decode(&record.config, || format!("the player '{}'", record.name))?,
        })
    }

    /// A run's entrants, in the order in which they were given.
    pub async fn of_run(store: &Store, run: RunId) -> Result<Vec<StoredEntrant>, StoreError> {
        store.entrants(run).await?.iter().map(StoredEntrant::decode).collect()
    }

    /// What leaderboards call it. `labels` are those of [`Store::labels`].
    pub fn title(&self, labels: &HashMap<String, String>) -> String {
        let own = || self.config.as_ref().map_or_else(|| self.name.clone(), PlayerConfig::title);
        labels.get(&self.contestant).cloned().unwrap_or_else(own)
    }

    pub fn as_model(&self) -> Option<&ModelConfig> {
        self.config.as_ref()?.as_model()
    }

    /// How strong it is set to be, if it is an engine.
    pub fn strength(&self) -> Option<Strength> {
        if let PlayerConfig::Engine(seat) = self.config.as_ref()? {
            Some(seat.strength)
        } else {
            None
        }
    }

    /// The config of a player that is known not to be imported.
    pub fn require_config(&self) -> Result<PlayerConfig, StoreError> {
        let missing = || StoreError::Damaged(format!("the player '{}' has no settings", self.name));
        self.config.clone().ok_or_else(missing)
    }
}

/// `None` for JSON's `null`.
fn decode<T: serde::de::DeserializeOwned>(
    json: &Value,
    what: impl Fn() -> String,
) -> Result<Option<T>, StoreError> {
    Option::deserialize(json).map_err(|error| StoreError::Damaged(format!("{}: {error}", what())))
}
