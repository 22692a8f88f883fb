//! A researcher's own protocol, from its file to its leaderboard.

use plyground_testkit::{Act, Call, FakeProvider, Says, play_on};
use serde_json::{Value, json};

use crate::user::{User, column, events};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const FINE_TUNED: &str = "turn = 'FEN: {{ fen }}'\nanswer = '<uci_move>(.*?)</uci_move>'\n";
const PLAY: &str = "play --white m --black bot:random --seed 1 --protocol mine.toml";

/// Plays legal moves, in tags if its prompt does not ask for `MOVE:`.
pub(crate) fn in_tags(call: &Call) -> Act {
    let says = play_on(call);
    match says.text.split_once("MOVE: ").filter(|_| !call.mentions("MOVE:")) {
        Some((_, chosen)) => {
            Act::Say(Says { text: format!("<uci_move>{chosen}</uci_move>"), ..says })
        }
        None => Act::Say(says),
    }
}

fn sent(provider: &FakeProvider) -> Vec<Value> {
    provider.calls().iter().map(|call| call.json()["messages"].take()).collect()
}

#[test]
fn a_model_is_sent_what_the_file_says_and_nothing_else() {
    let cut_off = Act::Say(Says { text: "Hmm".into(), truncated: true, ..Says::default() });
    let replies = [
        "MOVE: e4",
        "<uci_move>e2e5</uci_move>",
        "<uci_move>a2a3</uci_move> or <uci_move>d2d4</uci_move> e4",
    ];
    let provider =
        FakeProvider::scripted([cut_off].into_iter().chain(replies.map(Act::text)).collect());
    let user = User::of(&provider);
    user.write("mine.toml", FINE_TUNED);
    let game = user.game(&format!("{PLAY} --max-plies 1"));
    assert_eq!(
        sent(&provider),
        vec![json!([{"role": "user", "content": format!("FEN: {START}")}]); 4]
    );
    assert_eq!(column(&events(&game, "invalid_move"), "cause"), ["unreadable", "unreachable"]);
    assert_eq!(column(&events(&game, "move"), "uci"), ["d2d4"]);
}

#[test]
fn no_wire_sends_a_system_prompt_that_the_file_does_not_have() {
    for (name, model) in
        [("openai", "gpt-5.5"), ("anthropic", "claude-sonnet-5"), ("gemini", "gemini-3.5-flash")]
    {
        let provider = FakeProvider::start(in_tags);
        let user = User::new();
        user.write("mine.toml", FINE_TUNED);
        let place = format!("--provider {name} --base-url {}", provider.url());
        let game = user.game(&format!(
            "play --white {model} --black bot:random --max-plies 1 --protocol mine.toml {place}"
        ));
        let request = provider.calls()[0].json();
        assert_eq!(game["plies"], 1);
        assert!(
            ["system", "instructions", "systemInstruction"]
                .iter()
                .all(|field| request.get(field).is_none()),
            "{request}"
        );
    }
}

#[test]
fn history_and_the_reply_to_an_invalid_move_are_the_files() {
    let provider = FakeProvider::scripted(["e5", "e4", "Ke2"].map(Act::text).into());
    let user = User::of(&provider);
    user.write("mine.toml", "system = 'Be {{ side.lower() }}.'\nturn = 'Move {{ move_number }}'\ninvalid = '{{ reason[:2] }}?'\nhistory = true");
    user.json(&format!("{PLAY} --max-plies 3"));
    assert_eq!(
        column(&sent(&provider)[2], "content"),
        ["Be white.", "Move 1", "e5", "e5?", "e4", "Move 2"]
    );
}

#[test]
fn with_no_history_a_position_in_the_system_prompt_is_the_current_one() {
    let provider = FakeProvider::playing();
    let user = User::of(&provider);
    user.write("mine.toml", "system = 'FEN: {{ fen }}'\nturn = 'Go.'");
    let game = user.game(&format!("{PLAY} --max-plies 5"));
    let numbers: Vec<_> =
        sent(&provider).iter().map(|messages| column(messages, "content")[0].pop()).collect();
    assert_eq!(
        (numbers, &game["invalid_moves"]["white"]),
        (vec![Some('1'), Some('2'), Some('3')], &json!(0))
    );
}

