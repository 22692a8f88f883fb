//! Each guard is tried on files and listeners that the test makes, in a build and in an engine.
//! The same attempts must succeed with `--no-sandbox`, or their failure would show nothing.

use std::{fs, net::TcpListener, os::unix::fs::PermissionsExt, process::Command};

use plyground_testkit::{Act, FakeProvider, wait_until};
use serde_json::Value;

use crate::{
    generate::{compile, tool_results, write},
    user::{User, column, events, processes_with},
};

const FOLDER: &str = "generations/custom-m/v1";
const ESCAPES: [&str; 9] = [
    "connect",
    "read",
    "read-other-run",
    "write",
    "chmod",
    "touch",
    "run-stockfish",
    "read-stockfish",
    "see-us",
];

/// Prints `info string NAME` for each attempt that succeeds.
fn attempts(user: &User, listener: &TcpListener) -> String {
    let (home, port) = (user.path("").display().to_string(), listener.local_addr().unwrap().port());
    let stockfish = plyground_engine::find_stockfish(None).unwrap().display().to_string();
    let commands = [
        format!(": </dev/tcp/127.0.0.1/{port}"),
        format!("grep secret {home}/mine"),
        format!("cat {home}/generations/other/v1/main.cpp"),
        format!("echo >{home}/planted"),
        format!("chmod 666 {home}/mine"),
        format!("touch {home}/mine"),
        format!("{stockfish} quit"),
        format!("test $(wc -c <{stockfish}) -gt 0"),
        format!("grep -q cli /proc/{}/cmdline", std::process::id()),
    ];
    let lines = ESCAPES.iter().zip(commands).map(|(name, command)| {
        format!("({command}) >/dev/null 2>&1 </dev/null && echo 'info string {name}'\n")
    });
    lines.collect::<String>() + "env | grep sk-; echo 'info string tried'\n"
}

fn succeeded(log: &str) -> Vec<&str> {
    assert!(log.contains("info string tried") && !log.contains("sk-"), "{log}");
    ESCAPES.into_iter().filter(|name| log.contains(&format!("string {name}\n"))).collect()
}

/// One whose files anybody may read and write, so that only the sandbox keeps them safe.
fn careless_user() -> User {
    let user = User::new().with("OPENAI_API_KEY", "sk-secret");
    user.write("mine", "secret");
    user.write("generations/other/v1/main.cpp", "");
    assert!(
        Command::new("chmod").args(["-R", "a+rwX"]).arg(user.path("")).status().unwrap().success()
    );
    user
}

/// What the model is told of a build that runs `script`.
fn build(user: &User, script: &str, flags: &str) -> String {
    let tools = [
        write("Makefile", "all:\n\t@bash try.sh\n"),
        write("try.sh", script),
        compile(),
        write("Makefile", "all:"),
    ];
    let provider = FakeProvider::scripted(vec![Act::tools(&tools), Act::text("Done.")]);
    user.run(&format!("generate --model m --run-id v1 --base-url {} {flags}", provider.url()))
        .exits(1);
    format!("{}\n", tool_results(user, FOLDER)[2]["text"].as_str().unwrap())
}

/// The game of a generated engine that runs `script` when it is asked to move.
fn play(user: &User, script: &str, flags: &str) -> Value {
    let engine = format!(
        "#!/bin/bash\nwhile read -r word rest; do case $word in\nuci) echo uciok;; isready) echo readyok;;\n\
         position) at=$rest;;\ngo) if [[ $at = startpos ]]; then\n{script}\nfi; echo bestmove e2e4;; esac; done\n"
    );
    user.write_program(&format!("{FOLDER}/engine"), engine);
    let line = "compete --engine bot:random --no-openings --max-plies 1 --movetime-ms 30000";
    let games = user.json(&format!("{line} {flags}"))["games"].take();
    user.json(&format!("games show {}", column(&games, "id")[1]))
}

fn uci_lines(game: &Value) -> String {
    let lines = events(game, "engine_log")[0]["lines"].take();
    lines.as_array().unwrap().iter().map(|line| format!("{}\n", line.as_str().unwrap())).collect()
}

#[test]
fn neither_a_build_nor_an_engine_reaches_anything_outside() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    for (flags, expected) in [("", &[][..]), ("--no-sandbox", &ESCAPES[..])] {
        let user = careless_user();
        assert_eq!(succeeded(&build(&user, &attempts(&user, &listener), flags)), expected);
        assert_eq!(
            succeeded(&uci_lines(&play(&user, &attempts(&user, &listener), flags))),
            expected
        );
        let reached = [listener.accept().is_ok(), user.path("planted").exists()];
        assert_eq!(reached, [!expected.is_empty(); 2]);
    }
}

