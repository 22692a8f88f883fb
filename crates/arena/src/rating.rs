//! The pairing policy of `rate`: each contestant climbs or descends the ladder until it is measured.

use async_trait::async_trait;
use plyground_engine::Book;
use plyground_game::{
    BySide, Ending, EndingClass, GameResult, LuckWeight, PauseCause, Setup, Side,
};
use plyground_meter::Usd;
use plyground_players::PlayerConfig;
use plyground_stats::{Advice, Pacer, Rating, Slot, Stop, Trial};
use plyground_store::{EntrantId, GameFilter, GameId, GameRecord, RunId, Store, StoreError};
use serde::{Deserialize, Serialize};

use crate::{
    ArenaError, Pause, Plan, RunEnd, Tally, Update, forecast::Tab, matchmaker::Matchmaker,
    ranking::new_game, run::Context, tally::half_points_of_white,
};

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
    setup: Setup,
    pacer: Pacer,
    contestants: Vec<(EntrantId, PlayerConfig)>,
    rungs: Vec<(EntrantId, PlayerConfig)>,
    /// In the order in which they started.
    games: Vec<GameRecord>,
    /// A game was due, and the budget might not have seen it through.
    is_short_of_money: bool,
}

impl Rater {
    /// `None` for a run that rates nobody.
    pub async fn load(store: &Store, run: RunId, plan: &Plan) -> Result<Option<Rater>, StoreError> {
        let Some(RatingPlan { contestants: rated, precision, max_games, setup }) =
            plan.rating().cloned()
        else {
            return Ok(None);
        };
        let entrants = store.entrants(run).await?.into_iter();
        let entrants =
            entrants.map(|entrant| Ok((entrant.id, serde_json::from_value(entrant.config)?)));
        let mut contestants: Vec<(_, PlayerConfig)> =
            entrants.collect::<Result<_, StoreError>>()?;
        let mut rungs = contestants.split_off(rated);
        // A Stockfish of another version than the ladder's is no rung.
        rungs.retain(|(_, config)| config.rung_elo().is_some());
        let ladder = rungs.iter().filter_map(|(_, config)| config.rung_elo()).collect();
        let pacer = Pacer { ladder, precision, max_games, concurrency: plan.concurrency };
        let games = store.games(&GameFilter::of_run(run)).await?;
        let plan = plan.clone();
        Ok(Some(Rater {
            run,
            plan,
            setup,
            pacer,
            contestants,
            rungs,
            games,
            is_short_of_money: false,
        }))
    }

    pub fn standings(&self) -> Vec<Standing> {
        let standing = |(entrant, config): &(EntrantId, PlayerConfig)| {
            let (slots, tally) = (self.slots(*entrant, false), Tally::of(*entrant, &self.games));
            let games_left =
                self.pacer.expected_games(&slots) - slots.len() + tally.unfinished as usize;
            let has_escapes =
                self.games_of(*entrant).any(|game| game.ending.is_some_and(is_an_escape));
            Standing {
                entrant: *entrant,
                name: config.name(),
                rating: self.pacer.rating(&slots),
                rating_at_worst: self
                    .pacer
                    .rating(&self.slots(*entrant, true))
                    .filter(|_| has_escapes),
                stop: if let Advice::Stop(stop) = self.pacer.advise(&slots) {
                    Some(stop)
                } else {
                    None
                },
                cost_to_finish: self
                    .mean_cost(*entrant)
                    .map(|mean| mean.scaled(games_left as u64, 1)),
                games_left,
                tally,
            }
        };
        self.contestants.iter().map(standing).collect()
    }

    fn games_of(&self, entrant: EntrantId) -> impl Iterator<Item = &GameRecord> {
        self.games.iter().filter(move |game| game.side_of(entrant).is_some())
    }

    fn slots(&self, entrant: EntrantId, escapes_are_lost: bool) -> Vec<Slot> {
        let slot = |game: &GameRecord| {
            let Some(ending) = game.ending else { return Slot::Playing };
            let side = game.side_of(entrant).unwrap_or(Side::White);
            let rung =
                self.rungs.iter().position(|(id, _)| *id == game.seats[side.other()].entrant);
            let (half_points, luck) = match (half_points_of_white(game.result), side) {
                (Some(white), Side::White) => (white, game.luck),
                (Some(white), Side::Black) => (2 - white, -game.luck),
                (None, _) if escapes_are_lost && is_an_escape(ending) => (0, 0),
                (None, _) => return Slot::Unscored,
            };
            let is_forfeit = ending.class() == EndingClass::Forfeit;
            rung.map_or(Slot::Unscored, |rung| {
                Slot::Scored(Trial { rung, half_points, luck, is_forfeit })
            })
        };
        self.games_of(entrant).map(slot).collect()
    }

