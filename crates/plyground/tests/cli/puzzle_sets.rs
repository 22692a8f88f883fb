//! Files of puzzles: reading them, downloading Lichess's, and rating on them.

use std::{
    fmt::Write as _,
    io::Write,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use plyground_testkit::{Act, FakeProvider, mutants};
use serde_json::Value;

use crate::{
    puzzles::SET,
    user::{User, column},
};

/// A rook takes a pawn. The number of the move tells each puzzle's rating.
fn graded_set(ratings: std::ops::Range<u32>) -> String {
    ratings.fold("PuzzleId,FEN,Moves,Rating\n".to_owned(), |mut rows, rating| {
        writeln!(rows, "p{rating},6k1/5ppp/p7/8/8/8/8/R3K3 b - - 0 {rating},a6a5 a1a5,{rating}")
            .unwrap();
        rows
    })
}

/// It solves half of those rated 1700, at Elo's slope.
fn solver_of_1700() -> FakeProvider {
    FakeProvider::start(|call| {
        let body = String::from_utf8_lossy(&call.body);
        let number = body
            .split(" w - - 0 ")
            .nth(1)
            .unwrap_or("0")
            .split(|c: char| !c.is_ascii_digit())
            .next();
        let rating: f64 = number.unwrap().parse().unwrap();
        let luck = (rating * 0.618_034).fract();
        Act::text(if luck < 1.0 / (1.0 + 10_f64.powf((rating - 1_700.0) / 400.0)) {
            "MOVE: Rxa5"
        } else {
            "MOVE: Ra2"
        })
    })
}

fn outcome(user: &User, file: &str) -> (Value, Vec<String>) {
    let result = user.json(&format!("puzzles --model bot:600 --seed 1 --count 5 --set {file}"));
    (result["set"].clone(), column(&result["games"], "puzzle"))
}

#[test]
fn a_rated_set_is_played_until_its_precision_and_can_go_on() {
    let provider = solver_of_1700();
    let user = User::of(&provider);
    user.write("set.csv", graded_set(400..3_000));
    let first =
        user.json("puzzles --model m --set set.csv --precision 150 --seed 1 --concurrency 8");
    let ends = |result: &Value| ["low", "high"].map(|end| result[end].as_f64().unwrap());
    let [low, high] = ends(&first);
    assert!(
        first["stopped"] == "precision" && low < 1_700.0 && 1_700.0 < high && high - low <= 301.0,
        "{low} {high}"
    );
    assert!(provider.call_count() < 100, "{}", provider.call_count());
    let alone =
        user.json("puzzles --model m --set set.csv --precision 150 --seed 1 --concurrency 1");
    assert_eq!(column(&alone["games"], "start_fen"), column(&first["games"], "start_fen"));
    let [low, high] = ends(&user.json("resume 1 --precision 100"));
    assert!(low < 1_700.0 && 1_700.0 < high && high - low <= 201.0, "{low} {high}");
}

#[test]
fn a_player_beyond_the_set_gets_a_bound_and_costs_little() {
    let provider = solver_of_1700();
    let user = User::of(&provider);
    user.write("set.csv", graded_set(400..1_200));
    assert_eq!(user.json("puzzles --model m --set set.csv --seed 1")["stopped"], "bound");
    assert!(provider.call_count() < 150, "{}", provider.call_count());
}

#[test]
fn a_file_gives_the_same_puzzles_however_it_was_saved() {
    let user = User::new();
    user.write("set.csv", SET);
    let clean = outcome(&user, "set.csv");
    let each_row =
        |change: &dyn Fn(&str) -> String| SET.lines().map(change).collect::<Vec<_>>().join("\r\n");
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(SET.as_bytes()).unwrap();
    let frame = |text: &str| {
        [
            &[0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 0],
            &zstd::encode_all(text.as_bytes(), 1).unwrap()[..],
        ]
        .concat()
    };
    let saved: [Vec<u8>; 8] = [
        SET.split_once('\n').unwrap().1.into(),
        SET.replace(',', ";").into(),
        format!("\u{feff}My puzzles\n\n{SET}\n,,,\n").into(),
        each_row(&|row| format!("\"a\nnote\",{}", row.rsplit(',').collect::<Vec<_>>().join(",")))
            .into(),
        format!("\u{feff}{}", SET.replace(',', "\t"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        SET.replace("00,80", "00.0, 80 ").into(),
        gzip.finish().unwrap(),
        [frame(&SET[..200]), frame(&SET[200..])].concat(),
    ];
    for (bytes, at) in saved.into_iter().zip(0..) {
        user.write("set.csv", bytes);
        assert_eq!(outcome(&user, "set.csv"), clean, "form {at}");
    }
}

#[test]
fn a_bad_row_is_skipped_and_named_and_a_bad_file_refused() {
    let user = User::new();
    let saved = SET.replace('\n', "\r\n");
    user.write("set.csv", saved.replace("d8f6 d4f6", "d8f6 d4h8").replace(",1200,", ",high,"));
    let ran = user.run("puzzles --model bot:600 --set set.csv --count 5 --json").exits(0);
    let ran = ran
        .says("line 2 (free), because d4h8 is not legal")
        .says("line 4 (rook)")
        .says("has only 3");
    assert_eq!(ran.json()["attempted"], 3);

    let endless =
        zstd::encode_all(&[SET.as_bytes(), &vec![b'x'; 3 << 20]].concat()[..], 1).unwrap();
    let refusals: [(&[u8], _); 5] = [
        (b"\xfd7zXZ\0", "packed with xz; unpack it first"),
        (b"", "no columns FEN and Moves"),
        (b"name,score\na,1\n", "no columns FEN and Moves"),
        (b"FEN,Moves\nnonsense,e2e4 e7e5\n", "no row is usable"),
        (&endless, "over the limit of 1 MiB"),
    ];
    for (bytes, cause) in refusals {
        user.write("bad.csv", bytes);
        user.run("puzzles --model bot:600 --set bad.csv").exits(2).says(cause);
    }
}

#[test]
fn a_few_failures_rank_below_a_rating_that_their_bound_is_above() {
    let provider = solver_of_1700();
    let user = User::of(&provider);
    user.write("set.csv", graded_set(1_000..2_400));
    user.json("puzzles --model m --set set.csv --count 60 --seed 1");
    let weak = FakeProvider::start(|_| Act::text("MOVE: Ra2"));
    let bound = user.json(&format!(
        "puzzles --model weak,base_url={} --set set.csv --count 1 --seed 1",
        weak.url()
    ));
    let rows = user.json("leaderboard")["puzzle_boards"][0]["rows"].take();
    assert_eq!(column(&rows, "name"), ["m", "weak"]);
    assert!(bound["rating"].as_f64() > rows[0]["rating"].as_f64(), "{bound}");
}

#[test]
fn no_damage_to_a_file_does_worse_than_have_it_refused() {
    let user = User::new();
    for bytes in mutants(&[SET]).take(60) {
        user.write("set.csv", &bytes);
        let ran = user.run("puzzles --model bot:random --set set.csv --count 5 --mirror");
        assert!(matches!(ran.code, Some(0 | 2)), "{ran:?}: {}", String::from_utf8_lossy(&bytes));
    }
    assert_eq!(user.json("verify")["problems"], serde_json::json!([]));
}

#[test]
fn the_sample_of_a_large_file_is_kept_until_the_file_changes() {
    let user = User::new();
    let user = user.with("XDG_CACHE_HOME", "cache");
    let large = |rating: &str| {
        format!("{SET}{}", SET.split_once('\n').unwrap().1.repeat(4_000)).replace("2400", rating)
    };
    user.write("set.csv", large("2400"));
    let first = outcome(&user, "set.csv");
    let [kept] = &user.files_in("cache/plyground")[..] else { panic!("one sample is kept") };
    let kept = format!("cache/plyground/{kept}");
    user.write(&kept, user.read(&kept).replace("three", "kept!"));
    assert!(outcome(&user, "set.csv").1.concat().contains("kept!"));
    user.write("set.csv", large("999"));
    let changed = outcome(&user, "set.csv");
    assert!(changed.0 != first.0 && !changed.1.concat().contains("kept!"));
}

#[test]
fn lichess_is_downloaded_once_and_only_a_good_copy_is_kept() {
    let requests = Arc::new(AtomicUsize::new(0));
    let count = requests.clone();
    let host = FakeProvider::start(move |_| match count.fetch_add(1, Ordering::SeqCst) {
        0 => Act::status(404, ""),
        1 => Act::status(200, "<html>Sign in to this network</html>"),
        _ => Act::status(200, SET),
    });
    let user =
        User::new().with("XDG_CACHE_HOME", "cache").with("PLYGROUND_PUZZLES_URL", &host.url());
    let line = "puzzles --model bot:600 --set lichess --count 5";
    user.run(&format!("{line} --dry-run")).exits(0).says("would first download");
    user.run(line).exits(1).says("HTTP 404");
    user.run(line).exits(1).says("no file of puzzles");
    assert_eq!(user.files_in("cache/plyground"), [""; 0]);
    user.run(line).exits(0).says("100%");
    assert_eq!(user.json(line)["set"], "lichess");
    assert_eq!(requests.load(Ordering::SeqCst), 3);
}
