//! The supervisor's own code. It runs in a forked copy of a threaded process, so it makes system
//! calls only, and never allocates.

use std::{
    ffi::{CStr, c_int},
    io,
    mem::zeroed,
    os::fd::RawFd,
    ptr::{null, null_mut},
};

const LIFELINE: RawFd = 0;
/// The pipe whose closing lets the program start.
const READY: RawFd = 1;

/// Splits the calling process. Only the half that is to become the program returns.
///
/// # Safety
/// To be called in a process with one thread, such as one between `fork` and `exec`.
pub(crate) unsafe fn split(lifeline: RawFd, scratch_file: Option<&CStr>) -> io::Result<()> {
    // SAFETY: plain system calls, in a process that has one thread.
    unsafe {
        // Out of the terminal's reach: Ctrl-C must stop the referee, not fail its players.
        libc::setsid();
        #[cfg(target_os = "linux")]
        {
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
            // A supervisor that has been stopped must still clean up after a referee that dies.
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGCONT);
        }
        let mut ready = [0; 2];
        if libc::pipe(ready.as_mut_ptr()) == -1 {
            return Err(io::Error::last_os_error());
        }
        let [reader, writer] = ready;
        match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                libc::setpgid(0, 0);
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                let id = libc::getpid();
                libc::write(lifeline, (&raw const id).cast(), 4);
                // `spawn` returns only once the supervisor has closed its files, so the program
                // must have no chance to stop it before that.
                libc::close(writer);
                while libc::read(reader, [0u8].as_mut_ptr().cast(), 1) == -1
                    && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
                {
                }
                libc::close(reader);
                Ok(())
            }
            program => {
                libc::setpgid(program, program);
                close_files(lifeline, writer);
                supervise(program);
                scratch_file.map(|path| libc::unlink(path.as_ptr()));
                libc::_exit(0)
            }
        }
    }
}

/// Closes every file but the lifeline and `ready`, which move to their fixed numbers, so
/// that the program alone holds its pipes open.
unsafe fn close_files(lifeline: RawFd, ready: RawFd) {
    // SAFETY: nothing in this process uses its other files again.
    unsafe {
        libc::dup2(lifeline, LIFELINE);
        libc::dup2(ready, READY);
        #[cfg(target_os = "linux")]
        {
            libc::prctl(libc::PR_SET_NAME, c"supervisor".as_ptr());
            if libc::syscall(libc::SYS_close_range, READY + 1, u32::MAX, 0) == 0 {
                return;
            }
        }
        for file in READY + 1..libc::sysconf(libc::_SC_OPEN_MAX).clamp(1024, 65_536) as c_int {
            libc::close(file);
        }
    }
}

unsafe fn supervise(program: libc::pid_t) {
    extern "C" fn wake(_: c_int) {}
    // SAFETY: plain system calls on local values.
    unsafe {
        // Signals are let in only while waiting, so that none falls between a look and the wait.
        let mut signals = zeroed();
        libc::sigfillset(&mut signals);
        libc::sigprocmask(libc::SIG_SETMASK, &signals, null_mut());
        libc::signal(libc::SIGCHLD, wake as *const () as libc::sighandler_t);
        libc::sigdelset(&mut signals, libc::SIGCHLD);
        libc::close(READY);
        loop {
            let mut status = 0;
            match libc::waitpid(-1, &mut status, libc::WNOHANG) {
                -1 => break,
                0 => {
                    let mut readable = zeroed();
                    libc::FD_SET(LIFELINE, &mut readable);
                    if libc::pselect(1, &mut readable, null_mut(), null_mut(), null(), &signals) > 0
                    {
                        break;
                    }
                }
                ended if ended == program => {
                    _ = libc::write(LIFELINE, (&raw const status).cast(), 4)
                }
                _ => {}
            }
        }
        libc::kill(-program, libc::SIGKILL);
        #[cfg(target_os = "linux")]
        while kill_children() && libc::waitpid(-1, null_mut(), 0) > 0 {}
    }
}

/// Kills the processes that have left the program's group and been adopted, and says whether there
/// were any. Their own children are adopted in turn.
#[cfg(target_os = "linux")]
unsafe fn kill_children() -> bool {
    let mut list = [0u8; 4096];
    // SAFETY: the buffer is as long as is said, and only this process's own children are signalled.
    unsafe {
        let file = libc::open(c"/proc/thread-self/children".as_ptr(), libc::O_RDONLY);
        let length = libc::read(file, list.as_mut_ptr().cast(), list.len());
        libc::close(file);
        let (mut child, mut killed) = (0, false);
        for &byte in &list[..length.max(0) as usize] {
            if byte.is_ascii_digit() {
                child = 10 * child + c_int::from(byte - b'0');
            } else if child > 0 {
                killed |= libc::kill(std::mem::take(&mut child), libc::SIGKILL) == 0;
            }
        }
        killed
    }
}
