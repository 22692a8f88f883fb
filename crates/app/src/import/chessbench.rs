use std::path::Path;

use plyground_arena::{
    problem::{Words, command},
    words,
};
use plyground_game::{Ending, Event, Game, GameResult, Outcome, PgnReader, Setup, Side, read_uci};
use plyground_store::{ChessBench, ForeignGame, ImportedGame, now_ms};

use super::{Importer, Skipped};
use crate::{App, Result};

const USUAL_PATH: &str = "results/competition.sqlite3";
/// It is low, since each has all its UCI lines.
const GAMES_PER_TRANSACTION: usize = 100;

/// Endings, by how ChessBench's reasons begin. Those that the board shows are found by the referee.
const ENDINGS: &[(&str, Ending)] = &[
    ("illegal move", Ending::IllegalMove),
    ("invalid move", Ending::IllegalMove),
    ("null bestmove", Ending::IllegalMove),
    ("flagged", Ending::Time),
    ("engine error: timed out", Ending::Time),
    ("timed out", Ending::Time),
    ("engine", Ending::Crash),
    ("[errno 32] broken pipe", Ending::Crash),
    ("max plies", Ending::MoveLimit),
    ("threefold", Ending::Repetition),
    ("fivefold", Ending::Repetition),
    ("fifty", Ending::FiftyMoves),
    ("seventyfive", Ending::FiftyMoves),
];

impl Importer<'_> {
    pub(super) async fn read_chessbench(
        &mut self,
        path: &Path,
        mut database: ChessBench,
    ) -> Result {
        for number in 1.. {
            let file = path.display().to_string();
            let foreign = match database.next_game().await {
                Ok(Some(foreign)) => foreign,
                Ok(None) => break,
                Err(error) => {
                    let reason = format!("it cannot be read after game {}: {error}", number - 1);
                    self.skipped.push(Skipped { file, game: None, reason });
                    break;
                }
            };
            self.found_any_game = true;
            match convert(&foreign) {
                Ok(game) => self.batch.push(game),
                Err(problem) => {
                    let reason = format!(
                        "{problem} ({} v {})",
                        foreign.engines.white, foreign.engines.black
                    );
                    self.skipped.push(Skipped { file, game: Some(number), reason });
                }
            }
            self.flush_if_full(GAMES_PER_TRANSACTION).await?;
        }
        Ok(())
    }
}

/// A hint for somebody who has come from ChessBench, if their games have not.
pub(crate) async fn hint(app: &App) -> Option<Words> {
    let is_new = async {
        let mut database = ChessBench::open(Path::new(USUAL_PATH)).await.ok()??;
        loop {
            if let Ok(first) = convert(&database.next_game().await.ok()??) {
                return Some(!app.store().await.ok()?.has_imported(&first).await.ok()?);
            }
        }
    };
    let import = command(format!("import {USUAL_PATH}"));
    is_new
        .await?
        .then(|| words!["{USUAL_PATH} holds ChessBench's games. Bring them over with: ", import])
}

/// Refuses a database of ChessBench's as our own. The error says to import it.
pub(crate) async fn refuse_as_database(app: &App) -> Result {
    match ChessBench::open(Path::new(&app.location.to_string())).await {
        Ok(Some(_)) => app.store().await.map(drop),
        _ => Ok(()),
    }
}

fn convert(foreign: &ForeignGame) -> Result<ImportedGame, String> {
    let outcome = outcome_of(foreign)?;
    let book = Game::new(Setup { max_plies: u32::MAX, ..start_of(foreign)? });
    let events =
        [source_of(foreign, book.moves().len())].into_iter().chain(book.events().iter().cloned());
    let mut game = Game::replay(book.setup().clone(), events).map_err(|error| error.to_string())?;

    let is_answer = |(_, direction, line): &(String, String, String)| {
        direction == "out" && line.starts_with("bestmove")
    };
    let mut searches = foreign.lines.split_inclusive(is_answer);
    for (uci, _, ms, _) in &foreign.moves {
        note_lines(&mut game, foreign, searches.next().unwrap_or_default());
        let played = read_uci(uci, game.position()).ok().filter(|_| game.outcome().is_none());
        let played = played
            .ok_or_else(|| format!("its ply {}, {uci}, cannot be played", game.plies() + 1))?;
        game.play(played, ms.unwrap_or(0).max(0) as u64);
    }
    searches.for_each(|lines| note_lines(&mut game, foreign, lines));

    let result = outcome.result;
    game.conclude(outcome);
    if let Some(shown) = game.outcome().filter(|shown| shown.result != result) {
        return Err(format!(
            "its result is {result}, but the board shows {}",
            shown.ending.describe()
        ));
    }
    let started =
        foreign.started_at.parse().map_or_else(|_| now_ms(), jiff::Timestamp::as_millisecond);
    let fingerprint = format!("chessbench {}", foreign.id).into_bytes();
    ImportedGame::new(fingerprint, foreign.engines.clone(), started, &game)
        .ok_or_else(|| "it has no result".to_owned())
}

