//! What a run would do, cost and take. These fields are a public contract: add, never rename.

use plyground_arena::{
    kinds::Outlook,
    play::{Cast, UsualGame},
    records::{CompetitionPlan, Fixture, GenerationPlan, Plan, Until},
};
use plyground_game::BySide;
use plyground_meter::{Usage, Usd};
use plyground_players::{ModelConfig, PlayerConfig};
use plyground_store::{Caps, Store};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::{
    Result,
    text::{cost, plural},
};

/// What a generation's turn is taken to add to its conversation.
const TOKENS_A_TURN: u64 = 4_000;

/// The plan of a run that was not played.
#[derive(Debug)]
#[non_exhaustive]
pub enum DryRun {
    Games(GamesDryRun),
    Competition(CompetitionDryRun),
    Generation(GenerationDryRun),
}

/// The plan of a run whose games are known, or can be guessed.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct GamesDryRun {
    /// The names of each game's players.
    pub pairings: Vec<BySide<String>>,
    pub concurrency: usize,
    pub budgets: Caps,
    #[serde(flatten)]
    pub outlook: OutlookView,
    /// Whether the games are only a guess.
    #[serde(skip)]
    pub is_a_guess: bool,
    #[serde(skip)]
    pub players: Vec<PlayerConfig>,
}

/// The plan of a competition. One with no set end has no games or time.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct CompetitionDryRun {
    pub planned_games: Option<usize>,
    pub engines: Vec<String>,
    pub time_controls: Vec<String>,
    pub concurrency: usize,
    pub estimated_cost_usd: Usd,
    pub estimated_seconds: Option<f64>,
}

/// The plan of a generation that takes all its turns, with no caching.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct GenerationDryRun {
    pub run_dir: String,
    pub max_turns: u64,
    pub estimated_input_tokens: u64,
    pub estimated_output_tokens: u64,
    pub estimated_cost_usd: Option<Usd>,
    pub estimated_seconds: f64,
    #[serde(skip)]
    pub author: String,
    #[serde(skip)]
    pub tokens_a_turn: u64,
}

/// An [`Outlook`], with its JSON and its words.
#[derive(Debug)]
#[non_exhaustive]
pub struct OutlookView(pub Outlook);

/// Marks a document as that of a dry run, which has no games.
#[derive(Serialize)]
pub(crate) struct Marked<'a, T> {
    dry_run: bool,
    games: [(); 0],
    #[serde(flatten)]
    plan: &'a T,
}

impl<'a, T> Marked<'a, T> {
    pub(crate) fn new(plan: &'a T) -> Marked<'a, T> {
        Marked { dry_run: true, games: [], plan }
    }
}

impl Serialize for DryRun {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            DryRun::Games(plan) => Marked::new(plan).serialize(serializer),
            DryRun::Competition(plan) => Marked::new(plan).serialize(serializer),
            DryRun::Generation(plan) => Marked::new(plan).serialize(serializer),
        }
    }
}

impl DryRun {
    pub(crate) async fn of_games(
        store: &Store,
        plan: &Plan,
        cast: &Cast,
        fixtures: &[Fixture],
    ) -> Result<DryRun> {
        let players = cast.introduce().await?;
        let name = |at: usize| match plan.rating() {
            Some(rating) if at >= rating.contestants => "the ladder".to_owned(),
            _ => players[at].name(),
        };
        let names = |fixture: &Fixture| BySide::from_fn(|side| name(fixture.players[side]));
        let outlook = Outlook::of(store, plan, cast, fixtures).await?;
        Ok(DryRun::Games(GamesDryRun {
            pairings: fixtures.iter().map(names).collect(),
            concurrency: plan.concurrency,
            budgets: plan.caps(),
            is_a_guess: plan.rating().is_some() || outlook.is_of_puzzles,
            outlook: outlook.into(),
            players,
        }))
    }

    pub(super) fn of_a_competition(
        competition: &CompetitionPlan,
        engines: Vec<String>,
        concurrency: usize,
    ) -> DryRun {
        let games = match competition.until {
            Until::RoundRobin => Some(engines.len() * (engines.len() - 1)),
            Until::Games(games) => Some(games as usize),
            Until::Stopped => None,
        };
        let time =
            |games: usize| competition.usual_time(games) / concurrency.min(games).max(1) as u32;
        DryRun::Competition(CompetitionDryRun {
            planned_games: games,
            engines,
            time_controls: competition
                .timings
                .iter()
                .map(|timing| timing.control.to_string())
                .collect(),
            concurrency,
            estimated_cost_usd: Usd::ZERO,
            estimated_seconds: games.map(|games| time(games).as_secs_f64().ceil()),
        })
    }

    pub(super) fn of_a_generation(generation: &GenerationPlan, author: &ModelConfig) -> DryRun {
        let turns = u64::from(generation.brief.max_turns);
        let usage = Usage {
            input_tokens: TOKENS_A_TURN * turns * (turns + 1) / 2,
            output_tokens: TOKENS_A_TURN * turns,
            ..Usage::default()
        };
        let price = author.model.expected_price();
        let time =
            UsualGame::time_to_write(&author.model, TOKENS_A_TURN) * generation.brief.max_turns;
        DryRun::Generation(GenerationDryRun {
            run_dir: generation.folder.to_string_lossy().into_owned(),
            max_turns: turns,
            estimated_input_tokens: usage.input_tokens,
            estimated_output_tokens: usage.output_tokens,
            estimated_cost_usd: price.map(|price| price.cost(&usage, std::time::SystemTime::now())),
            estimated_seconds: time.as_secs_f64().ceil(),
            author: author.name.clone(),
            tokens_a_turn: TOKENS_A_TURN,
        })
    }
}

impl From<Outlook> for OutlookView {
    fn from(outlook: Outlook) -> OutlookView {
        OutlookView(outlook)
    }
}

impl OutlookView {
    /// Such as `$50.00: about 12 games, ±190`.
    pub fn what_the_budget_buys(&self) -> Option<String> {
        let (budget, games) = self.0.budget.zip(self.0.games_within_budget)?;
        let margin = self.0.margin_within_budget.map(|margin| format!(", ±{margin}"));
        Some(match games {
            0 => format!("{budget}: probably not one whole {}", self.0.unit()),
            games => {
                format!(
                    "{budget}: about {}{}",
                    plural(games, self.0.unit()),
                    margin.unwrap_or_default()
                )
            }
        })
    }

    pub(super) fn warn_if_underfunded(&self) {
        if let Some(bought) = self.what_the_budget_buys().filter(|_| self.0.is_underfunded()) {
            tracing::warn!(
                "the budget is under half of the estimated {} for {}. {bought}",
                cost(self.0.estimate.cost),
                plural(self.0.games, self.0.unit()),
            );
        }
    }
}

impl Serialize for OutlookView {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let OutlookView(outlook @ Outlook { estimate, .. }) = self;
        let fields = json!({
            "planned_games": outlook.games,
            "estimated_calls": estimate.calls,
            "estimated_input_tokens": estimate.usage.input_tokens,
            "estimated_output_tokens": estimate.usage.output_tokens,
            "estimated_cost_usd": estimate.cost,
            "estimated_seconds": outlook.time.as_secs_f64().ceil(),
            "measured_calls": outlook.measured_calls,
            "flex_saving_usd": outlook.flex_saving,
            "games_within_budget": outlook.games_within_budget,
            "margin_within_budget": outlook.margin_within_budget,
        });
        fields.serialize(serializer)
    }
}
