use std::{collections::HashMap, time::Duration};

use plyground_testkit::{Act, FakeProvider, fresh_postgres_url, play_on, wait_until};
use rustix::process::Signal;

use crate::user::{User, column, events};

const GAMES: usize = 6;
const CONCURRENCY: usize = 3;
const MOVES: usize = 15;

/// Kills the process again and again, each time a little further on, without waiting for it.
fn survives_kills(user: User, provider: &FakeProvider) {
    let eval = format!(
        "eval --model m --opponent bot:random --protocol conversation --games {GAMES} --concurrency {CONCURRENCY} --max-plies {} --seed 3 --price 1,1",
        2 * MOVES
    );
    let mut killed = Vec::new();
    for kill in 0..8 {
        let running = user.start(if kill == 0 { &eval } else { "resume" });
        let calls = provider.call_count() + 2 + kill % 4;
        wait_until("more calls are made", || provider.call_count() >= calls);
        std::thread::sleep(Duration::from_micros(900 * kill as u64));
        running.signal(Signal::KILL);
        wait_until("the run shows as paused", || {
            user.json("status")["runs"][0]["status"] == "paused"
        });
        killed.push(running);
    }
    let result = user.json("resume");
    assert_eq!(column(&result["games"], "plies"), vec![(2 * MOVES).to_string(); GAMES]);
    assert_eq!(
        user.files_in("pgn_output").iter().filter(|name| name.ends_with(".pgn")).count(),
        GAMES
    );

    let mut states: HashMap<String, usize> = HashMap::new();
    for id in column(&result["games"], "id") {
        let game = user.json(&format!("games show {id} --calls"));
        assert_eq!(column(&events(&game, "reply"), "call").len(), MOVES);
        column(&game["calls"], "state")
            .into_iter()
            .for_each(|state| *states.entry(state).or_default() += 1);
    }
    let orphaned = states.remove("orphaned").unwrap_or(0);
    assert_eq!(
        states,
        [("answered".to_owned(), GAMES * MOVES)].into(),
        "no answer was bought twice"
    );
    assert!(
        orphaned <= killed.len() * CONCURRENCY && provider.call_count() <= GAMES * MOVES + orphaned
    );
}

fn unhurried() -> FakeProvider {
    FakeProvider::start(|call| Act::Say(play_on(call)).after(Duration::from_millis(3)))
}

#[test]
fn kill_9_loses_only_the_calls_in_flight_on_sqlite() {
    let provider = unhurried();
    survives_kills(User::of(&provider), &provider);
}

#[test]
fn kill_9_loses_only_the_calls_in_flight_on_postgres() {
    let provider = unhurried();
    survives_kills(User::of(&provider).with("PLYGROUND_DB", &fresh_postgres_url()), &provider);
}

#[test]
fn ctrl_c_saves_and_says_how_to_resume() {
    let provider = FakeProvider::start(|call| match call.number {
        1 => Act::Stall("data: {\"choices\": [{\"delta\": {\"content\": \"Hm\"}}]}\n\n".into()),
        _ => Act::Say(play_on(call)),
    });
    let user = User::of(&provider);
    let running =
        user.start("eval --model m --opponent bot:random --games 2 --max-plies 4 --db my~games.db");
    wait_until("the second call hangs", || provider.call_count() == 2);
    user.run("resume --db my~games.db").exits(1).says("being played by another process");

    running.signal(Signal::INT);
    running.wait().exits(1).says("plyground resume").says("--db 'my games.db'");
    assert_eq!(
        column(&user.json("games list --db my~games.db")["games"], "status"),
        ["paused", "queued"]
    );
    let game = user.json("games show 1 --calls --db my~games.db");
    assert_eq!(game["plies"], 2);
    assert_eq!(column(&game["calls"], "state"), ["answered", "interrupted"]);
    assert!(column(&game["calls"], "response")[1].contains("Hm"), "what had come is kept");

    assert_eq!(user.json("resume --db my~games.db")["draws"], 2);
    assert_eq!(provider.calls()[1].body, provider.calls()[2].body, "it goes on where it stopped");
}
