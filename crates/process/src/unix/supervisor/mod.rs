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
    net::Shutdown,
    os::{
        fd::{AsFd, AsRawFd, BorrowedFd},
        unix::{
            ffi::OsStrExt,
            net::UnixStream,
            process::{CommandExt, ExitStatusExt},
        },
    },
    path::Path,
    process::{Command, ExitStatus},
    sync::Arc,
};

use rustix::{
    io::retry_on_intr,
    process::{
        Pid, Signal, WaitId, WaitIdOptions, WaitIdStatus, kill_process, kill_process_group,
        setpriority_process, waitid,
    },
};

pub(crate) use self::forked::split;
use crate::{
    Template,
    connection::{WAIT_SLICE, read_some},
    system,
};

const STOPPED: &str = "stopped its parent process";
const KILLED: &str = "killed its parent process";

/// Whose child a supervisor is.
enum Parent {
    /// This process's, which can wait for it.
    This(std::process::Child),
    /// A template's, which must outlive it.
    Template { _template: Arc<Template> },
}

/// The referee's handle on a supervisor. Dropping it waits until all below it has been killed.
pub(crate) struct Supervisor {
    id: Pid,
    parent: Parent,
    /// Until the supervisor has ended.
    lifeline: Option<UnixStream>,
    /// The program, and its process group.
    program: Option<Pid>,
    exit_status: Option<ExitStatus>,
}

fn read_id(lifeline: &mut UnixStream) -> io::Result<Pid> {
    let mut id = [0; 4];
    lifeline.read_exact(&mut id)?;
    // Process 1 as a group would stand for every process.
    let id = Some(i32::from_ne_bytes(id)).filter(|&id| id > 1);
    id.and_then(Pid::from_raw).ok_or(io::ErrorKind::InvalidData.into())
}

impl Supervisor {
    /// Runs a command under a supervisor.
    pub(crate) fn spawn(
        mut command: Command,
        scratch_file: Option<&Path>,
    ) -> io::Result<Supervisor> {
        let (mut lifeline, far_end) = UnixStream::pair()?;
        let scratch_file =
            scratch_file.map(|path| CString::new(path.as_os_str().as_bytes())).transpose()?;
        // SAFETY: `split` is made for this place.
        unsafe { command.pre_exec(move || split(far_end.as_raw_fd(), scratch_file.as_deref())) };
        let child = command.spawn()?;
        drop(command);
        system::share_niceness_with_session(Pid::from_child(&child));
        Ok(Supervisor {
            id: Pid::from_child(&child),
            parent: Parent::This(child),
            program: read_id(&mut lifeline).ok(),
            lifeline: Some(lifeline),
            exit_status: None,
        })
    }

    /// Waits for the one that a template has been asked for.
    pub(crate) fn of_fork(
        mut lifeline: UnixStream,
        template: Arc<Template>,
    ) -> io::Result<Supervisor> {
        let id = read_id(&mut lifeline)?;
        let program = read_id(&mut lifeline)?;
        lifeline.set_read_timeout(Some(WAIT_SLICE))?;
        let _ = setpriority_process(Some(program), system::thread_niceness());
        Ok(Supervisor {
            id,
            parent: Parent::Template { _template: template },
            lifeline: Some(lifeline),
            program: Some(program),
            exit_status: None,
        })
    }

    /// Readable when the program or the supervisor has ended; `None` after the latter.
    pub(crate) fn lifeline(&self) -> Option<BorrowedFd<'_>> {
        self.lifeline.as_ref().map(AsFd::as_fd)
    }

    pub(crate) fn read_lifeline(&mut self) {
        if let Ok(status) = read_some(&mut self.lifeline, &mut [0; 4]).try_into() {
            self.exit_status = Some(ExitStatus::from_raw(i32::from_ne_bytes(status)));
        }
    }

    pub(crate) fn program(&self) -> Option<Pid> {
        self.program
    }

    /// The program's, once it is known.
    pub(crate) fn exit_status(&self) -> Option<ExitStatus> {
        self.exit_status
    }

    /// The status of this process's own child, if it has stopped or ended. It is not reaped.
    fn status(&self, options: WaitIdOptions) -> Option<WaitIdStatus> {
        let options =
            options | WaitIdOptions::EXITED | WaitIdOptions::STOPPED | WaitIdOptions::NOWAIT;
        retry_on_intr(|| waitid(WaitId::Pid(self.id), options)).ok()?
    }

    /// What the program has done to it, if anything.
    pub(crate) fn interference(&self) -> Option<&'static str> {
        match self.parent {
            Parent::This(_) => match self.status(WaitIdOptions::NOHANG)? {
                status if status.stopped() => Some(STOPPED),
                status => status.killed().then_some(KILLED),
            },
            _ if self.lifeline.is_some() => system::is_stopped(self.id).then_some(STOPPED),
            _ => self.exit_status.is_none().then_some(KILLED),
        }
    }

    pub(crate) fn id(&self) -> Pid {
        self.id
    }

    fn kill_group(&self) {
        if let Some(group) = self.program {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }

    /// Whatever stopped it could do so again, and so is killed before it goes on.
    fn resume(&self) {
        self.kill_group();
        for child in system::children(self.id) {
            let _ = kill_process(child, Signal::KILL);
        }
        let _ = kill_process(self.id, Signal::CONT);
    }

    fn wait_for_own(&mut self) {
        while let Some(status) = self.status(WaitIdOptions::empty()).filter(|s| !s.exited()) {
            if !status.stopped() {
                return self.kill_group();
            }
            self.resume();
        }
    }

    fn wait_for_fork(&mut self) {
        if self.exit_status.is_none() {
            self.kill_group();
        }
        while self.lifeline.is_some() {
            if system::is_stopped(self.id) {
                self.resume();
            }
            self.read_lifeline();
        }
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        if let Some(lifeline) = &self.lifeline {
            let _ = lifeline.shutdown(Shutdown::Write);
        }
        match self.parent {
            Parent::This(_) => self.wait_for_own(),
            Parent::Template { .. } => self.wait_for_fork(),
        }
        if let Parent::This(child) = &mut self.parent {
            let _ = child.wait();
        }
    }
}
