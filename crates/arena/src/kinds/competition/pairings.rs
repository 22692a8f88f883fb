//! Who has had White against whom, over all competitions.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use plyground_game::{BySide, TimeControl};
use plyground_store::{EntrantId, GameFilter, Meetings, RunId, Store, StoreError};

use super::field::FieldEntrant;

#[derive(Default)]
pub(super) struct Pairings {
    /// Numbers each player's key.
    players: HashMap<(String, String), usize>,
    by_pair: HashMap<[usize; 2], u32>,
    by_control: HashMap<([usize; 2], TimeControl), u32>,
    games: usize,
    /// In a single round robin, the pairs that have met in this run.
    round: Option<HashSet<[EntrantId; 2]>>,
}

impl Pairings {
    pub(super) async fn load(
        store: &Store,
        run: RunId,
        is_one_round: bool,
    ) -> Result<Pairings, StoreError> {
        let mut pairings = Pairings::default();
        for Meetings { players, control, games } in store.meetings(run).await? {
            let pair = [pairings.number(&players.white), pairings.number(&players.black)];
            pairings.add(pair, control, games);
        }
        if is_one_round {
            let games = store.games(&GameFilter::of_run(run)).await?;
            let pairs =
                games.iter().map(|game| [game.seats.white.entrant, game.seats.black.entrant]);
            pairings.round = Some(pairs.collect());
        }
        Ok(pairings)
    }

    pub(super) fn games(&self) -> usize {
        self.games
    }

    pub(super) fn is_round_complete(&self, field: &[FieldEntrant]) -> bool {
        !field.is_empty() && self.open_pairs(field).next().is_none()
    }

    /// Counts a game for the least-played ordered pair. Returns it, and how often it has met before.
    ///
    /// Of equals, a return game comes first. Then the pair that has had this time control least:
    /// else two controls taken in turn would each stay with one colour.
    pub(super) fn choose<'a>(
        &mut self,
        field: &'a [FieldEntrant],
        control: TimeControl,
    ) -> Option<(BySide<&'a FieldEntrant>, u32)> {
        let numbers: Vec<_> = field.iter().map(|entrant| self.number(&entrant.key)).collect();
        let times = |pair| self.by_pair.get(&pair).copied().unwrap_or(0);
        let seats = self.open_pairs(field).min_by_key(|seats| {
            let [white, black] = seats.map(|at| numbers[at]);
            let at_control = self.by_control.get(&([white, black], control)).copied();
            (times([white, black]), Reverse(times([black, white])), at_control)
        })?;
        let pair = seats.map(|at| numbers[at]);
        let before = times(pair);
        self.add(pair, control, 1);
        self.round.iter_mut().for_each(|round| _ = round.insert(seats.map(|at| field[at].id)));
        Some((BySide { white: &field[seats[0]], black: &field[seats[1]] }, before))
    }

    /// Neighbours first, so that everybody gets a game early.
    fn open_pairs(&self, field: &[FieldEntrant]) -> impl Iterator<Item = [usize; 2]> {
        let size = field.len();
        let all = (1..size).flat_map(move |gap| (0..size).map(move |at| [at, (at + gap) % size]));
        all.filter(|seats| {
            self.round.as_ref().is_none_or(|round| !round.contains(&seats.map(|at| field[at].id)))
        })
    }

    fn number(&mut self, key: &(String, String)) -> usize {
        let next = self.players.len();
        let known = self.players.get(key).copied();
        known.unwrap_or_else(|| *self.players.entry(key.clone()).or_insert(next))
    }

    fn add(&mut self, pair: [usize; 2], control: TimeControl, games: u32) {
        *self.by_pair.entry(pair).or_default() += games;
        *self.by_control.entry((pair, control)).or_default() += games;
        self.games += games as usize;
    }
}