#[test]
fn a_bad_file_is_refused_with_its_line_before_any_call() {
    let provider = FakeProvider::playing();
    let user = User::of(&provider);
    user.write("secret.txt", "hush");
    let endless =
        "{% for a in range(100000) %}{% for b in range(100000) %}{% endfor %}{% endfor %}";
    let cases = [
        ("system = 'a'\nturn = '''\nFine\n{{ fen }\n'''".to_owned(), "line 4: syntax error"),
        (
            "turn = '''\n\n{% if chess960 and false %}{{ legal_move }}{% endif %}x'''".to_owned(),
            "line 3: there is no variable 'legal_move'; did you mean 'legal_moves'?",
        ),
        ("\nturn = 'FEN: {fen}'".to_owned(), "line 2: {fen} would be sent as it stands"),
        (
            "turn = 'Your move, {{ side }}'".to_owned(),
            "line 1: the model is never told the position",
        ),
        (r#"turn = "{{ fen }} \boxed{}""#.to_owned(), "in single quotes"),
        (r#"answer = "(\S+)""#.to_owned(), "line 1: TOML knows no such escape"),
        ("turn = '{{ fen | shout }}'".to_owned(), "line 1: unknown filter"),
        ("turn = 'a'\ninvalid = '{{ legal_moves[500] }}'".to_owned(), "line 2: undefined value"),
        ("turn = '{{ last_move }}'".to_owned(), "line 1: its text comes out empty"),
        ("turn = 'a'\n\nanswer = '(e4'".to_owned(), "line 3: the pattern is not valid"),
        ("turn = 'a'\nanswer = '<move>.*</move>'".to_owned(), "line 2: the pattern has no group"),
        ("turn = 'a'\nhistroy = true".to_owned(), "line 2: unknown field `histroy`"),
        ("system = 'a'".to_owned(), "missing field `turn`"),
        (
            "turn = 'a'\ncompletion = true\nhistory = true".to_owned(),
            "line 3: a completion has no history",
        ),
        (
            "turn = '{% include \"secret.txt\" %}'".to_owned(),
            "line 1: a template cannot read a file",
        ),
        (format!("turn = '{endless}'"), "line 1: it takes over"),
        ("turn = '{{ fen * 100000 }}'".to_owned(), "line 1: its text is over the limit"),
    ];
    for (file, problem) in cases {
        user.write("mine.toml", file);
        user.run(PLAY).exits(2).says("mine.toml").says(problem);
        user.run("rate --model m,protocol=mine.toml").exits(2).says(problem);
    }
    user.write("mine.toml", FINE_TUNED);
    user.run("rate --model m,protocol=mine.toml,persona=pirate")
        .exits(2)
        .says("put {{ persona }} in its file");
    assert_eq!(provider.call_count(), 0);
}

#[test]
fn a_template_that_fails_only_late_pauses_the_game() {
    let provider = FakeProvider::playing();
    let user = User::of(&provider);
    user.write("mine.toml", "turn = 'FEN: {{ fen }}{{ moves[99] if move_number > 6 else \"\" }}'");
    user.run(PLAY).exits(1).says("line 1: undefined value");
    assert_eq!(column(&user.json("games list")["games"], "status"), ["paused"]);
}

#[test]
fn a_file_has_a_leaderboard_for_what_it_says_however_it_is_saved() {
    let provider = FakeProvider::start(in_tags);
    let user = User::of(&provider);
    let hash = |content: &str| {
        user.write("mine.toml", content);
        user.json("protocols show mine.toml")["name"].take()
    };
    let name = hash("turn = '''\nFEN: {{ fen }}\n.'''\nanswer = '>(.*)<'");
    assert_eq!(
        hash(
            "\u{feff}# Mine\r\nanswer = \">(.*)<\"\r\nhistory = false\r\nturn = '''\r\nFEN: {{ fen }}\r\n.'''\r\n"
        ),
        name
    );
    let other = hash(FINE_TUNED);
    assert_ne!(other, name);

    let rated = user.json("rate --model m,protocol=mine.toml --model m,protocol=fen --model m,protocol=board --max-games 2 --seed 1");
    assert_eq!(column(&rated["games"], "ranked"), ["true"; 6]);
    assert_eq!(
        column(&user.json("leaderboard")["boards"], "name"),
        ["board", "fen", other.as_str().unwrap()]
    );
    let lists_moves =
        |call: &&Call| call.mentions("Legal moves") && !call.mentions("your legal moves");
    assert_eq!(provider.calls().iter().filter(lists_moves).count(), 0, "only board has them");
    for protocol in ["fen", "mine.toml"] {
        user.run(&format!("compare m,protocol=board m,protocol={protocol}"))
            .exits(0)
            .prints("Difference");
    }
}

#[test]
fn a_run_and_a_tournament_go_on_without_the_file() {
    let provider = FakeProvider::start(in_tags);
    let user = User::of(&provider);
    user.write("mine.toml", FINE_TUNED);
    user.json("rate --model m --protocol mine.toml --max-games 1 --max-plies 8");
    user.json("tournament create t --format gauntlet --player m --player bot:random --max-plies 4 --protocol mine.toml --price 0,0");
    user.write("mine.toml", "turn = 'Another: {{ fen }}'");
    user.run("resume 1 --max-games 2 --protocol mine.toml").exits(2).says("--protocol differs");
    std::fs::remove_file(user.path("mine.toml")).unwrap();
    user.json("resume 1 --max-games 2");
    user.json("worker --until-idle --no-analysis");

    let games = user.json("games list")["games"].take();
    assert_eq!(column(&games, "ending"), ["move_limit"; 4]);
    assert!(sent(&provider).iter().all(|messages| column(messages, "role") == ["user"]));
    let name = &column(&games, "board")[0];
    assert!(column(&user.json("protocols list")["protocols"], "name").contains(name));
    assert_eq!(user.run(&format!("protocols show {name}")).stdout, FINE_TUNED);
}

#[test]
fn no_spec_from_the_web_names_a_file() {
    let user = User::new().hosting();
    user.write("plyground.toml", "[site]\nmodels = ['scripted']");
    user.write("mine.toml", FINE_TUNED);
    let server = user.serve("--no-worker");
    let game = |protocol: &str| json!({"white": format!("scripted,protocol={protocol}"), "black": "bot:600"});
    server.owner().post("/api/games", game("mine.toml")).says(400, "choose from");
    server.owner().start_game(game("fen"));
}
