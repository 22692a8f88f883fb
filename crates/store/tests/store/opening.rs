use std::fs;

use futures_util::future::join_all;
use plyground_store::{Location, Store, StoreError};
use sqlx::{AnyConnection, Connection};

on_both_databases!(
    many_may_create_it_at_once,
    a_newer_format_is_refused,
    another_programs_database_is_refused
);

async fn run_sql(location: &Location, sql: &'static str) {
    sqlx::any::install_default_drivers();
    let url = match location {
        Location::Postgres(url) => url.to_string(),
        Location::Sqlite(path) => {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            format!(
                "sqlite:{}?mode=rwc",
                path.display()
                    .to_string()
                    .replace('%', "%25")
                    .replace('?', "%3F")
                    .replace('#', "%23")
                    .replace('/', "%2F")
            )
        }
    };
    let mut db = AnyConnection::connect(&url).await.unwrap();
    sqlx::raw_sql(sql).execute(&mut db).await.unwrap();
    db.close().await.unwrap();
}

/// Opens a database that must be refused, and checks that a file is left as it was.
async fn refusal(location: &Location) -> StoreError {
    let bytes =
        || if let Location::Sqlite(path) = location { fs::read(path).unwrap() } else { Vec::new() };
    let before = bytes();
    let error = Store::open(location).await.err().unwrap();
    assert!(bytes() == before);
    assert!(!error.to_string().contains("hunter2"), "{error}");
    error
}

async fn many_may_create_it_at_once(location: Location) {
    for store in join_all((0..6).map(|_| Store::open(&location))).await {
        assert!(store.unwrap().runs().await.unwrap().is_empty());
    }
}

async fn a_newer_format_is_refused(location: Location) {
    Store::open(&location).await.unwrap().close().await;
    run_sql(&location, "UPDATE plyground_format SET version = 99").await;
    assert!(matches!(refusal(&location).await, StoreError::Newer { found: 99, .. }));
}

async fn another_programs_database_is_refused(location: Location) {
    run_sql(&location, "CREATE TABLE games (id BIGINT)").await;
    assert!(matches!(refusal(&location).await, StoreError::NotOurs(_)));
}
