//! The overlay's `Logs/Verbose*.log`.

use std::time::SystemTime;

use gamewarden_op::{Result, Tails};
use memchr::memmem;

use crate::{
    disk::{self, Stamp},
    install::Install,
};

const MOST_BYTES: u64 = 16 << 20;
const MOST_FILES: usize = 3;
const HEAD: &[u8] = b"0000-00-00 00:00:00.000 +00:00 [AAA] ";
const TIME_LENGTH: usize = 30;

/// The ends of the newest files, the oldest first.
pub struct Log {
    pub text: String,
    pub is_cut: bool,
}

#[derive(Debug, PartialEq)]
pub struct Entry<'a> {
    /// Where it starts in the log, which orders entries.
    pub at: usize,
    pub stamp: &'a str,
    pub level: &'a str,
    pub message: &'a str,
}

impl Entry<'_> {
    pub fn time(&self) -> Option<SystemTime> {
        jiff::Timestamp::strptime("%Y-%m-%d %H:%M:%S%.f %:z", self.stamp).ok()?.try_into().ok()
    }
}

impl Log {
    pub fn read(install: &Install) -> Result<Self> {
        let is_verbose = |it: &std::path::PathBuf| {
            disk::name_of(it).to_lowercase().starts_with("verbose") && disk::has_extension(it, &["log"])
        };
        let folder = install.root.join("Logs");
        let mut files: Vec<_> =
            disk::children(&folder).into_iter().filter(is_verbose).filter_map(|it| Stamp::of(&it)).collect();
        files.sort_by_key(|it| it.modified);
        let newest = files.iter().rev().take(MOST_FILES).map(|it| &it.path);
        let Tails { text, is_cut } =
            Tails::read(newest, MOST_BYTES).map_err(|error| disk::unreadable(&folder, error))?;
        Ok(Self { text, is_cut })
    }

    pub fn is_empty(&self) -> bool {
        self.text.trim_ascii().is_empty()
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let lines = std::iter::once(0).chain(memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1));
        let mut starts = lines.filter(|at| self.starts_entry(*at)).peekable();
        std::iter::from_fn(move || Some(self.entry(starts.next()?, starts.peek().copied().unwrap_or(self.text.len()))))
    }

    /// The first line of each entry that has these words in that line, the newest first.
    pub fn all<'a>(&'a self, words: &str) -> impl Iterator<Item = Entry<'a>> {
        memmem::rfind_iter(self.text.as_bytes(), words).filter_map(|at| {
            let start = self.text[..at].rfind('\n').map_or(0, |it| it + 1);
            let end = self.text[at..].find('\n').map_or(self.text.len(), |it| at + it);
            self.starts_entry(start).then(|| self.entry(start, end))
        })
    }

    pub fn last(&self, words: &str) -> Option<Entry<'_>> {
        self.all(words).next()
    }

    fn starts_entry(&self, at: usize) -> bool {
        self.text.as_bytes().get(at..at + HEAD.len()).is_some_and(|head| {
            head.iter().zip(HEAD).all(|(byte, kind)| match kind {
                b'0' => byte.is_ascii_digit(),
                b'A' => byte.is_ascii_uppercase(),
                b'+' => b"+-".contains(byte),
                _ => byte == kind,
            })
        })
    }

    fn entry(&self, at: usize, end: usize) -> Entry<'_> {
        let (head, message) = self.text[at..end].split_at(HEAD.len());
        Entry { at, stamp: &head[..TIME_LENGTH], level: &head[TIME_LENGTH + 2..][..3], message: message.trim_end() }
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn entries_come_back_whole(noise in "\\PC{0,30}", messages in proptest::collection::vec("\\PC{0,30}(\r\n  at \\PC{0,30})?", 1..6)) {
        let lines = messages.iter().map(|it| format!("\r\n2026-03-01 10:00:00.250 -05:00 [ERR] {it}"));
        let log = Log { text: noise + &lines.collect::<String>(), is_cut: false };
        assert!(log.entries().map(|it| it.message).eq(messages.iter().map(|it| it.trim_end())));
        assert_eq!(log.last("[ERR]").and_then(|it| it.time()).map(disk::iso).unwrap(), "2026-03-01T15:00:00.250Z");
    }
}
