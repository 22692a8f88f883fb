//! Which puzzle to pose next, and when to stop.

use std::ops::RangeInclusive;

use crate::Solver;

/// The most puzzles that may be open while another is chosen.
const MOST_OPEN: usize = 16;
/// About how many puzzles ±100 takes.
const USUAL_PUZZLES: f64 = 150.0;

/// Chooses puzzles that several solvers all get, until each is rated.
///
/// A choice rests on a fixed number of the first results, so it does not depend on the order in which
/// they come in.
#[derive(Clone, Debug)]
pub struct Examiner {
    precision: f64,
    difficulties: RangeInclusive<f64>,
    /// After the first `counted` puzzles.
    solvers: Vec<Solver>,
    counted: usize,
}

/// A puzzle's difficulty, and once all are done with it, who solved it. An unscored attempt is `None`.
pub type Posed = (f64, Option<Vec<Option<bool>>>);

/// What an [`Examiner`] would do now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Next {
    /// Pose a puzzle of about this difficulty.
    Pose(f64),
    Wait,
    Done,
}

impl Examiner {
    /// `difficulties` are those that there are puzzles of.
    pub fn new(solvers: usize, precision: f64, difficulties: RangeInclusive<f64>) -> Examiner {
        Examiner { precision, difficulties, solvers: vec![Solver::default(); solvers], counted: 0 }
    }

    /// A guess at the puzzles that a precision takes.
    pub fn usual_puzzles(precision: f64) -> usize {
        (USUAL_PUZZLES * (100.0 / precision).powi(2)).ceil() as usize
    }

    /// `posed` is every puzzle so far. From one call to the next it may only grow.
    pub fn next(&mut self, posed: &[Posed]) -> Next {
        let open = (posed.len() / 3).min(MOST_OPEN);
        while self.counted < posed.len() - open {
            if count(&mut self.solvers, &posed[self.counted]).is_none() {
                return Next::Wait;
            }
            self.counted += 1;
        }
        if let Some(difficulty) = self.choose(&self.solvers, open) {
            return Next::Pose(difficulty);
        }
        let mut solvers = self.solvers.clone();
        match posed[self.counted..].iter().try_for_each(|puzzle| count(&mut solvers, puzzle)) {
            Some(()) => self.choose(&solvers, 0).map_or(Next::Done, Next::Pose),
            None => Next::Wait,
        }
    }

    /// The difficulty for the solver whose interval is widest, unless all are rated.
    fn choose(&self, solvers: &[Solver], open: usize) -> Option<f64> {
        let within =
            solvers.iter().filter(|solver| !solver.is_outside(&self.difficulties, self.precision));
        let margins = within.map(|solver| (solver.margin(open as u32), solver));
        let (margin, widest) = margins.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let wanted = widest.next_difficulty(open as u32);
        (margin > self.precision)
            .then(|| wanted.clamp(*self.difficulties.start(), *self.difficulties.end()))
    }
}

/// `None` if the puzzle is still open.
fn count(solvers: &mut [Solver], (difficulty, results): &Posed) -> Option<()> {
    for (solver, result) in solvers.iter_mut().zip(results.as_ref()?) {
        result.inspect(|is_solved| solver.add(*difficulty, *is_solved));
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The difficulties posed to two solvers who never slip, if results come `delay` choices late.
    fn course(delay: usize) -> Vec<f64> {
        let mut examiner = Examiner::new(2, 100.0, 400.0..=3_000.0);
        let mut posed: Vec<Posed> = Vec::new();
        loop {
            let answered = match examiner.next(&posed) {
                Next::Pose(difficulty) => {
                    posed.push((difficulty, None));
                    posed.len().saturating_sub(delay)
                }
                Next::Wait => posed.len(),
                Next::Done => return posed.into_iter().map(|(difficulty, _)| difficulty).collect(),
            };
            for (difficulty, results) in &mut posed[..answered] {
                *results = Some([900.0, 2_200.0].map(|own| Some(*difficulty < own)).into());
            }
        }
    }

    #[test]
    fn the_puzzles_suit_each_solver_whenever_their_results_come() {
        let prompt = course(0);
        assert_eq!(prompt, course(50));
        for own in [900.0, 2_200.0] {
            assert!(prompt.iter().filter(|posed| (**posed - own).abs() < 400.0).count() > 10);
        }
    }
}
