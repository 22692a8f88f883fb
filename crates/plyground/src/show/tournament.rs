//! Tournaments: their fields, lists and tables.

use plyground_app::{
    Result,
    text::{cost, count, or_dash, plural, rating_text, rough_time},
    tournaments::{Created, Curtailed, Field, FieldEntry, ScheduleView, Tournaments},
};
use plyground_arena::{
    kinds::{TournamentOverview, TournamentReport},
    problem::Wording,
    queue::{Placing, Standings},
    records::Format,
};

use super::{Output, line, table};

/// The most players in a crosstable. A wider one would not fit a terminal. JSON always has it.
const LARGEST_CROSSTABLE: usize = 20;

type Column = (&'static str, fn(&Placing) -> String);

pub(crate) fn tournaments(
    output: &Output,
    Tournaments { tournaments, schedules, .. }: &Tournaments,
) -> Result {
    let row = |tournament: &TournamentOverview| {
        vec![
            tournament.name.clone().unwrap_or_default(),
            tournament.run.to_string(),
            tournament.format.to_string(),
            tournament.status.to_string(),
            tournament.players.len().to_string(),
            format!("{}/{}", tournament.progress.summary.over(), tournament.progress.summary.games),
            cost(tournament.progress.summary.totals.cost()),
        ]
    };
    let headings = ["Name", ">Run", "Format", "Status", ">Players", ">Games", ">Cost"];
    match tournaments.is_empty() {
        true => line(format!(
            "No tournament has started. See: {}",
            output.command("tournament create --help")
        ))?,
        false => table(&headings, tournaments.iter().map(row))?,
    }
    schedules.iter().try_for_each(|ScheduleView { name, cron, next_at, .. }| {
        line(format!("{name} starts on '{cron}', next at {next_at}"))
    })
}

pub(crate) fn created(output: &Output, created: &Created) -> Result {
    let worker = output.command("worker");
    match created {
        Created::Planned(plan) => field(plan),
        Created::Scheduled(ScheduleView { name, next_at, .. }) => line(format!(
            "Scheduled {name}. It first starts at {next_at}, if this is running: {worker}"
        )),
        Created::Queued { overview, games } => {
            let TournamentOverview { run, format, .. } = **overview;
            let name = overview.name.as_deref().unwrap_or_default();
            let players = plural(overview.players.len(), "player");
            let games =
                games.map(|games| format!(" and {}", plural(games, "game"))).unwrap_or_default();
            line(format!("Queued {name} as run {run}: {format}, with {players}{games}."))?;
            let play = output.command(&format!("tournament run {name}"));
            line(format!("Play it with: {play}\nor leave it to: {worker}"))
        }
        other => super::json(other),
    }
}

pub(crate) fn field(field: &Field) -> Result {
    if field.players.is_empty() {
        return line("Nobody would enter.");
    }
    let row = |player: &FieldEntry| {
        vec![
            player.name.clone(),
            or_dash(player.input_price),
            or_dash(player.output_price),
            or_dash(player.window.map(count)),
            cost(player.estimated_cost_per_game_usd),
        ]
    };
    let headings = ["Player", ">In, a million", ">Out", ">Window", ">Its side of a game"];
    table(&headings, field.players.iter().map(row))?;
    let what = if field.is_endless {
        "each double round of the pool".to_owned()
    } else {
        format!("the {}", field.format)
    };
    line(format!(
        "\n{}, and {} in {what}. Estimated cost: {}, in {} on one worker",
        plural(field.players.len(), "player"),
        plural(field.planned_games, "game"),
        cost(field.cost),
        rough_time(field.time),
    ))
}

pub(crate) fn curtailed(Curtailed { name, withdrawn, cancelled, .. }: &Curtailed) -> Result {
    let done =
        withdrawn.as_ref().map_or(format!("Stopped {name}"), |player| format!("Withdrew {player}"));
    line(format!("{done}, and cancelled {}.", plural(*cancelled, "unfinished game")))
}

pub(crate) fn standings(TournamentReport { overview, standings, .. }: &TournamentReport) -> Result {
    let Standings { era, eras, placings, .. } = standings;
    let era = if eras.len() > 1 { format!(", era {era} of {eras:?}") } else { String::new() };
    line(format!(
        "{}: {}{era}, {}. {} of {} games are over, cost {}.\n",
        overview.name.as_deref().unwrap_or_default(),
        overview.format,
        overview.status,
        overview.progress.summary.over(),
        overview.progress.summary.games,
        cost(overview.progress.summary.totals.cost())
    ))?;

    let any = |count: fn(&Placing) -> u32| placings.iter().any(|placing| count(placing) > 0);
    let is_pool = overview.format == Format::Pool;
    let columns: [(bool, Column); 12] = [
        (true, (">#", |placing| placing.rank.to_string())),
        (true, ("Player", name)),
        (
            is_pool,
            (">Elo (95%)", |placing| {
                rating_text(placing.rating) + if placing.is_provisional() { "?" } else { "" }
            }),
        ),
        (true, (">Points", |placing| placing.points.to_string())),
        (true, (">Games", |placing| placing.games.to_string())),
        (true, (">W", |placing| placing.wins.to_string())),
        (true, (">D", |placing| placing.draws.to_string())),
        (true, (">L", |placing| placing.losses.to_string())),
        (any(|placing| placing.unscored), (">Unscored", |placing| placing.unscored.to_string())),
        (any(|placing| placing.byes), (">Byes", |placing| placing.byes.to_string())),
        (overview.format == Format::Swiss, (">Buchholz", |placing| placing.buchholz.to_string())),
        (!is_pool, (">SB", |placing| placing.sonneborn_berger.to_string())),
    ];
    let columns: Vec<_> =
        columns.into_iter().filter_map(|(is_shown, column)| is_shown.then_some(column)).collect();
    let headings: Vec<_> = columns.iter().map(|(heading, _)| *heading).collect();
    table(
        &headings,
        placings.iter().map(|placing| columns.iter().map(|(_, cell)| cell(placing)).collect()),
    )?;
    if placings.len() <= LARGEST_CROSSTABLE && overview.progress.summary.over() > 0 {
        crosstable(standings)?;
    }
    overview.pause.iter().try_for_each(|reason| line(format!("\nPaused: {reason}")))
}

fn name(placing: &Placing) -> String {
    match (&placing.withdrawn, &placing.rests_until) {
        (Some(_), _) => format!("{} (withdrawn)", placing.name),
        (_, Some(_)) => format!("{} (resting)", placing.name),
        _ => placing.name.clone(),
    }
}

fn crosstable(Standings { placings, crosstable, .. }: &Standings) -> Result {
    let numbers: Vec<_> = (1..=placings.len()).map(|number| format!(">{number}")).collect();
    let headings: Vec<_> =
        [">", "Points against"].into_iter().chain(numbers.iter().map(String::as_str)).collect();
    let rows =
        placings.iter().zip(crosstable).zip(1..).map(|((placing, row), number): (_, usize)| {
            let cells = row.iter().map(|met| {
                or_dash(met.map(|met| {
                    let points = if met.games > 0 {
                        format!("{}/{}", met.points, met.games)
                    } else {
                        String::new()
                    };
                    points + if met.unscored > 0 { "*" } else { "" }
                }))
            });
            [number.to_string(), placing.name.clone()].into_iter().chain(cells).collect()
        });
    line("")?;
    table(&headings, rows)?;
    match placings.iter().any(|placing| placing.unscored > 0) {
        true => line("\n* marks unscored games, which give no points."),
        false => Ok(()),
    }
}
