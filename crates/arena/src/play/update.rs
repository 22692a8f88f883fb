use plyground_forge::Step;
use plyground_store::GameId;

use super::Pause;
use crate::records::{SprtResult, Standing};

/// News for whoever shows a run. Each is sent after it is in the database.
#[derive(Clone, Debug)]
pub enum Update {
    /// The players' names are final.
    Introduced,
    Moved {
        game: GameId,
        plies: u32,
    },
    Paused(GameId),
    Over(GameId),
    Rated(Vec<Standing>),
    /// A competition's sequential test has moved.
    Tested(SprtResult),
    /// A generation has taken a step, with the turn that it belongs to.
    Stepped(u32, Step),
}

/// How a run stopped.
#[derive(Clone, Debug)]
pub enum RunEnd {
    Finished,
    /// Games are left, for this reason. The run can be resumed.
    Paused(Pause),
    /// Nothing is left to play, and the run did not get what it was for.
    Failed(String),
}
