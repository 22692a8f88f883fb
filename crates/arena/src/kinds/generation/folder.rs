//! A generation's folder: its manifest, its transcript and the model's files.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use plyground_engine::{MANIFEST_FILE, TRANSCRIPT_FILE};
use plyground_forge::{Step, Workshop};
use plyground_sandbox::{File, Sandbox};
use plyground_store::now_ms;

use super::{Break, Manifest, setback};
use crate::{
    ArenaError,
    play::{Context, RunEnd},
    records::{GenerationPlan, timestamp},
};

pub(super) struct Folder<'a> {
    context: &'a Context,
    plan: &'a GenerationPlan,
    started_at: i64,
}

impl<'a> Folder<'a> {
    /// Takes a folder that is new, empty or already this run's.
    pub(super) async fn claim(
        context: &'a Context,
        plan: &'a GenerationPlan,
    ) -> Result<Folder<'a>, ArenaError> {
        let started_at = context.store.run(context.id).await?.map_or(0, |run| run.created_at);
        let folder = Folder { context, plan, started_at };
        let is_ours = Manifest::read(&plan.folder).is_some_and(|manifest| {
            (manifest.run, manifest.seed) == (context.id.to_string(), context.plan.seed.to_string())
        });
        let take = || {
            fs::create_dir_all(&plan.folder)?;
            let is_empty = fs::read_dir(&plan.folder)?.next().is_none();
            // Of two processes that both find it empty, only one makes the manifest.
            let taken = is_empty.then(|| fs::File::create_new(plan.folder.join(MANIFEST_FILE)));
            let mut file = taken.ok_or_else(|| io::Error::other("it holds another run"))??;
            file.write_all(&json_of(&folder.manifest()))
        };
        if !is_ours {
            take().map_err(|error: io::Error| {
                ArenaError::Setup(format!("cannot use '{}': {error}", plan.folder.display()))
            })?;
        }
        Ok(folder)
    }

    pub(super) fn path(&self) -> &Path {
        &self.plan.folder
    }

    /// Mends whatever a crash left half done.
    pub(super) fn restore(&self, steps: &[Step], sources: &[File]) -> Result<(), Break> {
        let transcript = record(TRANSCRIPT_FILE, steps.iter().flat_map(line_of).collect());
        let mut files = sources.iter().chain([&transcript]);
        files.try_for_each(|file| file.write_in(self.path())).map_err(|error| self.failed(&error))
    }

    pub(super) fn add(&self, step: &Step, changed: Option<&File>) -> Result<(), Break> {
        let add = || {
            let mut transcript =
                fs::File::options().append(true).open(self.path().join(TRANSCRIPT_FILE))?;
            transcript.write_all(&line_of(step))?;
            changed.map_or(Ok(()), |file| file.write_in(self.path()))
        };
        add().map_err(|error| self.failed(&error))
    }

    /// Writes `manifest.json`. `end` is `None` while the work goes on.
    pub(super) async fn write_manifest(
        &self,
        workshop: &Workshop,
        end: Option<&RunEnd>,
    ) -> Result<(), Break> {
        let totals = self.context.store.run_summary(self.context.id).await?.totals;
        let (status, error) = match end {
            None => ("running", None),
            Some(RunEnd::Finished) if workshop.is_complete() => ("completed", None),
            Some(RunEnd::Finished) => ("turn_limit", None),
            Some(RunEnd::Paused(pause)) => ("error", Some(pause.reason.clone())),
            Some(RunEnd::Failed(reason)) => ("error", Some(reason.clone())),
        };
        let manifest = Manifest {
            finished_at: end.map(|_| timestamp(now_ms()).to_string()),
            status: status.to_owned(),
            error,
            turns: workshop.turns(),
            final_text: workshop.last_reply().map(|reply| reply.text.clone()).unwrap_or_default(),
            verdict: workshop.verdict().cloned().unwrap_or_default(),
            input_tokens: totals.usage.input_tokens,
            output_tokens: totals.usage.output_tokens,
            cost_usd: totals.cost(),
            ..self.manifest()
        };
        record(MANIFEST_FILE, json_of(&manifest))
            .write_in(self.path())
            .map_err(|error| self.failed(&error))
    }

    /// The manifest as it is before any work.
    fn manifest(&self) -> Manifest {
        let plan = self.plan.clone();
        let author = self.context.cast().find_map(|(_, entrant)| entrant.config().as_model());
        Manifest {
            provider: plan.provider,
            model: plan.model,
            run_id: plan.run_id,
            run_dir: plan.folder.display().to_string(),
            started_at: timestamp(self.started_at).to_string(),
            finished_at: None,
            status: "running".to_owned(),
            turns: 0,
            final_text: String::new(),
            error: None,
            verdict: Default::default(),
            prompt_version: plan.prompt_version,
            max_turns: plan.brief.max_turns,
            reasoning_effort: author.and_then(|config| Some(config.model.effort?.to_string())),
            sandboxed: plan.sandbox != Sandbox::Off,
            input_tokens: 0,
            output_tokens: 0,
            cost_usd: None,
            run: self.context.id.to_string(),
            seed: self.context.plan.seed.to_string(),
        }
    }

    fn failed(&self, error: &io::Error) -> Break {
        setback(format!("cannot write in '{}': {error}", self.path().display()))
    }
}

fn record(name: &str, bytes: Vec<u8>) -> File {
    File { path: name.into(), is_executable: false, bytes }
}

fn line_of(step: &Step) -> Vec<u8> {
    [serde_json::to_vec(step).expect("a step serializes"), b"\n".into()].concat()
}

fn json_of(manifest: &Manifest) -> Vec<u8> {
    [serde_json::to_vec_pretty(manifest).expect("a manifest serializes"), b"\n".into()].concat()
}
