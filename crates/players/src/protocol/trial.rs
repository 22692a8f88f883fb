//! Trying a user's protocol within limits. A step of a template can take any time and memory, so
//! counting its steps bounds neither.

use std::{
    io::{self, Write},
    process::{Command, Stdio},
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    time::Duration,
};

use rlimit::Resource;

use super::ProtocolFile;

const ARGUMENT: &str = "--try-protocol";
const MOST_SECONDS: u64 = 5;
const MOST_MIB: u64 = 256;

/// Whether this program can be started again for a trial.
static HOLDS_TRIALS: AtomicBool = AtomicBool::new(false);

/// If this process was started to try a protocol, does that and exits. A program that calls this first
/// in `main` tries each protocol file in such a process, under a limit on its memory.
pub fn try_protocol_if_asked() {
    if std::env::args_os().nth(1).is_none_or(|first| first != ARGUMENT) {
        return HOLDS_TRIALS.store(true, Ordering::Relaxed);
    }
    for (resource, most) in
        [(Resource::DATA, MOST_MIB << 20), (Resource::CPU, MOST_SECONDS), (Resource::CORE, 0)]
    {
        let _ = resource.set(most, most);
    }
    let _ = io::read_to_string(io::stdin()).map(|text| ProtocolFile::tried(&text));
    std::process::exit(0);
}

pub(super) fn try_within_limits(text: &str) -> Result<ProtocolFile, String> {
    let too_much = || {
        format!(
            "its templates take over {MOST_SECONDS} s or {MOST_MIB} MiB to fill in; shorten their loops"
        )
    };
    if HOLDS_TRIALS.load(Ordering::Relaxed) && kills_a_process(text).unwrap_or(false) {
        return Err(too_much());
    }
    let (sender, verdict) = mpsc::channel();
    let text = text.to_owned();
    std::thread::spawn(move || sender.send(ProtocolFile::tried(&text)));
    verdict.recv_timeout(Duration::from_secs(MOST_SECONDS)).unwrap_or_else(|_| Err(too_much()))
}

fn kills_a_process(text: &str) -> io::Result<bool> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut trial = command.spawn()?;
    let written = trial.stdin.take().map_or(Ok(()), |mut input| input.write_all(text.as_bytes()));
    let status = trial.wait()?;
    written.map(|()| !status.success())
}
