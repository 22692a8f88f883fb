//! A program in the words of the first release.

use plyground_arena::{
    Anchors, ArenaError, Board, Cast, ENGINES_BOARD, Plan, Purpose, Row, load_boards,
};
use plyground_store::Caps;

use crate::{Bench, RunKind, seeded};

#[tokio::test(flavor = "multi_thread")]
async fn the_first_releases_names_and_errors_still_work() {
    let bench = Bench::new().await;
    bench.play(RunKind::Play, seeded(RunKind::Play), &["bot:random", "bot:600"], 1).await;
    let boards: Vec<Board> = load_boards(&bench.store, None).await.unwrap();
    let rows: Vec<Row> = boards[0].rank(&Anchors::default()).rows();
    assert_eq!((boards[0].name.as_str(), rows.len()), (ENGINES_BOARD, 2));

    let model = (*bench.equip(&["scripted"]).await[0]).clone();
    let cast = Cast::new(vec![model], &Plan::new(Purpose::Match), &|_| Ok(None)).unwrap();
    match cast.check_caps(&Caps { call: "0.000001".parse().ok(), ..Caps::default() }).unwrap_err() {
        ArenaError::Setup(message) => assert!(message.ends_with("lower --max-tokens"), "{message}"),
        ArenaError::Store(error) => panic!("{error}"),
    }
}
