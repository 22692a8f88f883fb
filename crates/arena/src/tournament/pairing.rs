//! The games that a tournament needs next.

use plyground_engine::Book;
use plyground_game::{BySide, Setup};
use plyground_stats::pairing::{self, Member, Opponent, Pool, Swiss, SwissRound};
use plyground_store::{Amendment, EntrantId, Entry, GameFilter, PairRecord, Store, StoreError};

use super::{Format, Participant, Tournament, placed, standings::ratings};
use crate::ranking::new_game;

/// Most models are near here.
const FIRST_GUESS: f64 = 700.0;

/// An amendment in the making.
struct Draw<'a> {
    tournament: &'a Tournament,
    amendment: Amendment,
    games_before: u32,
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
        let records = store.pair_records(self.run.id).await?;
        let games_before = records.iter().map(|record| record.games).sum();
        let mut draw = Draw { tournament: self, amendment: Amendment::default(), games_before };
        let members = self.members(self.era());
        match self.rules.format {
            Format::Pool => draw.pool(&members, &records, room, avoided),
            Format::Swiss => draw.swiss_round(store, &members).await?,
            _ if games_before > 0 => {}
            Format::RoundRobin => draw.cycles(&members, &pairing::round_robin(members.len())),
            Format::Gauntlet => {
                let round =
                    |other: usize| vec![if other % 2 == 1 { [0, other] } else { [other, 0] }];
                draw.cycles(&members, &(1..members.len()).map(round).collect::<Vec<_>>());
            }
        }
        let mut amendment = draw.amendment;
        if amendment.games.is_empty() && is_pool {
            return Ok(false);
        }
        amendment.finishes = amendment.games.is_empty();
        store.amend(self.run.id, self.run.revision, amendment).await.map(|_| true)
    }
}

