//! A fake provider, a fake engine and a throwaway PostgreSQL and PgBouncer, for tests and benchmarks.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod fuzz;
mod pgbouncer;
mod postgres;
mod provider;

use std::{
    net::TcpListener,
    time::{Duration, Instant},
};

pub use fuzz::mutants;
pub use pgbouncer::PgBouncer;
pub use postgres::{Postgres, fresh_postgres_url, psql};
pub use provider::{Act, Call, FakeProvider, Says, Vendor, Wire, play_on};

/// A shell script that speaks UCI, and misbehaves as its option `Fault` says.
pub const FAKE_ENGINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fake-engine.sh");

/// A loopback port on which nothing listens.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Polls until `is_done`. The bound only keeps a broken test from hanging.
#[track_caller]
pub fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !is_done() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(3));
    }
}
