//! Reads PGN as people really have it, a line at a time.
//!
//! It is our own because the libraries pass over a word that they cannot read, which would turn a
//! damaged game into a shorter or different one without a sound.

mod draft;

pub use draft::PgnDraft;

use crate::{Game, GameResult};

const MOST_NESTING: usize = 1_000;
const MOST_TAGS: usize = 200;
/// Of a comment, only this much is searched for a clock.
const COMMENT_BYTES_KEPT: usize = 1_000;

/// One game of a file.
#[derive(Debug)]
pub struct PgnGame {
    /// Where it starts, from 1.
    pub line: usize,
    pub tags: Vec<(String, String)>,
    /// The game, or why it cannot be trusted.
    pub game: Result<Game, String>,
    /// Its moves stopped without a result, so it may have been cut short.
    pub is_unterminated: bool,
}

/// ```
/// let mut reader = plyground_game::PgnReader::default();
/// let mut games = reader.push_line("[White \"A\"] 1. e4 {fine} e5 (1... c5) 2.g1f3 1-0 1. e5 *");
/// games.extend(reader.finish());
/// assert_eq!(games[0].game.as_ref().map(|game| game.plies()), Ok(3));
/// assert!(games[1].game.as_ref().is_err_and(|why| why.contains("e5 is not legal")));
/// ```
#[derive(Default)]
pub struct PgnReader {
    lines_read: usize,
    draft: PgnDraft,
    /// The text so far of a `{` comment that is open.
    comment: Option<String>,
    done: Vec<PgnDraft>,
    /// How many tags were dropped as malformed, and the line of the first.
    dropped_tags: Option<(u64, usize)>,
}

impl PgnGame {
    /// Tag names are matched in any letter case.
    pub fn tag(&self, name: &str) -> Option<&str> {
        tag(&self.tags, name)
    }
}

impl PgnReader {
    /// Returns the games that are now known to be complete.
    pub fn push_line(&mut self, line: &str) -> Vec<PgnGame> {
        self.scan_line(line).into_iter().map(PgnDraft::play).collect()
    }

    /// [`PgnReader::push_line`], less the playing of the moves. That is most of the work, and can then be
    /// done on other threads.
    pub fn scan_line(&mut self, line: &str) -> Vec<PgnDraft> {
        self.lines_read += 1;
        let mut rest = line.trim_start_matches(is_space);
        if self.comment.is_some() && rest.starts_with("[Event \"") {
            self.end_game(None);
        } else if self.comment.is_none() && rest.starts_with('%') {
            rest = "";
        } else if self.is_among_tags() && !rest.contains('[') && rest.trim_end().ends_with("\"]") {
            // A tag that has lost its start.
            self.drop_tag(rest);
            rest = "";
        }
        while !rest.is_empty() {
            rest = self.read(rest).trim_start_matches(is_space);
        }
        // Until the next game begins, more moves could show that the last one's result came early.
        let held = usize::from(self.draft.line == 0).min(self.done.len());
        self.done.drain(..self.done.len() - held).collect()
    }

    /// How many tags have been dropped as malformed, and the line of the first. `None` if none.
    pub fn dropped_tags(&self) -> Option<(u64, usize)> {
        self.dropped_tags
    }

    pub fn finish(self) -> Vec<PgnGame> {
        self.finish_scanning().into_iter().map(PgnDraft::play).collect()
    }

    /// [`PgnReader::finish`], less the playing of the moves.
    pub fn finish_scanning(mut self) -> Vec<PgnDraft> {
        self.end_game(None);
        self.done
    }

    fn is_among_tags(&self) -> bool {
        self.comment.is_none() && self.draft.setup.is_none()
    }

