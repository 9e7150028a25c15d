//! Refuses a command that would write to a file that it reads.

use std::{fs, io, path::Path};

use same_file::Handle;

use super::usage;

/// The plain file at a path. A terminal may well be read and written, and to open a pipe would
/// disturb it.
fn plain_file(path: &Path) -> Option<Handle> {
    let is_file = |metadata: io::Result<fs::Metadata>| metadata.is_ok_and(|found| found.is_file());
    if path == "-" {
        Handle::stdin().ok().filter(|handle| is_file(handle.as_file().metadata()))
    } else {
        is_file(fs::metadata(path)).then(|| Handle::from_path(path).ok()).flatten()
    }
}

fn refusal(input: &Path, output: &str) -> anyhow::Error {
    usage(format!("{} is read, and is {output} too: write to another file", input.display()))
}

/// Fails if standard output or standard error goes to `input`, which is `-` for standard input.
pub(super) fn ensure_not_printed_to(input: &Path) -> anyhow::Result<()> {
    let Some(file) = plain_file(input) else { return Ok(()) };
    let outputs = [(Handle::stdout(), "standard output"), (Handle::stderr(), "standard error")];
    match outputs.into_iter().find(|(output, _)| output.as_ref().is_ok_and(|own| *own == file)) {
        Some((_, name)) => Err(refusal(input, name)),
        None => Ok(()),
    }
}

/// Fails if `output`, which messages call `name`, is the same file as `input`.
pub(super) fn ensure_not_written_to(input: &Path, output: &Path, name: &str) -> anyhow::Result<()> {
    let is_same = plain_file(output).is_some_and(|output| plain_file(input) == Some(output));
    if is_same { Err(refusal(input, name)) } else { Ok(()) }
}

/// Fails if a match would write to its file of openings, or print into the file that it resumes.
pub(super) fn ensure_match_files_differ(
    openings: Option<&Path>,
    pdn: Option<&Path>,
    csv: Option<&Path>,
    resumed: Option<&Path>,
) -> anyhow::Result<()> {
    openings.into_iter().chain(resumed).try_for_each(ensure_not_printed_to)?;
    let Some(openings) = openings else { return Ok(()) };
    for (output, name) in [(pdn, "the --pdn file"), (csv, "the --csv file")] {
        output.map_or(Ok(()), |output| ensure_not_written_to(openings, output, name))?;
    }
    Ok(())
}
