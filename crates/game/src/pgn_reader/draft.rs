//! One game of a PGN file, from its words to its moves.

use std::ops::Range;

use shakmaty::Position;

use super::{PgnGame, result, tag};
use crate::{
    Event, Game, GameResult, InvalidCause, Setup, Side, StartPosition, Variant, reader::read_word,
    termination,
};

const MOST_PLIES: usize = 10_000;
/// Of a longer word only the start is kept, which is enough to name it.
const LONGEST_WORD: usize = 64;

/// A game whose words are read, and whose moves are yet to be played.
#[derive(Debug, Default)]
pub struct PgnDraft {
    /// 0 until the game has begun.
    pub(super) line: usize,
    pub(super) tags: Vec<(String, String)>,
    /// Set by the first word of the moves.
    pub(super) setup: Option<Setup>,
    pub(super) moves: Vec<WrittenMove>,
    words: String,
    pub(super) variation_depth: usize,
    /// The first fault in its form. No word after it is kept.
    pub(super) problem: Option<String>,
    /// The result that ends its moves.
    marker: Option<GameResult>,
    /// Its last word was a move number, with no move after it.
    awaits_move: bool,
    pub(super) has_dropped_tag: bool,
    /// These moves belong to the game before, whose result came too early.
    pub(super) is_leftover: bool,
}

#[derive(Debug)]
pub(super) struct WrittenMove {
    /// Its place in the draft's words.
    word: Range<usize>,
    line: usize,
    pub(super) clock_ms: Option<u64>,
}

impl PgnDraft {
    /// Plays its moves, which shows whether it can be trusted.
    pub fn play(self) -> PgnGame {
        let game = self.game();
        let is_unterminated = self.marker.is_none() && !self.moves.is_empty();
        PgnGame { line: self.line, tags: self.tags, game, is_unterminated }
    }

    pub(super) fn fail(&mut self, problem: String) {
        self.problem.get_or_insert(problem);
    }

    pub(super) fn is_past_move_1(&self) -> bool {
        self.setup.as_ref().is_some_and(|setup| match self.moves.len() {
            0 => false,
            1 => setup.first_move_number() > 1 || setup.turn_after(0) == Side::Black,
            _ => true,
        })
    }

    pub(super) fn set_up(&mut self) {
        if self.setup.is_some() {
            return;
        }
        let given = |name| tag(&self.tags, name).filter(|value| !matches!(*value, "" | "?"));
        let start = || {
            let named = |name| Variant::named(name).ok_or(format!("it is another variant: {name}"));
            let variant = given("Variant").map(named).transpose()?.unwrap_or_default();
            let fen = given("FEN").map(|fen| StartPosition::read(fen, variant)).transpose();
            let fen = fen.map_err(|error| format!("its FEN tag is wrong: {error}"))?;
            Ok(fen.or_else(|| StartPosition::classical(variant)))
        };
        let fen = start().map_err(|problem| self.fail(problem)).unwrap_or_default();
        self.setup = Some(Setup { fen, max_plies: u32::MAX, ..Setup::default() });
    }

    pub(super) fn add_move(&mut self, word: &str, line: usize) {
        if self.problem.is_some() {
            return;
        }
        let unnumbered = word.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_numbered = unnumbered.is_empty() || unnumbered.starts_with(['.', '…']);
        let written = if is_numbered { unnumbered.trim_start_matches(['.', '…']) } else { word };
        self.awaits_move = is_numbered && written.is_empty();
        let is_null = matches!(written, "--" | "Z0") || word == "0000";
        let is_remark = written.starts_with('$')
            || matches!(written, "e.p." | "ep" | "N")
            || !written.contains(char::is_alphanumeric);
        if is_null {
            self.fail(format!("line {line} has a null move"));
        } else if is_remark {
            // It says nothing that is stored.
        } else if self.moves.len() == MOST_PLIES {
            self.fail(format!("it is longer than {MOST_PLIES} plies"));
        } else {
            let start = self.words.len();
            self.words += &written[..written.floor_char_boundary(LONGEST_WORD)];
            self.moves.push(WrittenMove { word: start..self.words.len(), line, clock_ms: None });
        }
    }

    pub(super) fn close(&mut self, marker: Option<GameResult>) {
        self.set_up();
        self.marker = marker;
        if marker.is_none() && self.awaits_move {
            self.fail("it is cut short after a move number".to_owned());
        }
        if marker.is_none() && self.moves.is_empty() && self.has_dropped_tag {
            self.fail("it is cut short in its tags".to_owned());
        }
        if self.variation_depth > 0 {
            self.fail("a variation is never closed".to_owned());
        }
    }

    fn game(&self) -> Result<Game, String> {
        let mut game = self.with_its_moves()?;
        if let Some(problem) = &self.problem {
            return Err(problem.clone());
        }
        let result = self.stated_result()?;
        let is_mate = game.position().is_checkmate();
        if is_mate && ![GameResult::won_by(game.turn().other()), GameResult::Open].contains(&result)
        {
            return Err(format!("its result is {result}, but the other side gives checkmate"));
        }
        let plies = self.moves.len();
        let stated = tag(&self.tags, "PlyCount").and_then(|plies| plies.parse::<usize>().ok());
        if let Some(stated) = stated.filter(|stated| self.marker.is_none() && *stated > plies) {
            return Err(format!("it is cut short after {plies} of {stated} plies"));
        }
        let termination = tag(&self.tags, "Termination").unwrap_or_default();
        game.end_as_imported(result, termination::ending(termination, result));
        Ok(game)
    }

    fn with_its_moves(&self) -> Result<Game, String> {
        let clocks = self.moves.iter().map(|written| written.clock_ms);
        let has_clocks = clocks.clone().any(|clock| clock.is_some());
        let clocks = if has_clocks { clocks.collect() } else { Vec::new() };
        let source = Event::Source { tags: self.tags.clone(), clocks };
        let setup = self.setup.clone().unwrap_or_default();
        let mut game = Game::imported(setup, source, self.moves.len());
        for WrittenMove { word, line, .. } in &self.moves {
            match read_word(&self.words[word.clone()], game.position()) {
                Ok(played) => game.play_as_imported(played),
                Err(invalid) if invalid.cause == InvalidCause::Unreadable => {
                    return Err(format!("line {line} has '{}', which is no move", invalid.attempt));
                }
                Err(invalid) => {
                    let number = game.position().fullmoves();
                    let reason = invalid.reason.trim_end_matches('.');
                    return Err(format!("at move {number} on line {line}, {reason}"));
                }
            }
        }
        Ok(game)
    }

    fn stated_result(&self) -> Result<GameResult, String> {
        let decided =
            |result: Option<GameResult>| result.filter(|result| *result != GameResult::Open);
        match (decided(tag(&self.tags, "Result").and_then(result)), decided(self.marker)) {
            (Some(tagged), Some(marked)) if tagged != marked => {
                Err(format!("its Result tag says {tagged}, but its moves end in {marked}"))
            }
            (tagged, marked) => Ok(tagged.or(marked).unwrap_or_default()),
        }
    }
}
