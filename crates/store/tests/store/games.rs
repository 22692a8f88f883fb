use std::time::Duration;

use futures_util::{TryStreamExt, future::join_all};
use plyground_game::{Ending, Event, GameResult, PauseCause};
use plyground_store::{GameFilter, GameStatus, Location, RunStatus, StoreError};

use crate::{Fixture, LONG_LEASE, play};

on_both_databases!(
    the_log_and_its_summary_move_together,
    a_living_owner_keeps_its_run,
    an_expired_lease_frees_the_run,
    a_former_owner_can_write_nothing,
    filters_narrow_the_list,
    a_stream_crosses_pages_and_keeps_to_a_limit,
    every_sum_of_results_goes_by_the_same_fates,
    anchors_that_are_set_at_once_all_stay,
);

async fn the_log_and_its_summary_move_together(location: Location) {
    let fixture = Fixture::new(&location, 1).await;
    let (store, id) = (&fixture.store, fixture.games[0]);
    let mut leased = fixture.claim(0).await;
    play(&mut leased.game, "f3 e5");
    store.save(&mut leased).await.unwrap();
    leased.game.note(Event::Paused { cause: PauseCause::Provider, reason: "down\0".into() });
    store.save(&mut leased).await.unwrap();
    let paused = store.game(id).await.unwrap().unwrap();
    assert_eq!((paused.status, paused.plies, paused.seed), (GameStatus::Paused, 2, u64::MAX));
    let before = store.events(id).await.unwrap();

    let mut resumed = fixture.claim(0).await;
    assert_eq!(resumed.game.events(), leased.game.events());
    play(&mut resumed.game, "g4 Qh4");
    store.save(&mut resumed).await.unwrap();
    let over = store.game(id).await.unwrap().unwrap();
    assert_eq!(
        (over.status, over.result, over.ending),
        (GameStatus::Finished, GameResult::BlackWins, Some(Ending::Checkmate))
    );

    let after = store.events(id).await.unwrap();
    assert_eq!(after[..3], before, "packing a finished game keeps its events and their times");
    assert_eq!(after.iter().map(|entry| entry.seq).collect::<Vec<_>>(), [1, 2, 3, 4, 5, 6]);
    assert!(
        store.claim_game(fixture.owner, id).await.unwrap().is_none(),
        "finished stays finished"
    );
}

async fn a_living_owner_keeps_its_run(location: Location) {
    let Fixture { store, run, games, .. } = Fixture::new(&location, 1).await;
    let rival = store.register(LONG_LEASE).await.unwrap();
    assert_eq!(store.run(run).await.unwrap().unwrap().status, RunStatus::Running);
    assert!(!store.claim_run(rival, run).await.unwrap());
    assert!(store.claim_game(rival, games[0]).await.unwrap().is_none());
}

async fn an_expired_lease_frees_the_run(location: Location) {
    let Fixture { store, owner, run, games } = Fixture::new(&location, 1).await;
    store.release_run(owner, run, false).await.unwrap();
    let frozen = store.register(Duration::ZERO).await.unwrap();
    assert!(store.claim_run(frozen, run).await.unwrap());
    assert!(store.claim_game(frozen, games[0]).await.unwrap().is_some());

    assert_eq!(store.game(games[0]).await.unwrap().unwrap().status, GameStatus::Paused);
    assert!(store.claim_run(owner, run).await.unwrap());
    assert!(store.claim_game(owner, games[0]).await.unwrap().is_some());
}

async fn a_former_owner_can_write_nothing(location: Location) {
    let fixture = Fixture::new(&location, 2).await;
    let (store, id) = (&fixture.store, fixture.games[0]);
    let mut stale = fixture.claim(0).await;
    let mut current = store.claim_game(fixture.take_over().await, id).await.unwrap().unwrap();

    play(&mut stale.game, "d4");
    play(&mut current.game, "e4");
    assert!(matches!(store.save(&mut stale).await, Err(StoreError::LeaseLost(_))));
    assert!(store.claim_game(fixture.owner, fixture.games[1]).await.unwrap().is_none());
    store.save(&mut current).await.unwrap();
    let events: Vec<_> =
        store.events(id).await.unwrap().into_iter().map(|entry| entry.event).collect();
    assert_eq!(events, current.game.events());
}

