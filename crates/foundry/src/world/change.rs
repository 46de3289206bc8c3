//! Applies the server's `modifyDocument` replies. Applying one twice changes nothing.

use gamewarden_op::Json;

use super::{
    Doc, Happening, Kind, Uuid, World, embedded,
    happening::Glance,
    is_token_actor,
    merge::{self, Unsure},
};
use crate::{search, sheet::System};

/// What must be read from the server again, because a change did not say enough.
#[derive(Debug, PartialEq)]
pub enum Resync {
    Document(Kind, String),
    /// Its cached copy must go.
    Pack(String),
    World,
}

struct Change<'a> {
    document_type: &'a str,
    action: &'a str,
    results: &'a [Json<'a>],
    recursive: bool,
    delete_all: bool,
    /// A turn that changes only to stay with its combatant is no new turn.
    passes_turn: bool,
}

impl Change<'_> {
    fn keeps_text(&self) -> bool {
        let is_plain_update = self.action == "update" && self.recursive;
        self.document_type == "ActiveEffect"
            || is_plain_update && self.results.iter().all(|it| search::ignores(&merge::nested(it)))
    }
}

impl World {
    pub fn apply<'a>(&mut self, reply: &'a Json<'a>) -> Vec<Resync> {
        let change = Change {
            document_type: reply.text("type"),
            action: reply.text("action"),
            results: reply.list("result"),
            recursive: !reply.is_false("operation.recursive"),
            delete_all: reply.is_true("operation.deleteAll"),
            passes_turn: !reply.is_false("operation.turnEvents"),
        };
        let parent = reply.text("operation.parentUuid");
        if !reply.get("error").is_null() || change.action == "get" {
            return Vec::new();
        }
        let of_parent = || parent.strip_prefix("Compendium.").and_then(|_| Uuid::parse(parent)?.pack);
        if let Some(pack) = reply.first_text(&["operation.pack"]).map(Into::into).or_else(of_parent) {
            let ids = change.results.iter().map(|result| result.first_text(&["_id"]).unwrap_or(result.as_text()));
            return self.forget_pack(pack, ids);
        }
        if parent.is_empty() {
            return Kind::of_type(change.document_type).map_or_else(Vec::new, |kind| self.change_roots(kind, &change));
        }
        let Some(Uuid { kind: Some(kind), id, steps, .. }) = Uuid::parse(parent) else { return vec![Resync::World] };
        let edited = self.edit(kind, &id, change.keeps_text(), |root| {
            // A change to the tracker moves the turn, so that the same combatant keeps acting.
            if let (Kind::Combat, Some(turn)) = (kind, reply.number("operation.combatTurn")) {
                root.set("turn", Json::Number(turn));
            }
            change_children(root, &steps, &change)
        });
        match edited {
            Ok(()) => Vec::new(),
            Err(Unsure) => vec![Resync::Document(kind, id)],
        }
    }

    /// `ids` are those that an edit has changed.
    pub fn forget_pack<'a>(&mut self, id: String, ids: impl Iterator<Item = &'a str> + Clone) -> Vec<Resync> {
        self.packs.iter().filter(|it| it.id == id).for_each(|pack| pack.forget(ids.clone()));
        self.shelves.remove(&id);
        vec![Resync::Pack(id)]
    }

    /// Takes the server's word on one document: its JSON, or none when it has gone.
    pub fn replace(&mut self, kind: Kind, id: &str, json: Option<&Json<'_>>) {
        match json {
            Some(json) => self.of_mut(kind).put(Doc::from_json(kind, json)),
            None => self.of_mut(kind).remove([id]),
        }
    }

    fn change_roots(&mut self, kind: Kind, change: &Change<'_>) -> Vec<Resync> {
        if change.action == "delete" {
            return self.delete_roots(kind, change);
        }
        let mut resyncs = Vec::new();
        for result in change.results.iter().filter(|result| !result.text("_id").is_empty()) {
            let id = result.text("_id");
            let turn = |world: &Self| if kind == Kind::Combat { world.turn_of(id) } else { None };
            let turn_before = turn(self);
            if change.action == "create" {
                self.happenings.extend((kind == Kind::Message).then(|| Happening::Chat(id.into())));
                self.replace(kind, id, Some(result));
            } else if self
                .edit(kind, id, change.keeps_text(), |doc| {
                    merge::apply(doc, &result.clone().into_owned(), change.recursive)
                })
                .is_err()
            {
                resyncs.push(Resync::Document(kind, id.into()));
            }
            if let Some((round, _)) = turn(self).filter(|now| change.passes_turn && Some(*now) != turn_before) {
                let scene = self.scene_of_combat(id).unwrap_or_default();
                self.happenings.push(Happening::Turn { combat: id.into(), scene, round, acting: None });
            }
            if result.is_true("active") && matches!(kind, Kind::Scene | Kind::Combat) {
                resyncs.extend(self.deactivate_others(kind, id));
            }
            if kind == Kind::Setting && self.of(kind).get(id).is_some_and(|it| it.name == System::EDITION_SETTING) {
                resyncs.push(Resync::World);
            }
        }
        resyncs
    }

    fn delete_roots(&mut self, kind: Kind, change: &Change<'_>) -> Vec<Resync> {
        if change.delete_all {
            let ids: Vec<_> = self.of(kind).iter().map(|doc| doc.id.clone()).collect();
            self.of_mut(kind).remove(ids.iter().map(|id| id.as_str()));
        }
        let ids = || change.results.iter().map(Json::as_text).filter(|id| !id.is_empty());
        ids().filter(|_| kind == Kind::Combat).for_each(|id| self.notice_end_of(id));
        self.of_mut(kind).remove(ids());
        // Before v14 nothing says what became of a deleted folder's contents.
        let orphans = || Kind::all().flat_map(|kind| self.of(kind).iter()).any(|doc| ids().any(|id| doc.folder == id));
        if kind == Kind::Folder && orphans() { vec![Resync::World] } else { Vec::new() }
    }

    /// Before v14 the server does this without a broadcast. There is one active scene; for combats, ask.
    fn deactivate_others(&mut self, kind: Kind, id: &str) -> Vec<Resync> {
        let others: Vec<_> = self.of(kind).iter().filter(|doc| doc.active && doc.id != id).cloned().collect();
        if kind == Kind::Combat {
            return others.iter().map(|doc| Resync::Document(kind, doc.id.to_string())).collect();
        }
        for other in others {
            _ = self.edit(kind, &other.id, true, |scene| {
                scene.set("active", Json::Bool(false));
                Ok(())
            });
        }
        Vec::new()
    }

    /// Keeps what `change` did even when it is unsure: that is the best guess until the server answers.
    fn edit(
        &mut self,
        kind: Kind,
        id: &str,
        keeps_text: bool,
        change: impl FnOnce(&mut Json<'_>) -> Result<(), Unsure>,
    ) -> Result<(), Unsure> {
        let edited = self.of(kind).get(id).ok_or(Unsure)?.edited(|json| {
            let (before, outcome) = (Glance::at(kind, json), change(json));
            json.set("_id", id.to_owned().into());
            (before, Glance::at(kind, json), outcome)
        });
        let (doc, (before, after, outcome)) = edited.map_err(|_| Unsure)?;
        self.notice(id, before, after);
        self.of_mut(kind).revise(doc, keeps_text);
        outcome
    }
}

