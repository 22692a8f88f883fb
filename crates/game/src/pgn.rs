use std::fmt::Write;

use crate::{Event, Game, GameResult, PlayedMove, Side, Variant, view};

/// The tags that [`pgn`] writes from the game itself.
pub const DERIVED_TAGS: &[&str] = &["Result", "SetUp", "FEN", "Termination", "PlyCount"];
const LINE_WIDTH: usize = 79;
/// Room for a ply and its number, so that a text seldom has to grow.
const BYTES_A_PLY: usize = 8;

/// The moves so far on one line, as in `1. e4 e5 2. Nf3`.
pub fn movetext(game: &Game) -> String {
    let mut text = String::with_capacity(BYTES_A_PLY * game.moves().len());
    each_piece(game, &[], |piece| text.extend([piece, " "]));
    text.pop();
    text
}

/// The game in PGN export format. `roster` is Event, Site, Date, Round, White and Black; the
/// result, start position and ending come from the game, and `more` tags follow them.
/// `notes` has what to write after each ply, such as `$4 { [%eval -3.1] }`, or is empty.
pub fn pgn(
    game: &Game,
    roster: &[(&str, String)],
    more: &[(&str, String)],
    notes: &[String],
) -> String {
    let result = game.outcome().map_or(GameResult::Open, |outcome| outcome.result).to_string();
    let mut own = vec![("Result", result.clone())];
    let names_its_variant = more.iter().any(|(name, _)| name.eq_ignore_ascii_case("Variant"));
    if game.setup().variant() == Variant::Chess960 && !names_its_variant {
        own.push(("Variant", "Chess960".to_owned()));
    }
    if game.setup().fen.is_some() {
        own.extend([("SetUp", "1".to_owned()), ("FEN", view::fen(&game.setup().position()))]);
    }
    let ending = game.outcome().map_or("unterminated", |outcome| outcome.ending.into());
    let ending = original_termination(game).unwrap_or(ending);
    own.extend([("Termination", ending.to_owned()), ("PlyCount", game.plies().to_string())]);

    let mut text = String::with_capacity(BYTES_A_PLY * game.moves().len());
    for (name, value) in roster.iter().chain(&own).chain(more) {
        text += &format!("[{name} \"{}\"]\n", tag_value(value));
    }
    let mut line_length = LINE_WIDTH;
    let mut add = |word: &str| {
        if line_length + 1 + word.len() > LINE_WIDTH {
            text.push('\n');
            line_length = word.len();
        } else {
            text.push(' ');
            line_length += 1 + word.len();
        }
        text += word;
    };
    each_piece(game, notes, &mut add);
    add(&result);
    text + "\n\n"
}

/// What an imported game's own tag said.
fn original_termination(game: &Game) -> Option<&str> {
    let Event::Source { tags, .. } = game.events().first()? else { return None };
    let (_, value) = tags.iter().find(|(name, _)| name.eq_ignore_ascii_case("Termination"))?;
    Some(value)
}

/// Goes through the numbered moves and their notes, in the pieces between which a line may break.
fn each_piece(game: &Game, notes: &[String], mut take: impl FnMut(&str)) {
    let mut number = game.setup().first_move_number();
    let mut piece = String::new();
    let mut needs_number = true;
    for (ply, PlayedMove { side, san, .. }) in game.moves().iter().enumerate() {
        piece.clear();
        if needs_number || *side == Side::White {
            let _ = write!(piece, "{number}");
            piece += if *side == Side::White { ". " } else { "... " };
        }
        san.append_to_string(&mut piece);
        take(&piece);
        number += u64::from(*side == Side::Black);
        let note = notes.get(ply).filter(|note| !note.is_empty());
        needs_number = note.is_some();
        note.into_iter().for_each(|note| take(note));
    }
}

fn tag_value(value: &str) -> String {
    value.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ")
}
