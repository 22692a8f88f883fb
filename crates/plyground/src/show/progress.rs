use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use plyground_app::{
    runs::News,
    text::{cost, count, plural, rating_text},
};
use plyground_arena::{
    kinds::Outline,
    records::{Attempt, SprtResult, Standing, Tally},
};
use plyground_game::Side;
use plyground_meter::Totals;
use plyground_store::{GameId, GameRecord, RunId, RunSummary};

use super::{competition::sprt_text, game::state_of, generation::step_text};
use crate::terminal::note;

/// Without a dashboard, a line says that we are alive if no game has ended for this long.
const QUIET_INTERVAL: Duration = Duration::from_secs(30);
const GAMES_NAMED: usize = 4;

/// A line for each game that ends, and where the run stands.
pub(crate) struct Progress {
    /// When this process took the run up, and how many games were over then.
    began: (Instant, usize),
    /// Each player's results since then. Ratings are shown instead, if there are any.
    tallies: BTreeMap<String, Tally>,
    ratings: Vec<String>,
    /// What one of its games is called.
    unit: &'static str,
    done: usize,
    planned: Option<usize>,
    spent: Totals,
    tested: Option<SprtResult>,
    plies: BTreeMap<GameId, u32>,
    /// The scored games of each contestant when its rating was last shown.
    rated_after: Vec<u32>,
    last_line: Instant,
}

impl Progress {
    pub(crate) fn new(run: RunId, summary: RunSummary, outline: &Outline) -> Progress {
        let done = summary.over() as usize;
        note(format!("Run {run}: {}", outline.work));
        Progress {
            began: (Instant::now(), done),
            tallies: BTreeMap::new(),
            ratings: Vec::new(),
            unit: outline.unit,
            done,
            planned: outline.steps,
            spent: summary.totals,
            tested: None,
            plies: BTreeMap::new(),
            rated_after: Vec::new(),
            last_line: Instant::now(),
        }
    }

    pub(crate) fn take(&mut self, news: News) {
        match news {
            News::Moved { game, plies } => _ = self.plies.insert(game, plies),
            News::Paused(game) => _ = self.plies.remove(&game),
            News::Over(game) => self.finished(&game),
            News::Rated(standings) => self.rated(&standings),
            News::Tested(result) => self.tested = Some(result),
            News::Stepped(turn, step) => {
                self.done = turn as usize;
                step_text(&step).into_iter().for_each(|text| self.say(text));
            }
            _ => {}
        }
    }

    fn finished(&mut self, game: &GameRecord) {
        self.plies.remove(&game.id);
        self.done += 1;
        self.spent = self.spent + game.totals();
        let solver = Attempt::of(game).map(|attempt| attempt.puzzle.solver());
        let counts = |side: &Side| game.is_scored() && solver.is_none_or(|solver| solver == *side);
        for side in Side::BOTH.into_iter().filter(counts) {
            self.tallies.entry(game.seats[side].name.clone()).or_default().add(game, side);
        }
        if solver.is_some() {
            return self.say(format!("game {}: {}", game.id, state_of(game)));
        }
        let (white, black) = (&game.seats.white.name, &game.seats.black.name);
        let moves = game.plies.div_ceil(2);
        self.say(format!(
            "game {}: {white} {} {black}, move {moves}. {}{}",
            game.id,
            game.result,
            state_of(game),
            self.tested.map(|result| format!(". {}", sprt_text(result))).unwrap_or_default()
        ));
    }

    /// Shows each rating that has moved, and what is left to pay.
    fn rated(&mut self, standings: &[Standing]) {
        self.planned =
            Some(self.done + standings.iter().map(|standing| standing.games_left).sum::<usize>());
        let rating =
            |standing: &Standing| format!("{} {}", standing.name, rating_text(standing.rating));
        self.ratings = standings.iter().map(rating).collect();
        self.rated_after.resize(standings.len(), 0);
        for (standing, shown) in standings.iter().zip(&mut self.rated_after) {
            let games = standing.tally.score.games();
            if std::mem::replace(shown, games) != games {
                let cost =
                    standing.cost_to_finish.map(|cost| format!(" and {cost}")).unwrap_or_default();
                let left = if standing.games_left > 0 {
                    format!("; about {} more{cost} to finish", standing.games_left)
                } else {
                    String::new()
                };
                note(format!(
                    "        {}: {} after {}{left}",
                    standing.name,
                    rating_text(standing.rating),
                    plural(games, "game")
                ));
            }
        }
    }

    /// The games and time left, and the score or rating. `live` is what the games in play have used.
    pub(crate) fn headlines(&self, live: Totals) -> [String; 2] {
        let (since, before) = self.began;
        let spent = self.spent + live;
        let planned =
            self.planned.map(|planned| planned.max(self.done)).filter(|planned| *planned > 0);
        let left = planned.filter(|_| self.done > before).map(|planned| {
            let seconds = since.elapsed().as_secs_f64() * (planned - self.done) as f64
                / (self.done - before) as f64;
            let rounded =
                if seconds > 90.0 { 60.0 * (seconds / 60.0).round() } else { seconds.ceil() };
            format!(
                "about {} left",
                humantime::format_duration(Duration::from_secs(rounded as u64))
            )
        });
        let games = planned.map_or(plural(self.done, self.unit), |planned| {
            format!("{}/{planned} {}s", self.done, self.unit)
        });
        let tokens = spent.usage.input_tokens + spent.usage.output_tokens;
        let used = (spent.calls > 0).then(|| {
            format!(
                "{} tokens, {}",
                count(tokens),
                spent.cost().map_or("cost unknown".to_owned(), |usd| cost(Some(usd)))
            )
        });
        let mut scores: Vec<_> =
            self.tallies.iter().map(|(name, tally)| (name, tally.score)).collect();
        scores.sort_by(|a, b| b.1.points().total_cmp(&a.1.points()));
        let scores = scores
            .into_iter()
            .map(|(name, score)| format!("{name} {}/{}", score.points(), score.games()));
        let standing: Vec<_> = if self.ratings.is_empty() {
            self.tested.map(sprt_text).into_iter().chain(scores).collect()
        } else {
            self.ratings.clone()
        };
        [
            [Some(games), used, left].into_iter().flatten().collect::<Vec<_>>().join(" · "),
            standing.join(" · "),
        ]
    }

    /// Says that we are alive, if nothing else has for a while.
    pub(crate) fn break_silence(&mut self) {
        if self.last_line.elapsed() < QUIET_INTERVAL || self.plies.is_empty() {
            return;
        }
        let named = self
            .plies
            .iter()
            .take(GAMES_NAMED)
            .map(|(game, plies)| format!("game {game} at move {}", plies / 2 + 1));
        let more =
            self.plies.len().checked_sub(GAMES_NAMED + 1).map(|more| format!("{} more", more + 1));
        let spent =
            self.spent.cost().filter(|cost| cost.picos() > 0).map(|cost| format!("{cost} so far"));
        self.say(spent.into_iter().chain(named).chain(more).collect::<Vec<_>>().join(", "));
    }

    fn say(&mut self, text: String) {
        let of = self
            .planned
            .filter(|planned| *planned > 0)
            .map(|planned| format!("/{}", planned.max(self.done)));
        note(format!("[{}{}] {text}", self.done, of.unwrap_or_default()));
        self.last_line = Instant::now();
    }
}
