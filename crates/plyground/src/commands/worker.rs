use std::time::Duration;

use plyground_arena::{Analyser, Arena, Shift, Worker, WorkerOptions};
use plyground_meter::Usd;
use plyground_store::{GameFilter, GameId, Store};
use serde_json::json;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::{analyse::AnalysisFlags, backup};
use crate::{
    app::App,
    error::{Error, Result},
    flags::{duration, up_to},
    interrupt,
    keys::Keys,
    show,
};

const SHORTEST_LEASE: Duration = Duration::from_millis(500);
/// Finding that no game needs analysis reads them all, so it is done less and less often.
const ANALYSIS_POLLS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(60)];
/// A worker picks at random among this many of the newest, so that two seldom pick the same.
const GAMES_TO_PICK_FROM: usize = 32;

#[derive(clap::Args)]
#[group(id = "worker")]
#[command(
    after_help = "It plays the queued games that it has the keys and engines for, starts scheduled tournaments
and backups, and analyses finished games on one core. SIGTERM hands its games to other workers.

Examples:
  plyground worker --until-idle
  plyground worker --db postgres://plyground@db.example/plyground --concurrency 32"
)]
pub(crate) struct Args {
    /// Exit once there is nothing left to do
    #[arg(long)]
    until_idle: bool,

    /// Games at once, in all [default: for each tournament, as many as it asks for]
    #[arg(long, value_name = "N", value_parser = up_to::<10_000>)]
    concurrency: Option<u32>,

    /// Others take over its games once it has been silent for this long
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = lease)]
    lease: Duration,

    /// After SIGTERM, how long calls that are under way get to finish
    #[arg(long, value_name = "DURATION", default_value = "3s", value_parser = duration)]
    pub(super) grace: Duration,

    /// With --until-idle, how long to wait for a failing provider [default: the tournament's]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    patience: Option<Duration>,

    /// Make no call once all runs together have spent this in a day (UTC)
    #[arg(long, value_name = "USD")]
    day_budget: Option<Usd>,

    /// The key for servers of your own; a hosted provider gets only its own variable
    #[arg(long, value_name = "KEY", conflicts_with = "api_key_env")]
    api_key: Option<String>,

    /// The variable that holds that key
    #[arg(long, value_name = "NAME")]
    api_key_env: Option<String>,

    /// Leave analysis to others
    #[arg(long)]
    no_analysis: bool,

    /// A worker always prints plain lines
    #[arg(long, hide = true)]
    no_tui: bool,

    #[command(flatten)]
    engine: AnalysisFlags,
}

#[derive(Default)]
pub(super) struct Analysed {
    games: u64,
    /// These are passed over, so that one of them cannot hold up the rest.
    failed: Vec<GameId>,
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let tokens = interrupt::listen_with_grace(args.grace)?;
    let (shift, analysed) = work(app, args, tokens).await?;
    report(app, &shift, &analysed)
}

pub(super) async fn work(
    app: &App,
    args: Args,
    tokens: [CancellationToken; 2],
) -> Result<(Shift, Analysed)> {
    let keys = args.keys(app)?;
    let (store, recruiter) = (app.store().await?, app.recruiter().await?);
    let (drain, is_idle) = (tokens[0].clone(), CancellationToken::new());
    let options = WorkerOptions {
        concurrency: args.concurrency.map(|games| games as usize),
        only: None,
        until_idle: args.until_idle,
        patience: args.patience,
        caps: app.settings.caps(),
        day_cap: args.day_budget,
        keys: &|config| keys.find(config),
        stockfish: app.stockfish(args.engine.stockfish.clone()).ok(),
    };
    let arena =
        Arena::join_with_lease(store, args.lease).await?.moderated_by(app.settings.moderator()?);
    tracing::info!("working on {}", app.location);

    let play = async {
        let worker = Worker::new(&arena, &recruiter, options, mpsc::unbounded_channel().0, tokens);
        let shift = tokio::select! {
            shift = worker.work() => shift,
            never = backup::on_schedule(app, store) => match never {},
        };
        if shift.is_ok() {
            is_idle.cancel()
        } else {
            drain.cancel()
        }
        shift
    };
    let mut analysed = Analysed::default();
    let analyse = async {
        if args.no_analysis {
            return;
        }
        match args.engine.analyser(app, 1).await {
            Ok(analyser) => analysed.go_on(store, &analyser, &is_idle).await,
            Err(error) => tracing::warn!("no game is analysed here: {error}"),
        }
    };
    let (shift, _) = tokio::join!(play, drain.run_until_cancelled(analyse));
    Ok((arena.leave().await.and(shift)?, analysed))
}

