//! Files that another program writes.

use std::{
    fs::{self, File, Metadata},
    io::{self, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

use gamewarden_op::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const LARGEST_JSON: u64 = 64 << 20;

/// What changes when a file does.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub path: String,
    pub size: u64,
    pub modified: SystemTime,
    /// A copy can keep the old file's size and time, but not this.
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let found = path.metadata().ok().filter(Metadata::is_file)?;
        #[cfg(unix)]
        let changed =
            (std::os::unix::fs::MetadataExt::ctime(&found), std::os::unix::fs::MetadataExt::ctime_nsec(&found));
        #[cfg(windows)]
        let changed = (std::os::windows::fs::MetadataExt::creation_time(&found) as i64, 0);
        Some(Self { path: shown(path), size: found.len(), modified: found.modified().ok()?, changed })
    }

    pub fn modified_at(&self) -> String {
        iso(self.modified)
    }
}

pub fn iso(time: SystemTime) -> String {
    jiff::Timestamp::try_from(time).map_or_else(|_| "unknown".into(), |time| format!("{time:.3}"))
}

pub fn shown(path: &Path) -> String {
    path.display().to_string()
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

pub fn has_extension(path: &Path, choices: &[&str]) -> bool {
    path.extension().is_some_and(|own| choices.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// In order of name. A missing folder is an empty one.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let mut found: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    found.sort();
    found
}

/// As Windows would find it, whatever the letter case.
pub fn child(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = Some(folder.join(name)).filter(|it| it.symlink_metadata().is_ok());
    exact.or_else(|| children(folder).into_iter().find(|it| name_of(it).to_lowercase() == name.to_lowercase()))
}

/// The real place of `path`, unless a link takes it out of `folder`.
pub fn within(folder: &Path, path: &Path) -> Option<PathBuf> {
    let folder = dunce::canonicalize(folder).ok()?;
    dunce::canonicalize(path).ok().filter(|real| real.starts_with(folder))
}

pub fn unreadable(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::failed(format!("Cannot read {}: {error}.", path.display()))
}

/// The first `most` bytes, as text.
pub fn read_text(path: &Path, most: u64) -> Result<String> {
    let read = || {
        // Most sources fit, and then take one read.
        let mut bytes = Vec::with_capacity(32 << 10);
        File::open(path)?.take(most).read_to_end(&mut bytes)?;
        io::Result::Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    };
    let text = read().map_err(|error| unreadable(path, error))?;
    if text.contains('\0') {
        Err(unreadable(path, "its text is not UTF-8").hint("Save it as UTF-8."))
    } else {
        Ok(text)
    }
}

pub fn read_json(path: &Path) -> Result<Value> {
    if Stamp::of(path).is_some_and(|it| it.size > LARGEST_JSON) {
        return Err(unreadable(path, "it is over 64 MiB").hint("Capture less."));
    }
    serde_json::from_str(&read_text(path, LARGEST_JSON)?).map_err(|error| {
        unreadable(path, format!("it is not valid JSON ({error})")).hint("If it is being written, try again.")
    })
}
