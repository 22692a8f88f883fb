use std::collections::HashSet;

use plyground_game::{
    Game, InvalidCause, PgnReader, Setup, StartPosition, Variant, read_move, read_uci, san,
};

fn game_from(fen: &str) -> Game {
    Game::new(Setup {
        fen: Some(StartPosition::read(fen, Variant::Chess960).unwrap()),
        ..Setup::default()
    })
}

#[test]
fn there_are_960_starts_and_each_is_stored_as_one_of_chess960() {
    let starts: Vec<_> = (0..960).map(StartPosition::chess960).collect();
    assert_eq!(starts.iter().cloned().map(String::from).collect::<HashSet<_>>().len(), 960);
    assert_eq!(String::from(starts[518].clone()), plyground_game::fen(&Default::default()));
    for start in starts {
        let stored: StartPosition = serde_json::from_value(serde_json::json!(start)).unwrap();
        assert_eq!((stored.variant(), stored), (Variant::Chess960, start));
    }
}

#[test]
fn castling_is_read_in_every_notation_and_a_kings_step_stays_a_step() {
    let cases = [
        ("4k3/8/8/8/8/8/8/RK5R w HA - 0 1", "O-O 0-0 b1h1 b1g1 Kb1-g1 Kxh1 Kh1", "O-O"),
        ("4k3/8/8/8/8/8/8/RK5R w KQ - 0 1", "O-O-O 0-0-0 b1a1 Kxa1", "O-O-O"),
        ("4k3/8/8/8/8/8/8/RK5R w KQ - 0 1", "b1c1 Kc1", "Kc1"),
        ("4k3/8/8/8/8/8/8/5KR1 w G - 0 1", "O-O f1g1", "O-O"),
        ("4k3/8/8/8/8/8/8/6KR w H - 0 1", "O-O g1h1", "O-O"),
    ];
    for (fen, notations, meant) in cases {
        let game = game_from(fen);
        for notation in notations.split(' ') {
            let read = read_move(&format!("MOVE: {notation}"), game.position());
            assert_eq!(
                read.map(|chosen| san(game.position(), chosen)),
                Ok(meant.to_owned()),
                "{notation} in {fen}"
            );
        }
    }
}

#[test]
fn castling_is_logged_as_the_king_taking_its_rook_and_replays() {
    let mut game = game_from("4k3/8/8/8/8/8/8/RK5R w KQ - 0 1");
    game.play(read_move("O-O-O", game.position()).unwrap(), 0);
    assert_eq!(game.moves()[0].uci.to_string(), "b1a1");
    let replayed = Game::audit(game.setup().clone(), game.events()).unwrap();
    assert_eq!(plyground_game::fen(replayed.position()), "4k3/8/8/8/8/8/8/2KR3R b - - 1 1");
}

#[test]
fn castling_that_is_blocked_says_so() {
    let game = game_from("4k3/8/8/8/8/8/8/RK1N4 w Q - 0 1");
    assert_eq!(read_uci("b1a1", game.position()).unwrap_err().cause, InvalidCause::CannotCastle);
}

#[test]
fn pgn_names_the_variant_in_many_ways() {
    for name in ["Chess960", "chess 960", "Fischerandom", "Fischer Random"] {
        let mut reader = PgnReader::default();
        reader.push_line(&format!(
            "[Variant \"{name}\"][FEN \"4k3/8/8/8/8/8/8/RK5R w HA - 0 1\"] 1. O-O *"
        ));
        let game = reader.finish().remove(0).game.unwrap();
        assert_eq!(game.moves()[0].uci.to_string(), "b1h1", "{name}");
    }
}
