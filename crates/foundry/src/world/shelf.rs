use std::sync::{
    OnceLock,
    atomic::{AtomicU64, Ordering},
};

use gamewarden_op::{Error, Result};

use super::{Collection, Kind, Scanner, SharedText, load::read_list, pack};
use crate::{rules::Book, search::Index};

/// All of one pack's documents.
pub struct Shelf {
    pub documents: Collection,
    /// Another one each time that any pack is loaded.
    pub serial: u64,
    pub is_from_cache: bool,
    book: OnceLock<Book>,
}

impl Shelf {
    /// `text` has a list of documents from byte `start` on. Indexing and compressing them takes a while.
    pub fn new(kind: Kind, text: &SharedText, start: usize) -> Result<Self> {
        static SERIALS: AtomicU64 = AtomicU64::new(1);
        let mut documents = Collection::default();
        read_list(&mut Scanner::new((**text).as_ref(), start), text, kind, &mut documents)
            .map_err(|_| Error::failed("Its documents are not JSON."))?;
        let all: Vec<_> = documents.iter().cloned().collect();
        documents.adopt(Index::of_text(&all, true), &all);
        pack(&all);
        Ok(Self {
            documents,
            serial: SERIALS.fetch_add(1, Ordering::Relaxed),
            is_from_cache: false,
            book: OnceLock::new(),
        })
    }

    pub fn book(&self) -> &Book {
        self.book.get_or_init(|| Book::new(self.documents.iter().map(|doc| &**doc), &|_| false))
    }
}
