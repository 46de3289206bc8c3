//! The ends of a game's log files.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

pub struct Tails {
    /// Whole lines, the oldest first.
    pub text: String,
    pub is_cut: bool,
}

impl Tails {
    /// Reads `most` bytes in all, from files that are given newest first.
    pub fn read(paths: impl IntoIterator<Item = impl AsRef<Path>>, most: u64) -> io::Result<Self> {
        let (mut left, mut all, mut is_cut) = (most, String::new(), false);
        for path in paths {
            let mut file = File::open(path)?;
            let size = file.metadata()?.len();
            let mut bytes = Vec::with_capacity(left.min(size) as usize);
            is_cut = file.seek(SeekFrom::Start(size.saturating_sub(left)))? > 0;
            left -= file.take(left).read_to_end(&mut bytes)? as u64;
            let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
            let lines = if is_cut { text.split_once('\n').unwrap_or_default().1 } else { &text };
            all = [lines, &all].join("\n");
            if is_cut {
                break;
            }
        }
        Ok(Self { text: all, is_cut })
    }
}
