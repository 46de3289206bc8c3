//! The documents that were written last stay parsed, since a fight writes the same few again and again.

use std::{collections::VecDeque, sync::Arc};

use compact_str::CompactString;
use gamewarden_op::Result;
use parking_lot::Mutex;

use super::{
    Doc, Kind, World,
    source::{Excerpt, Source, Tree},
};

/// As text. A tree takes twelve times that.
const MOST_BYTES: usize = 1 << 20;

/// Each with its size, the oldest first.
#[derive(Default)]
pub struct Warm(Mutex<VecDeque<(Kind, CompactString, usize)>>);

impl World {
    /// One of this world's documents as a tree, which it then stays for a while.
    pub fn warm(&self, doc: &Doc) -> Result<Tree> {
        let source = match doc.source() {
            Excerpt::Tree(tree) => return Ok(tree),
            text => text,
        };
        let (tree, mut warm) = (Arc::new(source.json()?.into_owned()), self.warm.0.lock());
        warm.push_back((doc.kind, doc.id.clone(), source.text().len()));
        while warm.len() > 1
            && warm.iter().map(|(.., size)| size.max(&4096)).sum::<usize>() > MOST_BYTES
            && let Some((kind, id, _)) = warm.pop_front()
        {
            if let Some((cold, Excerpt::Tree(tree))) = self.of(kind).get(&id).map(|doc| (doc, doc.source())) {
                cold.move_source(Source::of_text(&tree));
            }
        }
        doc.move_source(Source::of_tree(tree.clone()));
        Ok(tree)
    }
}
