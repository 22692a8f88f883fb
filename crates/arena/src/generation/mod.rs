//! A run in which a model writes an engine. The database has its steps, and its folder is a copy.

mod folder;
mod manifest;

use std::{path::PathBuf, sync::Arc, time::Duration};

use plyground_forge::{Brief, Compiler, Next, Step, Workshop};
use plyground_game::{Ending, PauseCause};
use plyground_llm::{AskError, Failure, FailureKind};
use plyground_players::Entrant;
use plyground_sandbox::Sandbox;
use plyground_store::{Spender, StoreError};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{
    ArenaError, Pause, RunEnd, Update,
    gate::LedgerGate,
    pause::{Consequence, Reach, wait_before_retry},
    run::Context,
};
use folder::Folder;
pub use manifest::Manifest;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GenerationPlan {
    /// These three are as the manifest gives them.
    pub provider: String,
    pub model: String,
    pub run_id: String,
    /// Absolute.
    pub folder: PathBuf,
    pub brief: Brief,
    pub prompt_version: String,
    pub sandbox: Sandbox,
}

struct Generation<'a> {
    context: &'a Context,
    folder: Folder<'a>,
    author: Entrant,
    compiler: Compiler,
    workshop: Workshop,
    steps: usize,
    gate: LedgerGate,
    updates: mpsc::UnboundedSender<Update>,
    stop: &'a CancellationToken,
}

/// Why the work stopped before its end.
enum Break {
    Run(RunEnd),
    Store(StoreError),
}

impl GenerationPlan {
    pub fn compiler(&self) -> Compiler {
        let timeout = Duration::from_secs(self.brief.build_seconds);
        Compiler { sandbox: self.sandbox.clone(), timeout }
    }
}

pub(crate) async fn write(
    context: &Arc<Context>,
    plan: &GenerationPlan,
    updates: mpsc::UnboundedSender<Update>,
    stop: &CancellationToken,
) -> Result<RunEnd, ArenaError> {
    let (_, author) = context.cast().next().expect("a generation has its model");
    let spender = Spender::Run(context.id, context.owner);
    let mut generation = Generation {
        folder: Folder::claim(context, plan).await?,
        author: author.clone(),
        compiler: plan.compiler(),
        workshop: Workshop::new(plan.brief.clone(), format!("generate-{:016x}", context.plan.seed)),
        steps: 0,
        gate: LedgerGate::new(context.clone(), spender, None, stop.clone()),
        context,
        updates,
        stop,
    };
    let end = match generation.work().await {
        Ok(()) => RunEnd::Finished,
        Err(Break::Run(end)) => end,
        Err(Break::Store(error)) => return Err(error.into()),
    };
    let written = generation.folder.write_manifest(&generation.workshop, Some(&end)).await;
    match written {
        Err(Break::Store(error)) => Err(error.into()),
        Err(Break::Run(unwritten)) => Ok(unwritten),
        Ok(()) => Ok(end),
    }
}

impl Generation<'_> {
    async fn work(&mut self) -> Result<(), Break> {
        self.catch_up().await?;
        loop {
            let step = match self.workshop.next() {
                Next::Done => return Ok(()),
                Next::Say(step) => step,
                Next::Ask => {
                    self.folder.write_manifest(&self.workshop, None).await?;
                    self.ask().await?
                }
                Next::UseTool => {
                    let used =
                        self.stop.run_until_cancelled(self.workshop.use_tool(&self.compiler));
                    let used = used.await.ok_or_else(Pause::interrupted)?;
                    used.map_err(|error| setback(format!("the sandbox {error}")))?
                }
                Next::Judge => {
                    let sources = self.workshop.files();
                    let judged = self.compiler.judge(&sources, self.folder.path());
                    let judged = self.stop.run_until_cancelled(judged).await;
                    Step::End(judged.ok_or_else(Pause::interrupted)?.map_err(setback)?)
                }
            };
            self.record(step).await?;
        }
    }

    async fn catch_up(&mut self) -> Result<(), Break> {
        let steps: Vec<Step> = self.context.store.steps(self.context.id).await?;
        steps.iter().for_each(|step| drop(self.workshop.apply(step)));
        self.steps = steps.len();
        self.folder.restore(&steps, &self.workshop.files())?;
        let last_call = self.workshop.last_reply().map(|reply| reply.call);
        self.author
            .client()
            .filter(|_| last_call.is_some())
            .inspect(|client| client.assume_working());
        Ok(self.gate.recall_answers_after(last_call.unwrap_or(0), self.workshop.turns()).await?)
    }

    async fn record(&mut self, step: Step) -> Result<(), Break> {
        let Context { store, owner, id, .. } = self.context;
        self.steps += 1;
        store.add_step(*owner, *id, self.steps, &step).await?;
        let changed = self.workshop.apply(&step);
        self.folder.add(&step, changed.as_ref())?;
        let _ = self.updates.send(Update::Stepped(self.workshop.turns(), step));
        Ok(())
    }

    /// The model's reply, or a recap if the conversation has outgrown its window.
    async fn ask(&mut self) -> Result<Step, Break> {
        let client = self.author.client().expect("an author is a model");
        let config = self.author.config().as_model().expect("an author is a model");
        let conversation = self.workshop.conversation();
        if let Some(recap) = self.workshop.recap()
            && client.crowding(conversation).await.is_some()
        {
            return Ok(recap);
        }
        self.gate.set_ply(self.workshop.turns());
        loop {
            let (failure, since) = match client.ask(conversation, &mut self.gate, self.stop).await {
                Ok(answer) => return Ok(answer.into()),
                Err(AskError::Interrupted) => return Err(Pause::interrupted().into()),
                Err(AskError::Closed(_)) => return Err(self.gate.why_closed()?.into()),
                Err(AskError::Failed { failure, since }) => (failure, since),
            };
            if let Failure { kind: FailureKind::Overflow { .. }, .. } = failure
                && let Some(recap) = self.workshop.recap()
            {
                return Ok(recap);
            }
            let mut pause = match Consequence::of(failure, since, config, false) {
                Consequence::Pause(pause) => pause,
                Consequence::Abandon(ending, detail) => return Err(given_up(ending, &detail)),
            };
            let Reach::Passing { since, retry_after } = pause.reach else {
                return Err(pause.into());
            };
            let Some(wait) = wait_before_retry(since, retry_after, self.context.plan.patience)
            else {
                pause.reason += ", and --patience allows no longer wait";
                return Err(pause.into());
            };
            tracing::warn!("paused for {wait:.0?}: {}", pause.reason);
            self.stop
                .run_until_cancelled(tokio::time::sleep(wait))
                .await
                .ok_or_else(Pause::interrupted)?;
        }
    }
}

/// Trouble with this machine, which the user can mend before resuming.
fn setback(reason: String) -> Break {
    Pause::of_run(PauseCause::Setup, reason).into()
}

/// What would end a game only pauses a generation: its work so far is paid for.
fn given_up(ending: Ending, detail: &str) -> Break {
    Pause::of_run(PauseCause::Rejected, format!("{} ({detail})", ending.describe())).into()
}

impl From<Pause> for Break {
    fn from(pause: Pause) -> Break {
        Break::Run(RunEnd::Paused(pause))
    }
}

impl From<StoreError> for Break {
    fn from(error: StoreError) -> Break {
        Break::Store(error)
    }
}
