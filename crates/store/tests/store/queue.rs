use std::{collections::HashSet, time::Duration};

use futures_util::future::join_all;
use plyground_store::{Amendment, EntrantId, Location, Store};
use plyground_testkit::fresh_postgres_url;

use crate::{Fixture, LONG_LEASE};

const ALL_KNOWN: Option<EntrantId> = Some(EntrantId(i64::MAX));

on_both_databases!(
    racing_workers_take_each_game_and_make_each_change_once,
    a_game_waits_out_every_kind_of_hold
);

async fn racing_workers_take_each_game_and_make_each_change_once(location: Location) {
    let Fixture { run, .. } = Fixture::new(&location, 20).await;
    let worker = async |_| {
        let store = Store::open(&location).await.unwrap();
        let (owner, mut taken) = (store.register(LONG_LEASE).await.unwrap(), Vec::new());
        while let Some(leased) = store.claim_next(owner, run, &[], ALL_KNOWN).await.unwrap() {
            taken.push(leased.lease.game);
        }
        (
            taken,
            [
                store.amend(run, 0, Amendment::default()).await.unwrap(),
                store.claim_chore("sweep", 7).await.unwrap(),
            ],
        )
    };
    let (taken, firsts): (Vec<_>, Vec<_>) = join_all((0..4).map(worker)).await.into_iter().unzip();
    assert_eq!(
        [taken.concat().len(), taken.concat().iter().collect::<HashSet<_>>().len()],
        [20; 2]
    );
    assert_eq!([0, 1].map(|at| firsts.iter().filter(|first| first[at]).count()), [1, 1]);
}

async fn a_game_waits_out_every_kind_of_hold(location: Location) {
    let Fixture { store, owner, run, .. } = Fixture::new(&location, 1).await;
    let bob = store.entrants(run).await.unwrap()[1].id;
    let claim = async |avoided| store.claim_next(owner, run, avoided, ALL_KNOWN).await.unwrap();
    assert!(claim(std::slice::from_ref(&bob)).await.is_none());
    store.set_halt(Some("no")).await.unwrap();
    assert!(claim(&[]).await.is_none());
    store.set_halt(None).await.unwrap();

    store.defer_game(claim(&[]).await.unwrap().lease, LONG_LEASE).await.unwrap();
    store.release_all_but(owner, Vec::new()).await.unwrap();
    assert!(claim(&[]).await.is_none());
    store.wake_run(run).await.unwrap();
    assert!(claim(&[]).await.is_some() && claim(&[]).await.is_none());
    store.release_all_but(owner, Vec::new()).await.unwrap();

    for wait in [LONG_LEASE, Duration::ZERO] {
        store.cool_down(bob, "429", wait).await.unwrap();
        store.end_cooldown(bob).await.unwrap();
        assert!(claim(&[]).await.is_none(), "nothing cuts a cooldown short");
    }
    let worth = async |patience| store.backlog(run, &[], patience).await.unwrap().worth_waiting_for;
    assert_eq!([worth(2 * LONG_LEASE).await, worth(LONG_LEASE / 2).await], [1, 0]);
}

#[tokio::test]
async fn the_two_schemas_have_not_drifted_apart() {
    let folder = tempfile::tempdir().unwrap();
    let describe =
        async |location| Store::open(&location).await.unwrap().describe_schema().await.unwrap();
    let sqlite = describe(Location::Sqlite(folder.path().join("db"))).await;
    assert!(
        sqlite.contains(&"games.fingerprint bytes 1".to_owned())
            && sqlite.contains(&"open_games".to_owned())
    );
    assert_eq!(sqlite, describe(fresh_postgres_url().parse().unwrap()).await);
}
