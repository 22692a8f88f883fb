use std::{
    fs::File,
    io::{self, BufRead, BufReader},
    path::PathBuf,
    process::{Command, Stdio},
    time::Duration,
};

use plyground_sandbox::Sandbox;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Launch;
use crate::RECORD_FILES;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// All that the user's own engine inherits. Any other variable might hold a key.
const INHERITED_VARIABLES: &[&str] = &[
    "PATH",
    "HOME",
    "LANG",
    "LC_ALL",
    "TMPDIR",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "CUDA_VISIBLE_DEVICES",
];

/// An engine's file, and how to run it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    pub path: PathBuf,
    /// Set for an engine that a model wrote.
    pub home: Option<Home>,
    /// How long it may take to answer `uci` or `isready`.
    pub handshake_timeout: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Home {
    pub folder: PathBuf,
    pub sandbox: Sandbox,
}

impl Program {
    /// One that the user trusts.
    pub fn at(path: impl Into<PathBuf>) -> Program {
        Program { path: path.into(), home: None, handshake_timeout: HANDSHAKE_TIMEOUT }
    }

    /// Of its file, in hexadecimal.
    pub async fn sha256(&self) -> io::Result<String> {
        let mut reader = BufReader::with_capacity(1 << 16, File::open(&self.path)?);
        let hash = move || {
            let mut hasher = Sha256::new();
            while let chunk @ [_, ..] = reader.fill_buf()? {
                hasher.update(chunk);
                let length = chunk.len();
                reader.consume(length);
            }
            Ok(hex::encode(hasher.finalize()))
        };
        tokio::task::spawn_blocking(hash).await?
    }

    pub(super) fn command(&self, launch: &Launch) -> Command {
        if let Some(Home { folder, sandbox }) = &self.home {
            return sandbox.command(folder, &self.path, RECORD_FILES);
        }
        let inherited =
            INHERITED_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut command = Command::new(&self.path);
        command.env_clear().envs(inherited).stderr(Stdio::null());
        command.args(&launch.arguments);
        launch.folder.iter().for_each(|folder| _ = command.current_dir(folder));
        command
    }
}
