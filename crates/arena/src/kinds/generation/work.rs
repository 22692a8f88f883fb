//! The steps of a generation. The database has them, and its folder is a copy.

use std::sync::Arc;

use plyground_forge::{Compiler, Next, Step, Workshop};
use plyground_game::{Ending, PauseCause};
use plyground_llm::{AskError, Failure, FailureKind};
use plyground_players::Entrant;
use plyground_store::Spender;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::{Break, folder::Folder, setback};
use crate::{
    ArenaError,
    play::{Consequence, Context, LedgerGate, Pause, Reach, RunEnd, Update, wait_before_retry},
    problem::Problem,
    records::GenerationPlan,
};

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

pub(super) async fn write(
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
            let pause = match Consequence::of(failure, since, config, false) {
                Consequence::Pause(pause) => pause,
                Consequence::Abandon(ending, detail) => return Err(given_up(ending, &detail)),
            };
            let Reach::Passing { since, retry_after } = pause.reach else {
                return Err(pause.into());
            };
            let Some(wait) =
                wait_before_retry(since.elapsed(), retry_after, self.context.plan.patience)
            else {
                return Err(pause.out_of_patience().into());
            };
            tracing::warn!("paused for {wait:.0?}: {}", pause.reason);
            self.stop
                .run_until_cancelled(tokio::time::sleep(wait))
                .await
                .ok_or_else(Pause::interrupted)?;
        }
    }
}

/// What would end a game only pauses a generation: its work so far is paid for.
fn given_up(ending: Ending, detail: &str) -> Break {
    let problem = Problem::new(format!("{} ({detail})", ending.describe()));
    Pause::of_run(PauseCause::Rejected, problem).into()
}
