use std::sync::{Arc, OnceLock};

use compact_str::CompactString;
use gamewarden_op::Json;
use parking_lot::Mutex;

use super::{
    Kind, Ownership,
    source::{Excerpt, Source},
};
use crate::{rules::Book, sheet::Sheet};

/// One version of a top-level document. A change makes a new one, which empties what was derived from it.
///
/// Only the fields that lists and permission checks need are parsed; the rest stays text until asked for.
pub struct Doc {
    pub kind: Kind,
    pub id: CompactString,
    pub name: CompactString,
    pub subtype: CompactString,
    pub folder: CompactString,
    pub ownership: Ownership,
    /// Scenes and combats.
    pub active: bool,
    /// Users.
    pub role: u8,
    /// Chat messages, in milliseconds.
    pub timestamp: i64,
    source: Mutex<Source>,
    /// An actor's stat block, as a game master sees it.
    pub sheet: OnceLock<Arc<Sheet>>,
    /// A journal's rules, with a mark of the packs whose sections were left out of them.
    pub book: Mutex<Option<Arc<(u64, Book)>>>,
}

impl Doc {
    /// The keys that [`Doc::new`] reads.
    pub const HEAD_KEYS: [&str; 12] = [
        "_id",
        "name",
        "key",
        "type",
        "folder",
        "ownership",
        "active",
        "role",
        "timestamp",
        "author",
        "whisper",
        "blind",
    ];

    pub(super) fn new(kind: Kind, head: &Json<'_>, source: Source) -> Self {
        let ownership = match kind {
            Kind::Message => Ownership::of_message(head.text("author"), head.list("whisper"), head.is_true("blind")),
            Kind::User | Kind::Combat => Ownership::everyone(),
            _ => Ownership::read(head.get("ownership")),
        };
        Self {
            kind,
            id: head.text("_id").into(),
            name: head.text(if kind == Kind::Setting { "key" } else { "name" }).into(),
            subtype: head.text("type").into(),
            folder: head.text("folder").into(),
            ownership,
            active: head.is_true("active"),
            role: head.number("role").unwrap_or(0.0) as u8,
            timestamp: head.number("timestamp").unwrap_or(0.0) as i64,
            source: Mutex::new(source),
            sheet: OnceLock::new(),
            book: Mutex::default(),
        }
    }

    pub fn from_json(kind: Kind, json: &Json<'_>) -> Self {
        Self::new(kind, json, Source::of_text(json))
    }

    /// Its next version, and what `change` returned.
    pub(super) fn edited<T>(&self, change: impl FnOnce(&mut Json<'_>) -> T) -> gamewarden_op::Result<(Self, T)> {
        let source = self.source.lock().clone();
        let (source, (mut doc, outcome)) = source.clone().edit(|json| {
            let outcome = change(json);
            (Self::new(self.kind, json, source), outcome)
        })?;
        *doc.source.get_mut() = source;
        Ok((doc, outcome))
    }

    /// The whole document, secrets included. Operations get it through a view instead.
    pub fn source(&self) -> Excerpt {
        let source = self.source.lock().clone();
        source.open()
    }

    pub(super) fn move_source(&self, source: Source) {
        *self.source.lock() = source;
    }

    pub fn uuid(&self) -> String {
        format!("{}.{}", self.kind.document_type(), self.id)
    }
}
