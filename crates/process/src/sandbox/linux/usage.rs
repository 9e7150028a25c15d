//! What the processes of a sandbox use, as `/proc` shows it, and the caps on that.

use std::{fmt, fs, io, path::PathBuf};

use bytesize::ByteSize;
use rustix::process::Pid;
use walkdir::WalkDir;

/// Bubblewrap's own: one outside the sandbox, and the first inside.
const OWN_PROCESSES: usize = 2;
/// The file system is so many times the cap, so that a program is seen past it before writes fail.
const DISK_SLACK: u64 = 4;
/// What each file counts as besides its contents.
const FILE_BYTES: u64 = 4096;

pub(super) struct Caps {
    pub(super) memory: u64,
    pub(super) disk: u64,
    pub(super) tasks: usize,
    /// A real folder that it writes to.
    pub(super) build_folder: Option<PathBuf>,
}

/// A cap that a program has passed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Breach {
    Memory(u64),
    Disk(u64),
    Tasks(usize),
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Breach::Memory(cap) => write!(f, "passed the memory limit of {}", ByteSize(cap)),
            Breach::Disk(cap) => write!(f, "passed the disk limit of {}", ByteSize(cap)),
            Breach::Tasks(cap) => write!(f, "passed the limit of {cap} processes and threads"),
        }
    }
}

/// The threads of each process from `root` down, parents first, until there are more than `most`.
pub(super) fn threads(root: Pid, most: usize) -> Vec<Vec<i32>> {
    let mut processes = Vec::new();
    let mut pending = vec![root.as_raw_nonzero().get()];
    let mut count = 0;
    while let Some(id) = pending.pop().filter(|_| count <= most) {
        let listed = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
        let ids = listed.filter_map(|item| item.file_name().to_str()?.parse().ok());
        let ids: Vec<i32> = ids.take(most + 1).collect();
        for thread in &ids {
            let children = fs::read_to_string(format!("/proc/{id}/task/{thread}/children"));
            pending.extend(
                children.unwrap_or_default().split_whitespace().flat_map(str::parse::<i32>),
            );
        }
        count += ids.len();
        processes.push(ids);
    }
    processes
}

/// The sum of some fields of a process's file, in bytes. A first thread that has ended shows none.
fn amount(threads: &[i32], file: &str, fields: [&str; 3]) -> Option<u64> {
    threads.iter().find_map(|thread| {
        let table = fs::read(format!("/proc/{thread}/{file}")).ok()?;
        let table = String::from_utf8_lossy(&table);
        let kilobytes = |name: &&str| -> Option<u64> {
            table
                .lines()
                .find_map(|line| line.strip_prefix(name))?
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        };
        Some(1024 * fields.iter().map(kilobytes).sum::<Option<u64>>()?)
    })
}

fn resident(threads: &[i32]) -> Option<u64> {
    amount(threads, "status", ["RssAnon:", "RssShmem:", "VmSwap:"])
}

/// The same with each shared page counted once, which takes far longer to find.
fn proportional(threads: &[i32]) -> Option<u64> {
    amount(threads, "smaps_rollup", ["Pss_Anon:", "Pss_Shmem:", "SwapPss:"])
        .or_else(|| resident(threads))
}

impl Caps {
    pub(super) fn file_system_size(&self) -> u64 {
        DISK_SLACK * self.disk
    }

    /// The bytes in the sandbox's own file system, once that is set up.
    fn written(&self, processes: &[Vec<i32>]) -> Option<u64> {
        let first = processes.get(OWN_PROCESSES - 1)?.first()?;
        let root = rustix::fs::statvfs(format!("/proc/{first}/root")).ok()?;
        let used = (root.f_blocks - root.f_bfree) * root.f_frsize;
        let is_set_up = root.f_blocks * root.f_frsize == self.file_system_size();
        is_set_up.then(|| used + (root.f_files - root.f_ffree) * FILE_BYTES)
    }

    fn built(&self) -> u64 {
        let items = self.build_folder.iter().flat_map(WalkDir::new);
        let is_forbidden = |error: &io::Error| error.kind() == io::ErrorKind::PermissionDenied;
        let size = |item: walkdir::Result<walkdir::DirEntry>| match item.and_then(|i| i.metadata())
        {
            Ok(found) => found.len() + FILE_BYTES,
            // What cannot be looked into could hold anything.
            Err(error) if error.io_error().is_some_and(is_forbidden) => self.disk,
            Err(_) => 0,
        };
        items.map(size).fold(0, u64::saturating_add)
    }

    /// Whether all of it can be seen for a sandbox that runs.
    pub(super) fn can_measure(&self, root: Pid) -> bool {
        let processes = threads(root, self.tasks);
        let program = processes.get(OWN_PROCESSES);
        program.and_then(|threads| resident(threads)).and(self.written(&processes)).is_some()
    }

    /// The cap that the sandbox below `root` has passed, if any.
    pub(super) fn breach(&self, root: Pid) -> Option<Breach> {
        let most = self.tasks + OWN_PROCESSES;
        let processes = threads(root, most);
        let is_over = |bytes: fn(&[i32]) -> Option<u64>| {
            processes.iter().filter_map(|threads| bytes(threads)).sum::<u64>() > self.memory
        };
        if processes.iter().map(Vec::len).sum::<usize>() > most {
            Some(Breach::Tasks(self.tasks))
        } else if self.written(&processes).unwrap_or(0).saturating_add(self.built()) > self.disk {
            Some(Breach::Disk(self.disk))
        } else {
            (is_over(resident) && is_over(proportional)).then_some(Breach::Memory(self.memory))
        }
    }
}
