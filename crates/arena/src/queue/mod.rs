//! Runs that belong to nobody: tournaments and challenges, and the workers that play them.

mod challenge;
mod cron;
mod tournament;
mod worker;

pub use challenge::{Challenge, Challenger, Lobby};
pub use cron::Cron;
pub(crate) use tournament::TournamentEntrant;
pub use tournament::{Blueprint, Placing, Recruiter, Standings, Tournament};
pub use worker::{Shift, Worker, WorkerOptions};
