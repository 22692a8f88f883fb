use std::collections::BTreeSet;

use plyground_arena::{
    problem::setting,
    records::{Leaderboard, Row, near_matches},
    words,
};
use plyground_stats::Difference;
use serde::Serialize;

use super::{Choice, PuzzleComparison, Sheet, puzzles};
use crate::{App, Error, Result};

/// The difference between two players, at games or at puzzles.
#[derive(Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Compared {
    Games(Box<Comparison>),
    Puzzles(Box<PuzzleComparison>),
}

/// The difference between two ratings, with its 95% interval.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    pub a: Row,
    pub b: Row,
    /// How much stronger `a` is. A side of the interval is `None` where it is open.
    pub difference: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// Whether the interval leaves out zero.
    pub significant: bool,
    /// The names of the two players' leaderboards.
    #[serde(skip)]
    pub leaderboards: [String; 2],
}

/// A player on one of several sheets.
#[derive(Clone, Copy)]
struct Place {
    sheet: usize,
    player: usize,
}

impl App {
    /// Compares the players that two names mean: at games if both have any, else at puzzles.
    pub async fn compare(&self, a: &str, b: &str, choice: &Choice) -> Result<Compared> {
        let (sheets, leaderboards) = self.chosen(choice).await?;
        let have_games = places(&sheets, a).is_ok() && places(&sheets, b).is_ok();
        let found = [a, b].map(|typed| puzzles::places(&leaderboards, typed));
        match found.each_ref().map(Vec::is_empty) {
            [false, false] if !have_games => {
                return Ok(Compared::Puzzles(Box::new(puzzles::compare(found)?)));
            }
            [false, false] => tracing::warn!(
                "both have puzzles too; to compare those, choose the board {}",
                found[0][0].0.name
            ),
            [of_a, _] if sheets.is_empty() && !leaderboards.is_empty() => {
                return Err(puzzles::nobody(&leaderboards, if of_a { a } else { b }));
            }
            _ => {}
        }
        Comparison::of(sheets, a, b).map(|comparison| Compared::Games(Box::new(comparison)))
    }
}

impl Comparison {
    fn of(sheets: Vec<Sheet>, a: &str, b: &str) -> Result<Comparison> {
        let (of_a, of_b) = (places(&sheets, a)?, places(&sheets, b)?);
        let pairs: Vec<_> = of_a.iter().flat_map(|a| of_b.iter().map(move |b| [*a, *b])).collect();
        let shared: Vec<_> = pairs.iter().filter(|[a, b]| a.sheet == b.sheet).copied().collect();
        let (([both], _) | ([], [both])) = (shared.as_slice(), pairs.as_slice()) else {
            return Err(on_several(of_a.iter().chain(&of_b).map(|place| place.board(&sheets))));
        };

        let [first, second] = *both;
        let ranked = sheets[first.sheet].rank();
        let other = (first.sheet != second.sheet).then(|| sheets[second.sheet].rank());
        let unconnected =
            || Error::failed(format!("no scored games connect '{a}' and '{b}'"), "rate them both");
        let rows =
            ranked.row(first.player).zip(other.as_ref().unwrap_or(&ranked).row(second.player));
        let (a, b) = rows.ok_or_else(unconnected)?;
        let anchored = |row: &Row| row.rating.filter(|rating| rating.is_anchored);
        let difference = match other {
            None => ranked.difference(first.player, second.player),
            Some(_) => anchored(&a).zip(anchored(&b)).map(|(a, b)| Difference::between(&a, &b)),
        };
        let Difference { elo, low, high } = difference.ok_or_else(unconnected)?;
        Ok(Comparison {
            a,
            b,
            difference: elo.round(),
            low: low.map(f64::round),
            high: high.map(f64::round),
            significant: low.is_some_and(|low| low > 0.0) || high.is_some_and(|high| high < 0.0),
            leaderboards: both.map(|place| place.board(&sheets).to_owned()),
        })
    }
}

impl Place {
    fn board(self, sheets: &[Sheet]) -> &str {
        &sheets[self.sheet].leaderboard.name
    }
}

/// Wherever there is a player of this name, which may end in `@BOARD`. A leaderboard goes before
/// those of its variants and books.
fn places(sheets: &[Sheet], typed: &str) -> Result<Vec<Place>> {
    let all = || sheets.iter().map(|sheet| &sheet.leaderboard);
    let (name, board) = match typed.rsplit_once('@') {
        Some((name, board)) if all().any(|known| known.name == board) => (name, Some(board)),
        _ => (typed, None),
    };
    let mut places = Vec::new();
    for (sheet, leaderboard) in all().enumerate() {
        match leaderboard.find(name)[..] {
            _ if board.is_some_and(|board| board != leaderboard.name) => {}
            [] => {}
            [player] => places.push(Place { sheet, player }),
            _ => {
                return Err(Error::bad_input(
                    format!("'{name}' fits several players"),
                    near_matches(name, [leaderboard]),
                ));
            }
        }
    }
    let prefixes: Vec<_> = places.iter().map(|place| format!("{}-", place.board(sheets))).collect();
    places.retain(|place| {
        let board = Leaderboard::stored_name(place.board(sheets));
        !prefixes.iter().any(|prefix| board.starts_with(prefix))
    });
    let nobody = || {
        Error::bad_input(format!("no ranked player is called '{typed}'"), near_matches(name, all()))
    };
    if places.is_empty() { Err(nobody()) } else { Ok(places) }
}

/// The error for names that leave a choice between these leaderboards.
pub(super) fn on_several<'a>(leaderboards: impl Iterator<Item = &'a str>) -> Error {
    let names = Vec::from_iter(BTreeSet::from_iter(leaderboards)).join(", ");
    Error::bad_input(
        "those names are on several boards",
        words!["choose one with ", setting("board"), ", or write each as NAME@BOARD, of: {names}"],
    )
}
