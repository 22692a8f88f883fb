//! The helper. It enters new namespaces, lays out a file system in memory, and forks the first
//! process of the new PID namespace. When that one ends, the kernel kills all the others.

mod init;
mod root;
mod sys;
mod syscalls;

use std::{
    fmt::Display,
    fs,
    io::{self, BufWriter},
    path::Path,
};

use rustix::{
    process::{self, DumpableBehavior, Gid, Uid, WaitOptions},
    thread,
};

use crate::{File, Order, files};

const NOBODY: u32 = 65_534;

type Result<T = ()> = std::result::Result<T, String>;

/// Returns the helper's exit code.
pub(crate) fn serve(order: Order) -> Result<i32> {
    sys::close_inherited_files().map_err(cannot("close inherited files"))?;
    let given = match &order.folder {
        Some(folder) => files::read(folder, |path| !order.private.iter().any(|own| own == path))
            .map_err(cannot(format!("copy '{}'", folder.display())))?,
        None => files::unpack(io::stdin().lock()).map_err(cannot("read the sources"))?,
    };
    let hidden = root::programs_to_hide(&order.hidden);
    let is_build = order.folder.is_none();

    give_up_root().map_err(cannot("give up root"))?;
    enter_namespaces().map_err(cannot("make a user namespace"))?;
    root::lay_out(&given, &hidden, is_build)?;
    let given: Vec<_> = given.into_iter().map(|File { path, .. }| path).collect();

    let Some(first) = sys::fork().map_err(cannot("fork"))? else {
        return init::run(&order.command, is_build);
    };
    let ended = process::waitpid(Some(first), WaitOptions::empty()).map_err(cannot("wait"))?;
    let code = ended.map_or(1, |(_, status)| init::exit_code(status));
    if is_build && code == 0 {
        // Nothing inside is alive any more, so nothing can swap a file for a link as we read.
        let products = files::read(Path::new(root::WORK), |path| !given.iter().any(|p| p == path));
        let out = &mut BufWriter::new(io::stdout().lock());
        if let Err(error) = products.and_then(|products| files::pack(&products, out)) {
            eprintln!("The folder cannot be kept: {error}");
            return Ok(1);
        }
    }
    Ok(code)
}

/// Root would ignore the limit on processes, and own the system's files.
fn give_up_root() -> io::Result<()> {
    if process::geteuid().is_root() {
        let (user, group) = (Uid::from_raw(NOBODY), Gid::from_raw(NOBODY));
        thread::set_thread_groups(&[])?;
        thread::set_thread_res_gid(group, group, group)?;
        thread::set_thread_res_uid(user, user, user)?;
        // Changing users gave our own /proc files to root.
        process::set_dumpable_behavior(DumpableBehavior::Dumpable)?;
    }
    Ok(())
}

fn enter_namespaces() -> io::Result<()> {
    let (user, group) = (process::geteuid().as_raw(), process::getegid().as_raw());
    sys::unshare_everything()?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{NOBODY} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{NOBODY} {group} 1"))?;
    // A namespace of its own would give the program every capability again.
    fs::write("/proc/sys/user/max_user_namespaces", "0")?;
    rustix::system::sethostname(b"sandbox")?;
    Ok(())
}

fn cannot<E: Into<io::Error>>(what: impl Display) -> impl FnOnce(E) -> String {
    move |error| format!("cannot {what}: {}", error.into())
}
