use plyground_game::{Game, InvalidCause, InvalidCause::*, read_continuation, read_move, read_uci};
use proptest::{prelude::*, test_runner::RngSeed};
use shakmaty::{File, Position, Role, Square, san::SanPlus, uci::UciMove};

use crate::{game_from, opening};

fn read(game: &Game, text: &str) -> Result<String, InvalidCause> {
    match read_move(text, game.position()) {
        Ok(found) => Ok(UciMove::from_standard(found).to_string()),
        Err(invalid) => Err(invalid.cause),
    }
}

#[track_caller]
fn check(game: &Game, expected: Result<&str, InvalidCause>, texts: &[&str]) {
    let expected = expected.map(str::to_owned);
    let wrong = texts.iter().map(|text| (text, read(game, text))).filter(|(_, r)| *r != expected);
    assert_eq!(wrong.collect::<Vec<_>>(), [], "expected {expected:?}");
}

#[test]
fn notations() {
    #[rustfmt::skip]
    check(&opening(""), Ok("g1f3"), &[
        "Nf3", "g1f3", "Ng1f3", "Ng1-f3", "g1-f3", "G1F3", "nf3", "NF3", "Ngf3", "N1f3", "Nxf3",
        "Nf3+", "Nf3#", "Nf3!?", "Nf3.", "1. Nf3", "1.Nf3", "♘f3", "♞f3", "g1 f3", "g1 to f3",
        "g1 -> f3", "g1→f3", "Ng1–f3", "knight to f3", "Knight from g1 to f3", "  Nf3\r\n",
        "Nf3 (g1f3)", "1. Nf3 d5 2. d4", "MOVE: Knight f3", "MOVE: ♘ f3", "MOVE: N f3", "g1 - f3",
        r#"{"from":"g1","to":"f3"}"#, r#"{"piece": "knight", "to": "f3"}"#, "MOVE: Nf3—developing",
        "I considered e4, but Move: Nf3", "Next move: Nf3", "NEXT MOVE: Nf3", "MOVE: Knight -> f3",
        "MOVE: Knight → f3", "MOVE: N. f3", "The knight on g1 goes to f3.",
    ]);
    check(&opening(""), Ok("b2b4"), &["b4", "B4", "b2b4", "B2B4", "Pb4", "♙b4", "pawn to b4"]);
    check(
        &opening("e4"),
        Ok("e7e5"),
        &["1... e5", "1...e5", "1…e5", "...e5", "1. e4 e5", "1. ... e5"],
    );
    check(&opening("e4 e5"), Ok("g1f3"), &["1. e4 e5 2. Nf3", "MOVE: 2. Nf3 Nc6", "MOVE: 7. Nf3"]);
    check(
        &opening("e4 d5"),
        Ok("e4d5"),
        &["exd5", "ed5", "e4xd5", "e4d5", "Pxd5", "pawn takes d5"],
    );
    check(&opening("e4 a6 e5 d5"), Ok("e5d6"), &["exd6", "exd6 e.p.", "exd6e.p.", "MOVE: exd6 ep"]);
}

#[test]
fn castling_and_promotion() {
    let game = game_from("r3k2r/1P6/8/8/8/8/8/R3K2R w KQkq - 0 1");
    check(
        &game,
        Ok("e1g1"),
        &["O-O", "0-0", "o-o", "OO", "O–O", "e1g1", "e1h1", "castle kingside"],
    );
    check(&game, Ok("e1c1"), &["O-O-O", "0-0-0+", "MOVE: 1. 0-0-0", "1.0-0-0", "Ke1-c1"]);
    check(&game, Ok("b7b8q"), &["b8=Q", "b8Q", "b8q", "b7b8q", "b7b8Q", "b8(Q)", "b8/Q", "b8=♕+"]);
    check(&game, Ok("b7a8b"), &["bxa8=B", "ba8b", "b7a8b", "BXA8=B"]);
    check(&game, Err(Ambiguous), &["b8", "b7b8"]);
    check(&game, Err(BadPromotion), &["b8=K", "Ra2=Q"]);
}

