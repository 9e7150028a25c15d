//! The environment variables that programs do not inherit.

use std::{
    ffi::OsStr,
    process::Command,
    sync::{Arc, Mutex, PoisonError, Weak},
};

const ALWAYS: [&str; 2] = ["DAMIER_KEY", "DAMIER_REGISTRATION_SECRET"];

static WITHHELD: Mutex<Vec<Weak<str>>> = Mutex::new(Vec::new());

/// An environment variable that no program inherits while this value or a clone of it exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SecretVariable(Arc<str>);

impl SecretVariable {
    /// Withholds the variable from now on.
    pub fn new(name: &str) -> SecretVariable {
        let name = Arc::from(name);
        let mut withheld = WITHHELD.lock().unwrap_or_else(PoisonError::into_inner);
        withheld.retain(|name| name.strong_count() > 0);
        withheld.push(Arc::downgrade(&name));
        SecretVariable(name)
    }

    /// The variable's name.
    pub fn name(&self) -> &str {
        &self.0
    }
}

/// A command that inherits no secret.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    let withheld = WITHHELD.lock().unwrap_or_else(PoisonError::into_inner);
    for name in withheld.iter().filter_map(Weak::upgrade).chain(ALWAYS.map(Arc::from)) {
        command.env_remove(&*name);
    }
    command
}
