//! Journals and items, cut into sections and indexed, in each form that some reader is shown.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use compact_str::CompactString;
use gamewarden_op::Json;
use parking_lot::Mutex;

use super::{ITEM_TYPES, terms::Terms};
use crate::{
    markup, sheet,
    view::redact,
    world::{Doc, Kind, Level, Ownership},
};

/// A page, or an item.
pub struct Part {
    pub document_id: CompactString,
    pub document_name: CompactString,
    /// Empty for an item.
    pub page_id: CompactString,
    pub name: CompactString,
    pub html: Box<str>,
    pub ownership: Ownership,
    pub readers: RangeInclusive<Level>,
}

pub struct Section {
    pub part: Arc<Part>,
    pub title: CompactString,
    /// In its part's HTML, with its subsections.
    pub span: Range<usize>,
    /// How many terms its own text has, and how many different ones its title.
    pub(super) length: u32,
    pub(super) title_terms: u8,
    pub says_house_rule: bool,
    /// Its Markdown, with a mark of what that depended on.
    pub rendered: Mutex<Option<(u64, Arc<str>)>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Posting {
    pub section: u32,
    pub uses: u8,
    pub in_title: bool,
    /// In the title of a section or page above it.
    pub in_trail: bool,
}

#[derive(Default)]
pub struct Book {
    pub(super) sections: Vec<Section>,
    pub(super) postings: foldhash::HashMap<CompactString, Vec<Posting>>,
    digests: foldhash::HashSet<u64>,
    copies: usize,
}

impl Book {
    /// Leaves out the sections with a digest that `is_copy` knows.
    pub fn new<'a>(documents: impl Iterator<Item = &'a Doc>, is_copy: &dyn Fn(u64) -> bool) -> Self {
        let (mut book, mut terms) = (Self::default(), Terms::default());
        for doc in documents.filter(|doc| doc.kind == Kind::Journal || ITEM_TYPES.contains(&doc.subtype.as_str())) {
            parts(doc).into_iter().for_each(|part| book.add(&Arc::new(part), &mut terms, is_copy));
        }
        book.postings.values_mut().for_each(Vec::shrink_to_fit);
        book
    }

    pub fn has(&self, digest: u64) -> bool {
        self.digests.contains(&digest)
    }

    pub fn is_empty(&self) -> bool {
        self.sections.is_empty()
    }

    /// What is left of an imported book is what someone has changed in it.
    pub fn is_amendment(&self) -> bool {
        self.copies > self.sections.len()
    }

    /// A table's own rules fill a few pages. More is a whole book, which need not be the one in use.
    pub fn is_short(&self) -> bool {
        self.sections.len() <= 100
    }

    fn add(&mut self, part: &Arc<Part>, terms: &mut Terms, is_copy: &dyn Fn(u64) -> bool) {
        let html = &*part.html;
        let headings = if part.page_id.is_empty() { Vec::new() } else { markup::headings(html) };
        // The page itself is the first section, and above all the others.
        let starts: Vec<_> =
            [(0, 0..0)].into_iter().chain(headings.into_iter().map(|it| (it.rank + 1, it.span))).collect();
        let mut trail: Vec<(u8, String)> = Vec::new();
        for (at, (rank, heading)) in starts.iter().enumerate() {
            let end = |of_rank: u8| {
                starts[at + 1..].iter().find(|(other, _)| *other <= of_rank).map_or(html.len(), |(_, it)| it.start)
            };
            let title = if at == 0 { part.name.to_string() } else { markup::plain(&html[heading.clone()]) };
            let (text, span) = (markup::plain(&html[heading.end..end(u8::MAX)]), heading.end..end(*rank));
            let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one((&title, &text));
            trail.retain(|(above, _)| above < rank);
            self.digests.insert(digest);
            self.copies += usize::from(is_copy(digest));
            if !is_copy(digest) && !html[span.clone()].trim().is_empty() {
                let (number, mut length) = (self.sections.len() as u32, 0);
                let own = terms.of(&title);
                own.iter().for_each(|term| self.posting(term, number).in_title = true);
                trail
                    .iter()
                    .for_each(|(_, above)| terms.each(above, |term| self.posting(term, number).in_trail = true));
                terms.each(&text, |term| {
                    let posting = self.posting(term, number);
                    (posting.uses, length) = (posting.uses.saturating_add(1), length + 1);
                });
                let says_house_rule =
                    [title.as_str(), &text, &part.name, &part.document_name].iter().any(|it| is_homemade(it));
                let (title, title_terms) = (title.as_str().into(), own.len().min(255) as u8);
                self.sections.push(Section {
                    part: part.clone(),
                    title,
                    span,
                    length,
                    title_terms,
                    says_house_rule,
                    rendered: Mutex::default(),
                });
            }
            trail.push((*rank, title));
        }
    }

    fn posting(&mut self, term: &CompactString, section: u32) -> &mut Posting {
        let postings = self.postings.entry(term.clone()).or_default();
        if postings.last().is_none_or(|last| last.section != section) {
            postings.push(Posting { section, ..Posting::default() });
        }
        postings.last_mut().expect("one was just added")
    }
}

fn is_homemade(text: &str) -> bool {
    let text = text.to_lowercase();
    ["house rule", "house-rule", "houserule", "homebrew"].iter().any(|sign| text.contains(sign))
}

/// Through the same redaction as answers, so that a word is found by exactly those who can read it.
fn parts(doc: &Doc) -> Vec<Part> {
    let source = doc.source();
    let mut json = source.json().unwrap_or_default();
    let (mut parts, mut latest) = (Vec::<Part>::new(), foldhash::HashMap::<CompactString, usize>::default());
    for level in [Level::Gm, Level::Owner, Level::Observer] {
        redact::document(doc.kind, &mut json, level, &|_| level);
        for holder in if doc.kind == Kind::Journal { json.list("pages") } else { std::slice::from_ref(&json) } {
            let (html, id) = (html_of(holder), holder.text("_id"));
            let earlier = latest.get(id).map(|at| &mut parts[*at]);
            let ownership =
                earlier.as_ref().map_or_else(|| Ownership::read(holder.get("ownership")), |it| it.ownership.clone());
            if let Some(same) = earlier.filter(|it| *it.html == html && it.name == holder.text("name")) {
                same.readers = level..=*same.readers.end();
                continue;
            }
            latest.insert(id.into(), parts.len());
            parts.push(Part {
                document_id: doc.id.clone(),
                document_name: doc.name.clone(),
                page_id: if doc.kind == Kind::Journal { id } else { "" }.into(),
                name: holder.text("name").into(),
                html: html.into(),
                ownership,
                readers: level..=level,
            });
        }
    }
    parts
}

fn html_of(holder: &Json<'_>) -> String {
    match holder.first_text(&["text.markdown"]).filter(|_| holder.text("text.content").is_empty()) {
        Some(markdown) => markup::from_markdown(markdown),
        None => sheet::descriptions(holder).concat(),
    }
}
