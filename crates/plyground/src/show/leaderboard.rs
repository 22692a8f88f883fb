use plyground_app::{
    Result,
    leaderboards::{Compared, Comparison, LeaderboardView, Leaderboards},
    text::{
        exclusion_note, leaderboard_cells, plural, puzzle_leaderboard_cells,
        puzzle_leaderboard_notes, row_name, row_rating,
    },
};
use plyground_arena::problem::Wording;

use super::{Output, line, table};

pub(crate) fn leaderboards(
    output: &Output,
    Leaderboards { views, puzzles, excluded, .. }: &Leaderboards,
) -> Result {
    if views.is_empty() && puzzles.is_empty() {
        line(format!(
            "No ranked games there yet. Try: {}",
            output.command("rate --model scripted")
        ))?;
    }
    for view @ LeaderboardView { name, era, rows, .. } in views {
        print(name, *era, leaderboard_cells(rows), &view.notes())?;
    }
    for one in puzzles {
        print(&one.name, one.era, puzzle_leaderboard_cells(one), &puzzle_leaderboard_notes(one))?;
    }
    let noted =
        views.iter().map(|view| &view.excluded).chain(puzzles.iter().map(|one| &one.excluded));
    let is_noted = |run| noted.clone().flatten().any(|noted| noted.run == run);
    excluded.iter().filter(|one| !is_noted(one.run)).map(exclusion_note).try_for_each(line)
}

fn print(
    name: &str,
    era: u32,
    (headings, cells): (Vec<&str>, Vec<Vec<String>>),
    notes: &[String],
) -> Result {
    line(format!("Board '{name}', era {era}\n"))?;
    table(&headings, cells)?;
    line("")?;
    if notes.is_empty() { Ok(()) } else { line(notes.join("\n") + "\n") }
}

pub(crate) fn comparison(compared: &Compared) -> Result {
    match compared {
        Compared::Games(comparison) => at_games(comparison),
        Compared::Puzzles(comparison) => super::puzzles::comparison(comparison),
        other => super::json(other),
    }
}

fn at_games(comparison: &Comparison) -> Result {
    let Comparison { a, b, difference, low, high, significant, leaderboards, .. } = comparison;
    for (row, leaderboard) in [a, b].into_iter().zip(leaderboards) {
        let games = plural(row.games, "game");
        line(format!("{}: {} ({games} on '{leaderboard}')", row_name(row), row_rating(row)))?;
    }
    line(match (low, high) {
        (Some(low), Some(high)) => {
            format!("Difference: {difference:+.0} Elo (95% interval {low:+.0} to {high:+.0})")
        }
        (Some(low), None) => format!("Difference: above {low:+.0} Elo (95%)"),
        (None, Some(high)) => format!("Difference: below {high:+.0} Elo (95%)"),
        (None, None) => "Difference: unknown, as both won or both lost every game".to_owned(),
    })?;
    line(match significant {
        true if a.name == b.name => {
            format!("{} is stronger on '{}'.", a.name, leaderboards[usize::from(*difference < 0.0)])
        }
        true => format!("{} is stronger.", if *difference > 0.0 { &a.name } else { &b.name }),
        false => "These games do not show which is stronger.".to_owned(),
    })
}
