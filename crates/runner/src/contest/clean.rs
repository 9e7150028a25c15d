//! Makes a hand-in's files what they would be if a tidy person had saved them on this system.

use std::mem::take;

use damier_pdn::Decoded;

use super::{
    entry_points::{bare_code, top_level},
    files::{
        C_AND_CPP, ELF, Files, HEADERS, extension, file_name, folder, has_extension, is_among,
        is_makefile, is_manifest, is_recipe, is_source, regex, stem,
    },
};

const MACH_O: [&[u8]; 2] = [b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe"];
/// The start of Java's classes, and of macOS's programs for several processors.
const CLASS: &[u8] = b"\xca\xfe\xba\xbe";

pub(super) fn clean(mut files: Files) -> Files {
    drop_stale_binaries(&mut files);
    for (path, bytes) in &mut files {
        let is_text = is_source(path) || is_recipe(path) || has_extension(path, HEADERS);
        if is_text || bytes.starts_with(b"#!") && !bytes.contains(&0) {
            *bytes = plain_text(bytes).into_bytes();
        }
    }
    while let Some(wrapper) = wrapper(&files) {
        let inner = |(path, bytes): (String, _)| Some((path.strip_prefix(&wrapper)?.into(), bytes));
        files = take(&mut files).into_iter().filter_map(inner).collect();
    }
    if !files.keys().any(|path| is_recipe(path)) {
        rename_sources(&mut files);
    }
    declare_module_type(&mut files);
    files
}

fn plain_text(bytes: &[u8]) -> String {
    let mut decoded = Decoded::new(bytes, None);
    let mut text = Vec::new();
    while let Ok(true) = decoded.append_to(&mut text) {}
    let text = String::from_utf8_lossy(&text).replace("\r\n", "\n").replace('\r', "\n");
    // Python would read the new bytes in the encoding that the file declares.
    let declared = regex!(r"\A((?:.*\n)?[ \t]*#.*coding[:=][ \t]*)[-\w.]+");
    declared.replace(&text, "${1}utf-8").into()
}

fn is_for_windows(bytes: &[u8]) -> bool {
    let header = bytes.get(0x3c..0x40).and_then(|offset| offset.try_into().ok());
    let header = header.and_then(|offset| bytes.get(u32::from_le_bytes(offset) as usize..));
    bytes.starts_with(b"MZ") && header.is_some_and(|header| header.starts_with(b"PE\0\0"))
}

fn drop_stale_binaries(files: &mut Files) {
    let is_compiled = |path: &String| has_extension(path, C_AND_CPP) || has_extension(path, "rs");
    let has_compiled_source = files.keys().any(is_compiled);
    let java = files.keys().filter(|path| has_extension(path, "java"));
    let java: Vec<_> = java.map(|path| stem(path).to_owned()).collect();
    files.retain(|path, bytes| match extension(path).as_str() {
        "class" => !java.iter().any(|name| stem(path).split('$').next() == Some(name)),
        "o" | "obj" => !has_compiled_source,
        "so" => true,
        _ if bytes.starts_with(ELF) => !has_compiled_source,
        _ => {
            !is_for_windows(bytes) && !MACH_O.iter().chain([&CLASS]).any(|it| bytes.starts_with(it))
        }
    });
}

fn is_document(path: &str) -> bool {
    has_extension(path, "pdf doc docx odt rtf pptx md html")
        || is_among(stem(path), "readme license licence report")
}

/// The one folder that holds the program, with its slash.
fn wrapper(files: &Files) -> Option<String> {
    let is_code = |path: &&String| is_source(path) || is_recipe(path);
    let matters = |path: &&String| is_code(path) || !is_document(path);
    let first = files.keys().find(is_code).or_else(|| files.keys().find(matters))?;
    let top = &first[..=first.find('/')?];
    let inside = |path: &String| path.starts_with(top);
    let has_recipe = files.keys().any(|path| is_makefile(path) || is_manifest(path));
    let holds_all = files.keys().filter(matters).all(inside)
        || has_recipe && files.keys().filter(is_code).all(inside);
    // Packages are found by their folders' names.
    let holds_package = files.contains_key(&format!("{top}__init__.py"))
        && !files.keys().any(|path| is_recipe(path) && folder(path) == top)
        || !files.keys().any(|path| is_source(path))
            && files.iter().any(|(path, bytes)| {
                let name = path.strip_suffix(".class");
                name.is_some_and(|name| memchr::memmem::find(bytes, name.as_bytes()).is_some())
            });
    (holds_all && !holds_package).then(|| top.into())
}

/// Java needs a file named after its public class, and no student's name may reach a traceback.
fn rename_sources(files: &mut Files) {
    let sources = files.keys().filter(|path| is_source(path) || has_extension(path, "jar"));
    let sources: Vec<_> = sources.cloned().collect();
    for path in &sources {
        let mut name = (sources.len() == 1).then(|| "bot".to_owned());
        if has_extension(path, "java") {
            let code = top_level(&bare_code(&String::from_utf8_lossy(&files[path])));
            let types = regex!(
                r"\bpublic\s+(?:\w+\s+)*?(?:class|enum|record|interface)\s+([^\s<({/]{1,60})"
            );
            name = types.captures(&code).map(|found| found[1].into()).or(name);
        }
        let new = name.map(|name| format!("{}{name}.{}", folder(path), extension(path)));
        if let Some(new) = new.filter(|new| !files.contains_key(new) && !new.contains('\0'))
            && let Some(bytes) = files.remove(path)
        {
            files.insert(new, bytes);
        }
    }
}

/// Older versions of Node take `import` in a `.js` file only if a `package.json` says so.
fn declare_module_type(files: &mut Files) {
    let imports = regex!(r#"(?m)^(import[\s{*"']|export\s)"#);
    let is_module = |(path, bytes): (&String, &Vec<u8>)| {
        has_extension(path, "js") && imports.is_match(&String::from_utf8_lossy(bytes))
    };
    if files.iter().any(is_module) && !files.keys().any(|path| file_name(path) == "package.json") {
        files.insert("package.json".into(), br#"{"type": "module"}"#.into());
    }
}
