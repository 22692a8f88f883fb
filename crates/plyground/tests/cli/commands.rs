//! `cmd:` players: programs that read a prompt and write a reply.

use plyground_testkit::wait_until;
use rustix::process::Signal;
use serde_json::json;

use crate::user::{User, column, events, processes_with};

/// It plays the first legal move, unless its folder has a file that says otherwise.
const AGENT: &str = r#"#!/bin/sh
prompt=$(cat)
printf '%s' "$prompt" > last-prompt
echo "$@" > arguments
if [ -e fails ]; then echo 'usage limit reached' >&2; exit 3; fi
if [ -e hangs ]; then sh -c 'sleep 300; :' "$1" & wait; fi
if [ -e floods ]; then yes; fi
sh -c 'sleep 300; :' "$1" &
echo "MOVE: $(echo "$prompt" | sed -n 's/^Legal moves: \([^,]*\).*/\1/p')"
"#;

/// The user, the command of a short game, and a word that only its programs are started with.
fn user_with_an_agent() -> (User, String, String) {
    let user = User::new();
    user.write_program("agent", AGENT);
    user.write("home/empty", "");
    let marker = format!("agent-{}", rand::random::<u64>());
    let eval = format!(
        "eval --model cmd:./agent,arg={marker},arg=--tools=a,b,dir=home --opponent bot:random --games 1 --max-plies 4"
    );
    (user, eval, marker)
}

fn leaves_nothing_running(marker: &str) {
    wait_until("its children are gone", || processes_with(marker).is_empty());
}

#[test]
fn a_program_gets_the_prompt_and_plays_on_a_board_apart() {
    let (user, eval, marker) = user_with_an_agent();
    let game = user.game(&eval);
    assert_eq!(
        [&game["plies"], &game["board"], &game["call_count"]],
        [&json!(4), &json!("board-cmd"), &json!(2)]
    );
    assert_eq!(user.read("home/arguments"), format!("{marker} --tools=a,b\n"));
    let request: serde_json::Value =
        serde_json::from_str(&column(&game["calls"], "request")[1]).unwrap();
    assert_eq!(user.read("home/last-prompt"), column(&request["messages"], "content").join("\n\n"));
    assert_eq!(column(&events(&game, "reply"), "text")[0].matches("MOVE").count(), 1);
    leaves_nothing_running(&marker);

    user.run("rate --model cmd:./agent,dir=home --max-games 2")
        .exits(0)
        .prints("might consult an engine");
    user.run("leaderboard --board board-cmd").exits(0).prints("might consult an engine");
    user.run("runs show 2").exits(0).prints("--model 'cmd:./agent,protocol=board,dir=");
    user.run("play --white cmd:./agent --black bot:random").exits(2).says("takes only text");
    user.run("rate --model cmd:agent~-p").exits(2).says("give each argument as");
}

#[test]
fn a_program_that_fails_hangs_or_floods_pauses_the_game() {
    let (user, eval, marker) = user_with_an_agent();
    let troubles =
        [("fails", "usage limit reached"), ("hangs", "1 s"), ("floods", "over the limit of 4 MiB")];
    for ((file, reason), line) in troubles.into_iter().zip([eval.as_str(), "resume", "resume"]) {
        user.write(&format!("home/{file}"), "");
        user.run(&format!("{line} --patience 0 --idle-timeout-seconds 1")).exits(1).says(reason);
        assert_eq!(column(&user.json("games list")["games"], "status"), ["paused"]);
        leaves_nothing_running(&marker);
        std::fs::remove_file(user.path(&format!("home/{file}"))).unwrap();
    }

    user.write("home/hangs", "");
    let running = user.start("resume --idle-timeout-seconds 100");
    wait_until("it hangs", || processes_with(&marker).len() > 1);
    running.signal(Signal::KILL);
    running.wait();
    leaves_nothing_running(&marker);
    std::fs::remove_file(user.path("home/hangs")).unwrap();
    assert_eq!(user.json("resume")["draws"], 1);
}
