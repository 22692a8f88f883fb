//! The arena by itself, with bots and the stand-in model on a real SQLite file.
#![cfg(test)]

mod kinds;
mod queue;
mod records;
mod released;

use plyground_arena::{
    catalogue::{Catalogue, Equipped, Sources},
    kinds::{self as run_kinds, RunReport},
    play::{Arena, RunEnd},
    queue::Recruiter,
    records::{Fixture, Plan, RunKind, StoredRun},
};
use plyground_game::{BySide, Setup};
use plyground_players::{ModelDefaults, Resolver};
use plyground_sandbox::Sandbox;
use plyground_store::{Location, RunId, Store};
use tempfile::TempDir;

/// A new database, and this process as a player of games in it.
struct Bench {
    store: Store,
    arena: Arena,
    recruiter: Recruiter,
    _folder: TempDir,
}

impl Bench {
    async fn new() -> Bench {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&Location::Sqlite(folder.path().join("db"))).await.unwrap();
        let sources = Sources {
            openrouter: "http://127.0.0.1:1".parse().unwrap(),
            openrouter_key: None,
            price_table: None,
            prices: Default::default(),
        };
        let resolver = Resolver {
            defaults: ModelDefaults { price: "10,10".parse().ok(), ..ModelDefaults::default() },
            fallback_base_url: None,
            provider_base_urls: Default::default(),
            stockfish: None,
            generations_root: None,
            sandbox: Sandbox::Off,
            has_time_control: false,
            read_text: |_| Err("no file is read".to_owned()),
        };
        let recruiter = Recruiter { catalogue: Catalogue::new(&store, sources), resolver };
        Bench { arena: Arena::join(&store).await.unwrap(), store, recruiter, _folder: folder }
    }

    async fn equip(&self, specs: &[&str]) -> Vec<Equipped> {
        let mut players = Vec::new();
        for spec in specs {
            let player = self.recruiter.resolver.resolve(&spec.parse().unwrap()).unwrap();
            players.push(self.recruiter.catalogue.equipped(player).await.unwrap());
        }
        players
    }

    /// Plays a run, with so many stored games between its first two players.
    async fn play(
        &self,
        kind: RunKind<'_>,
        plan: Plan,
        specs: &[&str],
        games: usize,
    ) -> (RunId, RunEnd) {
        let cast =
            run_kinds::of(kind).cast(&self.equip(specs).await, &plan, &|_| Ok(None)).unwrap();
        let fixture = |at: usize| Fixture {
            players: BySide { white: at % 2, black: 1 - at % 2 },
            setup: Setup::default(),
        };
        let run = self.arena.create(kind.command(), plan, cast, (0..games).map(fixture).collect());
        let run = run.await.unwrap();
        let id = run.id();
        (id, run.play(tokio::sync::mpsc::unbounded_channel().0, &Default::default()).await.unwrap())
    }

    async fn stored(&self, id: RunId) -> StoredRun {
        StoredRun::load(&self.store, id).await.unwrap().unwrap()
    }

    async fn report(&self, id: RunId) -> RunReport {
        let run = self.stored(id).await;
        run_kinds::of(run.kind()).report(&self.store, &run, None).await.unwrap()
    }
}

fn seeded(kind: RunKind<'_>) -> Plan {
    Plan { seed: 1, ..Plan::new(kind.purpose()) }
}
