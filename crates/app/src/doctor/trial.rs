//! Trying a model: two moves by the same path as any game's, and what they say about a whole run.

use std::{fs::File, io::Write, path::Path, time::Duration};

use plyground_arena::{
    kinds::Outlook,
    play::{Arena, Cast, RunEnd},
    records::{Fixture, Plan, Purpose, RatingPlan, RunKind, TotalsView},
};
use plyground_game::{BySide, Event, Setup, Side};
use plyground_meter::{Price, Served, Totals};
use plyground_players::{ModelConfig, PlayerConfig, Protocol};
use plyground_stats::Pacer;
use plyground_store::{GameFilter, GameId, GameRecord, RunId, Store};
use serde::Serialize;
use serde_json::json;
use tokio::sync::mpsc;

use crate::{
    App, Error, Result,
    games::call_views,
    runs::{DryRun, Launch, NewRun, Observer, OutlookView, RateOptions, RunOptions, no_model},
    text::plural,
};

const PLIES: u32 = 4;
/// How long a failing provider is waited for. Somebody is waiting for the answer, and a failure is one.
const PATIENCE: Duration = Duration::from_secs(5);

/// How a model's two moves went.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Trial {
    pub name: String,
    pub protocol: String,
    pub run: RunId,
    pub game: GameId,
    /// Why it did not get through, if it did not.
    pub problem: Option<String>,
    pub moves: Vec<String>,
    pub invalid_moves: u32,
    #[serde(flatten)]
    pub served: Served,
    pub price: Option<Price>,
    #[serde(flatten)]
    totals_view: TotalsView,
    /// What `rate` would take with the same settings.
    pub rating: OutlookView,
    #[serde(skip)]
    pub totals: Totals,
}

impl App {
    /// What trying a model should cost.
    pub async fn plan_trial(&self, spec: &str, options: &RunOptions) -> Result<DryRun> {
        let options = RunOptions { dry_run: true, ..options.clone() };
        let Launch { plan, cast, fixtures, .. } = self.prepare_trial(spec, &options).await?;
        DryRun::of_games(self.store().await?, &plan, &cast, &fixtures).await
    }

    pub(super) async fn try_model(
        &self,
        spec: &str,
        output: Option<&Path>,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Trial> {
        let options = RunOptions { dry_run: false, ..options.clone() };
        let Launch { plan, cast, fixtures, .. } = self.prepare_trial(spec, &options).await?;
        let create = |path: &Path| {
            let unwritable = |error| {
                Error::in_setting("output", format!("cannot write '{}': {error}", path.display()))
            };
            File::create(path).map_err(unwritable)
        };
        let output = output.map(create).transpose()?;

        // It is cancelled if it does not get through, which leaves nothing to resume.
        let play = async |arena: &Arena| {
            let run = arena
                .create(RunKind::Trial.command(), plan.clone(), cast.clone(), fixtures)
                .await?;
            let id = run.id();
            self.tag(id, &options).await?;
            let end = run.play(mpsc::unbounded_channel().0, &observer.stop()).await?;
            arena.cancel(id).await?;
            Ok((id, end))
        };
        let (run, end) = self.with_arena(play).await?;
        observer.work_is_saved();

        let store = self.store().await?;
        let game = store.games(&GameFilter::of_run(run)).await?.pop();
        let game = game.ok_or_else(|| Error::broke(format!("run {run} is gone")))?;
        let config = cast.entrants()[0].config().as_model().expect("it was checked to be a model");
        let outlook = rating_outlook(store, &plan, &cast).await?;
        let trial = Trial::of(store, config, &game, end, outlook).await?;
        if let Some(mut file) = output {
            let calls = call_views(store, game.id).await?.collect::<Result<Vec<_>>>()?;
            let report = json!({"version": env!("CARGO_PKG_VERSION"), "settings": config, "trial": trial, "calls": calls});
            writeln!(file, "{report:#}")?;
        }
        Ok(trial)
    }

    async fn prepare_trial(&self, spec: &str, options: &RunOptions) -> Result<Launch<'static>> {
        let resolver = self.resolver(options, Protocol::Board)?;
        let players =
            vec![resolver.resolve(&spec.parse()?)?, resolver.resolve(&"bot:random".parse()?)?];
        if players[0].as_model().is_none() {
            return Err(no_model(spec));
        }
        let options = RunOptions {
            patience: options.patience.or(Some(PATIENCE)),
            concurrency: Some(1),
            ..options.clone()
        };
        self.prepare(
            NewRun { kind: RunKind::Trial, players, fixtures: vec![fixture(PLIES)], files: None },
            &options,
        )
        .await
    }
}

fn fixture(max_plies: u32) -> Fixture {
    Fixture {
        players: BySide { white: 0, black: 1 },
        setup: Setup { max_plies, ..Setup::default() },
    }
}

/// What `rate` would plan for this model, by default.
async fn rating_outlook(store: &Store, trial: &Plan, cast: &Cast) -> Result<Outlook> {
    let precision = RateOptions::USUAL_PRECISION;
    let max_games = RateOptions::USUAL_MAX_GAMES;
    let players: Vec<PlayerConfig> =
        cast.entrants().iter().map(|entrant| entrant.config().clone()).collect();
    let setup = Setup::default();
    let games = vec![fixture(setup.max_plies); Pacer::usual_games(precision)];
    let plan = Plan {
        concurrency: Cast::default_concurrency(&players),
        purpose: Purpose::Rating(RatingPlan { contestants: 1, precision, max_games, setup }),
        own_caps: Default::default(),
        ..trial.clone()
    };
    Ok(Outlook::of(store, &plan, cast, &games).await?)
}

impl Trial {
    async fn of(
        store: &Store,
        config: &ModelConfig,
        game: &GameRecord,
        end: RunEnd,
        outlook: Outlook,
    ) -> Result<Trial> {
        let own_move = |event| match event {
            Event::Move { side: Side::White, san, .. } => Some(san.to_string()),
            _ => None,
        };
        let events = store.events(game.id).await?.into_iter().map(|entry| entry.event);
        let served = store
            .served(game.id)
            .await?
            .into_iter()
            .filter(|(_, served)| *served != Served::default());
        let problem = match end {
            RunEnd::Paused(pause) => Some(pause.reason),
            RunEnd::Failed(reason) => Some(reason),
            RunEnd::Finished => game.ending.filter(|ending| !ending.is_scored()).map(|ending| {
                format!("{} ({})", ending.describe(), game.detail.as_deref().unwrap_or_default())
            }),
        };
        Ok(Trial {
            name: config.name.clone(),
            protocol: config.chosen_protocol().to_string(),
            run: game.run,
            game: game.id,
            problem,
            moves: events.filter_map(own_move).collect(),
            invalid_moves: game.seats.white.invalid_moves,
            served: served
                .max_by_key(|(call, _)| call.0)
                .map(|(_, served)| served)
                .unwrap_or_default(),
            price: config.model.expected_price().cloned(),
            totals_view: game.totals().into(),
            totals: game.totals(),
            rating: outlook.into(),
        })
    }

    /// What it played, or why it could not. Playing badly is no fault of the set-up.
    pub(super) fn finding(&self) -> Result<String> {
        let played = match self.moves.as_slice() {
            [] => "no legal move".to_owned(),
            moves => moves.join(" and "),
        };
        match &self.problem {
            Some(problem) => Err(Error::broke(problem)),
            None => Ok(format!(
                "{} played {played} under {}, with {}",
                self.name,
                self.protocol,
                plural(self.invalid_moves, "invalid move")
            )),
        }
    }
}
