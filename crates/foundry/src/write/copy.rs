//! Copies of documents of the world or of a pack, each with a new id and a record of where it came from.

use gamewarden_op::{Error, Json, Result};

use super::{Draft, new_id};
use crate::world::{Kind, Uuid};

/// dnd5e's own limit on containers within containers.
const DEEPEST: usize = 5;

impl Draft<'_> {
    pub fn copy(&self, uuid: &Uuid) -> Result<Json<'static>> {
        let mut copy = self.view.document(uuid)?.json;
        if copy.is_true("unidentified") || copy.get("system").is_null() {
            return Err(Error::denied("This user cannot see enough of that to copy it.").hint("A game master can."));
        }
        copy.retain_keys(|key| !matches!(key, "folder" | "sort" | "ownership" | "_stats"));
        copy.at_mut("system.container").into_iter().for_each(|container| *container = Json::Null);
        copy.set(
            if uuid.pack.is_some() { "_stats.compendiumSource" } else { "_stats.duplicateSource" },
            uuid.to_string().into(),
        );
        copy.set("_id", new_id().into());
        Ok(copy)
    }

    /// An item, and after it what it contains.
    pub fn copy_with_contents(&self, uuid: &Uuid) -> Result<Vec<Json<'static>>> {
        let (mut copies, mut containers) = (vec![self.copy(uuid)?], vec![(uuid.id.clone(), 0, 0)]);
        while let Some((id, at, depth)) = containers.pop() {
            if copies[at].text("type") != "container" || depth == DEEPEST {
                continue;
            }
            let neighbours: Vec<_> = match &uuid.pack {
                Some(pack) => self.view.shelf(self.view.find_pack(pack)?)?.all().collect(),
                None => self.view.all(Kind::Item).collect(),
            };
            let is_inside = |seen: &_| {
                self.view.mentions(*seen, &id)
                    && self.view.open(*seen).is_ok_and(|it| it.text("system.container") == id)
            };
            for inner in neighbours.into_iter().filter(is_inside) {
                let mut copy = self.copy(&Uuid { id: inner.id().into(), ..uuid.clone() })?;
                copy.set("system.container", copies[at].get("_id").clone());
                containers.push((inner.id().into(), copies.len(), depth + 1));
                copies.push(copy);
            }
        }
        Ok(copies)
    }
}
