//! Ratings and leaderboards in words.

use plyground_arena::records::Row;
use plyground_stats::Rating;
use plyground_store::Exclusion;

use super::{cost, or_dash};

type Column = (&'static str, fn(&Row) -> Option<String>);

const RESULTS: [Column; 7] = [
    (">#", |row| Some(row.rank.to_string())),
    ("Player", |row| Some(row_name(row))),
    (">Elo (95%)", |row| Some(row_rating(row))),
    (">Games", |row| Some(row.games.to_string())),
    (">W", |row| Some(row.wins.to_string())),
    (">D", |row| Some(row.draws.to_string())),
    (">L", |row| Some(row.losses.to_string())),
];

/// How a player plays, as opposed to how well.
pub(crate) const DIAGNOSTICS: [Column; 6] = [
    (">Invalid", |row| row.invalid_move_rate.map(|rate| format!("{:.1}%", 100.0 * rate))),
    (">Forfeit", |row| row.forfeit_rate.map(|rate| format!("{:.0}%", 100.0 * rate))),
    (">Accuracy", |row| row.accuracy.map(|percent| format!("{percent:.1}%"))),
    (">Consistency", |row| row.consistency.map(|points| format!("±{points:.1}"))),
    (">Cost/game", |row| row.cost_per_game_usd.map(|amount| cost(Some(amount)))),
    (">s/move", |row| row.latency_per_move_ms.map(|ms| format!("{:.2}", ms / 1_000.0))),
];

/// A leaderboard's headings and cells. A column in which nobody has a value is left out.
pub fn leaderboard_cells(rows: &[Row]) -> (Vec<&'static str>, Vec<Vec<String>>) {
    let columns: Vec<_> = RESULTS
        .iter()
        .chain(&DIAGNOSTICS)
        .filter(|(_, cell)| rows.iter().any(|row| cell(row).is_some()))
        .collect();
    let cells = rows.iter().map(|row| columns.iter().map(|(_, cell)| or_dash(cell(row))).collect());
    (columns.iter().map(|(heading, _)| *heading).collect(), cells.collect())
}

pub fn row_name(row: &Row) -> String {
    marked_name(&row.name, row.scripted)
}

pub(crate) fn marked_name(name: &str, is_scripted: bool) -> String {
    name.to_owned() + if is_scripted { " (stand-in, not a real model)" } else { "" }
}

pub fn row_rating(row: &Row) -> String {
    match (row.anchored, row.elo) {
        (true, Some(elo)) => format!("{elo:.0} fixed"),
        _ => rating_text(row.rating) + if row.provisional { "?" } else { "" },
    }
}

/// What a reader needs to know beside a leaderboard, and then an empty line.
pub fn leaderboard_notes(rows: &[Row]) -> Vec<String> {
    let mut notes = Vec::new();
    if rows.iter().any(|row| row.provisional) {
        notes.push("? is provisional: few games, a wide interval or over 5% unscored.".to_owned());
    }
    notes.extend(programs_note(rows.iter().map(|row| &row.contestant)));
    for row in rows.iter().filter(|row| row.unscored > 0 && !row.anchored) {
        let at_worst = row.rating_at_worst.map(|worst| {
            format!("; with truncated and context games lost it rates {}", rating_text(Some(worst)))
        });
        notes.push(format!(
            "{} has {} unscored{}.",
            row.name,
            row.unscored,
            at_worst.unwrap_or_default()
        ));
    }
    let groups: Vec<_> =
        rows.chunk_by(|a, b| a.group == b.group).filter(|group| group[0].group.is_some()).collect();
    for group in groups.iter().filter(|group| !group[0].connected_to_anchor) {
        let whom = if groups.len() > 1 { "an anchor or to the rest" } else { "an anchor" };
        let (first, last) = (group[0].rank, group[group.len() - 1].rank);
        notes.push(format!(
            "Rows {first} to {last} are not connected to {whom}: their mean is set to 1500."
        ));
    }
    notes.extend(notes.last().map(|_| String::new()));
    notes
}

/// A warning, if any of some contestants is a program.
pub fn programs_note<'a>(mut contestants: impl Iterator<Item = &'a String>) -> Option<String> {
    let note =
        "A cmd: player is a program, which might consult an engine, so it is on a board apart.";
    contestants.any(|contestant| contestant.starts_with("cmd:")).then(|| note.to_owned())
}

pub fn exclusion_note(Exclusion { run, reason, .. }: &Exclusion) -> String {
    format!("Run {run} is excluded: {}.", reason.trim_end_matches('.'))
}

/// `812 ± 98`, `below -410`, `above 2300`.
pub fn rating_text(rating: Option<Rating>) -> String {
    match rating {
        Some(Rating { elo, low: Some(low), high: Some(high), .. }) => {
            format!("{elo:.0} ± {:.0}", (high - low) / 2.0)
        }
        Some(Rating { low: Some(low), .. }) => format!("above {low:.0}"),
        Some(Rating { high: Some(high), .. }) => format!("below {high:.0}"),
        _ => "unrated".to_owned(),
    }
}
