//! Leaderboards as tables and figures for a paper.

mod exhibit;
mod figure;
mod latex;
mod svg;

use std::path::Path;

use exhibit::Exhibit;
use serde_json::{Value, json};

use super::Leaderboards;
use crate::{
    Result,
    files::write_output,
    text::{csv_row, escape_markdown, markdown_table},
};

/// The columns of CSV after the leaderboard's name and era: fields of a row's JSON.
const CSV_COLUMNS: &[&str] = &[
    "rank",
    "name",
    "contestant",
    "revision",
    "elo",
    "low",
    "high",
    "provisional",
    "anchored",
    "rung",
    "group",
    "games",
    "wins",
    "draws",
    "losses",
    "unscored",
    "invalid_move_rate",
    "forfeit_rate",
    "accuracy",
    "consistency",
    "cost_per_game_usd",
    "latency_per_move_ms",
];

/// Likewise for puzzles.
const CSV_COLUMNS_OF_PUZZLES: &[&str] = &[
    "rank",
    "name",
    "contestant",
    "revision",
    "rating",
    "low",
    "high",
    "solve_rate",
    "solve_rate_low",
    "solve_rate_high",
    "attempted",
    "solved",
    "illegal",
    "unanswered",
    "unscored",
    "call_count",
    "cost_usd",
];

/// The form in which leaderboards are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PaperFormat {
    Markdown,
    /// One table for all, with numbers as they are in JSON. It has puzzles only if it has no games.
    Csv,
    /// A `tabular` for each, which needs no package.
    Latex,
    /// One figure of ratings with their intervals.
    Svg,
}

impl Leaderboards {
    pub fn written_as(&self, format: PaperFormat) -> Result<String> {
        let exhibits: Vec<_> = self
            .views
            .iter()
            .map(Exhibit::from)
            .chain(self.puzzles.iter().map(Exhibit::from))
            .collect();
        let each = |write: fn(&Exhibit) -> String| {
            exhibits.iter().map(write).collect::<Vec<_>>().join("\n")
        };
        Ok(match format {
            PaperFormat::Markdown => each(markdown),
            PaperFormat::Latex => each(latex::table),
            PaperFormat::Svg => figure::draw(&exhibits),
            PaperFormat::Csv if self.views.is_empty() && !self.puzzles.is_empty() => {
                csv(&json!(self.puzzles), CSV_COLUMNS_OF_PUZZLES)?
            }
            PaperFormat::Csv => {
                for left_out in &self.puzzles {
                    tracing::warn!(
                        "the board {} has other columns, and is left out; choose it by itself",
                        left_out.name
                    );
                }
                csv(&json!(self.views), CSV_COLUMNS)?
            }
        })
    }

    /// Writes them to a file. An earlier one is replaced only by a whole new one.
    pub async fn write(&self, format: PaperFormat, path: &Path) -> Result {
        let text = self.written_as(format)?;
        write_output(path, async |out| Ok(out.write_all(text.as_bytes())?)).await
    }
}

fn markdown(Exhibit { title, headings, cells, notes, .. }: &Exhibit) -> String {
    let notes: String = notes.iter().map(|note| format!("\n{}\n", escape_markdown(note))).collect();
    let table = if cells.is_empty() {
        String::new()
    } else {
        markdown_table(headings, cells.iter().cloned())
    };
    format!("## {}\n\n{table}{notes}", escape_markdown(title))
}

fn csv(leaderboards: &Value, columns: &[&str]) -> Result<String> {
    let mut out = Vec::new();
    let names: Vec<_> =
        ["board", "era"].iter().chain(columns).map(|name| Value::from(*name)).collect();
    csv_row(&mut out, names.iter())?;
    for leaderboard in leaderboards.as_array().into_iter().flatten() {
        for row in leaderboard["rows"].as_array().into_iter().flatten() {
            let own = columns.iter().map(|name| &row[name]);
            csv_row(&mut out, [&leaderboard["name"], &leaderboard["era"]].into_iter().chain(own))?;
        }
    }
    Ok(String::from_utf8_lossy(&out).into_owned())
}
