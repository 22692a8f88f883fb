//! One game between a trainee and its opponent.

use std::rc::Rc;

use async_trait::async_trait;
use plyground_engine::score_lost;
use plyground_game::{Ending, Game, GameResult, Move, Side, fen, legal_moves, pgn, read_uci};
use plyground_llm::{Exchange, Gate, GateClosed, Message, Recalled};
use plyground_meter::Usd;
use plyground_players::{Moderator, Player, Prompter};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::rules::{Choice, Reward, Rules};
use crate::{Error, Result, text::chat_messages};

/// The size of the search that judges a move.
const POSITIONS: u32 = 30_000;
const INVALID: f64 = -1.0;
/// The worst legal move is still better than an invalid one.
const WORST_LEGAL: f64 = -0.99;
/// How far a win or a loss moves an adaptive level. It is about half a rung.
const LEVEL_STEP: f64 = 50.0;

/// How an episode begins, and how far it had got if it is being restored.
#[derive(Deserialize)]
pub(super) struct Start {
    seed: u64,
    /// How many episodes have begun since the seed was set.
    episode: u64,
    index: Option<usize>,
    fen: Option<String>,
    level: Option<f64>,
    /// Each reply, and whether it was cut off.
    replies: Vec<(String, bool)>,
    /// The opponent's moves, in UCI. An engine might not choose them again.
    answers: Vec<String>,
}

pub(super) struct Episode {
    rules: Rc<Rules>,
    game: Game,
    side: Side,
    prompter: Prompter,
    opponent: Box<dyn Player>,
    opponent_name: String,
    opponent_elo: Option<f64>,
    level: f64,
}

/// What Gymnasium's `step` returns, and what the caller must keep.
#[derive(Serialize)]
pub(super) struct Step {
    messages: Vec<Value>,
    reward: f64,
    terminated: bool,
    truncated: bool,
    info: Info,
    /// The opponent's move in this step.
    answer: Option<String>,
    /// For the next episode.
    level: f64,
}

#[derive(Serialize)]
struct Info {
    fen: String,
    color: Side,
    plies: u32,
    legal_moves: Vec<String>,
    invalid_moves: u32,
    opponent: String,
    opponent_elo: Option<f64>,
    #[serde(flatten)]
    puzzle: Option<PuzzleInfo>,
    #[serde(flatten)]
    end: Option<End>,
}

#[derive(Serialize)]
struct PuzzleInfo {
    puzzle: String,
    puzzle_rating: Option<u32>,
    themes: Vec<String>,
}

#[derive(Serialize)]
struct End {
    result: GameResult,
    ending: Ending,
    detail: String,
    /// 1, 0.5 or 0 for the trainee. `None` if the game is unscored.
    score: Option<f64>,
    pgn: String,
}

/// Bots and engines make no calls.
struct NoCalls;

/// The reward for a move, or with `None` for a reply that has no legal one.
pub(super) fn move_reward(game: &Game, played: Option<Move>) -> f64 {
    played.map_or(INVALID, |played| (0.0 - score_lost(game, played, POSITIONS)).max(WORST_LEGAL))
}

impl Step {
    pub(super) fn is_last(&self) -> bool {
        self.terminated || self.truncated
    }
}

