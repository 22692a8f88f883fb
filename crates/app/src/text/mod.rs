//! Results in words, for the terminal and for files alike.

mod documents;
mod events;
mod numbers;
mod ratings;

pub use documents::{csv_row, inert, is_active, markdown_table, write_pretty};
pub(crate) use documents::{csv_text, escape_latex, escape_markdown, escape_xml};
pub use events::remark;
pub use numbers::{
    cost, count, or_dash, plural, rough_time, totals_line, unfinished_cost, unknown_costs,
};
pub(crate) use ratings::DIAGNOSTICS;
pub use ratings::{
    exclusion_note, leaderboard_cells, leaderboard_notes, rating_text, row_name, row_rating,
};
