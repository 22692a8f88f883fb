use plyground_game::{
    Ending, Entry, Event, Game, GameResult, LuckWeight, Picture, Reply, Screening, Setup, Side,
    StartPosition, ToolCall, legal_moves, pgn, read_move, rules,
};

use crate::{game_from, opening, play};

fn verdict(game: &Game) -> Option<(GameResult, Ending)> {
    game.outcome().map(|outcome| (outcome.result, outcome.ending))
}

fn blunder(game: &mut Game) {
    game.reject(read_move("Ka5", game.position()).unwrap_err());
}

#[test]
fn endings_on_the_board() {
    let drawn = |ending| Some((GameResult::Draw, ending));
    let after = |fen, moves| verdict(&play(game_from(fen), moves));
    assert_eq!(verdict(&opening("f3 e5 g4 Qh4")), Some((GameResult::BlackWins, Ending::Checkmate)));
    assert_eq!(after("7k/8/8/8/8/8/8/K5Q1 w - - 0 1", "Qg6"), drawn(Ending::Stalemate));
    assert_eq!(after("7k/8/8/8/8/8/r7/K6N w - - 0 1", "Kxa2"), drawn(Ending::InsufficientMaterial));
    assert_eq!(after("7k/8/8/8/8/8/8/KR6 w - - 98 80", "Rb2"), None);
    assert_eq!(after("7k/8/8/8/8/8/8/KR6 w - - 98 80", "Rb2 Kg8"), drawn(Ending::FiftyMoves));
    let mate_on_the_hundredth_ply = after("7k/R7/8/8/8/8/8/KR6 w - - 99 80", "Rb8");
    assert_eq!(mate_on_the_hundredth_ply, Some((GameResult::WhiteWins, Ending::Checkmate)));

    let short = Game::new(Setup { max_plies: 2, ..Setup::default() });
    assert_eq!(verdict(&play(short, "e4 e5")), drawn(Ending::MoveLimit));
}

#[test]
fn repetition_draws_only_once_it_has_occurred() {
    let game = opening("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1");
    assert_eq!(verdict(&game), None);
    assert_eq!(verdict(&play(game, "Ng8")), Some((GameResult::Draw, Ending::Repetition)));
    let castling_rights_differ = opening("Nf3 Nf6 Rg1 Ng8 Rh1 Nf6 Rg1 Ng8 Rh1 Nf6");
    assert_eq!(verdict(&castling_rights_differ), None);
}

#[test]
fn the_sixth_invalid_move_in_one_turn_forfeits() {
    let mut game = opening("");
    (0..5).for_each(|_| blunder(&mut game));
    let mut game = play(game, "e4 e5");
    (0..5).for_each(|_| blunder(&mut game));
    assert_eq!(verdict(&game), None);
    blunder(&mut game);
    assert_eq!(verdict(&game), Some((GameResult::BlackWins, Ending::IllegalMove)));
    assert_eq!(game.invalid_moves().white, 11);
}

#[test]
fn limits_on_replies() {
    let replies_to_end = |reply: Reply| {
        let mut game = opening("");
        while game.outcome().is_none() {
            game.hear(reply.clone());
            game.close_tool_round();
        }
        (game.events().len() - 1, verdict(&game).unwrap())
    };
    let call = ToolCall { id: "1".into(), name: "get_board".into(), arguments: "{}".into() };
    let no_move = (GameResult::BlackWins, Ending::NoMove);
    assert_eq!(replies_to_end(Reply::default()), (4, no_move));
    assert_eq!(replies_to_end(Reply { tool_calls: vec![call], ..Reply::default() }), (20, no_move));
    let cut_off = Reply { truncated: true, ..Reply::default() };
    assert_eq!(replies_to_end(cut_off), (4, (GameResult::Open, Ending::Truncated)));
}

#[test]
fn a_draw_offer_stands_until_the_recipient_moves() {
    let mut offered = opening("");
    offered.offer_draw(Side::White);
    assert!(!offered.accept_draw(), "nobody accepts their own offer");

    let mut accepted = play(offered.clone(), "e4");
    assert!(accepted.accept_draw());
    assert_eq!(verdict(&accepted), Some((GameResult::Draw, Ending::Agreement)));
    assert!(!play(offered, "e4 e5 Nf3").accept_draw());
}

#[test]
fn chat_is_capped_in_length_and_rate() {
    let mut game = opening("");
    assert!(game.say(Side::White, &"é".repeat(1000), Screening::Passed));
    let cut = "é".repeat(rules::CHAT_MAX_CHARS);
    assert_eq!(game.events(), [Event::Chat { side: Side::White, text: cut }]);
    let mut game = play(game, "e4");
    assert!(game.say(Side::White, "your move", Screening::Passed));
    assert!(!game.say(Side::White, "hurry up", Screening::Passed));
    assert!(play(game, "e5").say(Side::White, "at last", Screening::Passed));
}

#[test]
fn a_finished_game_stays_finished() {
    let mut game = opening("e4");
    game.resign(game.turn());
    let events = game.events().to_vec();
    let mut game = play(game, "e5");
    game.abandon(Ending::Cancelled, String::new());
    blunder(&mut game);
    assert_eq!(game.events(), events);
    assert_eq!(verdict(&game), Some((GameResult::WhiteWins, Ending::Resignation)));
}

