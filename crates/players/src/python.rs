//! A Python agent, which `draughts._player` runs as a JSON program.

use std::path::PathBuf;

use damier_process::Program;

use crate::LaunchOptions;

/// What `python:module:Class` names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PythonAgent {
    /// A module's name, or a file that ends in `.py`.
    pub module: String,
    /// The class in it.
    pub class: String,
    /// The arguments of its constructor.
    pub keywords: Vec<(String, String)>,
    /// The working directory, if not the referee's.
    pub dir: Option<PathBuf>,
}

impl PythonAgent {
    pub(super) fn program(&self, launch: &LaunchOptions) -> Program {
        let words = [&launch.python, "-m", "draughts._player", &self.module, &self.class];
        let keywords = self.keywords.iter().map(|(key, value)| format!("{key}={value}"));
        let words = words.into_iter().map(String::from).chain(keywords).collect();
        Program { words, dir: self.dir.clone() }
    }
}
