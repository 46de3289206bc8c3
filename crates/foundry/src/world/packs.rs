use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicU64, Ordering},
};

use compact_str::CompactString;
use gamewarden_op::Json;
use parking_lot::Mutex;

use super::{Doc, Kind, Level, Viewer};

const MOST_BORROWED_BYTES: usize = 2 << 20;

/// A compendium, as far as the world's own download describes it.
pub struct Pack {
    pub id: String,
    pub kind: Option<Kind>,
    /// Its [`Pack::KEYS`].
    pub manifest: Json<'static>,
    /// How often it has been edited since the world was loaded.
    pub edits: AtomicU64,
    /// Held while it is being loaded.
    pub loading: tokio::sync::Mutex<()>,
    /// Held while single documents are fetched, so that many calls for one ask the server once.
    pub borrowing: tokio::sync::Mutex<()>,
    /// The latest of those, by id.
    borrowed: Mutex<foldhash::HashMap<String, Arc<Doc>>>,
    /// Most packs are never linked to, so their rows stay text until one is.
    index: Box<str>,
    names: OnceLock<foldhash::HashMap<CompactString, CompactString>>,
    /// Rows of the index that have changed since it came.
    edited: Mutex<foldhash::HashSet<CompactString>>,
    holds_rules: OnceLock<bool>,
}

impl Pack {
    pub(super) const KEYS: [&str; 8] =
        ["id", "type", "ownership", "label", "packageType", "packageName", "path", "flags"];

    pub(super) fn new(manifest: &Json<'_>, index: &str) -> Self {
        Self {
            id: manifest.text("id").into(),
            kind: Kind::of_type(manifest.text("type")),
            manifest: manifest.clone().into_owned(),
            edits: 0.into(),
            loading: Default::default(),
            borrowing: Default::default(),
            borrowed: Mutex::default(),
            index: index.into(),
            names: OnceLock::new(),
            holds_rules: OnceLock::new(),
            edited: Mutex::default(),
        }
    }

    pub fn label(&self) -> &str {
        self.manifest.first_text(&["label"]).unwrap_or(&self.id)
    }

    /// The id of its system or module, or `world`.
    pub fn package(&self) -> &str {
        self.id.split('.').next().unwrap_or_default()
    }

    /// Whether its index can stand in for its documents' names and types.
    pub fn has_index(&self) -> bool {
        self.index.len() > "null".len() && self.edits.load(Ordering::Relaxed) == 0
    }

    /// By its index, or without one by its name.
    pub fn may_hold_rule_items(&self) -> bool {
        let holds = |subtype: &&str| match self.index.len() > "null".len() {
            true => self.index.contains(&format!("\"type\":\"{subtype}\"")),
            false => self.id.to_lowercase().contains(subtype),
        };
        self.kind == Some(Kind::Item) && *self.holds_rules.get_or_init(|| crate::rules::ITEM_TYPES.iter().any(holds))
    }

    /// The year of its rules, for dnd5e's own packs.
    pub fn edition(&self) -> Option<u16> {
        (self.package() == "dnd5e").then(|| if self.id.ends_with("24") { 2024 } else { 2014 })
    }

    pub fn name_of(&self, id: &str) -> Option<&str> {
        self.names().get(id).filter(|_| !self.edited.lock().contains(id)).map(CompactString::as_str)
    }

    /// By id.
    pub fn names(&self) -> &foldhash::HashMap<CompactString, CompactString> {
        self.names.get_or_init(|| {
            let rows = Json::parse(&self.index).unwrap_or_default();
            rows.items().iter().map(|row| (row.text("_id").into(), row.text("name").into())).collect()
        })
    }

    pub fn borrowed(&self, id: &str) -> Option<Arc<Doc>> {
        self.borrowed.lock().get(id).cloned()
    }

    /// Keeps documents that were asked for after `edits` edits, unless there has been another.
    pub fn keep(&self, docs: &[Arc<Doc>], edits: u64) {
        let mut kept = self.borrowed.lock();
        kept.extend(docs.iter().map(|doc| (doc.id.to_string(), doc.clone())));
        let bytes: usize = kept.values().map(|doc| doc.source().text().len()).sum();
        if bytes > MOST_BORROWED_BYTES || self.edits.load(Ordering::Relaxed) != edits {
            kept.clear();
        }
    }

    pub(super) fn forget<'a>(&self, ids: impl Iterator<Item = &'a str>) {
        self.edits.fetch_add(1, Ordering::Relaxed);
        self.borrowed.lock().clear();
        self.edited.lock().extend(ids.map(CompactString::from));
    }

    /// A pack grants levels by role. `configured` is the world's choice, which beats the package's.
    pub fn level(&self, viewer: &Viewer, configured: &Json<'_>) -> Level {
        let ownership = if configured.is_object() { configured } else { self.manifest.get("ownership") };
        let granted = match ownership.is_object() {
            false => Level::Observer,
            true => ["PLAYER", "TRUSTED", "ASSISTANT", "GAMEMASTER"]
                .into_iter()
                .take(viewer.role.into())
                .map(|role| match (role, ownership.text(role)) {
                    ("GAMEMASTER", _) | ("ASSISTANT", "") | (_, "OWNER") => Level::Owner,
                    (_, "OBSERVER") => Level::Observer,
                    (_, "LIMITED") => Level::Limited,
                    _ => Level::None,
                })
                .max()
                .unwrap_or(Level::None),
        };
        let own = if viewer.is_gm && granted >= Level::Observer { Level::Gm } else { granted };
        viewer.behind.as_ref().map_or(own, |login| own.min(self.level(login, configured)))
    }
}
