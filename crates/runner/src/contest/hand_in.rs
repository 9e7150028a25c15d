//! Finds the hand-ins in a folder or a zip.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    path::{Path, PathBuf},
};

use unicode_normalization::UnicodeNormalization;

use super::{
    ContestError,
    download::Label,
    files::{OTHER_ARCHIVES, has_extension, is_litter, is_source, stem},
    unpack::{Item, Place, Unreadable, leads_outside, list},
};

/// What one student has sent.
#[derive(Clone, Debug)]
pub struct HandIn {
    /// The student's name, or that of the file or folder.
    pub name: String,
    /// The student's number in a download.
    pub number: Option<String>,
    pub(super) items: Vec<Item>,
}

/// The hand-ins of a class.
#[derive(Clone, Debug)]
pub struct HandIns {
    /// Sorted by their names, of which no two are alike.
    pub all: Vec<HandIn>,
    /// The files that are nobody's program.
    pub ignored: Vec<String>,
}

/// A file or folder directly in a folder or a zip.
struct Child {
    name: String,
    is_folder: bool,
    /// Their paths start inside it.
    items: Vec<Item>,
}

impl Child {
    fn all(items: Vec<Item>) -> Vec<Child> {
        let mut children = BTreeMap::new();
        for Item { path, place } in items {
            let (name, inner) = path.split_once('/').unwrap_or((&path, ""));
            let is_folder = !inner.is_empty() || matches!(&place, Place::Disk(at) if at.is_dir());
            let new = Child { name: name.into(), is_folder, items: Vec::new() };
            let child = children.entry((name.to_owned(), is_folder)).or_insert(new);
            child.items.push(Item { path: inner.into(), place });
        }
        children.into_values().filter(|child| !is_litter(&child.name)).collect()
    }

    /// What is in it, if it is a folder or a zip that can be listed.
    fn children(&self) -> Vec<Child> {
        Child::all(match &self.items[0].place {
            Place::Disk(at) if at.is_symlink() => Vec::new(),
            Place::Disk(at)
                if self.is_folder || at.is_file() && has_extension(&self.name, "zip") =>
            {
                list(at).unwrap_or_default()
            }
            Place::Zipped(..) if self.is_folder => self.items.clone(),
            _ => Vec::new(),
        })
    }

    fn is_hand_in(&self) -> bool {
        self.is_folder
            || is_source(&self.name)
            || ["zip jar", OTHER_ARCHIVES].iter().any(|list| has_extension(&self.name, list))
    }

    /// Its items, with a name for it if it is a file.
    fn into_items(mut self, file: &str) -> Vec<Item> {
        if !self.is_folder {
            let file = if file.is_empty() { &self.name } else { file };
            self.items.iter_mut().for_each(|item| item.path = file.into());
        }
        self.items
    }

    fn into_hand_in(self) -> HandIn {
        let name = if self.is_folder { &self.name } else { stem(&self.name) };
        let name = printable(name.strip_suffix(".tar").unwrap_or(name));
        HandIn { name, number: None, items: self.into_items("") }
    }
}

pub(super) fn printable(name: &str) -> String {
    let name: String = name.replace(char::is_control, " ").trim().nfc().collect();
    if name.is_empty() { "unnamed".into() } else { name }
}

/// Whether all that could be a program has a name and a number in front, of so many students.
fn are_generic(children: &[Child], students: usize) -> bool {
    let programs = children.iter().filter(|child| child.is_hand_in());
    let numbers: Option<BTreeSet<_>> = programs
        .map(|child| Label::generic(&child.name).map(|label| (label.student, label.number)))
        .collect();
    // Files like `net_100_a.py` and `net_200_a.py` are one student's.
    let names = numbers.iter().flatten().map(|(name, _)| name).collect::<BTreeSet<_>>();
    names.len() >= students
}

/// The contents of a folder or zip, if it is a download, which one folder may be wrapped around.
fn download_in(child: &Child) -> Option<Vec<Child>> {
    let is_download = |children: &Vec<Child>| {
        let programs = children.iter().filter(|child| child.is_hand_in());
        let (known, others): (Vec<_>, Vec<_>) =
            programs.partition(|child| Label::known(&child.name).is_some());
        known.len() > others.len() || are_generic(children, 2)
    };
    let children = child.children();
    match &children[..] {
        _ if is_download(&children) => Some(children),
        [only] => Some(only.children()).filter(is_download),
        _ => None,
    }
}

