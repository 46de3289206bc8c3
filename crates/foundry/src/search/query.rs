//! Matching and ranking. Every word of a query must match, in any order.
//!
//! A score depends on its own entry alone. Statistics over the collection would let
//! documents that a user cannot see change the order of those that they can.

use std::cmp::Ordering;

use gamewarden_op::{Error, Result};

use super::{
    Entry, Facets, Index,
    index::{Posting, field},
    snippet, words,
};
use crate::world::{Doc, Kind, Pack, Uuid};

const MOST_WORDS: usize = 64;
/// Words that first appear this close together are likely one phrase.
const PHRASE_BYTES: u16 = 80;

/// How well a term fits a word of the query.
mod fit {
    pub const EXACT: f32 = 1.0;
    pub const PREFIX: f32 = 0.7;
    pub const INSIDE_NAME: f32 = 0.5;
    pub const SINGULAR: f32 = 0.35;
    pub const TYPO: f32 = 0.3;
}

pub struct Query {
    pub(super) words: Vec<String>,
    /// Also take terms that are a typo away.
    pub forgiving: bool,
}

pub struct Hit<'a> {
    entry: &'a Entry,
    /// Set for a hit in a compendium.
    pub pack: Option<&'a Pack>,
    score: f32,
    timestamp: i64,
    /// Where the text first matches, unless the name alone explains the hit.
    text_at: Option<u16>,
}

/// An entry that has matched the words so far.
#[derive(Clone, Copy)]
struct Candidate {
    entry: u32,
    name_score: f32,
    text_score: f32,
    /// The worst fit of a word to the name: 0 if one is not there.
    name_fit: f32,
    /// The first and last of the words' first uses in the text.
    span: Option<(u16, u16)>,
}

