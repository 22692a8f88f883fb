use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::Bot;

static SHIPPED: LazyLock<Ladder> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../ladder.json")).expect("the shipped ladder is valid")
});

/// The players that anchor the rating scale, weakest first. `ladder.json` is what
/// `plyground calibrate --json` printed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ladder {
    /// The version that was measured, as it names itself.
    pub stockfish: Option<String>,
    pub seed: u64,
    pub games: usize,
    pub rungs: Vec<Rung>,
    pub links: Vec<Link>,
    /// How far the whole scale could move, by which rung is used to tie it to Stockfish.
    pub scale_margin: i32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rung {
    pub player: RungPlayer,
    pub elo: i32,
    /// Half the 95% interval of the step up from the rung that it was measured against.
    #[serde(default)]
    pub step_margin: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RungPlayer {
    Bot(Bot),
    StockfishNodes(u64),
}

/// A match between a rung and the Stockfish setting that the scale is tied to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    pub rung_elo: i32,
    pub games: u32,
    /// What that setting would be rated by this match alone.
    pub reference_elo: i32,
    pub margin: i32,
}

impl Ladder {
    pub fn shipped() -> &'static Ladder {
        &SHIPPED
    }

    pub fn nearest_bot(&self, elo: i32) -> &Rung {
        let bots = self.rungs.iter().filter(|rung| matches!(rung.player, RungPlayer::Bot(_)));
        bots.min_by_key(|rung| rung.elo.abs_diff(elo)).expect("a ladder has bots")
    }
}
