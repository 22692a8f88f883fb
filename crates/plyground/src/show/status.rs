use std::collections::BTreeMap;

use plyground_app::{
    Result,
    status::{BusyProcess, CooldownView, PausedGame, Status},
    text::{cost, unknown_costs},
};
use plyground_arena::problem::Wording;
use plyground_meter::Usd;
use plyground_store::{Location, RunStatus};

use super::{Output, line, runs::run_table};

pub(crate) fn status(output: &Output, location: &Location, status: &Status) -> Result {
    if status.runs.is_empty() {
        line(format!("No runs yet in {}. Try: {}", location, output.command("play --scripted")))?;
    } else {
        run_table(&status.runs)?;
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
