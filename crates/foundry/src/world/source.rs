//! Where a document's JSON is kept: first in the downloaded text, then in compressed blocks.

use std::{ops::Range, sync::Arc};

use gamewarden_op::{Error, Json, Result};

use super::Doc;

/// Neighbours compress well together, and a block of this size still opens in microseconds.
const BLOCK_BYTES: usize = 32 << 10;
const DICTIONARY_BYTES: usize = 48 << 10;

pub type SharedText = Arc<dyn AsRef<str> + Send + Sync>;

#[derive(Clone)]
enum Buffer {
    Text(SharedText),
    Packed(Arc<Block>),
}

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

    pub fn open(self) -> Excerpt {
        let range = self.range.start as usize..self.range.end as usize;
        match self.buffer {
            Buffer::Text(text) => Excerpt { text, range },
            Buffer::Packed(block) => {
                let mut bytes = lz4_flex::block::decompress_size_prepended_with_dict(&block.bytes, &block.dictionary)
                    .expect("we compressed this block");
                bytes.truncate(range.end);
                bytes.drain(..range.start);
                let text = String::from_utf8(bytes).expect("a whole document of the text that we compressed");
                Excerpt { range: 0..text.len(), text: Arc::new(text) }
            }
        }
    }
}

/// One document's JSON text.
pub struct Excerpt {
    text: SharedText,
    range: Range<usize>,
}

impl Excerpt {
    pub fn as_str(&self) -> &str {
        &(*self.text).as_ref()[self.range.clone()]
    }

    pub fn json(&self) -> Result<Json<'_>> {
        Json::parse(self.as_str()).map_err(|error| {
            Error::failed(format!("A document could not be read: {error}."))
                .hint("Data nested more than 127 levels deep is refused; repair that document in Foundry.")
        })
    }
}

/// Moves documents into compressed blocks, so that the download they point into can be freed.
pub fn pack(docs: &[Arc<Doc>]) {
    let sample = docs.iter().flat_map(|doc| doc.source().as_str().as_bytes().to_vec());
    let dictionary: Arc<[u8]> = sample.take(DICTIONARY_BYTES).collect();
    let mut block = String::new();
    let mut members = Vec::new();
    for (n, doc) in docs.iter().enumerate() {
        let start = block.len() as u32;
        block.push_str(doc.source().as_str());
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
