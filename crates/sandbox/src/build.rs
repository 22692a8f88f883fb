//! Running a build on a scratch copy of its sources.

use std::{collections::VecDeque, io, path::Path, process::Stdio, time::Duration};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use crate::{File, Group, Order, SETUP_FAILED, Sandbox, SandboxError, files, helper, unconfined};

/// Of a longer log, this much of each end is kept.
const LOG_END_BYTES: usize = 32 << 10;

#[derive(Debug)]
pub struct Built {
    /// `None` if it ran out of time.
    pub exit_code: Option<i32>,
    /// Standard output and standard error, as they came.
    pub log: String,
    /// The regular files that a successful build added.
    pub products: Vec<File>,
}

impl Sandbox {
    /// Runs a line of shell in a folder that holds `sources` and nothing else.
    pub async fn build(
        &self,
        sources: &[File],
        script: &str,
        timeout: Duration,
    ) -> Result<Built, SandboxError> {
        let script = format!("exec 1>&2 </dev/null; {script}");
        let built = match self {
            Sandbox::On { hidden } => {
                let command = ["/bin/sh", "-c", &script].map(String::from).into();
                let order =
                    Order { folder: None, private: Vec::new(), hidden: hidden.clone(), command };
                confined(&order, sources, timeout).await
            }
            Sandbox::Off => in_the_open(sources, &script, timeout).await,
        };
        built.map_err(|error| SandboxError(error.to_string()))
    }

    /// Whether programs can be confined on this machine, if they are to be.
    pub async fn check(&self) -> Result<(), SandboxError> {
        match self.build(&[], "true", Duration::from_secs(60)).await? {
            Built { exit_code: Some(0), .. } => Ok(()),
            Built { log, .. } => Err(SandboxError(format!("no shell runs in it: {}", log.trim()))),
        }
    }
}

async fn confined(order: &Order, sources: &[File], timeout: Duration) -> io::Result<Built> {
    let mut input = Vec::new();
    files::pack(sources, &mut input)?;
    let (mut built, output) = run(helper(order), &input, timeout).await?;
    match built.exit_code {
        Some(SETUP_FAILED) => return Err(io::Error::other(built.log.trim())),
        Some(0) => built.products = files::unpack(output.as_slice())?,
        _ => {}
    }
    Ok(built)
}

async fn in_the_open(sources: &[File], script: &str, timeout: Duration) -> io::Result<Built> {
    let scratch = tempfile::tempdir()?;
    sources.iter().try_for_each(|file| file.write_in(scratch.path()))?;
    let mut command = unconfined("/bin/sh".into(), scratch.path());
    command.args(["-c", script]);
    let (mut built, _) = run(command, &[], timeout).await?;
    if built.exit_code == Some(0) {
        let is_new = |path: &Path| sources.iter().all(|source| source.path != path);
        match files::read(scratch.path(), is_new) {
            Ok(products) => built.products = products,
            Err(error) => {
                built.log += &format!("The folder cannot be kept: {error}\n");
                built.exit_code = Some(1);
            }
        }
    }
    Ok(built)
}

/// Also returns the standard output.
async fn run(
    mut command: std::process::Command,
    input: &[u8],
    timeout: Duration,
) -> io::Result<(Built, Vec<u8>)> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (group, mut child) = Group::spawn(command)?;
    let mut stdin = child.stdin.take().expect("stdin is piped");
    let mut stdout = child.stdout.take().expect("stdout is piped");
    let stderr = child.stderr.take().expect("stderr is piped");

    let (mut output, mut log, mut status) = (Vec::new(), Log::default(), None);
    let end = async {
        // A helper that has failed reads nothing, and says why in its log.
        let _ = stdin.write_all(input).await;
        drop(stdin);
        status = Some(child.wait().await);
        // What it left running would hold the pipes open.
        drop(group);
    };
    let all = async { tokio::join!(end, stdout.read_to_end(&mut output), log.fill(stderr)) };
    let _ = tokio::time::timeout(timeout, all).await;
    let exit_code = status.transpose()?.map(|status| status.code().unwrap_or(-1));
    Ok((Built { exit_code, log: log.into_text(), products: Vec::new() }, output))
}

#[derive(Default)]
struct Log {
    start: Vec<u8>,
    end: VecDeque<u8>,
    dropped: usize,
}

impl Log {
    async fn fill(&mut self, mut from: impl AsyncRead + Unpin) {
        let mut chunk = vec![0; LOG_END_BYTES];
        while let Ok(length @ 1..) = from.read(&mut chunk).await {
            let (first, rest) =
                chunk[..length].split_at(length.min(LOG_END_BYTES - self.start.len()));
            self.start.extend(first);
            self.end.extend(rest);
            self.dropped += self.end.drain(..self.end.len().saturating_sub(LOG_END_BYTES)).len();
        }
    }

    fn into_text(mut self) -> String {
        if self.dropped > 0 {
            self.start.extend(format!("\n[{} bytes left out]\n", self.dropped).bytes());
        }
        self.start.extend(self.end);
        String::from_utf8_lossy(&self.start).into_owned()
    }
}
