use std::path::PathBuf;

use plyground_arena::{
    kinds::EarlierGames,
    problem::setting,
    records::{RatingPlan, RunKind},
    words,
};
use plyground_engine::Ladder;
use plyground_llm::Effort;
use plyground_players::{PlayerConfig, Protocol, Resolver, Spec};
use plyground_stats::Pacer;

use super::{NewRun, Observer, Outcome, RunOptions, name_engines_apart};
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
        if rate.players.is_empty() {
            return Err(Error::bad_input(
                "there is nobody to rate",
                words!["name a ", setting("model")],
            ));
        }
        let (mut players, specs) = contestants(&self.resolver(options, Protocol::Board)?, rate)?;
        name_engines_apart(&mut players, &specs).await;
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

/// Each model at each effort, and each contestant once, with what was typed for it.
fn contestants(
    resolver: &Resolver,
    rate: &RateOptions,
) -> Result<(Vec<PlayerConfig>, Vec<String>)> {
    let efforts = &rate.efforts;
    let mut players: Vec<(PlayerConfig, String)> = Vec::new();
    let mut typed_specs = Vec::new();
    for typed in &rate.players {
        let spec: Spec = typed.parse()?;
        let takes_efforts =
            resolver.resolve(&spec)?.as_model().is_some_and(|config| config.model.effort.is_none());
        let specs = match takes_efforts && !efforts.is_empty() {
            true => efforts.iter().map(|effort| spec.clone().or("effort", effort)).collect(),
            false => vec![spec],
        };
        for spec in specs {
            let mut player = resolver.resolve(&spec)?;
            let asked = player.title();
            if let PlayerConfig::Model(config) = &mut player {
                config.model.apply_quirks().iter().for_each(|warning| tracing::warn!("{warning}"));
            }
            let is_twin = |known: &PlayerConfig| {
                *known == player
                    || known.as_model().is_some() && known.contestant() == player.contestant()
            };
            match players.iter().find(|(known, _)| is_twin(known)) {
                Some((known, twin)) => {
                    let [own, its] = [&player, known]
                        .map(|of| of.as_model().map(|m| (m.label(), &m.model.base_url)));
                    let fix =
                        if own == its { "" } else { "; revision=NAME tells checkpoints apart" };
                    tracing::warn!(
                        "{asked} is the same contestant as {twin}, so it is rated once{fix}"
                    )
                }
                None => {
                    players.push((player, asked));
                    typed_specs.push(typed.clone());
                }
            }
        }
    }
    Ok((players.into_iter().map(|(player, _)| player).collect(), typed_specs))
}
