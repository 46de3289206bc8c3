use std::sync::{Arc, OnceLock};

use compact_str::CompactString;
use indexmap::IndexMap;

use super::Doc;
use crate::search::Index;

/// The documents of one kind, in the server's order, with a search index that is always in step with them.
#[derive(Default)]
pub struct Collection {
    docs: IndexMap<CompactString, Arc<Doc>, foldhash::fast::RandomState>,
    /// Those that even a game master may not see. They are few, which makes counting the rest quick.
    private: foldhash::HashSet<CompactString>,
    text_index: Option<Index>,
    /// Stands in while the text index is being built.
    name_index: OnceLock<Index>,
}

impl Collection {
    pub fn get(&self, id: &str) -> Option<&Arc<Doc>> {
        self.docs.get(id)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Arc<Doc>> + ExactSizeIterator + Clone {
        self.docs.values()
    }

    pub fn private(&self) -> impl Iterator<Item = &Arc<Doc>> {
        self.private.iter().filter_map(|id| self.get(id))
    }

    pub fn put(&mut self, doc: Doc) {
        self.revise(doc, false);
    }

    /// `keeps_text` says that the index would hold the same of it as of its last version.
    pub fn revise(&mut self, doc: Doc, keeps_text: bool) {
        let doc = Arc::new(doc);
        self.name_index.take();
        match &mut self.text_index {
            Some(index) if keeps_text => index.point_at(&doc),
            Some(index) => index.put(&doc),
            None => {}
        }
        if doc.ownership.is_private() {
            self.private.insert(doc.id.clone());
        }
        self.docs.insert(doc.id.clone(), doc);
    }

    pub fn remove<'a>(&mut self, ids: impl IntoIterator<Item = &'a str>) {
        let ids: foldhash::HashSet<&str> = ids.into_iter().collect();
        self.name_index.take();
        self.private.retain(|id| !ids.contains(id.as_str()));
        self.docs.retain(|id, _| !ids.contains(id.as_str()));
        if let Some(index) = &mut self.text_index {
            ids.into_iter().for_each(|id| index.remove(id));
        }
    }

    pub fn has_text_index(&self) -> bool {
        self.text_index.is_some()
    }

    pub fn index(&self) -> &Index {
        self.text_index.as_ref().unwrap_or_else(|| self.name_index.get_or_init(|| Index::of_names(self.iter())))
    }

    /// Takes an index that was built from `snapshot`, and adds what has changed since.
    pub fn adopt(&mut self, mut index: Index, snapshot: &[Arc<Doc>]) {
        snapshot.iter().filter(|doc| self.get(&doc.id).is_none()).for_each(|doc| index.remove(&doc.id));
        self.iter().for_each(|doc| index.put(doc));
        self.name_index.take();
        self.text_index = Some(index);
    }
}
