//! Where a hand-in's program may start, as far as its sources tell.

use std::{borrow::Cow, collections::BTreeSet};

use super::files::{
    C_AND_CPP, ELF, Files, HEADERS, JAVASCRIPT, file_name, folder, has_extension, is_among, regex,
    stem,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum EntryPoint {
    /// A file of C, C++ or Rust with a `main`.
    Native(String),
    /// A class with a `main`, with its package.
    Java(String),
    /// A Python class.
    Agent { file: String, class: String },
    /// The words of a command that needs no build, and the file that they run.
    Ready { file: String, words: Vec<String> },
}

impl EntryPoint {
    pub(super) fn ready(tool: &[&str], file: &str) -> EntryPoint {
        let path = if tool.is_empty() { format!("./{file}") } else { argument(file) };
        let words = tool.iter().map(|word| word.to_string()).chain([path]).collect();
        EntryPoint::Ready { file: file.into(), words }
    }

    pub(super) fn has_usual_name(&self) -> bool {
        let is_usual = |name| is_among(name, "main __main__ bot player agent");
        match self {
            EntryPoint::Native(file) | EntryPoint::Ready { file, .. } => is_usual(stem(file)),
            EntryPoint::Java(class) => class.rsplit('.').take(1).any(is_usual),
            EntryPoint::Agent { file, class } => is_usual(stem(file)) || is_usual(class),
        }
    }
}

/// A path that no tool takes for an option.
pub(super) fn argument(path: &str) -> String {
    if path.starts_with(['-', '@']) { format!("./{path}") } else { path.into() }
}

/// The code of a language like C, without its comments and literals.
pub(super) fn bare_code(source: &str) -> String {
    let skipped = regex!(r#"//.*|(?s:/\*.*?(?:\*/|\z))|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])'"#);
    skipped.replace_all(source, " ").into()
}

/// The code that is inside no braces.
pub(super) fn top_level(code: &str) -> String {
    let mut depth = 0_usize;
    let outer = |c: char| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => return (depth == 0).then_some(c),
        }
        Some(' ')
    };
    code.chars().filter_map(outer).collect()
}

fn is_test(path: &str) -> bool {
    regex!(r"(?i:(^|[/_.-])(tests?|conftest)[/_.-])|Tests?\.\w+$|(^|/)Test[A-Z]|(^|/)setup\.py$")
        .is_match(path)
}

/// The student's own files with some extensions, and their text.
pub(super) fn sources<'a>(files: &'a Files, extensions: &str) -> Vec<(&'a str, Cow<'a, str>)> {
    let is_wanted = |path: &str| has_extension(path, extensions) && !path.contains("node_modules/");
    let found = files.iter().filter(|(path, _)| is_wanted(path));
    found.map(|(path, bytes)| (path.as_str(), String::from_utf8_lossy(bytes))).collect()
}

fn without_tests<'a>(files: &'a Files, extensions: &str) -> Vec<(&'a str, Cow<'a, str>)> {
    let mut found = sources(files, extensions);
    if found.iter().any(|(path, _)| !is_test(path)) {
        found.retain(|(path, _)| !is_test(path));
    }
    found
}

pub(super) fn mentions(files: &Files, text: &str) -> bool {
    files.values().any(|bytes| memchr::memmem::find(bytes, text.as_bytes()).is_some())
}

fn has_main(source: &str) -> bool {
    let main = regex!(r"(?m)(^|\b(int|void|auto|signed|int32_t|fn)\s+)main\s*\(");
    source.contains("main") && main.is_match(&bare_code(source))
}

