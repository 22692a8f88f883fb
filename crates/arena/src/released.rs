//! The paths that the first release gave its items. They stay, so that programs keep compiling.

pub use crate::{
    analyser::Analyser,
    catalogue::{Catalogue, CatalogueEntry, CatalogueError, Sources},
    kinds::{Calibration, Manifest, Rater, Run},
    play::{Arena, Cast, Estimate, KeyLookup, MOVES_ASSUMED, Pause, Refusal, RunEnd, Update},
    queue::{
        Blueprint, Challenge, Challenger, Cron, Lobby, Placing, Recruiter, Shift, Standings,
        Tournament, Worker, WorkerOptions,
    },
    records::{
        Analysis, Anchors, ByPhase, CallView, CompetitionPlan,
        ENGINES_LEADERBOARD as ENGINES_BOARD, FieldFilter, Fixture, Format, GameFiles, GameView,
        GenerationPlan, Leaderboard as Board, MoveAnalysis, Plan, Profile, Purpose, Ranked,
        RatingPlan, Row, SprtResult, Standing, Tally, TotalsView, TournamentPlan, Until, Veil,
        Verification, is_provisional, load_game, load_leaderboards as load_boards, near_matches,
        pgn_of, timestamp, verify,
    },
};
