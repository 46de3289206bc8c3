//! The form of logs and manifests: records, cut into pieces that fit blocks of 32 KiB.

use super::{Bytes, Records, checksum};

const BLOCK: usize = 32 << 10;
const HEADER: usize = 7;

/// A record that the end of the file cuts short is still being written, and is left out. None if the file is damaged.
pub fn records(file: &[u8], mut visit: impl FnMut(Vec<u8>) -> Option<()>) -> Option<()> {
    let mut begun: Option<Vec<u8>> = None;
    for (number, block) in file.chunks(BLOCK).enumerate() {
        let mut rest = block;
        while rest.len() >= HEADER {
            let mut header = Bytes(rest);
            let (stored, length, kind) = (header.fixed(4)?, header.fixed(2)? as usize, header.fixed(1)?);
            let used = block.len() - rest.len();
            // Some builds make room ahead, full of zeros.
            if kind == 0 {
                return file[number * BLOCK + used..].iter().all(|byte| *byte == 0).then_some(());
            }
            let Some(piece) = rest.get(HEADER - 1..HEADER + length) else {
                return (used + HEADER + length <= BLOCK && !holds_a_piece(&rest[HEADER..])).then_some(());
            };
            (u64::from(checksum(piece)) == stored).then_some(())?;
            let mut record = match (kind, begun.take()) {
                (1 | 2, None) => Vec::new(),
                (3 | 4, Some(record)) => record,
                _ => return None,
            };
            record.extend_from_slice(&piece[1..]);
            if matches!(kind, 1 | 4) {
                visit(record)?
            } else {
                begun = Some(record)
            }
            rest = &rest[HEADER + length..];
        }
    }
    Some(())
}

/// Tells a damaged length, which would hide the records after it, from a file that simply ends.
fn holds_a_piece(bytes: &[u8]) -> bool {
    let starts_one = |rest: &[u8]| {
        let mut header = Bytes(rest);
        let (stored, length) = (header.fixed(4)?, header.fixed(2)?);
        Some(matches!(header.0.first()?, 1 | 2) && u64::from(checksum(header.take(length + 1)?)) == stored)
    };
    (0..bytes.len()).any(|at| starts_one(&bytes[at..]) == Some(true))
}

/// One record of a log: writes that were made together.
pub fn apply(batch: Vec<u8>, records: &mut Records) -> Option<()> {
    let mut rest = Bytes(&batch);
    let (first, count) = (rest.fixed(8)?, rest.fixed(4)?);
    for sequence in first..first.checked_add(count)? {
        let (is_put, key) = (rest.fixed(1)? == 1, rest.slice()?);
        let value = if is_put { Some(rest.varint().and_then(|length| rest.range(length, batch.len()))?) } else { None };
        records.put(key, sequence, value);
    }
    records.buffers.push(batch);
    Some(())
}
