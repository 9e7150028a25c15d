//! Child processes that cannot hold up or outlive their parent, and messages with deadlines to them
//! or over a socket. All that depends on the operating system is here, and nothing of draughts.
//!
//! This crate is internal to Damier and may change in any release.

mod child;
mod connection;
pub mod files;
mod log;
mod process;
mod sandbox;
mod secret;
mod socket;
pub mod system;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use self::unix::{Template, supervise_fork};
#[cfg(windows)]
pub use self::windows::Template;
pub use self::{
    child::{Child, Mode, Program, split_command},
    connection::{Connection, Error, Failure, Interest, Stream, Transport},
    log::Log,
    process::Process,
    sandbox::{DEFAULT_MEMORY, NoSandbox, Sandbox},
    secret::{SecretVariable, command},
    socket::Socket,
};
