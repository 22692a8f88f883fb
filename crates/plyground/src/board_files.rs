//! The `elo_*` files, under the names and with the fields that ChessBench gave them.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use plyground_arena::{Anchors, Board, ENGINES_BOARD, Row, near_matches, timestamp};
use plyground_store::{IMPORTED_BOARD, now_ms};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    error::{Error, Result},
    files::draft_in,
    show, text,
};

pub(crate) struct BoardFiles {
    folder: PathBuf,
    anchors: PathBuf,
    json: PathBuf,
    markdown: PathBuf,
}

/// A board, rated under its anchors.
#[derive(Serialize)]
pub(crate) struct Sheet<'a> {
    pub(crate) name: &'a str,
    pub(crate) era: u32,
    anchors: Anchors,
    pub(crate) rows: Vec<Row>,
    #[serde(skip)]
    board: &'a Board,
    #[serde(skip)]
    folder: &'a Path,
    /// The files are of the whole latest era, which a look at anything less must not replace.
    #[serde(skip)]
    is_whole: bool,
}

impl<'a> Sheet<'a> {
    /// A `new` anchor that matches nobody is an error. A remembered one may be of another database.
    pub(crate) fn new(
        board: &'a Board,
        folder: &'a Path,
        is_whole: bool,
        new: &[(String, f64)],
    ) -> Result<Sheet<'a>> {
        let files = BoardFiles::new(folder, &board.name);
        let mut anchors = files.read_anchors()?;
        let unmatched = |name: &String, place: String| {
            let problem = || {
                format!(
                    "the anchor '{name}'{place} matches nobody on the '{}' board; {}",
                    board.name,
                    near_matches(name, [board])
                )
            };
            board.find(name).is_empty().then(problem)
        };
        for problem in anchors
            .0
            .keys()
            .filter_map(|name| unmatched(name, format!(" in {}", files.anchors.display())))
        {
            tracing::warn!("{problem}");
        }
        for (name, elo) in new {
            unmatched(name, String::new())
                .map_or(Ok(()), |problem| Err(Error::BadInput(problem)))?;
            anchors.set(name, *elo);
        }
        let mut sheet = Sheet {
            name: &board.name,
            era: board.era,
            anchors,
            rows: Vec::new(),
            board,
            folder,
            is_whole,
        };
        sheet.refit().map(|()| sheet)
    }

    /// `None` removes each anchor that fixes the player.
    pub(crate) fn set_anchor(&mut self, row: &Row, elo: Option<f64>) -> Result {
        let player = self.board.find(&row.contestant);
        match elo {
            Some(elo) => self.anchors.set(
                if self.board.find(&row.name) == player { &row.name } else { &row.contestant },
                elo,
            ),
            None => self.anchors.0.retain(|name, _| {
                !self.board.find(name).iter().any(|found| player.contains(found))
            }),
        }
        self.refit()
    }

    /// Returns whether it has files.
    pub(crate) fn save(&self) -> Result<bool> {
        match self.is_whole {
            true => BoardFiles::new(self.folder, self.name)
                .write(&self.anchors, &self.rows)
                .map(|()| true),
            false => Ok(false),
        }
    }

    fn refit(&mut self) -> Result {
        self.rows =
            self.board.rank(&BoardFiles::in_force(self.folder, self.board, &self.anchors)?).rows();
        Ok(())
    }
}

impl BoardFiles {
    pub(crate) fn new(folder: &Path, board: &str) -> BoardFiles {
        let suffix = if board == ENGINES_BOARD { String::new() } else { format!("_{board}") };
        let file =
            |stem: &str, extension: &str| folder.join(format!("elo_{stem}{suffix}.{extension}"));
        let (anchors, json, markdown) =
            (file("anchors", "json"), file("leaderboard", "json"), file("leaderboard", "md"));
        BoardFiles { folder: folder.to_owned(), anchors, json, markdown }
    }

    /// The remembered anchors that match somebody on a board. ChessBench's games are imported, so
    /// the anchors that it left in the engines' file hold there too.
    pub(crate) fn anchors_on(folder: &Path, board: &Board) -> Result<Anchors> {
        BoardFiles::in_force(folder, board, &BoardFiles::new(folder, &board.name).read_anchors()?)
    }

