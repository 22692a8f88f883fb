//! Whether we were started under `nohup`.
#![allow(unsafe_code, reason = "no safe binding reads a signal's action")]

/// Whether SIGHUP is ignored. Listening for it would undo that.
pub fn ignores_hangup() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only writes to it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
