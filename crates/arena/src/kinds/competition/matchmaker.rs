//! The pairing policy of `compete`: engines, as they are found, meet each other equally often.

use std::time::Instant;

use async_trait::async_trait;
use plyground_engine::{Opening, built_in_openings, chess960_openings, in_seeded_order};
use plyground_game::{BySide, GameResult, Setup, Side, Timing, Variant};
use plyground_store::GameId;

use super::{
    field::{Field, FieldEntrant},
    pairings::Pairings,
    sequential::SequentialTest,
};
use crate::{
    ArenaError,
    play::{Context, Matchmaker, Pause, RunEnd, Update, new_game},
    records::{CompetitionPlan, Until},
};

pub(super) struct Competition {
    plan: CompetitionPlan,
    openings: Vec<Opening>,
    field: Field,
    pairings: Pairings,
    test: Option<SequentialTest>,
    /// How many games the run has.
    games: u32,
    /// Its field has had two engines.
    has_begun: bool,
}

impl Competition {
    pub(super) async fn load(
        context: &Context,
        plan: &CompetitionPlan,
    ) -> Result<Competition, ArenaError> {
        let store = &context.store;
        let run = context.id;
        let games = store.run_summary(run).await?.games;
        let test = match plan.sprt {
            Some(sprt) => Some(SequentialTest::load(store, run, sprt).await?),
            None => None,
        };
        Ok(Competition {
            openings: plan.openings.clone().unwrap_or_else(|| built_in(plan.setup.variant())),
            field: Field::new(context, plan).await?,
            pairings: Pairings::load(store, run, plan.until == Until::RoundRobin).await?,
            plan: plan.clone(),
            has_begun: games > 0,
            test,
            games,
        })
    }

    fn wants_more(&self) -> bool {
        let is_decided = self.test.as_ref().is_some_and(|test| test.result().accepted.is_some());
        !is_decided && !matches!(self.plan.until, Until::Games(most) if self.games >= most)
    }

    /// The two games that two engines play for the `times`-th time share their opening.
    async fn setup(&self, seats: BySide<&FieldEntrant>, times: u32, timing: Timing) -> Setup {
        let plain = Setup { timing: Some(timing), ..self.plan.setup.clone() };
        let start = seats.white.book_offset ^ seats.black.book_offset ^ self.plan.book_seed;
        let Some(line) = (start / 2 + u64::from(times)).checked_rem(self.openings.len() as u64)
        else {
            return plain;
        };
        let setup = self.openings[line as usize].applied_to(plain.clone());
        for side in Side::BOTH {
            if let Some(reason) = seats[side].entrant.why_it_cannot_start_from(&setup).await {
                return Setup { opening_skipped: Some(reason), ..plain };
            }
        }
        setup
    }
}

#[async_trait]
impl Matchmaker for Competition {
    async fn next_games(
        &mut self,
        context: &Context,
        room: usize,
    ) -> Result<Vec<GameId>, ArenaError> {
        let is_fixed = self.test.is_some() && self.has_begun;
        if self.wants_more() {
            self.field.look_if_due(context, &self.plan, is_fixed).await?;
        }
        // Any game may be the one that decides a test, so none is started ahead.
        let free_slots =
            |test: &SequentialTest| context.plan.concurrency.saturating_sub(test.under_way());
        let room = self.test.as_ref().map_or(room, free_slots).min(room);
        let mut games = Vec::new();
        let mut whites = Vec::new();
        while games.len() < room && self.wants_more() {
            let turn = self.pairings.games() % self.plan.timings.len();
            let timing = self.plan.timings[turn];
            let entrants = self.field.entrants();
            let Some((seats, times)) = self.pairings.choose(entrants, timing.control) else {
                break;
            };
            let setup = self.setup(seats, times, timing).await;
            self.games += 1;
            self.has_begun = true;
            whites.push(seats.white.id);
            let seats = BySide::from_fn(|side| (seats[side].id, &seats[side].config));
            games.push(new_game(self.games, seats, setup, context.plan.seed_of(self.games)));
        }
        if games.is_empty() {
            return Ok(Vec::new());
        }
        let ids = context.store.add_games(context.id, games).await?;
        if let Some(test) = &mut self.test {
            let first = self.field.entrants()[0].id;
            ids.iter().zip(whites).for_each(|(id, white)| test.start(*id, white == first));
        }
        Ok(ids)
    }

    async fn game_stopped(
        &mut self,
        _: &Context,
        game: GameId,
        result: Option<GameResult>,
    ) -> Result<Option<Update>, ArenaError> {
        if result == Some(GameResult::Open) {
            self.field.look_soon();
        }
        let test = self.test.as_mut().zip(result);
        Ok(test.map(|(test, result)| Update::Tested(test.finish(game, result))))
    }

    fn wakes_at(&self) -> Option<Instant> {
        self.plan.is_endless().then(|| self.field.next_look())
    }

    fn end(&self) -> RunEnd {
        match self.field.entrants().len() {
            _ if !self.wants_more() => RunEnd::Finished,
            // Nothing is owed to a run that goes on until it is stopped.
            _ if self.plan.is_endless() => RunEnd::Finished,
            0 | 1 if self.field.has_looked() => {
                RunEnd::Failed("fewer than two engines are left".to_owned())
            }
            _ if self.plan.until == Until::RoundRobin
                && self.pairings.is_round_complete(self.field.entrants()) =>
            {
                RunEnd::Finished
            }
            _ => RunEnd::Paused(Pause::interrupted()),
        }
    }
}

fn built_in(variant: Variant) -> Vec<Opening> {
    if variant == Variant::Standard {
        return built_in_openings();
    }
    // Pairs take them one after another, and starts with near numbers are much alike.
    let starts = chess960_openings();
    in_seeded_order(&starts, 0).take(starts.len()).cloned().collect()
}
