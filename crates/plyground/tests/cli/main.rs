//! The binary, driven as a user drives it: real processes, sockets, Stockfish and databases.
#![cfg(test)]

mod accounts;
mod analysis;
mod backup;
mod bad_days;
mod bad_input;
mod budgets;
mod catalogue;
mod chessbench;
mod compete;
mod crashes;
mod engines;
mod eval;
mod faults;
mod fuzz;
mod generate;
mod http;
mod humans;
mod import;
mod keys;
mod leaderboard;
mod peers;
mod pools;
mod prompts;
mod rate;
mod records;
mod sandbox;
mod site;
mod terminal;
mod toolbox;
mod tools;
mod tournaments;
mod user;
mod windows;
mod wires;
mod workers;
