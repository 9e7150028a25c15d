//! Finds a Python that has PyTorch, or sets one up.

use std::{
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use anyhow::{Context, ensure};

/// Ends well if the packages are there, without the seconds that importing them takes.
const PROBE: &str = "from importlib.util import find_spec as f; \
                     raise SystemExit(not all(map(f, ['torch', 'numpy', 'matplotlib'])))";
const PACKAGES: [&str; 3] = ["torch", "numpy", "matplotlib"];
const SYSTEM_PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

pub struct Torch {
    python: PathBuf,
}

fn has_packages(python: &Path) -> bool {
    let status = Command::new(python).args(["-c", PROBE]).stderr(Stdio::null()).status();
    status.is_ok_and(|status| status.success())
}

fn run(command: &mut Command) -> anyhow::Result<()> {
    let status =
        command.stdout(std::io::stderr()).status().with_context(|| format!("{command:?}"))?;
    ensure!(status.success(), "{command:?} failed with {status}");
    Ok(())
}

impl Torch {
    /// The Python that the user named, else the system's if it will do, else one in `dir`.
    pub fn find(named: Option<&Path>, dir: &Path) -> anyhow::Result<Torch> {
        if let Some(python) = named {
            ensure!(
                has_packages(python),
                "{}: this is no Python with {}",
                python.display(),
                PACKAGES.join(", ")
            );
            return Ok(Torch { python: python.into() });
        } else if has_packages(SYSTEM_PYTHON.as_ref()) {
            return Ok(Torch { python: SYSTEM_PYTHON.into() });
        }
        let home = dir.join("venv");
        let python = home.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
        if !has_packages(&python) {
            eprintln!(
                "Setting up PyTorch in {}. --python names one that you have.",
                home.display()
            );
            run(Command::new(SYSTEM_PYTHON).args(["-m", "venv"]).arg(&home))
                .and_then(|()| {
                    run(Command::new(&python)
                        .args(["-m", "pip", "install", "--quiet"])
                        .args(PACKAGES))
                })
                .context("PyTorch could not be set up")?;
        }
        Ok(Torch { python })
    }

    /// Starts a script, with pipes to its input and from its output.
    pub fn start(&self, script: &str) -> anyhow::Result<Child> {
        let mut command = Command::new(&self.python);
        let child =
            command.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        child.with_context(|| self.python.display().to_string())
    }
}
