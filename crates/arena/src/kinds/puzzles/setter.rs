//! The pairing policy of `puzzles`: it poses each puzzle to all the solvers at once.

use async_trait::async_trait;
use plyground_game::{BySide, GameResult, Puzzle};
use plyground_players::{ModelConfig, PlayerConfig};
use plyground_stats::{Examiner, Next, Posed};
use plyground_store::{EntrantId, GameFilter, GameId, NewGame, StoreError};

use super::supply::Supply;
use crate::{
    ArenaError,
    play::{Context, Matchmaker, Pause, RunEnd, Update, new_game},
    records::{Attempt, Mark, PuzzleLeaderboard, PuzzlePlan},
};

/// After this many unscored attempts in a row, more would only cost money.
const MOST_UNSCORED: usize = 10;

/// A run of puzzles as its stored games leave it. It chooses the next one.
pub(super) struct Setter {
    rules: PuzzlePlan,
    /// In the order of their games: by puzzle, then original before mirrored, then by solver.
    attempts: Vec<Attempt>,
    supply: Supply,
    /// `None` for a fixed number of puzzles.
    examiner: Option<Examiner>,
    /// Whether the last look found nothing more to pose.
    is_done: bool,
    /// How the last unscored attempt ended.
    trouble: String,
}

impl Setter {
    pub(super) async fn new(context: &Context, rules: &PuzzlePlan) -> Result<Setter, StoreError> {
        let games = context.store.games(&GameFilter::of_run(context.id)).await?;
        let attempts: Vec<_> = games.iter().filter_map(Attempt::of).collect();
        let ratings = rules.set.as_ref().and_then(|set| set.ratings);
        let examiner = |(precision, (least, most)): (f64, (u32, u32))| {
            Examiner::new(rules.solvers, precision, least.into()..=most.into())
        };
        Ok(Setter {
            supply: Supply::new(&context.store, rules, context.plan.seed, &attempts).await?,
            examiner: rules.precision.zip(ratings).map(examiner),
            rules: rules.clone(),
            attempts,
            is_done: false,
            trouble: String::new(),
        })
    }

    fn posed(&self) -> Vec<Posed> {
        let posed = |attempts: &[Attempt]| {
            let originals = &attempts[..self.rules.solvers];
            let is_over = originals.iter().all(|attempt| attempt.mark != Mark::Unfinished);
            let results = is_over.then(|| originals.iter().map(Attempt::is_solved).collect());
            (attempts[0].puzzle.rating.unwrap_or_default().into(), results)
        };
        self.attempts.chunks_exact(self.rules.games_each()).map(posed).collect()
    }

    fn has_given_up(&self) -> bool {
        let mut solvers = self.attempts.iter().take(self.rules.solvers);
        solvers.any(|first| {
            keeps_going_unscored(self.attempts.iter().filter(|one| one.solver == first.solver))
        })
    }

    /// A puzzle's games. Each solver gets the same seed, so that pairing takes out luck too.
    fn games_of(
        &self,
        context: &Context,
        puzzle: Puzzle,
    ) -> Result<Vec<NewGame<EntrantId>>, StoreError> {
        let cast: Vec<(EntrantId, &PlayerConfig)> =
            context.cast().map(|(id, entrant)| (id, entrant.config())).collect();
        let [solvers @ .., opponent] = &cast[..] else { return Ok(Vec::new()) };
        let seed = context.plan.seed_of((self.attempts.len() / self.rules.games_each()) as u32);
        let mirrored = self.rules.mirror.then(|| puzzle.mirrored()).flatten();
        let mut games = Vec::new();
        for puzzle in [puzzle].iter().chain(&mirrored) {
            let setup = puzzle.setup().map_err(StoreError::Damaged)?;
            for solver in solvers {
                let seats =
                    BySide::from_fn(
                        |side| *if side == puzzle.solver() { solver } else { opponent },
                    );
                let protocol = solver.1.as_model().map(ModelConfig::leaderboard);
                let protocol = protocol.as_ref().unwrap_or(&self.rules.protocol);
                let number = (self.attempts.len() + games.len() + 1) as u32;
                games.push(NewGame {
                    board: PuzzleLeaderboard::name_of(&self.rules.set_name(), protocol),
                    ..new_game(number, seats, setup.clone(), seed)
                });
            }
        }
        Ok(games)
    }
}

/// Whether the latest of one solver's attempts to end were all unscored.
pub(super) fn keeps_going_unscored<'a>(
    attempts: impl DoubleEndedIterator<Item = &'a Attempt>,
) -> bool {
    let over = attempts.rev().filter(|attempt| attempt.mark != Mark::Unfinished);
    over.take_while(|attempt| attempt.mark == Mark::Unscored).nth(MOST_UNSCORED - 1).is_some()
}

#[async_trait]
impl Matchmaker for Setter {
    async fn next_games(&mut self, context: &Context, _: usize) -> Result<Vec<GameId>, ArenaError> {
        self.is_done = false;
        let posed = if self.examiner.is_some() { self.posed() } else { Default::default() };
        let next = self.examiner.as_mut().map(|examiner| examiner.next(&posed));
        let is_full = self.attempts.len() >= self.rules.count * self.rules.games_each();
        let puzzle = match next {
            _ if is_full || self.has_given_up() => None,
            None => self.supply.take(None).await,
            Some(Next::Pose(difficulty)) => self.supply.take(Some(difficulty)).await,
            Some(Next::Wait) => return Ok(Vec::new()),
            Some(_) => None,
        };
        let Some(puzzle) = puzzle else {
            self.is_done = true;
            return Ok(Vec::new());
        };
        let ids = context.store.add_games(context.id, self.games_of(context, puzzle)?).await?;
        let after = self.attempts.last().map(|attempt| attempt.game);
        let stored =
            context.store.games(&GameFilter { after, ..GameFilter::of_run(context.id) }).await?;
        self.attempts.extend(stored.iter().filter_map(Attempt::of));
        Ok(ids)
    }

    async fn game_stopped(
        &mut self,
        context: &Context,
        id: GameId,
        _: Option<GameResult>,
    ) -> Result<Option<Update>, ArenaError> {
        if let Some(game) = context.store.game(id).await?
            && let Some(attempt) = Attempt::of(&game)
            && let Ok(at) = self.attempts.binary_search_by_key(&id, |attempt| attempt.game)
        {
            if attempt.mark == Mark::Unscored {
                self.trouble = game.detail.unwrap_or_default();
            }
            self.attempts[at] = attempt;
        }
        Ok(None)
    }

    fn end(&self) -> RunEnd {
        if self.has_given_up() {
            RunEnd::Failed(format!(
                "ten puzzles in a row were unscored; the last: {}",
                self.trouble
            ))
        } else if self.is_done {
            RunEnd::Finished
        } else {
            RunEnd::Paused(Pause::interrupted())
        }
    }
}
