use std::{collections::BTreeMap, ops::Range, sync::Arc};

use compact_str::CompactString;

use super::{
    Entry,
    words::{self, Purpose},
};
use crate::{
    texts::Texts,
    world::{Doc, Kind},
};

/// Where a term stands in an entry.
pub(super) mod field {
    pub const NAME: u8 = 1;
    pub const TEXT: u8 = 2;
    /// In the name of the journal or actor that holds the entry.
    pub const PARENT: u8 = 4;
}

#[derive(Clone, Copy)]
pub(super) struct Posting {
    pub entry: u32,
    /// The byte of its first use in the text; the maximum stands for "further on".
    pub offset: u16,
    pub uses: u8,
    pub fields: u8,
}

#[derive(Default)]
pub(super) struct Term {
    /// Sorted by entry.
    pub postings: Vec<Posting>,
    in_names: bool,
}

pub(super) struct Slot {
    pub entry: Entry,
    /// How many terms a query for exactly its name has.
    pub name_terms: u8,
    /// The document's, kept here so that ranking need not fetch it.
    pub timestamp: i64,
}

#[derive(Default)]
pub struct Index {
    /// A changed document's entries are emptied, and its new ones added at the end.
    pub(super) slots: Vec<Option<Slot>>,
    emptied: usize,
    /// While it is first built, each distinct text. Many actors carry the same spell or weapon.
    texts: Option<Texts>,
    places: foldhash::HashMap<CompactString, Range<u32>>,
    pub(super) terms: Vec<Term>,
    pub(super) numbers: foldhash::HashMap<CompactString, u32>,
    pub(super) sorted: BTreeMap<CompactString, u32>,
    /// The terms of names, each followed by a newline, so that "sword" finds "longsword" in one scan.
    pub(super) name_terms: String,
}

impl Index {
    /// Unless `is_urgent`, it leaves the other cores to the calls that can be answered without it.
    pub fn of_text(docs: &[Arc<Doc>], is_urgent: bool) -> Self {
        let mut index = Self { texts: Some(Default::default()), ..Self::default() };
        let entries = if is_urgent { crate::parallel::map(docs, Entry::all_of) } else { Vec::new() };
        entries.into_iter().flatten().for_each(|entry| index.add(entry));
        docs.iter().for_each(|doc| index.put(doc));
        index.texts = None;
        index.slots.shrink_to_fit();
        index.terms.iter_mut().for_each(|term| term.postings.shrink_to_fit());
        index
    }

    pub fn of_names<'a>(docs: impl Iterator<Item = &'a Arc<Doc>>) -> Self {
        let mut index = Self::default();
        docs.filter(|doc| !doc.name.is_empty()).for_each(|doc| index.add(Entry::of_name(doc)));
        index
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.slots.iter().flatten().map(|slot| &slot.entry)
    }

    /// Adds a document, or brings its entries up to date.
    pub fn put(&mut self, doc: &Arc<Doc>) {
        let held = self.slots_of(doc);
        if held.iter().flatten().any(|slot| Arc::ptr_eq(&slot.entry.doc, doc)) {
            return;
        }
        let entries = Entry::all_of(doc);
        if held.len() == entries.len() && held.iter().flatten().zip(&entries).all(|(old, new)| old.entry.is_same(new)) {
            return self.point_at(doc);
        }
        self.remove(&doc.id);
        entries.into_iter().for_each(|entry| self.add(entry));
    }

    /// For a new version that has the same entries.
    pub fn point_at(&mut self, doc: &Arc<Doc>) {
        self.slots_of(doc).iter_mut().flatten().for_each(|slot| slot.entry.doc = doc.clone());
    }

    fn slots_of(&mut self, doc: &Doc) -> &mut [Option<Slot>] {
        &mut self.slots[self.places.get(&doc.id).map_or(0..0, |place| place.start as usize..place.end as usize)]
    }

    pub fn remove(&mut self, id: &str) {
        for at in self.places.remove(id).unwrap_or_default() {
            self.slots[at as usize] = None;
            self.emptied += 1;
        }
        if self.emptied > 256 && self.emptied > self.slots.len() / 2 {
            std::mem::take(self).slots.into_iter().flatten().for_each(|slot| self.add(slot.entry));
        }
    }

    fn add(&mut self, mut entry: Entry) {
        if let Some(texts) = &mut self.texts {
            texts.share(&mut entry.content.text);
        }
        let number = self.slots.len() as u32;
        // A message's name is its speaker's, who is not what the message is about.
        let name_field = if entry.doc.kind == Kind::Message { field::PARENT } else { field::NAME };
        let holder = Some(&entry.facets().holder).filter(|name| !name.is_empty()).unwrap_or(&entry.doc.name);
        let parent = if entry.is_child() { holder.as_str() } else { "" };
        for (text, field) in
            [(&*entry.content.text, field::TEXT), (&entry.content.name, name_field), (parent, field::PARENT)]
        {
            words::each_term(text, Purpose::Index, |term, offset| self.post(term, number, field, offset));
        }
        self.places.entry(entry.doc.id.clone()).or_insert(number..number).end = number + 1;
        let name_terms = words::asked(&entry.content.name).len().min(255) as u8;
        self.slots.push(Some(Slot { timestamp: entry.doc.timestamp, entry, name_terms }));
    }

    fn post(&mut self, text: &str, entry: u32, field: u8, offset: usize) {
        let number = self.numbers.get(text).copied().unwrap_or_else(|| {
            let number = self.terms.len() as u32;
            self.terms.push(Term::default());
            self.numbers.insert(text.into(), number);
            self.sorted.insert(text.into(), number);
            number
        });
        let term = &mut self.terms[number as usize];
        if field == field::NAME && !std::mem::replace(&mut term.in_names, true) {
            self.name_terms.extend([text, "\n"]);
        }
        let uses = u8::from(field == field::TEXT);
        match term.postings.last_mut().filter(|last| last.entry == entry) {
            Some(last) => (last.uses, last.fields) = (last.uses.saturating_add(uses), last.fields | field),
            None => term.postings.push(Posting {
                entry,
                offset: offset.try_into().unwrap_or(u16::MAX),
                uses,
                fields: field,
            }),
        }
    }
}
