//! A hand-in's files in memory, and what their names say about them.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

/// Contents by relative path, with `/` between its parts.
pub(super) type Files = BTreeMap<String, Vec<u8>>;

pub(super) const ELF: &[u8] = b"\x7fELF";
pub(super) const C_AND_CPP: &str = "c cc cpp cxx c++";
pub(super) const HEADERS: &str = "h hh hpp hxx";
pub(super) const JAVASCRIPT: &str = "js mjs cjs";
pub(super) const OTHER_ARCHIVES: &str = "rar 7z tar gz tgz bz2 xz zst";

/// A regular expression that is compiled once.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new($pattern).expect("a valid pattern"));
        &*REGEX
    }};
}
pub(super) use regex;

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folder with its last slash, or nothing.
pub(super) fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

pub(super) fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub(super) fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase()
}

/// Whether a word is in a list with blanks between its items, in any letter case.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|item| item.eq_ignore_ascii_case(word))
}

pub(super) fn has_extension(path: &str, list: &str) -> bool {
    is_among(&extension(path), list)
}

pub(super) fn is_source(path: &str) -> bool {
    ["py java rs sh", C_AND_CPP, JAVASCRIPT].iter().any(|list| has_extension(path, list))
}

pub(super) fn is_makefile(path: &str) -> bool {
    is_among(file_name(path), "Makefile GNUmakefile")
}

/// Windows hides the `.txt` that Notepad adds.
pub(super) fn is_manifest(path: &str) -> bool {
    is_among(file_name(path), "damier.toml damier.toml.txt")
}

/// Whether it says how to build.
pub(super) fn is_recipe(path: &str) -> bool {
    is_makefile(path) || is_manifest(path) || file_name(path) == "Cargo.toml"
}

/// Whether a file or folder is one that systems, editors and builds leave behind.
pub(super) fn is_litter(name: &str) -> bool {
    name.starts_with('.') && name != "." && name != ".."
        || is_among(name, "__MACOSX __pycache__ Thumbs.db desktop.ini")
}

fn hex(digest: Sha256) -> String {
    digest.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Changes with any path or byte.
pub(super) fn digest(files: &Files) -> String {
    let mut digest = Sha256::new();
    for (path, bytes) in files {
        digest.update(Sha256::digest(path));
        digest.update(Sha256::digest(bytes));
    }
    hex(digest)
}

/// Changes with the code, but not with its files' names or its white space.
pub(super) fn source_digest(files: &Files) -> Option<String> {
    let is_code = |path: &str, bytes: &[u8]| {
        is_source(path)
            || has_extension(path, HEADERS)
            || has_extension(path, "jar class")
            || bytes.starts_with(ELF)
            || bytes.starts_with(b"#!")
    };
    let mut parts = Vec::new();
    for (_, bytes) in files.iter().filter(|(path, bytes)| is_code(path, bytes)) {
        let code: Vec<u8> = bytes.iter().copied().filter(|b| !b.is_ascii_whitespace()).collect();
        parts.extend((!code.is_empty()).then(|| Sha256::digest(code).to_vec()));
    }
    parts.sort();
    (!parts.is_empty()).then(|| hex(Sha256::new_with_prefix(parts.concat())))
}
