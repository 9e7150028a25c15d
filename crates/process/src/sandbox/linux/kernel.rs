//! What is asked of Linux directly: one core for each program, and a filter on its system calls.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    io,
    sync::{Arc, LazyLock, Mutex, PoisonError, Weak},
};

use rustix::{
    fs::{Mode, OFlags, open},
    process::{Pid, Resource, Rlimit, setrlimit},
    thread::{CpuSet, sched_getaffinity, sched_setaffinity},
};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

/// The core of each game under way.
static TAKEN: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// The core of one game. Its programs take turns, and so can share it.
pub(super) struct Core(usize);

impl Core {
    /// That of the game which this thread runs; for a new game, the one that has the fewest.
    pub(super) fn of_this_thread() -> Arc<Core> {
        thread_local!(static OWN: RefCell<Weak<Core>> = const { RefCell::new(Weak::new()) });
        OWN.with_borrow(Weak::upgrade).unwrap_or_else(|| {
            let mut taken = TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
            let mut cores = allowed_cores();
            // So that several commands do not all begin with the same.
            fastrand::shuffle(&mut cores);
            let games = |core: &usize| taken.iter().filter(|other| *other == core).count();
            let core = Arc::new(Core(cores.into_iter().min_by_key(games).unwrap_or(0)));
            taken.push(core.0);
            OWN.set(Arc::downgrade(&core));
            core
        })
    }

    pub(super) fn number(&self) -> usize {
        self.0
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        let mut taken = TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = taken.iter().position(|&core| core == self.0) {
            taken.swap_remove(index);
        }
    }
}

const F_SETSIG: i32 = 10;
/// Marks the system calls of the x32 ABI.
const X32: i64 = 0x4000_0000;

const REFUSED: &[i64] = &[
    // It would leave its core, or the group that is stopped on the opponent's turn,
    libc::SYS_sched_setaffinity,
    libc::SYS_setpgid,
    libc::SYS_setsid,
    // have the kernel wake it or work for it meanwhile,
    libc::SYS_timer_create,
    libc::SYS_mq_open,
    libc::SYS_io_uring_setup,
    libc::SYS_ptrace,
    // hold memory that is not counted,
    libc::SYS_memfd_create,
    libc::SYS_memfd_secret,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_shmget,
    // or reach what no namespace separates.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_syslog,
    libc::SYS_userfaultfd,
];
/// Each with the index of its signal among the arguments.
const SIGNALLING: [(i64, u8); 6] = [
    (libc::SYS_kill, 1),
    (libc::SYS_tkill, 1),
    (libc::SYS_tgkill, 2),
    (libc::SYS_rt_sigqueueinfo, 1),
    (libc::SYS_rt_tgsigqueueinfo, 2),
    (libc::SYS_pidfd_send_signal, 1),
];
/// Those that a network namespace separates.
const FAMILIES: [i32; 4] = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];

fn compile() -> Result<Vec<u8>, BackendError> {
    let argument = |index, comparison, value: i32| {
        SeccompCondition::new(index, SeccompCmpArgLen::Dword, comparison, value as u64)
    };
    let if_equal = |index, value| SeccompRule::new(vec![argument(index, SeccompCmpOp::Eq, value)?]);
    let mut rules: BTreeMap<_, _> = REFUSED.iter().map(|&call| (call, Vec::new())).collect();
    for (call, index) in SIGNALLING {
        rules.insert(call, vec![if_equal(index, libc::SIGCONT)?]);
    }
    rules.insert(libc::SYS_fcntl, vec![if_equal(1, F_SETSIG)?]);
    let other_family = FAMILIES.iter().map(|&family| argument(0, SeccompCmpOp::Ne, family));
    let other_family = SeccompRule::new(other_family.collect::<Result<_, _>>()?)?;
    rules.insert(libc::SYS_socket, vec![other_family]);
    rules.extend(rules.clone().into_iter().map(|(call, rule)| (call | X32, rule)));
    let refuse = SeccompAction::Errno(libc::EPERM as u32);
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refuse, architecture)?;
    let steps = BpfProgram::try_from(filter)?.into_iter().flat_map(|step| {
        [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat()
    });
    Ok(steps.collect())
}

/// A seccomp program, as bubblewrap reads it.
pub(super) fn system_call_filter() -> io::Result<&'static [u8]> {
    static FILTER: LazyLock<Result<Vec<u8>, BackendError>> = LazyLock::new(compile);
    FILTER.as_deref().map_err(|error| io::Error::other(error.to_string()))
}

fn allowed_cores() -> Vec<usize> {
    let allowed = sched_getaffinity(None).unwrap_or_default();
    (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect()
}

/// Binds a thread to a core; by default this one.
pub(super) fn move_to_core(thread: Option<Pid>, core: usize) -> io::Result<()> {
    let mut cores = CpuSet::new();
    cores.set(core);
    Ok(sched_setaffinity(thread, &cores)?)
}

/// Sets what the program inherits. It makes system calls only.
pub(super) fn confine_this_process(core: usize) -> io::Result<()> {
    let limit = |value| Rlimit { current: Some(value), maximum: Some(value) };
    setrlimit(Resource::Core, limit(0))?;
    // If the machine runs out of memory between two looks, this goes first.
    let _ = open(c"/proc/self/oom_score_adj", OFlags::WRONLY, Mode::empty())
        .and_then(|file| rustix::io::write(file, b"1000"));
    move_to_core(None, core)
}