impl Episode {
    /// `env` tells its engine's searches from those of other games.
    pub(super) async fn begin(rules: Rc<Rules>, env: u64, start: Start) -> Result<(Episode, Step)> {
        let Start { seed, episode, index, fen, level, replies, answers } = start;
        let mut dice =
            Xoshiro256PlusPlus::seed_from_u64(seed ^ episode.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let bots_seed: u64 = dice.random();
        let level = level.unwrap_or(rules.levels()[0]);
        let (setup, side, opponent) =
            rules.game(Choice { seed, index, fen: fen.as_deref(), level, dice })?;
        let game_id = (env ^ bots_seed).cast_signed();
        let mut episode = Episode {
            game: Game::new(setup),
            prompter: rules.prompter.for_side(side),
            opponent: opponent
                .seat(game_id, side.other(), bots_seed, &Moderator::default())
                .expect("it is no person"),
            opponent_name: opponent.config().name(),
            opponent_elo: opponent.config().rung_elo(),
            rules,
            side,
            level,
        };
        let mut answers = answers.iter();
        episode.replay_an_answer(&mut answers)?;
        for (reply, was_cut_off) in replies {
            episode.prompter.prompt(&mut episode.game).map_err(Error::refused)?;
            episode.prompter.hear(reply, was_cut_off, &mut episode.game).map_err(Error::refused)?;
            episode.replay_an_answer(&mut answers)?;
        }
        let first = episode.go_on(0.0).await?;
        Ok((episode, first))
    }

    pub(super) async fn step(&mut self, reply: String, was_cut_off: bool) -> Result<Step> {
        let before = (self.rules.reward == Reward::Moves).then(|| self.game.clone());
        self.prompter.hear(reply, was_cut_off, &mut self.game).map_err(Error::refused)?;
        let judged = before.map(|before| {
            let played = self.game.moves().get(before.moves().len());
            move_reward(
                &before,
                played.and_then(|played| read_uci(&played.uci.to_string(), before.position()).ok()),
            )
        });
        let mut step = self.go_on(judged.unwrap_or(0.0)).await?;
        if let Some(End { score: Some(score), .. }) = step.info.end {
            step.reward = judged.unwrap_or(2.0 * score - 1.0);
            let [least, most] = self.rules.levels();
            step.level = (self.level + LEVEL_STEP * (2.0 * score - 1.0)).clamp(least, most);
        }
        Ok(step)
    }

    fn awaits_the_opponent(&self) -> bool {
        self.game.outcome().is_none() && self.game.turn() != self.side
    }

    fn replay_an_answer<'a>(&mut self, answers: &mut impl Iterator<Item = &'a String>) -> Result {
        if let Some(uci) = self.awaits_the_opponent().then(|| answers.next()).flatten() {
            let changed = |_| {
                Error::bad_input(
                    "the episode cannot be restored, as a file of its settings has changed",
                    "call reset()",
                )
            };
            self.game.play(read_uci(uci, self.game.position()).map_err(changed)?, 0);
        }
        Ok(())
    }

    /// Has the opponent move, if it is its turn, and asks the trainee again.
    async fn go_on(&mut self, reward: f64) -> Result<Step> {
        let moves = self.game.moves().len();
        while self.awaits_the_opponent() {
            self.opponent
                .act(&mut self.game, &mut NoCalls, &CancellationToken::new())
                .await
                .map_err(Error::broke)?;
        }
        let sent = self.prompter.prompt(&mut self.game).map_err(Error::refused)?;
        let messages = match self.rules.prompter.is_continuation() {
            true => chat_messages("", &[Message::user(sent.document(), None)]),
            false => chat_messages(&sent.system, sent.messages()),
        };
        let ending = self.game.outcome().map(|outcome| outcome.ending);
        let truncated =
            ending.is_some_and(|ending| ending == Ending::MoveLimit || !ending.is_scored());
        Ok(Step {
            messages,
            reward,
            terminated: ending.is_some() && !truncated,
            truncated,
            info: self.info(),
            answer: self.game.moves().get(moves).map(|played| played.uci.to_string()),
            level: self.level,
        })
    }

    fn info(&self) -> Info {
        let Episode { game, side, .. } = self;
        let end = game.outcome().map(|outcome| {
            let score =
                outcome.result.winner().map_or(0.5, |winner| f64::from(u8::from(winner == *side)));
            let roster = [
                (side.title(), "model".to_owned()),
                (side.other().title(), self.opponent_name.clone()),
            ];
            End {
                result: outcome.result,
                ending: outcome.ending,
                detail: outcome.describe(),
                score: outcome.ending.is_scored().then_some(score),
                pgn: pgn(game, &roster, &[], &[]),
            }
        });
        Info {
            fen: fen(game.position()),
            color: *side,
            plies: game.plies(),
            legal_moves: legal_moves(game.position()),
            invalid_moves: game.invalid_moves()[*side],
            opponent: self.opponent_name.clone(),
            opponent_elo: self.opponent_elo,
            puzzle: game.setup().puzzle().map(|puzzle| PuzzleInfo {
                puzzle: puzzle.id.clone(),
                puzzle_rating: puzzle.known_rating(),
                themes: puzzle.themes.clone(),
            }),
            end,
        }
    }
}

#[async_trait]
impl Gate for NoCalls {
    fn is_capped(&self) -> bool {
        false
    }

    fn recall(&mut self) -> Option<Recalled> {
        None
    }

    async fn reserve(&mut self, _: Option<Usd>) -> Result<i64, GateClosed> {
        Err(GateClosed)
    }

    async fn settle(&mut self, _: i64, _: Exchange) -> Result<(), GateClosed> {
        Err(GateClosed)
    }
}
