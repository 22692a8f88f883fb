//! An engine's process, read line by line in bounded memory.
//!
//! Its pipes are not known to the async runtime. A round trip through that costs more than a fast
//! engine's whole move, and a busy runtime would run up the engine's clock.

use std::{
    io::{self, PipeReader, PipeWriter, Read, Write},
    ops::Range,
    os::unix::process::ExitStatusExt,
    time::Duration,
};

use plyground_sandbox::{Group, SETUP_FAILED, is_readable_soon};
use rustix::event::{PollFd, PollFlags, poll};
use tokio::{io::AsyncReadExt, process::Child};

use super::{EngineError, Launch, Program};

/// The rest of a longer line is dropped.
const LINE_MAX_BYTES: usize = 4_096;
const BUFFER_BYTES: usize = 64 << 10;
/// How long an engine that has closed its output gets to exit, so that we can say how it did.
const EXIT_GRACE: Duration = Duration::from_millis(200);

pub(super) struct Process {
    stdin: PipeWriter,
    stdout: PipeReader,
    child: Child,
    buffer: Box<[u8]>,
    unread: Range<usize>,
}

pub(super) enum Arrival {
    Bytes,
    Nothing,
    End,
}

impl Process {
    /// The engine and its children live for as long as the group is held.
    pub(super) fn spawn(program: &Program, launch: &Launch) -> io::Result<(Group, Process)> {
        let ((its_stdin, stdin), (stdout, its_stdout)) = (io::pipe()?, io::pipe()?);
        rustix::io::ioctl_fionbio(&stdin, true)?;
        let mut command = program.command(launch);
        command.stdin(its_stdin).stdout(its_stdout);
        let (group, child) = Group::spawn(command)?;
        let buffer = vec![0; BUFFER_BYTES].into();
        Ok((group, Process { stdin, stdout, child, buffer, unread: 0..0 }))
    }

    /// Failure means that the engine is gone or has stopped reading, which its answer will show.
    pub(super) fn write(&mut self, text: &str) {
        let _ = self.stdin.write_all(text.as_bytes());
    }

    /// The next whole line that has arrived, trimmed.
    pub(super) fn next_line(&mut self) -> Option<&[u8]> {
        let unread = &self.buffer[self.unread.clone()];
        let length = memchr::memchr2(b'\n', b'\r', unread)?;
        self.unread.start += length + 1;
        Some(unread[..length.min(LINE_MAX_BYTES)].trim_ascii())
    }

    /// Whether anything has arrived that [`Process::next_line`] has not given.
    pub(super) fn has_unread_words(&self) -> bool {
        !self.buffer[self.unread.clone()].trim_ascii().is_empty()
    }

    pub(super) fn speaks_at_once(&self) -> bool {
        is_readable_soon(&self.stdout)
    }

    /// Blocks until there is something to read, or for `longest`.
    pub(super) fn wait(&self, longest: Duration) -> bool {
        let mut pipes = [PollFd::new(&self.stdout, PollFlags::IN)];
        poll(&mut pipes, longest.try_into().ok().as_ref()).is_ok_and(|ready| ready > 0)
    }

    /// Takes in what [`Process::wait`] found, once all whole lines are read.
    pub(super) fn receive(&mut self, is_ready: bool) -> Arrival {
        if !is_ready {
            // A child of the engine may keep the pipe open after the engine itself has gone.
            let is_gone = !matches!(self.child.try_wait(), Ok(None));
            return if is_gone && !self.wait(Duration::ZERO) {
                Arrival::End
            } else {
                Arrival::Nothing
            };
        }
        let kept = self.unread.len().min(LINE_MAX_BYTES);
        self.buffer.copy_within(self.unread.start..self.unread.start + kept, 0);
        let length = match self.stdout.read(&mut self.buffer[kept..]) {
            Ok(0) | Err(_) if kept == 0 => return Arrival::End,
            // A last line may lack its end.
            Ok(0) | Err(_) => {
                self.buffer[kept] = b'\n';
                1
            }
            Ok(length) => length,
        };
        self.unread = 0..kept + length;
        Arrival::Bytes
    }

    /// Why its output ended before the line that was `expected`.
    pub(super) async fn post_mortem(mut self, expected: &'static str) -> EngineError {
        let Ok(Ok(status)) = tokio::time::timeout(EXIT_GRACE, self.child.wait()).await else {
            return EngineError::Exited { expected, how: "it closed its output".to_owned() };
        };
        let (mut said, is_confined) = (String::new(), self.child.stderr.is_some());
        if let Some(mut sandbox) = self.child.stderr {
            let _ = tokio::time::timeout(EXIT_GRACE, sandbox.read_to_string(&mut said)).await;
        }
        let how = match (status.code(), status.signal()) {
            (Some(SETUP_FAILED), _) if is_confined => {
                return EngineError::Spawn(format!("the sandbox {}", said.trim()));
            }
            _ if !said.is_empty() => said.trim().to_owned(),
            (Some(code @ 129..=192), _) if is_confined => format!("signal {}", code - 128),
            (Some(code), _) => format!("exit code {code}"),
            (None, signal) => format!("signal {}", signal.unwrap_or_default()),
        };
        EngineError::Exited { expected, how }
    }
}