    /// Reads one thing, and returns what follows it.
    fn read<'a>(&mut self, text: &'a str) -> &'a str {
        if let Some(comment) = &mut self.comment {
            let (inside, rest) =
                text.split_once('}').map_or((text, None), |(inside, rest)| (inside, Some(rest)));
            if comment.len() < COMMENT_BYTES_KEPT {
                comment.extend([" ", inside]);
            }
            if rest.is_some() {
                self.close_comment();
            }
            return rest.unwrap_or_default();
        }
        if let Some((name, value, rest)) = split_tag(text) {
            self.add_tag(name, value);
            return rest;
        }
        let depth = &mut self.draft.variation_depth;
        match text.as_bytes()[0] {
            b';' => return "",
            b'[' if self.draft.setup.is_none() => return self.drop_tag(&text[1..]),
            b'{' => self.comment = Some(String::new()),
            b'(' if *depth == MOST_NESTING => {
                self.draft.fail(format!("its variations are nested over {MOST_NESTING} deep"))
            }
            b'(' => *depth += 1,
            b')' if *depth > 0 => *depth -= 1,
            _ => {
                let end = text.char_indices().skip(1).find(|(_, c)| {
                    is_space(*c) || matches!(c, '{' | '}' | ';' | '(' | ')' | '[' | '$')
                });
                let (word, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
                if *depth == 0 {
                    self.add_word(word);
                }
                return rest;
            }
        }
        &text[1..]
    }

    fn close_comment(&mut self) {
        let clock = self
            .comment
            .take()
            .as_deref()
            .and_then(clock_ms)
            .filter(|_| self.draft.variation_depth == 0);
        if let Some(last) = self.draft.moves.last_mut() {
            last.clock_ms = clock.or(last.clock_ms);
        }
    }

    /// A tag after moves, or one that only a game can have once, starts the next game.
    fn add_tag(&mut self, name: &str, value: String) {
        let is_roster =
            ["Event", "White", "Black", "Result"].iter().any(|tag| tag.eq_ignore_ascii_case(name));
        if self.draft.setup.is_some() || is_roster && tag(&self.draft.tags, name).is_some() {
            self.end_game(None);
        }
        self.begin();
        if self.draft.tags.len() < MOST_TAGS {
            self.draft.tags.push((name.to_owned(), value));
        } else {
            self.draft.fail(format!("it has more than {MOST_TAGS} tags"));
        }
    }

    /// Passes over a malformed tag, and returns what follows. It costs the game only if the moves
    /// cannot be understood without it.
    fn drop_tag<'a>(&mut self, text: &'a str) -> &'a str {
        self.begin();
        self.draft.has_dropped_tag = true;
        self.dropped_tags.get_or_insert((0, self.lines_read)).0 += 1;
        let name = text.trim_start().split(|c: char| !c.is_alphanumeric()).next();
        let is_named = |tag: &&str| name.is_some_and(|name| name.eq_ignore_ascii_case(tag));
        if let Some(name) = ["FEN", "Variant"].into_iter().find(is_named) {
            self.draft.fail(format!("its {name} tag on line {} is malformed", self.lines_read));
        }
        let mut ends = text.match_indices(']').map(|(at, _)| text.split_at(at + 1));
        ends.find(|(inside, _)| inside.matches('"').count() % 2 == 0).map_or("", |(_, rest)| rest)
    }

    fn add_word(&mut self, word: &str) {
        let is_numbered = word.starts_with(|c: char| c.is_ascii_digit());
        let digits = is_numbered.then(|| word.split_once('.')).flatten();
        let number = digits.and_then(|(digits, _)| digits.parse::<u32>().ok());
        if number == Some(1) && self.draft.is_past_move_1() && !word.contains("..") {
            self.end_game(None);
        } else if let Some(last) = self
            .done
            .last_mut()
            .filter(|_| self.draft.line == 0 && number > Some(1) && result(word).is_none())
        {
            last.problem =
                Some(format!("its moves go on after its result, on line {}", self.lines_read));
            self.draft.is_leftover = true;
        }
        self.begin();
        self.draft.set_up();
        match result(word) {
            Some(marker) => self.end_game(Some(marker)),
            None => self.draft.add_move(word, self.lines_read),
        }
    }

    fn begin(&mut self) {
        if self.draft.line == 0 {
            self.draft.line = self.lines_read;
        }
    }

    fn end_game(&mut self, marker: Option<GameResult>) {
        let mut draft = std::mem::take(&mut self.draft);
        if self.comment.take().is_some() {
            draft.fail("a comment is never closed".to_owned());
        }
        if draft.line > 0 && !draft.is_leftover {
            draft.close(marker);
            self.done.push(draft);
        }
    }
}

/// Files that were joined together have byte order marks in the middle, and old ones end in Ctrl-Z.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}')
}

fn tag<'a>(tags: &'a [(String, String)], name: &str) -> Option<&'a str> {
    tags.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

/// `[Name "value"]` and what follows. The value ends at the first quote before a bracket, since
/// many programs forget to escape the quotes within it.
fn split_tag(text: &str) -> Option<(&str, String, &str)> {
    let inside = text.strip_prefix('[')?.trim_start_matches(is_space);
    let (name, rest) =
        inside.split_at(inside.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
    let rest =
        rest.trim_start_matches(is_space).strip_prefix(['"', '“']).filter(|_| !name.is_empty())?;
    let closings = rest.match_indices(['"', '”']).filter_map(|(at, quote)| {
        Some((
            &rest[..at],
            rest[at + quote.len()..].trim_start_matches(is_space).strip_prefix(']')?,
        ))
    });
    let is_escaped = |value: &str| value.chars().rev().take_while(|c| *c == '\\').count() % 2 == 1;
    let (value, rest) = closings
        .clone()
        .find(|(value, _)| !is_escaped(value))
        .or_else(|| closings.clone().next())?;
    let value =
        value.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\");
    Some((name, value.trim_matches(is_space).to_owned(), rest))
}

fn result(word: &str) -> Option<GameResult> {
    if !word.starts_with(['0', '1', '½', '*']) || word.ends_with('.') {
        return None;
    }
    match word.replace(['–', '—', '−', ':'], "-").replace('½', "1/2").replace(' ', "").as_str()
    {
        "1/2" | "0.5-0.5" => Some(GameResult::Draw),
        standard => standard.parse().ok(),
    }
}

/// From `[%clk 1:02:03.4]`.
fn clock_ms(comment: &str) -> Option<u64> {
    let clock = comment.split_once("[%clk")?.1.split(']').next()?;
    let seconds = clock
        .split(':')
        .try_fold(0.0, |total, part| Some(60.0 * total + part.trim().parse::<f64>().ok()?))?;
    Some((seconds * 1_000.0).round() as u64)
}
