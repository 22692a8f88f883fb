use std::time::Duration;

use plyground_arena::records::{
    Crosstable, Leaderboard, RunKind, StoredEntrant, StoredRun, Tally, Veil, load_leaderboards,
    verify,
};
use plyground_game::{BySide, Ending};
use plyground_store::{GameFilter, GameRecord, NewEntrant, NewGame, RunId};
use serde_json::json;

use crate::{Bench, seeded};

async fn lose_one_on_time(bench: &Bench, run: RunId) {
    let store = &bench.store;
    let GameRecord { seats, setup, board, era, .. } =
        store.games(&GameFilter::of_run(run)).await.unwrap().remove(0);
    let players = BySide::from_fn(|side| seats[side].entrant);
    let game = NewGame {
        number: 6,
        players,
        setup,
        seed: 0,
        board,
        era,
        unranked: None,
        round: None,
        person: None,
    };
    let id = store.add_games(run, vec![game]).await.unwrap()[0];
    let owner = store.register(Duration::from_secs(60)).await.unwrap();
    let mut leased = store.seize_game(owner, id).await.unwrap().unwrap();
    leased.game.forfeit(Ending::Time, String::new());
    store.save(&mut leased).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn games_crosstable_and_leaderboard_count_alike() {
    let bench = Bench::new().await;
    let players = ["bot:random", "bot:600"];
    let (run, _) = bench.play(RunKind::Play, seeded(RunKind::Play), &players, 5).await;
    lose_one_on_time(&bench, run).await;
    let games = bench.store.games(&GameFilter::of_run(run)).await.unwrap();
    let summed = Crosstable::load(&bench.store, run).await.unwrap().by_player();
    let leaderboards = load_leaderboards(&bench.store, None).await.unwrap();
    let rows = leaderboards[0].rank(&Default::default()).rows();

    let mut forfeits = 0;
    for entrant in StoredEntrant::of_run(&bench.store, run).await.unwrap() {
        let tally = Tally::of(entrant.id, &games);
        let row = rows.iter().find(|row| row.contestant == entrant.contestant).unwrap();
        assert_eq!(tally.score.games(), 6);
        assert_eq!(
            (summed[&entrant.id].score, summed[&entrant.id].forfeits),
            (tally.score, tally.forfeits)
        );
        assert_eq!(
            (row.wins, row.draws, row.forfeit_rate),
            (tally.score.wins, tally.score.draws, tally.forfeit_rate())
        );
        forfeits += tally.forfeits;
    }
    assert_eq!(forfeits, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn damaged_json_is_named() {
    let bench = Bench::new().await;
    let (run, _) =
        bench.play(RunKind::Play, seeded(RunKind::Play), &["bot:random", "bot:0"], 1).await;
    let first = bench.store.entrants(run).await.unwrap().remove(0);
    let config = json!({"kind": "oracle"});
    let damaged = NewEntrant {
        name: first.name,
        contestant: first.contestant,
        config,
        is_timed: false,
        endpoint: None,
    };
    bench.store.update_entrant(first.id, damaged).await.unwrap();
    let error = load_leaderboards(&bench.store, None).await.unwrap_err().to_string();
    assert!(error.contains("the player 'bot:random': unknown variant `oracle`"), "{error}");

    bench.store.update_plan(run, &json!({})).await.unwrap();
    let error = StoredRun::load(&bench.store, run).await.unwrap_err().to_string();
    assert!(error.contains("the plan of run 1: missing field"), "{error}");
    assert!(StoredRun::all(&bench.store).await.unwrap().is_empty(), "a list goes on without it");
    assert_eq!(verify(&bench.store).await.unwrap().problems.len(), 2);
}

#[test]
fn a_visitor_gets_no_advice_whether_or_not_it_names_a_flag() {
    for advice in ["add credit, or wait for the quota to reset", "raise --budget", "set MY_KEY"] {
        assert_eq!(
            Veil::plain(&format!("m: it failed (HTTP 402); {advice}")),
            "m: it failed (HTTP 402)"
        );
    }
}

#[test]
fn the_stand_ins_leaderboard_holds_the_games_of_its_protocol() {
    assert_eq!(["pgn-scripted", "pgn"].map(Leaderboard::stored_name), ["pgn", "pgn"]);
}