impl Query {
    pub fn new(text: &str) -> Result<Self> {
        let words = words::asked(text);
        if words.len() > MOST_WORDS {
            return Err(
                Error::invalid(format!("The query has over {MOST_WORDS} words.")).hint("Keep the telling ones.")
            );
        }
        if words.is_empty() && !matches!(text.trim(), "" | "*") {
            return Err(Error::invalid("The query has no letters or digits.").hint("Punctuation is not searched."));
        }
        Ok(Self { words, forgiving: false })
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Every match that `admit` lets through, unsorted. An empty query matches everything.
    pub fn run<'a>(&self, index: &'a Index, admit: impl Fn(&Entry) -> bool) -> Vec<Hit<'a>> {
        let found = self.words.iter().map(|word| self.candidates(index, word)).reduce(intersect);
        let Some(found) = found else {
            let all = index.entries().filter(|entry| admit(entry));
            return all
                .map(|entry| Hit { entry, pack: None, score: 0.0, timestamp: entry.doc.timestamp, text_at: None })
                .collect();
        };
        let hit = |candidate: Candidate| {
            let slot = index.slots[candidate.entry as usize].as_ref()?;
            // Matching only the parent's name would list all that it holds.
            let is_own = candidate.name_score > 0.0 || candidate.span.is_some();
            (is_own && admit(&slot.entry)).then(|| Hit {
                entry: &slot.entry,
                pack: None,
                timestamp: slot.timestamp,
                score: self.score(&candidate, &slot.entry, slot.name_terms),
                text_at: candidate.span.filter(|_| candidate.name_fit == 0.0).map(|(first, _)| first),
            })
        };
        found.into_iter().filter_map(hit).collect()
    }

    /// The exact name, then names with every word, then the rest by how much of them is about the query.
    fn score(&self, found: &Candidate, entry: &Entry, name_terms: u8) -> f32 {
        let words = self.words.len() as f32;
        let name = 100.0 * found.name_score / words + 30.0 * found.name_score / f32::from(name_terms.max(1));
        let is_phrase = words > 1.0 && found.span.is_some_and(|(first, last)| last - first < PHRASE_BYTES);
        let length = 1.0 + (entry.content.text.len() as f32 / 4_000.0).sqrt();
        let text = (20.0 * found.text_score / words + if is_phrase { 10.0 } else { 0.0 }) / length;
        if found.name_fit > 0.0 {
            let is_whole_name = usize::from(name_terms) == self.words.len();
            return match found.name_fit {
                fit::EXACT if is_whole_name => 10_000.0,
                fit::SINGULAR if is_whole_name => 5_000.0,
                // In prose, the word as it was typed counts for more than a title that only resembles it.
                fit::SINGULAR | fit::INSIDE_NAME if entry.doc.kind == Kind::Journal && entry.is_child() => text + 0.1,
                _ => name + if entry.is_child() { 1_000.0 } else { 1_040.0 },
            };
        }
        name + text
    }

    fn candidates(&self, index: &Index, word: &str) -> Vec<Candidate> {
        let terms = self.terms(index, word);
        let mut found = Vec::new();
        for &(term, fit) in &terms {
            let postings = index.terms[term as usize].postings.iter();
            found.extend(postings.filter_map(|posting| Candidate::new(posting, fit)));
        }
        if terms.len() > 1 {
            // Stable, and quick on a few sorted runs. The best fitting term stays first.
            found.sort_by_key(|candidate| candidate.entry);
            found.dedup_by(|other, kept| {
                let same = other.entry == kept.entry;
                if same {
                    kept.name_score = kept.name_score.max(other.name_score);
                    kept.name_fit = kept.name_score;
                    kept.text_score = kept.text_score.max(other.text_score);
                    kept.span = kept.span.or(other.span);
                }
                same
            });
        }
        found
    }

    /// The index's terms that stand for `word`, best first.
    fn terms(&self, index: &Index, word: &str) -> Vec<(u32, f32)> {
        let number = |term: &str| index.numbers.get(term).copied();
        let mut terms: Vec<_> = number(word).map(|term| (term, fit::EXACT)).into_iter().collect();
        if word.starts_with(words::is_unspaced) {
            return terms;
        }
        if !word.bytes().all(|byte| byte.is_ascii_digit()) {
            let after = index.sorted.range::<str, _>((std::ops::Bound::Excluded(word), std::ops::Bound::Unbounded));
            let longer = after.take_while(|(term, _)| term.starts_with(word));
            // One letter starts too many words of a text to mean anything there.
            let fit = if word.len() > 1 { fit::PREFIX } else { fit::INSIDE_NAME };
            terms.extend(longer.map(|(_, term)| (*term, fit)));
        }
        if word.len() >= 3 {
            let names = index.name_terms.as_str();
            for at in memchr::memmem::find_iter(names.as_bytes(), word) {
                let start = names[..at].rfind('\n').map_or(0, |newline| newline + 1);
                // Three letters turn up inside too many words, so they must end one: "axe", but not the "orc" in "torch".
                let counts = start < at && (word.len() > 3 || names[at + word.len()..].starts_with('\n'));
                let term = names[start..].split('\n').next().and_then(number).filter(|_| counts);
                terms.extend(term.map(|term| (term, fit::INSIDE_NAME)));
            }
        }
        terms.extend(singulars(word).filter_map(|singular| number(&singular)).map(|term| (term, fit::SINGULAR)));
        if self.forgiving {
            let near = index.sorted.iter().filter_map(|(term, number)| Some((*number, typos(word, term)?)));
            terms.extend(near.map(|(term, typos)| (term, fit::TYPO / typos.max(1) as f32)));
        }
        terms
    }

    /// Whether a term of a text is one that `word` matches.
    pub(super) fn matches(&self, word: &str, term: &str) -> bool {
        term == word
            || (word.len() > 1 && term.starts_with(word) && !word.starts_with(words::is_unspaced))
            || (word.as_bytes().first() == term.as_bytes().first() && singulars(word).any(|singular| singular == term))
            || (self.forgiving && typos(word, term).is_some())
    }
}

fn singulars(word: &str) -> impl Iterator<Item = String> {
    [("s", ""), ("es", ""), ("ies", "y"), ("ves", "f")].into_iter().filter_map(move |(plural, singular)| {
        word.strip_suffix(plural)
            .filter(|stem| stem.len() + singular.len() >= 3)
            .map(|stem| format!("{stem}{singular}"))
    })
}

