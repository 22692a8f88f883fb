//! The games that a tournament needs next.

use plyground_game::{BySide, Variant};
use plyground_store::{Amendment, EntrantId, Store, StoreError};

use super::{Tournament, TournamentEntrant};
use crate::{
    play::{Starts, new_game},
    records::{Crosstable, Format, Pairing},
};

/// An amendment in the making, and all that a format may go by.
pub(super) struct Draw<'a> {
    pub(super) tournament: &'a Tournament,
    pub(super) store: &'a Store,
    pub(super) members: &'a [&'a TournamentEntrant],
    pub(super) crosstable: &'a Crosstable,
    /// How many games the worker could start, and whose it could not.
    pub(super) room: usize,
    pub(super) avoided: &'a [EntrantId],
    pub(super) amendment: Amendment,
    games_before: u32,
    starts: Starts,
}

impl Tournament {
    /// Adds its next games, or finishes it. A pool adds at most `room`, with no `avoided` player.
    /// Returns whether it is worth reading again.
    pub(crate) async fn advance(
        &self,
        store: &Store,
        room: usize,
        avoided: &[EntrantId],
    ) -> Result<bool, StoreError> {
        let is_pool = self.rules.format == Format::Pool;
        if is_pool && self.era() != self.rules.own_era()
            || !is_pool && store.has_open_games(self.run.id).await?
        {
            return Ok(false);
        }
        let crosstable = Crosstable::load(store, self.run.id).await?;
        let members = self.members(self.era());
        let mut draw = Draw {
            tournament: self,
            store,
            members: &members,
            crosstable: &crosstable,
            room,
            avoided,
            amendment: Amendment::default(),
            games_before: crosstable.pairings.iter().map(Pairing::games).sum(),
            starts: Starts::of_run(store, self.run.id, &self.rules.setup).await?,
        };
        self.rules.format.system().draw(&mut draw).await?;
        let mut amendment = draw.amendment;
        if amendment.games.is_empty() && is_pool {
            return Ok(false);
        }
        amendment.finishes = amendment.games.is_empty();
        store.amend(self.run.id, self.run.revision, amendment).await.map(|_| true)
    }
}

impl Draw<'_> {
    /// Adds a game. A pair's first two games begin from the start. Later ones have a book line for each two, or
    /// players who always make the same moves would repeat them. In Chess960 each two have a start of their own.
    pub(super) fn add(
        &mut self,
        [white, black]: [&TournamentEntrant; 2],
        meetings: u32,
        round: Option<u32>,
    ) {
        let Tournament { plan, rules, .. } = self.tournament;
        let number = self.games_before + self.amendment.games.len() as u32 + 1;
        let line_seed = plan.seed_of(meetings / 2) ^ (white.id.0 + black.id.0).cast_unsigned();
        let mut setup = match meetings < 2 && rules.setup.variant() == Variant::Standard {
            true => rules.setup.clone(),
            false => self.starts.nth(line_seed, &rules.setup, 0),
        };
        // Nobody gets a draw without having moved.
        setup.opening.truncate(rules.setup.max_plies.saturating_sub(2) as usize);
        let seats = BySide { white: (white.id, &white.config), black: (black.id, &black.config) };
        let mut game = new_game(number, seats, setup, plan.seed_of(number));
        game.round = round;
        self.amendment.games.push(game);
    }

    pub(super) fn games_per_pair(&self) -> u32 {
        self.tournament.rules.games_per_pair.unwrap_or(1)
    }

    /// For a format whose games are all known at the start. It goes through `rounds` once for each
    /// game of a pair, with the colours changed each time.
    pub(super) fn all_at_once(&mut self, rounds: &[Vec<[usize; 2]>]) {
        let members = self.members;
        let cycles = if self.games_before == 0 { self.games_per_pair() } else { 0 };
        let turns = (0..cycles).flat_map(|cycle| rounds.iter().map(move |pairs| (cycle, pairs)));
        for ((cycle, pairs), round) in turns.zip(1..) {
            for pair in pairs.iter().map(|pair| swapped(*pair, cycle).map(|at| members[at])) {
                if pair.iter().all(|player| player.enrolment.withdrawn.is_none()) {
                    self.add(pair, cycle, Some(round));
                }
            }
        }
    }
}

pub(super) fn swapped<T>([a, b]: [T; 2], times: u32) -> [T; 2] {
    if times.is_multiple_of(2) { [a, b] } else { [b, a] }
}
