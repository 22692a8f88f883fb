//! System calls that no compiler or chess engine needs. The namespaces are the wall; this takes
//! away what they leave shared, and the parts of the kernel with the worst record.

use std::io;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

const DENIED: &[libc::c_long] = &[
    libc::SYS_socket,
    libc::SYS_io_uring_setup,
    // The user's keyring is inherited.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    // Memory that belongs to no process would escape the limit.
    libc::SYS_memfd_create,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_shmget,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_ptrace,
    libc::SYS_setns,
    libc::SYS_syslog,
    libc::SYS_unshare,
    libc::SYS_userfaultfd,
];

/// On x86-64, a call with this bit set is the same call under the x32 convention.
const ALIASES: &[libc::c_long] = if cfg!(target_arch = "x86_64") { &[0, 1 << 30] } else { &[0] };

pub(super) fn deny() -> io::Result<()> {
    let numbers = DENIED.iter().flat_map(|call| ALIASES.iter().map(move |alias| call | alias));
    let rules = numbers.map(|number| (number, Vec::new())).collect();
    let architecture = std::env::consts::ARCH.try_into().map_err(io::Error::other)?;
    let refusal = SeccompAction::Errno(libc::EPERM.cast_unsigned());
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refusal, architecture);
    let program = filter.and_then(BpfProgram::try_from).map_err(io::Error::other)?;
    seccompiler::apply_filter(&program).map_err(io::Error::other)
}
