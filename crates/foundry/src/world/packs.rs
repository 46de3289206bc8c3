use std::sync::OnceLock;

use compact_str::CompactString;
use gamewarden_op::Json;
use parking_lot::Mutex;

use super::{Kind, Level, Viewer};

/// A compendium, as far as the world's own download describes it.
pub struct Pack {
    pub id: String,
    pub kind: Option<Kind>,
    ownership: Json<'static>,
    /// Most packs are never linked to, so their rows stay text until one is.
    index: Box<str>,
    names: OnceLock<foldhash::HashMap<CompactString, CompactString>>,
    /// Rows of the index that have changed since it came.
    edited: Mutex<foldhash::HashSet<CompactString>>,
}

impl Pack {
    pub(super) fn new(manifest: &Json<'_>, index: &str) -> Self {
        Self {
            id: manifest.text("id").into(),
            kind: Kind::of_type(manifest.text("type")),
            ownership: manifest.get("ownership").clone().into_owned(),
            index: index.into(),
            names: OnceLock::new(),
            edited: Mutex::default(),
        }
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

    pub(super) fn forget<'a>(&self, ids: impl Iterator<Item = &'a str>) {
        self.edited.lock().extend(ids.map(CompactString::from));
    }

    /// A pack grants levels by role. `configured` is the world's choice, which beats the package's.
    pub fn level(&self, viewer: &Viewer, configured: &Json<'_>) -> Level {
        let ownership = if configured.is_object() { configured } else { &self.ownership };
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