#[derive(Default)]
struct Finder {
    by_student: BTreeMap<(String, String), Vec<(Label, Child)>>,
    others: Vec<Child>,
    ignored: Vec<String>,
}

impl Finder {
    fn add(&mut self, children: Vec<Child>, is_given: bool) {
        let are_generic = are_generic(&children, 1);
        for child in children {
            let generic = Label::generic(&child.name).filter(|_| are_generic);
            let known = Label::known(&child.name);
            let may_be_download = is_given && known.is_none();
            if let Some(download) = may_be_download.then(|| download_in(&child)).flatten() {
                self.add(download, false);
            } else if let Some(label) = known.or(generic) {
                let student = (printable(&label.student), label.number.clone());
                self.by_student.entry(student).or_default().push((label, child));
            } else if child.is_hand_in() {
                self.others.push(child);
            } else {
                self.ignored.push(printable(&child.name));
            }
        }
    }

    fn finish(self) -> HandIns {
        // Each has a longer name too, for when another has the same short one.
        let mut found = Vec::new();
        for ((name, number), mut sent) in self.by_student {
            let has_files = sent.iter().any(|(label, _)| !label.is_text);
            sent.retain(|(label, _)| !(label.is_text && has_files));
            sent.sort_by_key(|(label, _)| label.attempt);
            let items = sent.into_iter().flat_map(|(label, it)| it.into_items(&label.file));
            let longer = format!("{name} ({number})");
            found.push((longer, HandIn { name, number: Some(number), items: items.collect() }));
        }
        found.extend(self.others.into_iter().map(|it| (printable(&it.name), it.into_hand_in())));
        let short: Vec<_> = found.iter().map(|(_, it)| it.name.to_lowercase()).collect();
        let mut taken = BTreeSet::new();
        let mut all = Vec::new();
        for (longer, mut hand_in) in found {
            let own = hand_in.name.to_lowercase();
            if short.iter().filter(|name| **name == own).count() > 1 {
                hand_in.name.clone_from(&longer);
            }
            let mut count = 1;
            while !taken.insert(hand_in.name.to_lowercase()) {
                count += 1;
                hand_in.name = format!("{longer} ({count})");
            }
            all.push(hand_in);
        }
        all.sort_by_cached_key(|hand_in| hand_in.name.to_lowercase());
        HandIns { all, ignored: self.ignored }
    }
}

impl HandIns {
    /// Those in a folder or a zip, apart from the paths in `skip` and the folders that hold them.
    pub fn find(path: &Path, skip: &[PathBuf]) -> Result<HandIns, ContestError> {
        let real = path.canonicalize().map_err(ContestError::at(path))?;
        let refused = |why: Unreadable| ContestError::at(path)(io::Error::other(why));
        let mut items = list(&real).map_err(refused)?;
        let has_no_owner = |it: &&Item| it.path.split_inclusive('/').take(1).any(leads_outside);
        if let Some(item) = items.iter().find(has_no_owner) {
            return Err(refused(Unreadable::PathOutside(item.path.clone())));
        }
        let skip: Vec<_> = skip.iter().filter_map(|path| path.canonicalize().ok()).collect();
        items.retain(|item| match &item.place {
            Place::Disk(at) => !skip.iter().any(|skipped| skipped.starts_with(at)),
            Place::Zipped(..) => true,
        });
        let mut children = Child::all(items);
        if let [only] = &children[..]
            && real.is_file()
            && only.is_folder
            && Label::known(&only.name).or_else(|| Label::generic(&only.name)).is_none()
        {
            children = only.children();
        }
        let mut finder = Finder::default();
        finder.add(children, true);
        Ok(finder.finish())
    }
}

impl HandIn {
    /// One folder, zip or source file.
    pub fn at(path: &Path) -> Result<HandIn, ContestError> {
        let real = path.canonicalize().map_err(ContestError::at(path))?;
        let name = path.file_name().or(real.file_name()).unwrap_or_default();
        let name = printable(&name.to_string_lossy());
        let is_folder = real.is_dir();
        let items = vec![Item { path: String::new(), place: Place::Disk(real) }];
        Ok(Child { name, is_folder, items }.into_hand_in())
    }
}
