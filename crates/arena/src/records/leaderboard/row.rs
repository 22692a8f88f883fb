use std::collections::HashMap;

use plyground_game::Side;
use plyground_meter::Usd;
use plyground_stats::{Fit, Rating};
use serde::{Serialize, Serializer};

use super::{Contestant, Ranked};
use crate::records::Tally;

const FIRM_GAMES: u32 = 20;
const FIRM_MARGIN: f64 = 200.0;
const FIRM_UNSCORED_SHARE: f64 = 0.05;

/// A line of a leaderboard. These fields are a public contract: add, never rename.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct Row {
    #[serde(skip)]
    pub(super) player: usize,
    /// Half the interval's width, rounded as the command line prints it.
    #[serde(rename = "margin", serialize_with = "as_margin")]
    #[schemars(with = "Option<f64>")]
    pub rating: Option<Rating>,
    #[serde(skip)]
    pub rating_at_worst: Option<Rating>,
    pub rank: usize,
    pub name: String,
    /// All that defines it.
    pub contestant: String,
    /// Which checkpoint of a model it is, if its spec said.
    pub revision: Option<String>,
    /// `None` with no scored game. A side of the interval is `None` where it is open.
    pub elo: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub provisional: bool,
    /// If `truncated` and `context` games had been lost.
    pub elo_at_worst: Option<f64>,
    /// Its rating is fixed, by the ladder or by the user.
    pub anchored: bool,
    pub rung: bool,
    pub scripted: bool,
    pub connected_to_anchor: bool,
    /// Ratings compare only within a group. Those that are connected to an anchor are group 1.
    pub group: Option<usize>,
    pub games: u32,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    pub unscored: u32,
    /// Of all the moves that it tried.
    pub invalid_move_rate: Option<f64>,
    /// Of its scored games.
    pub forfeit_rate: Option<f64>,
    pub accuracy: Option<f64>,
    /// The standard deviation of its accuracy from game to game.
    pub consistency: Option<f64>,
    pub cost_per_game_usd: Option<Usd>,
    pub latency_per_move_ms: Option<f64>,
    #[serde(flatten)]
    chessbench: ChessBenchFields,
}

/// What ChessBench's leaderboard file has besides, for the programs that read it.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
struct ChessBenchFields {
    engine_id: String,
    provider_model: String,
    run_id: String,
    score: f64,
    score_pct: f64,
    win_pct: f64,
    draw_pct: f64,
    loss_pct: f64,
    white_games: u32,
    white_score: f64,
    black_games: u32,
    black_score: f64,
    avg_opponent_elo: Option<f64>,
}

/// Whether a rating rests on too few games, or leaves out too many.
pub fn is_provisional(rating: Option<Rating>, scored: u32, unscored: u32) -> bool {
    scored < FIRM_GAMES
        || rating.and_then(|rating| rating.margin()).is_none_or(|margin| margin > FIRM_MARGIN)
        || f64::from(unscored) > FIRM_UNSCORED_SHARE * f64::from(scored + unscored)
}

pub(crate) fn as_margin<S: Serializer>(
    rating: &Option<Rating>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    rating.and_then(|rating| rating.margin()).map(f64::round_ties_even).serialize(serializer)
}

impl Row {
    pub fn points(&self) -> f64 {
        self.chessbench.score
    }

    pub fn mean_opponent(&self) -> Option<f64> {
        self.chessbench.avg_opponent_elo
    }
}

