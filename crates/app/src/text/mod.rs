//! Results in words, for the terminal and for files alike.

mod chat;
mod documents;
mod events;
mod numbers;
mod puzzles;
mod ratings;

pub(crate) use chat::chat_messages;
pub use documents::{csv_row, inert, is_active, markdown_table, write_pretty};
pub(crate) use documents::{csv_text, escape_latex, escape_markdown, escape_xml};
pub use events::remark;
pub use numbers::{
    cost, count, or_dash, plural, rough_time, totals_line, unfinished_cost, unknown_costs,
};
pub use puzzles::{
    PUZZLE_SCALE, attempt_text, paired_text, points_text, puzzle_cells, puzzle_leaderboard_cells,
    puzzle_leaderboard_notes, puzzle_rating_text, puzzle_row_name, solve_rate_text,
};
pub(crate) use ratings::{DIAGNOSTICS, marked_name};
pub use ratings::{
    exclusion_note, leaderboard_cells, leaderboard_notes, programs_note, rating_text, row_name,
    row_rating,
};
