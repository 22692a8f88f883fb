use std::fs;

use crate::user::User;

#[test]
fn each_mistake_gets_one_line_that_names_the_fix() {
    let scripted = "eval --model scripted";
    for (line, expected) in [
        (
            format!("{scripted} --stockfish nowhere"),
            "no Stockfish at 'nowhere'; correct --stockfish",
        ),
        (format!("{scripted} --stockfish ./file"), "not a program"),
        (format!("{scripted} --output-dir file/x"), "cannot write in 'file/x'"),
        (format!("{scripted} --db file"), "file is not a Plyground database"),
        (format!("{scripted} --db file/x"), "cannot open the database file/x"),
        (format!("{scripted} --db mysql://x"), "mysql:// is not supported"),
        (format!("{scripted} --games 0"), "from 1 to"),
        (format!("{scripted} --games 2 --epochs 2"), "cannot be used with"),
        (format!("{scripted} --stockfish-levels 1,21"), "'21' is not a skill level"),
        (format!("{scripted} -T levels=1"), "choose from stockfish_levels"),
        (format!("{scripted} --protocol bord"), "did you mean 'board'?"),
        (format!("{scripted} --price 3"), "like 2.50,10"),
        (format!("{scripted} --budget -1"), "not an amount"),
        (format!("{scripted} --patience soon"), "like 30s"),
        (format!("{scripted} --prompt-file missing"), "cannot read 'missing'"),
        (format!("{scripted} --base-url localhost:8080"), "like http://"),
        (format!("{scripted} --opponent stockfish,elp=1"), "did you mean 'elo'?"),
        (format!("{scripted} --opponent stockfish,nodes=x"), "nodes=x: give a whole number"),
        (format!("{scripted} --opponent stockfish,option.Hsh=1"), "did you mean 'Hash'?"),
        (format!("{scripted} --opponent stockfish,option.Hash=0"), "takes Hash from 1 to"),
        (format!("{scripted} --opponent uci:true"), "is it a UCI engine?"),
        (format!("{scripted} --opponent stockfsh"), "did you mean 'stockfish'?"),
        (format!("{scripted} --opponent bot:clever"), "no such bot"),
        ("eval".into(), "set OPENAI_API_KEY"),
        ("eval --model antropic/claude".into(), "did you mean 'anthropic'?"),
        ("eval --model scripted,persona=pirat".into(), "did you mean 'pirate'?"),
        ("eval --model anthropic/x --protocol completion".into(), "no completions API"),
        (
            "eval --model anthropic/claude-haiku-4-5,effort=high --max-tokens 500".into(),
            "at least 1025",
        ),
        ("play --scripted --fen nonsense".into(), "not a FEN"),
        ("play --scripted --fen 8/8/8/8/8/8/8/8".into(), "cannot arise"),
        ("play --white scripted".into(), "--black"),
        ("games show 9".into(), "no game 9"),
        ("games list --ending mate".into(), "choose from checkmate"),
        ("resume 9".into(), "no run 9"),
        ("export --output results/plyground.sqlite3".into(), "is a database"),
    ] {
        let user = User::new();
        user.write("file", "precious");
        let ran = user.run(&line).exits(2).says(expected);
        assert_eq!(
            (ran.stderr.lines().count(), ran.stdout.as_str()),
            (1, ""),
            "{line}: {}",
            ran.stderr
        );
        assert_eq!(fs::read_to_string(user.path("file")).unwrap(), "precious");
        assert_eq!(user.json("status")["runs"].as_array().unwrap().len(), 0, "{line}");
    }
}

#[test]
fn settings_come_from_flags_then_the_environment_then_dotenv() {
    let user = User::new();
    user.write(".env", "\u{feff}export PLYGROUND_DB = \"dotenv.db\"\r\n");
    user.json("status");
    let user = user.with("PLYGROUND_DB", "variable.db");
    user.json("status");
    user.json("status --db flag.db");
    assert_eq!(user.files_in("."), [".env", "dotenv.db", "flag.db", "variable.db"]);

    user.write("plyground.toml", "[budgets]\ndaily = 5\n");
    user.run("status").exits(2).says("plyground.toml, line 2: unknown field `daily`");
}

#[test]
fn doctor_reports_and_creates_nothing() {
    let user = User::new().with("GEMINI_API_KEY", "sk-hidden");
    let ran =
        user.run("doctor").exits(0).prints("ok stockfish Stockfish").prints("set: GEMINI_API_KEY");
    assert!(!ran.stdout.contains("sk-hidden") && user.files_in(".").is_empty());
    user.run("doctor --stockfish nowhere").exits(1).prints("FAIL stockfish");
}
