//! Reading an archive's headers, and seeking over its bodies.

use std::{
    cell::{Cell, RefCell},
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom},
};

use gamewarden_op::{Error, Result};
use tar::EntryType;

use super::index::{Flaw, Index, Kind};
use crate::disk::{self, Stamp};

const BLOCK: u64 = 512;
const TYPE_FLAG: usize = 156;
/// For one member's headers, and for the padding at the end.
const LARGEST_HEADERS: u64 = 1 << 20;
const MOST_MEMBERS: usize = 10_000_000;
const MOST_NAME_BYTES: usize = 1 << 30;
const COMPRESSIONS: [(&[u8], &str); 7] = [
    (b"\x1f\x8b", "gzip"),
    (b"\x28\xb5\x2f\xfd", "Zstandard"),
    (b"\xfd7zXZ", "xz"),
    (b"BZh", "bzip2"),
    (b"\x04\x22\x4d\x18", "LZ4"),
    (b"PK\x03\x04", "ZIP"),
    (b"7z\xbc\xaf", "7-Zip"),
];

/// It keeps its buffer over a short seek, and bounds what the library reads into memory.
struct Source<'a> {
    file: BufReader<&'a File>,
    position: u64,
    watch: &'a Watch,
}

#[derive(Default)]
struct Watch {
    /// All that has been read for the current member.
    headers: RefCell<Vec<u8>>,
    has_met_end: Cell<bool>,
}

impl Read for Source<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(into)?;
        self.position += count as u64;
        self.watch.has_met_end.set(count == 0 && !into.is_empty());
        let mut headers = self.watch.headers.borrow_mut();
        headers.extend_from_slice(&into[..count]);
        if headers.len() as u64 > LARGEST_HEADERS {
            Err(io::Error::other("its headers are over 1 MiB"))
        } else {
            Ok(count)
        }
    }
}

impl Seek for Source<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Current(by) => self.file.seek_relative(by).map(|()| self.position.saturating_add_signed(by))?,
            _ => self.file.seek(to)?,
        };
        Ok(self.position)
    }
}

pub fn scan(stamp: &Stamp) -> Result<Index> {
    let unreadable = |error| disk::unreadable(stamp.path.as_ref(), error);
    let (file, watch, mut index) = (File::open(&stamp.path).map_err(unreadable)?, Watch::default(), Index::default());
    let mut archive =
        tar::Archive::new(Source { file: BufReader::with_capacity(8 << 10, &file), position: 0, watch: &watch });
    let outcome: io::Result<()> = archive.entries_with_seek().map_err(unreadable)?.try_for_each(|entry| {
        add(&mut index, &entry?, &watch.headers.borrow(), stamp.size)?;
        watch.headers.borrow_mut().clear();
        let is_too_large = index.members.len() > MOST_MEMBERS || index.names.len() > MOST_NAME_BYTES;
        if is_too_large { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(()) }
    });
    let Source { file: mut rest, position, .. } = archive.into_inner();
    index.flaw = match outcome {
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
            return Err(unreadable(io::Error::other("it has over 10 million members, or 1 GiB of names")));
        }
        Err(error) if error.raw_os_error().is_some() => return Err(unreadable(error)),
        Err(_)
            if position <= BLOCK
                && index.members.is_empty()
                && let Some(error) = foreign(stamp, &file) =>
        {
            return Err(error);
        }
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Some(Flaw::CutOff),
        _ if watch.has_met_end.get() => Some(Flaw::CutOff),
        Err(error) => Some(Flaw::Corrupt(format!(
            "The header that ends at byte {position} is damaged: {}.",
            gamewarden_op::text::quote(&error.to_string())
        ))),
        Ok(()) => {
            let mut padding = Vec::new();
            (&mut rest).take(LARGEST_HEADERS + 1).read_to_end(&mut padding).map_err(unreadable)?;
            match padding.iter().any(|it| *it != 0) {
                true => Some(Flaw::Corrupt(format!("It goes on after an end mark at byte {}.", position - BLOCK))),
                false => (padding.len() as u64 > LARGEST_HEADERS).then_some(Flaw::Unfilled),
            }
        }
    };
    index.mark_replaced();
    Ok(index)
}