/// The files of C and C++ that are linked to whichever has the `main`.
pub(super) fn linked_sources(files: &Files) -> Vec<&str> {
    let mut included = BTreeSet::new();
    for (_, text) in without_tests(files, &format!("{C_AND_CPP} {HEADERS}")) {
        let names = regex!(r#"(?m)^\s*#\s*include\s*"([^"]+)""#).captures_iter(&text);
        included.extend(names.map(|found| file_name(&found[1]).to_owned()));
    }
    let all = without_tests(files, C_AND_CPP).into_iter();
    let linked = all.filter(|(path, text)| !included.contains(file_name(path)) && !has_main(text));
    linked.map(|(path, _)| path).collect()
}

pub(super) fn native(files: &Files) -> Vec<EntryPoint> {
    let all = without_tests(files, &format!("{C_AND_CPP} rs")).into_iter();
    all.filter(|(_, text)| has_main(text))
        .map(|(path, _)| EntryPoint::Native(path.into()))
        .collect()
}

pub(super) fn java_mains(files: &Files) -> Vec<String> {
    let mut found = Vec::new();
    for (_, text) in without_tests(files, "java") {
        let code = bare_code(&text);
        let Some(main) = regex!(r"\bvoid\s+main\s*\(").find(&code) else { continue };
        let types = regex!(r"\b(?:class|enum|record|interface)\s+([^\s<({]+)");
        let before = top_level(&code[..main.start()]);
        let class = types.captures_iter(&before).filter_map(|found| found.get(1)).last();
        let package = regex!(r"\bpackage\s+([^\s;]+)\s*;").captures(&code);
        let package = package.map(|found| format!("{}.", &found[1])).unwrap_or_default();
        found.extend(class.map(|class| format!("{package}{}", class.as_str())));
    }
    found
}

/// The classes that choose moves, but for those that others are derived from.
pub(super) fn agents(files: &Files) -> Vec<EntryPoint> {
    let mut found: Vec<(&str, String)> = Vec::new();
    let mut bases = BTreeSet::new();
    let mut classes = Vec::new();
    for (path, text) in without_tests(files, "py") {
        let class =
            regex!(r"(?m)^class\s+([^\s(:]+)\s*(?:\(([^)]*)\))?\s*:.*((?:\n(?:[ \t#].*|$))*)");
        for class in class.captures_iter(&text) {
            let parents = class.get(2).map_or("", |it| it.as_str()).split([',', '.', ' ']);
            let parents: Vec<_> = parents.map(String::from).collect();
            let chooses = regex!(r"def\s+(select_move|get_best_move)\s*\(").is_match(&class[3])
                || parents.iter().any(|parent| parent == "AlphaBetaEngine");
            classes.push((path, class[1].to_owned(), parents, chooses));
        }
    }
    classes.sort_by_key(|(.., chooses)| !chooses);
    for (path, name, parents, chooses) in classes {
        if chooses || found.iter().any(|(_, agent)| parents.contains(agent)) {
            bases.extend(parents.into_iter().filter(|parent| *parent != name));
            found.push((path, name));
        }
    }
    let leaves = found.into_iter().filter(|(_, class)| !bases.contains(class));
    leaves.map(|(file, class)| EntryPoint::Agent { file: file.into(), class }).collect()
}

/// The name by which a file is imported, if it is part of a package at the top.
pub(super) fn module_in_package(files: &Files, path: &str) -> Option<String> {
    let (top, _) = path.split_once('/')?;
    let module = format!("{}{}", folder(path), stem(path)).replace('/', ".");
    files.contains_key(&format!("{top}/__init__.py")).then_some(module)
}

/// The files that no other imports.
fn not_imported<'a>(
    files: &'a Files,
    extensions: &str,
    import: &regex_lite::Regex,
) -> Vec<(&'a str, Cow<'a, str>)> {
    let mut all = without_tests(files, extensions);
    let mut imported = BTreeSet::new();
    for (path, text) in &all {
        let is_separator = |c: char| c.is_whitespace() || "./,()'\"".contains(c);
        let words = import.find_iter(text).flat_map(|line| line.as_str().split(is_separator));
        imported.extend(words.filter(|word| *word != stem(path)).map(String::from));
    }
    all.retain(|(path, _)| !imported.contains(stem(path)) && stem(path) != "__init__");
    all
}

pub(super) fn python_scripts(files: &Files) -> Vec<EntryPoint> {
    let import = regex!(r"(?m)^[ \t]*(from[ \t]+\S+[ \t]+)?import[ \t][^#\n]*");
    let mut scripts = not_imported(files, "py", import);
    let acts = |text: &str| regex!(r"(?m)^((if|for|while|with|try)\b|[\w.]+\()").is_match(text);
    if scripts.iter().any(|(_, text)| acts(text)) {
        scripts.retain(|(_, text)| acts(text));
    }
    let start = |(path, text): (&str, Cow<str>)| {
        let top = path.split('/').next().unwrap_or_default();
        let needs_package = ["from .".into(), format!("from {top}"), format!("import {top}")];
        let needs_package = needs_package.iter().any(|start: &String| text.contains(start));
        match module_in_package(files, path).filter(|_| needs_package) {
            Some(module) => {
                let words = vec!["python3".into(), "-m".into(), module];
                EntryPoint::Ready { file: path.into(), words }
            }
            None => EntryPoint::ready(&["python3"], path),
        }
    };
    scripts.into_iter().map(start).collect()
}

/// Those of Python and JavaScript.
pub(super) fn scripts(files: &Files) -> Vec<EntryPoint> {
    let has_protocol = mentions(files, "legalMoves") || mentions(files, "SEND-MOVE-TO-SERVER");
    let mut found = if has_protocol { Vec::new() } else { agents(files) };
    if found.is_empty() {
        found = python_scripts(files);
    }
    let import = regex!(r#"(require\s*\(|import\s*\(?|from)\s*["']\.[^"']*"#);
    let modules = not_imported(files, JAVASCRIPT, import);
    found.extend(modules.iter().map(|(path, _)| EntryPoint::ready(&["node"], path)));
    found
}

/// What can be run where no source has an entry point.
pub(super) fn last_resorts(files: &Files) -> Vec<EntryPoint> {
    let start = |(path, bytes): (&String, &Vec<u8>)| {
        let has_main = || memchr::memmem::find(bytes, b"\0\x04main").is_some();
        if has_extension(path, "jar") {
            Some(EntryPoint::ready(&["java", "-jar"], path))
        } else if let Some(class) = path.strip_suffix(".class") {
            has_main().then(|| EntryPoint::Java(class.replace('/', ".")))
        } else if bytes.starts_with(b"#!") || bytes.starts_with(ELF) && !path.contains(".so") {
            Some(EntryPoint::ready(&[], path))
        } else {
            has_extension(path, "sh").then(|| EntryPoint::ready(&["sh"], path))
        }
    };
    files.iter().filter_map(start).collect()
}
