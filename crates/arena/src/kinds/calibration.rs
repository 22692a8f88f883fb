//! Measuring the ladder: each rung plays one below it, and a few play Stockfish at a stated Elo.

use std::path::Path;

use async_trait::async_trait;
use plyground_engine::{Ladder, Link, Rung, RungPlayer};
use plyground_game::{BySide, Setup};
use plyground_players::{EngineSeat, PlayerConfig, Strength};
use plyground_stats::{Fit, Outcome, Results};
use plyground_store::{EntrantRecord, GameFilter, GameRecord, RunSummary, Store, StoreError};

use super::{Kind, Outline, Recipe, RunReport};
use crate::{
    catalogue::Equipped,
    play::{Pause, Starts},
    records::{Crosstable, Fixture, Pairing, RunKind, StoredRun, half_points_of_white},
};

/// The scale is defined by taking this setting at its word. Every Stockfish since 11 accepts it.
const REFERENCE_ELO: i32 = 1_350;
const REFERENCE_NODES: u64 = 5_000;
/// Where to look for the rungs that play the reference, relative to it.
const LINK_OFFSETS: [i32; 3] = [-220, 0, 220];
/// A link's share of a step's games: which rung is used matters more than how many are played.
const GAMES_PER_LINK_GAME: usize = 5;

/// The players and games that measure a ladder. The reference is the last player.
pub struct Calibration {
    pub players: Vec<PlayerConfig>,
    pub fixtures: Vec<Fixture>,
}

pub(super) struct Calibrating;

#[async_trait]
impl Kind for Calibrating {
    fn outline(&self, summary: &RunSummary) -> Outline {
        Outline::of_a_match(summary)
    }

    async fn recipe(
        &self,
        store: &Store,
        run: &StoredRun,
        players: &[PlayerConfig],
    ) -> Result<Option<Recipe>, StoreError> {
        let first =
            store.games(&GameFilter { limit: Some(1), ..GameFilter::of_run(run.id()) }).await?;
        let Some(first) = first.first() else { return Ok(None) };
        // The lowest rung has only the step above it.
        let pairings = Crosstable::load(store, run.id()).await?.pairings;
        let lowest = pairings.iter().map(|pairing| pairing.players.white).min();
        let own = pairings.iter().filter(|pairing| {
            [pairing.players.white, pairing.players.black].map(Some).contains(&lowest)
        });
        let is_shipped = players.len() == Ladder::shipped().rungs.len() + 1;
        let recipe = Recipe::new(&["calibrate"])
            .set("games", own.map(Pairing::games).sum::<u32>())
            .each("rungs", (!is_shipped).then_some("rungs.json"));
        Ok(Some(recipe.playing(run.require_plan()?, &first.setup)))
    }

    async fn report(
        &self,
        store: &Store,
        run: &StoredRun,
        _: Option<&Pause>,
    ) -> Result<RunReport, StoreError> {
        let players = Equipped::configs(&Equipped::of_run(store, run.id()).await?);
        let entrants = store.entrants(run.id()).await?;
        let games = store.games(&GameFilter::of_run(run.id())).await?;
        let ladder = Calibration::measure(&players, &entrants, &games, run.require_plan()?.seed);
        Ok(RunReport::Calibration(ladder.unwrap_or_default()))
    }
}

impl Calibration {
    pub const COMMAND: &str = RunKind::Calibration.command();

    /// The games that measure the rungs of `ladder`. Its ratings only choose which of them play the reference.
    pub fn plan(
        ladder: &Ladder,
        stockfish: &Path,
        games_per_step: usize,
        seed: u64,
        setup: &Setup,
    ) -> Calibration {
        let mut players: Vec<_> = ladder
            .rungs
            .iter()
            .filter_map(|rung| PlayerConfig::of_rung(rung, Some(stockfish)))
            .collect();
        let reference = players.len();
        let strength = Strength::Elo(REFERENCE_ELO.into());
        players.push(PlayerConfig::Engine(EngineSeat::stockfish(
            stockfish,
            strength,
            REFERENCE_NODES,
        )));

        let nearest = |offset| {
            (0..reference)
                .min_by_key(|rung| ladder.rungs[*rung].elo.abs_diff(REFERENCE_ELO + offset))
        };
        let mut linked: Vec<_> = LINK_OFFSETS.into_iter().filter_map(nearest).collect();
        linked.dedup();
        let links = linked
            .into_iter()
            .map(|rung| ([rung, reference], games_per_step.div_ceil(GAMES_PER_LINK_GAME)));
        let steps = (0..reference)
            .filter_map(|upper| Some(([footing(&players, upper)?, upper], games_per_step)));

        // Each line is played with both colours. Stockfish at fixed nodes would repeat itself without them.
        let starts = Starts::of_variant(setup.variant());
        let setups: Vec<_> = starts.setups(seed, setup).take(games_per_step.div_ceil(2)).collect();
        let fixture = |pair: [usize; 2], game: usize| Fixture {
            players: BySide { white: pair[game % 2], black: pair[1 - game % 2] },
            setup: setups[game / 2].clone(),
        };
        let matches =
            links.chain(steps).flat_map(|(pair, games)| (0..games).map(move |game| (pair, game)));
        let fixtures = matches.map(|(pair, game)| fixture(pair, game)).collect();
        Calibration { players, fixtures }
    }

