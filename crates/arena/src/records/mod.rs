//! What is stored, as types and as reports. Nothing here writes, plays or spends.

mod analysis;
mod crosstable;
mod game;
mod leaderboard;
mod mistakes;
mod names;
mod pgn;
mod plan;
mod profile;
mod puzzles;
mod run;
mod standing;
mod stored;
mod tally;
mod undecided;
mod veil;
mod verify;

pub use analysis::{Analysis, ByPhase, MoveAnalysis};
pub use crosstable::{Crosstable, Pairing};
pub use game::{CallView, GameView, TotalsView, bare_game, load_game, timestamp};
pub(crate) use leaderboard::as_margin;
pub use leaderboard::{
    Anchors, ENGINES_LEADERBOARD, Leaderboard, Ranked, Row, is_provisional, load_leaderboards,
    near_matches,
};
pub use pgn::pgn_of;
pub use plan::{
    CompetitionPlan, FieldFilter, Fixture, Format, GameFiles, GenerationPlan, Plan, Purpose,
    PuzzlePlan, PuzzleSet, RatingPlan, TournamentPlan, Until,
};
pub use profile::Profile;
pub use puzzles::{
    Attempt, Mark, NamedGroup, Paired, PuzzleGroup, PuzzleLeaderboard, PuzzleRow, PuzzleScore,
    PuzzleView,
};
pub use run::{RunProgress, RunView};
pub use standing::{SprtResult, Standing};
pub use stored::{RunKind, StoredEntrant, StoredRun};
pub use tally::{Tally, TallyView};
pub(crate) use tally::{half_points_of_white, is_an_escape};
pub use undecided::{Errors, Undecided};
pub use veil::Veil;
pub use verify::{Verification, verify};
