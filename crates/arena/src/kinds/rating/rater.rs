//! The pairing policy of `rate`: each contestant climbs or descends the ladder until it is measured.

use async_trait::async_trait;
use plyground_game::{BySide, GameResult, LuckWeight, PauseCause, Setup, Side};
use plyground_players::PlayerConfig;
use plyground_stats::{Advice, Stop};
use plyground_store::{
    EntrantId, GameFilter, GameId, GameRecord, Provenance, RunId, Store, StoreError,
};

use super::{
    ascent::{Ascent, Bout},
    earlier,
};
use crate::{
    ArenaError,
    play::{Context, Matchmaker, Pause, RunEnd, Starts, Tab, Update, new_game},
    problem::{Problem, setting},
    records::{Fixture, Plan, RatingPlan, Standing, StoredEntrant},
    words,
};

/// Keeps the seeds of one contestant's games apart from the next one's.
const SEEDS_PER_CONTESTANT: u32 = 1 << 20;

/// A rating as its stored games leave it. It chooses the next ones.
pub struct Rater {
    run: RunId,
    plan: Plan,
    rules: RatingPlan,
    starts: Starts,
    entrants: Vec<RatedEntrant>,
    rungs: Vec<Rung>,
    /// A game was due, and the budget might not have seen it through.
    is_short_of_money: bool,
}

/// An entrant that is being rated.
struct RatedEntrant {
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
    pub(super) fn guess_at_games(&self, counts: impl Iterator<Item = usize>) -> Vec<Fixture> {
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
        let Some(rules) = plan.rating() else { return Ok(None) };
        Rater::new(store, run, plan, rules).await.map(Some)
    }

    pub(super) async fn new(
        store: &Store,
        run: RunId,
        plan: &Plan,
        rules: &RatingPlan,
    ) -> Result<Rater, StoreError> {
        let stored = StoredEntrant::of_run(store, run).await?;
        let configs = stored.iter().map(|entrant| Ok((entrant.id, entrant.require_config()?)));
        let mut contestants = configs.collect::<Result<Vec<_>, StoreError>>()?;
        // A Stockfish of another version than the ladder's is no rung.
        let rungs = contestants.split_off(rules.contestants).into_iter();
        let rungs: Vec<_> = rungs
            .filter_map(|(id, config)| Some(Rung { id, elo: config.rung_elo()?, config }))
            .collect();

        let reused = store.reused_games(run).await?;
        let mut entrants = Vec::new();
        for (id, config) in contestants {
            let mut earlier = Vec::new();
            if !reused.is_empty() {
                earlier = earlier::ranked_bouts(store, &config, &rules.setup).await?;
                earlier.retain(|bout| reused.binary_search(&bout.game.id).is_ok());
            }
            let ascent =
                Ascent::new(rules, plan.concurrency, rungs.iter().map(|rung| rung.elo), earlier);
            entrants.push(RatedEntrant { id, config, ascent });
        }
        let starts = Starts::of_run(store, run, &rules.setup).await?;
        let mut rater = Rater {
            run,
            plan: plan.clone(),
            rules: rules.clone(),
            starts,
            entrants,
            rungs,
            is_short_of_money: false,
        };
        store.games(&GameFilter::of_run(run)).await?.into_iter().for_each(|game| rater.note(game));
        Ok(rater)
    }

