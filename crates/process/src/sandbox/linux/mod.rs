//! The command line of bubblewrap.

mod folder;
mod kernel;
mod toolchains;
mod usage;
mod watch;

use std::{
    io::{self, Write},
    os::{fd::AsRawFd, unix::process::CommandExt},
    path::Path,
    process::Command,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use rustix::io::{FdFlags, fcntl_setfd};

pub(crate) use self::watch::Watch;
use self::{folder::OwnFolder, kernel::Core, toolchains::Toolchains, usage::Caps};
use super::{NoSandbox, Sandbox};
use crate::{Child, Mode, Process, Program, files::find_executable, unix::Running};

/// Compilers need more than the programs that they make.
const MIN_BUILD_MEMORY: u64 = 2 << 30;
const DISK: u64 = 64 << 20;
const BUILD_DISK: u64 = 512 << 20;
/// Processes and threads together.
const TASKS: usize = 128;
/// It bounds the memory of pipes and sockets, which is not counted.
const OPEN_FILES: u64 = 256;
/// The share of the memory that Java and Node are told to use for their heaps, in percent. They
/// would go by the machine's, and let garbage pile up past the cap.
const HEAP_PERCENT: u64 = 70;
const TRIAL_TIME: Duration = Duration::from_secs(20);

const ISOLATION: &str = "--die-with-parent --unshare-user --unshare-pid --unshare-ipc \
    --unshare-net --unshare-uts --unshare-cgroup-try --disable-userns --cap-drop ALL \
    --hostname sandbox";
const DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];
const STANDARD_FILES: [(&str, &str); 4] =
    [("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")];

/// The toolchains, which are looked for at the first start.
pub(super) type FoundOnce = Arc<OnceLock<Toolchains>>;

/// What is to be watched once a command runs.
struct Confinement {
    caps: Caps,
    core: Arc<Core>,
}

impl Sandbox {
    /// A sandbox that has been tried out. Programs in it can run `python` with its packages.
    pub fn new(memory: u64, python: &str) -> Result<Sandbox, NoSandbox> {
        find_executable("bwrap", Path::new(".")).ok_or(NoSandbox::Missing)?;
        let python = python.into();
        let sandbox = Sandbox { memory, hidden: Vec::new(), python, toolchains: Arc::default() };
        let words = ["/bin/sh", "-c", "echo ready; read _"].map(String::from).into();
        let trial = Program { words, dir: Some("/".into()) };
        let mut process = Process::spawn(&trial, Mode::Plain, Some(&sandbox))
            .map_err(|error| NoSandbox::Refused(format!("did not start ({error})")))?;
        process.line(Instant::now() + TRIAL_TIME).map_err(|e| NoSandbox::Refused(e.detail))?;
        match process.transport.watch.as_ref().is_some_and(Watch::can_measure) {
            true => Ok(sandbox),
            false => Err(NoSandbox::Refused("could not be watched through /proc".into())),
        }
    }

    fn caps(&self, mode: Mode, folder: &Path) -> Caps {
        match mode {
            Mode::Build => Caps {
                memory: self.memory.max(MIN_BUILD_MEMORY),
                disk: BUILD_DISK,
                tasks: TASKS,
                build_folder: Some(folder.into()),
            },
            _ => Caps { memory: self.memory, disk: DISK, tasks: TASKS, build_folder: None },
        }
    }

    /// Runs a program in here.
    pub(crate) fn spawn(&self, program: &Program, mode: Mode) -> io::Result<Child> {
        let (command, confinement) = self.command(program, mode)?;
        let running = Running::of_command(command, mode)?;
        let group = running.supervisor.program().ok_or(io::ErrorKind::UnexpectedEof)?;
        let watch = Watch::new(group, confinement)?;
        Ok(Child::new(running, Some(watch)))
    }

    fn command(&self, program: &Program, mode: Mode) -> io::Result<(Command, Confinement)> {
        let toolchains = self.toolchains.get_or_init(|| Toolchains::find(&self.python));
        let own = OwnFolder::of(program, toolchains)?;
        let caps = self.caps(mode, &own.cwd);
        let bwrap = find_executable("bwrap", &std::env::current_dir()?);
        let mut command = Command::new(bwrap.ok_or(NoSandbox::Missing).map_err(io::Error::other)?);
        let heap = (caps.memory * HEAP_PERCENT / 100) >> 20;
        command.env_clear().envs([("HOME", "/tmp"), ("LANG", "C.UTF-8")]);
        command.env("JAVA_TOOL_OPTIONS", format!("-Xmx{heap}m -XX:-UsePerfData"));
        command.env("NODE_OPTIONS", format!("--max-old-space-size={heap}"));
        command.args(ISOLATION.split_whitespace());
        command.args(["--size", &caps.file_system_size().to_string(), "--tmpfs", "/"]);
        command.args(["--proc", "/proc", "--dir", "/tmp", "--dir", "/dev/shm"]);
        for device in DEVICES {
            command.args(["--dev-bind", device, device]);
        }
        for (name, number) in STANDARD_FILES {
            command.args(["--symlink", &format!("/proc/self/fd{number}"), &format!("/dev/{name}")]);
        }
        toolchains.mount(&mut command, &self.hidden);
        let copy = own.mount(&mut command, mode)?;

        let (filter, mut writer) = io::pipe()?;
        writer.write_all(kernel::system_call_filter()?)?;
        command.args(["--seccomp", &filter.as_raw_fd().to_string(), "--"]);
        command
            .args(["/bin/sh", "-c", &format!("{copy} ulimit -n {OPEN_FILES}; exec \"$@\""), "sh"])
            .args(&program.words);
        let core = Core::of_this_thread();
        let number = core.number();
        let prepare = move || {
            kernel::confine_this_process(number)?;
            Ok(fcntl_setfd(&filter, FdFlags::empty())?)
        };
        // SAFETY: it makes system calls only.
        unsafe { command.pre_exec(prepare) };
        Ok((command, Confinement { caps, core }))
    }
}
