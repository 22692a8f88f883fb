//! The conversation with one running engine.

use std::{
    fs::File,
    io::{self, BufRead, BufReader},
    path::Path,
    time::{Duration, Instant},
};

use plyground_game::{Game, fen};
use sha2::{Digest, Sha256};

use super::{EngineConfig, EngineError, Identity, Limit, process::Process, transcript::Transcript};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// One search, whether or not it brought a move.
#[derive(Debug)]
pub struct Search {
    /// The word after `bestmove`, unchecked.
    pub best_move: Result<String, EngineError>,
    pub elapsed: Duration,
    pub lines: Vec<String>,
}

pub(super) struct Session {
    process: Process,
    transcript: Transcript,
}

/// Starts the program just to learn what it is.
pub async fn identify(path: &Path) -> Result<Identity, EngineError> {
    let (_, mut identity) = Session::greet(path).await?;
    let path = path.to_owned();
    let hashed = tokio::task::spawn_blocking(move || sha256(&path)).await;
    identity.sha256 = hashed.map_err(io::Error::other).flatten().map_err(spawn_error)?;
    Ok(identity)
}

impl Search {
    /// The kind (`cp` or `mate`) and number of the last exact score, from the mover's side.
    pub fn score(&self) -> Option<(&str, i32)> {
        let exact = self.lines.iter().rev().filter(|line| !line.contains("bound"));
        exact.chain(self.lines.iter().rev()).find_map(|line| {
            let mut words = line.split_once(" score ")?.1.split_whitespace();
            Some((words.next()?, words.next()?.parse().ok()?))
        })
    }
}

impl Session {
    pub(super) async fn start(config: &EngineConfig) -> Result<Session, EngineError> {
        let (mut session, _) = Session::greet(&config.path).await?;
        session.transcript = Transcript::default();
        for (name, value) in &config.options {
            session.send(&format!("setoption name {name} value {value}")).await;
        }
        Ok(session)
    }

    async fn greet(path: &Path) -> Result<(Session, Identity), EngineError> {
        let process = Process::spawn(path).map_err(spawn_error)?;
        let mut session = Session { process, transcript: Transcript::default() };
        let mut identity = Identity::default();
        session.exchange("uci", "uciok", HANDSHAKE_TIMEOUT, |line| identity.read(line)).await?;
        Ok((session, identity))
    }

    pub(super) async fn search(&mut self, game: &Game, limit: Limit, is_new_game: bool) -> Search {
        let mut elapsed = Duration::ZERO;
        let best_move = async {
            if is_new_game {
                self.send("ucinewgame").await;
            }
            // This also skips any second `bestmove` that the last search left behind.
            self.exchange("isready", "readyok", HANDSHAKE_TIMEOUT, |_| ()).await?;
            let command = format!("{}\ngo {}", position_command(game), limit.arguments());
            let started = Instant::now();
            let line = self.exchange(&command, "bestmove", limit.deadline(), |_| ()).await;
            elapsed = started.elapsed();
            Ok(line?.split_whitespace().nth(1).unwrap_or_default().to_owned())
        }
        .await;
        Search { best_move, elapsed, lines: std::mem::take(&mut self.transcript).into_lines() }
    }

    async fn send(&mut self, commands: &str) {
        commands.lines().for_each(|line| self.transcript.record('>', line));
        self.process.write(&format!("{commands}\n")).await;
    }

    /// Sends `commands`, and reads up to the line that starts with `expected`.
    async fn exchange(
        &mut self,
        commands: &str,
        expected: &'static str,
        timeout: Duration,
        mut on_line: impl FnMut(&str),
    ) -> Result<String, EngineError> {
        let converse = async {
            self.send(commands).await;
            loop {
                let line = self.process.read_line().await.ok_or(EngineError::Exited(expected))?;
                self.transcript.record('<', &line);
                if line.split_whitespace().next() == Some(expected) {
                    return Ok(line);
                }
                on_line(&line);
            }
        };
        let late = EngineError::TimedOut { expected, after: timeout };
        tokio::time::timeout(timeout, converse).await.unwrap_or(Err(late))
    }
}

/// The whole history, so that the engine can see repetitions.
fn position_command(game: &Game) -> String {
    let mut command = match game.setup().fen {
        Some(_) => format!("position fen {}", fen(&game.setup().position())),
        None => "position startpos".to_owned(),
    };
    for (index, played) in game.moves().iter().enumerate() {
        command += if index == 0 { " moves " } else { " " };
        played.uci.append_to_string(&mut command);
    }
    command
}

fn sha256(path: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut hasher = Sha256::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

fn spawn_error(error: io::Error) -> EngineError {
    EngineError::Spawn(error.to_string())
}
