//! The processes that hold leases, and what happens when one dies.

use std::{
    fs,
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use rustix::{io::Errno, process::Pid};
use sqlx::{AnyConnection, Row, any::AnyRow};

use crate::{Result, Store, ledger};

/// This process, as the holder of runs, games and reservations.
#[derive(Clone, Copy, Debug)]
pub struct Owner {
    pub(crate) id: i64,
    lease: Duration,
}

impl Owner {
    /// One that is not registered, and so holds nothing.
    pub const NOBODY: Owner = Owner { id: 0, lease: Duration::ZERO };
}

impl Store {
    /// Registers this process. What it holds is free for others once `lease` passes without a
    /// [`Store::renew`], or at once if they run on the same machine and see that it is dead.
    pub async fn register(&self, lease: Duration) -> Result<Owner> {
        let owner = Owner { id: (RandomState::new().hash_one(()) >> 1) as i64, lease };
        self.renew(owner).await?;
        Ok(owner)
    }

    /// The heartbeat. It also clears away owners that have died.
    pub async fn renew(&self, owner: Owner) -> Result<()> {
        self.db
            .write_alone(move |db| {
                Box::pin(async move {
                    sqlx::query(
                        "INSERT INTO owners (id, machine, pid, expires_at)
                         VALUES ($1, $2, $3, (SELECT now_ms FROM clock) + $4)
                         ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at",
                    )
                    .bind(owner.id)
                    .bind(machine())
                    .bind(i64::from(std::process::id()))
                    .bind(owner.lease.as_millis() as i64)
                    .execute(&mut *db)
                    .await?;
                    for dead in dead_owners(db).await? {
                        remove(db, dead).await?;
                    }
                    Ok(())
                })
            })
            .await
    }

    /// Whether a game with a clock is being played on this machine, by any process.
    pub async fn is_timing_a_game(&self) -> Result<bool> {
        let select = sqlx::query(
            "SELECT DISTINCT o.machine, o.pid FROM live_owners o
             JOIN games g ON g.owner_id = o.id
             JOIN entrants e ON e.id IN (g.white_id, g.black_id)
             WHERE o.machine = $1 AND e.is_timed = 1",
        );
        let owners = select.bind(machine()).fetch_all(self.db.pool()).await?;
        owners.iter().try_fold(false, |any, owner| Ok(any || is_alive(owner)?))
    }

    /// Gives up all that `owner` holds.
    pub async fn deregister(&self, owner: Owner) -> Result<()> {
        self.db.write_alone(move |db| Box::pin(remove(db, owner.id))).await
    }
}

async fn remove(db: &mut AnyConnection, owner_id: i64) -> Result<()> {
    sqlx::query("DELETE FROM owners WHERE id = $1").bind(owner_id).execute(&mut *db).await?;
    ledger::write_off(db, owner_id, &[]).await
}

async fn dead_owners(db: &mut AnyConnection) -> Result<Vec<i64>> {
    let owners: Vec<(i64, String, i64, i64)> = sqlx::query_as(
        "SELECT id, machine, pid, expires_at - (SELECT now_ms FROM clock) FROM owners",
    )
    .fetch_all(db)
    .await?;
    let dead =
        owners.into_iter().filter(|(_, on, pid, left)| *left <= 0 || is_known_dead(on, *pid));
    Ok(dead.map(|(id, ..)| id).collect())
}

/// Whether a row that is joined to `live_owners` has an owner that still runs.
pub(crate) fn is_alive(row: &AnyRow) -> Result<bool> {
    Ok(match row.try_get::<Option<String>, _>("machine")? {
        Some(machine) => !is_known_dead(&machine, row.try_get("pid")?),
        None => false,
    })
}

/// Whether a process ran on this machine and is gone.
fn is_known_dead(on_machine: &str, pid: i64) -> bool {
    let Some(process) = i32::try_from(pid).ok().and_then(Pid::from_raw) else { return false };
    // A killed process still answers signals until its parent has waited for it.
    let is_zombie = || {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        stat.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with('Z'))
    };
    on_machine == machine()
        && (rustix::process::test_kill_process(process) == Err(Errno::SRCH) || is_zombie())
}

/// Names the space in which our process id means something. Containers may share a host name.
fn machine() -> String {
    let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    let namespace = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    format!("{host} {} {}", boot.trim(), namespace.display())
}
