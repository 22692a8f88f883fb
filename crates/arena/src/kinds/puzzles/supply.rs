//! Where a run's next puzzle comes from.

use futures_util::{StreamExt, stream, stream::BoxStream};
use plyground_engine::FreshPuzzles;
use plyground_game::Puzzle;
use plyground_store::{Store, StoreError};

use crate::{
    play::cores,
    records::{Attempt, PuzzlePlan},
};

/// The puzzles that a run has yet to pose.
pub(super) enum Supply {
    /// The next few are searched for while earlier ones are solved.
    Fresh(BoxStream<'static, Puzzle>),
    /// In the order of the run's seed.
    Listed(Vec<Puzzle>),
}

impl Supply {
    /// What is left after some `attempts`.
    pub(super) async fn new(
        store: &Store,
        rules: &PuzzlePlan,
        seed: u64,
        attempts: &[Attempt],
    ) -> Result<Supply, StoreError> {
        let posed = attempts.iter().step_by(rules.games_each());
        let Some(set) = &rules.set else {
            let fresh = FreshPuzzles::new(seed, &rules.themes).map_err(|theme| {
                StoreError::Damaged(format!("no fresh puzzle has the theme {theme}"))
            })?;
            return Ok(Supply::Fresh(fresh_puzzles(fresh, posed.len()..rules.count)));
        };
        let mut left: Vec<Puzzle> = store.book(&set.book).await?;
        for Attempt { puzzle, .. } in posed {
            left.iter().position(|own| own == puzzle).map(|at| left.remove(at));
        }
        Ok(Supply::Listed(left))
    }

    /// The next, or the first of those nearest to a `difficulty`.
    pub(super) async fn take(&mut self, difficulty: Option<f64>) -> Option<Puzzle> {
        /// Ratings this close count as equal, so that the seed chooses among them.
        const NEAR: f64 = 40.0;
        match self {
            Supply::Fresh(found) => found.next().await,
            Supply::Listed(left) => {
                let distance = |at: &usize| {
                    let both = difficulty.zip(left[*at].rating);
                    both.map_or(0, |(wanted, own)| ((wanted - f64::from(own)).abs() / NEAR) as u32)
                };
                (0..left.len()).min_by_key(distance).map(|at| left.remove(at))
            }
        }
    }
}

/// The puzzles at these places, in order, found on every core.
pub fn fresh_puzzles(
    fresh: FreshPuzzles,
    places: std::ops::Range<usize>,
) -> BoxStream<'static, Puzzle> {
    let search = move |place| {
        let fresh = fresh.clone();
        tokio::task::spawn_blocking(move || fresh.nth(place))
    };
    // More than the cores, or they would idle behind a slow one.
    let found = stream::iter(places).map(search).buffered(2 * cores());
    found.map(|puzzle| puzzle.expect("the search does not panic")).boxed()
}
