//! Ending an engine game early, when both engines agree on how it stands.

use serde::{Deserialize, Serialize};

use crate::{Event, GameResult, Side};

const PLIES_TO_WIN: usize = 8;
const PLIES_TO_DRAW: usize = 16;
pub(crate) const EARLIEST_DRAW_PLY: u32 = 80;

/// Thresholds in centipawns. An engine that reports no score is never adjudicated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adjudication {
    pub win_cp: i32,
    pub draw_cp: i32,
}

impl Adjudication {
    /// `plies` counts from the usual start, so it includes those that a FEN's move number tells of.
    pub(crate) fn verdict(self, events: &[Event], plies: u32) -> Option<(GameResult, String)> {
        let Adjudication { win_cp, draw_cp } = self;
        let agree = |plies, holds: &dyn Fn(i32) -> bool| {
            let agreeing = scores(events).take(plies).filter(|score| score.is_some_and(holds));
            agreeing.count() == plies
        };
        let won = |result| {
            let moves = PLIES_TO_WIN / 2;
            Some((result, format!("both engines saw {win_cp} cp or more for {moves} moves")))
        };
        if agree(PLIES_TO_WIN, &|cp| cp >= win_cp) {
            won(GameResult::WhiteWins)
        } else if agree(PLIES_TO_WIN, &|cp| cp <= -win_cp) {
            won(GameResult::BlackWins)
        } else if plies >= EARLIEST_DRAW_PLY && agree(PLIES_TO_DRAW, &|cp| cp.abs() <= draw_cp) {
            let moves = PLIES_TO_DRAW / 2;
            let detail = format!("both engines saw {draw_cp} cp or less for {moves} moves");
            Some((GameResult::Draw, detail))
        } else {
            None
        }
    }
}

/// Of each move, the last first, from White's side.
fn scores(events: &[Event]) -> impl Iterator<Item = Option<i32>> {
    events.windows(2).rev().filter_map(|pair| match pair {
        [Event::EngineLog { side, score_cp, .. }, Event::Move { .. }] => {
            Some(score_cp.map(|cp| if *side == Side::White { cp } else { -cp }))
        }
        [_, Event::Move { .. }] => Some(None),
        _ => None,
    })
}