#[test]
fn a_game_replays_from_the_json_of_its_log() {
    let mut game = opening("e4 e5");
    game.hear(Reply { text: "Ka5".into(), ms: 7, input_tokens: Some(3), ..Reply::default() });
    blunder(&mut game);
    game.offer_draw(Side::Black);
    game.resign(game.turn());

    let through_json = game.events().iter().map(|event| {
        let line = serde_json::to_string(&Entry { seq: 1, at: 0, event: event.clone() }).unwrap();
        serde_json::from_str::<Entry>(&line).unwrap().event
    });
    let replayed = Game::replay(Setup::default(), through_json).unwrap();
    assert_eq!(format!("{replayed:?}"), format!("{game:?}"));
    assert!(Game::replay(Setup::default(), game.events()[1..].to_vec()).is_err());
}

#[test]
fn unplayable_start_positions_are_refused() {
    for fen in ["", "nonsense", "8/8/8/8/8/8/8/8 w - - 0 1", "7k/8/6Q1/8/8/8/8/K7 b - - 0 1"] {
        assert!(fen.parse::<StartPosition>().is_err(), "{fen}");
    }
}

#[test]
fn legal_moves_do_not_give_away_a_mate() {
    let moves = legal_moves(opening("f3 e5 g4").position());
    assert!(moves.contains(&"Qh4".to_owned()));
    assert!(!moves.concat().contains(['+', '#']));
}

#[test]
fn pgn_numbers_a_black_start_and_escapes_its_tags() {
    let game = play(game_from("7k/8/8/8/8/8/8/KR6 b - - 0 12"), "Kg8 Rb7 Kf8");
    assert_eq!(
        pgn(&game, &[("White", "a \"b\" \\\n[c]".to_owned())], &[], &[]),
        "[White \"a \\\"b\\\" \\\\ [c]\"]\n[Result \"*\"]\n[SetUp \"1\"]\n\
         [FEN \"7k/8/8/8/8/8/8/KR6 b - - 0 12\"]\n[Termination \"unterminated\"]\n\
         [PlyCount \"3\"]\n\n12... Kg8 13. Rb7 Kf8 *\n\n"
    );
}

#[test]
fn a_picture_is_drawn_the_same_each_time_from_the_movers_side() {
    let picture = Picture::of(&opening("e4"));
    assert_eq!(picture.from, Side::Black);
    assert!(picture.png().starts_with(b"\x89PNG"));
    assert_eq!(picture.png(), picture.png());
    assert_ne!(picture.png(), Picture { from: Side::White, ..picture.clone() }.png());
    assert_ne!(picture.png(), Picture { fen: "8/8/8/8/8/8/8/8".into(), ..picture.clone() }.png());
}

#[test]
fn a_rungs_good_luck_is_given_back_to_the_player() {
    for side in Side::BOTH {
        let mut game = Game::new(Setup {
            luck: Some(LuckWeight { side, per_mille: 500 }),
            ..Setup::default()
        });
        game.note(Event::Luck { side, millionths: 200_000 });
        let for_the_player =
            if side == Side::White { -game.luck_correction() } else { game.luck_correction() };
        assert_eq!(for_the_player, 100_000);
    }
}

#[test]
fn a_held_message_counts_once_and_is_released_in_order() {
    let mut game = Game::new(Setup::default());
    assert!(game.say(Side::White, "one", Screening::Postponed));
    game.release_chat(Screening::Postponed);
    game.release_chat(Screening::Passed);
    assert!(game.say(Side::White, "two", Screening::Postponed) && !game.may_say(Side::White));
    let game = Game::replay(Setup::default(), game.events().to_vec()).unwrap();
    assert_eq!((game.events().len(), game.held_chat()), (3, Some("two")));
}

#[test]
fn a_draw_is_adjudicated_by_the_move_number_and_an_older_log_still_passes() {
    let level_from = |number: u32, adjudication| {
        let fen = format!("r3k3/pppppppp/8/8/8/8/PPPPPPPP/R3K3 w - - 0 {number}").parse().ok();
        let mut game = Game::new(Setup { fen, adjudication, ..Setup::default() });
        for san in "a3 a6 b3 b6 c3 c6 d3 d6 e3 e6 f3 f6 g3 g6 h3 h6 a4 a5 b4 b5".split(' ') {
            let Ok(chosen) = read_move(san, game.position()) else { break };
            game.note(Event::EngineLog { side: game.turn(), lines: Vec::new(), score_cp: Some(0) });
            game.play(chosen, 0);
        }
        game
    };
    let rule = Some(plyground_game::Adjudication { win_cp: 600, draw_cp: 10 });
    assert_eq!([1, 32, 60].map(|number| level_from(number, rule).plies()), [20, 18, 16]);

    let drawn = level_from(60, rule);
    assert_eq!(verdict(&drawn), Some((GameResult::Draw, Ending::Adjudication)));
    for log in [drawn.events(), level_from(60, None).events()] {
        assert_eq!(Game::audit(drawn.setup().clone(), log).unwrap().events(), log);
    }
}