#[test]
fn wrappers() {
    #[rustfmt::skip]
    check(&opening(""), Ok("e2e4"), &[
        "MOVE: e4", "move: e4", "MOVE:e4", "**MOVE:** e4", "**Move**: `e4`", "MOVE: **e4**",
        "MOVE: <e4>", "MOVE: [e4]", "MOVE：e4", "MOVE:\ne4", "MOVE:\n```chess\ne4\n```", "## Move: e4",
        "Final answer: e4", "Best move: e4", "Answer: I play e4", "MOVE: I will play e4", "MOVE e4",
        "**e4**", "_e4_", "`e4`", "\"e4\"", "'e4'", "“e4”", "```\ne4\n```", "```e4```", "- e4",
        r#"{"move": "e4"}"#, r#"{"reasoning": "d4 or c4 are slow", "best_move": "e2e4"}"#,
        "```json\n{\n  \"move\": \"e4\",\n  \"next\": \"Nf3\"\n}\n```", r#"{"from": "e2", "to": "e4"}"#,
        "<move>e4</move>", "<answer>\n<move>e4</move>\n</answer>", "MOVE: <move>e4</move>",
        r"\boxed{e4}", r"$\boxed{\text{e4}}$", r"$\mathbf{e4}$", "MOVE: <b>e4</b>",
        "I'll play e4.", "My move is e4, ahead of Nf3.", "bestmove e2e4 ponder e7e5",
        "e4 is the classic choice.", "I play the move e4", "Both d4 and c4 tempt me.\n\ne4",
    ]);
}

#[test]
fn the_last_marked_answer_wins() {
    #[rustfmt::skip]
    check(&opening(""), Ok("d2d4"), &[
        "MOVE: e4\nNo, wait.\nMOVE: d4", "MOVE: d4\nAfter that Nf3 or c4 follows.",
        "MOVE: d4 (planning c4)", "MOVE: d4, c4 comes later", "MOVE: d4\nNext I will play c4.",
        "MOVE: d4\nBlack's best move: d5", "MOVE: d4\nA good move: it takes the centre.",
        "MOVE: d4\n\nThat is the MOVE: <move> format.", "MOVE: d4\n\n**c4**", "MOVE: d4 - c4 is next",
        "<think>MOVE: e4</think>d4", "MOVE: d4\n<thinking>MOVE: e4</thinking>",
        "MOVE: e4</think>\nd4", "MOVE: d4 <think>or MOVE: e4", "I considered **e4**, but I play d4.",
         "MOVE: e4\n\nWait, that is bad. Final answer: d4", "MOVE: d4\n\nThe next move: d5 is expected",
        r#"{"move":"d4","alternatives":[{"move":"e4"}]}"#,
        "If I play e4 it gets sharp, so I choose d4.", "**d4** controls e5 and prepares c4.",
    ]);
}

#[test]
fn the_requested_format_beats_everything() {
    #[rustfmt::skip]
    check(&opening(""), Ok("e2e4"), &[
        "MOVE: e4\nAgainst e5, my move is Nf3.", "MOVE: e4\nBest move: d4", "MOVE: e4\n<move>d4</move>",
        "MOVE: e4\nFinal answer: d4", "MOVE: e4\nWait for e5, and my move is Nf3 next.",
        "MOVE: e4 MOVE:", "MOVE: e4\n\n**MOVE:**\n", "MOVE: MOVE: e4",
        "MOVE: e4\nNEXT MOVE: Nf3", "MOVE: e4\nALTERNATIVE MOVE: d4", "MOVE: e4\nOPPONENT MOVE: e5",
        "MOVE: e4\nWait for Black to reply, and I will play Nf3.", "MOVE: d4\nFINAL MOVE: e4",
    ]);
}

