//! Compendiums are not in our copy. A view notes what it needs of them, and is run again once that has come.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use compact_str::CompactString;
use gamewarden_op::{Code, Error, Json, Result, text};
use parking_lot::Mutex;

use super::{Seen, View};
use crate::{
    search::{Entry, Filter, Hit, Query},
    world::{Doc, Kind, Level, Pack, Shelf, Uuid},
};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PackKey {
    pub pack: String,
    pub kind: Kind,
}

/// The compendium documents that one call has borrowed from the server.
#[derive(Default)]
pub struct Loans {
    /// `None` for one that does not exist.
    held: foldhash::HashMap<(String, String), Option<Arc<Doc>>>,
    /// The ids of documents, or `None` for a whole pack.
    wanted: Mutex<BTreeSet<(PackKey, Option<String>)>>,
    failed: BTreeMap<String, Error>,
    /// The manifests on disk that could not be read, once this call has asked which packs there are.
    unread: Mutex<Vec<String>>,
    /// The server cannot be asked, so a cached pack has to do.
    pub is_offline: bool,
}

impl Loans {
    /// The documents, by pack, and the whole packs.
    pub fn take_wanted(&mut self) -> (BTreeMap<PackKey, Vec<String>>, Vec<PackKey>) {
        let (mut documents, mut packs) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (key, id) in std::mem::take(self.wanted.get_mut()) {
            match id {
                None => packs.push(key),
                Some(id) if !packs.contains(&key) => documents.entry(key).or_default().push(id),
                Some(_) => {}
            }
        }
        (documents, packs)
    }

    pub fn fail(&mut self, pack: String, error: Error) {
        self.failed.insert(pack, error);
    }

    /// What the answer lacks, a sentence for each cause.
    pub fn omissions(&self) -> Vec<String> {
        let mut by_cause = BTreeMap::<&str, Vec<&str>>::new();
        self.failed.iter().for_each(|(pack, error)| by_cause.entry(&error.message).or_default().push(pack));
        let unread = self.unread.lock().clone();
        by_cause
            .iter()
            .take(4)
            .map(|(cause, packs)| {
                format!("Compendium content is missing ({}). {cause}", text::clip(&packs.join(", "), 200))
            })
            .chain(unread)
            .collect()
    }

    pub fn receive(&mut self, key: &PackKey, asked: Vec<String>, found: Vec<Arc<Doc>>) {
        self.held.extend(asked.into_iter().map(|id| ((key.pack.clone(), id), None)));
        self.held.extend(found.into_iter().map(|doc| ((key.pack.clone(), doc.id.to_string()), Some(doc))));
    }
}

impl<'w> View<'w> {
    /// A pack that the viewer may read, and how fully.
    pub(super) fn pack(&self, id: &str) -> Option<(&'w Pack, Level)> {
        let pack = self.world.packs.iter().find(|pack| pack.id == id)?;
        Some((pack, self.level_in(pack))).filter(|(_, level)| *level >= Level::Observer)
    }

    fn level_in(&self, pack: &Pack) -> Level {
        let settings = self.pack_settings.get_or_init(|| self.world.setting("core.compendiumConfiguration"));
        pack.level(
            &self.viewer,
            settings.as_ref().map_or(&Json::Null, |settings| settings.get(&pack.id).get("ownership")),
        )
    }

