//! The rows of Lichess's CSV, as Lichess writes them and as spreadsheets save them.

use std::{
    borrow::Cow,
    io::{self, Read},
};

use csv::{ByteRecord, Terminator};
use plyground_game::Puzzle;

use crate::files::{as_utf8, unpack};

pub(super) const HEADER: &str =
    "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl,OpeningTags";
/// A rating with a greater deviation is too vague to rate a solver by. A new puzzle has 500.
const MOST_DEVIATION: f64 = 150.0;
const DEVIATION_OF_A_GUESS: u32 = 500;
const HIGHEST_RATING: f64 = 4_000.0;
const LONGEST_ROW: u64 = 1 << 20;
/// The delimiter is the commonest in so many of the first bytes.
const START: u64 = 4_096;
/// A title may stand above the header, in up to this many rows.
const ROWS_OF_A_TITLE: usize = 10;

/// The rows of a file, one at a time.
pub(super) struct Rows<'a> {
    reader: csv::Reader<io::Take<Box<dyn Read + 'a>>>,
    record: ByteRecord,
    columns: Columns,
    /// Whether `record` is a row that has yet to be given.
    is_ahead: bool,
}

/// The places of the columns that are read.
#[derive(Clone, Copy)]
struct Columns {
    id: Option<usize>,
    fen: usize,
    moves: usize,
    rating: Option<usize>,
    deviation: Option<usize>,
    themes: Option<usize>,
}

/// One row, which may yet turn out to be no puzzle.
pub(super) struct Row<'a> {
    record: &'a ByteRecord,
    columns: Columns,
}

impl<'a> Rows<'a> {
    /// An error is the end of a sentence about the file.
    pub(super) fn new(bytes: impl Read + 'a) -> Result<Rows<'a>, String> {
        let mut text =
            unpack::stream(bytes).and_then(as_utf8).map_err(|error| error.to_string())?;
        let mut start = Vec::new();
        text.by_ref().take(START).read_to_end(&mut start).map_err(|error| error.to_string())?;
        let uses = |delimiter: &u8| start.iter().filter(|byte| *byte == delimiter).count();
        let delimiter = [b'|', b'\t', b';', b','].into_iter().max_by_key(uses).unwrap_or(b',');
        // The reader's own rule would end a row before its last byte, and so count it a line too early.
        let end = if start.contains(&b'\n') { Terminator::Any(b'\n') } else { Terminator::CRLF };
        let text: Box<dyn Read> = Box::new(io::Cursor::new(start).chain(text));
        let reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .terminator(end)
            .from_reader(text.take(0));
        let mut rows =
            Rows { reader, record: ByteRecord::new(), columns: Columns::USUAL, is_ahead: false };
        for _ in 0..=ROWS_OF_A_TITLE {
            if !rows.advance()? {
                break;
            } else if let Some(columns) = Columns::named_in(&rows.record) {
                return Ok(Rows { columns, ..rows });
            } else if rows.row().fen().matches('/').count() == 7 {
                return Ok(Rows { is_ahead: true, ..rows });
            }
        }
        Err(format!("it has no columns FEN and Moves; give it the header {HEADER}"))
    }

    pub(super) fn next_row(&mut self) -> Result<Option<Row<'_>>, String> {
        let has_one = std::mem::take(&mut self.is_ahead) || self.advance()?;
        Ok(has_one.then(|| self.row()))
    }

    fn row(&self) -> Row<'_> {
        Row { record: &self.record, columns: self.columns }
    }

    /// Reads the next row that is not empty. Returns false at the end.
    fn advance(&mut self) -> Result<bool, String> {
        self.reader.get_mut().set_limit(LONGEST_ROW);
        let line = self.reader.position().line();
        loop {
            let has_one = self
                .reader
                .read_byte_record(&mut self.record)
                .map_err(|error| error.to_string())?;
            if self.reader.get_ref().limit() == 0 {
                return Err(format!(
                    "the row at line {line} is over the limit of 1 MiB; is a quotation mark missing?"
                ));
            } else if !has_one || !self.record.as_slice().trim_ascii().is_empty() {
                return Ok(has_one);
            }
        }
    }
}

