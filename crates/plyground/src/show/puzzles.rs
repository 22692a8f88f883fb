//! What `puzzles` found, and how players compare at them.

use plyground_app::{
    Result,
    leaderboards::{Measure, PuzzleComparison},
    text::{
        PUZZLE_SCALE, or_dash, paired_text, plural, points_text, programs_note, puzzle_cells,
        puzzle_rating_text, puzzle_row_name, solve_rate_text, totals_line,
    },
};
use plyground_arena::{
    kinds::{PuzzleReport, PuzzleStop, SolverResults},
    records::{Attempt, NamedGroup, Paired, PuzzleScore},
};

use super::{line, table};

/// Lichess has dozens. JSON and the site have them all.
const THEMES_SHOWN: usize = 10;
const PLAYERS_PAIRED: usize = 4;

pub(super) fn print(PuzzleReport { solvers, rules, games, .. }: &PuzzleReport) -> Result {
    if !games.iter().any(|game| game.status.is_over()) {
        return Ok(());
    }
    let (headings, cells) =
        puzzle_cells(&Vec::from_iter(solvers.iter().map(|solver| &solver.score)));
    let named = |(solver, cells): (&SolverResults, Vec<String>)| {
        [vec![solver.model.clone()], cells, vec![or_dash(solver.stopped)]].concat()
    };
    line("")?;
    table(
        &[&["Player"], &headings[..], &["Stopped by"]].concat(),
        solvers.iter().zip(cells).map(named),
    )?;
    breakdown("Difficulty", solvers, |score| &score.by_difficulty)?;
    breakdown("Theme", solvers, |score| &score.by_theme[..score.by_theme.len().min(THEMES_SHOWN)])?;
    line("")?;
    solvers.iter().flat_map(notes).try_for_each(line)?;
    for (at, a) in solvers.iter().enumerate().filter(|_| solvers.len() <= PLAYERS_PAIRED) {
        for b in &solvers[at + 1..] {
            if let Some(paired) = Paired::of(originals(a), originals(b)) {
                line(format!("{} less {}: {}.", a.model, b.model, paired_text(&paired)))?;
            }
        }
    }
    programs_note(solvers.iter().map(|solver| &solver.contestant))
        .into_iter()
        .try_for_each(line)?;
    if rules.precision.is_some() {
        line(
            "The puzzles were chosen to suit the players, so the rating is the result, and not the solve rate.",
        )?;
    }
    let is_rated = solvers.iter().any(|solver| solver.score.rating.is_some());
    line(if is_rated {
        PUZZLE_SCALE
    } else {
        "Puzzles measure tactics. A solve rate is no rating at games."
    })
}

pub(super) fn comparison(comparison: &PuzzleComparison) -> Result {
    let PuzzleComparison {
        a,
        b,
        measure,
        difference,
        low,
        high,
        significant,
        paired,
        leaderboards,
        ..
    } = comparison;
    for (row, leaderboard) in [a, b].into_iter().zip(leaderboards) {
        let rating = row
            .score
            .estimate
            .map(|found| format!(", puzzle rating {}", puzzle_rating_text(found)));
        line(format!(
            "{}: solved {} of {} on '{leaderboard}'{}",
            puzzle_row_name(row),
            solve_rate_text(&row.score.all),
            plural(row.score.all.attempted, "puzzle"),
            rating.unwrap_or_default()
        ))?;
    }
    let end = |end: &Option<f64>| end.map_or("open".to_owned(), |end| format!("{end:+}"));
    line(match (paired, measure, low.zip(*high)) {
        (Some(paired), ..) => format!(
            "Paired difference: {}. Only the first solved {}, and only the second {}.",
            paired_text(paired),
            paired.only_a,
            paired.only_b
        ),
        (_, Measure::SolveRate, Some((low, high))) => {
            format!(
                "Difference: {}. They had different puzzles; one seed would pair them.",
                points_text(*difference, low, high)
            )
        }
        _ => format!(
            "Difference in puzzle rating: {difference:+} (95% interval {} to {})",
            end(low),
            end(high)
        ),
    })?;
    let better = usize::from(*difference < 0.0);
    line(match significant {
        true if a.name == b.name => {
            format!("{} solves more on '{}'.", a.name, leaderboards[better])
        }
        true => format!("{} solves more.", [a, b][better].name),
        false => "These puzzles do not show which solves more.".to_owned(),
    })
}

fn originals(solver: &SolverResults) -> impl Iterator<Item = &Attempt> {
    solver.attempts.iter().filter(|attempt| !attempt.puzzle.is_mirrored)
}

/// A row for each group, and a column for each player.
fn breakdown(
    heading: &str,
    solvers: &[SolverResults],
    groups: fn(&PuzzleScore) -> &[NamedGroup],
) -> Result {
    let Some(fullest) = solvers
        .iter()
        .map(|solver| groups(&solver.score))
        .max_by_key(|own| own.len())
        .filter(|own| !own.is_empty())
    else {
        return Ok(());
    };
    let cell = |solver: &SolverResults, name: &str| {
        let mut all = solver.score.by_difficulty.iter().chain(&solver.score.by_theme);
        let found = all.find(|own| own.name == name).map(|own| own.group);
        or_dash(found.map(|group| {
            format!("{}/{}  {:>16}", group.solved, group.attempted, solve_rate_text(&group))
        }))
    };
    let row = |NamedGroup { name, .. }: &NamedGroup| {
        std::iter::once(name.clone())
            .chain(solvers.iter().map(|solver| cell(solver, name)))
            .collect()
    };
    let names: Vec<_> = solvers.iter().map(|solver| format!(">{}", solver.model)).collect();
    line("")?;
    table(
        &Vec::from_iter([heading].into_iter().chain(names.iter().map(String::as_str))),
        fullest.iter().map(row),
    )
}

fn notes(SolverResults { model, score, stopped, .. }: &SolverResults) -> Vec<String> {
    let notes = [
        (score.totals.calls > 0).then(|| totals_line(&score.totals)),
        (score.unanswered > 0)
            .then(|| format!("it failed {} by naming no move", plural(score.unanswered, "puzzle"))),
        (score.unscored > 0)
            .then(|| format!("{} left out, unscored", plural(score.unscored, "puzzle"))),
        (*stopped == Some(PuzzleStop::Bound))
            .then(|| "it is clearly beyond an end of the set's ratings".to_owned()),
        score.mirror.map(|paired| format!("mirrored less original: {}", paired_text(&paired))),
    ];
    notes.into_iter().flatten().map(|note| format!("{model}: {note}.")).collect()
}
