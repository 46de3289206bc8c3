//! A table file: blocks of sorted entries, then a block that lists them, then a footer that points to that.

use std::ops::Range;

use super::{Bytes, Records, checksum};

const FOOTER: usize = 48;
const MAGIC: u64 = 0xdb47_7524_8b80_fb57;

/// None if the file is damaged.
pub fn read(file: &[u8], records: &mut Records) -> Option<()> {
    let footer = file.get(file.len().checked_sub(FOOTER)?..)?;
    (Bytes(&footer[FOOTER - 8..]).fixed(8)? == MAGIC).then_some(())?;
    let mut handles = Bytes(footer);
    _ = (handles.varint()?, handles.varint()?);
    let index = block(file, handles)?;
    entries(&index, |_, handle| {
        let data = block(file, Bytes(&index[handle]))?;
        entries(&data, |key, value| {
            let (key, tag) = key.split_last_chunk()?;
            let tag = u64::from_le_bytes(*tag);
            records.put(key, tag >> 8, (tag & 0xff == 1).then_some(value));
            Some(())
        })?;
        records.buffers.push(data);
        Some(())
    })
}

fn block(file: &[u8], mut handle: Bytes<'_>) -> Option<Vec<u8>> {
    let mut rest = Bytes(file);
    rest.take(handle.varint()?)?;
    let checked = rest.take(handle.varint()?.checked_add(1)?)?;
    (u64::from(checksum(checked)) == rest.fixed(4)?).then_some(())?;
    match checked.split_last()? {
        (0, plain) => Some(plain.into()),
        (1, packed) => snap::raw::Decoder::new().decompress_vec(packed).ok(),
        _ => None,
    }
}

/// Each key begins with a part of the one before it.
fn entries(block: &[u8], mut visit: impl FnMut(&[u8], Range<usize>) -> Option<()>) -> Option<()> {
    let (rest, restarts) = block.split_last_chunk()?;
    let end = rest.len().checked_sub((u32::from_le_bytes(*restarts) as usize).checked_mul(4)?)?;
    let (mut rest, mut key) = (Bytes(&block[..end]), Vec::new());
    while !rest.0.is_empty() {
        let (shared, own, length) = (rest.varint()?, rest.varint()?, rest.varint()?);
        key.truncate(shared as usize);
        key.extend_from_slice(rest.take(own)?);
        visit(&key, rest.range(length, end)?)?;
    }
    Some(())
}
