//! A model writes and compiles a chess engine.
//!
//! The work is a list of [`Step`]s. A [`Workshop`] is rebuilt from them and from nothing else, the
//! model's files included, and says what comes next. Its caller makes the calls and keeps the steps.

mod compiler;
mod prompts;
mod scripted;
mod sources;
mod step;
mod workshop;

pub use compiler::{Compiler, Verdict};
pub use prompts::{Brief, PROMPT_VERSION};
pub use scripted::respond_as_scripted;
pub use step::Step;
pub use workshop::{Next, Workshop};