fn outcome_of(foreign: &ForeignGame) -> Result<Outcome, String> {
    let reason = foreign.reason.to_lowercase();
    let ending =
        ENDINGS.iter().find(|(start, _)| reason.starts_with(start)).map(|(_, ending)| *ending);
    // Its older releases stored an engine's fault as a failed game, and rate it as a loss.
    let blamed = Side::BOTH
        .into_iter()
        .find(|side| Some(&foreign.engines[*side]) == foreign.blamed.as_ref());
    let result = match (foreign.status.as_str(), ending) {
        ("finished", _) => foreign.result.parse().ok(),
        ("failed", Some(Ending::Time | Ending::Crash)) => {
            blamed.map(|side| GameResult::won_by(side.other()))
        }
        _ => None,
    };
    let result = result.filter(|result| *result != GameResult::Open);
    Ok(Outcome {
        result: result
            .ok_or_else(|| format!("it has no result, and its status is '{}'", foreign.status))?,
        ending: ending.unwrap_or(Ending::Imported),
        detail: Some(foreign.reason.clone()).filter(|reason| !reason.is_empty()),
    })
}

/// The book's moves if they lead to where the game began, else that position.
fn start_of(foreign: &ForeignGame) -> Result<Setup, String> {
    let opening = foreign.opening_moves.split_whitespace().map(str::to_owned).collect();
    let by_moves = Setup { opening, ..Setup::default() };
    let Some((_, began, ..)) = foreign.moves.first() else { return Ok(by_moves) };
    let reached = plyground_game::fen(Game::new(by_moves.clone()).position());
    if reached.split(' ').take(3).eq(began.split(' ').take(3)) {
        return Ok(by_moves);
    }
    Ok(Setup { fen: Some(began.parse().map_err(|error| format!("{error}"))?), ..Setup::default() })
}

fn source_of(foreign: &ForeignGame, book_plies: usize) -> Event {
    let mut reader = PgnReader::default();
    let mut games: Vec<_> = foreign.pgn.lines().flat_map(|line| reader.push_line(line)).collect();
    games.extend(reader.finish());
    let theirs = games.into_iter().take(1).flat_map(|game| game.tags);
    let date = foreign.started_at.get(..10).map(|date| ("Date".to_owned(), date.replace('-', ".")));
    let names = Side::BOTH.map(|side| (side.title().to_owned(), foreign.engines[side].clone()));
    let tags = theirs.filter(|(name, _)| !["White", "Black", "Date"].contains(&name.as_str()));
    let clocks = foreign.moves.iter().map(|(.., clock)| clock.and_then(|ms| ms.try_into().ok()));
    Event::Source {
        tags: names.into_iter().chain(date).chain(tags).collect(),
        clocks: std::iter::repeat_n(None, book_plies).chain(clocks).collect(),
    }
}

fn note_lines(game: &mut Game, foreign: &ForeignGame, lines: &[(String, String, String)]) {
    for own in lines.chunk_by(|a, b| a.0 == b.0) {
        let side = if own[0].0 == foreign.engines.white { Side::White } else { Side::Black };
        let line = |(_, direction, line): &(_, String, String)| {
            format!("{} {line}", if direction == "in" { '>' } else { '<' })
        };
        game.note(Event::EngineLog { side, lines: own.iter().map(line).collect(), score_cp: None });
    }
}