    fn mean_cost(&self, entrant: EntrantId) -> Option<Usd> {
        let over: Vec<_> = self.games_of(entrant).filter(|game| game.status.is_over()).collect();
        let total = Tally::of(entrant, over.iter().copied()).totals.cost()?;
        (!over.is_empty()).then(|| total.scaled(1, over.len() as u64))
    }

    /// Whether the run's budget should see another game of this contestant through.
    async fn can_afford(
        &self,
        context: &Context,
        index: usize,
        opening: usize,
    ) -> Result<bool, StoreError> {
        let tab = |contestant: &(EntrantId, PlayerConfig), plies| {
            let seats = BySide { white: contestant, black: &self.rungs[0] };
            Tab::new(|side| (seats[side].0, &seats[side].1), plies, self.setup.max_plies)
        };
        let open = self.games.iter().filter(|game| !game.status.is_over()).filter_map(|game| {
            let contestant = self.contestants.iter().find(|(id, _)| game.side_of(*id).is_some())?;
            Some((game.id, tab(contestant, game.plies.max(game.setup.opening.len() as u32))))
        });
        context.purse.affords(&tab(&self.contestants[index], opening as u32), open.collect()).await
    }
}

#[async_trait]
impl Matchmaker for Rater {
    /// Stores the next game, for the contestant whose interval is widest, if any can start now.
    async fn next_games(&mut self, context: &Context, _: usize) -> Result<Vec<GameId>, ArenaError> {
        let candidates = self.contestants.iter().enumerate().filter_map(|(index, (entrant, _))| {
            let slots = self.slots(*entrant, false);
            let Advice::Play { rung, luck_weight, margin } = self.pacer.advise(&slots) else {
                return None;
            };
            Some((margin, slots.len(), index, rung, luck_weight))
        });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        self.is_short_of_money = !candidates.is_empty();
        let mut widest = None;
        for (_, played, index, rung, luck_weight) in candidates {
            let opening = Book::new(self.plan.seed).nth(played).unwrap_or_default();
            if self.can_afford(context, index, opening.len()).await? {
                widest = Some((played, index, rung, luck_weight, opening));
                break;
            }
        }
        let Some((played, index, rung, luck_weight, opening)) = widest else {
            return Ok(Vec::new());
        };
        self.is_short_of_money = false;

        let own_side = Side::BOTH[played % 2];
        let seated = BySide::from_fn(|side| {
            if side == own_side { &self.contestants[index] } else { &self.rungs[rung] }
        });
        let setup = Setup {
            opening,
            luck: Some(LuckWeight {
                side: own_side.other(),
                per_mille: (1_000.0 * luck_weight) as u32,
            }),
            ..self.setup.clone()
        };
        let seed = self.plan.seed_of(index as u32 * SEEDS_PER_CONTESTANT + played as u32);
        let seats = BySide::from_fn(|side| (seated[side].0, &seated[side].1));
        let game = new_game(self.games.len() as u32 + 1, seats, setup, seed);
        let ids = context.store.add_games(self.run, vec![game]).await?;
        self.games.extend(context.store.game(ids[0]).await?);
        Ok(ids)
    }

    async fn game_stopped(
        &mut self,
        context: &Context,
        id: GameId,
        _: Option<GameResult>,
    ) -> Result<Option<Update>, ArenaError> {
        let known = self.games.iter_mut().find(|game| game.id == id);
        if let Some((known, now)) = known.zip(context.store.game(id).await?) {
            *known = now;
        }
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
        let last_detail = |entrant| {
            self.games_of(entrant).last().and_then(|game| game.detail.clone()).unwrap_or_default()
        };
        match standings.iter().find(|standing| standing.stop == Some(Stop::Unscored)) {
            Some(failed) => RunEnd::Failed(format!(
                "ten games of {} in a row were unscored; the last: {}",
                failed.name,
                last_detail(failed.entrant)
            )),
            None => RunEnd::Finished,
        }
    }
}

/// An unscored ending that a model could bring about to dodge a loss.
pub(crate) fn is_an_escape(ending: Ending) -> bool {
    matches!(ending, Ending::Truncated | Ending::Context)
}
