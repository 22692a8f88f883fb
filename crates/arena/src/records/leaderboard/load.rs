//! From the stored games to the leaderboards.

use std::collections::{BTreeMap, HashMap};

use futures_util::future::BoxFuture;
use plyground_game::{BySide, Ending, EndingClass, Fate, Side, TimeControl};
use plyground_llm::Provider;
use plyground_players::PlayerConfig;
use plyground_stats::{Outcome, Results};
use plyground_store::{EntrantId, EntrantRecord, RatedGame, SeatSums, Store, StoreError};

use super::{Contestant, Leaderboard};
use crate::records::{StoredEntrant, half_points_of_white, is_an_escape};

/// What PGN calls a player whose name is not known. It is not one person.
const NOBODY: &str = "?";

/// Every leaderboard that has games, by name and then era. `only` leaves out all other games.
pub async fn load_leaderboards(
    store: &Store,
    only: Option<TimeControl>,
) -> Result<Vec<Leaderboard>, StoreError> {
    boxed(store, only).await
}

/// Boxed, so that the loop over all games is compiled here, and optimised, whoever awaits it.
fn boxed(
    store: &Store,
    only: Option<TimeControl>,
) -> BoxFuture<'_, Result<Vec<Leaderboard>, StoreError>> {
    Box::pin(load(store, only))
}

async fn load(store: &Store, only: Option<TimeControl>) -> Result<Vec<Leaderboard>, StoreError> {
    let mut roster = Roster::new(store.all_entrants().await?, &store.labels().await?)?;
    store.each_rated_game(only, |game| roster.add(&game)).await?;
    for seat in store.rated_totals(only).await? {
        roster
            .contestant(&seat)
            .into_iter()
            .for_each(|player| player.totals = player.totals + seat.sums);
    }
    for seat in store.rated_accuracies(only).await? {
        if let Some(player) = roster.contestant(&seat) {
            player.accuracies = [0, 1, 2].map(|at| player.accuracies[at] + seat.sums[at]);
        }
    }

    let mut leaderboards = roster.leaderboards;
    leaderboards.iter_mut().for_each(tell_apart);
    // The stand-in model keeps a leaderboard's name only while no real model needs it.
    let real: Vec<_> = leaderboards
        .iter()
        .filter(|leaderboard| !is_scripted(leaderboard))
        .map(|leaderboard| leaderboard.name.clone())
        .collect();
    for leaderboard in leaderboards
        .iter_mut()
        .filter(|leaderboard| is_scripted(leaderboard) && real.contains(&leaderboard.name))
    {
        leaderboard.name += super::OF_THE_STAND_IN;
    }
    leaderboards.sort_by(|a, b| (&a.name, a.era).cmp(&(&b.name, b.era)));
    Ok(leaderboards)
}

/// Sums games into leaderboards. Each numbers its contestants alike: by their keys, in order.
struct Roster {
    contestants: Vec<Contestant>,
    places: HashMap<EntrantId, usize>,
    leaderboards: Vec<Leaderboard>,
    /// Whether each leaderboard is the stand-in model's.
    scripted: Vec<bool>,
}

impl Roster {
    fn new(
        mut entrants: Vec<EntrantRecord>,
        labels: &HashMap<String, String>,
    ) -> Result<Roster, StoreError> {
        entrants.retain(|entrant| entrant.name != NOBODY);
        let newest: BTreeMap<_, _> =
            entrants.iter().map(|entrant| (entrant.contestant.as_str(), entrant)).collect();
        let place: HashMap<_, _> = newest.keys().copied().zip(0..).collect();
        let contestant = |entrant: &&EntrantRecord| {
            let stored = StoredEntrant::decode(entrant)?;
            let model = stored.as_model();
            Ok(Contestant {
                name: stored.title(labels),
                key: entrant.contestant.clone(),
                revision: model.and_then(|config| config.model.options.revision.clone()),
                rung_elo: stored.config.as_ref().and_then(PlayerConfig::rung_elo),
                is_model: model.is_some(),
                is_scripted: model
                    .is_some_and(|config| config.model.provider == Provider::Scripted),
                ..Contestant::default()
            })
        };
        Ok(Roster {
            contestants: newest.values().map(contestant).collect::<Result<_, StoreError>>()?,
            places: entrants
                .iter()
                .map(|entrant| (entrant.id, place[entrant.contestant.as_str()]))
                .collect(),
            leaderboards: Vec::new(),
            scripted: Vec::new(),
        })
    }

    fn find(&self, name: &str, era: u32, scripted: bool) -> Option<usize> {
        (0..self.leaderboards.len()).find(|at| {
            (self.leaderboards[*at].name.as_str(), self.leaderboards[*at].era, self.scripted[*at])
                == (name, era, scripted)
        })
    }

    fn contestant<T>(&mut self, seat: &SeatSums<T>) -> Option<&mut Contestant> {
        let (place, opponent) =
            (*self.places.get(&seat.entrant)?, *self.places.get(&seat.opponent)?);
        let scripted = [place, opponent].iter().any(|player| self.contestants[*player].is_scripted);
        let leaderboard =
            self.find(&seat.board, seat.era, scripted).filter(|_| place != opponent)?;
        Some(&mut self.leaderboards[leaderboard].contestants[place])
    }

    fn add(&mut self, game: &RatedGame<'_>) {
        let Ok(players) =
            BySide::try_from_fn(|side| self.places.get(&game.players[side]).copied().ok_or(()))
        else {
            return;
        };
        let never_began = game.ending == Ending::Cancelled && game.moves == BySide::default();
        if players.white == players.black || never_began {
            return;
        }
        let scripted = Side::BOTH.iter().any(|side| self.contestants[players[*side]].is_scripted);
        let at = self.find(game.board, game.era, scripted).unwrap_or_else(|| {
            self.leaderboards.push(Leaderboard {
                name: game.board.to_owned(),
                era: game.era,
                contestants: self.contestants.clone(),
                results: Results::default(),
                escapes: Vec::new(),
            });
            self.scripted.push(scripted);
            self.leaderboards.len() - 1
        });
        let leaderboard = &mut self.leaderboards[at];

        let is_forfeit = game.ending.class() == EndingClass::Forfeit;
        let outcome = |half_points, luck| Outcome {
            players: [players.white, players.black],
            half_points,
            luck,
            is_forfeit,
        };
        match half_points_of_white(game.result) {
            Some(half_points) => leaderboard.results.add(outcome(half_points, game.luck)),
            None if is_an_escape(game.ending) => {
                leaderboard.escapes.push(outcome(2 * (game.plies % 2) as u8, 0))
            }
            None => {}
        }
        for side in Side::BOTH {
            let player = &mut leaderboard.contestants[players[side]];
            player.moves += u64::from(game.moves[side]);
            player.ms += game.ms[side];
            player.invalid_moves += u64::from(game.invalid_moves[side]);
            player.tallies[side].count(Fate::of(side, game.result, Some(game.ending)), 1);
        }
    }
}

fn is_scripted(leaderboard: &Leaderboard) -> bool {
    leaderboard.contestants.iter().any(|player| player.is_scripted && player.has_games())
}

/// Two builds or limits of one engine are two contestants with one name.
fn tell_apart(leaderboard: &mut Leaderboard) {
    let mut uses: HashMap<String, u32> = HashMap::new();
    for player in leaderboard.contestants.iter().filter(|player| player.has_games()) {
        *uses.entry(player.name.clone()).or_default() += 1;
    }
    for player in
        leaderboard.contestants.iter_mut().filter(|player| uses.get(&player.name) > Some(&1))
    {
        player.name = format!("{} ({})", player.name, player.key);
    }
}
