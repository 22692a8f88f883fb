//! Building a model's sources, and trying what comes out.

use std::{path::Path, time::Duration};

use plyground_engine::{
    EngineConfig, EngineError, Home, Limit, Pool, Program, choose_executable, identify,
};
use plyground_game::{Game, Setup, read_uci};
use plyground_sandbox::{Built, File, Sandbox, SandboxError};
use serde::{Deserialize, Serialize};

use crate::sources::is_reserved;

const LONGEST_LINE: usize = 300;
/// The first errors are the causes, and the last lines say what failed.
const FIRST_BYTES_SHOWN: usize = 6_000;
const LAST_LINES_SHOWN: usize = 8;
const TRIAL_MOVETIME_MS: u64 = 100;

pub struct Compiler {
    pub sandbox: Sandbox,
    pub timeout: Duration,
}

/// What became of the final sources.
#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Verdict {
    /// `make` succeeded and left an executable.
    pub compile_ok: bool,
    pub handshake_ok: bool,
    pub legal_move_ok: bool,
    /// Its path within the run's folder.
    pub engine: Option<String>,
    /// Why the first of those that failed did.
    pub problem: Option<String>,
}

pub(crate) struct Build {
    /// For the model to read.
    pub(crate) report: String,
    /// The engine's path, and every file that was made.
    pub(crate) engine: Option<(String, Vec<File>)>,
}

impl Compiler {
    /// The tools that a build needs and this machine lacks.
    pub async fn missing_tools(&self) -> Result<Vec<String>, SandboxError> {
        let script = "for tool in make g++; do command -v $tool >/dev/null || echo $tool; done";
        let built = self.sandbox.build(&[], script, self.timeout).await?;
        Ok(built.log.lines().map(str::to_owned).collect())
    }

    pub(crate) async fn build(&self, sources: &[File]) -> Result<Build, SandboxError> {
        let Built { exit_code, log, mut products } =
            self.sandbox.build(sources, "make", self.timeout).await?;
        products.retain(|file| may_keep(file, sources));
        let executables = products.iter().filter(|file| file.is_executable);
        let engine = choose_executable(executables.map(|file| file.path.as_path()));
        let engine = engine.map(|path| path.to_string_lossy().into_owned());
        let headline = match (exit_code, &engine) {
            (None, _) => format!("make was stopped after {} seconds.", self.timeout.as_secs()),
            (Some(0), Some(engine)) => format!("make succeeded, and built '{engine}'."),
            (Some(0), None) => "make succeeded, but built no executable.".to_owned(),
            (Some(code), _) => format!("make failed with exit code {code}."),
        };
        let report = format!("{headline}\n{}", trimmed(&log)).trim_end().to_owned();
        Ok(Build { report, engine: engine.map(|engine| (engine, products)) })
    }

    /// Builds the final sources, puts what they make in `folder`, and asks the engine for a move.
    pub async fn judge(&self, sources: &[File], folder: &Path) -> Result<Verdict, String> {
        let build = self.build(sources).await.map_err(|error| format!("the sandbox {error}"))?;
        let Some((engine, products)) = build.engine else {
            return Ok(Verdict { problem: Some(build.report), ..Verdict::default() });
        };
        for file in products {
            file.write_in(folder).map_err(|error| format!("cannot keep the build: {error}"))?;
        }
        let home = Home { folder: folder.to_owned(), sandbox: self.sandbox.clone() };
        let program = Program { home: Some(home), ..Program::at(folder.join(&engine)) };
        let handshake = identify(&program).await;
        let handshake_ok = handshake.is_ok();
        let tried = match handshake {
            Ok(_) => first_move(program).await,
            Err(error) => Err(error),
        };
        let problem = match tried {
            Err(error @ EngineError::Spawn(_)) => return Err(format!("the engine {error}")),
            Err(error) => Some(format!("the engine {error}")),
            Ok(answer) if read_uci(&answer, &Setup::default().position()).is_ok() => None,
            Ok(answer) => Some(format!("the engine opened with the illegal move '{answer:.20}'")),
        };
        let legal_move_ok = problem.is_none();
        Ok(Verdict { compile_ok: true, handshake_ok, legal_move_ok, engine: Some(engine), problem })
    }
}

async fn first_move(program: Program) -> Result<String, EngineError> {
    let limit = Limit { movetime_ms: Some(TRIAL_MOVETIME_MS), ..Limit::default() };
    let pool = Pool::new(EngineConfig { program, options: Vec::new(), limit, is_fluent: true }, 1);
    pool.search(0, &Game::new(Setup::default())).await.best_move
}

/// A product may not take the place of a record or a source, nor hide.
fn may_keep(product: &File, sources: &[File]) -> bool {
    let path = &product.path;
    let clashes = |source: &File| path.starts_with(&source.path) || source.path.starts_with(path);
    !is_reserved(&path.to_string_lossy())
        && !path.iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
        && !sources.iter().any(clashes)
}

fn trimmed(log: &str) -> String {
    let lines: Vec<_> =
        log.lines().map(|line| &line[..line.floor_char_boundary(LONGEST_LINE)]).collect();
    let (head, tail) = lines.split_at(lines.len().saturating_sub(LAST_LINES_SHOWN));
    // Warnings must not crowd out the first error.
    let size: usize = head.iter().map(|line| line.len() + 1).sum();
    let first_error =
        head.iter().position(|line| line.contains("error")).filter(|_| size > FIRST_BYTES_SHOWN);
    let (skipped, head) = head.split_at(first_error.unwrap_or(0).saturating_sub(3));
    let mut bytes = 0;
    let shown = head.iter().take_while(|line| {
        bytes += line.len() + 1;
        bytes <= FIRST_BYTES_SHOWN
    });
    let (shown, cut) = head.split_at(shown.count());
    let gap =
        |lines: &[&str]| (!lines.is_empty()).then(|| format!("[{} lines left out]", lines.len()));
    let text = |lines: &[&str]| (!lines.is_empty()).then(|| lines.join("\n"));
    [gap(skipped), text(shown), gap(cut), text(tail)]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n")
}

#[cfg(test)]
mod tests {
    use super::trimmed;

    #[test]
    fn a_long_log_keeps_its_first_error_and_its_end() {
        let noise = "a.cpp:1: warning: unused\n".repeat(1_000);
        let shown = trimmed(&format!("{noise}a.cpp:2: error: the cause\n{noise}make: *** Error 1"));
        assert!(shown.len() < 7_000 && shown.starts_with("[997 lines left out]"), "{shown}");
        assert!(shown.contains("the cause") && shown.ends_with("Error 1"));
        assert_eq!(trimmed("g++ a.cpp\n"), "g++ a.cpp");
    }
}
