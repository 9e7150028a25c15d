//! The tools that a program sees, read-only: the system's, and the toolchains on the path.

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use crate::files::find_executable;

const SYSTEM: [&str; 8] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];
/// The beginnings of the names in `/etc` that tools need.
const SETTINGS: [&str; 4] = ["alternatives", "crypto-policies", "java", "ld.so.cache"];
/// Tools that are often links to an installation elsewhere.
const TOOLS: [&str; 8] = ["cargo", "cc", "c++", "java", "javac", "node", "python3", "rustc"];
/// What an installation has besides its programs. Other things may lie beside them.
const PARTS: [&str; 6] = ["bin", "include", "lib", "lib64", "libexec", "pyvenv.cfg"];
/// Prints the interpreter, the base of the user's packages, and the folders that it imports from.
const ASK_PYTHON: &str = "import sys
del sys.path[0]
import importlib.util, os, site
print(sys.executable, site.getuserbase(), sys.base_prefix, sep='\\n')
if site.ENABLE_USER_SITE: print(site.getusersitepackages())
if spec := importlib.util.find_spec('draughts'): print(os.path.dirname(spec.origin))";

#[derive(Debug, Default)]
pub(crate) struct Toolchains {
    /// Folders and files, none inside another.
    shown: Vec<PathBuf>,
    /// Links that lead there, each with its target.
    links: Vec<(PathBuf, PathBuf)>,
    path: Vec<PathBuf>,
    python_user_base: Option<PathBuf>,
}

/// Whether a folder is, or contains, a home folder or the temporary one.
pub(super) fn holds_other_things(folder: &Path) -> bool {
    let home = env::home_dir().into_iter().flat_map(|home| [home.join(".local"), home]);
    let shared = home.chain([env::temp_dir(), "/tmp".into(), "/home".into()]);
    shared.map(|path| path.canonicalize().unwrap_or(path)).any(|path| path.starts_with(folder))
}

/// A folder of programs, or the installation that it belongs to.
fn installation(programs: &Path) -> Vec<PathBuf> {
    let Some(root) = programs.parent().filter(|root| !holds_other_things(root)) else {
        return vec![programs.into()];
    };
    let has = |name: &str| root.join(name).exists();
    let is_prefix = programs.ends_with("bin") && has("lib");
    if is_prefix && has("pyvenv.cfg") {
        PARTS.map(|part| root.join(part)).into()
    } else if has("shims") && has("versions")
        || is_prefix && ["include", "libexec", "lib/rustlib", "release"].into_iter().any(has)
    {
        vec![root.into()]
    } else {
        vec![programs.into()]
    }
}

/// The lines that a tool prints. It runs outside the sandbox, as the user would run it.
fn ask(tool: &str, arguments: &[&str]) -> Vec<PathBuf> {
    let output = crate::command(tool).args(arguments).stdin(Stdio::null()).output();
    let output = output.map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&output).lines().map(PathBuf::from).collect()
}

impl Toolchains {
    pub(super) fn find(python: &str) -> Toolchains {
        let mut found = Toolchains::default();
        let mut wanted = Vec::from(SYSTEM.map(PathBuf::from));
        let settings = fs::read_dir("/etc").into_iter().flatten().flatten();
        wanted.extend(settings.map(|item| item.path()).filter(|path| {
            SETTINGS.iter().any(|name| path.to_string_lossy().starts_with(&format!("/etc/{name}")))
        }));
        // Shims are slow and need their manager's settings, so the real programs come first.
        for python in BTreeSet::from([python, "python3"]) {
            if let [executable, user_base, folders @ ..] = &ask(python, &["-c", ASK_PYTHON])[..] {
                found.path.extend(executable.parent().map(PathBuf::from));
                found.python_user_base = Some(user_base.clone());
                wanted.extend(folders.iter().cloned());
            }
        }
        found.path.extend(ask("rustc", &["--print", "sysroot"]).iter().map(|at| at.join("bin")));
        // The system's folders keep their places, or they would hide the toolchains before them.
        found.path.retain(|folder| !SYSTEM.iter().any(|system| folder.starts_with(system)));
        let given = env::var_os("PATH").unwrap_or_default();
        found.path.extend(env::split_paths(&given).filter(|folder| folder.is_absolute()));
        let tools = TOOLS.iter().filter_map(|tool| find_executable(tool, Path::new("/")));
        let tools = tools.filter_map(|tool| Some(tool.canonicalize().ok()?.parent()?.to_owned()));
        wanted.extend(found.path.iter().cloned().chain(tools).flat_map(|at| installation(&at)));
        found.show(wanted);
        found
    }

    fn show(&mut self, mut wanted: Vec<PathBuf>) {
        wanted.sort();
        let real = |path: &PathBuf| path.canonicalize().ok().filter(|at| !holds_other_things(at));
        for path in wanted.iter().filter_map(real).collect::<BTreeSet<_>>() {
            if !self.shows(&path) {
                self.shown.push(path);
            }
        }
        for path in wanted {
            let is_linked = self.links.iter().any(|(link, _)| path.starts_with(link));
            if let Some(target) = real(&path).filter(|_| !self.shows(&path) && !is_linked) {
                self.links.push((path, target));
            }
        }
    }

    pub(super) fn shows(&self, path: &Path) -> bool {
        self.shown.iter().any(|shown| path.starts_with(shown))
    }

    /// Adds their mounts and their environment.
    pub(super) fn mount(&self, command: &mut Command, hidden: &[PathBuf]) {
        command.env("PATH", env::join_paths(&self.path).unwrap_or_default());
        command.envs(self.python_user_base.iter().map(|base| ("PYTHONUSERBASE", base)));
        let hidden: Vec<_> = hidden.iter().filter_map(|path| path.canonicalize().ok()).collect();
        for path in self.shown.iter().filter(|path| !hidden.iter().any(|it| path.starts_with(it))) {
            command.arg("--ro-bind").args([path, path]);
            for inside in hidden.iter().filter(|inside| inside.starts_with(path)) {
                match inside.is_dir() {
                    true => command.args(["--size", "8388608", "--tmpfs"]).arg(inside),
                    false => command.args(["--ro-bind", "/dev/null"]).arg(inside),
                };
            }
        }
        for (link, target) in &self.links {
            command.arg("--symlink").args([target, link]);
        }
    }
}
