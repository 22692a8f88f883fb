use std::time::Duration;

use plyground_arena::{
    catalogue::Equipped,
    kinds::RunReport,
    queue::{Blueprint, Shift, Worker, WorkerOptions},
    records::{Format, Plan, RunKind, TournamentPlan},
};
use plyground_game::Ending;
use plyground_store::{Caps, GameFilter, GameStatus, RunId};

use crate::{Bench, seeded};

fn round_robin() -> TournamentPlan {
    TournamentPlan {
        format: Format::RoundRobin,
        games_per_pair: Some(2),
        rounds: None,
        filter: None,
        defaults: Default::default(),
        setup: Default::default(),
        give_up_after: Duration::from_secs(60),
    }
}

async fn work_on(bench: &Bench, plan: Plan, specs: &[&str]) -> (RunId, Shift) {
    let players = Equipped::configs(&bench.equip(specs).await);
    let blueprint = Blueprint { plan, players };
    let run = blueprint.queue(&bench.store, "cup", &blueprint.players).await.unwrap().unwrap();
    let options = WorkerOptions {
        concurrency: None,
        only: None,
        until_idle: true,
        patience: None,
        caps: Caps::default(),
        day_cap: None,
        keys: &|_| Ok(None),
        stockfish: None,
    };
    let updates = tokio::sync::mpsc::unbounded_channel().0;
    let worker = Worker::new(&bench.arena, &bench.recruiter, options, updates, Default::default());
    (run, worker.work().await.unwrap())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_plays_a_tournament_to_its_report() {
    let bench = Bench::new().await;
    let plan = seeded(RunKind::Tournament(&round_robin()));
    let (run, shift) = work_on(&bench, plan, &["bot:random", "bot:1200", "bot:600"]).await;
    assert_eq!((shift.games, shift.unfinished), (6, Vec::new()));
    assert!(bench.stored(run).await.kind().is_queued());

    let RunReport::Tournament(report) = bench.report(run).await else {
        panic!("it is a tournament")
    };
    let points: Vec<_> = report.standings.placings.iter().map(|placing| placing.points).collect();
    assert_eq!((report.overview.progress.summary.over(), points), (6, vec![4.0, 2.0, 0.0]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_game_over_its_budget_waits_for_its_user_but_is_given_up_in_the_queue() {
    let players = ["scripted", "bot:random"];
    let own_caps = Caps { game: "0.2".parse().ok(), ..Caps::default() };
    let bench = Bench::new().await;
    let first_game =
        async |run| bench.store.games(&GameFilter::of_run(run)).await.unwrap().remove(0);

    let (held, _) =
        bench.play(RunKind::Play, Plan { own_caps, ..seeded(RunKind::Play) }, &players, 1).await;
    assert_eq!(first_game(held).await.status, GameStatus::Paused);

    let plan = Plan { own_caps, ..seeded(RunKind::Tournament(&round_robin())) };
    let (queued, _) = work_on(&bench, plan, &players).await;
    assert_eq!(first_game(queued).await.ending, Some(Ending::Budget));
}
