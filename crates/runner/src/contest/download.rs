//! The names that Moodle, Canvas and the like give to what students have sent.

use super::files::regex;

/// What the name of a file or folder in a download says.
pub(super) struct Label {
    pub(super) student: String,
    pub(super) number: String,
    /// The file's own name; it means nothing for a folder.
    pub(super) file: String,
    /// Of two files with one name, the higher counts.
    pub(super) attempt: u64,
    /// Whether it is a comment that was typed into the page.
    pub(super) is_text: bool,
}

impl Label {
    fn new(student: &str, number: &str, file: &str) -> Label {
        let student = student.trim().into();
        Label { student, number: number.into(), file: file.into(), attempt: 0, is_text: false }
    }

    /// Reads a name that can only be Moodle's or Canvas's.
    pub(super) fn known(name: &str) -> Option<Label> {
        let moodle = regex!(r"^(.+?)_(\d+)_assignsubmission_([a-z]+)(?:_(.*))?$");
        if let Some(found) = moodle.captures(name) {
            let file = found.get(4).map_or("", |file| file.as_str());
            let label = Label::new(&found[1], &found[2], file);
            return Some(Label { is_text: &found[3] != "file", ..label });
        }
        let canvas = regex!(r"^(\D+?)_(?:(?:LATE|late)_)?(\d{3,})_\d{3,}_(.+)$").captures(name)?;
        let mut label = Label::new(&canvas[1], &canvas[2], &canvas[3]);
        if let Some(again) = regex!(r"^(.+)-(\d{1,2})(\.\w+)?$").captures(&canvas[3]) {
            label.file = format!("{}{}", &again[1], again.get(3).map_or("", |it| it.as_str()));
            label.attempt = again[2].parse().unwrap_or_default();
        }
        Some(label)
    }

    /// Reads `Name_12345_rest`, which a student's own file may be called too.
    pub(super) fn generic(name: &str) -> Option<Label> {
        let found = regex!(r"^(.+?)_(\d{3,})_(.*)$").captures(name)?;
        Some(Label::new(&found[1], &found[2], &found[3]))
    }
}
