//! The calls that have no safe wrapper. The helper makes them while it has a single thread.
#![allow(unsafe_code, reason = "the sandbox needs these four system calls")]

use std::{ffi::CString, io, os::unix::ffi::OsStrExt, path::Path};

use rustix::{process::Pid, thread::UnshareFlags};

/// Whatever the user's shell had open besides the standard three.
pub(super) fn close_inherited_files() -> io::Result<()> {
    // SAFETY: The helper has opened nothing yet, so no Rust value owns these descriptors.
    checked(unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) }).map(drop)
}

pub(super) fn unshare_everything() -> io::Result<()> {
    let namespaces = UnshareFlags::NEWUSER
        | UnshareFlags::NEWNS
        | UnshareFlags::NEWPID
        | UnshareFlags::NEWNET
        | UnshareFlags::NEWIPC
        | UnshareFlags::NEWUTS
        | UnshareFlags::NEWCGROUP;
    // SAFETY: Only unsharing the table of descriptors is unsound, and that is not asked for.
    Ok(unsafe { rustix::thread::unshare_unsafe(namespaces) }?)
}

/// The child's id in the parent, and `None` in the child.
pub(super) fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: No other thread can hold a lock: with one, `unshare_everything` would have failed.
    checked(unsafe { libc::fork() }.into()).map(|id| Pid::from_raw(id as i32))
}

/// Also every mount beneath it, which a plain remount would miss.
pub(super) fn make_read_only(mount: &Path) -> io::Result<()> {
    let path = CString::new(mount.as_os_str().as_bytes())?;
    let attributes = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: Both pointers are valid for the call, and the size is that of the structure.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            libc::AT_RECURSIVE,
            &raw const attributes,
            size_of_val(&attributes),
        )
    };
    checked(result).map(drop)
}

fn checked(result: libc::c_long) -> io::Result<libc::c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