    /// Those that the viewer may read.
    pub fn packs(&self) -> impl Iterator<Item = &'w Pack> {
        *self.loans.unread.lock() = self.unread_manifests();
        self.world.packs.iter().filter(|pack| pack.kind.is_some() && self.level_in(pack) >= Level::Observer)
    }

    pub fn unread_manifests(&self) -> Vec<String> {
        self.about().packages.list("omissions").iter().take(4).map(|why| why.as_text().into()).collect()
    }

    /// By id, or by its name or label if only one has that.
    pub fn find_pack(&self, wanted: &str) -> Result<&'w Pack> {
        let wanted = wanted.trim().trim_start_matches("Compendium.");
        let is_named = |pack: &&Pack| {
            [pack.label(), pack.id.rsplit('.').next().unwrap_or_default()]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(wanted))
        };
        let named = || <[_; 1]>::try_from(self.packs().filter(is_named).collect::<Vec<_>>()).ok().map(|[only]| only);
        self.packs().find(|pack| pack.id.eq_ignore_ascii_case(wanted)).or_else(named).ok_or_else(|| {
            let ids: Vec<_> = self.packs().map(|pack| pack.id.as_str()).collect();
            let hint = text::nearest(wanted, ids.iter().copied()).map(|it| format!("Did you mean {it}?"));
            Error::new(Code::NotFound, format!("No compendium has the id {}.", text::quote(wanted)))
                .hint(hint.unwrap_or_else(|| "search_compendium with the query * lists them.".into()))
        })
    }

    /// An error until the pack has been loaded, which asking for it brings about.
    pub fn shelf(&self, pack: &'w Pack) -> Result<Shelved<'w>> {
        let shelf = self.world.shelves.get(&pack.id).ok_or_else(|| self.want(pack, None))?;
        Ok(Shelved { pack, shelf, level: self.level_in(pack) })
    }

    /// Those that could be loaded. An error if there are packs and none could.
    pub fn shelves(&self, packs: impl Iterator<Item = &'w Pack>) -> Result<Vec<Shelved<'w>>> {
        let mut error = None;
        let shelves: Vec<_> = packs.filter_map(|pack| self.shelf(pack).map_err(|it| error = Some(it)).ok()).collect();
        error.filter(|_| shelves.is_empty() || self.is_waiting()).map_or(Ok(shelves), Err)
    }

    /// Whether this run lacks something that the next one will have.
    pub fn is_waiting(&self) -> bool {
        !self.loans.wanted.lock().is_empty()
    }

    /// The packs of a kind. Where dnd5e has some for each edition, those of the world's come first.
    pub fn packs_of(&self, kind: Kind) -> Vec<&'w Pack> {
        let mut packs: Vec<_> = self.packs().filter(|pack| pack.kind == Some(kind)).collect();
        packs.sort_by_key(|pack| pack.edition().is_some_and(|edition| Some(edition) != self.about().system.edition()));
        packs
    }

    fn want(&self, pack: &Pack, id: Option<&str>) -> Error {
        self.loans.failed.get(&pack.id).cloned().unwrap_or_else(|| {
            self.loans
                .wanted
                .lock()
                .extend(pack.kind.map(|kind| (PackKey { pack: pack.id.clone(), kind }, id.map(Into::into))));
            Error::new(Code::Timeout, format!("The compendium {} is still loading.", pack.id))
                .hint("Ask again shortly.")
        })
    }

    /// The names and ids in a pack.
    pub fn pack_index(&self, pack: &'w Pack) -> Result<Vec<(CompactString, &'w str)>> {
        if pack.has_index() {
            return Ok(pack.names().iter().map(|(id, name)| (name.clone(), id.as_str())).collect());
        }
        Ok(self.shelf(pack)?.all().map(|seen| (seen.name(), seen.id())).collect())
    }

    /// The address of a pack's document, by id or whole name.
    pub fn find_in_pack(&self, pack: &'w Pack, kind: Kind, wanted: &str) -> Result<Uuid> {
        let (index, wanted) =
            (if pack.kind == Some(kind) { self.pack_index(pack)? } else { Vec::new() }, wanted.trim());
        let noun = format!("{} in {}", kind.noun(), pack.id);
        let id = match index.iter().any(|(_, id)| *id == wanted) {
            true => wanted,
            false => super::find::the_one(&noun, wanted, &index, false, |id| format!("id {id}"))?,
        };
        Ok(Uuid { pack: Some(pack.id.clone()), ..Uuid::world(kind, id) })
    }

    /// By UUID, or by id or whole name in the first pack that has it.
    pub fn find_in_packs(&self, kind: Kind, wanted: &str) -> Result<Uuid> {
        if let Some(Uuid { pack: Some(pack), id, .. }) = Uuid::parse(wanted).filter(|it| it.steps.is_empty()) {
            return self.find_in_pack(self.find_pack(&pack)?, kind, &id);
        }
        let mut outcomes = self.packs_of(kind).into_iter().map(|pack| self.find_in_pack(pack, kind, wanted));
        outcomes.find(|outcome| !outcome.as_ref().is_err_and(|error| error.code == Code::NotFound)).unwrap_or_else(
            || {
                let message = format!("No {} has the id or whole name {}.", kind.noun(), text::quote(wanted));
                Err(Error::new(Code::NotFound, message).hint("Find it with search_compendium or search_world."))
            },
        )
    }

    /// In the world, and then in the packs.
    pub fn find_anywhere(&self, kind: Kind, wanted: &str) -> Result<Uuid> {
        match self.find_exactly(kind, wanted) {
            Err(error) if error.code == Code::NotFound => self.find_in_packs(kind, wanted),
            in_world => in_world.map(|seen| Uuid::world(kind, seen.id())),
        }
    }

    /// Why a document of this pack could not be had, if that is not simply because there is none.
    pub(super) fn pack_failure(&self, uuid: &Uuid) -> Option<Error> {
        let (pack, unread) = (uuid.pack.as_ref()?, self.unread_manifests());
        let is_unknown = self.pack(pack).is_none() && !unread.is_empty();
        let unknown = || {
            Error::new(Code::NotFound, format!("No compendium {} is known.", text::quote(pack))).hint(unread.join(" "))
        };
        self.loans.failed.get(pack).cloned().or(is_unknown.then(unknown))
    }

    /// The top-level document of a UUID, by id.
    pub(super) fn root(&self, uuid: &Uuid) -> Option<Seen<'w>> {
        self.root_from(uuid, true)
    }

    /// The same for one that is to be shown whole or copied, which the server is asked for sooner than the cache.
    pub(super) fn current_root(&self, uuid: &Uuid) -> Option<Seen<'w>> {
        self.root_from(uuid, self.loans.is_offline)
    }

    fn root_from(&self, uuid: &Uuid, trusts_cache: bool) -> Option<Seen<'w>> {
        let Some(pack_id) = &uuid.pack else { return self.get(uuid.kind?, &uuid.id) };
        let (pack, level) = self.pack(pack_id)?;
        pack.kind.filter(|kind| uuid.kind.is_none_or(|named| named == *kind))?;
        let shelf = self.world.shelves.get(pack_id).filter(|shelf| trusts_cache || !shelf.is_from_cache);
        let doc = match (shelf, self.loans.held.get(&(pack_id.clone(), uuid.id.clone()))) {
            (Some(shelf), _) => shelf.documents.get(&uuid.id)?,
            (None, Some(held)) => held.as_ref()?,
            (None, None) => {
                self.want(pack, Some(&uuid.id));
                return None;
            }
        };
        Some(Seen { doc, level })
    }
}

/// A loaded pack that the viewer may read.
#[derive(Clone, Copy)]
pub struct Shelved<'w> {
    pub pack: &'w Pack,
    pub(super) shelf: &'w Shelf,
    pub(super) level: Level,
}

impl<'w> Shelved<'w> {
    pub fn all(self) -> impl Iterator<Item = Seen<'w>> {
        self.shelf.documents.iter().map(move |doc| Seen { doc, level: self.level })
    }

    /// Its documents, and a journal's pages. What an actor carries is left out.
    pub fn search(self, query: &Query, filter: &Filter<'_>) -> Vec<Hit<'w>> {
        let has_pages = self.pack.kind == Some(Kind::Journal) && !query.is_empty();
        let admit =
            |entry: &Entry| (has_pages || !entry.is_child()) && entry.is_for(self.level) && filter.admits(entry);
        let mut hits = query.run(self.shelf.documents.index(), admit);
        hits.iter_mut().for_each(|hit| hit.pack = Some(self.pack));
        hits
    }
}
