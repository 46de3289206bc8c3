//! An index on disk: a line of JSON, the members, and their names. It is a cache, so any doubt means a new scan.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::index::{Flaw, Index, Kind, Member};
use crate::disk::{self, Stamp};

const MOST_KEPT: usize = 32;
const KINDS: [Kind; 5] = [Kind::File, Kind::Directory, Kind::Link, Kind::Sparse, Kind::Other];

type Row = [u8; 22];

#[derive(Serialize, Deserialize)]
struct Head<S = Stamp, F = Option<Flaw>> {
    stamp: S,
    flaw: F,
    members: usize,
    checksum: u32,
}

fn file(folder: &Path, stamp: &Stamp) -> PathBuf {
    folder.join(format!("{:08x}.index1", crc32fast::hash(stamp.path.as_bytes())))
}

fn row(member: &Member) -> Row {
    let mut row = Row::default();
    row[..8].copy_from_slice(&member.offset.to_le_bytes());
    row[8..16].copy_from_slice(&member.size.to_le_bytes());
    row[16..20].copy_from_slice(&member.name_end.to_le_bytes());
    row[20..].copy_from_slice(&[member.kind as u8, member.is_replaced.into()]);
    row
}

fn member(row: Row) -> Option<Member> {
    Some(Member {
        offset: u64::from_le_bytes(*row.first_chunk()?),
        size: u64::from_le_bytes(*row[8..].first_chunk()?),
        name_end: u32::from_le_bytes(*row[16..].first_chunk()?),
        kind: *KINDS.get(usize::from(row[20]))?,
        is_replaced: row[21] != 0,
    })
}

fn checksum(index: &Index) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    index.members.chunks(1024).for_each(|members| sum.update(Vec::from_iter(members.iter().map(row)).as_flattened()));
    sum.update(index.names.as_bytes());
    sum.finalize()
}

fn open(folder: &Path, stamp: &Stamp) -> Option<(Head, BufReader<File>)> {
    let (mut reader, mut line) = (BufReader::new(File::open(file(folder, stamp)).ok()?), String::new());
    reader.read_line(&mut line).ok()?;
    serde_json::from_str::<Head>(&line).ok().filter(|head| head.stamp == *stamp).map(|head| (head, reader))
}

pub fn is_current(folder: &Path, stamp: &Stamp) -> bool {
    open(folder, stamp).is_some()
}

pub fn load(folder: &Path, stamp: &Stamp) -> Option<Index> {
    let (head, mut reader) = open(folder, stamp)?;
    let mut bytes = Row::default();
    let members = (0..head.members)
        .map(|_| reader.read_exact(&mut bytes).ok().and_then(|()| member(bytes)))
        .collect::<Option<_>>()?;
    let index = Index { members, names: io::read_to_string(reader).ok()?, flaw: head.flaw };
    (checksum(&index) == head.checksum).then_some(index)
}

pub fn save(folder: &Path, stamp: &Stamp, index: &Index) {
    let write = || {
        fs::create_dir_all(folder)?;
        let mut older: Vec<_> = disk::children(folder).iter().filter_map(|it| Stamp::of(it)).collect();
        older.sort_by_key(|it| it.modified);
        older.iter().rev().skip(MOST_KEPT - 1).try_for_each(|it| fs::remove_file(&it.path))?;
        let mut out = BufWriter::with_capacity(64 << 10, tempfile::NamedTempFile::new_in(folder)?);
        serde_json::to_writer(
            &mut out,
            &Head { stamp, flaw: &index.flaw, members: index.members.len(), checksum: checksum(index) },
        )?;
        out.write_all(b"\n")?;
        index.members.iter().try_for_each(|member| out.write_all(&row(member)))?;
        out.write_all(index.names.as_bytes())?;
        io::Result::Ok(out.into_inner()?.persist(file(folder, stamp))?)
    };
    if let Err(error) = write() {
        tracing::warn!("the index of {} is not kept on disk: {error}", stamp.path);
    }
}
