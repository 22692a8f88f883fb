//! The file system that a confined program sees.

use std::{
    ffi::CString,
    fs, io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use rustix::mount::{self, MountFlags, MountPropagationFlags, UnmountFlags};

use super::{Result, cannot, sys};
use crate::{FOLDER_FILES, FOLDER_MIB, File};

pub(super) const WORK: &str = "/work";
/// Where the new root is put together. Only our own namespace sees it covered.
const STAGE: &str = "/tmp";

/// Compilers, interpreters and their libraries. Not all of `/usr`, which holds Stockfish.
const TOOLCHAIN: &[&str] = &[
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/include",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/etc/alternatives",
    "/etc/ld.so.cache",
];
const DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];
/// Some systems keep their games among their tools.
const ENGINE_NAMES: &[&str] =
    &["stockfish", "crafty", "ethereal", "fruit", "glaurung", "gnuchess", "lc0", "toga"];

/// The real paths of `named` programs and of the chess engines in the toolchain's folders.
pub(super) fn programs_to_hide(named: &[PathBuf]) -> Vec<PathBuf> {
    let is_engine = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        ENGINE_NAMES.iter().any(|engine| name.contains(engine))
    };
    let entries = ["/bin", "/usr/bin", "/usr/libexec"].into_iter().flat_map(fs::read_dir).flatten();
    let installed = entries.flatten().map(|entry| entry.path()).filter(is_engine);
    installed.chain(named.iter().cloned()).flat_map(fs::canonicalize).collect()
}

pub(super) fn lay_out(files: &[File], hidden: &[PathBuf], is_writable: bool) -> Result {
    let private = MountPropagationFlags::REC | MountPropagationFlags::PRIVATE;
    mount::mount_change("/", private).map_err(cannot("keep our mounts to ourselves"))?;
    in_memory(Path::new(STAGE)).map_err(cannot("mount a file system in memory"))?;
    for path in TOOLCHAIN.iter().chain(DEVICES).map(Path::new).filter(|path| path.exists()) {
        show(path).map_err(cannot(format!("mount {}", path.display())))?;
    }
    for program in hidden.iter().map(staged).filter(|program| program.is_file()) {
        mount::mount_bind("/dev/null", &program).map_err(cannot("hide an engine"))?;
    }
    let (work, tmp) = (staged(WORK), staged("/tmp"));
    let furnish = || {
        [&work, &tmp, &staged("/proc")].into_iter().try_for_each(fs::create_dir)?;
        symlink("/proc/self/fd", staged("/dev/fd"))?;
        for (number, name) in ["stdin", "stdout", "stderr"].into_iter().enumerate() {
            symlink(format!("fd/{number}"), staged("/dev").join(name))?;
        }
        sys::make_read_only(Path::new(STAGE))?;
        in_memory(&tmp)?;
        in_memory(&work)?;
        files.iter().try_for_each(|file| file.write_in(&work))?;
        if is_writable { Ok(()) } else { sys::make_read_only(&work) }
    };
    furnish().map_err(cannot("fill the sandbox"))
}

/// Makes the stage the root, and lets go of the old one. It must be called inside the new PID
/// namespace, for `/proc` to show that.
pub(super) fn enter() -> io::Result<()> {
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC | MountFlags::RDONLY;
    mount::mount("proc", staged("/proc"), "proc", flags, None)?;
    std::env::set_current_dir(STAGE)?;
    rustix::process::pivot_root(".", ".")?;
    mount::unmount(".", UnmountFlags::DETACH)?;
    std::env::set_current_dir(WORK)
}

fn show(path: &Path) -> io::Result<()> {
    let inside = staged(path);
    inside.parent().map_or(Ok(()), fs::create_dir_all)?;
    if let Ok(target) = fs::read_link(path) {
        return symlink(target, inside);
    }
    if path.is_dir() {
        fs::create_dir(&inside)?
    } else {
        fs::write(&inside, "")?
    }
    Ok(mount::mount_bind_recursive(path, inside)?)
}

fn in_memory(at: &Path) -> io::Result<()> {
    let options = CString::new(format!("size={FOLDER_MIB}m,nr_inodes={FOLDER_FILES},mode=755"))?;
    Ok(mount::mount("tmpfs", at, "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, &*options)?)
}

fn staged(path: impl AsRef<Path>) -> PathBuf {
    Path::new(STAGE).join(path.as_ref().strip_prefix("/").unwrap_or(path.as_ref()))
}
