//! Native code on Python's threads: being interrupted, and outliving the interpreter.

use pyo3::{exceptions::PySystemExit, prelude::*, sync::PyOnceLock};

/// Raises what is pending for this thread: Ctrl-C, or an exception that another thread has set
/// with `PyThreadState_SetAsyncExc`.
pub(crate) fn raise_pending(py: Python<'_>) -> PyResult<()> {
    static EMPTY_FUNCTION: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    park_at_exit();
    py.check_signals()?;
    // The second kind is delivered only to running bytecode.
    let compile = || py.eval(c"lambda: None", None, None).map(Bound::unbind);
    EMPTY_FUNCTION.get_or_try_init(py, compile)?.call0(py).map(drop)
}

/// `Python::attach` for a thread that may be a daemon: an error once the interpreter is gone.
pub(crate) fn attach<T>(body: impl FnOnce(Python<'_>) -> PyResult<T>) -> PyResult<T> {
    park_at_exit();
    Python::try_attach(body).unwrap_or_else(|| Err(PySystemExit::new_err(())))
}

/// Makes this thread sleep for ever where the exiting interpreter would end it. Call it before
/// anything that can run Python code; once is enough for a thread.
///
/// Before 3.14, CPython ends a daemon thread with `pthread_exit` when it next asks for the GIL.
/// glibc does that by unwinding, which aborts the process at a Rust frame. PyO3 guards its own
/// requests for the GIL, but not those of Python code that we call.
#[inline]
pub(crate) fn park_at_exit() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    glibc::install_cleanup_handler();
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use std::{
        ffi::{c_int, c_void},
        ptr::null_mut,
    };

    /// Room for a `struct _pthread_cleanup_buffer`.
    type Buffer = [usize; 4];

    unsafe extern "C" {
        fn _pthread_cleanup_push(
            buffer: *mut Buffer,
            routine: extern "C" fn(*mut c_void),
            argument: *mut c_void,
        );
        fn _pthread_cleanup_pop(buffer: *mut Buffer, execute: c_int);
    }

    /// Its buffer is on the heap: glibc runs such a handler before it unwinds the first frame.
    struct CleanupHandler(*mut Buffer);

    impl CleanupHandler {
        fn push() -> CleanupHandler {
            let buffer = Box::into_raw(Box::default());
            // SAFETY: the buffer lives until it is popped.
            unsafe { _pthread_cleanup_push(buffer, park_if_finalizing, null_mut()) };
            CleanupHandler(buffer)
        }
    }

    impl Drop for CleanupHandler {
        fn drop(&mut self) {
            // SAFETY: this thread pushed the buffer, which came from a box.
            unsafe {
                _pthread_cleanup_pop(self.0, 0);
                drop(Box::from_raw(self.0));
            }
        }
    }

    extern "C" fn park_if_finalizing(_: *mut c_void) {
        // SAFETY: it may be called at any time, without the GIL.
        while unsafe { pyo3::ffi::Py_IsInitialized() } == 0 {
            std::thread::sleep(std::time::Duration::MAX);
        }
    }

    #[inline]
    pub(super) fn install_cleanup_handler() {
        thread_local!(static HANDLER: CleanupHandler = CleanupHandler::push());
        let _ = HANDLER.try_with(|_| ());
    }
}
