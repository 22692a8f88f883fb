//! Runs, pauses and today's spend, and the switch that halts all calls.

use plyground_arena::{
    kinds,
    records::{RunKind, RunView, StoredRun},
};
use plyground_meter::Usd;
use plyground_store::{
    Cooldown, GameFilter, GameId, GameRecord, GameStatus, RunStatus, Store, UnknownCosts,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{App, Result, text::plural};

/// How things stand. These fields are a public contract: add, never rename.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// Oldest first, without the challenges that are over.
    pub runs: Vec<RunState>,
    /// `None` if only calls of unknown price were made.
    pub spent_today_usd: Option<Usd>,
    /// The most that calls of unknown cost can have cost, or `None` if nothing bounds that.
    pub assumed_today_usd: Option<Usd>,
    #[serde(skip)]
    pub unknown_today: UnknownCosts,
    pub reserved_usd: Usd,
    pub unpriced_calls_today: i64,
    pub day_budget_usd: Option<Usd>,
    /// Why all calls are halted, if they are.
    pub halted: Option<String>,
    pub cooldowns: Vec<CooldownView>,
    /// The processes that have games in hand.
    pub workers: Vec<BusyProcess>,
}

/// A run with its players and pauses, which hold advice for the operator.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct RunState {
    #[serde(flatten)]
    pub run: RunView,
    /// Why no worker plays it for now.
    pub pause: Option<String>,
    pub players: Vec<String>,
    /// In the same order.
    #[serde(skip)]
    pub contestants: Vec<String>,
    pub pauses: Vec<PausedGame>,
    /// Who plays, in a few words.
    #[serde(skip)]
    pub lineup: String,
    /// Whether it waits for `resume`, as opposed to a worker.
    #[serde(skip)]
    pub awaits_resume: bool,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct PausedGame {
    pub game: GameId,
    pub reason: String,
}

/// An endpoint that is left alone for a while.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "FailingEndpoint")]
#[non_exhaustive]
pub struct CooldownView {
    pub endpoint: String,
    pub seconds_left: u64,
    pub reason: String,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct BusyProcess {
    pub host: String,
    pub pid: i64,
    pub games: i64,
}

/// Whether all calls are halted.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Halt {
    pub halted: bool,
}

impl App {
    pub async fn status(&self) -> Result<Status> {
        let store = self.store().await?;
        let mut runs = Vec::new();
        for run in StoredRun::all(store).await? {
            if !(run.kind().is_challenge() && run.is_finished()) {
                runs.push(RunState::of(store, run).await?);
            }
        }
        let today = store.spent_today().await?;
        let unpriced_calls_today = store.unpriced_calls_today().await?;
        let unknown_today = store.unknown_costs_today().await?;
        let process = |(host, pid, games)| BusyProcess { host, pid, games };
        Ok(Status {
            runs,
            spent_today_usd: Some(today.spent)
                .filter(|spent| *spent > Usd::ZERO || unpriced_calls_today == 0),
            assumed_today_usd: unknown_today.at_most(),
            unknown_today,
            reserved_usd: today.held,
            unpriced_calls_today,
            day_budget_usd: self.settings.caps().day,
            halted: store.halt().await?,
            cooldowns: store.cooldowns().await?.into_iter().map(CooldownView::from).collect(),
            workers: store.busy_processes().await?.into_iter().map(process).collect(),
        })
    }

    /// Stops all calls to models, in every process, for this reason. With none, allows them again.
    pub async fn halt(&self, reason: Option<&str>) -> Result<Halt> {
        self.store().await?.set_halt(reason).await?;
        Ok(Halt { halted: reason.is_some() })
    }
}

impl RunState {
    pub async fn of(store: &Store, run: StoredRun) -> Result<RunState> {
        let entrants = store.entrants(run.id()).await?.into_iter();
        let (players, contestants): (Vec<_>, _) =
            entrants.map(|one| (one.name, one.contestant)).unzip();
        let unfinished = store.games(&GameFilter::unfinished_in(run.id())).await?.into_iter();
        let paused = unfinished.filter(|game| game.status == GameStatus::Paused);
        let pause = |game: GameRecord| PausedGame {
            game: game.id,
            reason: game.detail.unwrap_or_default(),
        };
        Ok(RunState {
            run: RunView::of(store, &run).await?,
            pauses: paused.map(pause).collect(),
            lineup: match run.kind() {
                RunKind::Import => plural(players.len(), "player"),
                kind => kinds::of(kind).lineup(&run, &players),
            },
            awaits_resume: run.record.status == RunStatus::Paused && !run.kind().is_queued(),
            pause: run.record.pause.map(|(reason, _)| reason),
            players,
            contestants,
        })
    }
}

impl From<Cooldown> for CooldownView {
    fn from(Cooldown { endpoint, left, reason }: Cooldown) -> CooldownView {
        CooldownView { endpoint, seconds_left: left.as_secs(), reason }
    }
}
