//! A tournament's table and crosstable.

use plyground_arena::{Format, Placing, Standings, Tournament};
use plyground_store::RunSummary;
use serde_json::{Value, json};

use super::{cost, line, or_dash, rating_text};
use crate::error::Result;

/// A wider one would not fit a terminal. JSON always has it.
const LARGEST_CROSSTABLE: usize = 20;

type Column = (&'static str, fn(&Placing) -> String);

pub(crate) fn overview(tournament: &Tournament, summary: RunSummary) -> Value {
    let Tournament { run, rules, .. } = tournament;
    json!({
        "name": run.name,
        "run": run.id,
        "format": rules.format,
        "status": run.status,
        "pause": run.pause.as_ref().map(|(reason, _)| reason),
        "protocol": rules.defaults.protocol,
        "players": tournament.players().map(|(_, name, _)| name).collect::<Vec<_>>(),
        "planned": summary.games,
        "finished": summary.finished,
        "abandoned": summary.abandoned,
        "cost_usd": summary.totals.cost(),
    })
}

pub(crate) fn document(
    tournament: &Tournament,
    summary: RunSummary,
    standings: &Standings,
) -> Value {
    let parts = [overview(tournament, summary), json!(standings)];
    parts
        .iter()
        .filter_map(Value::as_object)
        .flatten()
        .map(|(field, value)| (field.clone(), value.clone()))
        .collect()
}

pub(crate) fn print(tournament: &Tournament, summary: RunSummary, standings: &Standings) -> Result {
    let (Tournament { run, rules, .. }, Standings { era, eras, placings, .. }) =
        (tournament, standings);
    let era = if eras.len() > 1 { format!(", era {era} of {eras:?}") } else { String::new() };
    line(format!(
        "{}: {}{era}, {}. {} of {} games are over, cost {}.\n",
        run.name.as_deref().unwrap_or_default(),
        rules.format,
        run.status,
        summary.finished + summary.abandoned,
        summary.games,
        cost(summary.totals.cost())
    ))?;

    let any = |count: fn(&Placing) -> u32| placings.iter().any(|placing| count(placing) > 0);
    let is_pool = rules.format == Format::Pool;
    let columns: [(bool, Column); 12] = [
        (true, (">#", |placing| placing.rank.to_string())),
        (true, ("Player", name)),
        (is_pool, (">Elo (95%)", |placing| rating_text(placing.rating))),
        (true, (">Points", |placing| placing.points.to_string())),
        (true, (">Games", |placing| placing.games.to_string())),
        (true, (">W", |placing| placing.wins.to_string())),
        (true, (">D", |placing| placing.draws.to_string())),
        (true, (">L", |placing| placing.losses.to_string())),
        (any(|placing| placing.unscored), (">Unscored", |placing| placing.unscored.to_string())),
        (any(|placing| placing.byes), (">Byes", |placing| placing.byes.to_string())),
        (rules.format == Format::Swiss, (">Buchholz", |placing| placing.buchholz.to_string())),
        (!is_pool, (">SB", |placing| placing.sonneborn_berger.to_string())),
    ];
    let columns: Vec<_> =
        columns.into_iter().filter_map(|(is_shown, column)| is_shown.then_some(column)).collect();
    let headings: Vec<_> = columns.iter().map(|(heading, _)| *heading).collect();
    super::table(
        &headings,
        placings.iter().map(|placing| columns.iter().map(|(_, cell)| cell(placing)).collect()),
    )?;
    if placings.len() <= LARGEST_CROSSTABLE && summary.finished + summary.abandoned > 0 {
        crosstable(standings)?;
    }
    run.pause.iter().try_for_each(|(reason, _)| line(format!("\nPaused: {reason}")))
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
    super::table(&headings, rows)?;
    match placings.iter().any(|placing| placing.unscored > 0) {
        true => line("\n* marks unscored games, which give no points."),
        false => Ok(()),
    }
}
