//! An archive's members, in little memory.

use std::{collections::HashSet, fmt::Write};

use memchr::memmem::Finder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    File,
    Directory,
    Link,
    Sparse,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Member {
    /// Of its body.
    pub offset: u64,
    pub size: u64,
    pub name_end: u32,
    pub kind: Kind,
    /// A later member has its name, and wins.
    pub is_replaced: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Flaw {
    CutOff,
    /// More zeros follow its end than a writer pads with.
    Unfilled,
    Corrupt(String),
}

#[derive(Debug, Default, PartialEq)]
pub struct Index {
    /// A line for each member.
    pub(super) names: String,
    pub members: Vec<Member>,
    pub flaw: Option<Flaw>,
}

impl Index {
    /// Names are escaped as GNU tar lists them, which keeps each distinct and on one line.
    pub(super) fn push(&mut self, name: &[u8], offset: u64, size: u64, kind: Kind) {
        match str::from_utf8(name) {
            Ok(plain) if name.iter().fold(true, |all, it| all & (b' '..=b'~').contains(it) & (*it != b'\\')) => {
                self.names.push_str(plain)
            }
            _ => escape(name, &mut self.names),
        }
        self.names.push('\n');
        self.members.push(Member { offset, size, name_end: self.names.len() as u32, kind, is_replaced: false });
    }

    pub(super) fn mark_replaced(&mut self) {
        let mut seen = HashSet::with_capacity(self.members.len());
        for (name, member) in self.names.rsplit_terminator('\n').zip(self.members.iter_mut().rev()) {
            member.is_replaced = !seen.insert(name);
        }
    }

    pub fn name(&self, at: usize) -> &str {
        &self.names[self.name_start(at)..self.members[at].name_end as usize - 1]
    }

    pub fn named(&self, name: &str) -> Option<Member> {
        (0..self.members.len()).rfind(|at| self.name(*at) == name).map(|at| self.members[at])
    }

    /// Letter case does not matter. Names are folded a block at a time, which is as quick as a folded copy and takes no memory.
    pub fn search(&self, include: &[String], exclude: &[String], mut found: impl FnMut(usize)) {
        const BLOCK: usize = 512;
        let [include, exclude] = [include, exclude].map(|terms| {
            let terms = terms.iter().map(|it| it.trim().to_lowercase()).filter(|it| !it.is_empty());
            Vec::from_iter(terms.map(|it| Finder::new(&it).into_owned()))
        });
        let has_all = |text: &[u8]| include.iter().all(|term| term.find(text).is_some());
        for first in (0..self.members.len()).step_by(BLOCK) {
            let folded = self.names[self.name_start(first)..self.name_start((first + BLOCK).min(self.members.len()))]
                .to_lowercase();
            let (folded, mut start) = (folded.as_bytes(), 0);
            if !has_all(folded) {
                continue;
            }
            for (at, end) in (first..).zip(memchr::memchr_iter(b'\n', folded)) {
                let name = &folded[std::mem::replace(&mut start, end + 1)..end];
                if has_all(name)
                    && exclude.iter().all(|term| term.find(name).is_none())
                    && !self.members[at].is_replaced
                {
                    found(at);
                }
            }
        }
    }

    fn name_start(&self, at: usize) -> usize {
        at.checked_sub(1).map_or(0, |before| self.members[before].name_end as usize)
    }
}

fn escape(name: &[u8], out: &mut String) {
    let octal = |bytes: &[u8], out: &mut String| bytes.iter().for_each(|byte| _ = write!(out, "\\{byte:03o}"));
    for chunk in name.utf8_chunks() {
        for letter in chunk.valid().chars() {
            match "\\\x07\x08\t\n\x0b\x0c\r".find(letter) {
                Some(at) => out.extend(["\\", &r"\abtnvfr"[at..=at]]),
                None if letter.is_control() => octal(letter.encode_utf8(&mut [0; 4]).as_bytes(), out),
                None => out.push(letter),
            }
        }
        octal(chunk.invalid(), out);
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn names_stay_distinct_and_are_found(names in proptest::collection::vec(proptest::string::bytes_regex(r"(?-u)([aA\\\n\xff1]|\xc4\xb0){0,4}").unwrap(), 0..700)) {
        let mut index = Index::default();
        names.iter().for_each(|name| index.push(name, 0, 0, Kind::File));
        index.mark_replaced();
        let mut found = Vec::new();
        index.search(&["A".into()], &[], |at| found.push(at));
        let is_last = |at: &usize| !names[at + 1..].contains(&names[*at]);
        assert_eq!(found, Vec::from_iter((0..names.len()).filter(|at| names[*at].iter().any(|it| b"aA".contains(it))).filter(is_last)));
    }
}
