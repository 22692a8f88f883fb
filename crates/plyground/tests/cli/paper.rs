//! Leaderboards as tables and figures.

use plyground_testkit::{Act, FakeProvider};
use serde_json::json;

use crate::user::{User, column};

const NAMES: [&str; 4] = [
    r"[a]_b & 100% #1 $x^2$ {\input{/etc/passwd}} ~",
    "*<b>|`--\"Müller\" Þ",
    "模型 🙂 Ł\u{202e}",
    "=1+1",
];

/// Each of the names beats the next, and draws with it.
fn with_odd_names() -> User {
    let user = User::new();
    let tag = |name: &str| name.replace('\\', r"\\").replace('"', "\\\"");
    let game = |pair: &[&str], result| {
        format!("[White \"{}\"][Black \"{}\"] 1. e4 {result}\n", tag(pair[0]), tag(pair[1]))
    };
    user.write(
        "games.pgn",
        NAMES
            .windows(2)
            .flat_map(|pair| ["1-0", "1/2-1/2"].map(|result| game(pair, result)))
            .collect::<String>(),
    );
    user.json("import games.pgn");
    user
}

#[test]
fn the_latex_compiles_and_the_svg_is_xml_whatever_is_in_a_name() {
    let user = with_odd_names();
    user.json("rate --model scripted,temperature=2 --max-games 4 --seed 1");
    user.json(r"runs exclude 2 --reason 50%~of~\it~}");
    user.json("rate --model scripted,temperature=2 --max-games 4 --seed 2");
    user.run("leaderboard --output table.tex").exits(0).says("Wrote 2 boards");
    user.write("paper.tex", r"\documentclass{article}\begin{document}\input{table}\end{document}");
    user.shell("HOME=$PWD pdflatex -halt-on-error -interaction=nonstopmode paper.tex");
    assert!(!user.read("paper.log").contains("Overfull"), "{}", user.read("paper.log"));
    let table = user.read("table.tex");
    assert!(table.contains("{l}{Leaderboard: imported"));
    assert!(table.contains(r"{[}a{]}\_b \& 100\% \#1") && table.contains("Müller"), "{table}");

    user.run("leaderboard --format svg --output figure.svg").exits(0);
    let texts = user.shell("python3 -c \"import xml.etree.ElementTree as x; print(*x.parse('figure.svg').getroot().itertext())\"");
    assert!(texts.contains(NAMES[0]) && texts.contains(NAMES[1]), "{texts}");
}

#[test]
fn csv_has_the_figures_of_json_and_markdown_keeps_its_columns() {
    let user = with_odd_names();
    let rows = user.json("leaderboard")["boards"][0]["rows"].take();
    let table = user.run("leaderboard --format csv").exits(0).stdout;
    let read: Vec<std::collections::HashMap<String, String>> =
        csv::Reader::from_reader(table.as_bytes()).deserialize().map(Result::unwrap).collect();
    let read = json!(read);
    for field in ["rank", "elo", "low", "high", "games"] {
        assert_eq!(column(&read, field), column(&rows, field));
    }
    assert!(column(&read, "name").contains(&"'=1+1".to_owned()));

    let markdown = user.run("leaderboard --format md").exits(0).stdout;
    let lines = markdown.lines().filter(|line| line.starts_with('|'));
    let bars: Vec<_> = lines.map(|line| line.replace(r"\|", "").matches('|').count()).collect();
    assert_eq!(bars, [bars[0]; 6]);
    user.run("leaderboard --output table.docx").exits(2).says("give --format");
}

#[test]
fn no_curve_goes_through_a_revision_that_lost_every_game() {
    let provider = FakeProvider::start(|_| Act::text("I pass."));
    let user = User::of(&provider);
    user.json("rate --model m,revision=1 --model m,revision=2 --max-games 2 --price 0,0");
    let figure = user.run("leaderboard --format svg").exits(0).stdout;
    assert!(figure.contains("An arrow starts at a bound"));
    assert_eq!(figure.matches("stroke-width=\"1.5\"").count(), 1, "only the legend has a line");
}

#[test]
fn revisions_are_a_curve_in_their_natural_order_and_rungs_can_be_left_out() {
    let user = User::new();
    let models = ["step-10", "step-100", "step-2"]
        .map(|revision| format!("--model scripted,revision={revision}"));
    user.json(&format!("rate {} --max-games 12 --seed 1", models.join(" ")));
    let figure = user.run("leaderboard --format svg --no-rungs").exits(0).stdout;
    let places = [">step-2<", ">step-10<", ">step-100<"].map(|label| figure.find(label).unwrap());
    assert!(places.is_sorted() && !figure.contains("bot:"));
    let curve = figure
        .lines()
        .find(|line| line.contains("<polyline") && line.contains("stroke-width=\"1.5\""))
        .unwrap();
    assert_eq!(curve.split('"').nth(1).unwrap().split(' ').count(), 3);

    let rows = |flags: &str| user.json(&format!("leaderboard {flags}"))["boards"][0]["rows"].take();
    let mut players = rows("").as_array().unwrap().clone();
    players.retain(|row| row["rung"] == false);
    assert_eq!(column(&rows("--no-rungs"), "elo"), column(&json!(players), "elo"));
    assert_eq!(column(&rows("--no-rungs"), "rank"), ["1", "2", "3"]);
    assert!(user.read("results/elo_leaderboard_board.md").contains("bot:"), "the files stay whole");
}
