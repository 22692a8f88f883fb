//! What the benchmarks that play many games share.

use std::{
    path::PathBuf,
    sync::{
        LazyLock,
        atomic::{AtomicU64, Ordering},
    },
    thread,
};

use plyground_engine::{EngineConfig, Limit, Pool, Program, Search};
use plyground_game::Game;
use tokio::runtime::Runtime;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().expect("a runtime starts"));

/// A UCI engine that any thread can ask.
pub(crate) struct Uci(Pool);

impl Uci {
    pub(crate) fn new(path: PathBuf, limit: Limit) -> Uci {
        let _runtime = RUNTIME.enter();
        let config = EngineConfig {
            program: Program::at(path),
            options: Vec::new(),
            limit,
            is_fluent: true,
        };
        Uci(Pool::new(config, cores()))
    }

    /// The engine starts afresh for each `id`, and keeps what it knows within one.
    pub(crate) fn search(&self, id: u64, game: &Game) -> Search {
        RUNTIME.block_on(self.0.search(id as i64, game))
    }
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// The results of jobs `0..jobs`, in order.
pub(crate) fn in_parallel<T: Send>(jobs: u64, job: impl Fn(u64) -> T + Sync) -> Vec<T> {
    let next = AtomicU64::new(0);
    let work = || -> Vec<(u64, T)> {
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|n| *n < jobs)
            .map(|n| (n, job(n)))
            .collect()
    };
    let mut done: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..cores()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("no job panics")).collect()
    });
    done.sort_by_key(|(n, _)| *n);
    done.into_iter().map(|(_, result)| result).collect()
}
