use std::{fs, path::Path};

use plyground_engine::MANIFEST_FILE;
use plyground_forge::Verdict;
use plyground_meter::Usd;
use serde::{Deserialize, Serialize};

/// `manifest.json`. Up to `error`, its fields are ChessBench's. They are a public contract.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub provider: String,
    pub model: String,
    pub run_id: String,
    pub run_dir: String,
    pub started_at: String,
    pub finished_at: Option<String>,
    /// `running`, `completed`, `turn_limit` or `error`.
    pub status: String,
    pub turns: u32,
    pub final_text: String,
    pub error: Option<String>,
    #[serde(flatten)]
    pub verdict: Verdict,
    pub prompt_version: String,
    pub max_turns: u32,
    pub reasoning_effort: Option<String>,
    pub sandboxed: bool,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<Usd>,
    /// Its number in the database. With the seed, it tells this run from any other.
    pub run: String,
    pub seed: String,
}

impl Manifest {
    /// `None` if there is none, or another program wrote it.
    pub fn read(folder: &Path) -> Option<Manifest> {
        serde_json::from_slice(&fs::read(folder.join(MANIFEST_FILE)).ok()?).ok()
    }
}
