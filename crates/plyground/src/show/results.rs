//! How a run went, from its first player's side.

use plyground_arena::{Arena, Calibration, GameView, Plan, Purpose, Rater, Tally, TotalsView};
use plyground_meter::Totals;
use plyground_players::{PlayerConfig, Strength};
use plyground_store::{EntrantRecord, GameFilter, GameRecord, RunId, Store};
use serde::Serialize;

use super::{cost, count, format::unfinished_cost, line, or_dash, rating::Rated, totals_line};
use crate::{
    app::App,
    error::{Error, Result},
    launch::Played,
};

struct Summary<'a> {
    played: &'a Played,
    games: Vec<GameRecord>,
    entrants: Vec<EntrantRecord>,
    configs: Vec<PlayerConfig>,
    pgn_dir: Option<String>,
    command: String,
    rated: Option<Rated>,
    seed: u64,
}

#[derive(Serialize)]
struct Document<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<RunId>,
    #[serde(flatten)]
    eval: Option<EvalView<'a>>,
    #[serde(flatten)]
    totals: Option<TotalsView>,
    games: Vec<GameView<'a>>,
}

#[derive(Serialize)]
struct EvalView<'a> {
    model: &'a str,
    seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    opponent_elo: Option<i64>,
    #[serde(flatten)]
    tally: Tally,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    levels: Vec<LevelView>,
}

#[derive(Serialize)]
struct LevelView {
    level: i64,
    #[serde(flatten)]
    tally: Tally,
}

pub(crate) async fn results(app: &App, runs: &[Played]) -> Result {
    let store = app.store().await?;
    let mut summaries = Vec::new();
    let mut failure = Ok(());
    for played in runs {
        let gone = || Error::Failed(format!("run {} is gone", played.id));
        let run = store.run(played.id).await?.ok_or_else(gone)?;
        let (plan, configs) = Arena::recall(store, &run).await?;
        // Several runs share one JSON document, which lists their games.
        match &plan.purpose {
            Purpose::Competition(competition) if !app.json || runs.len() == 1 => {
                super::competition::print(app, played.id, competition).await?;
            }
            Purpose::Generation(generation) if !app.json || runs.len() == 1 => {
                failure = failure.and(super::generation::print(app, generation));
            }
            _ => summaries.push(Summary::load(store, played, run.command, plan, configs).await?),
        }
    }
    if summaries.is_empty() && !runs.is_empty() {
        failure
    } else {
        print(app, &summaries).and(failure)
    }
}

