//! The pairing policy of `rate`: each contestant climbs or descends the ladder until it is measured.

mod ascent;
mod earlier;

use async_trait::async_trait;
use plyground_engine::Book;
use plyground_game::{BySide, Ending, GameResult, LuckWeight, PauseCause, Setup, Side};
use plyground_meter::Usd;
use plyground_players::PlayerConfig;
use plyground_stats::{Advice, Rating, Stop};
use plyground_store::{
    EntrantId, GameFilter, GameId, GameRecord, Provenance, RunId, Store, StoreError,
};
use serde::{Deserialize, Serialize};

use crate::{
    ArenaError, Fixture, Pause, Plan, RunEnd, Tally, Update,
    forecast::Tab,
    matchmaker::Matchmaker,
    ranking::{book_of, new_game},
    run::Context,
};
use ascent::{Ascent, Bout};
pub use earlier::EarlierGames;

/// Keeps the seeds of one contestant's games apart from the next one's.
const SEEDS_PER_CONTESTANT: u32 = 1 << 20;

/// The run's first `contestants` entrants are rated against the rest, which are rungs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RatingPlan {
    pub contestants: usize,
    pub precision: f64,
    pub max_games: usize,
    pub setup: Setup,
}

/// Where one contestant stands.
#[derive(Clone, Debug)]
pub struct Standing {
    pub entrant: EntrantId,
    pub name: String,
    pub rating: Option<Rating>,
    /// If games that ended `truncated` or `context` had been lost. `None` if there are none.
    pub rating_at_worst: Option<Rating>,
    pub tally: Tally,
    pub stop: Option<Stop>,
    pub games_left: usize,
    pub cost_to_finish: Option<Usd>,
}

pub struct Rater {
    run: RunId,
    plan: Plan,
    rules: RatingPlan,
    book: fn(u64) -> Book,
    climbers: Vec<Climber>,
    rungs: Vec<Rung>,
    /// A game was due, and the budget might not have seen it through.
    is_short_of_money: bool,
}

struct Climber {
    id: EntrantId,
    config: PlayerConfig,
    ascent: Ascent,
}

struct Rung {
    id: EntrantId,
    config: PlayerConfig,
    elo: f64,
}

impl RatingPlan {
    /// So many games for each contestant, all against the first rung: enough to plan costs with.
    fn guess_at_games(&self, counts: impl Iterator<Item = usize>) -> Vec<Fixture> {
        let game = |own| Fixture {
            players: BySide { white: own, black: self.contestants },
            setup: self.setup.clone(),
        };
        counts.enumerate().flat_map(|(own, count)| std::iter::repeat_n(game(own), count)).collect()
    }
}

impl Rater {
    /// `None` for a run that rates nobody.
    pub async fn load(store: &Store, run: RunId, plan: &Plan) -> Result<Option<Rater>, StoreError> {
        let Some(rules) = plan.rating().cloned() else { return Ok(None) };
        let entrants = store.entrants(run).await?.into_iter();
        let entrants =
            entrants.map(|entrant| Ok((entrant.id, serde_json::from_value(entrant.config)?)));
        let mut contestants: Vec<(_, PlayerConfig)> =
            entrants.collect::<Result<_, StoreError>>()?;
        // A Stockfish of another version than the ladder's is no rung.
        let rungs = contestants.split_off(rules.contestants).into_iter();
        let rungs: Vec<_> = rungs
            .filter_map(|(id, config)| Some(Rung { id, elo: config.rung_elo()?, config }))
            .collect();

        let reused = store.reused_games(run).await?;
        let mut climbers = Vec::new();
        for (id, config) in contestants {
            let mut earlier = Vec::new();
            if !reused.is_empty() {
                earlier = earlier::ranked_bouts(store, &config).await?;
                earlier.retain(|bout| reused.binary_search(&bout.game.id).is_ok());
            }
            let ascent =
                Ascent::new(&rules, plan.concurrency, rungs.iter().map(|rung| rung.elo), earlier);
            climbers.push(Climber { id, config, ascent });
        }
        let book = book_of(store, run).await?;
        let mut rater = Rater {
            run,
            plan: plan.clone(),
            rules,
            book,
            climbers,
            rungs,
            is_short_of_money: false,
        };
        store.games(&GameFilter::of_run(run)).await?.into_iter().for_each(|game| rater.note(game));
        Ok(Some(rater))
    }

    pub fn standings(&self) -> Vec<Standing> {
        let standing = |Climber { id, config, ascent }: &Climber| {
            let tally = ascent.tally();
            let games_left = ascent.games_to_start() + tally.unfinished as usize;
            Standing {
                entrant: *id,
                name: config.name(),
                rating: ascent.rating(),
                rating_at_worst: ascent.rating_at_worst(),
                stop: if let Advice::Stop(stop) = ascent.advise() { Some(stop) } else { None },
                cost_to_finish: ascent.mean_cost().map(|mean| mean.scaled(games_left as u64, 1)),
                games_left,
                tally,
            }
        };
        self.climbers.iter().map(standing).collect()
    }

    /// For each contestant, who played the games of its rating.
    pub async fn provenances(&self, store: &Store) -> Result<Vec<Provenance>, StoreError> {
        let mut all = Vec::new();
        for Climber { ascent, .. } in &self.climbers {
            let seats: Vec<_> = ascent.bouts.iter().map(|bout| (bout.game.id, bout.side)).collect();
            all.push(store.provenance(&seats).await?);
        }
        Ok(all)
    }

    /// A guess at the games that have yet to start.
    pub fn games_needed(&self) -> Vec<Fixture> {
        self.rules
            .guess_at_games(self.climbers.iter().map(|climber| climber.ascent.games_to_start()))
    }