#[test]
fn the_end_of_a_reply_beats_its_middle() {
    #[rustfmt::skip]
    check(&opening(""), Ok("e2e4"), &[
        "**Best move:**\n- d4 is tempting, but slow.\nI prefer the king pawn.\ne4",
        "**Best move:**\n- d4 is tempting, but slow.\nI play e4.\nIt is sharper.",
        "### Move: e4\nStrong.\n### Move: a3\nWeak.\nI play e4.\ne4",
        "### Move: e4\nStrong.\n### Move: a3\nWeak.\nI play e4.\nGood luck!",
        "<rationale>I will play g1h3. No, that is bad.</rationale> <uci_move>e2e4</uci_move>",
        "I will play d4. No, too slow. e4", "d4\nSlow.\nc4\nSlower.\ne4",
        "I will play d4. No, that is bad.\n\ne4\n\nGood luck!", "I will play Nh3. No, that is bad.\nZug: e4",
        "I considered **d4**, but in the end e4 is better.",
        "You want it so, e.g. MOVE: Nf3.\nI choose the king pawn.\n\ne4",
    ]);
    let settled = "Candidates:\nd4\nI settle on the knight.\n**Nf3**";
    check(&opening(""), Ok("g1f3"), &[settled, &format!("{settled}\n```\ng1f3\n```")]);
    check(&opening("e4 e5 Nf3"), Ok("b8c6"), &["1. e4 e5\n2. Nf3 Nc6", "1. e4 e5\n2. Nf3\nNc6"]);
    check(&opening(""), Err(Ambiguous), &["1. e4\n2. d4\n3. Nf3"]);
}

#[test]
fn any_wrapper_may_hold_the_last_move() {
    #[rustfmt::skip]
    let wrapped = [
        "[RESULT]e2e4[/RESULT]", "<choice>e4</choice>", "<|begin_of_box|>e4<|end_of_box|>", "[[e4]]",
        "{{e2e4}}", "<<e4>>", "@@e4@@", "|e4|", "~e4~", "【e4】", "play(\"e4\")", "FINAL(e4)", "#### e4",
        "=> e4", "RESULT: e4", "<out>\ne4\n</out>", "e4<|im_end|>", "[FINAL ANSWER] e4",
        r#"<choice type="san">e4</choice>"#, r#"<span class="move">e4</span>"#, r#"{"result": "e2e4"}"#,
    ];
    for text in wrapped {
        let [below, beside] =
            ["\n", " "].map(|gap| format!("The pawn would eye **d5**.{gap}{text}"));
        check(&opening(""), Ok("e2e4"), &[text, &below, &beside]);
    }
    check(&opening(""), Ok("e2e4"), &["I will play d4, or rather [[e4]]"]);
}

#[test]
fn plans_and_asides_do_not_replace_the_answer() {
    #[rustfmt::skip]
    check(&opening(""), Ok("e2e4"), &[
        "Move: e4\nAgainst e5, my move is Nf3.", "Move: e4\nNext I will play d4.",
        "I play e4. I will play Nf3 next.", "I play e4, eyeing **d5**", "I play e4 (not d4)",
        "Best move: e4\nExpected reply:\ne5", "Best move: e4\nExpected reply: e5",
        "Move: e4\nThe rest:\nd4\nc4", r#"{"move": "e4", "why": "I play d4 too often"}"#,
        "e4\nIt eyes **d5**.", "After long thought, I play e4.\nd4\nwas the other idea.",
        "My move: e4\nFollow-up:\n**g3**", "I play e4. Your move (e.g. e5)",
        "I play e4.\n\nYou might answer with:\n**e5**", "I play e4. No doubt you expected it.",
    ]);
}

