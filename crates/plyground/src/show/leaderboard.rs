use plyground_app::{
    Result,
    leaderboards::{Comparison, LeaderboardView, Leaderboards},
    text::{exclusion_note, leaderboard_cells, plural, row_name, row_rating},
};
use plyground_arena::problem::Wording;

use super::{Output, line, table};

pub(crate) fn leaderboards(
    output: &Output,
    Leaderboards { views, excluded, .. }: &Leaderboards,
) -> Result {
    if views.is_empty() {
        line(format!(
            "No ranked games there yet. Try: {}",
            output.command("rate --model scripted")
        ))?;
    }
    for view @ LeaderboardView { name, era, rows, .. } in views {
        line(format!("Board '{name}', era {era}\n"))?;
        let (headings, cells) = leaderboard_cells(rows);
        table(&headings, cells)?;
        line("")?;
        let notes = view.notes();
        if !notes.is_empty() {
            line(notes.join("\n") + "\n")?;
        }
    }
    let is_noted = |run| views.iter().flat_map(|view| &view.excluded).any(|noted| noted.run == run);
    excluded.iter().filter(|one| !is_noted(one.run)).map(exclusion_note).try_for_each(line)
}

pub(crate) fn comparison(comparison: &Comparison) -> Result {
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