impl Columns {
    /// Those of a file with no header.
    const USUAL: Columns = Columns {
        id: Some(0),
        fen: 1,
        moves: 2,
        rating: Some(3),
        deviation: Some(4),
        themes: Some(7),
    };

    fn named_in(header: &ByteRecord) -> Option<Columns> {
        let bare = |name: &[u8]| -> Vec<u8> {
            name.iter()
                .filter(|byte| byte.is_ascii_alphanumeric())
                .map(u8::to_ascii_lowercase)
                .collect()
        };
        let place = |name: &str| header.iter().position(|own| bare(own) == name.as_bytes());
        Some(Columns {
            id: place("puzzleid").or(place("id")),
            fen: place("fen")?,
            moves: place("moves")?,
            rating: place("rating"),
            deviation: place("ratingdeviation"),
            themes: place("themes"),
        })
    }
}

impl Row<'_> {
    pub(super) fn line(&self) -> u64 {
        self.record.position().map_or(0, csv::Position::line)
    }

    pub(super) fn id(&self) -> Cow<'_, str> {
        self.text(self.columns.id)
    }

    pub(super) fn fen(&self) -> Cow<'_, str> {
        self.text(Some(self.columns.fen))
    }

    pub(super) fn moves(&self) -> Cow<'_, str> {
        self.text(Some(self.columns.moves))
    }

    /// With spaces between them.
    pub(super) fn themes(&self) -> Cow<'_, str> {
        self.text(self.columns.themes)
    }

    /// Its rating if it has one, and whether people's results bear that out.
    pub(super) fn rating(&self) -> Result<(Option<u32>, bool), String> {
        let rating = self.number(self.columns.rating, "rating")?;
        let deviation = self.number(self.columns.deviation, "deviation")?;
        let is_rated =
            rating.is_some() && deviation.is_none_or(|deviation| deviation <= MOST_DEVIATION);
        Ok((rating.map(|rating| rating.round() as u32), is_rated))
    }

    /// The puzzle, with its position and moves checked.
    pub(super) fn puzzle(&self) -> Result<Puzzle, String> {
        let id = Some(self.id()).filter(|id| !id.is_empty());
        let id = id.unwrap_or_else(|| format!("line-{}", self.line()).into());
        let mut puzzle = Puzzle::new(&id, &self.fen(), &self.moves());
        (puzzle.rating, puzzle.is_rated) = self.rating()?;
        puzzle.themes = self.themes().split_whitespace().map(str::to_owned).collect();
        Ok(puzzle.setup()?.puzzle().cloned().unwrap_or(puzzle))
    }

    fn text(&self, column: Option<usize>) -> Cow<'_, str> {
        String::from_utf8_lossy(
            column.and_then(|at| self.record.get(at)).unwrap_or_default().trim_ascii(),
        )
    }

    fn number(&self, column: Option<usize>, name: &str) -> Result<Option<f64>, String> {
        let text = self.text(column);
        // As `1.500` may be, with a dot between its thousands.
        let is_ambiguous =
            text.split_once('.').is_some_and(|(whole, part)| whole.len() == 1 && part.len() == 3);
        match text.parse() {
            _ if text.is_empty() => Ok(None),
            Ok(number @ 0.0..=HIGHEST_RATING) if !is_ambiguous => Ok(Some(number)),
            _ => Err(format!(
                "its {name} '{text:.20}' is not a plain number from 0 to {HIGHEST_RATING}"
            )),
        }
    }
}

/// No field of a fresh puzzle needs quoting.
pub(super) fn row_of_fresh(Puzzle { id, fen, moves, rating, themes, .. }: &Puzzle) -> String {
    let rating = rating.unwrap_or_default();
    format!(
        "{id},{fen},{},{rating},{DEVIATION_OF_A_GUESS},0,0,{},,",
        moves.join(" "),
        themes.join(" ")
    )
}