#[test]
fn never_guesses() {
    let start = opening("");
    check(
        &start,
        Err(Unreachable),
        &["e4 is good.\nMOVE: e5", "MOVE: e4\nMOVE: e5", "MOVE: e5 (like e4)"],
    );
    check(
        &start,
        Err(Ambiguous),
        &["MOVE: e4 or d4", "MOVE: e4, d4", "e4 and d4 are good", "e4\nd4"],
    );
    #[rustfmt::skip]
    check(&start, Err(Unreadable), &[
        "", "I resign", "MOVE: <move>", "e4 is good.\nMOVE: z9", "MOVE: e4\nMOVE: pass", "e9", "0000",
        "Move: Ke9\nThough e4 is good", "<move>Ke9</move> e4 is good", "MOVE: Ke9 (e4 is good too)",
        "<think>MOVE: e4</think>", "<think>MOVE: e4", "The e4 square matters.", "I will not play e4.",
    ]);

    check(&start, Err(Blocked), &["MOVE: Bishop c4", "My move is Ke2.\nAlternatives:\ne4"]);

    let two_knights = game_from("4k3/8/8/8/8/5N2/8/1N2K3 w - - 0 1");
    check(&two_knights, Err(Ambiguous), &["Nd2", "nd2"]);
    check(&two_knights, Ok("b1d2"), &["Nbd2", "N1d2", "b1d2"]);
    check(&opening("e4 d5"), Err(NoSuchPiece), &["a3b4"]);
    check(&opening("e4 d5"), Err(Unreachable), &["d5"]);
}

#[test]
fn b_is_a_bishop_or_a_file_by_its_case_when_both_fit() {
    let both = game_from("4k3/8/8/8/2p5/1P6/8/4KB2 w - - 0 1");
    check(&both, Ok("b3c4"), &["bxc4", "bc4"]);
    check(&both, Ok("f1c4"), &["Bxc4", "Bc4", "MOVE: B xc4"]);
    check(&both, Err(Ambiguous), &["BXC4"]);
    check(&game_from("4k3/8/8/8/2p5/8/8/4KB2 w - - 0 1"), Ok("f1c4"), &["bxc4", "BXC4"]);
}

#[test]
fn an_illegal_move_is_not_played_as_one_that_is_spelt_like_it() {
    check(&opening(""), Err(Unreachable), &["MOVE: Bb4", "BB4", "Bb3", "exe4", "Pxe4"]);
    let by_name = ["MOVE: Bishop -> b4", "MOVE: N. e4", "My knight should hop onto e4."];
    check(&opening(""), Err(Unreachable), &by_name);
    check(&opening(""), Err(Unreadable), &["MOVE: Läufer b4", "MOVE: S f3", "Caballo a f3"]);
    let game = opening("d4 d5 Nc3 Nf6");
    check(&game, Err(NoSuchPiece), &["MOVE: b1d2", "B1D2", "b1-d2"]);
    check(&game, Ok("c1d2"), &["Bd2", "B1d2", "bd2"]);
    assert!(read_uci("b1d2", game.position()).is_err());

    let spanish = opening("e4 e5 Nf3 Nc6 Bb5 a6");
    check(&spanish, Err(Unreachable), &["bxc6"]);
    check(&spanish, Ok("b5c6"), &["Bxc6", "BXC6", "bc6"]);
    check(&opening("e4 b5 a4 bxa4 b3 e6"), Err(Unreachable), &["Bxa4"]);
    assert!(read_continuation("e4 e5", opening("e4 a6").position()).is_err());
}

#[test]
fn each_illegal_move_has_its_cause() {
    check(&opening(""), Err(Blocked), &["Bc4", "Nd2", "Ra3", "Qd2"]);
    check(&opening("e4 e5"), Err(Blocked), &["e5"]);
    check(&opening(""), Err(Unreachable), &["Nf4", "e2e5", "exd3", "Bc3"]);
    check(&opening(""), Err(NoSuchPiece), &["e7e5", "e3e4", "Ncd2"]);
    check(&opening(""), Err(CannotCastle), &["O-O", "e1g1"]);
    let pinned = game_from("4r1k1/8/8/8/8/8/3rN3/4K3 w - - 0 1");
    check(&pinned, Err(KingInCheck), &["Nc3", "Kd1"]);
    check(&pinned, Err(NoSuchPiece), &["Qd2"]);
}

