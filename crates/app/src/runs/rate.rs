use std::path::PathBuf;

use plyground_arena::{
    kinds::EarlierGames,
    problem::setting,
    records::{RatingPlan, RunKind},
    words,
};
use plyground_engine::Ladder;
use plyground_llm::Effort;
use plyground_players::{PlayerConfig, Protocol};
use plyground_stats::Pacer;

use super::{NewRun, Observer, Outcome, RunOptions, contestants::contestants};
use crate::{App, Error, Result, text::plural};

/// The options of [`App::rate`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RateOptions {
    /// The specs of the players, who share one budget.
    pub players: Vec<String>,
    /// Each model that names no effort is rated at each of these.
    pub efforts: Vec<Effort>,
    /// Stop when the 95% interval is within this many Elo either way.
    pub precision: f64,
    /// The most games for each player.
    pub max_games: usize,
    /// Count each player's stored ranked games against the ladder.
    pub reuse: bool,
    /// A book for the games to start from, in place of the built-in one.
    pub openings_file: Option<PathBuf>,
}

impl RateOptions {
    pub const USUAL_PRECISION: f64 = 100.0;
    pub const USUAL_MAX_GAMES: usize = 200;

    pub fn new(players: impl IntoIterator<Item = impl Into<String>>) -> RateOptions {
        RateOptions {
            players: players.into_iter().map(Into::into).collect(),
            efforts: Vec::new(),
            precision: RateOptions::USUAL_PRECISION,
            max_games: RateOptions::USUAL_MAX_GAMES,
            reuse: false,
            openings_file: None,
        }
    }
}

impl App {
    /// Finds each player's Elo, with a 95% interval, in the fewest games.
    pub async fn rate(
        &self,
        rate: &RateOptions,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        let resolver = self.resolver(options, Protocol::Board)?;
        let mut players = contestants(&resolver, &rate.players, &rate.efforts).await?;
        if options.stockfish.is_some() {
            self.stockfish(options.stockfish.clone())?;
        }
        let mut setup = options.setup();
        if let Some(path) = &rate.openings_file {
            let games = Pacer::usual_games(rate.precision).min(rate.max_games);
            self.starts_in(path, &mut setup, games.div_ceil(2)).await?;
        }
        let rules = RatingPlan {
            contestants: players.len(),
            precision: rate.precision,
            max_games: rate.max_games,
            setup,
        };
        let obstacle = players.iter().find_map(|player| EarlierGames::obstacle(&rules, player));
        if let Some(reason) = obstacle.filter(|_| rate.reuse) {
            return Err(Error::bad_input(
                words![
                    setting("reuse"),
                    " counts ranked games, and the new ones would be unranked, because {reason}"
                ],
                "drop it",
            ));
        }
        // Only the bots, so that a seed gives the same rating on every machine.
        players.extend(
            Ladder::shipped().rungs.iter().filter_map(|rung| PlayerConfig::of_rung(rung, None)),
        );

        let new =
            NewRun { kind: RunKind::Rating(&rules), players, fixtures: Vec::new(), files: None };
        let mut launch = self.prepare(new, options).await?;
        let earlier = EarlierGames::find(self.store().await?, &rules, &launch.cast).await?;
        for (player, count) in launch.cast.entrants().iter().zip(earlier.counts()) {
            let name = player.config().name();
            let games = plural(count, "stored game");
            match (rate.reuse, count) {
                (true, _) => observer.note(words!["Reusing {games} of {name} against the ladder."]),
                (false, 0) => {}
                (false, _) => observer.note(words![
                    "{name} has {games} against the ladder. This run starts from nothing; ",
                    setting("reuse"),
                    " would count them."
                ]),
            }
        }
        let counted = if rate.reuse { earlier } else { EarlierGames::default() };
        launch.fixtures = counted.games_needed(&rules, &launch.cast);
        launch.reused = Some(counted).filter(|_| rate.reuse);
        self.launch(launch, options, observer).await
    }
}
