//! Inputs without end or measure, each refused under a cap on memory and time.

use std::io::Write;

use plyground_testkit::FakeProvider;

use crate::{puzzles::SET, user::User};

/// One whose commands die at 600 MB, or after a minute of a core.
fn capped(user: User) -> User {
    user.under("ulimit -d 600000; ulimit -t 60; exec")
}

/// A few kilobytes that unpack to `start` and then `piece`, again and again, for some 100 GB.
fn bomb(start: &str, piece: &str) -> Vec<u8> {
    let pack = |text: &str| zstd::encode_all(text.as_bytes(), 0).unwrap();
    [pack(start), pack(&piece.repeat((10 << 20) / piece.len())).repeat(10_000)].concat()
}

#[test]
fn a_compressed_file_that_unpacks_without_end_is_refused() {
    let user = capped(User::new());
    let comment = "x".repeat(999) + "\n";
    for (start, piece, cause) in [
        ("{", &*comment, "times its size; if that is right, unpack it first"),
        ("", "x", "a line over the limit"),
        ("", "1. e5 *\n", "of its games are bad"),
    ] {
        user.write("games.pgn.zst", bomb(start, piece));
        let ran = user.run("import games.pgn.zst --json").exits(2);
        assert!(ran.stdout.contains(cause) || ran.stderr.contains(cause), "{cause}");
    }
    let long_row =
        format!("{}{}\n", SET.lines().nth(1).unwrap(), ",".to_owned() + &"x".repeat(9_999));
    for (piece, cause) in [("\n", "1 MiB"), ("a,b\n", "100,000"), (&long_row, "times its size")] {
        user.write("set.csv.zst", bomb(SET, piece));
        user.run("puzzles --model bot:600 --set set.csv.zst").exits(2).says(cause);
    }

    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file("games.pgn", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(&vec![b'\n'; 40 << 20]).unwrap();
    user.write("games.zip", archive.finish().unwrap().into_inner());
    user.run("import games.zip").exits(2).says("times its size");
}

#[test]
fn a_database_whose_records_unpack_without_end_brings_nothing() {
    let provider = FakeProvider::playing();
    let user = capped(User::of(&provider));
    user.json("play --white m --black bot:random --max-plies 2 --db sound.db");
    let endless = bomb("", "x");
    for (column, bytes) in [
        ("event_blocks SET events", endless[..endless.len() / 100].to_vec()),
        ("calls SET response", [&[0; 4], &endless[..endless.len() / 100]].concat()),
    ] {
        user.write("bomb", bytes);
        user.shell(&format!(
            "cp sound.db theirs.db; python3 -c \"import sqlite3; db = sqlite3.connect('theirs.db')
db.execute('UPDATE {column} = ?', [open('bomb', 'rb').read()]); db.commit()\""
        ));
        user.run("import theirs.db").exits(2).says("more than the limit of 160 MiB");
    }
    assert_eq!(user.json("games list")["games"], serde_json::json!([]));
}

#[test]
fn a_template_that_fills_the_memory_is_refused() {
    let user = capped(User::new());
    user.write(
        "mine.toml",
        "turn = '{{ fen }} {{ legal_moves | tojson(indent=200000000) | length }}'",
    );
    user.run("play --white scripted --black bot:random --protocol mine.toml")
        .exits(2)
        .says("256 MiB");
}

#[test]
fn a_program_that_writes_without_end_pauses_its_game() {
    let line = "play --white cmd:yes --black bot:random --protocol fen --patience 0.1";
    capped(User::new()).run(line).exits(1).says("over the limit of 4 MiB");
}

#[test]
fn a_field_or_a_duration_beyond_its_limit_is_refused() {
    let user = capped(User::new());
    for (flag, cause) in [
        (format!("--param {}=1", ["a"; 20_000].join(".")), "nested over 32 deep"),
        (format!("--param a={}{}", "[".repeat(100), "]".repeat(100)), "nested over 32 deep"),
        (format!("--param a={}", "x".repeat(70_000)), "over the limit of 64 KiB"),
        ("--patience 400d".to_owned(), "at most a year"),
    ] {
        user.run(&format!("play --white scripted --black bot:random {flag}")).exits(2).says(cause);
    }
    for flag in ["resume --patience", "worker --lease", "compete --poll-seconds"] {
        user.run(&format!("{flag} 99999999999")).exits(2).says("at most a year");
    }
}
