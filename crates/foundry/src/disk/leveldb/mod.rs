//! Reads a LevelDB folder without opening it as a database, which would write to it and take its lock.

mod log;
mod table;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeSet,
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

use super::Damage;

/// A compaction can replace files between two of our reads.
const ATTEMPTS: usize = 5;

/// The newest value of each key.
#[derive(Default)]
pub struct Records {
    /// The log that the manifest names, if that is not there. Packs are often shipped so.
    pub lost_log: Option<PathBuf>,
    buffers: Vec<Vec<u8>>,
    newest: foldhash::HashMap<Box<[u8]>, Version>,
}

struct Version {
    sequence: u64,
    /// A buffer and a range in it. None for a deletion.
    value: Option<(usize, Range<usize>)>,
}

impl Records {
    pub fn get(&self, key: &str) -> Option<&[u8]> {
        let (buffer, range) = self.newest.get(key.as_bytes())?.value.clone()?;
        Some(&self.buffers[buffer][range])
    }

    /// In order, without `prefix`.
    pub fn keys_under(&self, prefix: &str) -> BTreeSet<&str> {
        let live = self.newest.iter().filter(|(_, version)| version.value.is_some());
        live.filter_map(|(key, _)| str::from_utf8(key.strip_prefix(prefix.as_bytes())?).ok()).collect()
    }

    /// `value` is a range in the buffer that is added next.
    fn put(&mut self, key: &[u8], sequence: u64, value: Option<Range<usize>>) {
        if self.newest.get(key).is_none_or(|known| known.sequence < sequence) {
            self.newest.insert(key.into(), Version { sequence, value: value.map(|range| (self.buffers.len(), range)) });
        }
    }
}

pub fn read(folder: &Path) -> Result<Records, Damage> {
    for _ in 0..ATTEMPTS {
        let files = Files::of(folder);
        let records = files.clone().and_then(|files| files.read(folder));
        if Files::of(folder) == files {
            return records;
        }
    }
    Err(Damage::new(folder, "it kept changing while it was read"))
}

/// What the manifest says that the database consists of.
#[derive(Clone, Default, PartialEq)]
struct Files {
    manifest: PathBuf,
    /// By level and number.
    tables: BTreeSet<(u64, u64)>,
    first_log: u64,
    previous_log: u64,
}

impl Files {
    fn of(folder: &Path) -> Result<Self, Damage> {
        let current = folder.join("CURRENT");
        let name = String::from_utf8_lossy(&content(&current)?).trim().to_owned();
        if name.strip_prefix("MANIFEST-").is_none_or(|number| number.parse::<u64>().is_err()) {
            return Err(Damage::new(&current, "it does not name a manifest"));
        }
        let path = folder.join(name);
        let (mut files, mut is_whole) = (Self { manifest: path.clone(), ..Self::default() }, false);
        let edits = log::records(&content(&path)?, |edit| files.apply(Bytes(&edit), &mut is_whole));
        edits.filter(|()| is_whole).map(|()| files).ok_or_else(|| Damage::garbled(&path))
    }

    fn apply(&mut self, mut edit: Bytes<'_>, is_whole: &mut bool) -> Option<()> {
        while !edit.0.is_empty() {
            match edit.varint()? {
                1 => _ = edit.slice()?,
                2 => self.first_log = edit.varint()?,
                3 => _ = edit.varint()?,
                // Every manifest that was written to its end has the last sequence number.
                4 => *is_whole = edit.varint().map(|_| true)?,
                5 => _ = (edit.varint()?, edit.slice()?),
                6 => _ = self.tables.remove(&(edit.varint()?, edit.varint()?)),
                7 => {
                    self.tables.insert((edit.varint()?, edit.varint()?));
                    _ = (edit.varint()?, edit.slice()?, edit.slice()?);
                }
                9 => self.previous_log = edit.varint()?,
                _ => return None,
            }
        }
        Some(())
    }

    fn read(&self, folder: &Path) -> Result<Records, Damage> {
        let mut records = Records::default();
        for (_, number) in &self.tables {
            let old_name = Some(folder.join(format!("{number:06}.sst"))).filter(|path| path.exists());
            let path = old_name.unwrap_or_else(|| folder.join(format!("{number:06}.ldb")));
            table::read(&content(&path)?, &mut records).ok_or_else(|| Damage::garbled(&path))?;
        }
        let listing: Vec<_> =
            fs::read_dir(folder).map_err(|error| Damage::new(folder, error))?.flatten().map(|it| it.path()).collect();
        let number = |path: &Path, ending: &str| path.file_name()?.to_str()?.strip_suffix(ending)?.parse::<u64>().ok();
        if listing.iter().all(|path| number(path, ".log") != Some(self.first_log)) {
            // A log goes only once the manifest lists the table that replaces it, so the manifest has lost its end.
            let is_unlisted =
                |table: u64| table > self.first_log && self.tables.iter().all(|(_, listed)| *listed != table);
            if listing.iter().filter_map(|path| number(path, ".ldb")).any(is_unlisted) {
                return Err(Damage::garbled(&self.manifest));
            }
            records.lost_log = (self.first_log > 0).then(|| folder.join(format!("{:06}.log", self.first_log)));
        }
        let is_current =
            |path: &PathBuf| number(path, ".log").is_some_and(|it| it >= self.first_log || it == self.previous_log);
        for path in listing.into_iter().filter(is_current) {
            log::records(&content(&path)?, |batch| log::apply(batch, &mut records))
                .ok_or_else(|| Damage::garbled(&path))?;
        }
        Ok(records)
    }
}

/// As a table, a log, a batch of a log, and an edit of a manifest.
#[cfg(any(test, fuzzing))]
pub fn read_in_every_form(bytes: &[u8]) -> bool {
    let read = |read: &dyn Fn(&mut Records) -> Option<()>| {
        let mut records = Records::default();
        read(&mut records).inspect(|()| records.keys_under("").iter().for_each(|key| _ = records.get(key))).is_some()
    };
    _ = Files::default().apply(Bytes(bytes), &mut false);
    read(&|records| table::read(bytes, records))
        | read(&|records| log::records(bytes, |batch| log::apply(batch, records)))
        | read(&|records| log::apply(bytes.into(), records))
}

fn content(path: &Path) -> Result<Vec<u8>, Damage> {
    fs::read(path).map_err(|error| Damage::new(path, error))
}

/// LevelDB stores a checksum rotated and offset. A fuzzer would never guess one.
fn checksum(bytes: &[u8]) -> u32 {
    if cfg!(fuzzing) { 0 } else { crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8) }
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, count: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(count).ok()?)
    }

    /// Little-endian, of up to eight bytes.
    fn fixed(&mut self, count: u64) -> Option<u64> {
        Some(self.take(count)?.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte)))
    }

    fn varint(&mut self) -> Option<u64> {
        let length = self.0.iter().take(10).position(|byte| *byte < 0x80)? + 1;
        Some(self.take(length as u64)?.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
    }

    fn slice(&mut self) -> Option<&'a [u8]> {
        let length = self.varint()?;
        self.take(length)
    }

    /// Passes over `count` bytes, and says where they are in a buffer that ends where these do, at `end`.
    fn range(&mut self, count: u64, end: usize) -> Option<Range<usize>> {
        let start = end - self.0.len();
        self.take(count).map(|bytes| start..start + bytes.len())
    }
}