impl Args {
    pub(super) fn keys<'a>(&self, app: &'a App) -> Result<Keys<'a>> {
        Keys::for_the_queue(&app.settings, self.api_key.as_deref(), self.api_key_env.as_deref())
    }
}

impl Analysed {
    /// Until there is nothing left, and the worker `is_idle`.
    async fn go_on(&mut self, store: &Store, analyser: &Analyser, is_idle: &CancellationToken) {
        let [shortest, longest] = ANALYSIS_POLLS;
        let (mut interval, mut bell) = (shortest, store.bell());
        loop {
            let was_idle = is_idle.is_cancelled();
            let limit = Some((self.failed.len() + GAMES_TO_PICK_FROM) as u32);
            let newest = store
                .games(&GameFilter {
                    unanalysed: true,
                    newest: true,
                    limit,
                    ..GameFilter::default()
                })
                .await;
            let mut newest =
                newest.inspect_err(|error| tracing::warn!("{error}")).unwrap_or_default();
            newest.retain(|game| !self.failed.contains(&game.id));
            if newest.is_empty() && was_idle {
                return;
            } else if newest.is_empty() {
                // A person whose game has just ended is waiting for its review.
                let a_game_ends = async {
                    while let Ok(game) = bell.recv().await
                        && !store
                            .game(game)
                            .await
                            .is_ok_and(|game| game.is_some_and(|game| game.status.is_over()))
                    {
                    }
                };
                is_idle.run_until_cancelled(tokio::time::timeout(interval, a_game_ends)).await;
                interval = longest.min(interval * 5 / 4);
                continue;
            }
            let awaited = newest.iter().rfind(|game| game.person.is_some());
            let game = awaited.unwrap_or(&newest[rand::random_range(0..newest.len())]);
            interval = shortest;
            match analyser.analyse(game).await {
                Ok(_) => {
                    tracing::info!(run = game.run.0, game = game.id.0, "analysed game {}", game.id);
                    self.games += 1;
                }
                Err(error) => {
                    tracing::warn!(run = game.run.0, game = game.id.0, "{error}");
                    self.failed.push(game.id);
                }
            }
        }
    }
}

/// Work that it leaves to others, or to another day, is no failure of the worker's.
fn report(app: &App, Shift { games, unfinished }: &Shift, analysed: &Analysed) -> Result {
    for (run, why) in unfinished {
        tracing::warn!(run = run.0, "run {run} is not finished: {why}");
    }
    if app.json {
        let unfinished: Vec<_> =
            unfinished.iter().map(|(run, why)| json!({"run": run, "reason": why})).collect();
        show::json(
            &json!({"played": games, "analysed": analysed.games, "unfinished": unfinished}),
        )?;
    } else {
        show::line(format!(
            "Played {}. Analysed {}.",
            show::plural(*games, "game"),
            show::plural(analysed.games, "game")
        ))?;
    }
    match analysed.failed.len() {
        0 => Ok(()),
        failed => {
            Err(Error::Failed(format!("{} could not be analysed", show::plural(failed, "game"))))
        }
    }
}

fn lease(text: &str) -> std::result::Result<Duration, String> {
    duration(text)
        .ok()
        .filter(|lease| *lease >= SHORTEST_LEASE)
        .ok_or_else(|| "give a duration of at least 500ms, like 30s".to_owned())
}