fn change_children(root: &mut Json<'_>, steps: &[(&str, String)], change: &Change<'_>) -> Result<(), Unsure> {
    let mut parent = root;
    for (document_type, id) in steps {
        parent = match embedded(document_type) {
            Some((_, field)) => children(parent, field)?.iter_mut().find(|it| it.text("_id") == id).ok_or(Unsure)?,
            None => parent.slot("delta"),
        };
    }
    let results = change.results.iter().map(|result| result.clone().into_owned());
    if is_token_actor(change.document_type) {
        let delta = parent.slot("delta");
        return results.into_iter().try_for_each(|result| match change.action {
            "update" => merge::apply(delta, &result, change.recursive),
            _ => Err(Unsure),
        });
    }

    let list = children(parent, embedded(change.document_type).ok_or(Unsure)?.1)?;
    if change.action == "delete" {
        let ids: foldhash::HashSet<&str> = change.results.iter().map(Json::as_text).collect();
        list.retain(|child| !change.delete_all && !ids.contains(child.text("_id")));
        // Deleting what a token inherits leaves a tombstone, which the reply does not show.
        return if steps.iter().any(|(name, _)| is_token_actor(name)) { Err(Unsure) } else { Ok(()) };
    }
    let places: foldhash::HashMap<String, usize> =
        list.iter().enumerate().map(|(at, child)| (child.text("_id").to_owned(), at)).collect();
    let mut outcome = Ok(());
    for result in results {
        match (change.action, places.get(result.text("_id"))) {
            ("create", Some(&at)) => list[at] = result,
            ("create", None) => list.push(result),
            (_, Some(&at)) => outcome = merge::apply(&mut list[at], &result, change.recursive).and(outcome),
            (_, None) => outcome = Err(Unsure),
        }
    }
    outcome
}

fn children<'p, 'a>(parent: &'p mut Json<'a>, field: &str) -> Result<&'p mut Vec<Json<'a>>, Unsure> {
    let slot = parent.slot(field);
    if slot.is_null() {
        *slot = Json::List(Vec::new());
    }
    if let Json::List(list) = slot { Ok(list) } else { Err(Unsure) }
}
