//! One suite, run against SQLite and against a real PostgreSQL.
#![cfg(test)]

/// Runs each async function of a `Location` once on each database.
macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn sqlite() {
                let folder = tempfile::tempdir().unwrap();
                super::$test(plyground_store::Location::Sqlite(folder.path().join("a ?#%/é.db"))).await;
            }

            #[tokio::test]
            async fn postgres() {
                super::$test(plyground_testkit::fresh_postgres_url().parse().unwrap()).await;
            }
        }
    )*};
}

mod catalogue;
mod games;
mod ledger;
mod opening;
mod queue;

use std::time::Duration;

use plyground_game::{BySide, Game, Setup, read_move};
use plyground_store::{
    GameFilter, GameId, LeasedGame, Location, NewEntrant, NewGame, NewRun, Owner, RunId, Store,
};

const LONG_LEASE: Duration = Duration::from_secs(600);

/// A run between "Ann_1" and "Bob", held by `owner`.
struct Fixture {
    store: Store,
    owner: Owner,
    run: RunId,
    games: Vec<GameId>,
}

impl Fixture {
    async fn new(location: &Location, games: u32) -> Fixture {
        let store = Store::open(location).await.unwrap();
        let owner = store.register(LONG_LEASE).await.unwrap();
        let entrant = |name: &str| NewEntrant {
            name: name.into(),
            contestant: name.into(),
            config: name.into(),
            is_timed: true,
            endpoint: Some(name.into()),
        };
        let game = |number| NewGame {
            number,
            players: BySide { white: 0, black: 1 },
            setup: Setup::default(),
            seed: u64::MAX,
            board: "board".into(),
            era: 1,
            round: None,
            person: None,
            unranked: None,
        };
        let entrants = vec![entrant("Ann_1"), entrant("Bob")];
        let run = NewRun {
            command: "play".into(),
            plan: 1.into(),
            entrants,
            games: (1..=games).map(game).collect(),
        };
        let run = store.create_run(owner, run).await.unwrap();
        let games = store
            .games(&GameFilter::of_run(run))
            .await
            .unwrap()
            .iter()
            .map(|game| game.id)
            .collect();
        Fixture { store, owner, run, games }
    }

    async fn claim(&self, index: usize) -> LeasedGame {
        self.store.claim_game(self.owner, self.games[index]).await.unwrap().unwrap()
    }

    /// Lets the first owner's leases lapse, as if it were frozen, and takes its run.
    async fn take_over(&self) -> Owner {
        self.store.deregister(self.owner).await.unwrap();
        let heir = self.store.register(LONG_LEASE).await.unwrap();
        assert!(self.store.claim_run(heir, self.run).await.unwrap());
        heir
    }
}

fn play(game: &mut Game, moves: &str) {
    for text in moves.split_whitespace() {
        game.play(read_move(text, game.position()).unwrap(), 5);
    }
}