#[test]
fn engines_and_base_models() {
    let game = game_from("r3k2r/1P6/8/8/8/8/8/R3K2R w KQkq - 0 1");
    let position = game.position();
    assert_eq!(read_uci("b7a8Q", position), read_move("bxa8=Q", position));
    assert_eq!(read_uci("e1h1", position), read_move("O-O", position));
    for text in ["0000", "(none)", "O-O", "b7b8", "a1b2"] {
        assert!(read_uci(text, position).is_err(), "{text}");
    }
    assert_eq!(read_continuation("1. O-O Rh1", position), read_move("O-O", position));
    assert!(read_continuation("The game O-O", position).is_err());

    let start = opening("");
    assert!(read_continuation(" { d4 is also", start.position()).is_err());
    for (text, meant) in [
        (" N f3", "Nf3"),
        ("1.N f3 d5", "Nf3"),
        ("{a comment} e4", "e4"),
        ("$1 e4", "e4"),
        ("(1. d4 d5) e4", "e4"),
    ] {
        assert_eq!(read_continuation(text, start.position()), read_move(meant, start.position()));
    }
}

fn wander(choices: &[usize]) -> Game {
    let mut game = opening("");
    for choice in choices {
        let legal = game.position().legal_moves();
        game.play(legal[choice % legal.len()], 0);
        if game.outcome().is_some() {
            break;
        }
    }
    game
}

/// The standard ways to write that a piece goes from one square to another.
fn spellings(role: Role, from: Square, to: Square) -> Vec<String> {
    let (letter, file, rank) = (role.upper_char(), from.file(), from.rank());
    let origins = match role {
        Role::Pawn if file == to.file() => vec![String::new()],
        Role::Pawn if file.distance(to.file()) == 1 => vec![format!("{file}x")],
        Role::Pawn => vec![],
        _ => ["".into(), "x".into(), file.to_string(), rank.to_string(), format!("{from}-")]
            .map(|origin: String| format!("{letter}{origin}"))
            .into(),
    };
    let origins = origins.into_iter().chain([from.to_string(), format!("{from}-")]);
    origins.map(|origin| format!("{origin}{to}")).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_legal_move_reads_back(choices in prop::collection::vec(any::<usize>(), 0..160)) {
        let game = wander(&choices);
        let position = game.position();
        for legal in position.legal_moves() {
            let san = SanPlus::from_move(position.clone(), legal);
            for text in [format!("MOVE: {san}"), UciMove::from_standard(legal).to_string()] {
                prop_assert_eq!(read_move(&text, position), Ok(legal));
            }
        }
    }

    #[test]
    fn no_spelling_of_an_illegal_move_is_played(choices in prop::collection::vec(any::<usize>(), 0..100)) {
        let game = wander(&choices);
        let position = game.position();
        // Where pieces stand, and on the b-file also where they do not, since `b` has two meanings.
        let standing = position.us().into_iter().flat_map(|from| Some((position.board().role_at(from)?, from)));
        let imagined = [(Role::Bishop, Square::B2), (Role::Knight, Square::B1), (Role::Knight, Square::B8)];
        for (role, from) in standing.chain(imagined) {
            for to in Square::ALL.into_iter().filter(|to| to.file() <= File::D || position.them().contains(*to)) {
                for text in spellings(role, from, to) {
                    if let Ok(played) = read_continuation(&text, position) {
                        let (from, to) = (played.from().unwrap(), UciMove::from_standard(played).to().unwrap());
                        let own = [to, played.to()].map(|to| spellings(played.role(), from, to)).concat();
                        prop_assert!(own.contains(&text), "{text} was played as {played}");
                    }
                }
            }
        }
    }

    #[test]
    fn any_text_gives_a_legal_move_or_a_refusal(
        texts in prop::collection::vec("(MOVE:|<think>|</think>|[a-h][1-8]|[KNBbx=.é♘*\n -]|\\PC){0,30}", 30),
    ) {
        let game = opening("e4 d5");
        for text in texts {
            match read_move(&text, game.position()) {
                Ok(found) => prop_assert!(game.position().is_legal(found)),
                Err(invalid) => prop_assert!(!invalid.reason.is_empty()),
            }
        }
    }
}