    pub fn standings(&self) -> Vec<Standing> {
        let standing = |RatedEntrant { id, config, ascent }: &RatedEntrant| {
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
        self.entrants.iter().map(standing).collect()
    }

    /// For each contestant, who played the games of its rating.
    pub(super) async fn provenances(&self, store: &Store) -> Result<Vec<Provenance>, StoreError> {
        let mut all = Vec::new();
        for RatedEntrant { ascent, .. } in &self.entrants {
            let seats: Vec<_> = ascent.bouts.iter().map(|bout| (bout.game.id, bout.side)).collect();
            all.push(store.provenance(&seats).await?);
        }
        Ok(all)
    }

    /// A guess at the games that have yet to start.
    pub(super) fn games_needed(&self) -> Vec<Fixture> {
        self.rules
            .guess_at_games(self.entrants.iter().map(|entrant| entrant.ascent.games_to_start()))
    }

    /// Takes in one of the run's games, new or changed.
    fn note(&mut self, game: GameRecord) {
        let seated =
            self.entrants.iter_mut().find_map(|entrant| Some((game.side_of(entrant.id)?, entrant)));
        let Some((side, RatedEntrant { ascent, .. })) = seated else { return };
        let rung = self.rungs.iter().find(|rung| rung.id == game.seats[side.other()].entrant);
        match ascent.bouts.iter_mut().rfind(|bout| bout.game.id == game.id) {
            Some(known) => known.game = game,
            None => ascent.bouts.push(Bout { game, side, rung_elo: rung.map(|rung| rung.elo) }),
        }
    }

    /// The seed, colour and opening of a contestant's next game. It passes over the seeds of reused
    /// games, which might be played again move for move.
    fn next_start(&self, index: usize) -> (u64, Side, Setup) {
        let bouts = &self.entrants[index].ascent.bouts;
        let seed_at =
            |turn: usize| self.plan.seed_of(index as u32 * SEEDS_PER_CONTESTANT + turn as u32);
        let mut turn = bouts.len();
        while bouts.iter().any(|bout| bout.game.seed == seed_at(turn)) {
            turn += 1;
        }
        let place = if self.starts.are_level() { turn } else { turn / 2 };
        (
            seed_at(turn),
            Side::BOTH[turn % 2],
            self.starts.nth(self.plan.seed, &self.rules.setup, place),
        )
    }

    /// Whether the run's budget should see another game of this contestant through.
    async fn can_afford(
        &self,
        context: &Context,
        entrant: &RatedEntrant,
        opening: usize,
    ) -> Result<bool, StoreError> {
        let tab = |entrant: &RatedEntrant, plies| {
            let rung = &self.rungs[0];
            let seats =
                BySide { white: (entrant.id, &entrant.config), black: (rung.id, &rung.config) };
            Tab::new(|side| seats[side], plies, self.rules.setup.max_plies)
        };
        let open = self.entrants.iter().flat_map(|entrant| {
            let games = entrant.ascent.own().iter().map(|bout| &bout.game);
            games.filter(|game| !game.status.is_over()).map(move |game| {
                (game.id, tab(entrant, game.plies.max(game.setup.opening.len() as u32)))
            })
        });
        let open = open.collect();
        context.purse.affords(&tab(entrant, opening as u32), open).await
    }
}

#[async_trait]
impl Matchmaker for Rater {
    /// Stores the next game, for the contestant whose interval is widest, if any can start now.
    async fn next_games(&mut self, context: &Context, _: usize) -> Result<Vec<GameId>, ArenaError> {
        let candidates =
            self.entrants.iter().enumerate().filter_map(|(index, RatedEntrant { ascent, .. })| {
                let Advice::Play { rung, luck_weight, margin } = ascent.advise() else {
                    return None;
                };
                Some((margin, ascent.bouts.len(), index, ascent.elo_of(rung), luck_weight))
            });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        self.is_short_of_money = !candidates.is_empty();

        for (_, _, index, elo, luck_weight) in candidates {
            let entrant = &self.entrants[index];
            let (seed, own_side, start) = self.next_start(index);
            if !self.can_afford(context, entrant, start.opening.len()).await? {
                continue;
            }
            // A reused game may have met a rung that this run does not have.
            let distance = |rung: &Rung| (rung.elo - elo).abs();
            let nearest = self.rungs.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let Some(rung) = nearest else { break };
            let seats = BySide::from_fn(|side| {
                if side == own_side {
                    (entrant.id, &entrant.config)
                } else {
                    (rung.id, &rung.config)
                }
            });
            let luck =
                LuckWeight { side: own_side.other(), per_mille: (1_000.0 * luck_weight) as u32 };
            let setup = Setup { luck: Some(luck), ..start };
            let started: usize =
                self.entrants.iter().map(|entrant| entrant.ascent.own().len()).sum();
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
            let short = |cap| {
                let cause =
                    format!("the run budget of {cap} might run out before another game ends");
                let problem = Problem::new(cause).advise(words!["raise ", setting("budget")]);
                Pause::of_run(PauseCause::Budget, problem)
            };
            return RunEnd::Paused(cap.map_or_else(Pause::interrupted, short));
        }
        let mut both = standings.iter().zip(&self.entrants);
        match both.find(|(standing, _)| standing.stop == Some(Stop::Unscored)) {
            Some((failed, RatedEntrant { ascent, .. })) => RunEnd::Failed(format!(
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