    fn in_force(folder: &Path, board: &Board, own: &Anchors) -> Result<Anchors> {
        let mut anchors = match board.name.as_str() {
            IMPORTED_BOARD => BoardFiles::new(folder, ENGINES_BOARD).read_anchors()?,
            _ => Anchors::default(),
        };
        own.0.iter().for_each(|(name, elo)| anchors.set(name, *elo));
        Ok(anchors.on(board))
    }

    fn read_anchors(&self) -> Result<Anchors> {
        let text = if self.anchors.exists() {
            text::read(&self.anchors).map_err(Error::BadInput)?
        } else {
            String::new()
        };
        let wrong = |problem| {
            Error::BadInput(format!(
                "{}: {problem}; write it like {{\"stockfish\": 3200}}",
                self.anchors.display()
            ))
        };
        let entries: BTreeMap<String, Value> = match text.trim() {
            "" => BTreeMap::new(),
            text => serde_json::from_str(text).map_err(|error| wrong(error.to_string()))?,
        };
        let rating = |(name, value): (String, Value)| {
            let elo = value
                .as_f64()
                .or_else(|| value.as_str()?.trim().parse().ok())
                .filter(|elo| elo.abs() <= 10_000.0);
            Ok((
                name.clone(),
                elo.ok_or_else(|| wrong(format!("'{name}' has {value}, which is no rating")))?,
            ))
        };
        entries.into_iter().map(rating).collect::<Result<_>>().map(Anchors)
    }

    fn write(&self, anchors: &Anchors, rows: &[Row]) -> Result {
        let table = json!({"generated_at": timestamp(now_ms()).to_string(), "anchors": anchors, "leaderboard": rows});
        // The user's own file is left as they wrote it unless an anchor changed.
        if !self.anchors.exists() || self.read_anchors()? != *anchors {
            self.replace(&self.anchors, format!("{:#}\n", json!(anchors)))?;
        }
        self.replace(&self.json, format!("{table:#}\n"))?;
        self.replace(&self.markdown, markdown(rows))
    }

    /// For a board with no games. Files that ChessBench left are not emptied.
    pub(crate) fn write_if_absent(&self) -> Result {
        if self.json.exists() || self.markdown.exists() {
            Ok(())
        } else {
            self.write(&self.read_anchors()?, &[])
        }
    }

    fn replace(&self, path: &Path, content: String) -> Result {
        fs::create_dir_all(&self.folder)?;
        let mut draft = draft_in(&self.folder)?;
        draft.write_all(content.as_bytes())?;
        Ok(draft.persist(path).map(drop).map_err(|failure| failure.error)?)
    }
}

fn markdown(rows: &[Row]) -> String {
    let whole = |value: Option<f64>| show::or_dash(value.map(|value| format!("{value:.0}")));
    let point_or_bound = |row: &Row| match row.low.xor(row.high) {
        Some(_) => show::rating_text(row.rating),
        None => whole(row.elo),
    };
    let cells = |row: &Row| {
        let results = [
            row.rank.to_string(),
            show::row_name(row),
            point_or_bound(row) + if row.provisional { "?" } else { "" },
            row.games.to_string(),
            row.wins.to_string(),
            row.losses.to_string(),
            row.draws.to_string(),
            row.points().to_string(),
            format!("{:.1}", 100.0 * row.points() / f64::from(row.games.max(1))),
            whole(row.mean_opponent()),
            if row.anchored { "yes" } else { "" }.to_owned(),
            whole(row.low),
            whole(row.high),
        ];
        results
            .into_iter()
            .chain(show::DIAGNOSTICS.map(|(_, cell)| show::or_dash(cell(row))))
            .collect()
    };
    let headings = [
        ">Rank", "Engine", ">ELO", ">Games", ">W", ">L", ">D", ">Score", ">Score%", ">Avg Opp",
        "Anchor", ">Low", ">High",
    ];
    let headings: Vec<_> =
        headings.into_iter().chain(show::DIAGNOSTICS.map(|(heading, _)| heading)).collect();
    let notes = show::board_notes(rows).into_iter().filter(|note| !note.is_empty());
    let notes: String = notes.map(|note| format!("\n{}\n", show::escape_markdown(&note))).collect();
    format!(
        "# ELO Leaderboard\n\n{}{notes}",
        show::markdown_table(&headings, rows.iter().map(cells))
    )
}
