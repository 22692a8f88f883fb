//! Waiting on a pipe for a process that answers at once.

use std::{
    os::fd::AsFd,
    time::{Duration, Instant},
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

const LONGEST_WATCH: Duration = Duration::from_micros(200);

/// Watches a pipe for a moment without sleeping, and returns whether it can be read.
///
/// Waking a core that has gone to sleep can take longer than a quick answer does.
pub fn is_readable_soon(pipe: impl AsFd) -> bool {
    let began = Instant::now();
    while began.elapsed() < LONGEST_WATCH {
        // The other process may be waiting for this very core.
        std::thread::yield_now();
        let mut pipes = [PollFd::new(&pipe, PollFlags::IN)];
        if poll(&mut pipes, Some(&Timespec::default())).is_ok_and(|ready| ready > 0) {
            return true;
        }
    }
    false
}
