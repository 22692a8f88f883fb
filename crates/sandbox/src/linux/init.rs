//! The first process inside. It gives up every privilege, starts the program and watches it.

use std::{
    fs, io,
    os::unix::process::CommandExt,
    process::{Command, Stdio},
    time::Duration,
};

use rustix::{
    process::{self, DumpableBehavior, Pid, Resource, Rlimit, Signal, WaitOptions, WaitStatus},
    thread::{self, CapabilitySet, CapabilitySets},
};

use super::{Result, cannot, root, syscalls};
use crate::{FILE_MIB, MEMORY_MIB, PATH, PROCESSES, SETUP_FAILED};

const CANNOT_EXECUTE: i32 = 126;
const KILLED: i32 = 128 + Signal::KILL.as_raw();
const WEIGHING_INTERVAL: Duration = Duration::from_millis(100);

/// Returns the program's exit code.
pub(super) fn run(command: &[String], is_build: bool) -> Result<i32> {
    root::enter().map_err(cannot("enter the sandbox"))?;
    limit().map_err(cannot("set limits"))?;
    drop_privileges().map_err(cannot("drop privileges"))?;
    syscalls::deny().map_err(cannot("filter system calls"))?;
    std::thread::Builder::new().spawn(weigh_for_ever).map_err(cannot("watch the memory"))?;

    let (program, arguments) = command.split_first().ok_or("no program was named")?;
    let spawned = Command::new(program)
        .args(arguments)
        .envs([("PATH", PATH), ("HOME", "/tmp"), ("LANG", "C")])
        // A build's standard output is the helper's way of sending files back.
        .stdout(if is_build { io::stderr().into() } else { Stdio::inherit() })
        .stderr(if is_build { Stdio::inherit() } else { Stdio::null() })
        // In our group it could signal the watchdog.
        .process_group(0)
        .spawn();
    let program = match spawned {
        Ok(child) => Pid::from_child(&child),
        Err(error) => {
            eprintln!("it cannot be run: {error}");
            return Ok(CANNOT_EXECUTE);
        }
    };
    // Every orphan becomes our child, and would count against the limit until it is reaped.
    loop {
        let ended = process::wait(WaitOptions::empty()).map_err(cannot("wait"))?;
        if let Some((_, status)) = ended.filter(|(id, _)| *id == program) {
            return Ok(Some(exit_code(status)).filter(|code| *code != SETUP_FAILED).unwrap_or(1));
        }
    }
}

/// As a shell would give it.
pub(super) fn exit_code(status: WaitStatus) -> i32 {
    status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal)).unwrap_or(1)
}

fn limit() -> io::Result<()> {
    for (resource, wanted) in [
        // Threads reserve far more addresses than they use.
        (Resource::As, (2 * MEMORY_MIB) << 20),
        (Resource::Nproc, PROCESSES),
        (Resource::Fsize, FILE_MIB << 20),
        (Resource::Nofile, 256),
        (Resource::Core, 0),
    ] {
        let most = Some(wanted.min(process::getrlimit(resource).maximum.unwrap_or(wanted)));
        process::setrlimit(resource, Rlimit { current: most, maximum: most })?;
    }
    Ok(())
}

fn drop_privileges() -> io::Result<()> {
    let none = CapabilitySet::empty();
    thread::set_no_new_privs(true)?;
    thread::set_capabilities(
        None,
        CapabilitySets { effective: none, permitted: none, inheritable: none },
    )?;
    // Or the program could read our memory and open our pipes through /proc.
    process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    Ok(process::set_parent_process_death_signal(Some(Signal::KILL))?)
}

/// The kernel's limit is for each process, and control groups would need root.
fn weigh_for_ever() {
    let resident_pages = |process: fs::DirEntry| {
        process.file_name().to_str()?.parse::<u32>().ok()?;
        let sizes = fs::read_to_string(process.path().join("statm")).ok()?;
        sizes.split(' ').nth(1)?.parse::<u64>().ok()
    };
    loop {
        std::thread::sleep(WEIGHING_INTERVAL);
        let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
        let pages: u64 = processes.filter_map(resident_pages).sum();
        if pages * rustix::param::page_size() as u64 > MEMORY_MIB << 20 {
            eprintln!("it used more than {MEMORY_MIB} MiB of memory");
            std::process::exit(KILLED);
        }
    }
}
