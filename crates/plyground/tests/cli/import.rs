use serde_json::json;

use crate::user::{PLYGROUND, User, column};

const CLEAN: &str = "[Event \"Café\"]\n[White \"Müller\"]\n[Black \"B\"]\n[Result \"1-0\"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O 1-0\n\n";

#[test]
fn a_game_is_the_same_game_however_it_was_saved() {
    let moves =
        |moves: &str| CLEAN.replace("1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O", moves).into_bytes();
    let saved: [Vec<u8>; 9] = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        CLEAN.chars().map(|c| c as u8).collect(),
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        CLEAN.replace("\n\n", "\n").replace('\n', "\r").into(),
        CLEAN.replace('\n', " ").into(),
        CLEAN.replace("[Result \"1-0\"]", "").into(),
        moves("e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 e1g1"),
        moves(
            "1.e4! {a (comment\n[with] 0-1} 1...e5 $1 (1... c5 (1... e6 0-1) 2. Zz9) 2.♘f3 Nc6?! ; rest\n3. Bc4 += Bc5 4. 0-0",
        ),
        moves("\n% an escaped line\n1. e4 e5\n\n2. Nf3 Nc6 3. Bc4 Bc5 4. O-O"),
    ];
    let user = User::new();
    user.write("clean.pgn", CLEAN);
    user.json("import clean.pgn");
    for bytes in saved {
        user.write("other.pgn", &bytes);
        let expected = json!({"imported": 0, "duplicates": 1, "runs": [], "skipped": []});
        assert_eq!(user.json("import other.pgn"), expected, "{}", String::from_utf8_lossy(&bytes));
    }
    user.run("export").exits(0).prints("[Event \"Café\"] [Site \"?\"]").prints("4. O-O 1-0");
}

#[test]
fn a_bad_game_is_named_and_its_neighbours_are_kept() {
    let bad = [
        (CLEAN.replace("Nc6", "Nc5"), "at move 2 on line"),
        (CLEAN.replace("Nc6", "Sc6"), "has 'Sc6', which is no move"),
        (CLEAN.replace("O-O 1-0", ""), "cut short after a move number"),
        (CLEAN.replace("2. Nf3", "1-0\n2. Nf3"), "moves go on after its result"),
        (CLEAN.replace("Nc6", &"(".repeat(1_001)), "nested over 1000 deep"),
        (CLEAN.replace("Nc6", "--"), "null move"),
        (CLEAN.replace("Nc6", "Nc6 {oops"), "comment is never closed"),
        (CLEAN.replace("Nc6", "Nc6 (d6"), "variation is never closed"),
        (CLEAN.replace("O-O 1-0", "O-O 0-1"), "Result tag says 1-0"),
        (CLEAN.replace("[Black", "[Variant \"Atomic\"][Black"), "another variant: Atomic"),
        (CLEAN.replace("[Black", "[FEN \"8/8\"][Black"), "FEN tag is wrong"),
        (
            CLEAN.replace("[Black", "[PlyCount \"40\"][Black").replace("O-O 1-0", "O-O"),
            "cut short after 7 of 40",
        ),
    ];
    let user = User::new();
    user.write(
        "mixed.pgn",
        bad.iter().map(|(game, _)| format!("{game}{CLEAN}")).collect::<String>(),
    );
    let report = user.json("import mixed.pgn");
    assert_eq!(report["imported"], bad.len(), "games that are alike in one file are several games");
    for (at, (_, reason)) in bad.iter().enumerate() {
        let skipped = &report["skipped"][at];
        assert_eq!(json!([skipped["file"], skipped["game"]]), json!(["mixed.pgn", 2 * at + 1]));
        assert!(skipped["reason"].as_str().unwrap().contains(reason), "{skipped}");
    }
    assert_eq!(user.json("import .")["duplicates"], bad.len());

    user.write("notes.txt", "Dear diary");
    user.run("import notes.txt").exits(2).says("no game was found");
    user.run("import missing.pgn").exits(2).says("cannot read 'missing.pgn'");
}

#[test]
fn endings_come_from_the_board_and_an_unclaimed_draw_ends_nothing() {
    let user = User::new();
    let shuffle = "1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8";
    let games = [
        "1. f3 {[%clk 0:02:59.5]} e5 2. g4 Qh4# *",
        &format!("{shuffle} 5. e4 1-0"),
        &format!("{shuffle} ½-½"),
        "[White \"A\"][Black \"B\"][Result \"0-1\"]",
        "[White \"A\"][FEN \"7k/8/8/8/8/8/8/KR6 b - - 0 9\"] 9... Kg7 *",
    ];
    user.write("games.pgn", games.join("\n"));
    user.json("import games.pgn");
    let games = user.json("games list")["games"].clone();
    assert_eq!(
        column(&games, "ending"),
        ["checkmate", "imported", "repetition", "imported", "cancelled"]
    );
    assert_eq!(
        [column(&games, "result"), column(&games, "plies")],
        [["0-1", "1-0", "1/2-1/2", "0-1", "*"], ["4", "9", "8", "0", "1"]]
    );
    user.run("export").exits(0).prints("1. f3 { [%clk 0:02:59.5] } 1... e5").prints("9... Kg7 *");
    user.run("export --output again.pgn").exits(0);
    assert_eq!(user.json("import again.pgn")["duplicates"], 5);
    user.run("status").exits(0).prints("import finished 5/5");
}

