use std::{
    collections::BTreeMap,
    io::{self, IsTerminal},
    sync::LazyLock,
    time::{Duration, Instant},
};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use plyground_arena::{Purpose, SprtResult, Standing, Until};
use plyground_forge::Step;
use plyground_meter::Totals;
use plyground_store::{GameId, GameRecord, RunId, RunSummary};

use super::{
    competition::sprt_text, game::verdict, generation::step_text, note, plural, rating_text,
};

/// Without a terminal, a line says that we are alive if no game has ended for this long.
const QUIET_INTERVAL: Duration = Duration::from_secs(30);
const GAMES_NAMED: usize = 4;

pub(super) static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A line for each game that ends, and on a terminal a bar below them.
pub(crate) struct Progress {
    bar: Option<ProgressBar>,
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
    pub(crate) fn new(
        run: RunId,
        summary: RunSummary,
        purpose: &Purpose,
        wants_bar: bool,
    ) -> Progress {
        let (done, stored) =
            ((summary.finished + summary.abandoned) as usize, summary.games as usize);
        let (planned, work) = match purpose {
            Purpose::Match => {
                (Some(stored), format!("{} of {stored} games to play", stored - done))
            }
            Purpose::Rating(_) => (Some(stored), "rating against the ladder".to_owned()),
            Purpose::Competition(plan) => {
                let most =
                    if let Until::Games(games) = plan.until { Some(games as usize) } else { None };
                (most, "engines compete".to_owned())
            }
            Purpose::Tournament(rules) => {
                (None, format!("{}, {done} of its games are over", rules.format))
            }
            Purpose::Generation(plan) => {
                (Some(plan.brief.max_turns as usize), format!("{} writes an engine", plan.model))
            }
        };
        note(format!("Run {run}: {work}"));
        let bar = (wants_bar && io::stderr().is_terminal()).then(|| {
            let template = match (purpose, planned) {
                (Purpose::Generation(_), _) => "{spinner} {pos}/{len} turns, {elapsed}",
                (_, Some(_)) => "{spinner} {bar:20} {pos}/{len} games, {elapsed}  {wide_msg}",
                (_, None) => "{spinner} {pos} games, {elapsed}  {wide_msg}",
            };
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            BARS.add(ProgressBar::new(planned.unwrap_or(0) as u64).with_style(style))
        });
        Progress {
            bar,
            done,
            planned,
            spent: summary.totals,
            tested: None,
            plies: BTreeMap::new(),
            rated_after: Vec::new(),
            last_line: Instant::now(),
        }
    }

    pub(crate) fn moved(&mut self, game: GameId, plies: u32) {
        self.plies.insert(game, plies);
    }

    pub(crate) fn paused(&mut self, game: GameId) {
        self.plies.remove(&game);
    }

    pub(crate) fn finished(&mut self, game: &GameRecord) {
        self.plies.remove(&game.id);
        self.done += 1;
        self.spent = self.spent + game.totals();
        let (white, black) = (&game.seats.white.name, &game.seats.black.name);
        let moves = game.plies.div_ceil(2);
        self.say(format!(
            "game {}: {white} {} {black}, move {moves}. {}{}",
            game.id,
            game.result,
            verdict(game),
            self.tested.map(|result| format!(". {}", sprt_text(result))).unwrap_or_default()
        ));
    }

    pub(crate) fn tested(&mut self, result: SprtResult) {
        self.tested = Some(result);
    }

    pub(crate) fn stepped(&mut self, turn: u32, step: &Step) {
        self.done = turn as usize;
        step_text(step).into_iter().for_each(|text| self.say(text));
    }

    /// Shows each rating that has moved, and what is left to pay.
    pub(crate) fn rated(&mut self, standings: &[Standing]) {
        self.planned =
            Some(self.done + standings.iter().map(|standing| standing.games_left).sum::<usize>());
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

    pub(crate) fn draw(&mut self) {
        let named = self
            .plies
            .iter()
            .take(GAMES_NAMED)
            .map(|(game, plies)| format!("game {game} at move {}", plies / 2 + 1));
        let more =
            self.plies.len().checked_sub(GAMES_NAMED + 1).map(|more| format!("{} more", more + 1));
        let spent =
            self.spent.cost().filter(|cost| cost.picos() > 0).map(|cost| format!("{cost} so far"));
        let state = spent.into_iter().chain(named).chain(more).collect::<Vec<_>>().join(", ");
        match &self.bar {
            Some(bar) => {
                bar.set_length(self.planned.unwrap_or(0) as u64);
                bar.set_position(self.done as u64);
                bar.set_message(state);
                bar.tick();
            }
            None if self.last_line.elapsed() > QUIET_INTERVAL && !state.is_empty() => {
                self.say(state)
            }
            None => {}
        }
    }

    fn say(&mut self, text: String) {
        let of = self.planned.map(|planned| format!("/{}", planned.max(self.done)));
        note(format!("[{}{}] {text}", self.done, of.unwrap_or_default()));
        self.last_line = Instant::now();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
            BARS.remove(bar);
        }
    }
}
