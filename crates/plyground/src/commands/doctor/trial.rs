//! `doctor --model`: two moves by the same path as any game's, and what they say about a whole run.

use std::{fs::File, io::Write, path::Path, time::Duration};

use plyground_arena::{
    CallView, Cast, Fixture, Outlook, Plan, Purpose, RatingPlan, RunEnd, TotalsView,
};
use plyground_game::{BySide, Event, Setup, Side};
use plyground_meter::{Price, Served, Totals};
use plyground_players::{ModelConfig, PlayerConfig, Protocol};
use plyground_stats::Pacer;
use plyground_store::{GameFilter, GameId, GameRecord, RunId, Store};
use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::sync::mpsc;

use super::{Args, COMMAND};
use crate::{
    app::App,
    commands::rate::{DEFAULT_MAX_GAMES, DEFAULT_PRECISION},
    error::{Error, Result},
    interrupt, launch, show,
};

const PLIES: u32 = 4;
/// Somebody is waiting for the answer, and a failure is one.
const PATIENCE: Duration = Duration::from_secs(5);

/// How a model's two moves went.
#[derive(Serialize)]
pub(super) struct Trial {
    name: String,
    protocol: Protocol,
    run: RunId,
    game: GameId,
    /// Why it did not get through, if it did not.
    problem: Option<String>,
    moves: Vec<String>,
    invalid_moves: u32,
    #[serde(flatten)]
    served: Served,
    price: Option<Price>,
    #[serde(flatten)]
    totals_view: TotalsView,
    /// What `rate` would take with the same settings.
    rating: Map<String, Value>,
    #[serde(skip)]
    totals: Totals,
    #[serde(skip)]
    outlook: Outlook,
}

pub(super) async fn dry_run(app: &App, spec: &str, args: &Args) -> Result {
    let (plan, cast) = prepare(app, spec, args).await?;
    show::dry_run(app, &plan, &cast, &[fixture(PLIES)]).await
}

pub(super) async fn play(app: &App, spec: &str, args: &Args) -> Result<Trial> {
    let (plan, cast) = prepare(app, spec, args).await?;
    let unwritable = |path: &Path, error| {
        Error::BadInput(format!("--output: cannot write '{}': {error}", path.display()))
    };
    let output = args
        .output
        .as_deref()
        .map(|path| File::create(path).map_err(|error| unwritable(path, error)));
    let output = output.transpose()?;

    let (run, end) = play_out(app, plan.clone(), cast.clone()).await?;
    let store = app.store().await?;
    let game = store.games(&GameFilter::of_run(run)).await?.pop();
    let game = game.ok_or_else(|| Error::Failed(format!("run {run} is gone")))?;
    let config = cast.entrants()[0].config().as_model().expect("it was checked to be a model");
    let outlook = rating_outlook(store, &plan, &cast).await?;
    let trial = Trial::of(store, config, &game, end, outlook).await?;
    if let Some(mut file) = output {
        let served = store.served(game.id).await?;
        let calls = store.calls(game.id).await?.map(|call| Ok(CallView::new(call?, &served)));
        let calls = calls.collect::<Result<Vec<_>>>()?;
        let report = json!({"version": env!("CARGO_PKG_VERSION"), "settings": config, "trial": trial, "calls": calls});
        writeln!(file, "{report:#}")?;
    }
    Ok(trial)
}

async fn prepare(app: &App, spec: &str, args: &Args) -> Result<(Plan, Cast)> {
    let resolver = app.settings.resolver(args.models.defaults()?, args.stockfish.clone())?;
    let mut players =
        vec![resolver.resolve(&spec.parse()?)?, resolver.resolve(&"bot:random".parse()?)?];
    if players[0].as_model().is_none() {
        return Err(Error::BadInput(format!("'{spec}' is no language model; give --model one")));
    }
    let keys = launch::checked_keys(app, &players, &args.models, &args.run)?;
    launch::equip(app, &mut players).await?;
    let plan = Plan {
        patience: args.run.patience.unwrap_or(PATIENCE),
        ..args.run.plan(&app.settings, &players, Purpose::Match)
    };
    let cast = launch::cast(players, &plan, keys.as_ref())?;
    Ok((plan, cast))
}

/// Plays the game, and leaves nothing to resume.
async fn play_out(app: &App, plan: Plan, cast: Cast) -> Result<(RunId, RunEnd)> {
    let stop = interrupt::listen(app.command_line("status"))?;
    let arena = app.arena().await?;
    let played = async {
        let run = arena.create(COMMAND, plan, cast, vec![fixture(PLIES)]).await?;
        let id = run.id();
        let end = run.play(mpsc::unbounded_channel().0, &stop).await?;
        arena.cancel(id).await?;
        Ok::<_, Error>((id, end))
    };
    let played = played.await;
    arena.leave().await?;
    interrupt::work_is_saved();
    played
}

fn fixture(max_plies: u32) -> Fixture {
    Fixture {
        players: BySide { white: 0, black: 1 },
        setup: Setup { max_plies, ..Setup::default() },
    }
}

/// What `rate` would plan for this model, by default.
async fn rating_outlook(store: &Store, trial: &Plan, cast: &Cast) -> Result<Outlook> {
    let (precision, max_games) = (DEFAULT_PRECISION, DEFAULT_MAX_GAMES as usize);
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
            protocol: config.protocol,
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
            rating: show::outlook_json(&outlook),
            outlook,
        })
    }

    /// Playing badly is no fault of the set-up.
    pub(super) fn verdict(&self) -> Result<String> {
        let played = match self.moves.as_slice() {
            [] => "no legal move".to_owned(),
            moves => moves.join(" and "),
        };
        match &self.problem {
            Some(problem) => Err(Error::Failed(problem.clone())),
            None => Ok(format!(
                "{} played {played} under {}, with {}",
                self.name,
                self.protocol,
                show::plural(self.invalid_moves, "invalid move")
            )),
        }
    }

    pub(super) fn lines(&self) -> Vec<String> {
        if self.problem.is_some() && self.outlook.measured_calls == 0 {
            return Vec::new();
        }
        let Served { model, fingerprint, tier, .. } = &self.served;
        let details = [("fingerprint", fingerprint), ("tier", tier)];
        let details = details
            .into_iter()
            .filter_map(|(name, value)| Some(format!(", {name} {}", value.as_ref()?)));
        let head = [
            format!(
                "\nServed: {}{}",
                model.as_deref().unwrap_or("not stated"),
                details.collect::<String>()
            ),
            format!("Price:  {}", show::price_text(self.price.as_ref())),
            format!("Usage:  {}", show::totals_line(&self.totals)),
            format!("\nA rating to ±{DEFAULT_PRECISION} takes about {} games.", self.outlook.games),
        ];
        let caveat =
            "A model that reasons thinks longer later in a game than over its first moves.";
        let caveat = (self.totals.usage.reasoning_tokens > 0).then(|| caveat.to_owned());
        head.into_iter().chain(show::outlook_lines(&self.outlook)).chain(caveat).collect()
    }
}