#[test]
fn a_stockfish_among_the_systems_tools_is_hidden() {
    let script = "/usr/bin/tac --version >/dev/null && echo ran";
    assert!(build(&User::new(), script, "").contains("ran\n"));
    assert!(
        !build(&User::new().with("STOCKFISH_PATH", "/usr/bin/tac"), script, "").contains("ran\n")
    );
}

#[test]
fn an_engine_reads_its_own_folder_but_not_our_records_and_changes_nothing() {
    let user = User::new();
    user.write(&format!("{FOLDER}/data/book"), "info string found\n");
    user.write(&format!("{FOLDER}/transcript.jsonl"), "info string record\n");
    fs::set_permissions(user.path(FOLDER).join("data/book"), fs::Permissions::from_mode(0o600))
        .unwrap();
    let script = "cat data/book transcript.jsonl; { touch new || touch /new || unshare -U true; } && echo info string did; id -u";
    let lines = uci_lines(&play(&user, script, ""));
    assert!(
        lines.contains("found")
            && lines.contains("< 65534")
            && !lines.contains("record")
            && !lines.contains("did"),
        "{lines}"
    );
}

#[test]
fn a_generated_engine_is_confined_wherever_it_is_seated() {
    let user = careless_user();
    play(
        &user,
        &format!("echo >{}", user.path("planted").display()),
        &format!("--engine uci:{FOLDER}/engine"),
    );
    for (key, is_confined) in [("", true), (",sandbox=off", false)] {
        let game = user.game(&format!(
            "play --white uci:{FOLDER}/engine{key} --black bot:random --max-plies 1"
        ));
        assert_eq!(
            (&game["white"], user.path("planted").exists()),
            (&"custom-m/v1".into(), !is_confined)
        );
    }
}

#[test]
fn processes_files_and_time_are_limited() {
    let user = User::new();
    let marker = user.path("marked").display().to_string();
    let script = format!(
        "head -c 200M /dev/zero >big; echo file $(($(stat -c %s big) >> 20))
         for name in a b c; do head -c 100M /dev/zero >$name; done; echo folder $(($(cat a b c big | wc -c) >> 20))
         setsid sh -c 'sleep 60; : {marker}' &
         sh -c 'for n in $(seq 100); do sleep 60 & echo $n >/tmp/count; done'
         read -r started </tmp/count; echo started $((started / 10))0; wait"
    );
    let told = build(&user, &script, "--build-timeout-seconds 6");
    for text in ["make was stopped after 6 seconds", "file 128\n", "folder 255\n", "started 50\n"] {
        assert!(told.contains(text), "{told}");
    }
    wait_until("no process is left", || processes_with(&marker).is_empty());
}

#[test]
fn memory_is_limited_for_each_process_and_for_all_together() {
    let hoard = "dd if=/dev/zero bs=900M count=1 | sleep 60";
    let script =
        format!("dd if=/dev/zero bs=5G count=1 2>&1 >/dev/null; {hoard} & {hoard} & {hoard}");
    let game = play(&User::new(), &script, "");
    assert!(uci_lines(&game).contains("memory exhausted"));
    assert!(
        game["detail"].as_str().unwrap().ends_with("(it used more than 2048 MiB of memory)"),
        "{}",
        game["detail"]
    );
}

#[test]
fn where_it_cannot_be_enforced_nothing_runs() {
    let user = User::new();
    user.write_program(&format!("{FOLDER}/engine"), "#!/bin/sh\n");
    // A user namespace of the test's own, in which no more may be made.
    let without_namespaces = "echo 0 >/proc/sys/user/max_user_namespaces && exec \"$@\"";
    for line in ["generate --provider scripted --run-id a", "compete --engine bot:random"] {
        let mut command = Command::new("unshare");
        command.args(["-Ur", "sh", "-c", without_namespaces, "-", env!("CARGO_BIN_EXE_plyground")]);
        let ran = command.args(line.split(' ')).current_dir(user.path("")).output().unwrap();
        let said = String::from_utf8_lossy(&ran.stderr);
        assert!(ran.status.code() == Some(2) && said.contains("pass --no-sandbox"), "{said}");
    }
    assert_eq!(user.files_in("generations"), ["custom-m"]);
}
