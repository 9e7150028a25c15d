//! A job object: it holds a program and all that this starts, and Windows kills them when its last
//! handle closes, as it does even when the referee is killed.

use std::{
    io,
    os::windows::{
        io::{AsRawHandle, HandleOrNull, OwnedHandle},
        process::CommandExt,
    },
    process::{Child, Command},
    ptr::{null, null_mut},
    thread,
    time::{Duration, Instant},
};

use windows_sys::Win32::{
    Foundation::HANDLE,
    System::{
        JobObjects::{
            AssignProcessToJobObject, CreateJobObjectW,
            JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
            JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
            JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation,
            QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
        },
        Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED},
    },
};

/// The longest wait for killed processes to let go of their files.
const KILL_TIME: Duration = Duration::from_secs(2);

// The standard library keeps no handle of a child's first thread, by which it could be resumed.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> i32;
}

pub(super) struct Job(OwnedHandle);

fn check(succeeded: bool) -> io::Result<()> {
    if succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}

impl Job {
    fn new() -> io::Result<Job> {
        // SAFETY: both arguments may be null, and the handle is ours alone.
        let handle = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let job = Job(handle.try_into().map_err(|_| io::Error::last_os_error())?);
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // Without the second, a crash would wait for somebody to close a dialog.
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        // SAFETY: the structure is the one that the class names, with its size.
        let result = unsafe {
            SetInformationJobObject(
                job.0.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            )
        };
        check(result != 0).map(|()| job)
    }

    /// Runs a command in a new job, out of reach of Ctrl-C. It starts suspended, so that it can
    /// start nothing before it is inside.
    pub(super) fn spawn(command: &mut Command) -> io::Result<(Job, Child)> {
        let job = Job::new()?;
        let mut child =
            command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).spawn()?;
        let process = child.as_raw_handle();
        // SAFETY: both handles are open.
        let started = check(unsafe {
            AssignProcessToJobObject(job.0.as_raw_handle(), process) != 0
                && NtResumeProcess(process) >= 0
        });
        started.inspect_err(|_| _ = child.kill()).map(|()| (job, child))
    }

    /// How many are running.
    pub(super) fn processes(&self) -> u32 {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: the structure is the one that the class names, with its size.
        unsafe {
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectBasicAccountingInformation,
                (&raw mut counts).cast(),
                size_of_val(&counts) as u32,
                null_mut(),
            )
        };
        counts.ActiveProcesses
    }

    /// Kills them all, and waits until they have gone.
    pub(super) fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
        let deadline = Instant::now() + KILL_TIME;
        while self.processes() > 0 && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
    }
}
