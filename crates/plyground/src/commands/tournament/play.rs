use std::time::Duration;

use plyground_arena::{Arena, Format, Plan, Shift, Tournament, Worker, WorkerOptions};
use plyground_players::PlayerConfig;
use plyground_store::RunStatus;
use tokio::sync::mpsc;

use super::{find, standings};
use crate::{
    app::App,
    commands::resume,
    error::{Error, Result},
    flags::{ModelFlags, PlayFlags},
    interrupt,
    keys::Keys,
    watcher::Watcher,
};

#[derive(clap::Args)]
#[command(
    after_help = "It takes the flags of `resume`, and what they change holds for workers too.

Examples:
  plyground tournament run demo
  plyground tournament run weekly --budget 40     # 40 dollars in all, not 40 more"
)]
pub(crate) struct Args {
    name: String,

    #[command(flatten)]
    play: PlayFlags,

    #[command(flatten)]
    models: ModelFlags,
}

pub(super) async fn run(app: &App, args: Args) -> Result {
    let before = find(app, &args.name).await?;
    if before.run.status == RunStatus::Finished || args.play.run.dry_run {
        return standings(app, &before, None, true).await;
    }
    let (plan, players) = resume::amended(app, &before.run, &args.play, &args.models).await?;
    let keys = Keys::new(&app.settings, &args.models, &players)?;
    let arena = app.arena().await?;
    let worked = work(app, &arena, &before, (&plan, &players), &keys, &args).await;
    let Shift { unfinished, .. } = arena.leave().await.map_err(Error::from).and(worked)?;

    let name = before.run.name.as_deref().unwrap_or_default();
    let after = find(app, name).await?;
    standings(app, &after, None, true).await?;
    let again = app.command_line(&format!("tournament run {name}"));
    match unfinished.first() {
        Some((_, why)) => Err(Error::Failed(format!("{why}. Continue with: {again}"))),
        None if after.run.status == RunStatus::Finished || after.rules.format == Format::Pool => {
            Ok(())
        }
        None => Err(Error::Failed(format!("interrupted. Continue with: {again}"))),
    }
}

async fn work(
    app: &App,
    arena: &Arena,
    tournament: &Tournament,
    (plan, players): (&Plan, &[PlayerConfig]),
    keys: &Keys<'_>,
    args: &Args,
) -> Result<Shift> {
    arena.revise(&tournament.run, plan, players).await?;
    let options = WorkerOptions {
        concurrency: None,
        only: Some(tournament.run.id),
        until_idle: true,
        patience: None,
        caps: app.settings.caps(),
        day_cap: None,
        keys: &|config| keys.find(config),
        stockfish: app.stockfish(args.play.stockfish.clone()).ok(),
    };
    let (recruiter, (sender, updates)) = (app.recruiter().await?, mpsc::unbounded_channel());
    let worker = Worker::new(
        arena,
        &recruiter,
        options,
        sender,
        interrupt::listen_with_grace(Duration::ZERO)?,
    );
    let watcher = Watcher::new(app, arena, tournament.run.id, plan, &args.play.run).await?;
    Ok(tokio::join!(worker.work(), watcher.watch(updates)).0?)
}
