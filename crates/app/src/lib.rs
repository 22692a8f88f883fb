//! Everything that Plyground does, as methods of [`App`]. Each returns a report, which serialises to
//! what the command of that name prints with `--json`.
//!
//! This rates the stand-in model, which needs no key. Any other [spec](plyground_players::Spec) works
//! the same way.
//!
//! ```
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use plyground_app::{
//!     App,
//!     runs::{RateOptions, RunOptions, Unwatched},
//!     settings::Settings,
//! };
//! use plyground_arena::kinds::RunReport;
//! use plyground_store::Location;
//!
//! let folder = tempfile::tempdir()?;
//! let app = App::new(Settings::default(), Location::Sqlite(folder.path().join("games.sqlite3")));
//!
//! let mut rate = RateOptions::new(["scripted"]);
//! rate.max_games = 8;
//! let mut options = RunOptions::default();
//! options.seed = Some(1);
//! let outcome = app.rate(&rate, &options, &Unwatched).await?;
//!
//! let Some(RunReport::Rating(report)) = outcome.report() else { panic!("it was no dry run") };
//! let rating = &report.ratings[0];
//! println!("{:?} Elo, from {:?} to {:?}", rating.elo, rating.low, rating.high);
//! assert_eq!((rating.tally.score.games(), rating.stopped), (8, Some("max_games")));
//! assert!(rating.low < rating.elo && rating.elo < rating.high);
//! # Ok(())
//! # }
//! ```
//!
//! A program that writes or plays generated engines calls [`plyground_sandbox::serve_if_helper`] first
//! in `main`.
//!
//! Nothing here prints. Warnings go to [`tracing`], progress to an [`Observer`](runs::Observer), and
//! an [`Error`] leaves its advice for the caller to [word](plyground_arena::problem).

pub mod analysis;
mod app;
pub mod backup;
pub mod doctor;
mod env;
pub mod export;
pub mod files;
pub mod games;
pub mod history;
pub mod import;
pub mod keys;
pub mod leaderboards;
pub mod models;
mod observer;
pub mod openings;
pub mod protocols;
pub mod puzzles;
pub mod report;
pub mod runs;
pub mod settings;
pub mod status;
pub mod tag;
pub mod text;
pub mod tournaments;
pub mod worker;

pub use app::App;
pub use plyground_arena::Error;

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Work that may be long, to be awaited. It is boxed so that it is compiled here, and optimised: an
/// `async fn` is compiled anew in each crate that awaits it.
pub type Work<'a, T> = futures_util::future::LocalBoxFuture<'a, Result<T>>;
