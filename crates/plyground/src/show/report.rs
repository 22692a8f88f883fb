use std::io;

use plyground_app::{
    Result,
    report::{Report, ReportRow},
    text::{cost, csv_row, markdown_table, or_dash},
};
use serde_json::{Value, json};

use super::line;
use crate::terminal;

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

pub(crate) fn report_in_csv(Report { rows, caveats, .. }: &Report) -> Result {
    caveats.iter().for_each(terminal::note);
    csv_row(&mut io::stdout(), FIELDS.map(Value::from).iter())?;
    for row in rows.iter().map(|row| json!(row)) {
        csv_row(&mut io::stdout(), FIELDS.iter().map(|field| &row[field]))?;
    }
    Ok(())
}

pub(crate) fn report_in_markdown(Report { rows, caveats, .. }: &Report) -> Result {
    let cells = |row: &ReportRow| {
        let names = [
            row.model.clone(),
            or_dash(row.effort.as_ref()),
            row.protocol.clone(),
            row.opponent.clone(),
        ];
        let counts = [row.wins, row.losses, row.draws, row.games].map(|count| count.to_string());
        let rate = or_dash(row.win_rate.map(|rate| format!("{:.1}%", 100.0 * rate)));
        names.into_iter().chain(counts).chain([rate, cost(row.cost_usd)]).collect()
    };
    line(markdown_table(&HEADINGS, rows.iter().map(cells)).trim_end())?;
    caveats.iter().try_for_each(|caveat| line(format!("\n{caveat}")))
}