#[test]
fn games_with_neither_tags_nor_results_are_told_apart_by_their_numbers() {
    let user = User::new();
    user.write("bare.pgn", "1. c4 c5\n\n1. f3 e5 2. g4 Qh4#\n1.d4 d5 0-1");
    user.run("import bare.pgn").exits(0).says("game 1: its moves end without a result");
    assert_eq!(column(&user.json("games list")["games"], "plies"), ["2", "4", "2"]);
}

#[test]
fn packaging_does_not_change_what_is_counted() {
    let games = [CLEAN, CLEAN, &CLEAN.replace("Nc6", "d6").replace("Bc5", "Be7"), CLEAN];
    let (together, apart) = (User::new(), User::new());
    together.write("games/all.pgn", games.concat());
    games.iter().enumerate().for_each(|(at, game)| apart.write(&format!("games/{at}.pgn"), game));
    for user in [&together, &apart] {
        let expected =
            json!({"imported": 4, "duplicates": 0, "runs": ["1"], "alike": 2, "skipped": []});
        assert_eq!(user.json("import games"), expected);
        user.run("import games")
            .exits(0)
            .prints("Imported 0 games; 4 already there")
            .prints("Alike: 2");
    }
    apart.write("all.pgn", games.concat());
    assert_eq!(apart.json("import all.pgn")["imported"], 0);
}

#[test]
fn archives_and_pipes_are_read_as_people_get_them() {
    let user = User::new();
    let game = |name: &str| CLEAN.replace("Müller", name);
    ["gz", "bz2", "zip", "piped"]
        .iter()
        .for_each(|name| user.write(&format!("{name}.pgn"), game(name)));
    user.write("in/notes.txt", "Dear diary");
    // Several frames, as Lichess's files have.
    let frames =
        [game("zst"), game("zst, again")].map(|game| zstd::encode_all(game.as_bytes(), 0).unwrap());
    user.write("in/a.pgn.zst", frames.concat());
    let pack = "import bz2, gzip, zipfile
gzip.open('in/b.PGN.GZ', 'wb').write(open('gz.pgn', 'rb').read())
bz2.open('in/c.pgn.bz2', 'wb').write(open('bz2.pgn', 'rb').read())
with zipfile.ZipFile('in/d.zip', 'w', zipfile.ZIP_DEFLATED) as archive:
    archive.write('zip.pgn', 'round 1/zip.pgn')
    archive.writestr('__MACOSX/round 1/._zip.pgn', bytes(9))";
    assert!(user.command("python3").args(["-c", pack]).status().unwrap().success());
    user.run("import in").exits(0).prints("Imported 5 games").says("passed over 2 files");

    let pipe = format!("gzip < piped.pgn | {PLYGROUND} import -");
    assert!(user.command("sh").args(["-c", &pipe]).status().unwrap().success());
    let whites = column(&user.json("games list")["games"], "white");
    assert_eq!(whites, ["zst", "zst, again", "gz", "bz2", "zip", "piped"]);

    user.write("cut.pgn.zst", &frames[0][..40]);
    user.run("import cut.pgn.zst").exits(2).says("it cannot be read");
}

#[test]
fn a_termination_tag_makes_a_forfeit_and_is_exported_as_it_came() {
    let tags = ["Time forfeit", "rules infraction", "Müller won by resignation", "Normal"];
    let user = User::new();
    let tagged =
        tags.map(|tag| CLEAN.replace("[Black", &format!("[Termination \"{tag}\"]\n[Black")));
    user.write("games.pgn", tagged.concat());
    user.json("import games.pgn");
    let endings = column(&user.json("games list")["games"], "ending");
    assert_eq!(endings, ["time", "illegal_move", "resignation", "imported"]);
    let rows = user.json("leaderboard")["boards"][0]["rows"].clone();
    assert_eq!(column(&rows, "forfeit_rate"), ["0.0", "0.5"]);
    let exported = user.run("export").exits(0).stdout;
    let kept: Vec<_> = exported.lines().filter(|line| line.starts_with("[Termination ")).collect();
    assert_eq!(kept, tags.map(|tag| format!("[Termination \"{tag}\"]")));
    user.run("verify").exits(0);
}

#[test]
fn a_malformed_tag_costs_the_tag_and_an_illegal_move_the_game() {
    let user = User::new();
    let games = [
        CLEAN.replace("[Black", "[Kind: \"bot\"]\nAge \"3\"]\n[Black"),
        CLEAN.replace("1. e4", "1. Bb4"),
    ];
    user.write("games.pgn", games.concat());
    let report =
        user.run("import games.pgn --json").exits(0).says("dropped 2 malformed tags").json();
    assert_eq!(json!([report["imported"], report["skipped"][0]["game"]]), json!([1, 2]));
    let games = &user.json("games list")["games"];
    assert_eq!([column(games, "white"), column(games, "black")], [["Müller"], ["B"]]);
}
