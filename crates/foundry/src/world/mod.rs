//! Our copy of a world, whole and unfiltered. Only a [`crate::view::View`] shows it to operations.

mod change;
mod collection;
mod doc;
mod happening;
mod kind;
mod load;
mod locate;
mod merge;
mod ownership;
mod packs;
mod scan;
mod shelf;
mod source;
mod uuid;
mod warm;

pub use change::Resync;
pub use collection::Collection;
use compact_str::CompactString;
pub use doc::Doc;
use gamewarden_op::Json;
pub use happening::{Acting, Happening};
pub use kind::{Kind, embedded, is_embedded_field, is_token_actor};
pub use merge::{OPERATOR, nested, overlay_delta};
pub use ownership::{Level, Ownership, Viewer};
pub use packs::Pack;
pub use scan::{Malformed, Scanner};
pub use shelf::Shelf;
pub use source::{SharedText, Tree, pack};
pub use uuid::Uuid;

use crate::sheet::System;

#[derive(Default)]
pub struct World {
    pub about: About,
    /// The user who logged in.
    pub user_id: CompactString,
    pub online: foldhash::HashSet<CompactString>,
    pub paused: bool,
    pub packs: std::sync::Arc<[Pack]>,
    /// The packs that have been loaded whole, by id.
    pub shelves: foldhash::HashMap<String, Shelf>,
    /// Who reads a world on disk that has no game master among its users.
    outsider: Option<Doc>,
    /// What the changes applied so far amount to, until the session collects it.
    pub happenings: Vec<Happening>,
    collections: [Collection; Kind::COUNT],
    warm: warm::Warm,
}

#[derive(Default)]
pub struct About {
    pub id: String,
    pub title: String,
    /// HTML.
    pub description: String,
    pub system_id: String,
    pub system_version: Option<String>,
    pub foundry_version: Option<String>,
    /// 0 if the server does not say.
    pub generation: u32,
    pub system: System,
    /// The parts of the download that describe its packages: `system`, `modules`, `packageWarnings` and the updates.
    pub packages: Json<'static>,
    /// What a world on disk may lack, which every answer says.
    pub losses: Vec<String>,
}

impl World {
    pub fn of(&self, kind: Kind) -> &Collection {
        &self.collections[kind as usize]
    }

    pub fn of_mut(&mut self, kind: Kind) -> &mut Collection {
        &mut self.collections[kind as usize]
    }

    pub fn login(&self) -> Option<&Doc> {
        self.of(Kind::User).get(&self.user_id).map(|user| &**user).or(self.outsider.as_ref())
    }

    pub fn set_presence(&mut self, user_id: &str, is_online: bool) {
        let is_news = if is_online { self.online.insert(user_id.into()) } else { self.online.remove(user_id) };
        self.happenings.extend(is_news.then(|| Happening::Presence { user: user_id.into(), is_online }));
    }

    /// A world setting's value, which Foundry stores as JSON inside a string.
    pub fn setting(&self, key: &str) -> Option<Json<'static>> {
        let setting = self.of(Kind::Setting).iter().find(|doc| doc.name == key)?.source();
        match setting.json().ok()?.remove("value") {
            Json::Text(inner) => Json::parse(&inner).ok().map(Json::into_owned),
            plain => Some(plain.into_owned()),
        }
    }
}
