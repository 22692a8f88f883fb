use plyground_arena::{
    catalogue::Equipped,
    kinds,
    kinds::{Extension, Run},
    play::{Arena, Cast},
    problem::{Problem, command, setting},
    records::{Fixture, StoredRun},
    words,
};
use plyground_game::BySide;
use plyground_meter::Usd;
use plyground_store::{Account, RunId, Store};

use super::{
    DryRun, Observer, Outcome, Played, Resumption, RunOptions,
    launch::{Stopped, cast},
    outcome::held_by_another,
};
use crate::{App, Error, Result, keys::Keys};

/// The options of [`App::resume`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ResumeOptions {
    /// By default, every unfinished run.
    pub run: Option<RunId>,
    /// Makes a rating go on, even if it had finished.
    pub extension: Extension,
}

impl App {
    /// Continues runs as they were planned. Options that would change their players or rules are refused.
    pub async fn resume(
        &self,
        resume: &ResumeOptions,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        let store = self.store().await?;
        let runs = match resume.run {
            Some(id) => vec![self.find_run(id).await?],
            None => StoredRun::all(store).await?,
        };
        let extends = !resume.extension.is_empty();
        let is_due = |run: &&StoredRun| extends || !run.is_finished() && !run.kind().is_challenge();
        let mut resumptions = Vec::new();
        for run in runs.iter().filter(is_due) {
            // Its plan names another user's servers, keys' variables and programs.
            if store.curation(run.id()).await?.merged {
                return Err(Error::bad_input(
                    format!(
                        "run {} came from another database, and is never played here",
                        run.id()
                    ),
                    words!["count its games in a new rating with ", setting("reuse")],
                ));
            }
            match for_a_worker(run).filter(|_| !extends) {
                None => {
                    resumptions.push(Resumption::load(store, run.clone(), resume.extension).await?)
                }
                Some(problem) if resume.run.is_some() => return Err(Error::BadInput(problem)),
                Some(problem) => observer.note(words!["Passed over: ", problem.words()]),
            }
        }
        if resumptions.is_empty() {
            if !runs.iter().any(|run| is_due(&run)) {
                observer.note(words!["Nothing to resume: every game is over."]);
            }
            let named = runs.iter().filter(|run| resume.run.is_some() && run.plan.is_some());
            let over = named.map(|run| Stopped { run: run.id(), pause: None, problem: None });
            return self.report_on(over.collect()).await.map(Outcome::Played);
        }

        self.amend(&mut resumptions, options)?;
        let players = resumptions.iter().flat_map(Resumption::configs);
        let keys = Keys::new(&self.settings, &options.credentials, players)?;
        if options.dry_run {
            return Ok(plan_together(store, resumptions).await?.into());
        }
        for resumption in &resumptions {
            self.tag(resumption.run.id(), options).await?;
        }
        self.play_in_turn(resumptions, &keys, observer).await.map(Outcome::Played)
    }

    /// One run's trouble does not keep the next from being played.
    async fn play_in_turn(
        &self,
        resumptions: Vec<Resumption>,
        keys: &Keys<'_>,
        observer: &dyn Observer,
    ) -> Result<Played> {
        let arena = self.join().await?;
        let stop = observer.stop();
        let mut stopped = Vec::new();
        let mut problems = Vec::new();
        for resumption in resumptions.into_iter().take_while(|_| !stop.is_cancelled()) {
            let played = async {
                let run = self.take_up(&arena, resumption, keys).await?;
                self.see_through(&arena, run, observer).await
            };
            match played.await {
                Ok(mut run) => {
                    problems.extend(run.problem.take());
                    stopped.push(run);
                }
                Err(problem) => problems.push(problem),
            }
        }
        problems.extend(arena.leave().await.err().map(Error::from));
        observer.work_is_saved();
        let mut played = self.report_on(stopped).await?;
        played.problems.splice(..0, problems);
        Ok(played)
    }

    async fn take_up(&self, arena: &Arena, resumption: Resumption, keys: &Keys<'_>) -> Result<Run> {
        let id = resumption.run.id();
        let kind = resumption.run.kind();
        kinds::of(kind).check_resumable(id, &resumption.players).await?;
        keys.check(resumption.configs())?;
        let cast = cast(kind, &resumption.players, &resumption.plan, Some(keys))?;
        if resumption.run.is_finished() {
            self.store().await?.unfinish_run(id).await?;
        }
        arena
            .take_up(&resumption.run.with_plan(resumption.plan), cast)
            .await?
            .ok_or_else(|| held_by_another(id))
    }
}

/// How to play a run that belongs to the queue, if it does.
fn for_a_worker(run: &StoredRun) -> Option<Problem> {
    let name = run.record.name.as_ref().filter(|_| run.kind().is_queued())?;
    let advice = words!["play it with a worker, or: ", command(format!("tournament run {name}"))];
    Some(Problem::new(format!("run {} is a tournament", run.id())).advise(advice))
}

/// All that is left of some runs, as one dry run under the first one's plan.
async fn plan_together(store: &Store, resumptions: Vec<Resumption>) -> Result<DryRun> {
    let mut plan = resumptions[0].plan.clone();
    let Account { spent, assumed, .. } = store.spent_by(resumptions[0].run.id()).await?;
    plan.own_caps.run = plan.caps().run.map(|cap| (cap - spent - assumed).max(Usd::ZERO));
    let mut players = Vec::new();
    let mut fixtures = Vec::new();
    for run in resumptions {
        let to_choose =
            kinds::of(run.run.kind()).games_to_choose(store, run.run.id(), &run.plan).await?;
        fixtures.extend(run.unfinished.into_iter().chain(to_choose).map(|fixture| Fixture {
            players: BySide::from_fn(|side| players.len() + fixture.players[side]),
            ..fixture
        }));
        players.extend(Equipped::configs(&run.players));
    }
    DryRun::of_games(store, &plan, &Cast::without_keys(players, &plan)?, &fixtures).await
}
