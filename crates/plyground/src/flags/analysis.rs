use std::path::PathBuf;

use plyground_app::analysis::AnalysisOptions;

use super::up_to;

#[derive(clap::Args)]
pub(crate) struct AnalysisFlags {
    /// Stockfish's nodes for each position
    #[arg(long, value_name = "N", default_value_t = AnalysisOptions::USUAL_NODES, value_parser = up_to::<1_000_000_000>)]
    nodes: u32,

    /// Stockfish's program [env: STOCKFISH_PATH]
    #[arg(long, value_name = "PATH")]
    stockfish: Option<PathBuf>,
}

impl AnalysisFlags {
    pub(crate) fn options(&self) -> AnalysisOptions {
        let mut options = AnalysisOptions::default();
        options.nodes = self.nodes;
        options.stockfish = self.stockfish.clone();
        options
    }
}
