use async_trait::async_trait;
use plyground_stats::pairing::{Swiss, SwissRound};
use plyground_store::{GameFilter, StoreError};

use super::{super::pairing::swapped, Draw, Placing, System, TournamentPlan};
use crate::{
    problem::{Problem, setting},
    words,
};

pub(super) struct SwissSystem;

#[async_trait]
impl System for SwissSystem {
    fn usual_games_per_pair(&self) -> Option<u32> {
        Some(1)
    }

    fn pairs(&self, rules: &TournamentPlan, players: usize) -> usize {
        rounds(rules, players) * (players / 2)
    }

    fn misfit(&self, rules: &TournamentPlan, players: usize) -> Option<Problem> {
        let most = (players + players % 2).saturating_sub(1);
        let cause =
            format!("{players} players can play at most {most} rounds without meeting twice");
        (rounds(rules, players) > most)
            .then(|| Problem::new(cause).advise(words!["lower ", setting("rounds")]))
    }

    async fn draw(&self, draw: &mut Draw<'_>) -> Result<(), StoreError> {
        let store = draw.store;
        let members = draw.members;
        let run = draw.tournament.run.id;
        let place = |id| members.iter().position(|member| member.id == id).unwrap_or_default();
        let standings = draw.tournament.standings(store, None).await?;
        let mut swiss = Swiss {
            points: vec![0.0; members.len()],
            withdrawn: (0..members.len())
                .filter(|at| members[*at].enrolment.withdrawn.is_some())
                .collect(),
            played: Vec::new(),
            rounds: rounds(&draw.tournament.rules, members.len()),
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
        for meeting in 0..draw.games_per_pair() {
            next.pairs.iter().for_each(|pair| {
                draw.add(swapped(*pair, meeting).map(|at| members[at]), meeting, Some(round))
            });
        }
        draw.amendment.bye = next.bye.map(|at| (round, members[at].id));
        Ok(())
    }

    fn merit(&self, placing: &Placing) -> [f64; 3] {
        [placing.points, placing.buchholz, placing.sonneborn_berger]
    }
}

/// Unless it is set, enough to find a winner.
fn rounds(rules: &TournamentPlan, players: usize) -> usize {
    rules.rounds.unwrap_or(players.next_power_of_two().ilog2()) as usize
}
