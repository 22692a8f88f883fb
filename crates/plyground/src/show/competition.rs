//! How a competition went. It may have millions of games, so they are never all in memory.

use plyground_arena::{CompetitionPlan, Plan, SprtResult, Until};
use plyground_stats::{Hypothesis, Score};
use plyground_store::{EntrantResults, RunId};
use serde_json::json;

use super::{line, or_dash, plural};
use crate::{app::App, error::Result};

pub(super) async fn print(app: &App, run: RunId, plan: &CompetitionPlan) -> Result {
    let store = app.store().await?;
    let mut standings = store.run_results(run).await?;
    let tested = match plan.sprt {
        Some(sprt) => Some(SprtResult::of_run(store, run, sprt).await?),
        None => None,
    };
    let first = standings.first().map(|first| first.name.clone()).unwrap_or_default();
    let share = |results: &EntrantResults| score(results).mean().unwrap_or(0.0);
    standings.sort_by(|a, b| share(b).total_cmp(&share(a)));
    if app.json {
        return document(app, run, &standings, tested).await;
    }
    if standings.is_empty() {
        return line("No games were played.");
    }

    let row = |results: &EntrantResults| {
        let (EntrantResults { name, wins, draws, losses, forfeits, .. }, score) =
            (results, score(results));
        let counts =
            [score.games(), *wins, *draws, *losses, *forfeits].map(|count| count.to_string());
        let share = or_dash(score.mean().map(|mean| format!("{:.1}%", 100.0 * mean)));
        [name.clone()]
            .into_iter()
            .chain(counts)
            .chain([score.points().to_string(), share])
            .collect()
    };
    line(format!("\nRun {run}\n"))?;
    let headings =
        ["Engine", ">Games", ">Won", ">Drawn", ">Lost", ">Forfeits", ">Points", ">Score"];
    super::table(&headings, standings.iter().map(row))?;
    line("")?;
    if let Some(result) = tested {
        let verdict = match result.accepted {
            Some(Hypothesis::H1) => {
                format!("H1 is accepted: {first} is over {} Elo stronger", result.sprt.elo0)
            }
            Some(Hypothesis::H0) => {
                format!("H0 is accepted: {first} is not {} Elo stronger", result.sprt.elo1)
            }
            None => "Undecided".to_owned(),
        };
        line(format!(
            "{verdict} ({}, after {}).",
            sprt_text(result),
            plural(result.games, "game")
        ))?;
    }
    line(format!("For ratings over all runs: {}", app.command_line("leaderboard --board engines")))
}

pub(super) fn sprt_text(SprtResult { llr, bound, .. }: SprtResult) -> String {
    format!("SPRT: LLR {llr:+.2} of ±{bound:.2}")
}

pub(crate) fn competition_dry_run(
    app: &App,
    plan: &Plan,
    competition: &CompetitionPlan,
    engines: &[String],
) -> Result {
    let games = match competition.until {
        Until::RoundRobin => Some(engines.len() * (engines.len() - 1)),
        Until::Games(games) => Some(games as usize),
        Until::Stopped => None,
    };
    let controls: Vec<_> =
        competition.timings.iter().map(|timing| timing.control.to_string()).collect();
    let time = games
        .map(|games| competition.usual_time(games) / plan.concurrency.min(games).max(1) as u32);
    if app.json {
        return super::json(&json!({
            "dry_run": true,
            "games": [],
            "planned_games": games,
            "engines": engines,
            "time_controls": controls,
            "concurrency": plan.concurrency,
            "estimated_cost_usd": 0.0,
            "estimated_seconds": time.map(|time| time.as_secs_f64().ceil()),
        }));
    }
    let games = games.map_or("no set number of games".to_owned(), |games| plural(games, "game"));
    line(format!("Dry run: {games}, {} at once. Nothing was played.", plan.concurrency))?;
    line(format!("Engines: {}", engines.join(", ")))?;
    line(format!("Time control: {}\nEstimated cost: $0.00", controls.join(", ")))?;
    time.map_or(Ok(()), |time| line(format!("Estimated time: {}", super::rough_time(time))))
}

fn score(results: &EntrantResults) -> Score {
    Score { wins: results.wins, draws: results.draws, losses: results.losses }
}

async fn document(
    app: &App,
    run: RunId,
    standings: &[EntrantResults],
    tested: Option<SprtResult>,
) -> Result {
    let row = |results: &EntrantResults| {
        let EntrantResults { name, wins, draws, losses, forfeits, .. } = results;
        let (games, points) = (score(results).games(), score(results).points());
        json!({"name": name, "games": games, "wins": wins, "draws": draws, "losses": losses, "forfeits": forfeits, "points": points})
    };
    let standings: Vec<_> = standings.iter().map(row).collect();
    let head = json!({"run": run, "standings": standings, "sprt": tested});
    super::json_with_games(app.store().await?, run, head).await
}
