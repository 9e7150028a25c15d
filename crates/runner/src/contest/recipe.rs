//! The commands that build and run a hand-in.

use std::collections::BTreeSet;

use damier_core::text::excerpt;
use serde::{Deserialize, Serialize};

use super::{
    entry_points::{self, EntryPoint, argument, mentions, sources},
    files::{Files, HEADERS, folder, has_extension, is_makefile, regex, stem},
    manifest::{Manifest, Protocol},
    tools::{Made, PYTHON_ALIAS},
};

/// The most entry points that a message shows.
const MAX_SHOWN: usize = 6;

/// Why it is not known how to build or run a hand-in.
#[derive(Debug, thiserror::Error)]
pub(super) enum NoRecipe {
    #[error("damier.toml, line {line}: {why}. Its lines look like: run = \"python3 bot.py\"")]
    BadManifest { line: usize, why: String },
    #[error("damier.toml is longer than {0} bytes")]
    LongManifest(usize),
    #[error("damier.toml: protocol is \"json\", \"course\" or \"python\", not '{}'", excerpt(.0))]
    UnknownProtocol(String),
    #[error("damier.toml: run is no command, or has a quote that is not closed")]
    BadCommand,
    #[error("damier.toml: for an agent, write run = \"bot.py:MyAgent\"")]
    NoClass,
    #[error(
        "found no program in Java, Python, C, C++, JavaScript or Rust. Send the source, or add a \
         file damier.toml with lines like:\n  build = \"g++ -O2 -o bot bot.cpp\"\n  run = \"./bot\""
    )]
    Nothing,
    #[error("it has several entry points. Add a file damier.toml with\n{}", .0.join("\nor with\n"))]
    Several(Vec<String>),
}

/// One way to start a program.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Start {
    pub(super) protocol: Protocol,
    /// A command, or an agent's module and class.
    pub(super) words: Vec<String>,
}

pub(super) fn join<'a>(words: impl IntoIterator<Item = &'a String>) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    let is_plain = |word: &str| regex!(r"^[\w.+=:/-]+$").is_match(word);
    let quote = |word: &String| match is_plain(word) {
        true => word.clone(),
        false => quoter.quote(word).unwrap_or_default().into(),
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}

fn words(text: &str) -> Vec<String> {
    text.split(' ').map(String::from).collect()
}

pub(super) struct Recipe<'a> {
    pub(super) files: &'a Files,
    pub(super) manifest: &'a Manifest,
}