impl Ranked<'_> {
    /// By group, then by the interval's lower end: three wins do not outrank ten wins and two losses.
    pub fn rows(&self) -> Vec<Row> {
        let leaderboard = self.leaderboard;
        let at_worst = (!leaderboard.escapes.is_empty()).then(|| {
            let mut results = leaderboard.results.clone();
            leaderboard.escapes.iter().for_each(|loss| results.add(*loss));
            Fit::new(&results, &self.anchors)
        });
        let opponents =
            leaderboard.results.mean_opponents(&self.fit, leaderboard.contestants.len());
        let players =
            leaderboard.contestants.iter().enumerate().filter(|(_, player)| player.has_games());
        let mut rows: Vec<_> = players
            .map(|(at, player)| self.row_of(at, player, at_worst.as_ref(), opponents[at]))
            .collect();

        let group = |row: &Row| {
            row.rating.map(|rating| if rating.is_anchored { None } else { Some(rating.group) })
        };
        let mut sizes = HashMap::new();
        rows.iter().for_each(|row| *sizes.entry(group(row)).or_insert(0) += 1);
        let order = |row: &Row| {
            (row.rating.is_none(), !row.connected_to_anchor, -sizes[&group(row)], group(row))
        };
        let lowest = |value: Option<f64>| value.unwrap_or(f64::NEG_INFINITY);
        rows.sort_by(|a, b| {
            let by_rating = lowest(b.low)
                .total_cmp(&lowest(a.low))
                .then(lowest(b.elo).total_cmp(&lowest(a.elo)));
            order(a).cmp(&order(b)).then(by_rating).then_with(|| a.name.cmp(&b.name))
        });
        let mut groups = 0;
        let mut last = None;
        for (row, rank) in rows.iter_mut().zip(1..) {
            groups += usize::from(last.replace(group(row)) != Some(group(row)));
            (row.rank, row.group) = (rank, row.rating.map(|_| groups));
        }
        rows
    }

    fn row_of(
        &self,
        at: usize,
        player: &Contestant,
        at_worst: Option<&Fit>,
        mean_opponent: Option<f64>,
    ) -> Row {
        let rating = self.fit.rating(at);
        let anchored = self.anchors[at].is_some();
        let tally @ Tally { score, unscored, .. } = player.tally();
        let share = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
        let percent = |part: f64| (1_000.0 * part / f64::from(score.games().max(1))).round() / 10.0;
        let [analysed, sum, squares] = player.accuracies;
        let spread =
            (squares as f64 - (sum as f64).powi(2) / analysed as f64) / (analysed as f64 - 1.0);
        let (provider_model, run_id) = player.name.rsplit_once('/').unwrap_or((&player.name, ""));
        let [white, black] = Side::BOTH.map(|side| player.tallies[side].score);
        let rating_at_worst =
            at_worst.filter(|_| !anchored && unscored > 0).and_then(|fit| fit.rating(at));
        Row {
            player: at,
            rating,
            rating_at_worst,
            rank: 0,
            name: player.name.clone(),
            contestant: player.key.clone(),
            revision: player.revision.clone(),
            elo: rating.map(|rating| rating.elo.round()),
            low: rating.and_then(|rating| rating.low.map(f64::round)),
            high: rating.and_then(|rating| rating.high.map(f64::round)),
            provisional: !anchored && is_provisional(rating, score.games(), unscored),
            elo_at_worst: rating_at_worst.map(|rating| rating.elo.round()),
            anchored,
            rung: player.rung_elo.is_some(),
            scripted: player.is_scripted,
            connected_to_anchor: rating.is_some_and(|rating| rating.is_anchored),
            group: None,
            games: score.games(),
            wins: score.wins,
            draws: score.draws,
            losses: score.losses,
            unscored,
            invalid_move_rate: share(player.invalid_moves, player.invalid_moves + player.moves),
            forfeit_rate: tally.forfeit_rate(),
            accuracy: share(sum, 100 * analysed),
            consistency: (analysed > 1).then(|| spread.max(0.0).sqrt() / 100.0),
            cost_per_game_usd: player
                .totals
                .cost()
                .filter(|_| player.is_model)
                .map(|cost| cost.scaled(1, (score.games() + unscored).into())),
            latency_per_move_ms: share(player.ms, player.moves),
            chessbench: ChessBenchFields {
                engine_id: player.name.clone(),
                provider_model: provider_model.to_owned(),
                run_id: run_id.to_owned(),
                score: score.points(),
                score_pct: percent(score.points()),
                win_pct: percent(score.wins.into()),
                draw_pct: percent(score.draws.into()),
                loss_pct: percent(score.losses.into()),
                white_games: white.games(),
                white_score: white.points(),
                black_games: black.games(),
                black_score: black.points(),
                avg_opponent_elo: mean_opponent.map(f64::round),
            },
        }
    }
}