async fn filters_narrow_the_list(location: Location) {
    let fixture = Fixture::new(&location, 3).await;
    let mut second = fixture.claim(1).await;
    second.game.resign(second.game.turn());
    fixture.store.save(&mut second).await.unwrap();

    let numbers = async |filter: GameFilter| -> Vec<u32> {
        fixture.store.games(&filter).await.unwrap().iter().map(|game| game.number).collect()
    };
    let (all, player) = (GameFilter::default, |name: &str| Some(name.to_owned()));
    assert_eq!(numbers(GameFilter { player: player("N_1"), ..all() }).await, [1, 2, 3]);
    assert_eq!(numbers(GameFilter { player: player("B_b"), ..all() }).await, [0; 0]);
    assert_eq!(
        numbers(GameFilter { result: Some(GameResult::Open), player: player("bob"), ..all() })
            .await,
        [1, 3]
    );
    assert_eq!(
        numbers(GameFilter { ending: Some(Ending::Resignation), since: Some(0), ..all() }).await,
        [2]
    );
    assert_eq!(numbers(GameFilter { since: Some(i64::MAX), ..all() }).await, [0; 0]);
    assert_eq!(numbers(GameFilter { limit: Some(2), newest: true, ..all() }).await, [2, 3]);
    assert_eq!(
        numbers(GameFilter { limit: Some(1), after: Some(fixture.games[0]), ..all() }).await,
        [2]
    );
}

async fn a_stream_crosses_pages_and_keeps_to_a_limit(location: Location) {
    let Fixture { store, games, .. } = Fixture::new(&location, 1_001).await;
    let ids = async |filter| -> Vec<_> {
        store.stream_games(filter).map_ok(|game| game.id).try_collect().await.unwrap()
    };
    assert_eq!(ids(GameFilter::default()).await, games);
    assert_eq!(
        ids(GameFilter { limit: Some(2), newest: true, ..GameFilter::default() }).await,
        games[999..]
    );
}

async fn every_sum_of_results_goes_by_the_same_fates(location: Location) {
    let fixture = Fixture::new(&location, 4).await;
    let ends: [fn(&mut plyground_game::Game); 3] = [
        |game| play(game, "f3 e5 g4 Qh4"),
        |game| game.forfeit(Ending::Time, String::new()),
        |game| game.abandon(Ending::Cancelled, String::new()),
    ];
    for (at, end) in ends.into_iter().enumerate() {
        let mut leased = fixture.claim(at).await;
        end(&mut leased.game);
        fixture.store.save(&mut leased).await.unwrap();
    }
    let pair = fixture.store.pair_records(fixture.run).await.unwrap()[0];
    assert_eq!(
        (pair.games, pair.wins.white, pair.wins.black, pair.unscored, pair.open),
        (4, 0, 2, 1, 1)
    );
    let results = fixture.store.run_results(fixture.run).await.unwrap();
    let counts: Vec<_> = results.iter().map(|own| (own.wins, own.losses, own.forfeits)).collect();
    assert_eq!(counts, [(0, 2, 1), (2, 0, 0)]);
}

async fn anchors_that_are_set_at_once_all_stay(location: Location) {
    let Fixture { store, .. } = Fixture::new(&location, 0).await;
    let set =
        |n: u8| store.change_anchors("pgn", move |all| _ = all.insert(n.to_string(), n.into()));
    assert!(join_all((0..20).map(set)).await.iter().all(Result::is_ok));
    assert_eq!(
        [store.anchors("pgn").await.unwrap().len(), store.anchors("tools").await.unwrap().len()],
        [20, 0]
    );
}