    /// The ladder that a run's games show, or `None` while a step or every link is still unplayed.
    pub fn measure(
        players: &[PlayerConfig],
        entrants: &[EntrantRecord],
        games: &[GameRecord],
        seed: u64,
    ) -> Option<Ladder> {
        let reference = players.len().checked_sub(1)?;
        let place = |id| entrants.iter().position(|entrant| entrant.id == id);
        let outcomes = games.iter().filter_map(|game| {
            let players = [place(game.seats.white.entrant)?, place(game.seats.black.entrant)?];
            Some(Outcome {
                players,
                half_points: half_points_of_white(game.result)?,
                luck: 0,
                is_forfeit: false,
            })
        });
        let (link_games, step_games): (Vec<_>, Vec<_>) =
            outcomes.partition(|game| game.players.contains(&reference));

        let anchored_at = |rung: usize, elo: f64| -> Vec<_> {
            (0..players.len()).map(|p| (p == rung).then_some(elo)).collect()
        };
        let chain = Fit::without_prior(&step_games.iter().copied().collect(), &anchored_at(0, 0.0));
        let height =
            |rung| chain.rating(rung).filter(|rating| rating.is_anchored).map(|rating| rating.elo);
        // Each match by itself places the reference on the chain.
        let matches = (0..reference).filter_map(|rung| {
            let games: Vec<_> =
                link_games.iter().copied().filter(|game| game.players.contains(&rung)).collect();
            let results: Results = games.iter().copied().collect();
            Some((
                rung,
                games.len(),
                Fit::new(&results, &anchored_at(rung, height(rung)?)).rating(reference)?,
            ))
        });
        let matches: Vec<_> = matches.collect();
        let heights = matches.iter().map(|(.., rating)| rating.elo);
        let shift = f64::from(REFERENCE_ELO) - heights.reduce(|a, b| a + b)? / matches.len() as f64;
        let on_scale = |height: f64| (height + shift).round() as i32;

        let link = |(rung, games, rating): &(usize, usize, plyground_stats::Rating)| {
            Some(Link {
                rung_elo: on_scale(height(*rung)?),
                games: *games as u32,
                reference_elo: on_scale(rating.elo),
                margin: rating.margin().unwrap_or(f64::INFINITY).round().min(9_999.0) as i32,
            })
        };
        let links: Vec<Link> = matches.iter().map(link).collect::<Option<_>>()?;
        let rung = |at: usize| {
            let step = footing(players, at).and_then(|below| chain.difference(at, below));
            let step_margin =
                step.and_then(|step| Some((5.0 * (step.high? - step.low?)).round() / 10.0));
            Some(Rung {
                player: rung_player(&players[at])?,
                elo: on_scale(height(at)?),
                step_margin,
            })
        };
        Some(Ladder {
            stockfish: if let PlayerConfig::Engine(seat) = &players[reference] {
                seat.id_name.clone()
            } else {
                None
            },
            seed,
            games: link_games.len() + step_games.len(),
            rungs: (0..reference).map(rung).collect::<Option<_>>()?,
            scale_margin: links
                .iter()
                .map(|link| (link.reference_elo - REFERENCE_ELO).abs() + link.margin)
                .max()?,
            links,
        })
    }
}

/// The rung against which another is measured: the nearest below it that is no selective bot. Those
/// gain more on each other by searching longer than they do on anybody else.
fn footing(players: &[PlayerConfig], rung: usize) -> Option<usize> {
    players[..rung].iter().rposition(
        |below| !matches!(below, PlayerConfig::Bot { bot, .. } if bot.positions().is_some()),
    )
}

fn rung_player(config: &PlayerConfig) -> Option<RungPlayer> {
    match config {
        PlayerConfig::Bot { bot, .. } => Some(RungPlayer::Bot(*bot)),
        PlayerConfig::Engine(seat) => seat.limit.nodes.map(RungPlayer::StockfishNodes),
        _ => None,
    }
}
