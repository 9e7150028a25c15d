//! The files that make up a program: its code and its weights, but nothing that it may write.

use std::{
    fs,
    path::{Path, PathBuf},
};

use damier_process::{Mode, Program};

use crate::{LaunchOptions, PythonAgent};

/// Programs that run another, named without their version.
const INTERPRETERS: &[&str] = &[
    "bash", "bun", "clisp", "conda", "dash", "deno", "docker", "dotnet", "env", "ghc", "go",
    "java", "julia", "lua", "luajit", "mono", "nice", "node", "nodejs", "perl", "php", "podman",
    "pypy", "python", "racket", "rscript", "ruby", "sbcl", "sh", "stdbuf", "swipl", "taskset",
    "timeout", "uv", "wine", "zsh",
];
/// The extensions of code and of weights.
const EXTENSIONS: &[&str] = &[
    "bin",
    "cjs",
    "ckpt",
    "class",
    "dll",
    "exe",
    "gguf",
    "go",
    "h5",
    "jar",
    "java",
    "jl",
    "joblib",
    "js",
    "keras",
    "lisp",
    "lua",
    "mjs",
    "nnue",
    "npy",
    "npz",
    "onnx",
    "php",
    "pickle",
    "pkl",
    "pl",
    "pt",
    "pth",
    "py",
    "pyz",
    "r",
    "rb",
    "rkt",
    "safetensors",
    "sh",
    "so",
    "ts",
    "wasm",
    "weights",
];
/// An option with one of these words in its name gives a file that is only read,
const INPUTS: &[&str] =
    &["book", "checkpoint", "config", "eval", "model", "net", "network", "params", "weights"];
/// and with one of these, a file that is written.
const OUTPUTS: &[&str] =
    &["cache", "dump", "log", "logfile", "o", "out", "output", "record", "save", "state", "trace"];

/// Prints where a module is, without importing it.
const FIND_MODULE: &str = "import importlib.util, sys
spec = importlib.util.find_spec(sys.argv[1])
print([*(spec.submodule_search_locations or []), spec.origin][0])";

fn folder_of(dir: &Option<PathBuf>) -> &Path {
    dir.as_deref().unwrap_or(Path::new("."))
}

fn is_interpreter(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word).to_ascii_lowercase();
    INTERPRETERS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

fn mentions(text: &str, words: &[&str]) -> bool {
    let mut parts = text.split(|c: char| !c.is_alphabetic());
    parts.any(|part| words.contains(&part.to_ascii_lowercase().as_str()))
}

/// The file that is the value of an option, if it is code or weights. The option may be empty.
fn input_file(folder: &Path, option: &str, value: &str) -> Option<PathBuf> {
    let path = folder.join(value);
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let is_input = mentions(option, INPUTS)
        || EXTENSIONS.contains(&extension.as_str())
        || mentions(&path.file_name()?.to_string_lossy(), &["weights"])
        || damier_process::files::is_executable(&path);
    (is_input && !mentions(option, OUTPUTS) && path.is_file()).then_some(path)
}

/// The files in a folder whose names fit, in order.
fn files_in(folder: &Path, fits: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let fitting = entries.filter(|entry| fits(&entry.file_name().to_string_lossy()));
    let mut files: Vec<_> = fitting.map(|entry| entry.path()).collect();
    files.sort();
    files
}

/// A Java class below a folder, with the classes nested in it.
fn class_files(root: &Path, class: &str) -> Vec<PathBuf> {
    let (package, name) = class.rsplit_once('.').unwrap_or(("", class));
    files_in(&root.join(package.replace('.', "/")), |file| {
        let rest = file.strip_prefix(name).and_then(|rest| rest.strip_suffix(".class"));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
    })
}

/// A Python module below a folder; for a package, the modules directly in it.
fn module_files(root: &Path, module: &str) -> Vec<PathBuf> {
    let path = root.join(module.replace('.', "/"));
    match path.with_extension("py") {
        file if file.is_file() => vec![file],
        _ => files_in(&path, |file| file.ends_with(".py")),
    }
}

/// The same for a module that only the interpreter can find.
fn installed_module_files(agent: &PythonAgent, launch: &LaunchOptions) -> Option<Vec<PathBuf>> {
    let package = agent.module.split('.').next()?;
    let words = [&launch.python, "-c", FIND_MODULE, package].map(String::from).into();
    let mut process = launch.start(&Program { words, dir: agent.dir.clone() }, Mode::Plain).ok()?;
    let found = PathBuf::from(process.line(launch.ready_by()).ok()?);
    Some(if found.is_file() { vec![found] } else { module_files(found.parent()?, &agent.module) })
}

fn option_files(folder: &Path, options: &[(String, String)]) -> Vec<PathBuf> {
    options.iter().filter_map(|(name, value)| input_file(folder, name, value)).collect()
}

/// The files of a `python:` player.
pub(super) fn of_agent(agent: &PythonAgent, launch: &LaunchOptions) -> Vec<PathBuf> {
    let folder = folder_of(&agent.dir);
    let mut files = match agent.module.ends_with(".py") {
        true => vec![folder.join(&agent.module)],
        false => module_files(folder, &agent.module),
    };
    if files.is_empty() {
        files = installed_module_files(agent, launch).unwrap_or_default();
    }
    [files, option_files(folder, &agent.keywords)].concat()
}

/// The files of a command, and of the options that are sent to it.
pub(super) fn of_command(program: &Program, options: &[(String, String)]) -> Vec<PathBuf> {
    let folder = folder_of(&program.dir);
    [of_words(folder, &program.words), option_files(folder, options)].concat()
}

fn of_words(folder: &Path, words: &[String]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut class_path = vec![folder.to_owned()];
    // From an interpreter up to the code that it runs.
    let mut awaits_code = false;
    for (index, word) in words.iter().enumerate() {
        let previous = index.checked_sub(1).map_or("", |index| &words[index]);
        let found = match previous {
            _ if is_interpreter(word) => {
                awaits_code = true;
                continue;
            }
            _ if index == 0 => {
                damier_process::files::find_executable(word, folder).into_iter().collect()
            }
            _ if word.starts_with('>') || previous.ends_with('>') => continue,
            "-c" | "-lc" if awaits_code => {
                of_words(folder, &shlex::split(word).unwrap_or_default())
            }
            "-m" if awaits_code => module_files(folder, word),
            "-cp" | "-classpath" | "--class-path" if awaits_code => {
                class_path = word.split(':').map(|entry| folder.join(entry)).collect();
                files.extend(class_path.iter().filter(|entry| entry.is_file()).cloned());
                continue;
            }
            _ if awaits_code && folder.join(word).is_file() => vec![folder.join(word)],
            _ if awaits_code => {
                class_path.iter().flat_map(|root| class_files(root, word)).collect()
            }
            _ => {
                let flag = if previous.starts_with('-') { previous } else { "" };
                let (option, value) = word.split_once('=').unwrap_or((flag, word));
                input_file(folder, option, value).into_iter().collect()
            }
        };
        awaits_code &= found.is_empty();
        files.extend(found);
    }
    files
}
