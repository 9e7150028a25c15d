//! The process that stands between the referee and a program, so that nothing outlives a game.
//!
//! It is forked off just before the program is executed, and adopts every orphan below it. It
//! holds one end of a socket. When the program exits, the keeper writes its status there; when
//! nothing is left below it, it exits; and when the other end closes, as it does even after
//! `kill -9`, it kills all that is left. It runs in a forked copy of a threaded process, so it
//! makes system calls only, and never allocates.

use std::{
    ffi::{CStr, c_int},
    io,
    mem::zeroed,
    os::fd::RawFd,
    ptr::{null, null_mut},
};

const LIFELINE: RawFd = 0;

/// Splits the calling process. Only the half that is to become the program returns.
///
/// # Safety
/// To be called between `fork` and `exec`.
pub(super) unsafe fn split(lifeline: RawFd, scratch_file: Option<&CStr>) -> io::Result<()> {
    // SAFETY: plain system calls, in a process that has one thread.
    unsafe {
        // Out of the terminal's reach: Ctrl-C must stop the referee, not fail its players.
        libc::setsid();
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
        match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                libc::setpgid(0, 0);
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            }
            program => {
                libc::setpgid(program, program);
                keep_only(lifeline);
                keep(program);
                scratch_file.map(|path| libc::unlink(path.as_ptr()));
                libc::_exit(0)
            }
        }
    }
}

/// Closes every file but the lifeline, so that the program alone holds its pipes open.
unsafe fn keep_only(lifeline: RawFd) {
    // SAFETY: nothing in this process uses its other files again.
    unsafe {
        libc::dup2(lifeline, LIFELINE);
        #[cfg(target_os = "linux")]
        {
            libc::prctl(libc::PR_SET_NAME, c"keeper".as_ptr());
            if libc::syscall(libc::SYS_close_range, 1, u32::MAX, 0) == 0 {
                return;
            }
        }
        for file in 1..libc::sysconf(libc::_SC_OPEN_MAX).clamp(1024, 65_536) as c_int {
            libc::close(file);
        }
    }
}

unsafe fn keep(program: libc::pid_t) {
    extern "C" fn wake(_: c_int) {}
    // SAFETY: plain system calls on local values.
    unsafe {
        // Signals are let in only while waiting, so that none falls between a look and the wait.
        let mut signals = zeroed();
        libc::sigfillset(&mut signals);
        libc::sigprocmask(libc::SIG_SETMASK, &signals, null_mut());
        libc::signal(libc::SIGCHLD, wake as *const () as libc::sighandler_t);
        libc::sigdelset(&mut signals, libc::SIGCHLD);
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
        while kill_children() && libc::waitpid(-1, null_mut(), 0) > 0 {}
    }
}

/// Kills the processes that have left the program's group and been adopted, and says whether there
/// were any. Their own children are adopted in turn.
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
