//! How a competition went.

use plyground_app::{
    Result,
    text::{or_dash, plural},
};
use plyground_arena::{
    kinds::{CompetitionReport, EngineResults},
    problem::Wording,
    records::SprtResult,
};
use plyground_stats::Hypothesis;

use super::{Output, line, table};

pub(super) fn print(output: &Output, report: &CompetitionReport) -> Result {
    let CompetitionReport { run, standings, sprt, first, .. } = report;
    if standings.is_empty() {
        return line("No games were played.");
    }
    let row = |engine: &EngineResults| {
        let counts = [engine.games, engine.wins, engine.draws, engine.losses, engine.forfeits];
        let share = or_dash(engine.share.map(|share| format!("{:.1}%", 100.0 * share)));
        [engine.name.clone()]
            .into_iter()
            .chain(counts.map(|count| count.to_string()))
            .chain([engine.points.to_string(), share])
            .collect()
    };
    line(format!("\nRun {run}\n"))?;
    let headings =
        ["Engine", ">Games", ">Won", ">Drawn", ">Lost", ">Forfeits", ">Points", ">Score"];
    table(&headings, standings.iter().map(row))?;
    line("")?;
    if let Some(result) = *sprt {
        let finding = match result.accepted {
            Some(Hypothesis::H1) => {
                format!("H1 is accepted: {first} is over {} Elo stronger", result.sprt.elo0)
            }
            Some(Hypothesis::H0) => {
                format!("H0 is accepted: {first} is not {} Elo stronger", result.sprt.elo1)
            }
            None => "Undecided".to_owned(),
        };
        line(format!(
            "{finding} ({}, after {}).",
            sprt_text(result),
            plural(result.games, "game")
        ))?;
    }
    line(format!("For ratings over all runs: {}", output.command("leaderboard --board engines")))
}

pub(super) fn sprt_text(SprtResult { llr, bound, .. }: SprtResult) -> String {
    format!("SPRT: LLR {llr:+.2} of ±{bound:.2}")
}
