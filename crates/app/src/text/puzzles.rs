//! Results of puzzles in words.

use plyground_arena::records::{
    Attempt, Mark, Paired, PuzzleGroup, PuzzleLeaderboard, PuzzleRow, PuzzleScore,
};
use plyground_game::Ending;
use plyground_stats::PuzzleRating;
use plyground_store::GameRecord;

use super::{cost, exclusion_note, or_dash, plural, programs_note, ratings::marked_name};

pub const PUZZLE_SCALE: &str = "A puzzle rating is on Lichess's scale of puzzles. It is no rating at games, and cannot be compared with one.";

type Column = (&'static str, fn(&PuzzleScore) -> Option<String>);

const COLUMNS: [Column; 6] = [
    (">Puzzle rating (95%)", |score| score.estimate.map(puzzle_rating_text)),
    (">Solve rate (95%)", |score| Some(solve_rate_text(&score.all))),
    (">Puzzles", |score| Some(score.all.attempted.to_string())),
    (">Solved", |score| Some(score.all.solved.to_string())),
    (">Illegal", |score| Some(score.illegal.to_string())),
    (">Cost", |score| Some(cost(score.totals.cost()))),
];

/// The headings and cells of some players' results. Only a rated set has ratings.
pub fn puzzle_cells(scores: &[&PuzzleScore]) -> (Vec<&'static str>, Vec<Vec<String>>) {
    let is_used = |(_, cell): &&Column| scores.iter().any(|score| cell(score).is_some());
    let columns: Vec<_> = COLUMNS.iter().filter(is_used).collect();
    let cells =
        scores.iter().map(|score| columns.iter().map(|(_, cell)| or_dash(cell(score))).collect());
    (columns.iter().map(|(heading, _)| *heading).collect(), cells.collect())
}

pub fn puzzle_leaderboard_cells(
    leaderboard: &PuzzleLeaderboard,
) -> (Vec<&'static str>, Vec<Vec<String>>) {
    let (headings, cells) =
        puzzle_cells(&Vec::from_iter(leaderboard.rows.iter().map(|row| &row.score)));
    let named = |(row, cells): (&PuzzleRow, Vec<String>)| {
        [vec![row.rank.to_string(), puzzle_row_name(row)], cells].concat()
    };
    (
        [vec![">#", "Player"], headings].concat(),
        leaderboard.rows.iter().zip(cells).map(named).collect(),
    )
}

pub fn puzzle_leaderboard_notes(leaderboard: &PuzzleLeaderboard) -> Vec<String> {
    let unscored = leaderboard.rows.iter().filter(|row| row.score.unscored > 0);
    let unscored = unscored.map(|row| format!("{} has {} unscored.", row.name, row.score.unscored));
    let of_ratings = [
        PUZZLE_SCALE,
        "Puzzles may be chosen to suit each player, so solve rates here do not rank them.",
    ];
    unscored
        .chain(of_ratings.into_iter().filter(|_| leaderboard.rated).map(String::from))
        .chain(programs_note(leaderboard.rows.iter().map(|row| &row.contestant)))
        .chain(leaderboard.excluded.iter().map(exclusion_note))
        .collect()
}

pub fn puzzle_row_name(row: &PuzzleRow) -> String {
    marked_name(&row.name, row.scripted)
}

/// `42% (29 to 56)`
pub fn solve_rate_text(group: &PuzzleGroup) -> String {
    or_dash(group.share().map(|share| {
        format!(
            "{:.0}% ({:.0} to {:.0})",
            100.0 * share.value,
            100.0 * share.low,
            100.0 * share.high
        )
    }))
}

/// `1450 (1360 to 1555)`, `below 620`, `above 2900`.
pub fn puzzle_rating_text(found: PuzzleRating) -> String {
    match (found.low, found.high) {
        (Some(low), Some(high)) => format!("{:.0} ({low:.0} to {high:.0})", found.rating),
        (Some(low), None) => format!("above {low:.0}"),
        (None, _) => format!("below {:.0}", found.rating),
    }
}

/// `+12 points (95% interval +2 to +21) on 50 puzzles`
pub fn paired_text(paired: &Paired) -> String {
    let Paired { difference, low, high, pairs, .. } = *paired;
    format!("{} on {}", points_text(difference, low, high), plural(pairs, "puzzle"))
}

/// A difference between two shares.
pub fn points_text(difference: f64, low: f64, high: f64) -> String {
    let [difference, low, high] =
        [difference, low, high].map(|share| (100.0 * share).round() + 0.0);
    format!("{difference:+} points (95% interval {low:+} to {high:+})")
}

/// `scripted, puzzle 7-3: wrong (Nf3, not Qxd5)`, for a game that is a puzzle.
pub fn attempt_text(game: &GameRecord) -> Option<String> {
    let Attempt { puzzle, mark, .. } = Attempt::of(game)?;
    let cause = game.ending.filter(|_| mark == Mark::Unscored).map(Ending::describe);
    let why: Vec<_> = cause.into_iter().chain(game.detail.as_deref()).collect();
    let why = (mark != Mark::Solved && !why.is_empty()).then(|| format!(" ({})", why.join(": ")));
    let mirrored = if puzzle.is_mirrored { " mirrored" } else { "" };
    Some(format!(
        "{}, puzzle {}{mirrored}: {mark}{}",
        game.seats[puzzle.solver()].name,
        puzzle.id,
        why.unwrap_or_default()
    ))
}