impl Draw<'_> {
    /// A pair's first two games begin from the start. Later ones have a book line for each two, or
    /// players who always make the same moves would repeat them.
    fn add(&mut self, [white, black]: [&Participant; 2], meetings: u32, round: Option<u32>) {
        let Tournament { plan, rules, .. } = self.tournament;
        let number = self.games_before + self.amendment.games.len() as u32 + 1;
        let line_seed = plan.seed_of(meetings / 2) ^ (white.id.0 + black.id.0).cast_unsigned();
        let mut opening =
            (meetings >= 2).then(|| Book::new(line_seed).next()).flatten().unwrap_or_default();
        // Nobody gets a draw without having moved.
        opening.truncate(rules.setup.max_plies.saturating_sub(2) as usize);
        let seats = BySide { white: (white.id, &white.config), black: (black.id, &black.config) };
        let mut game =
            new_game(number, seats, Setup { opening, ..rules.setup.clone() }, plan.seed_of(number));
        game.round = round;
        self.amendment.games.push(game);
    }

    fn games_per_pair(&self) -> u32 {
        self.tournament.rules.games_per_pair.unwrap_or(1)
    }

    /// Plays through `rounds` once for each game of a pair, with the colours changed each time.
    fn cycles(&mut self, members: &[&Participant], rounds: &[Vec<[usize; 2]>]) {
        let turns = (0..self.games_per_pair())
            .flat_map(|cycle| rounds.iter().map(move |pairs| (cycle, pairs)));
        for ((cycle, pairs), round) in turns.zip(1..) {
            for pair in pairs.iter().map(|pair| swapped(*pair, cycle).map(|at| members[at])) {
                if pair.iter().all(|player| player.enrolment.withdrawn.is_none()) {
                    self.add(pair, cycle, Some(round));
                }
            }
        }
    }

    async fn swiss_round(
        &mut self,
        store: &Store,
        members: &[&Participant],
    ) -> Result<(), StoreError> {
        let run = self.tournament.run.id;
        let place = |id| members.iter().position(|member| member.id == id).unwrap_or_default();
        let standings = self.tournament.standings(store, None).await?;
        let mut swiss = Swiss {
            points: vec![0.0; members.len()],
            withdrawn: (0..members.len())
                .filter(|at| members[*at].enrolment.withdrawn.is_some())
                .collect(),
            played: Vec::new(),
            rounds: self.tournament.rules.swiss_rounds(members.len()),
        };
        standings
            .placings
            .iter()
            .for_each(|placing| swiss.points[place(placing.entrant)] = placing.points);
        for game in store.games(&GameFilter::of_run(run)).await? {
            swiss.played.resize(game.round.unwrap_or(1) as usize, SwissRound::default());
            let pair = [place(game.seats.white.entrant), place(game.seats.black.entrant)];
            let pairs = swiss.played.last_mut().map(|round| &mut round.pairs);
            pairs
                .filter(|pairs| !pairs.as_flattened().contains(&pair[0]))
                .into_iter()
                .for_each(|pairs| pairs.push(pair));
        }
        for (round, player) in store.byes(run).await? {
            if let Some(played) = swiss.played.get_mut(round as usize - 1) {
                played.bye = Some(place(player));
            }
        }

        let round = swiss.played.len() as u32 + 1;
        let next = (swiss.played.len() < swiss.rounds)
            .then(|| swiss.next_round())
            .flatten()
            .unwrap_or_default();
        for meeting in 0..self.games_per_pair() {
            next.pairs.iter().for_each(|pair| {
                self.add(swapped(*pair, meeting).map(|at| members[at]), meeting, Some(round))
            });
        }
        self.amendment.bye = next.bye.map(|at| (round, members[at].id));
        Ok(())
    }

    fn pool(
        &mut self,
        members: &[&Participant],
        records: &[PairRecord],
        room: usize,
        avoided: &[EntrantId],
    ) {
        let everybody: Vec<_> = self.tournament.of_era(self.tournament.era()).collect();
        let is_rung = |entrant: &Participant| entrant.enrolment.entry == Entry::Ladder;
        let fit = ratings(&everybody, records);
        let member = |at: usize| {
            let Participant { id, enrolment, config } = everybody[at];
            Member {
                elo: fit
                    .rating(at)
                    .filter(|rating| rating.is_anchored)
                    .map_or(FIRST_GUESS, |rating| rating.elo),
                is_in: enrolment.withdrawn.is_none(),
                is_ready: enrolment.rests_until.is_none()
                    && !enrolment.is_held_up
                    && !avoided.contains(id),
                is_anchor: config.rung_elo().is_some(),
                ..Member::default()
            }
        };
        let none = vec![vec![0; members.len()]; members.len()];
        let mut pool = Pool {
            members: (0..everybody.len())
                .filter(|at| !is_rung(everybody[*at]))
                .map(member)
                .collect(),
            whites: none.clone(),
            unscored: none,
            games_per_pair: self.tournament.rules.games_per_pair,
        };
        for (pair, record) in placed(records, &everybody) {
            let places = pair
                .map(|at| members.binary_search_by_key(&everybody[at].id, |member| member.id).ok());
            if let [Some(white), Some(black)] = places {
                (pool.whites[white][black], pool.unscored[white][black]) =
                    (record.games, record.unscored);
            }
            for (colour, member) in
                places.into_iter().enumerate().filter_map(|(colour, at)| Some((colour, at?)))
            {
                let member = &mut pool.members[member];
                member.games[colour] += record.games;
                // A game that waits for the other side's provider does not keep this one busy.
                member.open_games +=
                    if everybody[pair[1 - colour]].enrolment.is_held_up { 0 } else { record.open };
                member.ladder_games += if places.contains(&None) { record.games } else { 0 };
            }
        }

        for _ in 0..room {
            let Some((own, opponent, has_white)) = pool.pair() else { break };
            let (opponent, meetings) = match opponent {
                Opponent::Member(other) => (Some(members[other]), pool.meetings(own, other)),
                Opponent::Ladder => {
                    let distance = |rung: &&Participant| {
                        (rung.config.rung_elo().unwrap_or(f64::MAX) - pool.members[own].elo).abs()
                            as u64
                    };
                    let rungs = everybody.iter().copied().filter(|entrant| is_rung(entrant));
                    (rungs.min_by_key(distance), pool.members[own].ladder_games)
                }
            };
            let Some(opponent) = opponent else { break };
            self.add(swapped([members[own], opponent], u32::from(!has_white)), meetings - 1, None);
        }
    }
}

fn swapped<T>([a, b]: [T; 2], times: u32) -> [T; 2] {
    if times.is_multiple_of(2) { [a, b] } else { [b, a] }
}