fn add(index: &mut Index, entry: &tar::Entry<'_, Source<'_>>, headers: &[u8], archive_size: u64) -> io::Result<()> {
    let mut kind = match entry.header().entry_type() {
        EntryType::XGlobalHeader => return Ok(()),
        EntryType::Regular | EntryType::Continuous => Kind::File,
        EntryType::Directory => Kind::Directory,
        EntryType::Link | EntryType::Symlink => Kind::Link,
        EntryType::GNUSparse => Kind::Sparse,
        _ => Kind::Other,
    };
    let (offset, mut size, mut real_name) = (entry.raw_file_position(), entry.size(), None);
    let is_cut_off = kind != Kind::Sparse && offset.saturating_add(size) > archive_size;
    let is_pax = headers.get(TYPE_FLAG) == Some(&b'x');
    let mut records =
        headers.get(BLOCK as usize..headers.len() - BLOCK as usize).filter(|_| is_pax).unwrap_or_default();
    while records.first().is_some_and(|it| *it != 0) {
        let damaged = || io::Error::other("a PAX record is malformed");
        let (key, value) = next_record(&mut records).ok_or_else(damaged)?;
        match key {
            // The library would pass over a size that it cannot read.
            b"size" if number(value) != Some(entry.size()) => return Err(damaged()),
            b"path" => real_name = real_name.or(Some(value)),
            b"GNU.sparse.name" => real_name = Some(value),
            b"GNU.sparse.realsize" | b"GNU.sparse.size" => {
                (kind, size) = (Kind::Sparse, number(value).ok_or_else(damaged)?)
            }
            _ => {}
        }
    }
    index.push(&real_name.map_or_else(|| entry.path_bytes(), Into::into), offset, size, kind);
    if is_cut_off { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
}

/// `LENGTH KEY=VALUE` and a line break. The library splits records at line breaks, which a name or an attribute may hold.
fn next_record<'a>(records: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    let digits = memchr::memchr(b' ', records)?;
    let record = records.split_off(..usize::try_from(number(&records[..digits])?).ok()?)?;
    let pair = record.get(digits + 1..)?.strip_suffix(b"\n")?;
    memchr::memchr(b'=', pair).map(|at| (&pair[..at], &pair[at + 1..]))
}

fn number(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok()?.parse().ok()
}

/// What a file is, whose first header cannot be read.
fn foreign(stamp: &Stamp, mut file: &File) -> Option<Error> {
    let mut head = Vec::new();
    file.rewind().and_then(|()| file.take(BLOCK).read_to_end(&mut head)).ok()?;
    let path = stamp.path.as_ref();
    match COMPRESSIONS.iter().find(|(magic, _)| head.starts_with(magic)) {
        Some((_, name)) => {
            Some(disk::unreadable(path, format!("it is compressed with {name}")).hint("Decompress it first."))
        }
        None if head.get(257..262) == Some(b"ustar") => None,
        None => Some(disk::unreadable(path, "it is not a TAR archive").hint("Take the snapshot again.")),
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn a_changed_byte_loses_no_member_unnoticed(name in "[a-z =\\n]{1,150}", at in 0..3072usize, byte: u8) {
        let mut archive = tar::Builder::new(Vec::new());
        for name in [name.as_str(), "Last"] {
            archive.append_pax_extensions([("path", name.as_bytes())]).unwrap();
            archive.append_data(&mut { let mut it = tar::Header::new_ustar(); it.set_size(0); it }, "short", io::empty()).unwrap();
        }
        let (mut bytes, file) = (archive.into_inner().unwrap(), tempfile::NamedTempFile::new().unwrap());
        let read = |bytes: &[u8]| {
            std::fs::write(&file, bytes).unwrap();
            scan(&Stamp::of(file.path()).unwrap())
        };
        let whole = read(&bytes).unwrap();
        assert_eq!((whole.name(0), whole.name(1), &whole.flaw), (&*name.replace('\n', "\\n"), "Last", &None));
        bytes[at] = byte;
        assert!(read(&bytes).ok().is_none_or(|index| index.flaw.is_some() || index.members.len() == 2));
    }
}
