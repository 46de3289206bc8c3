//! Where a document's JSON is kept: first in the downloaded text, then in compressed blocks, and as a tree while it is being written.

use std::{borrow::Cow, ops::Range, sync::Arc};

use gamewarden_op::{Error, Json, Result};
use parking_lot::Mutex;

use super::Doc;

/// Neighbours compress well together, and a block of this size still opens in microseconds.
const BLOCK_BYTES: usize = 32 << 10;
const DICTIONARY_BYTES: usize = 48 << 10;

pub type SharedText = Arc<dyn AsRef<str> + Send + Sync>;

#[derive(Clone)]
enum Buffer {
    Text(SharedText),
    Packed(Arc<Block>),
    /// Changed in place, so the versions of a document that it has outlived show the latest too.
    Tree(Arc<Mutex<Tree>>),
}

pub type Tree = Arc<Json<'static>>;

struct Block {
    bytes: Box<[u8]>,
    /// The start of the collection, which has the keys that all of its documents repeat.
    dictionary: Arc<[u8]>,
}

#[derive(Clone)]
pub struct Source {
    buffer: Buffer,
    range: Range<u32>,
}

impl Source {
    pub fn within(text: &SharedText, range: Range<usize>) -> Self {
        Self { buffer: Buffer::Text(text.clone()), range: range.start as u32..range.end as u32 }
    }

    pub fn of_text(json: &Json<'_>) -> Self {
        let text = json.to_string();
        let range = 0..text.len();
        Self::within(&(Arc::new(text) as SharedText), range)
    }

    pub fn of_tree(tree: Tree) -> Self {
        Self { buffer: Buffer::Tree(Arc::new(Mutex::new(tree))), range: 0..0 }
    }

    /// Changes the document, and returns where it is kept now.
    pub fn edit<T>(self, change: impl FnOnce(&mut Json<'_>) -> T) -> Result<(Self, T)> {
        if let Buffer::Tree(tree) = &self.buffer {
            let outcome = change(Arc::make_mut(&mut tree.lock()));
            return Ok((self, outcome));
        }
        let excerpt = self.open();
        let mut json = excerpt.json()?;
        let outcome = change(&mut json);
        Ok((Self::of_text(&json), outcome))
    }

    pub fn open(self) -> Excerpt {
        let range = self.range.start as usize..self.range.end as usize;
        match self.buffer {
            Buffer::Text(text) => Excerpt::Text(text, range),
            Buffer::Tree(tree) => Excerpt::Tree(tree.lock().clone()),
            Buffer::Packed(block) => {
                let mut bytes = lz4_flex::block::decompress_size_prepended_with_dict(&block.bytes, &block.dictionary)
                    .expect("we compressed this block");
                bytes.truncate(range.end);
                bytes.drain(..range.start);
                let text = String::from_utf8(bytes).expect("a whole document of the text that we compressed");
                Excerpt::Text(Arc::new(text), 0..range.len())
            }
        }
    }
}

/// One document's JSON.
pub enum Excerpt {
    Text(SharedText, Range<usize>),
    Tree(Tree),
}

impl Excerpt {
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text, range) => (**text).as_ref()[range.clone()].into(),
            Self::Tree(tree) => tree.to_string().into(),
        }
    }

    /// For reading only, which costs nothing if it is already a tree.
    pub fn read(&self) -> Result<Cow<'_, Json<'_>>> {
        match self {
            Self::Tree(tree) => Ok(Cow::Borrowed(&**tree)),
            Self::Text(..) => self.json().map(Cow::Owned),
        }
    }

    pub fn json(&self) -> Result<Json<'_>> {
        match self {
            Self::Tree(tree) => Ok(tree.borrowed()),
            Self::Text(text, range) => Json::parse(&(**text).as_ref()[range.clone()]).map_err(|error| {
                Error::failed(format!("A document could not be read: {error}."))
                    .hint("Data nested more than 127 levels deep is refused; repair that document in Foundry.")
            }),
        }
    }
}

/// Moves documents into compressed blocks, so that the download they point into can be freed.
pub fn pack(docs: &[Arc<Doc>]) {
    let sample = docs.iter().flat_map(|doc| doc.source().text().as_bytes().to_vec());
    let dictionary: Arc<[u8]> = sample.take(DICTIONARY_BYTES).collect();
    let mut block = String::new();
    let mut members = Vec::new();
    for (n, doc) in docs.iter().enumerate() {
        let start = block.len() as u32;
        block.push_str(&doc.source().text());
        members.push((doc, start..block.len() as u32));
        if block.len() >= BLOCK_BYTES || n + 1 == docs.len() {
            let bytes = lz4_flex::block::compress_prepend_size_with_dict(block.as_bytes(), &dictionary)[..].into();
            let buffer = Buffer::Packed(Arc::new(Block { bytes, dictionary: dictionary.clone() }));
            for (doc, range) in members.drain(..) {
                doc.move_source(Source { buffer: buffer.clone(), range });
            }
            block.clear();
        }
    }
}