impl Recipe<'_> {
    /// The student's own way to build.
    fn given_build(&self) -> Option<String> {
        let makefile = self.files.keys().find(|path| is_makefile(path) && folder(path).is_empty());
        let cargo = self.files.contains_key("Cargo.toml");
        let make = makefile.map(|name| format!("make -f {name}"));
        let cargo = cargo.then(|| "cargo build --release --offline --target-dir target".into());
        self.manifest.build.clone().or(make).or(cargo)
    }

    fn class_path(&self, classes: &str) -> String {
        let jars = self.files.keys().filter(|path| has_extension(path, "jar"));
        [classes].into_iter().chain(jars.map(String::as_str)).collect::<Vec<_>>().join(":")
    }

    fn java(&self, classes: &str, class: &str) -> Vec<String> {
        vec!["java".into(), "-cp".into(), self.class_path(classes), class.into()]
    }

    fn javac(&self, classes: &str) -> Option<String> {
        let mut all = sources(self.files, "java");
        all.retain(|(path, text)| stem(path) != "module-info" && !text.contains("org.junit"));
        // Otherwise the first `+` of strings costs each start tens of milliseconds.
        let mut command = words("javac -encoding UTF-8 -XDstringConcat=inline -proc:none -d");
        command.extend([classes.into(), "-cp".into(), self.class_path(classes)]);
        command.extend(all.iter().map(|(path, _)| argument(path)));
        (!all.is_empty()).then(|| join(&command))
    }

    fn compile(&self, main: &str, output: &str) -> String {
        if has_extension(main, "rs") {
            let command = words("rustc -O --edition 2021 --crate-name bot -o");
            return join(command.iter().chain(&[output.into(), argument(main)]));
        }
        let all: Vec<_> =
            [main].into_iter().chain(entry_points::linked_sources(self.files)).collect();
        let is_c = all.iter().all(|path| has_extension(path, "c"));
        let mut command = words(if is_c { "gcc -O2 -o" } else { "g++ -O2 -std=gnu++20 -o" });
        command.push(output.into());
        let headers = self.files.keys().filter(|path| has_extension(path, HEADERS));
        let folders: BTreeSet<_> = headers.map(|path| folder(path)).collect();
        command.extend(folders.iter().map(|folder| format!("-I./{folder}")));
        for path in all {
            match !is_c && path.ends_with(".c") {
                true => {
                    command.extend([words("-x c"), vec![argument(path)], words("-x none")].concat())
                }
                false => command.push(argument(path)),
            }
        }
        join(&command) + " -lm -pthread"
    }

    /// The build of an entry point, if it needs one, and its start.
    fn commands(&self, point: &EntryPoint) -> (Option<String>, Start) {
        let command = |words| Start { protocol: Protocol::Json, words };
        match point {
            EntryPoint::Native(main) => {
                let is_taken = self.files.keys().any(|path| path.starts_with("bot/"));
                let output = if is_taken { "bot.out" } else { "bot" };
                (Some(self.compile(main, output)), command(vec![format!("./{output}")]))
            }
            EntryPoint::Java(class) => (self.javac("."), command(self.java(".", class))),
            EntryPoint::Ready { words, .. } => (None, command(words.clone())),
            EntryPoint::Agent { file, class } => {
                let module = entry_points::module_in_package(self.files, file);
                let words = vec![module.unwrap_or(file.clone()), class.clone()];
                (None, Start { protocol: Protocol::Python, words })
            }
        }
    }

    /// What a student would write to choose an entry point.
    fn lines(&self, point: &EntryPoint) -> String {
        let line = |key: &str, value: String| format!("  {key} = {}", serde_json::json!(value));
        match self.commands(point) {
            (_, Start { protocol: Protocol::Python, words }) => line("run", words.join(":")),
            (Some(build), start) if matches!(point, EntryPoint::Native(_)) => {
                format!("{}\n{}", line("build", build), line("run", join(&start.words)))
            }
            (_, start) => line("run", join(&start.words)),
        }
    }

    fn choose(&self, mut points: Vec<EntryPoint>) -> Result<EntryPoint, NoRecipe> {
        if self.manifest.protocol == Some(Protocol::Python) {
            points = entry_points::agents(self.files);
        } else if points.is_empty() {
            points = entry_points::last_resorts(self.files);
        }
        let usual: Vec<_> = points.iter().filter(|point| point.has_usual_name()).collect();
        match (&points[..], &usual[..]) {
            ([], _) => Err(NoRecipe::Nothing),
            ([only], _) | (_, &[only]) => Ok(only.clone()),
            _ => Err(NoRecipe::Several(
                points.iter().take(MAX_SHOWN).map(|it| self.lines(it)).collect(),
            )),
        }
    }

    fn in_sources(&self) -> Result<EntryPoint, NoRecipe> {
        let java = entry_points::java_mains(self.files).into_iter().map(EntryPoint::Java).collect();
        self.choose(
            [java, entry_points::native(self.files), entry_points::scripts(self.files)].concat(),
        )
    }

    /// The entry point after a student's own build, which has made these files.
    fn among_made(&self, made: &[Made]) -> Result<EntryPoint, NoRecipe> {
        let is_part = regex!(
            r"\.so(\.|$)|\.dylib$|CMakeFiles/|node_modules/|^target/[^/]+/.*/|(?i:(^|[/_-])tests?([/_.-]|s?$))"
        );
        let programs = made.iter().filter(|it| it.is_executable && !is_part.is_match(&it.path));
        let mut points: Vec<_> = programs.map(|it| EntryPoint::ready(&[], &it.path)).collect();
        if points.is_empty() {
            for class in entry_points::java_mains(self.files) {
                let file = format!("/{}.class", class.replace('.', "/"));
                let root =
                    |it: &Made| Some(format!("./{}", it.path).strip_suffix(&file)?.to_owned());
                if let Some(root) = made.iter().find_map(root) {
                    points.push(EntryPoint::Ready { words: self.java(&root, &class), file });
                }
            }
        }
        if points.is_empty() {
            let jars = made.iter().filter(|it| has_extension(&it.path, "jar"));
            points.extend(jars.map(|it| EntryPoint::ready(&["java", "-jar"], &it.path)));
        }
        self.choose(if points.is_empty() { entry_points::scripts(self.files) } else { points })
    }

    fn given_start(&self) -> Result<Option<Start>, NoRecipe> {
        let Some(run) = &self.manifest.run else { return Ok(None) };
        let agent = regex!(r"^(?:python:)?(\S+|[^:]+\.py):([^\s:./]+)$").captures(run);
        if let Some(agent) = agent {
            let words = vec![agent[1].into(), agent[2].into()];
            return Ok(Some(Start { protocol: Protocol::Python, words }));
        } else if self.manifest.protocol == Some(Protocol::Python) {
            return Err(NoRecipe::NoClass);
        }
        let split = shlex::split(run).filter(|words| !words.is_empty());
        let mut words = split.ok_or(NoRecipe::BadCommand)?;
        if regex!(r"&&|\s[|<>]|\d>|;\s|\$|^\w+=").is_match(run) {
            words =
                vec!["sh".into(), "-c".into(), format!("{PYTHON_ALIAS}{run} \"$@\""), "sh".into()];
        } else if words[0] == "python" || words[0] == "py" {
            words[0] = "python3".into();
        } else if self.files.contains_key(&words[0]) {
            words[0].insert_str(0, "./");
        }
        Ok(Some(Start { protocol: Protocol::Json, words }))
    }

    /// The build that a given command needs.
    fn build_for(&self, command: &[String]) -> Result<Option<String>, NoRecipe> {
        if command[0] == "java" {
            let is_option = |word: &str| matches!(word, "-cp" | "-classpath" | "--class-path");
            let given = command.windows(2).find(|pair| is_option(&pair[0]));
            let mut class_path = given.iter().flat_map(|pair| pair[1].split(':'));
            let classes = class_path.find(|it| !it.ends_with(".jar") && !it.ends_with('*'));
            return Ok(self.javac(classes.unwrap_or(".")));
        }
        let mut mains = entry_points::native(self.files);
        let output = command[0].strip_prefix("./").filter(|it| !self.files.contains_key(*it));
        let Some(output) = output.filter(|_| !mains.is_empty()) else { return Ok(None) };
        let is_named =
            |it: &EntryPoint| matches!(it, EntryPoint::Native(main) if stem(main) == stem(output));
        if mains.iter().any(is_named) {
            mains.retain(is_named);
        }
        Ok(match self.choose(mains)? {
            EntryPoint::Native(main) => Some(self.compile(&main, &command[0])),
            _ => None,
        })
    }

    /// The shell's command that builds it, if there is anything to build.
    pub(super) fn build(&self) -> Result<Option<String>, NoRecipe> {
        match (self.given_start()?, self.given_build()) {
            (_, Some(build)) => Ok(Some(build)),
            (Some(start), None) => self.build_for(&start.words),
            (None, None) => Ok(self.commands(&self.in_sources()?).0),
        }
    }

    /// The ways to start it once it is built, the likeliest first.
    pub(super) fn starts(&self, made: &[Made]) -> Result<Vec<Start>, NoRecipe> {
        let start = match (self.given_start()?, self.given_build()) {
            (Some(start), _) => start,
            (None, Some(_)) => self.commands(&self.among_made(made)?).1,
            (None, None) => self.commands(&self.in_sources()?).1,
        };
        let is_course = mentions(self.files, "SEND-MOVE-TO-SERVER");
        let protocols = match self.manifest.protocol {
            _ if start.protocol == Protocol::Python => vec![Protocol::Python],
            Some(protocol) => vec![protocol],
            None if is_course && !mentions(self.files, "legalMoves\"") => {
                vec![Protocol::Course, Protocol::Json]
            }
            None => vec![Protocol::Json, Protocol::Course],
        };
        let with = |protocol| Start { protocol, words: start.words.clone() };
        let mut starts: Vec<_> = protocols.into_iter().map(with).collect();
        if self.manifest.run.is_none() && self.manifest.protocol.is_none() {
            let others = match start.protocol {
                Protocol::Python => entry_points::python_scripts(self.files),
                _ => entry_points::agents(self.files),
            };
            if let [only] = &others[..] {
                starts.push(self.commands(only).1);
            }
        }
        Ok(starts)
    }
}
