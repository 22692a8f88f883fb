//! Results in words, for the terminal and for files alike.

mod documents;
mod events;
mod numbers;
mod ratings;

pub(crate) use documents::escape_markdown;
pub use documents::{csv_row, inert, is_active, markdown_table, write_pretty};
pub use events::remark;
pub use numbers::{
    cost, count, or_dash, plural, rough_time, totals_line, unfinished_cost, unknown_costs,
};
pub(crate) use ratings::DIAGNOSTICS;
pub use ratings::{leaderboard_cells, leaderboard_notes, rating_text, row_name, row_rating};
