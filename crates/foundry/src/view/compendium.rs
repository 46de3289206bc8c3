//! Compendium documents are not in our copy. A view notes those that it needs, and is run again once they have come.

use compact_str::CompactString;
use gamewarden_op::{Code, Error, Json, Result, text};
use parking_lot::Mutex;

use super::{Seen, View};
use crate::world::{Doc, Kind, Level, Pack, Uuid};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PackKey {
    pub pack: String,
    pub kind: Kind,
}

/// The compendium documents that one call has borrowed from the server.
#[derive(Default)]
pub struct Loans {
    /// `None` for one that does not exist.
    held: foldhash::HashMap<(String, String), Option<Doc>>,
    wanted: Mutex<std::collections::BTreeMap<PackKey, std::collections::BTreeSet<String>>>,
}

impl Loans {
    pub fn take_wanted(&mut self) -> Vec<(PackKey, Vec<String>)> {
        std::mem::take(self.wanted.get_mut()).into_iter().map(|(key, ids)| (key, Vec::from_iter(ids))).collect()
    }

    pub fn receive(&mut self, key: &PackKey, asked: Vec<String>, found: Vec<Doc>) {
        self.held.extend(asked.into_iter().map(|id| ((key.pack.clone(), id), None)));
        self.held.extend(found.into_iter().map(|doc| ((key.pack.clone(), doc.id.to_string()), Some(doc))));
    }
}

impl<'w> View<'w> {
    /// A pack that the viewer may read, and how fully.
    pub(super) fn pack(&self, id: &str) -> Option<(&'w Pack, Level)> {
        let pack = self.world.packs.iter().find(|pack| pack.id == id)?;
        let settings = self.pack_settings.get_or_init(|| self.world.setting("core.compendiumConfiguration"));
        let configured = settings.as_ref().map_or(&Json::Null, |settings| settings.get(id).get("ownership"));
        Some((pack, pack.level(&self.viewer, configured))).filter(|(_, level)| *level >= Level::Observer)
    }

    /// The ids and names in a pack, as its index has them.
    pub fn pack_index(&self, id: &str) -> Result<Vec<(CompactString, &'w str)>> {
        let (pack, _) = self.pack(id).ok_or_else(|| {
            let readable = self.world.packs.iter().map(|it| it.id.as_str()).filter(|id| self.pack(id).is_some());
            Error::new(Code::NotFound, format!("No compendium has the id {}.", text::quote(id))).hint(
                text::nearest(id, readable)
                    .map_or("One looks like dnd5e.items.".into(), |it| format!("Did you mean {it}?")),
            )
        })?;
        Ok(pack.names().iter().map(|(id, name)| (name.clone(), id.as_str())).collect())
    }

    /// The address of a pack's item, by id or whole name.
    pub fn find_pack_item(&self, pack: &str, wanted: &str) -> Result<Uuid> {
        let index = self.pack_index(pack)?;
        let id = match index.is_empty() || index.iter().any(|(_, id)| *id == wanted) {
            true => wanted,
            false => super::find::the_one("compendium item", wanted, &index, false, |id| format!("id {id}"))?,
        };
        Ok(Uuid { pack: Some(pack.into()), ..Uuid::world(Kind::Item, id) })
    }

    /// The top-level document of a UUID, by id.
    pub(super) fn root(&self, uuid: &Uuid) -> Option<Seen<'w>> {
        let Some(pack_id) = &uuid.pack else { return self.get(uuid.kind?, &uuid.id) };
        let (pack, level) = self.pack(pack_id)?;
        let kind = pack.kind.filter(|kind| uuid.kind.is_none_or(|named| named == *kind))?;
        let held = self.loans.held.get(&(pack_id.clone(), uuid.id.clone()));
        if held.is_none() {
            self.loans
                .wanted
                .lock()
                .entry(PackKey { pack: pack_id.clone(), kind })
                .or_default()
                .insert(uuid.id.clone());
        }
        Some(Seen { doc: held?.as_ref()?, level })
    }
}
