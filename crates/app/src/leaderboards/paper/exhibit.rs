//! A leaderboard of either kind, as a table and a figure show it.

use plyground_arena::records::{PuzzleLeaderboard, PuzzleRow, Row};

use crate::{
    leaderboards::LeaderboardView,
    text::{
        leaderboard_cells, puzzle_leaderboard_cells, puzzle_leaderboard_notes, puzzle_rating_text,
        row_rating, solve_rate_text,
    },
};

pub(super) struct Exhibit {
    pub(super) title: String,
    pub(super) headings: Vec<&'static str>,
    pub(super) cells: Vec<Vec<String>>,
    pub(super) notes: Vec<String>,
    /// What the dots measure.
    pub(super) axis: &'static str,
    pub(super) is_in_percent: bool,
    pub(super) dots: Vec<Dot>,
}

/// One player's figure, with its interval.
#[derive(Default)]
pub(super) struct Dot {
    pub(super) name: String,
    pub(super) contestant: String,
    pub(super) revision: Option<String>,
    pub(super) value: f64,
    pub(super) low: Option<f64>,
    pub(super) high: Option<f64>,
    /// The figure in words.
    pub(super) text: String,
    pub(super) scripted: bool,
    pub(super) rung: bool,
    pub(super) anchored: bool,
    pub(super) provisional: bool,
}

impl From<&LeaderboardView> for Exhibit {
    fn from(view: &LeaderboardView) -> Exhibit {
        let (headings, cells) = leaderboard_cells(&view.rows);
        let dot = |row: &Row| {
            Some(Dot {
                name: row.name.clone(),
                contestant: row.contestant.clone(),
                revision: row.revision.clone(),
                value: row.elo?,
                low: row.low,
                high: row.high,
                text: row_rating(row),
                scripted: row.scripted,
                rung: row.rung,
                anchored: row.anchored,
                provisional: row.provisional,
            })
        };
        Exhibit {
            title: title(&view.name, view.era),
            headings,
            cells,
            notes: view.notes(),
            axis: "Elo, with 95% interval",
            is_in_percent: false,
            dots: view.rows.iter().filter_map(dot).collect(),
        }
    }
}

impl From<&PuzzleLeaderboard> for Exhibit {
    fn from(leaderboard: &PuzzleLeaderboard) -> Exhibit {
        let (headings, cells) = puzzle_leaderboard_cells(leaderboard);
        let dot = |row: &PuzzleRow| {
            let (value, low, high, text) = if leaderboard.rated {
                let found = row.score.estimate?;
                (found.rating, found.low, found.high, puzzle_rating_text(found))
            } else {
                let share = row.score.all.share()?;
                (
                    100.0 * share.value,
                    Some(100.0 * share.low),
                    Some(100.0 * share.high),
                    solve_rate_text(&row.score.all),
                )
            };
            let PuzzleRow { name, contestant, revision, scripted, .. } = row.clone();
            Some(Dot {
                name,
                contestant,
                revision,
                value,
                low,
                high,
                text,
                scripted,
                ..Dot::default()
            })
        };
        Exhibit {
            title: title(&leaderboard.name, leaderboard.era),
            headings,
            cells,
            notes: puzzle_leaderboard_notes(leaderboard),
            axis: if leaderboard.rated {
                "Puzzle rating, with 95% interval"
            } else {
                "Percent solved, with 95% interval"
            },
            is_in_percent: !leaderboard.rated,
            dots: leaderboard.rows.iter().filter_map(dot).collect(),
        }
    }
}

fn title(name: &str, era: u32) -> String {
    format!("Leaderboard: {name} (era {era})")
}
