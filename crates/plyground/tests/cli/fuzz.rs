//! Mutations of what the parsers read. Streams and UCI lines have theirs beside their code.

use plyground_engine::OpeningsReader;
use plyground_game::{Game, PgnReader, Setup, TimeControl, read_continuation, read_move, read_uci};
use plyground_players::{Offer, ProtocolChoice, Spec};
use plyground_testkit::mutants;
use shakmaty::Position;

use crate::user::User;

fn texts(samples: &[&str]) -> impl Iterator<Item = String> {
    mutants(samples).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

#[test]
fn whatever_is_read_as_a_move_is_legal() {
    let fen = "r3k2r/1P6/8/3pP3/8/2N3N1/8/R3K2R w KQkq d6 0 1".parse().ok();
    let game = Game::new(Setup { fen, ..Setup::default() });
    let samples = [
        "<think>Nge4?</think>\n**MOVE: 12. exd6 e.p.!?**",
        "```json\n{\"move\": \"b7a8q\"}\n```",
        "I play $\\boxed{\\text{0-0-0}}$, then ♘c3-e4+.",
        "<move>bxa8=Q#</move> Final answer: \"Ra1xa8\"",
        "e1h1",
    ];
    for text in texts(&samples) {
        for read in [read_move, read_continuation, read_uci] {
            assert!(
                read(&text, game.position())
                    .map_or(true, |chosen| game.position().is_legal(chosen)),
                "{text:?}"
            );
        }
    }
}

#[test]
fn whatever_is_read_as_pgn_passes_the_referee() {
    let samples = [
        "[White \"A \\\"b\\\"\"]\n[Result \"0-1\"]\n\n1. f3 {[%clk 0:01:01.5]} e5 $2 (1... d5 (1... c5)) 2. g4 ; so\nQh4# 0-1\n",
        "[FEN \"4k3/8/8/8/8/8/P7/4K2R w K - 0 4294967295\"]\n\n1. 0-0 e8d8 *\n",
        "e2e4 e7e5\n4k3/8/8/8/8/8/P7/4K3 w - - 0 1 moves a2a4\n",
    ];
    for text in texts(&samples) {
        let (mut reader, mut openings) = (PgnReader::default(), OpeningsReader::new("book"));
        let mut games: Vec<_> = text.lines().flat_map(|line| reader.push_line(line)).collect();
        games.extend(reader.finish());
        for game in games.into_iter().filter_map(|read| read.game.ok()) {
            assert_eq!(Game::audit(game.setup().clone(), game.events()).err(), None, "{text:?}");
        }
        let refusal = text.lines().try_for_each(|line| openings.push_line(line)).err();
        assert!(refusal.is_none_or(|why| why.starts_with("line ")), "{text:?}");
    }
}

#[test]
fn no_spec_from_a_guest_names_a_path_an_address_or_an_option() {
    let offer = Offer(["scripted", "cmd:sh"].map(|spec| spec.parse().unwrap()).into());
    let samples = [
        "scripted, persona=pirate,effort=low",
        "stockfish,elo=1500,option.Hash=1",
        "uci:./a,b,base_url=http://x",
        "bot:-5",
        "cmd:sh,arg=-c,arg=a,b",
        "clock:60000+500",
    ];
    for text in texts(&samples) {
        let admitted = offer
            .admit(&text)
            .ok()
            .filter(|spec: &Spec| !spec.name().starts_with("bot:"))
            .map(|spec| format!("{spec:?}"));
        let names = |word| admitted.as_ref().is_some_and(|spec| spec.contains(word));
        assert!(
            !["name: \"uci:", "name: \"cmd:", "(\"base_url", "(\"option", "persona\", \"@"]
                .into_iter()
                .any(names),
            "{text:?}"
        );
        assert!(
            text.parse::<TimeControl>().map_or(true, |read| read.to_string().parse() == Ok(read))
        );
    }
}

#[test]
fn a_protocol_file_is_taken_or_refused_with_its_line() {
    let samples = [
        "system = 'You are {{ side }}.'\nturn = \"\"\"\n{{ fen }}\n{% for m in legal_moves[:3] %}{{ m | upper }} {% endfor %}\"\"\"\nanswer = '<m>(.*?)</m>'\n",
        "history = true\nturn = '{{ movetext or fen }} {{ moves[-1:] | join(\", \") * 2 }}'\ninvalid = '{{ reason.split(\" \")[0] }}'\n",
    ];
    for text in texts(&samples) {
        let refusal = ProtocolChoice::read("mine.toml", |_| Ok(text.clone())).err();
        assert!(refusal.is_none_or(|why| why.starts_with("'mine.toml', line ")), "{text:?}");
    }
}

#[test]
fn whatever_is_taken_as_a_field_is_stored_and_read_back() {
    let samples = ["a.b={\"c\": [1e5, {\"d\": null}], \"e.f\": {}}", "stop=[\"\\n\"]", "top_p=0.9"];
    for text in texts(&samples) {
        let (path, value) = text.split_once('=').unwrap_or_default();
        let mut params = plyground_llm::Params::default();
        if params.set(path, value).is_ok() {
            let stored = serde_json::to_string(&params).unwrap();
            assert_eq!(serde_json::from_str(&stored).ok(), Some(params), "{text:?}");
        }
    }
}

#[test]
fn no_damage_to_an_archive_or_a_database_does_worse_than_have_it_refused() {
    let user = User::new();
    user.json("play --scripted --max-plies 6 --db theirs.db");
    user.shell(
        "plyground export --db theirs.db >a.pgn; gzip -k a.pgn; python3 -m zipfile -c a.zip a.pgn",
    );
    let pgn = user.read("a.pgn");
    user.write("a.pgn.zst", zstd::encode_all(pgn.as_bytes(), 0).unwrap());
    for name in ["a.pgn.gz", "a.pgn.zst", "a.zip", "theirs.db"] {
        for bytes in mutants(&[std::fs::read(user.path(name)).unwrap()]).take(25) {
            user.write(&format!("damaged-{name}"), bytes);
            let ran = user.run(&format!("import damaged-{name}"));
            assert!(matches!(ran.code, Some(0..=2)), "{name}: {ran:?}");
        }
    }
    user.run("verify").exits(0);
}