    /// Takes in one of the run's games, new or changed.
    fn note(&mut self, game: GameRecord) {
        let seated =
            self.climbers.iter_mut().find_map(|climber| Some((game.side_of(climber.id)?, climber)));
        let Some((side, Climber { ascent, .. })) = seated else { return };
        let rung = self.rungs.iter().find(|rung| rung.id == game.seats[side.other()].entrant);
        match ascent.bouts.iter_mut().rfind(|bout| bout.game.id == game.id) {
            Some(known) => known.game = game,
            None => ascent.bouts.push(Bout { game, side, rung_elo: rung.map(|rung| rung.elo) }),
        }
    }

    /// The seed, colour and opening of a contestant's next game. It passes over the seeds of reused
    /// games, which might be played again move for move.
    fn next_start(&self, index: usize) -> (u64, Side, Vec<String>) {
        let bouts = &self.climbers[index].ascent.bouts;
        let seed_at =
            |turn: usize| self.plan.seed_of(index as u32 * SEEDS_PER_CONTESTANT + turn as u32);
        let mut turn = bouts.len();
        while bouts.iter().any(|bout| bout.game.seed == seed_at(turn)) {
            turn += 1;
        }
        let opening = (self.book)(self.plan.seed).nth(turn).unwrap_or_default();
        (seed_at(turn), Side::BOTH[turn % 2], opening)
    }

    /// Whether the run's budget should see another game of this contestant through.
    async fn can_afford(
        &self,
        context: &Context,
        climber: &Climber,
        opening: usize,
    ) -> Result<bool, StoreError> {
        let tab = |climber: &Climber, plies| {
            let rung = &self.rungs[0];
            let seats =
                BySide { white: (climber.id, &climber.config), black: (rung.id, &rung.config) };
            Tab::new(|side| seats[side], plies, self.rules.setup.max_plies)
        };
        let open = self.climbers.iter().flat_map(|climber| {
            let games = climber.ascent.own().iter().map(|bout| &bout.game);
            games.filter(|game| !game.status.is_over()).map(move |game| {
                (game.id, tab(climber, game.plies.max(game.setup.opening.len() as u32)))
            })
        });
        let open = open.collect();
        context.purse.affords(&tab(climber, opening as u32), open).await
    }
}

#[async_trait]
impl Matchmaker for Rater {
    /// Stores the next game, for the contestant whose interval is widest, if any can start now.
    async fn next_games(&mut self, context: &Context, _: usize) -> Result<Vec<GameId>, ArenaError> {
        let candidates =
            self.climbers.iter().enumerate().filter_map(|(index, Climber { ascent, .. })| {
                let Advice::Play { rung, luck_weight, margin } = ascent.advise() else {
                    return None;
                };
                Some((margin, ascent.bouts.len(), index, ascent.elo_of(rung), luck_weight))
            });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        self.is_short_of_money = !candidates.is_empty();

        for (_, _, index, elo, luck_weight) in candidates {
            let (climber, (seed, own_side, opening)) =
                (&self.climbers[index], self.next_start(index));
            if !self.can_afford(context, climber, opening.len()).await? {
                continue;
            }
            // A reused game may have met a rung that this run does not have.
            let distance = |rung: &Rung| (rung.elo - elo).abs();
            let nearest = self.rungs.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let Some(rung) = nearest else { break };
            let seats = BySide::from_fn(|side| {
                if side == own_side {
                    (climber.id, &climber.config)
                } else {
                    (rung.id, &rung.config)
                }
            });
            let luck =
                LuckWeight { side: own_side.other(), per_mille: (1_000.0 * luck_weight) as u32 };
            let setup = Setup { opening, luck: Some(luck), ..self.rules.setup.clone() };
            let started: usize =
                self.climbers.iter().map(|climber| climber.ascent.own().len()).sum();
            let game = new_game(started as u32 + 1, seats, setup, seed);
            let ids = context.store.add_games(self.run, vec![game]).await?;
            context.store.game(ids[0]).await?.into_iter().for_each(|game| self.note(game));
            self.is_short_of_money = false;
            return Ok(ids);
        }
        Ok(Vec::new())
    }

    async fn game_stopped(
        &mut self,
        context: &Context,
        id: GameId,
        _: Option<GameResult>,
    ) -> Result<Option<Update>, ArenaError> {
        context.store.game(id).await?.into_iter().for_each(|game| self.note(game));
        Ok(Some(Update::Rated(self.standings())))
    }

    fn end(&self) -> RunEnd {
        let standings = self.standings();
        if standings.iter().any(|standing| standing.stop.is_none()) {
            let cap = self.plan.caps().run.filter(|_| self.is_short_of_money);
            let reason = |cap| {
                format!(
                    "the run budget of {cap} might run out before another game ends; raise --budget"
                )
            };
            return RunEnd::Paused(cap.map_or_else(Pause::interrupted, |cap| {
                Pause::of_run(PauseCause::Budget, reason(cap))
            }));
        }
        let mut both = standings.iter().zip(&self.climbers);
        match both.find(|(standing, _)| standing.stop == Some(Stop::Unscored)) {
            Some((failed, Climber { ascent, .. })) => RunEnd::Failed(format!(
                "ten games of {} in a row were unscored; the last: {}",
                failed.name,
                ascent
                    .bouts
                    .last()
                    .and_then(|bout| bout.game.detail.as_deref())
                    .unwrap_or_default()
            )),
            None => RunEnd::Finished,
        }
    }
}

/// An unscored ending that a model could bring about to dodge a loss.
pub(crate) fn is_an_escape(ending: Ending) -> bool {
    matches!(ending, Ending::Truncated | Ending::Context)
}
