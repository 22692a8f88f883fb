use std::{io, os::unix::process::CommandExt, process::Stdio};

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, Command};

/// A process group that is killed when this is dropped, and when we die in any way.
///
/// Its leader is a watchdog, which kills the group when our end of its pipe closes. Unlike a
/// parent-death signal, that reaches grandchildren and is portable.
pub struct Group {
    id: Pid,
    /// Never waited for while we hold it, so the group's id stays ours.
    _watchdog: Child,
}

impl Group {
    /// Starts `command` in a new group.
    pub fn spawn(mut command: std::process::Command) -> io::Result<(Group, Child)> {
        let watchdog = Command::new("/bin/sh")
            .args(["-c", "read _; kill -s KILL 0"])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let id = watchdog.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        let id = id.ok_or_else(|| io::Error::other("the watchdog exited"))?;
        let group = Group { id, _watchdog: watchdog };
        command.process_group(id.as_raw_nonzero().get());
        Ok((group, Command::from(command).kill_on_drop(true).spawn()?))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(self.id, Signal::KILL);
    }
}