fn print(app: &App, summaries: &[Summary<'_>]) -> Result {
    if let [only] = summaries
        && only.command == Calibration::COMMAND
    {
        return super::calibration::print(
            app,
            Calibration::measure(&only.configs, &only.entrants, &only.games, only.seed),
        );
    }
    if let [Summary { played, games, seed, rated: Some(rated), .. }] = summaries {
        return super::rating::print(app, played, games, *seed, rated);
    }
    if !app.json {
        return summaries.iter().try_for_each(|summary| match &summary.rated {
            Some(rated) => {
                super::rating::print(app, summary.played, &summary.games, summary.seed, rated)
            }
            None => summary.print(),
        });
    }
    let only = summaries.first().filter(|_| summaries.len() == 1);
    let eval = only.filter(|summary| summary.command == "eval").map(Summary::eval_view);
    let games = || summaries.iter().flat_map(|summary| &summary.games);
    super::json(&Document {
        run: only.map(|summary| summary.played.id),
        totals: eval.is_none().then(|| games().map(GameRecord::totals).sum::<Totals>().into()),
        eval,
        games: games().map(GameView::from).collect(),
    })
}

impl<'a> Summary<'a> {
    async fn load(
        store: &Store,
        played: &'a Played,
        command: String,
        plan: Plan,
        configs: Vec<PlayerConfig>,
    ) -> Result<Summary<'a>> {
        let here = std::env::current_dir().unwrap_or_default();
        let shown = |folder: &std::path::Path| {
            folder.strip_prefix(&here).unwrap_or(folder).display().to_string()
        };
        let rated = match Rater::load(store, played.id, &plan).await? {
            Some(rater) => Some(Rated {
                standings: rater.standings(),
                provenances: rater.provenances(store).await?,
            }),
            None => None,
        };
        Ok(Summary {
            played,
            games: store.games(&GameFilter::of_run(played.id)).await?,
            entrants: store.entrants(played.id).await?,
            configs,
            rated,
            pgn_dir: plan.files.map(|files| shown(&files.pgn_dir)),
            command,
            seed: plan.seed,
        })
    }

    /// Against one opponent, by its place in the cast, or against all.
    fn tally(&self, opponent: Option<usize>) -> Tally {
        let meets = |game: &&GameRecord| {
            opponent.is_none_or(|at| game.side_of(self.entrants[at].id).is_some())
        };
        Tally::of(self.entrants[0].id, self.games.iter().filter(meets))
    }

    fn strength(&self, opponent: usize) -> Option<Strength> {
        match self.configs.get(opponent)? {
            PlayerConfig::Engine(seat) => Some(seat.strength),
            _ => None,
        }
    }

    fn eval_view(&self) -> EvalView<'_> {
        let level = |at| match self.strength(at)? {
            Strength::Skill(level) => Some(LevelView { level, tally: self.tally(Some(at)) }),
            _ => None,
        };
        EvalView {
            model: &self.entrants[0].name,
            seed: self.seed,
            opponent_elo: if let Some(Strength::Elo(elo)) = self.strength(1) {
                Some(elo)
            } else {
                None
            },
            tally: self.tally(None),
            levels: (1..self.configs.len()).filter_map(level).collect(),
        }
    }

    fn print(&self) -> Result {
        let all = self.tally(None);
        if all.score.games() + all.unscored == 0 && all.totals.usage.input_tokens == 0 {
            return Ok(());
        }
        let protocol = self.configs[0]
            .as_model()
            .map(|model| format!(", protocol {} {}", model.protocol, model.version));
        line(format!(
            "\n{} (run {}{})\n",
            self.entrants[0].name,
            self.played.id,
            protocol.unwrap_or_default()
        ))?;

        let opponents = 1..self.entrants.len();
        let each = opponents.clone().map(|at| row(&self.entrants[at].name, &self.tally(Some(at))));
        let total = (opponents.len() > 1).then(|| row("All", &all));
        let headings = [
            "Opponent",
            ">Won",
            ">Drawn",
            ">Lost",
            ">Score ± SE",
            ">Moves",
            ">Invalid",
            ">Tokens",
            ">Cost",
        ];
        super::table(&headings, each.chain(total))?;
        line("")?;
        self.notes(&all).into_iter().try_for_each(line)
    }

    fn notes(&self, all: &Tally) -> Vec<String> {
        let games = &self.games;
        let mut notes = vec!["Moves and invalid moves are means a game.".to_owned()];
        if all.forfeits > 0 {
            notes
                .push(format!("Lost by forfeit: {} of {} losses.", all.forfeits, all.score.losses));
        }
        if all.unscored > 0 {
            let unscored =
                games.iter().filter_map(|game| game.ending).filter(|ending| !ending.is_scored());
            let mut causes: Vec<_> = unscored.map(|ending| ending.describe()).collect();
            causes.sort_unstable();
            causes.dedup();
            notes.push(format!(
                "Unscored, and left out of the score: {} ({}).",
                all.unscored,
                causes.join("; ")
            ));
        }
        if all.unfinished > 0 {
            notes.push(format!("Not finished: {}.", all.unfinished));
        }
        let unranked: Vec<_> = games.iter().filter_map(|game| game.unranked.as_ref()).collect();
        notes.extend(
            unranked
                .first()
                .map(|reason| format!("Unranked: {}, because {reason}.", unranked.len())),
        );
        for (at, entrant) in self.entrants.iter().enumerate() {
            let tally = Tally::of(entrant.id, games);
            let totals = tally.totals;
            if totals.calls > 0 {
                let fix = match (totals.unpriced_answers > 0, totals.usage.output_tokens > 0) {
                    (true, true) => " (--price IN,OUT sets a price)",
                    (true, false) => " (the server reports no usage)",
                    (false, _) => "",
                };
                let name = if at > 0 && entrant.name == self.entrants[0].name {
                    "Its opponent"
                } else {
                    &entrant.name
                };
                notes.push(format!("{name}: {}{fix}.", totals_line(&totals)));
                notes.extend(unfinished_cost(&tally).map(|note| format!("{name}: {note}.")));
            }
        }
        notes.extend(self.pgn_dir.as_ref().map(|folder| format!("PGN files are in {folder}/.")));
        notes
    }
}

fn row(opponent: &str, tally: &Tally) -> Vec<String> {
    let score = tally.score.mean().map(|mean| match tally.score.standard_error() {
        Some(error) => format!("{mean:.2} ± {error:.2}"),
        None => format!("{mean:.2}"),
    });
    let mean = |value: Option<f64>| or_dash(value.map(|value| format!("{value:.1}")));
    vec![
        opponent.to_owned(),
        tally.score.wins.to_string(),
        tally.score.draws.to_string(),
        tally.score.losses.to_string(),
        or_dash(score),
        mean(tally.mean_moves()),
        mean(tally.mean_invalid_moves()),
        count(tally.totals.usage.input_tokens + tally.totals.usage.output_tokens),
        cost(tally.totals.cost()),
    ]
}
