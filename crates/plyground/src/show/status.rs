use std::collections::BTreeMap;

use plyground_app::{
    Result,
    status::{BusyProcess, CooldownView, PausedGame, RunState, Status},
    text::{cost, count, or_dash, unknown_costs},
};
use plyground_arena::problem::Wording;
use plyground_meter::Usd;
use plyground_store::{Location, RunStatus};

use super::{Output, line, table};
pub(crate) fn status(output: &Output, location: &Location, status: &Status) -> Result {
    if status.runs.is_empty() {
        line(format!("No runs yet in {}. Try: {}", location, output.command("play --scripted")))?;
    } else {
        table(
            &[">Run", "Command", "Status", ">Games", "Players", ">Tokens", ">Cost"],
            status.runs.iter().map(row),
        )?;
    }
    line("")?;
    for run in &status.runs {
        // Reasons that differ only in their figures are one reason.
        let mut by_reason: BTreeMap<String, (&str, usize)> = BTreeMap::new();
        for PausedGame { reason, .. } in &run.pauses {
            let gist = reason.split(" (").next().unwrap_or(reason).to_owned();
            by_reason.entry(gist).or_insert((reason, 0)).1 += 1;
        }
        for (reason, games) in by_reason.into_values() {
            line(format!("Run {}, {games} paused: {reason}", run.run.id))?;
        }
    }
    for CooldownView { endpoint, seconds_left, reason, .. } in &status.cooldowns {
        line(format!("{endpoint} cools down for {seconds_left} s more: {reason}"))?;
    }
    for BusyProcess { host, pid, games, .. } in &status.workers {
        line(format!("Process {pid} on {host} has games in hand: {games}"))?;
    }
    for (name, reason) in
        status.runs.iter().filter_map(|run| run.run.name.as_ref().zip(run.pause.as_ref()))
    {
        line(format!(
            "{name} is paused: {reason}, with: {}",
            output.command(&format!("tournament run {name}"))
        ))?;
    }
    if status.runs.iter().any(|run| run.awaits_resume) {
        line(format!("Continue with: {}", output.command("resume")))?;
    }
    if status.workers.is_empty()
        && status.runs.iter().any(|run| run.run.status == RunStatus::Queued)
    {
        line(format!("Play what is queued with: {}", output.command("worker")))?;
    }
    if let Some(reason) = &status.halted {
        line(format!(
            "All calls are halted ({reason}). Lift that with: {}",
            output.command("halt --lift")
        ))?;
    }
    let extras = [
        status.day_budget_usd.map(|cap| format!(" of {cap}")),
        Some(
            unknown_costs(&status.unknown_today)
                .iter()
                .map(|more| format!(", and {more}"))
                .collect(),
        ),
        (status.reserved_usd > Usd::ZERO)
            .then(|| format!(", with {} reserved", status.reserved_usd)),
    ];
    let extras: String = extras.into_iter().flatten().collect();
    line(format!("Spent today (UTC): {}{extras}", cost(status.spent_today_usd)))
}

fn row(RunState { run, lineup, .. }: &RunState) -> Vec<String> {
    let summary = run.progress.summary;
    vec![
        run.id.to_string(),
        run.command.clone(),
        run.status.to_string(),
        or_dash((summary.games > 0).then(|| format!("{}/{}", summary.over(), summary.games))),
        lineup.clone(),
        count(summary.totals.usage.input_tokens + summary.totals.usage.output_tokens),
        cost(summary.totals.cost()),
    ]
}
