use plyground_arena::{
    kinds::{self, Extension, RunReport},
    play::{Cast, RunEnd},
    problem::Wording,
    records::{Plan, Purpose, RatingPlan, RunKind},
};
use plyground_store::Caps;
use serde_json::json;

use crate::{Bench, seeded};

const RUNGS: [&str; 3] = ["bot:random", "bot:600", "bot:1000"];

fn rating(max_games: usize) -> RatingPlan {
    RatingPlan { contestants: 1, precision: 1.0, max_games, setup: Default::default() }
}

fn extension(max_games: usize) -> Extension {
    let mut extension = Extension::default();
    extension.max_games = Some(max_games);
    extension
}

#[test]
fn a_kind_is_read_back_from_what_it_stores() {
    let rating = rating(1);
    for kind in [
        RunKind::Play,
        RunKind::Eval,
        RunKind::Trial,
        RunKind::Calibration,
        RunKind::Rating(&rating),
    ] {
        assert_eq!(RunKind::of(kind.command(), &kind.purpose()).command(), kind.command());
    }
    assert!(matches!(RunKind::of("a program's own", &Purpose::Match), RunKind::Play));
    assert!(matches!(RunKind::of("eval", &Purpose::Rating(rating)), RunKind::Rating(_)));
}

#[tokio::test(flavor = "multi_thread")]
async fn only_an_eval_reports_its_first_players_results_at_the_top() {
    let bench = Bench::new().await;
    let mut documents = Vec::new();
    for kind in [RunKind::Eval, RunKind::Play] {
        let (run, _) = bench.play(kind, seeded(kind), &["bot:1000", "bot:random"], 2).await;
        documents.push(json!(bench.report(run).await));
    }
    let fields = |at: usize| {
        json!([
            documents[at]["wins"],
            documents[at]["call_count"],
            documents[at]["games"][1]["result"]
        ])
    };
    assert_eq!([fields(0), fields(1)], [json!([2, 0, "0-1"]), json!([null, 0, "0-1"])]);
}

#[tokio::test(flavor = "multi_thread")]
async fn only_a_rating_goes_on_to_a_later_stop() {
    let bench = Bench::new().await;
    let rules = rating(2);
    let kind = RunKind::Rating(&rules);
    let (id, _) = bench.play(kind, seeded(kind), &[&["bot:800"], &RUNGS[..]].concat(), 0).await;
    let RunReport::Rating(report) = bench.report(id).await else { panic!("it is a rating") };
    assert_eq!((report.games.len(), report.ratings[0].stopped), (2, Some("max_games")));

    let run = bench.stored(id).await;
    let longer = kinds::of(run.kind()).resumed(&run, extension(5)).unwrap();
    let plan = longer.require_plan().unwrap();
    let chosen = kinds::of(longer.kind()).games_to_choose(&bench.store, id, plan).await;
    assert_eq!(chosen.unwrap().len(), 3);

    let (id, _) = bench.play(RunKind::Play, seeded(RunKind::Play), &RUNGS, 1).await;
    let run = bench.stored(id).await;
    let refusal = kinds::of(run.kind()).resumed(&run, extension(5)).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "run 2 is of `play`, and only a rating has --precision and --max-games; drop them"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_spent_budget_ends_a_rating_but_leaves_a_match_unfinished() {
    struct Keywords;
    impl Wording for Keywords {
        fn setting(&self, name: &str) -> String {
            format!("{name}=")
        }
    }

    let bench = Bench::new().await;
    let players = bench.equip(&["scripted"]).await;
    let within = |usd: &str| Plan {
        own_caps: Caps { run: usd.parse().ok(), ..Caps::default() },
        ..seeded(RunKind::Play)
    };
    let refusal = Cast::of(&players, &within("0.000001"), &|_| Ok(None)).err().unwrap();
    assert!(
        refusal.problem().worded(&Keywords).ends_with("; raise the budget, or lower max-tokens=")
    );

    let (_, end) = bench.play(RunKind::Play, within("0.5"), &["scripted", "bot:random"], 50).await;
    let RunEnd::Paused(pause) = end else { panic!("{end:?}") };
    assert_eq!(pause.problem().advice().unwrap().worded(&Keywords), "raise budget=");
    assert_eq!(pause.reason, format!("{}; raise --budget", pause.problem().cause()));
    let stops = |kind| kinds::of(kind).stops_at(&pause);
    assert_eq!([stops(RunKind::Rating(&rating(1))), stops(RunKind::Play)], [true, false]);
}
