//! Child processes that cannot hold up or outlive their parent, and messages with deadlines to them
//! or over a socket. All that depends on the operating system is here, and nothing of draughts.
//!
//! This crate is internal to Damier and may change in any release.

mod child;
mod connection;
mod executable;
mod log;
mod process;
mod sandbox;
mod secret;
mod socket;
mod supervisor;
pub mod system;
mod template;

pub use self::{
    child::{Child, Mode, Program},
    connection::{Connection, Error, Failure, Interest, Stream, Transport},
    executable::{find_executable, is_executable},
    log::Log,
    process::Process,
    sandbox::{DEFAULT_MEMORY, NoSandbox, Sandbox},
    secret::{SecretVariable, command},
    socket::Socket,
    template::{Template, supervise_fork},
};
