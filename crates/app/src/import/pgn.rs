//! Importing PGN. One thread finds the games, and their moves are played on every core.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, Read},
    path::Path,
};

use plyground_arena::play::cores;
use plyground_game::{PgnDraft, PgnReader};
use tokio::task::{JoinHandle, spawn_blocking};

use super::{
    Importer, Skipped,
    files::{STANDARD_INPUT, is_pgn},
    judged::{Judged, judge},
};
use crate::{
    Error, Result,
    files::{decode_lines, unpack},
    text::plural,
};

const GAMES_PER_TRANSACTION: usize = 500;
const GAMES_PER_JOB: usize = 100;
/// Enough to keep a core busy while a transaction is written.
const JOBS_PER_CORE: usize = 8;
/// A file is read no further once so many of its games are bad, if they are also the most.
const MOST_SKIPPED: u64 = 100_000;

/// Where in a file the import is.
#[derive(Default)]
struct Source {
    name: String,
    games: u64,
    skipped: u64,
    /// The games that follow: first those that are being played, and then those that wait.
    jobs: VecDeque<JoinHandle<Vec<Judged>>>,
    drafts: Vec<PgnDraft>,
}

impl Source {
    fn start_a_job(&mut self) {
        let drafts = std::mem::take(&mut self.drafts);
        self.jobs.push_back(spawn_blocking(|| drafts.into_iter().filter_map(judge).collect()));
    }

    fn is_hopeless(&self) -> bool {
        self.skipped > MOST_SKIPPED.max(self.games / 2)
    }
}

impl Importer<'_> {
    pub(super) async fn read_file(&mut self, path: &Path) -> Result {
        if path == Path::new(STANDARD_INPUT) {
            self.read_pgn("standard input".to_owned(), Ok(io::stdin())).await
        } else if unpack::ends_in(path, &["zip"]) {
            self.read_zip(path).await
        } else {
            self.read_pgn(path.display().to_string(), File::open(path)).await
        }
    }

    async fn read_zip(&mut self, path: &Path) -> Result {
        let mut archive = match unpack::zip(path) {
            Ok(archive) => archive,
            Err(error) => {
                self.skip_file(path.display(), format!("it cannot be read: {error}"));
                return Ok(());
            }
        };
        for index in 0..archive.len() {
            let name = archive
                .name_for_index(index)
                .and_then(|name| name.ok())
                .unwrap_or_default()
                .into_owned();
            if is_pgn(Path::new(&name)) {
                let member = unpack::member(&mut archive, index);
                self.read_pgn(format!("{}/{name}", path.display()), member).await?;
            } else if !name.ends_with('/') {
                self.passed_over.push(format!("{}/{name}", path.display()));
            }
        }
        Ok(())
    }

    async fn read_pgn(&mut self, name: String, bytes: io::Result<impl Read>) -> Result {
        let mut source = Source { name, ..Source::default() };
        let mut reader = PgnReader::default();
        let failure = match bytes.and_then(unpack::stream).and_then(decode_lines) {
            Ok(lines) => self.scan(lines, &mut reader, &mut source).await?,
            Err(error) => Some(error),
        };
        let dropped_tags = reader.dropped_tags();
        if failure.is_none() {
            source.drafts.extend(reader.finish_scanning());
        }
        source.start_a_job();
        self.finish_jobs(&mut source, 0).await?;

        let Source { name, games, .. } = source;
        if let Some(error) = failure {
            let read = if games > 0 { format!(" after game {games}") } else { String::new() };
            self.skip_file(name, format!("it cannot be read{read}: {error}"));
        } else if let Some((count, line)) = dropped_tags.filter(|_| self.found_any_game) {
            let tags = plural(count, "malformed tag");
            tracing::warn!("{name}: dropped {tags}, the first on line {line}");
        }
        Ok(())
    }

    /// Returns why the lines could not all be read, if they could not.
    async fn scan(
        &mut self,
        lines: impl Iterator<Item = io::Result<String>>,
        reader: &mut PgnReader,
        source: &mut Source,
    ) -> Result<Option<io::Error>> {
        let most_jobs = JOBS_PER_CORE * cores();
        for line in lines {
            match line {
                Ok(line) => source.drafts.extend(reader.scan_line(&line)),
                Err(error) => return Ok(Some(error)),
            }
            if source.drafts.len() >= GAMES_PER_JOB {
                source.start_a_job();
                self.finish_jobs(source, most_jobs).await?;
            }
            if source.is_hopeless() {
                return Ok(Some(io::Error::other("over 100,000 of its games are bad")));
            }
        }
        Ok(None)
    }

    /// Takes in the oldest jobs' games, until no more than `left` jobs are under way.
    async fn finish_jobs(&mut self, source: &mut Source, left: usize) -> Result {
        while source.jobs.len() > left
            && let Some(job) = source.jobs.pop_front()
        {
            job.await.map_err(Error::broke)?.into_iter().for_each(|game| self.take(game, source));
            self.flush_if_full(GAMES_PER_TRANSACTION).await?;
        }
        Ok(())
    }

    fn take(&mut self, judged: Judged, source: &mut Source) {
        source.games += 1;
        let Source { name, games, skipped, .. } = source;
        match judged {
            Judged::Sound { game, content, is_unterminated } => {
                self.found_any_game = true;
                if is_unterminated {
                    tracing::warn!(
                        "{name}, game {games}: its moves end without a result, so it may be cut short"
                    );
                }
                let times = self.seen.entry(content).and_modify(|times| *times += 1).or_default();
                self.batch
                    .push(game.with_fingerprint([&content[..], &times.to_le_bytes()].concat()));
            }
            Judged::Unsound { reason, has_tags } => {
                self.found_any_game |= has_tags;
                *skipped += 1;
                self.skipped.push(Skipped { file: name.clone(), game: Some(*games), reason });
            }
        }
    }
}
