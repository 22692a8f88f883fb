//! Which games to read, and how to ask for them.

use std::collections::BTreeSet;

use plyground_game::{Ending, GameResult};

use crate::{GameId, RunId, curation::EXCLUDED_RUNS, row::storable, selection::Narrowing};

/// Of those outside ASCII, in a search by name.
const MOST_LETTERS: usize = 40;

/// Which games to list. They come oldest first.
#[derive(Clone, Debug, Default)]
pub struct GameFilter {
    pub id: Option<GameId>,
    pub run: Option<RunId>,
    /// Part of either player's name, in any letter case.
    pub player: Option<String>,
    /// Games that have all of these contestants.
    pub contestants: Vec<String>,
    /// Only those that the first of them won, or lost.
    pub first_won: Option<bool>,
    pub ranked_in_era: Option<u32>,
    pub board: Option<String>,
    /// Only games that a living process has in hand.
    pub live: bool,
    pub over: bool,
    pub result: Option<GameResult>,
    pub ending: Option<Ending>,
    pub since: Option<i64>,
    pub unfinished: bool,
    /// Only games that are over, have moves and have no analysis.
    pub unanalysed: bool,
    /// Only games with a greater id: for reading in pages.
    pub after: Option<GameId>,
    pub before: Option<GameId>,
    pub limit: Option<u32>,
    /// Makes `limit` keep the newest games instead of the oldest.
    pub newest: bool,
}

impl GameFilter {
    pub fn of_run(run: RunId) -> GameFilter {
        GameFilter { run: Some(run), ..GameFilter::default() }
    }

    pub fn unfinished_in(run: RunId) -> GameFilter {
        GameFilter { unfinished: true, ..GameFilter::of_run(run) }
    }

    /// From `WHERE` on, for games `g` with entrants `w` and `b`; and the texts to bind.
    pub(crate) fn clauses(&self, scope: &Narrowing) -> (String, Vec<String>) {
        let (mut tests, mut texts) = (self.plain_tests(), Vec::new());
        for (test, text) in self.tests_of_texts() {
            texts.push(storable(&text));
            tests.push(test.replace('?', &format!("${}", texts.len())));
        }
        let tests: String = tests.iter().map(|test| format!(" AND {test}")).collect();
        let order = if self.newest { "DESC" } else { "ASC" };
        let limit = self.limit.map(|limit| format!("LIMIT {limit}")).unwrap_or_default();
        (format!("WHERE 1 = 1{tests}{} ORDER BY g.id {order} {limit}", scope.of_games()), texts)
    }

    /// Those that hold only numbers and our own words.
    fn plain_tests(&self) -> Vec<String> {
        let when = |applies: bool, test: &str| applies.then(|| test.to_owned());
        let tests = [
            self.result.map(|result| format!("g.result = '{result}'")),
            self.ending.map(|ending| format!("g.ending = '{ending}'")),
            when(self.live, "g.id IN (SELECT id FROM games WHERE owner_id IS NOT NULL)"),
            when(self.over || self.unanalysed, "g.ending IS NOT NULL"),
            when(self.unfinished, "g.ending IS NULL"),
            when(self.unfinished && self.run.is_none(), "g.result = '*'"),
            when(
                self.unanalysed,
                "g.plies > 0 AND NOT EXISTS (SELECT 1 FROM analyses a WHERE a.game_id = g.id)",
            ),
        ];
        tests.into_iter().flatten().collect()
    }

    /// Those that differ from one call to the next are bound, so that statements can be kept.
    fn tests_of_texts(&self) -> Vec<(String, String)> {
        let number = |test: &str, value: Option<i64>| {
            Some((format!("{test} CAST(? AS BIGINT)"), value?.to_string()))
        };
        // The few entrants are searched first, so that no game is joined only to be dropped.
        let seats = |test: &str, text: String| {
            let entrants = format!("(SELECT id FROM entrants WHERE {test})");
            (format!("(g.white_id IN {entrants} OR g.black_id IN {entrants})"), text)
        };
        let pattern = |part: &String| {
            format!("%{}%", part.replace('!', "!!").replace('%', "!%").replace('_', "!_"))
        };
        // A board has most of the games or none, so its index is of use only by itself.
        let has_a_narrower = !self.contestants.is_empty()
            || self.player.is_some()
            || self.run.is_some()
            || self.ending.is_some();
        let board = if has_a_narrower { "g.board || '' = ?" } else { "g.board = ?" };
        let fortune = self.first_won.map(|won| if won { ["1-0", "0-1"] } else { ["0-1", "1-0"] });
        let fortune = fortune.map(|[white, black]| format!("? = CASE g.result WHEN '{white}' THEN w.contestant WHEN '{black}' THEN b.contestant END"));
        let tests = [
            number("g.id =", self.id.map(|id| id.0)),
            number("g.run_id =", self.run.map(|id| id.0)),
            number("g.id >", self.after.map(|id| id.0)),
            number("g.id <", self.before.map(|id| id.0)),
            number("COALESCE(g.started_at, g.created_at) >=", self.since),
            number(
                &format!(
                    "(g.unranked IS NULL OR g.fingerprint IS NOT NULL) AND g.run_id NOT IN {EXCLUDED_RUNS} AND g.era ="
                ),
                self.ranked_in_era.map(i64::from),
            ),
            self.board.clone().map(|name| (board.to_owned(), name)),
            self.player.as_ref().map(|part| part.trim().to_lowercase()).map(|part| {
                seats(&format!("{} LIKE ? ESCAPE '!'", name_in_lower_case(&part)), pattern(&part))
            }),
            fortune.zip(self.contestants.first().cloned()),
        ];
        tests
            .into_iter()
            .flatten()
            .chain(self.contestants.iter().map(|key| seats("contestant = ?", key.clone())))
            .collect()
    }
}

/// SQL's `lower` may know only ASCII, so it is told the other letters that are looked for.
fn name_in_lower_case(sought: &str) -> String {
    let letters: BTreeSet<_> =
        sought.chars().filter(|c| !c.is_ascii() && c.is_lowercase()).collect();
    letters.into_iter().take(MOST_LETTERS).fold("lower(name)".to_owned(), |name, letter| {
        format!("replace({name}, '{}', '{letter}')", letter.to_uppercase())
    })
}
