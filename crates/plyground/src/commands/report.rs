use std::{collections::BTreeMap, io};

use plyground_arena::{Arena, Tally};
use plyground_game::Side;
use plyground_store::{GameFilter, Import, RunRecord};
use serde_json::{Value, json};

use super::doctor;
use crate::{app::App, error::Result, show};

const HEADINGS: [&str; 10] = [
    "Model",
    "Effort",
    "Protocol",
    "Opponent",
    ">Wins",
    ">Losses",
    ">Draws",
    ">Games",
    ">Win rate",
    ">Cost",
];
const FIELDS: [&str; 10] = [
    "model", "effort", "protocol", "opponent", "wins", "losses", "draws", "games", "win_rate",
    "cost_usd",
];

#[derive(clap::Args)]
#[command(
    after_help = "A row for each model, effort, protocol and opponent, over all runs. Unscored games count\nonly in the cost.\n\nExample:\n  plyground report --format csv > report.csv"
)]
pub(crate) struct Args {
    #[arg(long, ignore_case = true, default_value = "md")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "markdown")]
    Md,
    Csv,
}

/// What the games of one row have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    model: String,
    effort: Option<String>,
    protocol: String,
    contestant: String,
    opponent: String,
}

impl Line {
    /// With all that defines the model, if the other columns would not tell it from another.
    fn name_among<'a>(&self, mut lines: impl Iterator<Item = &'a Line>) -> String {
        let has_namesake = lines.any(|other| {
            (&other.model, &other.effort, &other.protocol)
                == (&self.model, &self.effort, &self.protocol)
                && other.contestant != self.contestant
        });
        if has_namesake {
            format!("{} ({})", self.model, self.contestant)
        } else {
            self.model.clone()
        }
    }
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let store = app.store().await?;
    let mut tallies: BTreeMap<Line, Tally> = BTreeMap::new();
    let mut caveats = Vec::new();
    let is_reported =
        |run: &&RunRecord| ![Import::COMMAND, doctor::COMMAND].contains(&run.command.as_str());
    for run in store.runs().await?.iter().filter(is_reported) {
        let (_, configs) = Arena::recall(store, run).await?;
        let entrants = store.entrants(run.id).await?;
        let models: Vec<_> = entrants
            .iter()
            .zip(&configs)
            .filter_map(|(entrant, config)| Some((entrant.id, config.as_model()?)))
            .collect();
        let games = if models.is_empty() {
            Vec::new()
        } else {
            store.games(&GameFilter::of_run(run.id)).await?
        };
        if games.iter().any(|game| game.totals().unpriced_calls() > 0) {
            let unknown = show::unknown_costs(&store.unknown_costs_of(run.id).await?);
            caveats.extend(unknown.iter().map(|more| format!("Run {} also spent {more}.", run.id)));
        }
        for game in games.iter().filter(|game| game.started_at.is_some()) {
            for side in Side::BOTH {
                let Some((_, config)) =
                    models.iter().find(|(id, _)| *id == game.seats[side].entrant)
                else {
                    continue;
                };
                let line = Line {
                    model: format!("{}{}", config.label(), config.variant()),
                    effort: config.model.effort.map(|effort| effort.to_string()),
                    protocol: config.protocol.to_string(),
                    contestant: game.seats[side].contestant.clone(),
                    opponent: game.seats[side.other()].name.clone(),
                };
                tallies.entry(line).or_default().add(game, side);
            }
        }
    }

    let win_rate = |tally: &Tally| {
        (tally.score.games() > 0)
            .then(|| f64::from(tally.score.wins) / f64::from(tally.score.games()))
    };
    let values = tallies.iter().map(|(line, tally)| {
        let score = tally.score;
        [
            json!(line.name_among(tallies.keys())),
            json!(line.effort),
            json!(line.protocol),
            json!(line.opponent),
            json!(score.wins),
            json!(score.losses),
            json!(score.draws),
            json!(score.games()),
            json!(win_rate(tally)),
            json!(tally.totals.cost()),
        ]
    });
    match args.format {
        _ if app.json => {
            let with_unpriced = |(row, tally): (_, &Tally)| {
                let unpriced = ("unpriced_calls", json!(tally.totals.unpriced_calls()));
                FIELDS.into_iter().zip::<[Value; 10]>(row).chain([unpriced]).collect()
            };
            let rows: Vec<Value> = values.zip(tallies.values()).map(with_unpriced).collect();
            show::json(&json!({"rows": rows, "caveats": caveats}))
        }
        Format::Csv => {
            caveats.iter().for_each(show::note);
            show::csv_row(&mut io::stdout(), FIELDS.map(Value::from).iter())?;
            Ok(values
                .into_iter()
                .try_for_each(|row| show::csv_row(&mut io::stdout(), row.iter()))?)
        }
        Format::Md => {
            let rows = values.zip(tallies.values()).map(|(row, tally)| {
                let plain = row[..8].iter().map(|value| {
                    value.as_str().map_or_else(|| show::or_dash(value.as_u64()), str::to_owned)
                });
                let rate =
                    show::or_dash(win_rate(tally).map(|rate| format!("{:.1}%", 100.0 * rate)));
                plain.chain([rate, show::cost(tally.totals.cost())]).collect()
            });
            show::line(show::markdown_table(&HEADINGS, rows).trim_end())?;
            caveats.iter().try_for_each(|caveat| show::line(format!("\n{caveat}")))
        }
    }
}
