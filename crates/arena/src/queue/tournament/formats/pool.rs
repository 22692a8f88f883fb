use async_trait::async_trait;
use plyground_stats::pairing::{Member, Opponent, Pool};
use plyground_store::{Entry, StoreError};

use super::{
    super::{pairing::swapped, placed, standings::ratings},
    Draw, Placing, System,
};
use crate::queue::TournamentEntrant;

/// The rating that a new model is paired by. Most are near it.
const FIRST_GUESS: f64 = 700.0;

pub(super) struct OpenPool;

#[async_trait]
impl System for OpenPool {
    fn usual_games_per_pair(&self) -> Option<u32> {
        None
    }

    async fn draw(&self, draw: &mut Draw<'_>) -> Result<(), StoreError> {
        let Draw { members, crosstable, room, avoided, .. } = *draw;
        let everybody: Vec<_> = draw.tournament.of_era(draw.tournament.era()).collect();
        let is_rung = |entrant: &TournamentEntrant| entrant.enrolment.entry == Entry::Ladder;
        let fit = ratings(&everybody, crosstable);
        let member = |at: usize| {
            let TournamentEntrant { id, enrolment, config } = everybody[at];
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
            games_per_pair: draw.tournament.rules.games_per_pair,
        };
        for (pair, pairing) in placed(crosstable, &everybody) {
            let places = pair
                .map(|at| members.binary_search_by_key(&everybody[at].id, |member| member.id).ok());
            if let [Some(white), Some(black)] = places {
                (pool.whites[white][black], pool.unscored[white][black]) =
                    (pairing.games(), pairing.tallies.white.unscored);
            }
            for (colour, member) in
                places.into_iter().enumerate().filter_map(|(colour, at)| Some((colour, at?)))
            {
                let member = &mut pool.members[member];
                member.games[colour] += pairing.games();
                // A game that waits for the other side's provider does not keep this one busy.
                member.open_games += if everybody[pair[1 - colour]].enrolment.is_held_up {
                    0
                } else {
                    pairing.tallies.white.unfinished
                };
                member.ladder_games += if places.contains(&None) { pairing.games() } else { 0 };
            }
        }

        for _ in 0..room {
            let Some((own, opponent, has_white)) = pool.pair() else { break };
            let (opponent, meetings) = match opponent {
                Opponent::Member(other) => (Some(members[other]), pool.meetings(own, other)),
                Opponent::Ladder => {
                    let distance = |rung: &&TournamentEntrant| {
                        (rung.config.rung_elo().unwrap_or(f64::MAX) - pool.members[own].elo).abs()
                            as u64
                    };
                    let rungs = everybody.iter().copied().filter(|entrant| is_rung(entrant));
                    (rungs.min_by_key(distance), pool.members[own].ladder_games)
                }
            };
            let Some(opponent) = opponent else { break };
            draw.add(swapped([members[own], opponent], u32::from(!has_white)), meetings - 1, None);
        }
        Ok(())
    }

    /// Its members play unequal numbers of games, so it goes by rating.
    fn merit(&self, placing: &Placing) -> [f64; 3] {
        [
            f64::from(placing.games.min(1)),
            placing.low.unwrap_or(f64::MIN),
            placing.elo.unwrap_or(0.0),
        ]
    }
}
