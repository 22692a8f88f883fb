//! One file for each command: its flags, and the call that they make.

pub(crate) mod analyse;
pub(crate) mod backup;
pub(crate) mod calibrate;
pub(crate) mod cancel;
pub(crate) mod compare;
pub(crate) mod compete;
pub(crate) mod doctor;
pub(crate) mod eval;
pub(crate) mod export;
pub(crate) mod games;
pub(crate) mod generate;
pub(crate) mod halt;
pub(crate) mod import;
pub(crate) mod leaderboard;
pub(crate) mod models;
pub(crate) mod openings;
pub(crate) mod play;
pub(crate) mod rate;
pub(crate) mod report;
pub(crate) mod restore;
pub(crate) mod resume;
pub(crate) mod serve;
pub(crate) mod status;
pub(crate) mod tournament;
pub(crate) mod verify;
pub(crate) mod worker;
