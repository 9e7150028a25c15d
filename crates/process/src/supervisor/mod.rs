//! The process that stands between the referee and a program, so that nothing outlives a game.
//!
//! It is forked off just before the program is executed, and adopts every orphan below it. It
//! holds one end of a socket, the lifeline. When the program exits, the supervisor writes its
//! status there; when nothing is left below it, it exits; and when the other end closes, as it does
//! even after `kill -9`, it kills all that is left.
//!
//! It blocks every signal that can be blocked. If a program stops or kills it, the referee does the
//! killing instead.

mod forked;

use std::{
    ffi::CString,
    io::{self, Read},
    os::{
        fd::AsRawFd,
        unix::{ffi::OsStrExt, net::UnixStream, process::CommandExt},
    },
    path::Path,
    process::{Child, Command},
};

use rustix::{
    io::retry_on_intr,
    process::{
        Pid, Signal, WaitId, WaitIdOptions, WaitIdStatus, kill_process, kill_process_group, waitid,
    },
};

/// The referee's handle on a supervisor.
pub(super) struct Supervisor {
    /// Its pipes are the program's.
    pub(super) child: Child,
    /// The program's process group.
    group: Option<Pid>,
}

impl Supervisor {
    /// Runs a command under a supervisor, and returns the lifeline too.
    pub(super) fn spawn(
        mut command: Command,
        scratch_file: Option<&Path>,
    ) -> io::Result<(Supervisor, UnixStream)> {
        let (mut lifeline, far_end) = UnixStream::pair()?;
        let scratch_file =
            scratch_file.map(|path| CString::new(path.as_os_str().as_bytes())).transpose()?;
        // SAFETY: `split` is made for this place.
        unsafe {
            command.pre_exec(move || forked::split(far_end.as_raw_fd(), scratch_file.as_deref()))
        };
        let child = command.spawn()?;
        drop(command);
        let mut id = [0; 4];
        let group =
            lifeline.read_exact(&mut id).ok().and_then(|()| Pid::from_raw(i32::from_ne_bytes(id)));
        Ok((Supervisor { child, group }, lifeline))
    }

    /// Its status if it has stopped or ended. It is not reaped.
    fn status(&self, options: WaitIdOptions) -> Option<WaitIdStatus> {
        let options =
            options | WaitIdOptions::EXITED | WaitIdOptions::STOPPED | WaitIdOptions::NOWAIT;
        retry_on_intr(|| waitid(WaitId::Pid(Pid::from_child(&self.child)), options)).ok()?
    }

    /// What the program has done to it, if anything.
    pub(super) fn interference(&self) -> Option<&'static str> {
        match self.status(WaitIdOptions::NOHANG)? {
            status if status.stopped() => Some("stopped its parent process"),
            status if status.killed() => Some("killed its parent process"),
            _ => None,
        }
    }

    /// The program and the orphans that have been adopted; on Linux only.
    pub(super) fn children(&self) -> Vec<Pid> {
        let list = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", self.child.id()));
        let ids = list.iter().flat_map(|list| list.split_whitespace());
        ids.filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
    }

    /// Waits until all has been killed. The lifeline must have been closed.
    pub(super) fn wait(&mut self) {
        while let Some(status) =
            self.status(WaitIdOptions::empty()).filter(|status| !status.exited())
        {
            // Whatever stopped it could do so again, and so is killed before it goes on.
            if let Some(group) = self.group {
                let _ = kill_process_group(group, Signal::KILL);
            }
            if !status.stopped() {
                break;
            }
            for child in self.children() {
                let _ = kill_process(child, Signal::KILL);
            }
            let _ = kill_process(Pid::from_child(&self.child), Signal::CONT);
        }
        let _ = self.child.wait();
    }
}
