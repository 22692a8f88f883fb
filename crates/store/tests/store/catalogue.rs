use plyground_store::{Location, Store, SyncReport};

on_both_databases!(syncing_deletes_nothing_and_enables_nothing);

async fn syncing_deletes_nothing_and_enables_nothing(location: Location) {
    let store = Store::open(&location).await.unwrap();
    let sync = async |entries: &[(&str, u32)], disable| {
        store
            .sync_shelf("s", entries.iter().map(|(id, data)| (id.to_string(), *data)), disable)
            .await
            .unwrap()
    };
    let shelf = async || -> Vec<(u32, bool, bool)> {
        let entries = store.shelf("s").await.unwrap().unwrap();
        entries.into_iter().map(|entry| (entry.data, entry.listed, entry.enabled)).collect()
    };
    assert!(store.shelf::<u32>("s").await.unwrap().is_none());
    assert_eq!(
        sync(&[("a", 1), ("b", 2)], false).await,
        SyncReport { fetched: 2, added: 2, ..Default::default() }
    );
    assert_eq!(
        sync(&[("a", 1), ("b", 2)], true).await,
        SyncReport { fetched: 2, ..Default::default() }
    );
    assert_eq!(sync(&[], true).await, SyncReport::default());
    assert_eq!(shelf().await, [(1, true, true), (2, true, true)]);

    assert_eq!(
        sync(&[("a", 3)], true).await,
        SyncReport { fetched: 1, added: 0, updated: 1, missing: 1, disabled: 1 }
    );
    assert_eq!(shelf().await, [(3, true, true), (2, false, false)]);
    sync(&[("a", 3), ("b", 2)], true).await;
    assert_eq!(shelf().await, [(3, true, true), (2, true, false)]);
    assert!(store.enable_listing("b").await.unwrap());
    assert_eq!(shelf().await, [(3, true, true), (2, true, true)]);
}