/// One slip is forgiven from four letters on, and two from seven if the first letter is right.
fn typos(word: &str, term: &str) -> Option<usize> {
    let letters = word.chars().count();
    let starts_alike = word.chars().next() == term.chars().next();
    let allowed = usize::from(letters >= 4) + usize::from(letters >= 7 && starts_alike);
    if allowed == 0 || letters.abs_diff(term.chars().count()) > allowed || word.starts_with(|it: char| it.is_numeric())
    {
        return None;
    }
    // Each slip brings in at most one new letter, which rules out most terms cheaply.
    let strange = term.chars().filter(|letter| !word.contains(*letter)).count();
    (strange <= allowed).then(|| strsim::osa_distance(word, term)).filter(|slips| *slips <= allowed)
}

impl Candidate {
    fn new(posting: &Posting, fit: f32) -> Option<Self> {
        let fields = if fit == fit::INSIDE_NAME { posting.fields & field::NAME } else { posting.fields };
        let name_score = if fields & field::NAME != 0 { fit } else { 0.0 };
        let in_text = fields & field::TEXT != 0;
        let uses = f32::from(posting.uses);
        (fields != 0).then_some(Self {
            entry: posting.entry,
            name_score,
            name_fit: name_score,
            text_score: if in_text { fit * uses / (uses + 2.0) } else { 0.0 },
            span: in_text.then_some((posting.offset, posting.offset)),
        })
    }
}

fn intersect(left: Vec<Candidate>, right: Vec<Candidate>) -> Vec<Candidate> {
    let mut right = right.into_iter().peekable();
    let both = |a: Candidate| {
        while right.next_if(|b| b.entry < a.entry).is_some() {}
        let b = right.next_if(|b| b.entry == a.entry)?;
        Some(Candidate {
            entry: a.entry,
            name_score: a.name_score + b.name_score,
            text_score: a.text_score + b.text_score,
            name_fit: a.name_fit.min(b.name_fit),
            span: a.span.zip(b.span).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))).or(a.span).or(b.span),
        })
    };
    left.into_iter().filter_map(both).collect()
}

impl<'a> Hit<'a> {
    pub fn name(&self) -> &'a str {
        &self.entry.content.name
    }

    pub fn subtype(&self) -> &'a str {
        self.entry.subtype()
    }

    pub fn facets(&self) -> &'a Facets {
        self.entry.facets()
    }

    /// The id of the carried item or page, when the hit is one.
    pub fn child_id(&self) -> Option<&'a str> {
        self.entry.is_child().then_some(&self.entry.content.child)
    }

    pub fn uuid(&self) -> Uuid {
        let root = Uuid {
            pack: self.pack.map(|pack| pack.id.clone()),
            ..Uuid::world(self.entry.doc.kind, &self.entry.doc.id)
        };
        let page = self.child_id().filter(|_| self.entry.doc.kind == Kind::Journal);
        page.into_iter().fold(root, |journal, page| journal.child("JournalEntryPage", page))
    }

    /// For the view, which decides how much of it an operation gets.
    pub fn unredacted(&self) -> &'a Doc {
        &self.entry.doc
    }

    /// The stretch of text that shows why this is a hit. None when its name does.
    pub fn snippet(&self, query: &Query) -> Option<String> {
        self.text_at.map(|at| snippet::around(&self.entry.content.text, at, query))
    }

    /// Among equals: a document before what is carried or a page, new chat first, by name, then as indexed.
    fn order(&self, other: &Self) -> Ordering {
        let (a, b) = (self.entry, other.entry);
        (other.score.total_cmp(&self.score))
            .then_with(|| a.is_child().cmp(&b.is_child()))
            .then_with(|| other.timestamp.cmp(&self.timestamp))
            .then_with(|| a.content.name.cmp(&b.content.name))
            .then_with(|| self.pack.map(|it| &it.id).cmp(&other.pack.map(|it| &it.id)))
            .then_with(|| std::ptr::from_ref(a).cmp(&std::ptr::from_ref(b)))
    }
}

/// The first `count` hits in order, without sorting the rest.
pub fn best(mut hits: Vec<Hit<'_>>, count: usize) -> Vec<Hit<'_>> {
    if count < hits.len() {
        hits.select_nth_unstable_by(count, Hit::order);
        hits.truncate(count);
    }
    hits.sort_unstable_by(Hit::order);
    hits
}
