//! From the stored games to the boards.

use std::collections::{BTreeMap, HashMap};

use plyground_game::{BySide, Ending, EndingClass, Side, TimeControl};
use plyground_llm::Provider;
use plyground_players::PlayerConfig;
use plyground_stats::{Outcome, Results};
use plyground_store::{EntrantId, EntrantRecord, RatedGame, SeatSums, Store, StoreError};

use super::{Board, Contestant};
use crate::{rating::is_an_escape, tally::half_points_of_white};

/// What PGN calls a player whose name is not known. It is not one person.
const NOBODY: &str = "?";

/// Every board that has games, by name and then era. `only` leaves out all other games.
pub async fn load_boards(
    store: &Store,
    only: Option<TimeControl>,
) -> Result<Vec<Board>, StoreError> {
    let mut roster = Roster::new(store.all_entrants().await?);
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

    let mut boards = roster.boards;
    boards.iter_mut().for_each(tell_apart);
    // The stand-in model keeps a board's name only while no real model needs it.
    let real: Vec<_> =
        boards.iter().filter(|board| !is_scripted(board)).map(|board| board.name.clone()).collect();
    for board in boards.iter_mut().filter(|board| is_scripted(board) && real.contains(&board.name))
    {
        board.name += "-scripted";
    }
    boards.sort_by(|a, b| (&a.name, a.era).cmp(&(&b.name, b.era)));
    Ok(boards)
}

/// Every board numbers its players alike: by their keys, in order.
struct Roster {
    contestants: Vec<Contestant>,
    places: HashMap<EntrantId, usize>,
    boards: Vec<Board>,
    /// Whether each board is the stand-in model's.
    scripted: Vec<bool>,
}

impl Roster {
    fn new(mut entrants: Vec<EntrantRecord>) -> Roster {
        entrants.retain(|entrant| entrant.name != NOBODY);
        let newest: BTreeMap<_, _> =
            entrants.iter().map(|entrant| (entrant.contestant.as_str(), entrant)).collect();
        let place: HashMap<_, _> = newest.keys().copied().zip(0..).collect();
        let contestant = |entrant: &&EntrantRecord| {
            let config = serde_json::from_value::<PlayerConfig>(entrant.config.clone()).ok();
            let model = config.as_ref().and_then(PlayerConfig::as_model);
            Contestant {
                name: config.as_ref().map_or_else(|| entrant.name.clone(), PlayerConfig::title),
                key: entrant.contestant.clone(),
                rung_elo: config.as_ref().and_then(PlayerConfig::rung_elo),
                is_model: model.is_some(),
                is_scripted: model
                    .is_some_and(|config| config.model.provider == Provider::Scripted),
                ..Contestant::default()
            }
        };
        Roster {
            contestants: newest.values().map(contestant).collect(),
            places: entrants
                .iter()
                .map(|entrant| (entrant.id, place[entrant.contestant.as_str()]))
                .collect(),
            boards: Vec::new(),
            scripted: Vec::new(),
        }
    }

    fn find(&self, name: &str, era: u32, scripted: bool) -> Option<usize> {
        (0..self.boards.len()).find(|at| {
            (self.boards[*at].name.as_str(), self.boards[*at].era, self.scripted[*at])
                == (name, era, scripted)
        })
    }

    fn contestant<T>(&mut self, seat: &SeatSums<T>) -> Option<&mut Contestant> {
        let (place, opponent) =
            (*self.places.get(&seat.entrant)?, *self.places.get(&seat.opponent)?);
        let scripted = [place, opponent].iter().any(|player| self.contestants[*player].is_scripted);
        let board = self.find(&seat.board, seat.era, scripted).filter(|_| place != opponent)?;
        Some(&mut self.boards[board].contestants[place])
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
            let (name, contestants) = (game.board.to_owned(), self.contestants.clone());
            self.boards.push(Board {
                name,
                era: game.era,
                contestants,
                results: Results::default(),
                escapes: Vec::new(),
            });
            self.scripted.push(scripted);
            self.boards.len() - 1
        });
        let board = &mut self.boards[at];

        let is_forfeit = game.ending.class() == EndingClass::Forfeit;
        let outcome = |half_points, luck| Outcome {
            players: [players.white, players.black],
            half_points,
            luck,
            is_forfeit,
        };
        match half_points_of_white(game.result) {
            Some(half_points) => board.results.add(outcome(half_points, game.luck)),
            // Ranked games start with White, so the plies say who was to move.
            None if is_an_escape(game.ending) => {
                board.escapes.push(outcome(2 * (game.plies % 2) as u8, 0))
            }
            None => {}
        }
        for (index, side) in Side::BOTH.into_iter().enumerate() {
            let player = &mut board.contestants[players[side]];
            player.moves += u64::from(game.moves[side]);
            player.ms += game.ms[side];
            player.invalid_moves += u64::from(game.invalid_moves[side]);
            match game.result.winner() {
                _ if !game.ending.is_scored() => player.unscored += 1,
                None => player.scores[index].draws += 1,
                Some(winner) if winner == side => player.scores[index].wins += 1,
                Some(_) => {
                    player.scores[index].losses += 1;
                    player.forfeits += u32::from(is_forfeit);
                }
            }
        }
    }
}

fn is_scripted(board: &Board) -> bool {
    board.contestants.iter().any(|player| player.is_scripted && player.has_games())
}

/// Two builds or limits of one engine are two contestants with one name.
fn tell_apart(board: &mut Board) {
    let mut uses: HashMap<String, u32> = HashMap::new();
    for player in board.contestants.iter().filter(|player| player.has_games()) {
        *uses.entry(player.name.clone()).or_default() += 1;
    }
    for player in board.contestants.iter_mut().filter(|player| uses.get(&player.name) > Some(&1)) {
        player.name = format!("{} ({})", player.name, player.key);
    }
}
