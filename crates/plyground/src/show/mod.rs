//! Reports for people. Each function takes a report, and has no database to ask.
//! What a model or an engine wrote is made inert on its way out.

mod analysis;
mod calibration;
mod competition;
mod doctor;
mod download;
mod dry_run;
mod game;
mod generation;
mod leaderboard;
mod matches;
mod models;
mod output;
mod progress;
mod puzzles;
mod rating;
mod report;
mod runs;
mod status;
mod tournament;

use std::io::{self, Write};

pub(crate) use analysis::analysed;
use comfy_table::{CellAlignment, Table, presets};
pub(crate) use doctor::checkup;
pub(crate) use download::DownloadBar;
pub(crate) use game::{call, game_details, game_table};
pub(crate) use leaderboard::{comparison, leaderboards};
pub(crate) use models::{endpoints, models, synced};
pub(crate) use output::Output;
use plyground_app::{
    Result,
    runs::Outcome,
    text::{inert, write_pretty},
};
use plyground_arena::kinds::RunReport;
pub(crate) use progress::Progress;
pub(crate) use report::{report_in_csv, report_in_markdown};
pub(crate) use runs::{curation, run_description, runs};
use serde::Serialize;
pub(crate) use status::status;
pub(crate) use tournament::{created, curtailed, field, standings, tournaments};

/// Prints what came of a run.
pub(crate) fn outcome(output: &Output, outcome: &Outcome) -> Result {
    match outcome {
        Outcome::Planned(plan) => dry_run::print(plan),
        Outcome::Played(played) => {
            played.reports.iter().try_for_each(|(_, report)| run(output, report))
        }
        _ => Ok(()),
    }
}

fn run(output: &Output, report: &RunReport) -> Result {
    match report {
        RunReport::Match(report) => matches::print(report),
        RunReport::Rating(report) => rating::print(output, report),
        RunReport::Puzzles(report) => puzzles::print(report),
        RunReport::Competition(report) => competition::print(output, report),
        RunReport::Generation(report) => generation::print(output, report),
        RunReport::Calibration(ladder) => calibration::print(ladder),
        RunReport::Tournament(report) => standings(report),
        other => json(other),
    }
}

/// Prints a line of the result.
pub(crate) fn line(text: impl AsRef<str>) -> Result {
    Ok(writeln!(io::stdout(), "{}", inert(text.as_ref()))?)
}

pub(crate) fn json(document: &impl Serialize) -> Result {
    let mut out = io::BufWriter::new(io::stdout().lock());
    write_pretty(document, &mut out)?;
    Ok(out.flush()?)
}

/// Prints a table. A heading that starts with `>` marks a column of numbers.
pub(crate) fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Result {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(headings.iter().map(|heading| heading.trim_start_matches('>')));
    table.add_rows(
        rows.into_iter().map(|row| row.into_iter().map(|cell| inert(&cell).replace('\n', " "))),
    );
    for (column, heading) in table.column_iter_mut().zip(headings) {
        column.set_padding((0, 2));
        if heading.starts_with('>') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    line(table.trim_fmt())
}
