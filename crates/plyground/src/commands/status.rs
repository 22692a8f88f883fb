use std::collections::BTreeMap;

use plyground_arena::{Blueprint, Lobby, TotalsView, timestamp};
use plyground_meter::{Totals, Usd};
use plyground_store::{
    Cooldown, GameFilter, GameId, GameRecord, GameStatus, Import, RunId, RunRecord, RunStatus,
    RunSummary, Store, UnknownCosts,
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{app::App, error::Result, show};

#[derive(Serialize)]
struct Status {
    runs: Vec<RunView>,
    /// `None` if only calls of unknown price were made.
    spent_today_usd: Option<Usd>,
    /// The most that calls of unknown cost can have cost, or `None` if nothing bounds that.
    assumed_today_usd: Option<Usd>,
    #[serde(skip)]
    unknown_today: UnknownCosts,
    reserved_usd: Usd,
    unpriced_calls_today: i64,
    day_budget_usd: Option<Usd>,
    halted: Option<String>,
    cooldowns: Vec<Value>,
    /// The processes that have games in hand.
    workers: Vec<Value>,
}

#[derive(Serialize)]
struct RunView {
    id: RunId,
    command: String,
    name: Option<String>,
    /// Why no worker plays it for now.
    pause: Option<String>,
    status: RunStatus,
    created_at: String,
    players: Vec<String>,
    planned: u32,
    finished: u32,
    abandoned: u32,
    pauses: Vec<PauseView>,
    #[serde(flatten)]
    totals_view: TotalsView,
    #[serde(skip)]
    totals: Totals,
}

#[derive(Serialize)]
struct PauseView {
    game: GameId,
    reason: String,
}

pub(crate) async fn run(app: &App) -> Result {
    let store = app.store().await?;
    let mut runs = Vec::new();
    let is_a_past_challenge =
        |run: &RunRecord| run.command == Lobby::COMMAND && run.status == RunStatus::Finished;
    for run in store.runs().await?.into_iter().filter(|run| !is_a_past_challenge(run)) {
        runs.push(run_view(store, run).await?);
    }
    let (today, unpriced_calls_today) =
        (store.spent_today().await?, store.unpriced_calls_today().await?);
    let unknown_today = store.unknown_costs_today().await?;
    let cooldown = |Cooldown { endpoint, left, reason }| json!({"endpoint": endpoint, "seconds_left": left.as_secs(), "reason": reason});
    let worker = |(host, pid, games)| json!({"host": host, "pid": pid, "games": games});
    let status = Status {
        cooldowns: store.cooldowns().await?.into_iter().map(cooldown).collect(),
        workers: store.busy_processes().await?.into_iter().map(worker).collect(),
        runs,
        spent_today_usd: Some(today.spent)
            .filter(|spent| *spent > Usd::ZERO || unpriced_calls_today == 0),
        assumed_today_usd: unknown_today.at_most(),
        unknown_today,
        reserved_usd: today.held,
        unpriced_calls_today,
        day_budget_usd: app.settings.caps().day,
        halted: store.halt().await?,
    };
    if app.json { show::json(&status) } else { print(app, &status) }
}

async fn run_view(store: &Store, run: RunRecord) -> Result<RunView> {
    let RunSummary { games, finished, abandoned, totals } = store.run_summary(run.id).await?;
    let unfinished = store.games(&GameFilter::unfinished_in(run.id)).await?.into_iter();
    let pause =
        |game: GameRecord| PauseView { game: game.id, reason: game.detail.unwrap_or_default() };
    Ok(RunView {
        id: run.id,
        command: run.command,
        name: run.name,
        pause: run.pause.map(|(reason, _)| reason),
        status: run.status,
        created_at: timestamp(run.created_at).to_string(),
        players: store.entrants(run.id).await?.into_iter().map(|entrant| entrant.name).collect(),
        planned: games,
        finished,
        abandoned,
        pauses: unfinished.filter(|game| game.status == GameStatus::Paused).map(pause).collect(),
        totals_view: totals.into(),
        totals,
    })
}

fn print(app: &App, status: &Status) -> Result {
    if status.runs.is_empty() {
        show::line(format!(
            "No runs yet in {}. Try: {}",
            app.location,
            app.command_line("play --scripted")
        ))?;
    } else {
        show::table(
            &[">Run", "Command", "Status", ">Games", "Players", ">Tokens", ">Cost"],
            status.runs.iter().map(row),
        )?;
    }
    show::line("")?;
    for run in &status.runs {
        // Reasons that differ only in their figures are one reason.
        let mut by_reason: BTreeMap<String, (&str, usize)> = BTreeMap::new();
        for PauseView { reason, .. } in &run.pauses {
            let gist = reason.split(" (").next().unwrap_or(reason).to_owned();
            by_reason.entry(gist).or_insert((reason, 0)).1 += 1;
        }
        for (reason, games) in by_reason.into_values() {
            show::line(format!("Run {}, {games} paused: {reason}", run.id))?;
        }
    }
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    for cooldown in &status.cooldowns {
        let (endpoint, reason) = (text(&cooldown["endpoint"]), text(&cooldown["reason"]));
        show::line(format!(
            "{endpoint} cools down for {} s more: {reason}",
            cooldown["seconds_left"]
        ))?;
    }
    for worker in &status.workers {
        show::line(format!(
            "Process {} on {} has games in hand: {}",
            worker["pid"],
            text(&worker["host"]),
            worker["games"]
        ))?;
    }
    for (name, reason) in
        status.runs.iter().filter_map(|run| run.name.as_ref().zip(run.pause.as_ref()))
    {
        show::line(format!(
            "{name} is paused: {reason}, with: {}",
            app.command_line(&format!("tournament run {name}"))
        ))?;
    }
    if status.runs.iter().any(|run| run.status == RunStatus::Paused && run.name.is_none()) {
        show::line(format!("Continue with: {}", app.command_line("resume")))?;
    }
    if status.workers.is_empty() && status.runs.iter().any(|run| run.status == RunStatus::Queued) {
        show::line(format!("Play what is queued with: {}", app.command_line("worker")))?;
    }
    if let Some(reason) = &status.halted {
        show::line(format!(
            "All calls are halted ({reason}). Lift that with: {}",
            app.command_line("halt --lift")
        ))?;
    }
    let extras = [
        status.day_budget_usd.map(|cap| format!(" of {cap}")),
        Some(
            show::unknown_costs(&status.unknown_today)
                .iter()
                .map(|more| format!(", and {more}"))
                .collect(),
        ),
        (status.reserved_usd > Usd::ZERO)
            .then(|| format!(", with {} reserved", status.reserved_usd)),
    ];
    let extras: String = extras.into_iter().flatten().collect();
    show::line(format!("Spent today (UTC): {}{extras}", show::cost(status.spent_today_usd)))
}

fn row(run: &RunView) -> Vec<String> {
    let players = match run.players.as_slice() {
        all if run.command == Import::COMMAND => show::plural(all.len(), "player"),
        _ if run.command == Blueprint::COMMAND => {
            format!("the field of {}", run.name.clone().unwrap_or_default())
        }
        [first, ..] if run.command == "rate" => format!("{first} on the ladder"),
        [only] => only.clone(),
        [first, second] => format!("{first} v {second}"),
        [first, others @ ..] => format!("{first} v {} others", others.len()),
        [] => String::new(),
    };
    vec![
        run.id.to_string(),
        run.command.clone(),
        run.status.to_string(),
        show::or_dash(
            (run.planned > 0).then(|| format!("{}/{}", run.finished + run.abandoned, run.planned)),
        ),
        players,
        show::count(run.totals.usage.input_tokens + run.totals.usage.output_tokens),
        show::cost(run.totals.cost()),
    ]
}
