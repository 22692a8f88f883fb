//! Runs what a model wrote, and sees that no child process outlives us.
//!
//! A confined program gets a private copy of its folder in memory, the system's compilers and
//! libraries, and nothing else. The confining is done by a helper, which is this same binary
//! started again: so `main` must call [`serve_if_helper`] first.

mod build;
mod files;
mod group;
mod hangup;
#[cfg(target_os = "linux")]
mod linux;
mod pipe;

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use serde::{Deserialize, Serialize};

pub use build::Built;
pub use files::{File, list_files};
pub use group::Group;
pub use hangup::ignores_hangup;
pub use pipe::is_readable_soon;

/// Of all the processes of one program together.
pub const MEMORY_MIB: u64 = 2_048;
/// Threads count too.
pub const PROCESSES: u64 = 64;
pub const FILE_MIB: u64 = 128;
pub const FOLDER_MIB: u64 = 256;
const FOLDER_FILES: usize = 10_000;

/// The helper's exit code when it could not make the sandbox. No confined program can give it.
pub const SETUP_FAILED: i32 = 125;
const HELPER_ARGUMENT: &str = "--sandbox-helper";
const PATH: &str = "/usr/bin:/bin";

/// Whether untrusted programs are confined.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sandbox {
    /// `hidden` names programs to keep out of reach, even if they lie among the system's own.
    On {
        hidden: Vec<PathBuf>,
    },
    Off,
}

/// Our failure or the system's, never the program's.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct SandboxError(String);

/// What the helper is asked to do.
#[derive(Debug, Serialize, Deserialize)]
struct Order {
    /// To be copied in. Without one, the files come on standard input.
    folder: Option<PathBuf>,
    /// Files of that folder to leave out.
    private: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
    command: Vec<String>,
}

impl Sandbox {
    /// A command that runs `program`, which lies in `folder`, with that as its working directory.
    ///
    /// When confined, it sees a read-only copy without the `private` files, and standard error
    /// carries only what the sandbox has to say about its end.
    pub fn command(&self, folder: &Path, program: &Path, private: &[&str]) -> Command {
        let Sandbox::On { hidden } = self else {
            let mut command = unconfined(program.into(), folder);
            command.stderr(std::process::Stdio::null());
            return command;
        };
        let inside = Path::new(".").join(program.strip_prefix(folder).unwrap_or(program));
        let mut command = helper(&Order {
            folder: Some(folder.to_owned()),
            private: private.iter().map(PathBuf::from).collect(),
            hidden: hidden.clone(),
            command: vec![inside.to_string_lossy().into_owned()],
        });
        command.stderr(std::process::Stdio::piped());
        command
    }
}

/// If this process was started as the helper, does that work and exits. No thread may be running.
pub fn serve_if_helper() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_none_or(|first| first != HELPER_ARGUMENT) {
        return;
    }
    let order = arguments.next().unwrap_or_default();
    let order = serde_json::from_slice(order.as_encoded_bytes()).map_err(|e| e.to_string());
    #[cfg(target_os = "linux")]
    let served = order.and_then(linux::serve);
    #[cfg(not(target_os = "linux"))]
    let served = order.and_then(|_: Order| Err("it needs Linux".to_owned()));
    std::process::exit(served.unwrap_or_else(|problem| {
        eprintln!("{problem}");
        SETUP_FAILED
    }));
}

fn helper(order: &Order) -> Command {
    // The link still works after an upgrade has replaced our file.
    let ourselves = match cfg!(target_os = "linux") {
        true => PathBuf::from("/proc/self/exe"),
        false => std::env::current_exe().unwrap_or_default(),
    };
    let mut command = Command::new(ourselves);
    command.arg(HELPER_ARGUMENT).arg(serde_json::to_string(order).unwrap_or_default()).env_clear();
    command
}

/// Even without a sandbox, no variable that might hold a key is passed on.
fn unconfined(program: OsString, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_clear();
    command.env("PATH", std::env::var_os("PATH").unwrap_or(PATH.into()));
    command
}
