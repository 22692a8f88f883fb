//! A child process that cannot outlive us, read line by line in bounded memory.

use std::{io, path::Path, process::Stdio};

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
};

/// The rest of a longer line is dropped.
const LINE_MAX_BYTES: usize = 4_096;

/// All that an engine inherits. Any other variable might hold a key.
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

pub(super) struct Process {
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    child: Child,
    /// Leads the engine's process group, and kills it when our end of its pipe closes. That happens
    /// however we die, and unlike a parent-death signal it reaches grandchildren and is portable.
    watchdog: Child,
}

impl Process {
    pub(super) fn spawn(program: &Path) -> io::Result<Process> {
        let watchdog = Command::new("/bin/sh")
            .args(["-c", "read _; kill -s KILL 0"])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let group = group_of(&watchdog).ok_or_else(|| io::Error::other("the watchdog exited"))?;
        let inherited =
            INHERITED_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut child = Command::new(program)
            .env_clear()
            .envs(inherited)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .process_group(group.as_raw_nonzero().get())
            .kill_on_drop(true)
            .spawn()?;
        let stdin = child.stdin.take().expect("stdin is piped");
        let stdout = BufReader::new(child.stdout.take().expect("stdout is piped"));
        Ok(Process { stdin, stdout, child, watchdog })
    }

    /// A failed write is ignored: it means that the engine is gone, which the next read reports.
    pub(super) async fn write(&mut self, text: &str) {
        let _ = self.stdin.write_all(text.as_bytes()).await;
    }

    /// The next line, trimmed, or `None` once the engine has exited.
    pub(super) async fn read_line(&mut self) -> Option<String> {
        let mut line = Vec::new();
        loop {
            let available = tokio::select! {
                biased;
                read = self.stdout.fill_buf() => read.unwrap_or_default(),
                // A grandchild may keep the pipe open after the engine itself has gone. What the
                // engine wrote last gets a moment to arrive.
                () = async {
                    let _ = self.child.wait().await;
                    tokio::time::sleep(std::time::Duration::from_millis(100)).await;
                } => &[],
            };
            let newline = available.iter().position(|byte| *byte == b'\n');
            let taken = newline.map_or(available.len(), |at| at + 1);
            line.extend_from_slice(&available[..taken.min(LINE_MAX_BYTES - line.len())]);
            self.stdout.consume(taken);
            if newline.is_some() || taken == 0 {
                return (!line.is_empty())
                    .then(|| String::from_utf8_lossy(&line).trim().to_owned());
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The watchdog is never waited for before this, so the group's id is still ours.
        if let Some(group) = group_of(&self.watchdog) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

fn group_of(leader: &Child) -> Option<Pid> {
    Pid::from_raw(leader.id()?.try_into().ok()?)
}
