//! Runs a build with the machine's tools, and tells which of them it lacks.

use std::{
    fs, io,
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use damier_players::LaunchOptions;
use damier_process::{
    Failure, Log, Mode, Process, Program,
    files::{self, find_executable, set_plain_permissions},
};

use super::files::{ELF, Files, has_extension, regex};

const BUILD_TIME: Duration = Duration::from_secs(180);
const MAX_LOG: usize = 64 << 10;
/// The commands that a student may count on.
const KNOWN: &str =
    "java javac jar python3 node npm gcc g++ cc c++ clang clang++ make cmake cargo rustc";
/// Lets a shell's command say `python`, as people do on Windows.
pub(super) const PYTHON_ALIAS: &str = "python() { python3 \"$@\"; }; ";

/// A file that a build has made.
pub(super) struct Made {
    pub(super) path: String,
    pub(super) is_executable: bool,
}

/// Writes a hand-in's files into a new folder.
pub(super) fn write(files: &Files, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for (name, bytes) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&path, bytes)?;
        if bytes.starts_with(b"#!") || bytes.starts_with(ELF) || has_extension(name, "sh") {
            set_plain_permissions(&path, true)?;
        }
    }
    Ok(())
}

/// Gives all in a folder plain permissions, and lists its files. It follows no link.
pub(super) fn reset_permissions(root: &Path) -> io::Result<Vec<Made>> {
    let mut found = Vec::new();
    let mut waiting = vec![root.to_owned()];
    while let Some(path) = waiting.pop() {
        let metadata = path.symlink_metadata()?;
        let is_executable = metadata.is_dir() || metadata.is_file() && files::is_executable(&path);
        if metadata.is_dir() || metadata.is_file() {
            set_plain_permissions(&path, is_executable)?;
        }
        if metadata.is_dir() {
            for child in fs::read_dir(&path)? {
                waiting.push(child?.path());
            }
        } else if let Some(path) = path.strip_prefix(root).ok().and_then(Path::to_str)
            && metadata.is_file()
        {
            found.push(Made { path: path.into(), is_executable });
        }
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

/// The start and the end of a log that is too long.
pub(super) fn shortened(log: &str) -> String {
    if log.len() <= MAX_LOG {
        return log.into();
    }
    let start = &log[..log.floor_char_boundary(MAX_LOG / 2)];
    format!("{start}\n[…]\n{}", &log[log.floor_char_boundary(log.len() - MAX_LOG / 2)..])
}

/// How a build went.
pub(super) struct Build {
    pub(super) log: String,
    pub(super) failure: Option<String>,
}

pub(super) fn build(command: &str, folder: &Path, launch: &LaunchOptions) -> io::Result<Build> {
    if cfg!(windows) && find_executable("sh", folder).is_none() {
        let advice = "a build needs sh: run this in Git Bash or, for a sandbox too, in WSL 2";
        return Err(io::Error::other(advice));
    }
    // Through a file, as the command may be longer than an argument can be.
    let script = folder.join(".build");
    fs::write(&script, format!("exec >&2; {PYTHON_ALIAS}{command}\n"))?;
    let words = ["sh", "-e", ".build"].map(String::from).into();
    let program = Program { words, dir: Some(folder.into()) };
    let mut process = Process::spawn(&program, Mode::Build, launch.sandbox.as_ref())?;
    process.log = Log::of_stderr();
    let ended = process.run_to_end(Instant::now() + BUILD_TIME);
    let printed = std::mem::take(&mut process.log).into_stderr();
    let printed = String::from_utf8_lossy(&printed);
    let lines = printed.lines().filter(|line| !line.starts_with("Picked up JAVA_TOOL_OPTIONS"));
    let printed: String = lines.flat_map(|line| [line, "\n"]).collect();
    let failure = match ended {
        Ok(status) if status.success() => None,
        Ok(status) => {
            let cause = regex!(r"(?im)^.*(\berror\b|undefined reference|not found|\*\*\*).*$");
            let cause = cause.find(&printed).map(|line| line.as_str()).or(printed.lines().last());
            let cause = cause.map(|line| line.replace(char::is_control, " "));
            let cause = cause.map(|line| line.chars().take(200).collect());
            Some(format!("the build failed: {}", cause.unwrap_or(status.to_string())))
        }
        Err(error) if error.failure == Failure::Late => {
            Some(format!("the build took over {} seconds", BUILD_TIME.as_secs()))
        }
        Err(error) => Some(format!("the build {}", error.detail)),
    };
    Ok(Build { log: shortened(&format!("$ {command}\n{printed}")), failure })
}

/// Whether a command is one that the machine should have, and does not.
pub(super) fn is_missing(tool: &str) -> bool {
    KNOWN.split(' ').any(|known| known == tool) && find_executable(tool, Path::new("/")).is_none()
}

/// What a log complains of, if the machine really lacks it.
pub(super) fn missing_in(log: &str, launch: &LaunchOptions) -> Option<String> {
    let complaint =
        regex!(r"(?i)([\w+]+)['`’]?(?:: (?:command )?not found|: No such file| not found)");
    let mut tools = complaint.captures_iter(log).map(|found| found[1].to_owned());
    let lacks_package = || {
        let mut python = damier_process::command(&launch.python);
        python.args(["-c", "import draughts._player"]).current_dir("/").stdin(Stdio::null());
        !python.output().is_ok_and(|output| output.status.success())
    };
    tools.find(|tool| is_missing(tool)).or_else(|| {
        (regex!(r"No module named '?draughts|draughts\._player").is_match(log) && lacks_package())
            .then(|| format!("Damier's Python package in {}", launch.python))
    })
}
