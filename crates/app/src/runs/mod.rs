//! Starting, resuming and cancelling runs.
//!
//! Each command that starts one has a file here, which only turns its options into players and a
//! plan. From `launch.rs` on they all share one path.

mod amend;
mod book;
mod calibrate;
mod compete;
mod contestants;
mod dry_run;
mod eval;
mod game_files;
mod generate;
mod launch;
mod naming;
mod options;
mod outcome;
mod play;
mod puzzles;
mod rate;
mod relay;
mod resume;

pub use crate::observer::{Live, News, Observer, Unwatched};
pub(crate) use amend::Resumption;
pub use calibrate::CalibrateOptions;
pub use compete::CompeteOptions;
pub(crate) use dry_run::Marked;
pub use dry_run::{CompetitionDryRun, DryRun, GamesDryRun, GenerationDryRun, OutlookView};
pub use eval::{EvalOptions, Opponents};
pub use generate::GenerateOptions;
pub(crate) use generate::no_model;
pub(crate) use launch::{Launch, NewRun};
pub(crate) use naming::name_engines_apart;
pub use options::RunOptions;
pub use outcome::{Cancelled, Outcome, Played};
pub use play::{Chat, PlayOptions};
pub use puzzles::PuzzleOptions;
pub use rate::RateOptions;
pub(crate) use relay::observe;
pub use resume::ResumeOptions;
