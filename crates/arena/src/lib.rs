//! Plays runs, and reads what they leave.
//!
//! Each folder uses only those above it here:
//!
//! | Folder | Holds |
//! |---|---|
//! | [`records`] | Stored runs and games, tallies, leaderboards and the veil. It only reads |
//! | [`catalogue`] | What is known of models, and [`Equipped`](catalogue::Equipped) players |
//! | [`play`] | One game, from its claim to its end, with its budgets and pauses |
//! | [`queue`] | Tournaments and challenges, and the workers that play them |
//! | [`kinds`] | Each kind of run: how it is played, resumed and reported |
//!
//! To start a run as a command does, use the crate `plyground_app`. This is what it does for two bots:
//!
//! ```
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use plyground_arena::{
//!     play::{Arena, Cast},
//!     records::{Crosstable, Fixture, Plan, Purpose},
//! };
//! use plyground_engine::Bot;
//! use plyground_game::BySide;
//! use plyground_players::PlayerConfig;
//! use plyground_store::{Location, Store};
//!
//! let folder = tempfile::tempdir()?;
//! let store = Store::open(&Location::Sqlite(folder.path().join("games.sqlite3"))).await?;
//! let bots = ["a", "b"].map(|name| PlayerConfig::Bot { name: name.into(), bot: Bot::RANDOM });
//! let plan = Plan::new(Purpose::Match);
//! let cast = Cast::without_keys(bots.into(), &plan)?;
//! let game = Fixture { players: BySide { white: 0, black: 1 }, setup: Default::default() };
//!
//! let arena = Arena::join(&store).await?;
//! let run = arena.create("play", plan, cast, vec![game; 3]).await?;
//! let id = run.id();
//! run.play(tokio::sync::mpsc::unbounded_channel().0, &Default::default()).await?;
//! arena.leave().await?;
//!
//! let crosstable = Crosstable::load(&store, id).await?;
//! assert_eq!(crosstable.pairings[0].tallies.white.score.games(), 3);
//! # Ok(())
//! # }
//! ```

pub mod analyser;
pub mod catalogue;
mod error;
pub mod kinds;
pub mod play;
pub mod problem;
pub mod queue;
pub mod records;
mod released;

pub use error::{ArenaError, Error};
pub use released::*;
